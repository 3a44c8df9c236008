#!/bin/bash
# Installs what is missing, builds in build/, and converts a generated example job.
set -euo pipefail
cd "$(dirname "$0")/.."
source tests/setup.sh

install_build_packages python3
build build -DBUILD_TESTING=OFF

echo
python3 tests/support/example_job.py build/example/reports
set -x
"mpiexec.$mpi" -n 4 build/nsys2prv-mpi --report build/example/reports/*.sqlite build/example/out
