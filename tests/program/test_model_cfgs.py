"""The POP efficiencies that follow from the `model` cfgs."""

import pytest

from efficiencies import efficiencies_by_paramedir
from exports import Export
from paramedir import needs_paramedir, parts_of, table

pytestmark = needs_paramedir
US = 1000


def process(rank, gpu=None, host="node1"):
    export = Export(host, pid=100 + rank, rank=rank)
    return export if gpu is None else export.gpu(gpu, f"{host}-{gpu}", f"0000:0{gpu}", ordinal=0)


def assert_efficiencies(trace, **wanted):
    """The tolerance is for the trace's times, which count from 1 ns."""
    assert efficiencies_by_paramedir(f"{trace.stem}.prv") == pytest.approx(wanted, rel=1e-4)


def test_the_worked_example_of_basic_analysis(convert):
    first = process(0, gpu=0).kernel(0, 100 * US).kernel(50 * US, 150 * US, stream=8)
    first.copy(140 * US, 200 * US, 8).work("MEMSET", 300 * US, 310 * US, bytes=8)
    second = process(1, gpu=1).kernel(0, 40 * US).copy(100 * US, 120 * US, 8)
    trace = convert(first, second.kernel(200 * US, 230 * US, "ncclKernel").call(0, 62 * US))

    states = table(f"{trace.stem}.prv", parts_of("model/Device_State")[-1])
    assert [(row["2"], row["1"]) for row in states] == [(150 * US, 60 * US), (40 * US, 50 * US)]
    assert_efficiencies(
        trace,
        device_parallel=95 / 310,
        device_load_balance=95 / 150,
        device_communication=150 / 210,
        device_orchestration=210 / 310,
        host_parallel=0.9,
        device_offload=0.9,
    )


def test_ranks_that_share_a_gpu_and_call_cuda_from_mpi(convert):
    """U is 60 and 20, and M 10 and 0; X is 80, 60 and 90, and Y 70, 30 and 90."""
    first = process(0, gpu=0).kernel(0, 40 * US).mpi("OTHER", 80 * US, 100 * US, "MPI_Finalize")
    first.call(0, 10 * US).call(2 * US, 8 * US, "cuLaunchKernel").call(85 * US, 90 * US)
    second = process(1, gpu=0).kernel(30 * US, 60 * US).copy(50 * US, 70 * US, 8)
    second.mpi("OTHER", 60 * US, 100 * US, "MPI_Finalize").call(0, US).call(0, 30 * US, tid=7)
    elsewhere = process(2, gpu=0, host="node2").kernel(0, 20 * US)
    elsewhere.mpi("OTHER", 90 * US, 100 * US, "MPI_Finalize")
    without_gpu = process(3).mpi("OTHER", 0, 100 * US, "MPI_Finalize")
    assert_efficiencies(
        convert("--clock=wall", first, second, elsewhere, without_gpu),
        device_parallel=0.4,
        device_load_balance=40 / 60,
        device_communication=60 / 70,
        device_orchestration=0.7,
        host_parallel=190 / 300,
        device_offload=190 / 230,
        mpi_parallel=230 / 300,
        mpi_load_balance=230 / 270,
        mpi_communication=0.9,
        hybrid_parallel=270 / 500,
        hybrid_load_balance=54 / 90,
        hybrid_communication=0.9,
    )


def test_a_job_without_gpus(convert):
    ranks = [process(r).mpi("OTHER", (40 + 40 * r) * US, 100 * US, "MPI_Finalize") for r in (0, 1)]
    assert_efficiencies(
        convert(*ranks), mpi_parallel=0.6, mpi_load_balance=0.75, mpi_communication=0.8
    )
