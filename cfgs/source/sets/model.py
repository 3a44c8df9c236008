"""The times from which the POP efficiencies follow."""

import trace_events as trace
from parts import Table, Timeline, cfg, derive, events


def device_state(name: str, computing: Timeline, moving: Timeline) -> Timeline:
    return derive(
        f"{name}: 1 moving data, 2 computing", "maximum", computing.then("Prod", 2), moving
    )


def has_gpu_work(name: str) -> Timeline:
    """At any time, some event of the row lies behind or ahead."""
    behind = events("Work behind", *trace.GPU_WORK, function="Last Evt Type")
    ahead = events("Work ahead", *trace.GPU_WORK, function="Next Evt Type")
    return derive(name, "maximum", behind, ahead).then("Sign")


MOVING = (trace.COPY, trace.NCCL_KERNEL)
DEVICE_STATE = device_state(
    "Device state", trace.TASK_IN_KERNEL, trace.task_inside("Moving data", *MOVING)
)
HOST_STATE = trace.two_bits(
    "Host state: 1 CUDA, 2 MPI, 3 CUDA inside MPI",
    trace.inside("In CUDA", trace.CUDA_CALL),
    trace.inside("In MPI", *trace.MPI),
)
USES_GPU = has_gpu_work("Uses a GPU").per_task("AddingSign")

CFGS = [
    cfg(
        "Device_State",
        "How long does each task's GPU compute, only move data, or idle?",
        "Per task: 2 while any kernel runs, 1 while only copies, memsets or NCCL kernels do, and "
        "otherwise 0; with the time in each state. Graphs traced as a whole count as idle.",
        DEVICE_STATE,
        Table("Time by device state", "Time", DEVICE_STATE, limits=(0, 2)),
    ),
    cfg(
        "stream_state",
        "The same for each stream, where tasks share a GPU or use several?",
        "Per stream: 2 in a kernel, 1 in a copy, memset or NCCL kernel, and otherwise 0. The state "
        "of a GPU is the highest among the rows of its node that have its number after CUDA-D.",
        device_state("Stream state", trace.IN_KERNEL, trace.inside("Moving data", *MOVING)),
    ),
    cfg(
        "host_state",
        "How long is each thread in CUDA, in MPI, or in its own code?",
        "Per thread: 1 in a CUDA call, 2 in an MPI call, 3 in both, and otherwise 0, which is "
        "useful time; with the time in each state. MPI time that nsys does not record is in 0.",
        HOST_STATE,
        Table("Time by host state", "Time", HOST_STATE, limits=(0, 3)),
    ),
    cfg(
        "GPU_LB",
        "Is kernel time balanced between tasks?",
        "Per task, the time in which any kernel runs. Avg/Max is the device load balance if every "
        "task has one GPU of its own.",
        Table("Kernel time by task", "Time", trace.TASK_IN_KERNEL),
    ),
    cfg(
        "relevant_streams",
        "Which rows have GPU work?",
        "1 throughout on the rows that have any kernel, copy or graph.",
        has_gpu_work("Has GPU work"),
    ),
    cfg(
        "tasks_w_device",
        "Which tasks use a GPU?",
        "1 throughout on the tasks that have any kernel, copy or graph.",
        USES_GPU,
    ),
    cfg(
        "relevant_tot_time_2dh",
        "What runtime do the efficiencies divide by?",
        "The length of the trace, for each task that uses a GPU.",
        Table("Runtime", "Time", USES_GPU),
    ),
]
