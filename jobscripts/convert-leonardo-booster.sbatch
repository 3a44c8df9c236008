#!/bin/bash
# Converts the reports of one job into a Paraver trace, on Leonardo Booster (CINECA).
#
#     sbatch --account=ACCOUNT convert-leonardo-booster.sbatch reports/*.nsys-rep out
#
# This is a template: it has not been run on that machine. Check the names and limits there.
# It uses no GPU, and is for accounts without a DCGP budget. 64 tasks fill two nodes, which is
# the most that boost_qos_dbg allows.
#SBATCH --account=ACCOUNT
#SBATCH --qos=normal
#SBATCH --partition=boost_usr_prod
#SBATCH --ntasks=64
#SBATCH --mem-per-cpu=2G
#SBATCH --time=00:30:00
#SBATCH --job-name=nsys2prv-mpi
set -eo pipefail

# The modules that nsys2prv-mpi was built with, and an nsys at least as new as the one that recorded.
module load gcc/12.2.0 openmpi/4.1.6--gcc--12.2.0 hdf5/1.14.3--gcc--12.2.0-spack0.22 cuda/12.6
# The site's MPI suits the site's plugin. For an MPI of your own, see convert.sbatch.
export NSYS2PRV_PLUGIN=site

# The rest is in convert.sbatch. sbatch runs a copy of this file, so Slurm must say where it lay.
own=$(squeue -h -j "$SLURM_JOB_ID" -o %o) && own=${own%%" $1"*}
bin=$(realpath -m "$(type -P "${NSYS2PRV_MPI:-nsys2prv-mpi}" || echo /)")
for rest in {"${own%/*}","${bin%/*}"/..{/share/nsys2prv-mpi,}/jobscripts}/convert.sbatch; do
    if grep -qs '^mpi_plugin=' "$rest"; then exec bash "$rest" "$@"; fi
done
echo "error: convert.sbatch was not found. Copy it from jobscripts to beside $own." >&2 && exit 2
