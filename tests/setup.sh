# shellcheck shell=bash
# What quickstart.sh, run.sh and CI share: installing packages and building, on Debian or Ubuntu.

# Ubuntu 24.04's MPICH starts every rank as a job of its own, so Open MPI stands in there.
default_mpi=mpich
if grep -qsx 'UBUNTU_CODENAME=noble' /etc/os-release; then
    default_mpi=openmpi
fi
mpi=${NSYS2PRV_MPI_FLAVOUR:-$default_mpi}

# Open MPI otherwise refuses to run as root, or more ranks than there are cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1

install_missing() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This script needs Debian or Ubuntu. Elsewhere, use CMake as README.md shows." >&2
        return 1
    fi
    for package; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Usage: install_build_packages [FURTHER_PACKAGE]...
install_build_packages() {
    local launcher=$mpi
    [[ $mpi != openmpi ]] || launcher=openmpi-bin
    install_missing gcc libc6-dev make cmake "$launcher" "lib$mpi-dev" \
        libsqlite3-dev libhdf5-dev libjansson-dev zlib1g-dev libstdc++6 "$@"
}

# Usage: build FOLDER [CMAKE_OPTION]...
build() {
    cmake -S . -B "$1" --log-level=WARNING -DMPI_C_COMPILER="mpicc.$mpi" "${@:2}"
    cmake --build "$1" --parallel "$(nproc)"
}
