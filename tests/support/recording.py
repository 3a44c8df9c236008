"""Builds small programs, and records them with a real nsys."""

import os
from pathlib import Path

import pytest

from running import PROJECT, run

SECRET = "not-for-any-output"


class Recorder:
    def __init__(self, nsys, folder):
        self.nsys, self.folder = nsys, folder
        # nsys loads libmpi.so, which on a machine with two MPIs may be the other one.
        library = os.environ["NSYS2PRV_MPI_LIBRARY"]
        (folder / "libmpi.so").symlink_to(library)
        self.flavour = "mpich" if "mpich" in library else "openmpi"
        self.env = {name: value for name, value in os.environ.items() if name.startswith("OMPI_")}
        self.env |= {"PATH": os.environ["PATH"], "HOME": folder, "LD_LIBRARY_PATH": folder}
        self.env |= {"SECRET": SECRET}

    def build(self, name, compiler, *options):
        headers = Path(self.nsys).resolve().parent / "nvtx/include"
        if not headers.is_dir():
            pytest.skip("this nsys comes without NVTX headers")
        source = PROJECT / "tests/support" / name
        command = [compiler, f"-I{headers}", source, "-o", source.stem, "-ldl", *options]
        built = run(command, cwd=self.folder)
        assert built.returncode == 0, built.stderr

    def __call__(self, name, before=(), after=(), trace="mpi,nvtx"):
        options = ["-t", trace, "-s", "none", "--cpuctxsw=none", "-o", name]
        options += [f"--mpi-impl={self.flavour}"] if "mpi" in trace.split(",") else []
        result = run(
            [*before, self.nsys, "profile", *options, *after], cwd=self.folder, env=self.env
        )
        reports = sorted(self.folder.glob(f"{name.partition('%')[0]}*.nsys-rep"))
        assert reports, result.stdout + result.stderr
        return reports
