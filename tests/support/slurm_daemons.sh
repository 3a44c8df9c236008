#!/bin/bash
# The first process of the namespaces that slurm.py makes. All in them ends when its input closes.
# Usage: slurm_daemons.sh FOLDER
set -euo pipefail
cd "$1"

ip link set lo up
# getaddrinfo finds nothing while 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo

# nsys names files after process ids, which recur in every new namespace.
mount -t tmpfs none /dev/shm

mungekey --create --keyfile="$PWD/munge.key"
munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" \
    --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" --log-file="$PWD/munge.log" >&2
slurmctld -D >&2 &
slurmd -D -N localhost >&2 &

echo started
read -r || true
