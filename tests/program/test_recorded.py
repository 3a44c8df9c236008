"""A real MPI program, recorded with a real nsys."""

import os
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from running import PROJECT, export, launcher, run
from traces import MPI_TYPES, output_bytes

RANKS, STEPS = 3, 20
SECRET = "not-for-any-output"


@pytest.fixture(scope="module")
def record(nsys, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    headers = Path(nsys).resolve().parent / "nvtx/include"
    if not headers.is_dir():
        pytest.skip("this nsys comes without NVTX headers")
    source = PROJECT / "tests/support/recorded_program.c"
    compiler = os.environ["NSYS2PRV_MPICC"]
    built = run([compiler, f"-I{headers}", source, "-o", "program", "-ldl", "-pthread"], cwd=folder)
    assert built.returncode == 0, built.stderr

    # nsys loads libmpi.so, which on a machine with two MPIs may be the other one.
    library = os.environ["NSYS2PRV_MPI_LIBRARY"]
    (folder / "libmpi.so").symlink_to(library)
    env = {name: value for name, value in os.environ.items() if name.startswith("OMPI_")}
    env |= {"PATH": os.environ["PATH"], "HOME": folder, "LD_LIBRARY_PATH": folder, "SECRET": SECRET}
    flavour = "mpich" if "mpich" in library else "openmpi"

    def record(name, before=(), after=()):
        options = ["-t", "mpi,nvtx", f"--mpi-impl={flavour}", "-s", "none", "--cpuctxsw=none"]
        result = run([*before, nsys, "profile", *options, "-o", name, *after], cwd=folder, env=env)
        reports = sorted(folder.glob(f"{name.partition('%')[0]}*.nsys-rep"))
        assert reports, result.stdout + result.stderr
        return reports

    return record


@pytest.fixture(scope="module")
def reports(record):
    return record("rank%p", launcher(RANKS), ["./program"])


def assert_is_the_program(trace):
    assert trace.tasks == [f"Rank {rank}" for rank in range(RANKS)]
    each_step = [
        "MPI_Irecv",
        "MPI_Isend",
        "MPI_Waitall",
        "MPI_Sendrecv",
        "MPI_Send",
        "MPI_Allreduce",
    ]
    calls = Counter(each_step * STEPS + ["MPI_Init", "MPI_Barrier", "MPI_Finalize"])
    ranges = Counter(
        ["step"] * STEPS + ["first", "second", "never popped", "never ended", "two lines"]
    )

    for task in range(1, RANKS + 1):
        own = [interval for interval in trace.intervals if interval.row[0] == task]
        assert Counter(i.name for i in own if i.type in MPI_TYPES) == calls
        assert Counter(i.name for i in own if i.type not in MPI_TYPES) == ranges
        last = {interval.name: interval for interval in own}
        first, second, popped = last["first"], last["second"], last["never popped"]
        assert first.start < second.start < first.end < second.end < popped.start
        assert popped.start < last["never ended"].start < last["step"].start
        assert last["MPI_Finalize"].end <= popped.end == last["never ended"].end
        assert last["MPI_Barrier"].row == (task, 2)
        assert trace.type_labels[last["two lines"].type] == "NVTX solver domain io category"


def test_one_report_a_rank(convert, reports):
    trace = convert(*reports, ranks=2)
    assert_is_the_program(trace)
    assert all(SECRET.encode() not in content for content in output_bytes(trace.stem).values())

    reductions = [i for i in trace.intervals if i.name == "MPI_Allreduce"]
    by_task = [[i for i in reductions if i.row[0] == task + 1] for task in range(RANKS)]
    for members in zip(*by_task):
        assert max(i.start for i in members) <= min(i.end for i in members)


def test_one_report_for_all_ranks(convert, record):
    assert_is_the_program(convert(*record("whole", after=[*launcher(RANKS), "./program"]), ranks=2))


def test_reports_and_any_of_their_exports_mix(convert, nsys, reports, tmp_path):
    expected = convert(*reports, out="reports")
    unnamed = shutil.copy(reports[0], tmp_path / "-no ending")
    eager = export(nsys, reports[1], tmp_path / "eager", "--lazy=false")
    absolute = export(nsys, reports[2], tmp_path / "absolute", "--ts-normalize=true")
    mixed = convert(absolute, eager, "--", Path(unnamed).name, ranks=3)
    assert (mixed.records, mixed.value_labels) == (expected.records, expected.value_labels)


def test_the_clock_of_another_host_is_found(convert, nsys, reports, tmp_path):
    error = 25_000_000_000
    paths = [export(nsys, report, tmp_path / report.stem) for report in reports]
    with closing(sqlite3.connect(paths[-1])) as database, database:
        database.execute("UPDATE TARGET_INFO_SYSTEM_ENV SET value = 'far' WHERE name = 'Hostname'")
        database.execute(
            f"UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = utcEpochNs + {error}"
        )
    reference, other = convert(*paths, ranks=2).summary["hosts"]

    truth, clock = error if reference["name"] == "far" else -error, other["clock"]
    assert (clock["evidence"], clock["calls"]) == ("mpi_collectives", STEPS)
    assert clock["lower_bound_ns"] <= truth <= clock["upper_bound_ns"]
    assert clock["lower_bound_ns"] <= clock["offset_ns"] <= clock["upper_bound_ns"]


def test_a_call_that_never_returned(convert, record):
    trace = convert(*record("stuck", after=["./program", "stuck"]))
    stuck = trace.named("MPI_Recv")
    assert stuck.type in MPI_TYPES
    assert trace.named("MPI_Init").end <= stuck.start < stuck.end == trace.end


def test_a_truncated_report(convert, reports, tmp_path):
    (tmp_path / "cut.nsys-rep").write_bytes(reports[0].read_bytes()[:-1000])
    result = convert.run(*reports[1:], "cut.nsys-rep", "out", ranks=2)
    assert result.returncode == 3
    assert "cut.nsys-rep: the report is damaged" in result.stderr
