"""One recorded value each."""

import trace_events as trace
from parts import Cfg, Timeline, Type, cfg

OPENACC = [
    Type(66000000 + i, f"OpenACC {kind} Events")
    for i, kind in enumerate(("Other", "Data", "Launch"))
]


def value(name: str, what: str, timeline: Timeline) -> Cfg:
    """`what` completes "What is ...?"."""
    sentence = f"{what[0].upper()}{what[1:]}."
    return cfg(name, f"What is {what}?", sentence, timeline.amount(timeline.name))


CFGS = [
    *(
        value(f"{shape}_{axis.lower()}_value", f"the {shape} size in {axis} of each kernel", size)
        for shape, sizes in (("grid", trace.GRID), ("block", trace.BLOCK))
        for axis, size in sizes.items()
    ),
    value("registers_thread", "the number of registers a thread of each kernel", trace.REGISTERS),
    value("static_shr_mem_kernel", "the static shared memory of each kernel", trace.STATIC_SHARED),
    value("dyn_shr_mem_kernel", "the dynamic shared memory of each kernel", trace.DYNAMIC_SHARED),
    value("copy_size", "the size of each copy or memset", trace.detail(63000002, "Memcopy size")),
    cfg(
        "corrId",
        "Which call belongs to which work?",
        "The correlation ID, which a CUDA call shares with the work that it launched.",
        trace.CORRELATION,
    ),
    cfg(
        "cuda_graph_id",
        "Which graph runs?",
        "The ID of each graph that was traced as a whole.",
        trace.detail(63000100, "CUDA Graphs ID"),
    ),
    cfg(
        "cuda_graph_exec_id",
        "Which instance of a graph runs?",
        "The ID of the executable graph, for each graph that was traced as a whole.",
        trace.detail(63000101, "CUDA Graphs Exec ID"),
    ),
    cfg(
        "graph_node_id",
        "Which node of a graph runs?",
        "The node ID of each kernel and copy of a graph that was traced by node.",
        trace.GRAPH_NODE,
    ),
    cfg(
        "openacc_constructs",
        "Which OpenACC construct is a thread in?",
        "The kind of the innermost OpenACC event.",
        trace.innermost("OpenACC constructs", *OPENACC),
    ),
]
