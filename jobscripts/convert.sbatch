#!/bin/bash
# Converts the reports of one job into a Paraver trace, on any Slurm cluster. It needs no GPU.
#
#     sbatch --account=ACCOUNT --partition=PARTITION convert.sbatch reports/*.nsys-rep out
#
# This is a template: it has not been run on a cluster, only under a one-node Slurm.
# One task per report is a good start. Remove one # to fix the account, partition or QOS here.
##SBATCH --account=ACCOUNT
##SBATCH --partition=PARTITION
##SBATCH --qos=QOS
#SBATCH --job-name=nsys2prv-mpi
#SBATCH --ntasks=64
#SBATCH --mem-per-cpu=2G
#SBATCH --time=00:30:00
set -eo pipefail

# The modules that nsys2prv-mpi was built with, and an nsys at least as new as the one that recorded.
modules=()
converter=${NSYS2PRV_MPI:-nsys2prv-mpi}
# One of "srun --mpi=list"; "site" for the cluster's default; or "auto" to go by the converter's MPI.
mpi_plugin=${SLURM_MPI_TYPE:-${NSYS2PRV_PLUGIN:-auto}}

# The templates of the sites end by running this file, so that what follows stands only here.

if ((${#modules[@]} > 0)); then
    module load "${modules[@]}"
fi

if ! program=$(type -P "$converter") || [[ ! -x $program ]]; then
    echo "convert.sbatch: error: $converter was not found. Put its folder on PATH, load its" \
        "module, or set NSYS2PRV_MPI to its path." >&2
    exit 2
fi

if [[ $mpi_plugin == auto ]]; then
    case $(ldd "$program" 2>/dev/null) in
    *libmpi.so.[24]0*) mpi_plugin=pmix ;; # Open MPI
    *) mpi_plugin=pmi2 ;;
    esac
fi

# A job that was submitted before its reports existed got their pattern in quotes.
arguments=()
for argument; do
    if [[ $argument == */'*.nsys-rep' ]]; then
        arguments+=("${argument%/*}"/*.nsys-rep)
    else
        arguments+=("$argument")
    fi
done

# Without the first, one rank that is killed leaves the others waiting until the time limit.
launch=(--kill-on-bad-exit=1)
[[ $mpi_plugin == site ]] || launch+=("--mpi=$mpi_plugin")
# Some versions of srun do not inherit this from the job.
[[ -z $SLURM_CPUS_PER_TASK ]] || launch+=("--cpus-per-task=$SLURM_CPUS_PER_TASK")
# A shell would die of the time limit's SIGTERM, and the converter's last words would be lost.
exec srun "${launch[@]}" "$program" "${arguments[@]}"
