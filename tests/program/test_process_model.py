"""Tasks, nodes, GPUs and rows."""

import pytest

from exports import Export
from traces import CUDA_CALL, KERNEL


def gpu_rows(trace):
    return [trace.row_labels[i.row] for i in sorted(trace.of(KERNEL), key=lambda i: i.row)]


def test_tasks_are_in_rank_order_then_the_rest(convert):
    shared = Export("b", pid=50).call(1, 2, "launcher")
    for shared.pid, rank in ((60, 10), (70, 0)):
        shared.rank(rank).call(1, 2, f"rank {rank}")
    silent = Export("b", pid=80, rank=5)
    trace = convert(Export("a", rank=2).call(1, 2, "rank 2"), shared, silent, ranks=2)

    assert trace.tasks == ["Rank 0", "Rank 2", "Rank 5", "Rank 10", "Process 50"]
    assert {i.name: i.row[0] for i in trace.of(CUDA_CALL)} == {
        "rank 0": 1,
        "rank 2": 2,
        "rank 10": 4,
        "launcher": 5,
    }
    assert (trace.nodes, trace.task_nodes) == (["b", "a"], [1, 2, 1, 1, 1])


def test_processes_that_each_started_mpi_alone_have_no_rank(convert):
    exports = [Export(host, rank=0, size=1, delay=delay) for host, delay in (("a", 0), ("b", 500))]
    trace = convert(*(export.mpi("OTHER", 1, 2, "MPI_Init") for export in exports))
    assert trace.tasks == ["Process 100"] * 2
    assert [interval.start for interval in trace.intervals] == [2, 502]


def test_old_reports_give_ranks_in_thread_names(convert):
    export = Export(pid=1).nvtx(0, None, "MPI Rank 1", kind=39).call(1, 2)
    export.pid = 2
    export.add("ThreadNames", nameId=export.string("MPI Rank 0"), globalTid=export.thread())
    tasks = convert(export.call(1, 2)).summary["tasks"]
    assert [(task["rank"], task["pid"]) for task in tasks] == [(0, 2), (1, 1)]


def test_equal_pids_on_two_hosts_are_two_tasks(convert):
    exports = [
        Export(host, pid=1).call(1, 2, correlation=1).kernel(start, 90, correlation=1)
        for host, start in (("b", 20), ("a", 10))
    ]
    trace = convert(*exports)
    assert trace.nodes == ["a", "b"]
    assert [(a.sender, a.receiver, a.received) for a in trace.arrows] == [
        ((1, 1), (1, 2), 11),
        ((2, 1), (2, 2), 21),
    ]


def test_the_main_thread_comes_first_and_streams_last(convert):
    export = Export(pid=100).kernel(1, 2, device=1, stream=7).kernel(1, 2, stream=20)
    export.kernel(1, 2, stream=3).call(1, 2, "wrapped tid", tid=5).call(3, 4, "main")
    trace = convert(export)
    assert list(trace.row_labels.values()) == [
        "THREAD 1.1.1",
        "THREAD 1.1.2",
        "CUDA-D0.S3",
        "CUDA-D0.S20",
        "CUDA-D1.S7",
    ]
    assert trace.named("main").row == (1, 1)


def test_the_process_table_tells_the_physical_gpu(convert):
    export = Export().gpu(0, "aa", "0000:c1", ordinal=1, default_ordinal=0)
    trace = convert(export.gpu(3, "bb", "0000:01", ordinal=0, default_ordinal=1).kernel(1, 2))
    assert gpu_rows(trace) == ["CUDA-D3.S7"]
    (gpu,) = trace.summary["gpus"]
    assert (gpu["number"], gpu["uuid"], gpu["bus"], gpu["assumed"]) == (3, "bb", "0000:01", False)


def test_confined_ranks_are_told_apart_by_uuid(convert):
    places = [
        ("a", "u2", "0000:81"),
        ("a", "u1", "0000:41"),
        ("a", "u2", "0000:81"),
        ("b", "u3", "0000:81"),
    ]
    exports = [
        Export(host, pid=100 + rank, rank=rank).gpu(0, uuid, bus, ordinal=0).kernel(1, 2)
        for rank, (host, uuid, bus) in enumerate(places)
    ]
    trace = convert(*exports)
    assert gpu_rows(trace) == ["CUDA-D1.S7", "CUDA-D0.S7", "CUDA-D1.S7", "CUDA-D0.S7"]
    assert len(trace.summary["gpus"]) == 3


@pytest.mark.parametrize(("visible", "number"), [(None, 1), ("2,0", 2), ("GPU-cc,GPU-aa", 0)])
def test_without_the_process_table_visible_devices_tell(convert, visible, number):
    export = Export().kernel(1, 2, device=1)
    for index, uuid in enumerate(["aa-1", "bb-1", "cc-1"]):
        export.gpu(index, uuid, f"0000:0{index}", default_ordinal=2 - index)
    variables = ['SECRET="hunter2"'] + ([f'CUDA_VISIBLE_DEVICES="{visible}"'] if visible else [])
    for variable in variables:
        export.add("META_DATA_CAPTURE", name="PROCESS_0:ENVIRONMENT_VARIABLE", value=variable)
    trace = convert(export)
    assert gpu_rows(trace) == [f"CUDA-D{number}.S7"]
    assert trace.summary["gpus"][0]["assumed"]


def test_an_export_with_no_metadata_converts(convert):
    export = Export().nvtx(5, 9, "closed").nvtx(1, None, "open")
    for table in ("TARGET_INFO_SYSTEM_ENV", "TARGET_INFO_SESSION_START_TIME", "ANALYSIS_DETAILS"):
        del export.tables[table]
    trace = convert(export)
    assert trace.nodes == ["unknown"]
    assert trace.spans(9600) == [(1, 9, "open"), (5, 9, "closed")]


def test_an_empty_report_among_others_is_a_warning(convert):
    export = convert.save(Export().call(1, 2))
    alone = convert(export, out="alone")
    trace = convert(export, Export("other", delay=-(10**9)), ranks=2)
    assert trace.records == alone.records and trace.nodes == alone.nodes
    warning = "input2.sqlite: no CUDA, MPI or NVTX events."
    assert convert.result.stderr.count(warning) == 1
    assert trace.summary["warnings"][0].endswith(warning)
