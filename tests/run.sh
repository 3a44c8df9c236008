#!/bin/bash
# Installs what is missing, builds, and runs all tests.
# Usage: tests/run.sh [BUILD_FOLDER [CMAKE_OPTION]...]
set -euo pipefail
cd "$(dirname "$0")/.."
source tests/setup.sh

folder=${1:-build}
install_build_packages libcmocka-dev python3-pytest
build "$folder" -DBUILD_TESTING=ON "${@:2}"
cd "$folder"
ctest --verbose --no-tests=error
