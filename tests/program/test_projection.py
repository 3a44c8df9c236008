"""GPU work says in which NVTX range it was launched."""

from exports import MARK, START_END, Export
from traces import COPY, GRAPH, KERNEL

AT_LAUNCH = "NVTX Default domain at launch"


def launch(export, time, name, tid=None):
    """The kernel runs long after every range has ended."""
    export.call(time, time + 1, correlation=time + 1, tid=tid)
    return export.kernel(1000 + time, 1001 + time, name, correlation=time + 1)


def phases(trace, label=AT_LAUNCH):
    return {i.name: trace.details(i).get(label) for i in trace.of(KERNEL, COPY, GRAPH)}


def test_the_innermost_range_of_the_launching_thread(convert):
    export = Export().nvtx(10, 100, "step").nvtx(10, 30, "halo").nvtx(40, None, "mark", MARK)
    export.nvtx(0, 2000, "other thread", tid=101).nvtx(50, 120, "io", START_END)
    for time, name in [(5, "before"), (10, "first"), (30, "second"), (40, "third"), (110, "late")]:
        launch(export, time, name)
    launch(export, 120, "after")
    assert phases(convert(export)) == {
        "before": None,
        "first": "halo",
        "second": "step",
        "third": "step",
        "late": "io",
        "after": None,
    }


def test_a_librarys_range_does_not_hide_the_programs(convert):
    export = Export().domain(1, "cuBLAS").nvtx(0, 50, "solve").nvtx(5, 20, "gemm", domain=1)
    trace = convert(launch(export, 10, "kernel"))
    assert phases(trace) == {"kernel": "solve"}
    assert phases(trace, "NVTX cuBLAS domain at launch") == {"kernel": "gemm"}
    assert trace.named("kernel").details[9006] == trace.named("solve").value


def test_copies_and_graphs_too_and_without_the_calls(convert):
    export = Export().nvtx(0, 50, "step").call(1, 2, correlation=1).call(3, 4, correlation=2)
    export.copy(60, 70, 8, correlation=1).work("GRAPH_TRACE", 80, 90, correlation=2)
    assert list(phases(convert("-t", "nvtx", export)).values()) == ["step", "step"]
    assert list(phases(convert("-t", "cuda_api_trace", export)).values()) == [None, None]


def test_each_process_has_its_own_ranges(convert):
    export = launch(Export().nvtx(0, 50, "one"), 10, "a")
    export.pid = 200
    launch(export.nvtx(0, 50, "two"), 10, "b")
    assert phases(convert(export)) == {"a": "one", "b": "two"}


def test_a_start_end_range_does_not_hide_the_phase(convert):
    export = Export().nvtx(0, 100, "solve").nvtx(10, 200, "io", kind=60)
    for time in (20, 150):
        export.call(time, time + 1, correlation=time).kernel(time + 5, time + 6, correlation=time)
    trace = convert(export)
    launched_in = [trace.details(k)["NVTX Default domain at launch"] for k in trace.of(63000006)]
    assert launched_in == ["solve", "io"]
