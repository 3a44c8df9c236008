"""Every failure ends all ranks with one message and its status, and leaves nothing behind."""

import os
import sqlite3
from contextlib import closing

import pytest

from exports import Export
from faults import INPUT, NO_NSYS, REPORT, STORAGE, USAGE, faulty_nsys, script
from running import IS_OPEN_MPI


def test_bad_files_are_all_listed(refuses, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_text("hello")
    (tmp_path / "raw.qdstrm").write_text("hello")
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "short").write_bytes(b"NVIDIA Tegra Profiler Report 2024@5@1@5-1v0.\n")
    whole = Export().call(1, 2).save(tmp_path / "short.sqlite").read_bytes()
    (tmp_path / "short.sqlite").write_bytes(whole[:-4096])
    causes = {
        "missing": "cannot read it: No such file",
        "empty": "the file is empty",
        "text": "this is neither",
        "raw.qdstrm": "this is nsys's raw stream",
        "folder": "this is a folder",
        "short": "the report is cut short",
        "short.sqlite": "this SQLite export is damaged",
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
        INPUT,
        ["input1.sqlite: this SQLite export is damaged", "give the .nsys-rep file itself"],
        path,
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
    assert f"--mpi={'pmix' if IS_OPEN_MPI else 'pmi2'}" in first.stderr and not second.stderr


def test_an_nsys_that_refuses_to_export_payloads_is_asked_again(convert, tmp_path):
    ready = Export().call(1, 2).save(tmp_path / "ready")
    old = f"""[ -z "$6" ] || {{ echo "unrecognised option '$6'"; exit 1; }}
        cp {ready} "${{4#--output=}}" """
    assert len(convert(faulty_nsys(tmp_path, old), "r.nsys-rep").intervals) == 1
