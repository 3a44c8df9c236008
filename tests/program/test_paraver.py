"""Paraver's own reader, where its paramedir is on PATH."""

import os
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from exports import WORLD, Export
from running import PROJECT, run
from traces import KERNEL

pytestmark = pytest.mark.skipif(not shutil.which("paramedir"), reason="no paramedir on PATH")


def time_by_row_and_value(trace):
    """What the CUDA activities view shows, and what paramedir says about it."""
    folder = trace.stem.parent
    view = PROJECT / "cfgs/views/cuda_activities.cfg"
    command = ["paramedir", f"{trace.stem}.prv", view, folder / "view.csv"]
    result = run(command, env=os.environ | {"HOME": str(folder)})
    times = Counter()
    for line in (folder / "view.csv").read_text().splitlines():
        row, _, length, value = line.split("\t")
        times[tuple(map(int, row.split(".")[1:])), int(float(value))] += round(float(length))
    return times, result.stderr


def test_kernel_time_per_task_is_the_sum_that_sql_gives(convert, example):
    trace = convert(*example, ranks=2)
    times, complaints = time_by_row_and_value(trace)
    assert complaints == ""

    kernel_values = trace.value_labels[KERNEL].keys() - {0}
    for task, path in enumerate(example, 1):
        with closing(sqlite3.connect(path)) as database:
            query = "SELECT sum(end - start) FROM CUPTI_ACTIVITY_KIND_KERNEL"
            (wanted,) = database.execute(query).fetchone()
        shown = [
            t for (row, value), t in times.items() if row[0] == task and value in kernel_values
        ]
        assert sum(shown) == wanted


def test_the_view_shows_every_kind_of_work_in_full(convert):
    export = Export().call(0, 5, "call").kernel(10, 50, "a").kernel(50, 70, "ncclKernel")
    export.kernel(40, 90, "overlaps").copy(70, 80, 4096).work("GRAPH_TRACE", 100, 130)
    trace = convert(export)
    times, complaints = time_by_row_and_value(trace)
    assert complaints == ""
    shown = {key: time for key, time in times.items() if key[1] != 0}
    assert shown == {(i.row, i.value): i.end - i.start for i in trace.intervals}


def values_in(trace, view):
    folder = trace.stem.parent
    (folder / "one.cfg").write_text(view)
    command = ["paramedir", f"{trace.stem}.prv", folder / "one.cfg", folder / "one.csv"]
    assert run(command, env=os.environ | {"HOME": str(folder)}).stderr == ""
    values = (float(line.split("\t")[3]) for line in (folder / "one.csv").read_text().splitlines())
    return [value for value in values if value]


def shown(trace, label):
    """The values that Paraver gives the type with this label, in order of time."""
    lines = (PROJECT / "cfgs/views/cuda_activities.cfg").read_text().splitlines()
    lines = [line for line in lines if not re.match("window_(filter_module evt|compose)", line)]
    lines += [
        "window_filter_module evt_type 1 1",
        f'window_filter_module evt_type_label 1 "{label}"',
    ]
    return values_in(trace, "\n".join([*lines, ""]))


def test_fractions_signs_and_units_come_out_true(convert):
    export = Export().nvtx(1, 2, "a", doubleValue=-1.25).nvtx(3, 4, "b", int32Value=-7)
    export.gpu_sample(5, 0, {"GPC Clock Frequency [MHz]": 1_410_500_000}).call(6, 9)
    trace = convert(export)
    assert shown(trace, "NVTX payload in domain Default, real") == [-1.25]
    assert shown(trace, "NVTX payload in domain Default") == [-7]
    assert shown(trace, "GPC Clock Frequency [MHz]") == [1410.5]


@pytest.mark.parametrize(("view", "sizes"), [("mpi_messages", {8}), ("cuda_activities", {4096})])
def test_views_tell_messages_from_launch_arrows_whatever_their_tag(convert, view, sizes):
    exports = [Export(pid=1 + r, rank=r, size=2).mpi("OTHER", 0, 5, "MPI_Init") for r in (0, 1)]
    message = {"commHandle": WORLD, "tag": 55002, "size": 8}
    exports[0].mpi("P2P", 10, 20, "MPI_Send", remoteRank=1, **message)
    exports[1].mpi("P2P", 10, 30, "MPI_Recv", remoteRank=0, **message)
    exports[0].call(40, 50, correlation=1).copy(60, 70, 4096, correlation=1)
    trace = convert(*exports)

    text = (
        (PROJECT / f"cfgs/views/{view}.cfg").read_text().replace("Last Evt Val", "Last Send Size")
    )
    assert set(values_in(trace, text.replace("Stacked Val", "As Is"))) == sizes
