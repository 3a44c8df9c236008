"""The POP efficiencies of a whole trace, from what paramedir makes of the `model` cfgs."""

import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from paramedir import parts_of, timeline
from traces import HEADER

COMPUTING = 2
IN_CUDA, IN_MPI, IN_BOTH = 1, 2, 3


def read_layout(prv_path):
    """The runtime, the number of tasks, and the node and GPU of each stream's row."""
    with open(prv_path) as trace:
        runtime, _, _, _, tasks, _ = re.fullmatch(HEADER, trace.readline().strip()).groups()
    shapes = [tuple(map(int, task.split(":"))) for task in tasks.split(",")]
    rows = [(task, i + 1) for task, (count, _) in enumerate(shapes, 1) for i in range(count)]
    threads = Path(prv_path).with_suffix(".row").read_text().partition("LEVEL THREAD")[2]
    gpus = {
        row: (shapes[row[0] - 1][1], stream[1])
        for row, label in zip(rows, threads.splitlines()[1:], strict=True)
        if (stream := re.fullmatch(r"CUDA-D(\d+)\.S\d+", label))
    }
    return int(runtime), len(shapes), gpus


def length_of_union(periods):
    total = covered_to = 0
    for start, length, _ in sorted(periods):
        total += max(start + length - max(start, covered_to), 0)
        covered_to = max(covered_to, start + length)
    return total


def device_times(prv_path, gpus):
    """U, and U + M, of each GPU. Paraver has no level for GPUs, so their rows are merged here."""
    states, periods = timeline(prv_path, parts_of("model/stream_state")[0]), defaultdict(list)
    for row, gpu in gpus.items():
        periods[gpu] += states.get(row, [])
    useful = [length_of_union(p for p in own if p[2] == COMPUTING) for own in periods.values()]
    return useful, [length_of_union(own) for own in periods.values()]


def time_in(periods, *states):
    return sum(length for _, length, state in periods if state in states)


def host_times(prv_path, tasks, runtime):
    """X and Y of each task, and whether the trace has MPI calls."""
    states, outside_mpi, useful = timeline(prv_path, parts_of("model/host_state")[0]), [], []
    for task in tasks:
        threads = [periods for row, periods in states.items() if row[0] == task] or [[]]
        outside_mpi.append(runtime - max(time_in(own, IN_MPI, IN_BOTH) for own in threads))
        offloading = max(threads, key=lambda own: time_in(own, IN_CUDA, IN_BOTH))
        useful.append(max(outside_mpi[-1] - time_in(offloading, IN_CUDA), 0))
    return outside_mpi, useful, any(time_in(own, IN_MPI, IN_BOTH) for own in states.values())


def ratio(part, whole):
    return part / whole if whole else 0.0


def factors(prefix, times, runtime):
    return {
        f"{prefix}_parallel": fmean(times) / runtime,
        f"{prefix}_load_balance": ratio(fmean(times), max(times)),
        f"{prefix}_communication": max(times) / runtime,
    }


def efficiencies_by_paramedir(prv_path):
    """Those that apply, as fractions. cfgs/README.md defines them."""
    runtime, task_count, gpus = read_layout(prv_path)
    tasks = sorted({task for task, _ in gpus}) or range(1, task_count + 1)
    outside_mpi, host_useful, has_mpi = host_times(prv_path, tasks, runtime)
    found = factors("mpi", outside_mpi, runtime) if has_mpi else {}
    if gpus:
        useful, busy = device_times(prv_path, gpus)
        found |= factors("device", useful, runtime) | {
            "device_communication": ratio(max(useful), max(busy)),
            "device_orchestration": max(busy) / runtime,
            "host_parallel": fmean(host_useful) / runtime,
            "device_offload": ratio(sum(host_useful), sum(outside_mpi)),
        }
        if has_mpi:
            found |= factors("hybrid", host_useful + useful, runtime)
    return found
