"""A real Slurm of one node. Its daemons listen on every address, so they get a network of their
own, with only loopback; and their own process ids, so that nothing outlives them."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

from running import PROJECT, TIME_LIMIT, run

TOOLS = ["slurmctld", "slurmd", "sbatch", "munged", "mungekey", "ip", "unshare", "nsenter"]
PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"
ENDED = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL"}
START_LIMIT = 60

# The node claims whatever the job scripts ask for.
CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MessageTimeout=100
KillWait=15
MinJobAge=3600
MpiDefault={plugin}
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=256 RealMemory=500000 Features=cpu Gres=gpu:4
PartitionName=DEFAULT Nodes=localhost State=UP
PartitionName=test Default=YES
PartitionName=boost_usr_prod
PartitionName=dcgp_usr_prod
PartitionName=booster
"""
GPUS = "".join(f"Name=gpu File=/dev/{name}\n" for name in ("null", "zero", "full", "urandom"))


class CannotStart(Exception):
    pass


def missing_tools():
    return [tool for tool in TOOLS if shutil.which(tool, path=PATH) is None]


def wait_for(condition, limit=TIME_LIMIT):
    """The first true value of `condition()`, or None if there is none in time."""
    deadline = time.monotonic() + limit
    while time.monotonic() < deadline:
        if value := condition():
            return value
        time.sleep(0.2)
    return None


class Slurm:
    def __init__(self, folder):
        self.folder = folder
        # Tests that themselves run in a job must not talk to that job's Slurm.
        foreign = ("SLURM", "SBATCH_", "SRUN_", "PMI")
        self.env = {name: v for name, v in os.environ.items() if not name.startswith(foreign)}
        self.env |= {"PATH": PATH, "SLURM_CONF": str(folder / "slurm.conf"), "TMPDIR": str(folder)}

    def start(self):
        if os.geteuid() != 0:
            raise CannotStart("its daemons need root")
        (self.folder / "gres.conf").write_text(GPUS)
        self.set_default_plugin("none")
        log = self.folder / "daemons.log"
        private = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
        with log.open("w") as errors:
            self.daemons = subprocess.Popen(
                [*private, "bash", PROJECT / "tests/support/slurm_daemons.sh", self.folder],
                env=self.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        if not (self.daemons.stdout.readline() and wait_for(self._is_idle, START_LIMIT)):
            self.stop()
            raise CannotStart(log.read_text()[-1000:])

    def stop(self):
        self.daemons.communicate(timeout=TIME_LIMIT)

    def _is_idle(self):
        return self.run(["sinfo", "--noheader", "--format=%t"]).stdout == "idle\n"

    def set_default_plugin(self, plugin):
        """srun reads the file anew each time."""
        text = CONFIGURATION.format(folder=self.folder, plugin=plugin)
        Path(self.env["SLURM_CONF"]).write_text(text)

    def run(self, command, cwd="/", env=None):
        spaces = f"/proc/{self.daemons.pid}/ns"
        enter = [f"--net={spaces}/net", f"--mount={spaces}/mnt", f"--pid={spaces}/pid_for_children"]
        command = ["nsenter", *enter, "env", f"--chdir={cwd}", *command]
        return run(command, env=self.env | (env or {}))

    def submit(self, *arguments, cwd, env=None):
        result = self.run(["sbatch", "--parsable", *arguments], cwd, env)
        assert result.returncode == 0, result.stderr
        return Job(self, result.stdout.strip(), cwd)


class Job:
    def __init__(self, slurm, number, folder):
        self.slurm, self.number, self.folder = slurm, number, folder

    def field(self, name):
        shown = self.slurm.run(["scontrol", "show", "job", self.number])
        assert shown.returncode == 0, shown.stderr
        return re.search(rf"\s{name}=(\S*)", shown.stdout)[1]

    @property
    def log(self):
        path = self.folder / f"slurm-{self.number}.out"
        return path.read_text(errors="replace") if path.exists() else ""

    def has_ended(self):
        return self.field("JobState") in ENDED

    def wait(self):
        """The state that it ends in."""
        assert wait_for(self.has_ended), f"the job hangs:\n{self.log}"
        return self.field("JobState")
