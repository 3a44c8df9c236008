"""The tests' own recorder starts nsys again when that is safe, and hides no other failure."""

import os

import pytest

from jobscripts import write_script
from recording import RESTARTER, Recorder
from running import launcher, run


def test_a_job_is_recorded_whole_though_one_nsys_fails_to_start(convert, nsys, recorder, tmp_path):
    recorder.build("halo_program.c", os.environ["NSYS2PRV_MPICC"])
    fails_once = write_script(
        tmp_path / "nsys",
        'mkdir failed 2>/dev/null && { echo "Connection reset by peer" >&2; exit 1; }\n'
        f'exec "{nsys}" "$@"',
    )
    program = [recorder.folder / "halo_program", "5"]
    trace = convert(*Recorder(fails_once, tmp_path)("rank%p", launcher(2), program))
    assert (tmp_path / "failed").exists()
    assert trace.tasks == ["Rank 0", "Rank 1"] and len(trace.messages) == 2 * 2 * 5


@pytest.mark.parametrize(
    ("complaint", "status", "starts"),
    [
        ("Connection reset by peer", 1, 3),
        ("Connection refused", 1, 3),
        ("Connection refused", 0, 1),
        ("solver: Connection refused", 1, 1),
        ("Aborted", 134, 1),
    ],
)
def test_a_lasting_failure_is_passed_on(tmp_path, complaint, status, starts):
    nsys = write_script(tmp_path / "nsys", f'echo "$1"; echo "{complaint}" >&2; exit {status}')
    result = run([RESTARTER, nsys, "two words"])
    assert result.returncode == status
    assert (result.stdout, result.stderr) == ("two words\n" * starts, f"{complaint}\n" * starts)
