"""Makes SQLite files in the schema of Nsight Systems' exports."""

import sqlite3
from collections import defaultdict
from contextlib import closing

WALL_START = 1_750_000_000_000_000_000
SYSTEM_START = 900_000_000_000_000
WORLD = 0x44000000  # MPICH's handle
MARK, PUSH_POP, START_END = 34, 59, 60
TO_DEVICE, TO_HOST, PEER_TO_PEER = 1, 2, 10


class Export:
    """Rows are added by the methods. `pid` is the process that they go to, and may be changed."""

    def __init__(self, host="node1", pid=100, rank=None, delay=0, duration=10**9, size=None):
        self.pid = pid
        self.tables = defaultdict(list)
        self.strings = {}
        self.add("TARGET_INFO_SYSTEM_ENV", name="Hostname", value=host)
        self.add(
            "TARGET_INFO_SESSION_START_TIME",
            utcEpochNs=WALL_START + delay,
            systemClockNs=SYSTEM_START + delay,
        )
        self.add("ANALYSIS_DETAILS", duration=duration, startTime=0)
        if rank is not None:
            self.rank(rank)
        if size is not None:
            self.communicator(rank, WORLD, size=size)

    def add(self, table, **columns):
        self.tables[table].append(columns)
        return self

    def set_all(self, table, **columns):
        for row in self.tables[table]:
            row.update(columns)

    def drop_column(self, table, column):
        for row in self.tables[table]:
            del row[column]

    def string(self, text):
        return self.strings.setdefault(text, len(self.strings))

    def thread(self, tid=None):
        return 1 << 48 | self.pid << 24 | (self.pid if tid is None else tid)

    def rank(self, rank):
        return self.add("MPI_RANKS", globalTid=self.thread(), rank=rank)

    def communicator(self, rank, handle, size, parent=0, made=0):
        columns = {"timestamp": made, "commHandle": handle, "parentHandle": parent, "size": size}
        return self.add("MPI_COMMUNICATORS", rank=rank, **columns)

    def gpu(self, index, uuid, bus, ordinal=None, default_ordinal=None):
        """`ordinal` is the process's own number for it; `default_ordinal` is the node's."""
        columns = {"uuid": uuid, "busLocation": bus, "cuDevice": default_ordinal}
        self.add("TARGET_INFO_GPU", id=index, name="Generated GPU", **columns)
        if ordinal is not None:
            self.add("TARGET_INFO_CUDA_DEVICE", gpuId=index, cudaId=ordinal, pid=self.pid)
        return self

    def call(self, start, end, name="cudaLaunchKernel_v7000", correlation=0, tid=None, kind=0):
        return self.add(
            "CUPTI_ACTIVITY_KIND_RUNTIME",
            start=start,
            end=end,
            eventClass=kind,
            globalTid=self.thread(tid),
            correlationId=correlation,
            nameId=self.string(name),
        )

    def work(self, table, start, end, correlation=0, device=0, stream=7, **columns):
        return self.add(
            f"CUPTI_ACTIVITY_KIND_{table}",
            start=start,
            end=end,
            deviceId=device,
            streamId=stream,
            correlationId=correlation,
            globalPid=self.thread(0),
            **columns,
        )

    def kernel(self, start, end, name="kernel", **columns):
        launch = {"gridX": 1, "gridY": 1, "gridZ": 1, "blockX": 32, "blockY": 1, "blockZ": 1}
        return self.work("KERNEL", start, end, shortName=self.string(name), **launch | columns)

    def copy(self, start, end, size, kind=TO_DEVICE, **columns):
        return self.work("MEMCPY", start, end, bytes=size, copyKind=kind, **columns)

    def nvtx(self, start, end, text, kind=PUSH_POP, domain=0, tid=None, **columns):
        known = {"eventType": kind, "text": text, "textId": None, "domainId": domain}
        return self.add(
            "NVTX_EVENTS", start=start, end=end, globalTid=self.thread(tid), **known | columns
        )

    def domain(self, number, name):
        return self.nvtx(0, None, name, kind=75, domain=number)

    def mpi(self, table, start, end, name, tid=None, **columns):
        return self.add(
            f"MPI_{table}_EVENTS",
            start=start,
            end=end,
            globalTid=self.thread(tid),
            textId=self.string(name),
            **columns,
        )

    def collective(self, start, end, name="MPI_Allreduce", handle=WORLD, size=8):
        return self.mpi(
            "COLLECTIVES", start, end, name, commHandle=handle, size=size, recvSize=size
        )

    def save(self, path):
        path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT)")
            database.executemany(
                "INSERT INTO StringIds(value, id) VALUES (?, ?)", self.strings.items()
            )
            for table, rows in self.tables.items():
                columns = list(dict.fromkeys(column for row in rows for column in row))
                database.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
                database.executemany(
                    f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})",
                    ([row.get(column) for column in columns] for row in rows),
                )
        return path
