# Spack gives recipes their names through this star, in a way that differs between its versions.
# ruff: noqa: F403, F405
from pathlib import Path

from spack.package import *


class Nsys2prvMpi(CMakePackage):
    """Converts Nsight Systems reports into a Paraver trace, in parallel."""

    # The source is the clone that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    version("main", branch="main")

    depends_on("c", type="build")
    depends_on("cmake@3.16:", type="build")
    depends_on("mpi@3.1:")
    depends_on("sqlite@3.16:")
    # Spack gives a parallel HDF5 the same MPI, so either kind will do.
    depends_on("hdf5")
    depends_on("jansson")
    depends_on("zlib-api")

    def cmake_args(self):
        return [
            self.define("BUILD_TESTING", False),
            self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc),
            self.define("HDF5_ROOT", self.spec["hdf5"].prefix),
        ]
