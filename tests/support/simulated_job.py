"""Plays an MPI job in true time, and records it through each host's faulty clock."""

import math
import random
from typing import NamedTuple

from exports import WORLD, Export
from traces import MPI_TYPES

US, MS, SECOND = 10**3, 10**6, 10**9
LATENCY = 2 * US


class Clock(NamedTuple):
    offset: int = 0
    drift: float = 0
    wander: float = 0  # the greatest departure of the rate from the drift
    period: int = SECOND
    step: int = 0
    step_time: int = 0

    def read(self, time):
        turn = 2 * math.pi / self.period
        wandered = self.wander / turn * math.sin(turn * time)
        stepped = self.step if time >= self.step_time else 0
        return time + self.offset + round(self.drift * time + wandered) + stepped


class Rank:
    def __init__(self, number, size, host, clock):
        self.number, self.size, self.host, self.clock = number, size, host, clock
        self.now = 10 * MS
        self.export, self.zero = None, 0
        self.recording = False
        self.starts = []  # of the recorded calls, in true time

    def start_capture(self):
        self.zero = self.clock.read(self.now - US)
        self.export = Export(self.host, 100 + self.number, self.number, self.zero, size=self.size)
        self.export.set_all("ANALYSIS_DETAILS", duration=10**13)
        self.recording = True

    def call(self, table, name, until=0, rows=({},)):
        """Returns the call's number among those recorded, or None."""
        start = self.now
        self.now = max(start + 200, until)
        span = [self.clock.read(time) - self.zero for time in (start, self.now)]
        self.now += 100
        if not self.recording:
            return None
        for columns in rows:
            self.export.mpi(table, *span, name, **columns)
        self.starts.append(start)
        return len(self.starts) - 1


class Job:
    """The first host's clock should be true. With `whole`, the captures begin before MPI_Init."""

    def __init__(self, clocks, ranks_per_host=1, seed=0, whole=True):
        self.random = random.Random(seed)
        size = len(clocks) * ranks_per_host
        self.ranks = [
            Rank(r, size, f"host{r // ranks_per_host:03}", clocks[r // ranks_per_host])
            for r in range(size)
        ]
        self.messages = set()  # whose two ends were recorded: the tasks, and their calls' numbers
        for rank in self.ranks if whole else []:
            rank.start_capture()
        self.compute(20 * MS)
        self.meet("MPI_Init", "OTHER")

    def latency(self):
        return LATENCY + int(self.random.expovariate(1 / US))

    def compute(self, duration, jitter=0.1, slow=()):
        for rank in self.ranks:
            share = self.random.uniform(1 - jitter, 1 + jitter) + (rank.number in slow)
            rank.now += int(duration * share)

    def meet(self, name="MPI_Allreduce", table="COLLECTIVES"):
        last = max(rank.now for rank in self.ranks)
        for rank in self.ranks:
            rank.call(table, name, last + self.latency(), [{"commHandle": WORLD, "size": 8}])

    def exchange(self, strides=(1, -1), tag=0, between=lambda: None):
        """Each rank sends to those `strides` further round the ring."""
        ranks, sent = self.ranks, {}
        for rank in ranks:
            for i, stride in enumerate(strides):
                post = {"commHandle": WORLD, "tag": tag + i, "size": 64}
                source, peer = ((rank.number + way * stride) % len(ranks) for way in (-1, 1))
                row = post | {"remoteRank": source, "requestHandle": i + 1}
                rank.call("P2P", "MPI_Irecv", rows=[row])
                row = post | {"remoteRank": peer, "requestHandle": 99}
                sent[peer, i] = rank.number, rank.now, rank.call("P2P", "MPI_Isend", rows=[row])
        between()
        for rank in ranks:
            own = range(len(strides))
            arrival = max(sent[rank.number, i][1] + self.latency() for i in own)
            rows = [{"requestHandle": i + 1} for i in own]
            wait = rank.call("START_WAIT", "MPI_Waitall", arrival, rows)
            for sender, _, send in (sent[rank.number, i] for i in own):
                if send is not None and wait is not None:
                    self.messages.add((sender + 1, send, rank.number + 1, wait))

    def capture(self, step, first_steps, length):
        for rank, first in zip(self.ranks, first_steps, strict=True):
            if step == first:
                rank.start_capture()
            rank.recording &= step < first + length

    def finish(self):
        self.meet("MPI_Finalize", "OTHER")
        return [rank.export for rank in self.ranks]

    def calls_in(self, trace):
        calls = [[] for _ in self.ranks]
        for call in sorted(trace.of(*MPI_TYPES)):
            calls[call.row[0] - 1].append(call)
        return calls

    def messages_in(self, trace):
        calls = self.calls_in(trace)
        starts = [{call.start: i for i, call in enumerate(own)} for own in calls]
        ends = [{call.end: i for i, call in enumerate(own)} for own in calls]
        return {
            (s, starts[s - 1][m.logical_send], r, ends[r - 1][m.physical_receive])
            for m in trace.messages
            for s, r in [(m.sender[0], m.receiver[0])]
        }

    def errors_in(self, trace):
        """For each host, the largest error of any call's start."""
        calls, errors = self.calls_in(trace), {}
        shift = calls[0][0].start - self.ranks[0].starts[0]
        for rank, own in zip(self.ranks, calls, strict=True):
            pairs = zip(own, rank.starts, strict=True)
            worst = max(abs(call.start - shift - true) for call, true in pairs)
            errors[rank.host] = max(worst, errors.get(rank.host, 0))
        return errors
