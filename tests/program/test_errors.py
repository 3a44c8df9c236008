"""Every failure ends all ranks with one message and its status, and leaves nothing behind."""

import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

import example_job
from exports import Export
from running import PROGRAM, TIME_LIMIT, launcher, run
from traces import ENDINGS

USAGE, INPUT, NO_NSYS, STORAGE, INTERRUPTED = 2, 3, 4, 5, 6
REPORT = b"NVIDIA Tegra Profiler Report 2030@2@1@5-1v0.\n"


@pytest.fixture
def refuses(convert):
    """Runs beside an earlier trace, on two ranks. A large input keeps the bad one off rank 0."""
    good = Export(pid=1)
    for i in range(3000):
        good.call(i, i + 1)
    good = good.save(convert.folder / "good.sqlite")

    def check(status, words, *arguments, out="out", **options):
        arguments = [convert.save(argument) for argument in arguments]
        for ending in ENDINGS:
            (convert.folder / f"out{ending}").write_text("earlier")
        before = set(convert.folder.rglob("*"))

        result = convert.run(good, *arguments, out, ranks=2, **options)
        assert result.returncode == status, result.stderr
        assert result.stderr.count("nsys2prv-mpi: error: ") == 1
        for word in words:
            assert word in result.stderr
        assert set(convert.folder.rglob("*")) == before
        assert {(convert.folder / f"out{ending}").read_text() for ending in ENDINGS} == {"earlier"}

    return check


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def faulty_nsys(folder, export, version="2031.1.0"):
    """Stands in for faults that a real nsys cannot be made to show on demand."""
    (folder / "r.nsys-rep").write_bytes(REPORT)
    tell = f'[ "$1" = --version ] && echo "NVIDIA Nsight Systems version {version}.0" && exit'
    return f"--nsys={script(folder / 'nsys', tell + chr(10) + export)}"


def test_bad_files_are_all_listed(refuses, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_text("hello")
    (tmp_path / "raw.qdstrm").write_text("hello")
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "pipe")
    causes = {
        "missing": "cannot read it: No such file",
        "empty": "the file is empty",
        "text": "this is neither",
        "raw.qdstrm": "this is nsys's raw stream",
        "folder": "this is a folder",
        "pipe": "this is not a regular file",
    }
    refuses(INPUT, [f"{name}: {cause}" for name, cause in causes.items()], *causes)


@pytest.mark.parametrize("damage", ["truncated", "overwritten"])
def test_a_damaged_export(refuses, convert, damage):
    export = Export()
    for i in range(1000):
        export.call(i, i + 1)
    path = convert.save(export)
    content = path.read_bytes()
    path.write_bytes(content[:-8192] + (b"" if damage == "truncated" else b"\xff" * 8192))
    refuses(
        INPUT, ["input1.sqlite: this SQLite export is damaged", "Export the report again"], path
    )


def test_a_database_of_something_else(refuses, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE recipes (name)")
    refuses(INPUT, ["other.db", "not a whole Nsight Systems export"], "other.db")


def test_an_export_that_lacks_a_column(refuses):
    export = Export().kernel(1, 2)
    export.drop_column("CUPTI_ACTIVITY_KIND_KERNEL", "streamId")
    refuses(INPUT, ["input1.sqlite", "has no column streamId"], export)


def test_an_export_of_a_future_schema(refuses):
    export = Export().add("META_DATA_EXPORT", name="EXPORT_SCHEMA_VERSION_MAJOR", value="4")
    refuses(INPUT, ["input1.sqlite", "too new"], export)


def test_one_recording_given_twice(refuses):
    refuses(INPUT, ["good.sqlite hold the same recording"], "good.sqlite")


def test_one_recording_from_an_old_and_a_new_exporter(refuses):
    new, old = Export().call(1, 2, "a").call(3, 4, "b"), Export().call(3, 4, "b").call(1, 2, "a")
    del old.tables["TARGET_INFO_SYSTEM_ENV"], old.tables["TARGET_INFO_SESSION_START_TIME"]
    refuses(INPUT, ["input1.sqlite", "input2.sqlite", "the same recording"], new, old)


def test_one_rank_in_two_reports(refuses):
    runs = [Export(pid=pid, rank=3).call(1, 2) for pid in (7, 8)]
    refuses(INPUT, ["input1.sqlite", "input2.sqlite", "both hold MPI rank 3"], *runs)


def test_no_events_at_all(convert):
    result = convert.run(Export(), "out", ranks=2)
    assert result.returncode == INPUT
    assert "input1.sqlite: no CUDA, MPI or NVTX events" in result.stderr
    assert [path.name for path in convert.folder.iterdir()] == ["input1.sqlite"]


@pytest.mark.parametrize("last", ["a-report", "empty.nsys-rep"])
def test_a_forgotten_output_name(refuses, tmp_path, last):
    (tmp_path / last).write_bytes(REPORT if last == "a-report" else b"")
    refuses(USAGE, [f"{last}: the last argument names the output"], out=last)


@pytest.mark.parametrize(
    ("argument", "words"),
    [("--fast", "unknown option --fast"), ("-qx", "unknown option -q"), ("--memory=1X", "=1X")],
)
def test_a_wrong_option(refuses, argument, words):
    refuses(USAGE, [words], argument)


def test_outputs_that_cannot_be_written(refuses, tmp_path):
    (tmp_path / "taken.row").mkdir()
    (tmp_path / "report.prv").write_bytes(REPORT)
    refuses(STORAGE, ["nowhere/out.prv", "No such file"], out="nowhere/out")
    refuses(STORAGE, ["taken.row: a folder is in the way"], out="taken")
    refuses(USAGE, ["report.prv: this is a report"], out="report")
    refuses(USAGE, ["needs a name"], out="./")
    refuses(STORAGE, ["good.sqlite/x", "--stage-dir"], "--stage-dir=good.sqlite/x")


def test_no_nsys(refuses, convert, tmp_path):
    (tmp_path / "r.nsys-rep").write_bytes(REPORT)
    refuses(NO_NSYS, ["r.nsys-rep", "--nsys=/no/nsys is not"], "--nsys=/no/nsys", "r.nsys-rep")
    path = ":".join(d for d in os.environ["PATH"].split(":") if not os.path.exists(f"{d}/nsys"))
    result = convert.run("r.nsys-rep", "out", env={"NSYS_HOME": "", "PATH": path})
    assert result.returncode == NO_NSYS and "not found in NSYS_HOME or on PATH" in result.stderr


def test_the_order_in_which_nsys_is_sought(convert, tmp_path):
    (tmp_path / "r.nsys-rep").write_bytes(REPORT)
    for place in ("option", "home/bin", "path"):
        script(tmp_path / place / "nsys", f"echo I am in {place}; exit 1")
    env = {"NSYS_HOME": "home", "PATH": f"path:{os.environ['PATH']}"}

    def message(*options, **changes):
        return convert.run(*options, "r.nsys-rep", "out", env=env | changes).stderr

    assert "I am in option" in message("--nsys=option/nsys")
    assert "I am in home/bin" in message()
    assert "I am in path" in message(NSYS_HOME="")


@pytest.mark.parametrize(
    ("behaviour", "status", "words"),
    [
        (r"printf 'bad \033[2J\nbytes'; exit 1", INPUT, ["damaged", "it said: bad  [2J bytes"]),
        ("kill -KILL $$", INPUT, ["nsys died", "Killed"]),
        ("echo database or disk is full", STORAGE, ["could not write", "--stage-dir"]),
        ("exit 0", NO_NSYS, ["without writing an export"]),
        ('echo junk > "${4#--output=}"', STORAGE, ["left an export that cannot be read"]),
    ],
)
def test_nsys_fails(refuses, tmp_path, behaviour, status, words):
    refuses(status, ["r.nsys-rep: ", *words], faulty_nsys(tmp_path, behaviour), "r.nsys-rep")


def test_a_report_newer_than_nsys(refuses, tmp_path):
    option = faulty_nsys(tmp_path, "exit 1", version="2030.1.9")
    refuses(
        INPUT, ["r.nsys-rep: the report is too new", "2030.2.1", "2030.1.9"], option, "r.nsys-rep"
    )


def test_the_stage_folder_is_emptied_after_a_failure(refuses, tmp_path):
    (tmp_path / "stage").mkdir()
    option = faulty_nsys(tmp_path, 'echo partial > "${4#--output=}"; exit 1')
    refuses(INPUT, ["damaged"], "--stage-dir=stage", option, "r.nsys-rep")


def test_copies_that_do_not_form_one_job(convert):
    export = convert.save(Export().call(1, 2))
    first, second = (
        convert.run(export, "out", env={"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": rank})
        for rank in "01"
    )
    assert first.returncode == second.returncode == USAGE
    assert "--mpi=pmi2" in first.stderr and not second.stderr


def test_long_work_shows_progress_and_a_signal_ends_it_cleanly(tmp_path):
    option = faulty_nsys(tmp_path, f"echo $$ > {tmp_path}/pid; exec sleep {TIME_LIMIT}")
    command = [PROGRAM, option, "r.nsys-rep", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().endswith(" s] converting: 0 of 1 reports\n")
        while not (tmp_path / "pid").exists():
            time.sleep(0.1)
        process.send_signal(signal.SIGTERM)
        assert process.wait(TIME_LIMIT / 2) == INTERRUPTED
        assert "stopped by a signal" in process.stderr.read()
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)
    assert not list(tmp_path.glob("out*"))


@pytest.fixture
def private():
    """The start of a command whose mounts nobody else sees."""
    command = ["unshare", "--mount"] + ([] if os.geteuid() == 0 else ["--map-root-user"])
    if run([*command, "mount", "-t", "tmpfs", "none", "/tmp"]).returncode != 0:
        pytest.skip("cannot mount file systems here")
    return command


def test_a_failed_rename_brings_the_earlier_labels_back(convert, private, tmp_path):
    export = convert.save(Export().call(1, 2))
    for name in ("out.prv", "out.pcf"):
        (tmp_path / name).write_text("earlier")
    shell = 'mount --bind out.prv out.prv; "$@"'  # a mount point cannot be replaced
    result = run([*private, "sh", "-c", shell, "-", PROGRAM, export, "out"], cwd=tmp_path)

    assert result.returncode == STORAGE and "out.prv: cannot put the new file" in result.stderr
    left = {path.name: path.read_text() for path in tmp_path.glob("out*")}
    assert left == {"out.prv": "earlier", "out.pcf": "earlier"}


@pytest.mark.parametrize("full", ["stage", "output"])
def test_a_full_disk(tmp_path, private, full):
    mount = "mount -t tmpfs -o size=256k none small"
    (tmp_path / "small").mkdir()
    if full == "output" and "mpich" not in os.environ["NSYS2PRV_MPI_LIBRARY"]:
        pytest.skip("Open MPI's default I/O layer does not report a full disk")

    places = ["--stage-dir=small", "out"] if full == "stage" else ["--stage-dir=.", "small/out"]
    inputs = example_job.generate(tmp_path / "in", 300)
    shell = f'{mount}; echo earlier > small/out.prv; "$@"; status=$?; tail small/*; exit $status'
    command = [*private, "sh", "-c", shell, "-", *launcher(2), PROGRAM, *inputs, *places]
    result = run(command, cwd=tmp_path)

    assert result.returncode == STORAGE, result.stderr
    assert result.stderr.count("error: small/") == 1 and "No space left" in result.stderr
    assert result.stdout == "earlier\n"
    assert {path.name for path in tmp_path.iterdir()} == {"in", "small"}


def test_an_nsys_that_refuses_to_export_payloads_is_asked_again(convert, tmp_path):
    ready = Export().call(1, 2).save(tmp_path / "ready")
    old = f"""[ -z "$6" ] || {{ echo "unrecognised option '$6'"; exit 1; }}
        cp {ready} "${{4#--output=}}" """
    assert len(convert(faulty_nsys(tmp_path, old), "r.nsys-rep").intervals) == 1
