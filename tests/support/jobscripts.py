"""Where the job scripts are, and stand-ins for the commands that they call."""

from running import PROJECT

SCRIPTS = PROJECT / "jobscripts"
WRAPPER = SCRIPTS / "profile-rank.sh"


def write_script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path
