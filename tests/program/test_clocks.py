"""Placing reports on one time axis."""

import pytest

from example_job import CLOCK_ERROR
from exports import SYSTEM_START, WALL_START, WORLD, Export
from traces import COLLECTIVE, CUDA_CALL

MS = 10**6


def clocks(trace):
    return [
        (host["clock"]["evidence"], host["clock"]["offset_ns"]) for host in trace.summary["hosts"]
    ]


def two_hosts(error, init=True):
    """Both captures truly began together, but the second host's clock is `error` ahead."""
    exports = [Export(f"host{r}", rank=r, size=2, delay=r * error, duration=10**10) for r in (0, 1)]
    for export in exports if init else []:
        export.mpi("OTHER", MS, 100 * MS, "MPI_Init")
    return exports


def test_reports_of_one_host_share_its_monotonic_clock(convert):
    late = Export(pid=2, delay=500).call(10, 20, "late")
    late.set_all("TARGET_INFO_SESSION_START_TIME", utcEpochNs=WALL_START + 509)
    trace = convert(late, Export(pid=1).call(10, 20, "early"))
    assert trace.spans(CUDA_CALL) == [(10, 20, "early"), (510, 520, "late")]
    assert trace.summary["trace"]["start_utc_ns"] == WALL_START


def test_a_monotonic_clock_of_another_boot_is_not_shared(convert):
    late = Export(pid=2, delay=500).call(10, 20, "late")
    late.set_all("TARGET_INFO_SESSION_START_TIME", systemClockNs=SYSTEM_START // 2)
    assert convert(late, Export(pid=1).call(10, 20, "early")).named("late").start == 511


def test_what_began_before_the_trace_is_clipped(convert):
    first = Export(pid=1).call(-50, 20, "across").call(-90, -80, "before")
    trace = convert(first, Export(pid=2, delay=100).call(-50, 20, "after the first start"), ranks=2)
    assert trace.spans(CUDA_CALL) == [
        (0, 0, "before"),
        (0, 20, "across"),
        (50, 120, "after the first start"),
    ]
    assert [report["clipped"] for report in trace.summary["reports"]] == [2, 0]


@pytest.mark.parametrize("error", [7 * MS, -7 * MS, 90_000 * MS])
def test_collectives_correct_a_wrong_wall_clock(convert, error):
    exports = two_hosts(error)
    for step in range(2, 12):
        for rank, export in enumerate(exports):
            waited = MS if step % 2 == rank else 0
            export.collective(100 * step * MS - waited, 100 * step * MS + 5000)
    trace = convert(*exports, ranks=2)

    assert clocks(trace) == [("reference", 0), ("mpi_collectives", -error)]
    clock = trace.summary["hosts"][1]["clock"]
    assert (clock["lower_bound_ns"], clock["upper_bound_ns"]) == (-error - 5000, -error + 5000)
    assert {i.end - 1 for i in trace.of(COLLECTIVE)} == {100 * s * MS + 5000 for s in range(2, 12)}


def test_the_clock_error_of_the_example_is_found(convert, example):
    (_, (evidence, offset)) = clocks(convert(*example, ranks=3))
    assert evidence == "mpi_collectives" and abs(offset + CLOCK_ERROR) < 200_000


@pytest.mark.parametrize(
    ("name", "handle", "size"),
    [
        ("MPI_Bcast", WORLD, 8),
        ("MPI_Alltoallv", WORLD, 8),
        ("MPI_Iallreduce", WORLD, 8),
        ("MPI_Allreduce", WORLD, 0),
        ("MPI_Allreduce", 77, 8),
    ],
)
def test_calls_that_prove_nothing_move_no_clock(convert, name, handle, size):
    exports = two_hosts(0)
    for rank, export in enumerate(exports):
        export.communicator(rank, 77, size=None, parent=WORLD, made=110 * MS)
        export.communicator(rank, 77, size=1, parent=WORLD, made=120 * MS)  # the handle is reused
        export.collective((200 + rank) * MS, (200 + rank) * MS + 1000, name, handle, size)
    assert clocks(convert(*exports))[1] == ("mpi_init", 0)


def test_a_duplicate_of_the_world_counts(convert):
    exports = two_hosts(3 * MS)
    for rank, export in enumerate(exports):
        export.communicator(rank, 77, size=None, parent=WORLD, made=110 * MS)
        export.collective(200 * MS, 200 * MS + 1000, "MPI_Barrier", handle=77, size=None)
    assert clocks(convert(*exports))[1] == ("mpi_collectives", -3 * MS)


def test_captures_that_begin_mid_run_keep_their_wall_clocks(convert):
    exports = two_hosts(0, init=False)
    for rank, export in enumerate(exports):
        for step in range(rank, rank + 5):
            export.collective(step * MS, step * MS + 1000)
    assert clocks(convert(*exports))[1] == ("none", 0)
    assert "wall clocks as recorded" in convert.result.stdout


def test_init_alone_corrects_a_gross_error(convert):
    assert clocks(convert(*two_hosts(60_000 * MS)))[1] == ("mpi_init", -60_000 * MS)


def test_contradictory_collectives_are_set_aside(convert):
    exports = two_hosts(0)
    for rank, export in enumerate(exports):
        export.collective(200 * MS, 201 * MS).collective(
            (300 + 90 * rank) * MS, (301 + 90 * rank) * MS
        )
    assert clocks(convert(*exports))[1] == ("mpi_init", 0)
    assert "fit no clock offset" in convert.result.stderr
