#!/bin/bash
# Converts the reports of one job into a Paraver trace. It needs no GPU.
#
#     sbatch --account=ACCOUNT --partition=PARTITION convert.sbatch reports/*.nsys-rep out
#
# This is a template, run only under a one-node Slurm. One task per report is a good start.
#SBATCH --job-name=nsys2prv-mpi
#SBATCH --ntasks=64
#SBATCH --mem-per-cpu=2G
#SBATCH --time=00:30:00
set -euo pipefail

# The modules that nsys2prv-mpi was built with, and an nsys at least as new as the one that recorded.
modules=()
converter=${NSYS2PRV_MPI:-nsys2prv-mpi}
# pmi2 for MPICH, pmix for Open MPI; "srun --mpi=list" shows the choices.
mpi_plugin=${SLURM_MPI_TYPE:-pmi2}

if ((${#modules[@]} > 0)); then
    module load "${modules[@]}"
fi

# Without this flag, one rank that is killed leaves the others waiting until the time limit.
srun --kill-on-bad-exit=1 --mpi="$mpi_plugin" "$converter" "$@"
