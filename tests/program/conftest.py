import os

import pytest

import example_job
from recording import Recorder
from running import Converter, export, find_nsys


@pytest.fixture
def convert(tmp_path):
    return Converter(tmp_path)


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The exports of the example job, with 30 steps."""
    return example_job.generate(tmp_path_factory.mktemp("example"), 30)


@pytest.fixture(scope="session")
def nsys():
    found = find_nsys()
    if found is None:
        assert not os.environ.get("NSYS2PRV_REQUIRE_NSYS"), "nsys is required, but missing"
        pytest.skip("no nsys in NSYS_HOME or on PATH")
    return found


@pytest.fixture(scope="session")
def recorder(nsys, tmp_path_factory):
    return Recorder(nsys, tmp_path_factory.mktemp("recording"))


@pytest.fixture(scope="session")
def real_schema(nsys, recorder):
    """An export with every table that this nsys knows."""
    (report,) = recorder("nothing", after=["/bin/true"], trace="nvtx")
    return export(nsys, report, recorder.folder / "schema.sqlite", "--lazy=false")


@pytest.fixture(params=["trimmed schema", "real schema"])
def convert_both(request, tmp_path):
    """Converts generated rows as they are, and again in the tables that nsys makes."""
    real = request.param == "real schema"
    return Converter(tmp_path, request.getfixturevalue("real_schema") if real else None)
