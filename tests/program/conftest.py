import os

import pytest

import example_job
from running import Converter, find_nsys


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
