"""Runs the converter and the tools around it. CTest says where they are."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from exports import Export
from nvprof_files import NvprofFile
from traces import Trace

PROGRAM = os.environ["NSYS2PRV_PROGRAM"]
MPIEXEC = os.environ["NSYS2PRV_MPIEXEC"]
IS_OPEN_MPI = "mpich" not in os.environ["NSYS2PRV_MPI_LIBRARY"]
PROJECT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("NSYS2PRV_SHARED", PROJECT.parent / "shared"))
CHECKER = SHARED / "tools/check-trace"
TIME_LIMIT = 300
PROGRESS_LINE = re.compile(r"^\[ *\d+ s\] .*\n", re.MULTILINE)


def find_nsys():
    home = os.environ.get("NSYS_HOME", "/nonexistent")
    return shutil.which("nsys", path=f"{home}/bin:{home}:{os.environ['PATH']}")


def launcher(ranks):
    return [MPIEXEC, "-n", str(ranks)] if ranks else []


def run(command, **options):
    return subprocess.run(
        [str(part) for part in command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIME_LIMIT,
        check=False,
        **options,
    )


def export(nsys, report, path, *options):
    result = run([nsys, "export", "--type=sqlite", f"--output={path}", *options, report])
    assert result.returncode == 0, result.stderr
    return path


def assert_checker_accepts(prv, exports):
    checks = "gpu,api,arrows,mpi,nvtx,openacc,osrt,libs,metrics,messages"
    result = run([sys.executable, CHECKER, "--only", checks, prv, *exports])
    assert result.returncode == 0, result.stdout + result.stderr


class Converter:
    """Works in one folder. With no `ranks`, it runs without a launcher."""

    def __init__(self, folder, schema=None):
        self.folder = folder
        self.schema = schema
        self.saved = 0

    def save(self, item):
        if isinstance(item, NvprofFile):
            return item.save(self.folder)
        if not isinstance(item, Export):
            return item
        self.saved += 1
        path = self.folder / f"input{self.saved}.sqlite"
        return item.save_in_schema(path, self.schema) if self.schema else item.save(path)

    def run(self, *arguments, ranks=None, env=None, before=()):
        command = [*launcher(ranks), *before, PROGRAM, *map(self.save, arguments)]
        self.result = run(command, cwd=self.folder, env=os.environ | (env or {}))
        # Whether progress shows depends on the machine's speed.
        self.result.stderr = PROGRESS_LINE.sub("", self.result.stderr)
        return self.result

    def __call__(self, *inputs, out="out", **options):
        result = self.run(*inputs, out, **options)
        assert result.returncode == 0, result.stderr
        assert not list(self.folder.glob("*.partial.*"))
        return Trace(self.folder / out)
