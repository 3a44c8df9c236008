"""Public files by nvprof, which lie beside the reports of test_real_reports.py, against SQL."""

import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from test_paraver import time_by_row_and_value

from nvprof_files import PREFIX
from running import CHECKER, SHARED, run
from traces import COPY, CUDA_CALL, KERNEL

REPORTS = SHARED / "reports"
pytestmark = pytest.mark.skipif(not REPORTS.is_dir(), reason="no folder of real reports")

RUNS = [
    "nvprof-mpi-2rank",
    "nvprof-lulesh-rank0",
    "nvprof-pytorch-nvtx",
    "nvprof-oddities/forward1_analysis.nvprof",
    "nvprof-oddities/matrix_add.nvvp",
    "nvprof-oddities/mpi_dslash.nvvp",
    "nvprof-oddities/out.nvvp",
]
SOURCES = {
    KERNEL: ["CONCURRENT_KERNEL", "KERNEL"],
    COPY: ["MEMCPY", "MEMCPY2", "MEMSET", "UNIFIED_MEMORY_COUNTER WHERE counterKind IN (1, 2, 8)"],
    CUDA_CALL: ["RUNTIME", "DRIVER"],
}


def lengths_in(path, type_):
    with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as database:
        queries = (f"SELECT end - start FROM {PREFIX}{source}" for source in SOURCES[type_])
        return sorted(length for query in queries for (length,) in database.execute(query))


@pytest.mark.parametrize("name", RUNS)
def test_the_trace_holds_what_sql_finds(convert, name):
    trace = convert(REPORTS / name, ranks=2)
    checked = run([sys.executable, CHECKER, f"{trace.stem}.prv"])
    assert checked.returncode == 0, checked.stdout + checked.stderr
    for task in trace.summary["tasks"]:
        for type_ in SOURCES:
            lengths = sorted(i.end - i.start for i in trace.of(type_) if i.row[0] == task["task"])
            assert lengths == lengths_in(task["report"], type_)
    assert not [i.name for i in trace.of(KERNEL, CUDA_CALL) if i.name.startswith(("_Z", "CUDA "))]
    assert bool(trace.summary["warnings"]) == (name == "nvprof-mpi-2rank")


@pytest.mark.skipif(not shutil.which("paramedir"), reason="no paramedir on PATH")
@pytest.mark.parametrize("name", RUNS)
def test_paraver_shows_the_time_that_sql_finds(convert, name):
    trace = convert(REPORTS / name)
    times, complaints = time_by_row_and_value(trace)
    assert complaints == ""
    for type_ in SOURCES:
        keys = {(interval.row, interval.value) for interval in trace.of(type_)}
        wanted = sum(sum(lengths_in(task["report"], type_)) for task in trace.summary["tasks"])
        assert sum(times[key] for key in keys) == wanted


def test_kernels_that_were_minutes_late_follow_their_launches(convert):
    trace = convert("--nvprof-names=log_%h_%p.nvvp", REPORTS / "nvprof-mpi-2rank")
    assert trace.nodes == ["x99-Yang"] and "361 s late" in convert.result.stderr
    for task in (1, 2):
        assert 0 < min(a.received - a.sent for a in trace.arrows if a.sender[0] == task) < 10**6


def test_a_session_of_the_visual_profiler_is_refused(convert):
    result = convert.run(REPORTS / "nvprof-oddities/test.0.nvprof", "out")
    assert result.returncode == 3 and "Visual Profiler session" in result.stderr
