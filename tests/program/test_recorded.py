"""A real MPI program, recorded with a real nsys."""

import os
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from recording import SECRET
from running import CHECKER, assert_checker_accepts, export, launcher
from traces import MPI_TYPES, output_bytes

RANKS, STEPS = 3, 20


@pytest.fixture(scope="module")
def record(recorder):
    recorder.build("recorded_program.c", os.environ["NSYS2PRV_MPICC"], "-pthread")
    return recorder


@pytest.fixture(scope="module")
def reports(record):
    return record("rank%p", launcher(RANKS), ["./recorded_program"])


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
    assert_is_the_program(
        convert(*record("whole", after=[*launcher(RANKS), "./recorded_program"]), ranks=2)
    )


def test_reports_and_any_of_their_exports_mix(convert, nsys, reports, tmp_path):
    expected = convert(*reports, out="reports")
    unnamed = shutil.copy(reports[0], tmp_path / "-no ending")
    eager = export(nsys, reports[1], tmp_path / "eager", "--lazy=false", "--include-json=true")
    absolute = export(
        nsys, reports[2], tmp_path / "absolute", "--ts-normalize=true", "--include-json=true"
    )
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
    pairs = 2 if reference["name"] == "far" else 1
    assert (clock["evidence"], clock["calls"]) == ("mpi_collectives", pairs * STEPS)
    assert clock["lower_bound_ns"] <= truth <= clock["upper_bound_ns"]
    assert clock["lower_bound_ns"] <= clock["offset_ns"] <= clock["upper_bound_ns"]


def test_a_call_that_never_returned(convert, record):
    trace = convert(*record("stuck", after=["./recorded_program", "stuck"]))
    stuck = trace.named("MPI_Recv")
    assert stuck.type in MPI_TYPES
    assert trace.named("MPI_Init").end <= stuck.start < stuck.end == trace.end


def test_a_truncated_report(convert, reports, tmp_path):
    (tmp_path / "cut.nsys-rep").write_bytes(reports[0].read_bytes()[:-1000])
    result = convert.run(*reports[1:], "cut.nsys-rep", "out", ranks=2)
    assert result.returncode == 3
    assert "cut.nsys-rep: the report is cut short" in result.stderr


def test_peers_and_sizes_are_the_programs(convert, reports):
    trace = convert(*reports)
    for call in (i for i in trace.intervals if i.name == "MPI_Sendrecv"):
        rank = call.row[0] - 1
        assert trace.details(call) == {
            "MPI destination rank + 1": (rank + 1) % RANKS + 1,
            "MPI send tag + 1": 2,
            "MPI send size [bytes]": 4,
            "MPI source rank + 1": (rank - 1) % RANKS + 1,
            "MPI receive tag + 1": 2,
            "MPI receive size [bytes]": 4,
        }


@pytest.fixture(scope="module")
def deep_reports(record):
    return record("below%p", launcher(RANKS), ["./recorded_program"], "mpi,nvtx,ucx,osrt")


@pytest.mark.skipif(not CHECKER.exists(), reason="no independent checker")
def test_the_checker_accepts_a_fresh_recording(convert, nsys, deep_reports, tmp_path):
    trace = convert(*deep_reports, ranks=2)
    exports = [
        export(nsys, report, tmp_path / f"{report.stem}.sqlite", "--include-json=true")
        for report in deep_reports
    ]
    assert_checker_accepts(f"{trace.stem}.prv", exports)


def test_os_and_ucx_calls(convert, nsys, deep_reports, tmp_path):
    trace = convert(*deep_reports, ranks=2)

    wanted = Counter()
    for report in deep_reports:
        with closing(
            sqlite3.connect(export(nsys, report, tmp_path / report.stem, "--lazy=false"))
        ) as d:
            for table, name, condition in [
                ("OSRT_API", "nameId", "eventClass = 27"),
                ("UCP_EVENTS", "textId", "1"),
                ("UCP_SUBMIT_EVENTS", "textId", "1"),
                ("UCP_PROGRESS_EVENTS", "textId", "1"),
            ]:
                joined = f"{table} JOIN StringIds ON id = {name} WHERE {condition}"
                wanted.update(d.execute(f"SELECT value, end - start FROM {joined}"))
    kinds = ("OS Runtime Calls", "Pthreads Calls", "UCX call", "UCX transfer")
    found = [i for i in trace.intervals if trace.type_labels[i.type].startswith(kinds)]
    assert Counter((i.name, i.end - i.start) for i in found) == wanted
    assert sum(i.name == "pthread_join" and i.value == 3 for i in found) >= RANKS
