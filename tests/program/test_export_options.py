"""Exports as people make them give the report's trace, or a message that names the cause."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from running import Converter, export, launcher, run
from traces import output_bytes

JSON = "--include-json=true"  # the calls of further threads have their peers in payloads


def trace_files(trace):
    return {end: text for end, text in output_bytes(trace.stem).items() if "json" not in end}


@pytest.fixture(scope="module")
def reports(recorder):
    """The program makes and frees communicators, whose table has times of its own."""
    recorder.build("messages_program.c", os.environ["NSYS2PRV_MPICC"], "-pthread")
    return recorder("options%p", launcher(4), ["./messages_program"])


@pytest.fixture(scope="module")
def others(nsys, reports):
    return [export(nsys, report, report.with_suffix(".export"), JSON) for report in reports[1:]]


@pytest.fixture(scope="module")
def wanted(reports, tmp_path_factory):
    return trace_files(Converter(tmp_path_factory.mktemp("wanted"))(*reports))


@pytest.fixture
def exported(nsys, reports, tmp_path):
    """Exports the first report."""
    return lambda *options: export(nsys, reports[0], tmp_path / "first.sqlite", *options)


@pytest.mark.parametrize(
    "options",
    [
        "--ts-normalize=true",
        "--ts-shift=3600000000000",
        "--ts-shift=-3600000000000",
        "--ts-normalize=true --ts-shift=-7000000001",
        "--lazy=false",
        "--separate-strings=true",
        "--include-blobs=true",
    ],
)
def test_an_option_changes_nothing(convert, exported, others, wanted, options):
    assert trace_files(convert(exported(JSON, *options.split()), *others)) == wanted
    assert convert.result.stderr == ""


@pytest.fixture(scope="module")
def single(recorder):
    """A report without payloads, beside the export that --stats leaves."""
    recorder.build("recorded_program.c", os.environ["NSYS2PRV_MPICC"], "-pthread")
    (report,) = recorder("stats", after=["--stats=true", "./recorded_program"], trace="nvtx,osrt")
    return report


def test_the_exports_that_statistics_leave(convert, nsys, single, tmp_path):
    wanted = trace_files(convert(shutil.copy(single, tmp_path / "copy.nsys-rep")))
    assert run([nsys, "stats", "--report=nvtx_sum", tmp_path / "copy.nsys-rep"]).returncode == 0
    for left in (single.with_suffix(".sqlite"), tmp_path / "copy.sqlite"):
        assert trace_files(convert(left)) == wanted


@pytest.mark.parametrize("has_column", [True, False])
def test_without_json_the_lost_messages_are_told_of(convert, exported, others, has_column):
    path = exported()
    if not has_column:
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("ALTER TABLE NVTX_EVENTS RENAME COLUMN jsonText TO other")
    assert convert(path, *others).summary["messages"]["calls_without_details"] > 0
    assert "some MPI calls have no recorded peer" in convert.result.stderr


def test_chosen_tables_that_are_all_we_read(convert, exported, others, wanted):
    tables = "StringIds,ThreadNames,ANALYSIS_DETAILS,META_DATA.*,TARGET_INFO.*,MPI.*,NVTX.*"
    assert trace_files(convert(exported(JSON, f"--tables={tables}"), *others)) == wanted


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--tables=MPI.*", "it has no table StringIds"),
        ("--tables=StringIds,META_DATA.*,CUPTI.*", "exported with --tables, which left no events"),
        ("--times=1h/2h", "exported with --times, which left no events"),
        ("--tables=StringIds,MPI_OTHER.* --ts-normalize=true", "exported with --ts-normalize and"),
    ],
)
def test_a_choice_that_leaves_nothing_to_convert(convert, exported, options, cause):
    result = convert.run(exported(*options.split()), "out")
    assert result.returncode == 3
    assert "first.sqlite: " in result.stderr and cause in result.stderr


@pytest.mark.parametrize("option", ["--tables=StringIds,META_DATA.*,MPI.*", "--times=0s/1h"])
def test_a_partial_export_is_warned_of(convert, exported, option):
    (warning,) = [w for w in convert(exported(option)).summary["warnings"] if "exported with" in w]
    assert f"first.sqlite: exported with {option.split('=')[0]}, so" in warning
