#!/bin/bash
# Usage: restarting_nsys.sh NSYS [ARGUMENT]...
# On rare occasions nsys cannot reach the agent that it has just started, and says only what the
# socket said. The program has not run by then, so one rank can start again while the others wait.
set -uo pipefail

exec {stdout}>&1
for _ in 1 2 3; do
    complaint=$("$@" 2>&1 >&"$stdout" {stdout}>&-)
    status=$?
    [[ -z $complaint ]] || printf '%s\n' "$complaint" >&2
    case $status:$complaint in
    '1:Connection reset by peer' | '1:Connection refused') ;;
    *) break ;;
    esac
done
exit "$status"
