"""Makes SQLite files in nvprof's schema. Times count from the start of exports.py's captures."""

import sqlite3
import struct
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from exports import WALL_START

PREFIX = "CUPTI_ACTIVITY_KIND_"
MAIN_THREAD = -185720192  # half of a pthread_t, with a sign
LAUNCH_KERNEL = 211
MARK, START, END = 1, 2, 4
OF_PROCESS, OF_THREAD, OF_CONTEXT = 1, 2, 4
TIMES = ("start", "end", "timestamp")


class NvprofFile:
    """Rows are added by the methods. A time of None is stored as 0, as nvprof does."""

    def __init__(self, name="output", pid=100, gpus=(1,), process_name="./app", clock=0):
        self.file_name, self.pid, self.zero = name, pid, WALL_START + clock
        self.tables = defaultdict(list)
        self.strings = {"-- null --": 0}
        self.markers = 0
        self.name(OF_PROCESS, process_name)
        for ordinal, gpu in enumerate(gpus):
            self.add("DEVICE", id=ordinal, uuid=bytes([gpu] * 16), name=self.string("Tesla"))

    def add(self, table, **columns):
        for key in columns.keys() & TIMES:
            columns[key] = 0 if columns[key] is None else self.zero + columns[key]
        self.tables[table].append(columns)
        return self

    def string(self, text):
        return self.strings.setdefault(text, len(self.strings)) if text else 0

    def object(self, thread):
        return struct.pack("<Ii4s", self.pid, thread, b"junk")

    def name(self, kind, text, thread=0):
        ids = {"objectKind": kind, "objectId": self.object(thread)}
        return self.add("NAME", **ids, name=self.string(text))

    def call(self, start, end, number=LAUNCH_KERNEL, link=0, thread=MAIN_THREAD, api="RUNTIME"):
        ids = {"processId": self.pid, "threadId": thread, "correlationId": link}
        return self.add(api, cbid=number, start=start, end=end, **ids, returnValue=0)

    def work(self, table, start, end, link=0, device=0, **columns):
        ids = {"deviceId": device, "contextId": 1 + device, "streamId": 7, "correlationId": link}
        return self.add(table, start=start, end=end, **ids, **columns)

    def kernel(self, start, end, symbol="kernel", link=0, device=0, table="CONCURRENT_KERNEL"):
        shape = {f"{part}{axis}": 2 for part in ("grid", "block") for axis in "XYZ"}
        shape |= {"staticSharedMemory": 0, "dynamicSharedMemory": 0, "registersPerThread": 32}
        return self.work(table, start, end, link, device, name=self.string(symbol), **shape)

    def copy(self, start, end, size, kind, link=0, table="MEMCPY"):
        """From pinned memory to a device's."""
        return self.work(table, start, end, link, bytes=size, copyKind=kind, srcKind=2, dstKind=3)

    def unified(self, kind, start, end, value, flags=0, source=0, destination=0):
        ids = {"address": 4096, "srcId": source, "dstId": destination, "flags": flags}
        table = "UNIFIED_MEMORY_COUNTER"
        return self.add(table, counterKind=kind, start=start, end=end, value=value, **ids)

    def device_sync(self, start, end, link, device=0):
        self.call(start, end, 165, link)
        ids = {"correlationId": link, "contextId": 1 + device, "streamId": -1, "cudaEventId": -1}
        return self.add("SYNCHRONIZATION", type=4, start=start, end=end, **ids)

    def marker(self, flags, time, text=None, domain=None, thread=MAIN_THREAD):
        """An end belongs to the latest start."""
        self.markers += flags != END
        ids = {"id": self.markers, "objectKind": OF_THREAD, "objectId": self.object(thread)}
        names = {"name": self.string(text), "domain": self.string(domain)}
        return self.add("MARKER", flags=flags, timestamp=time, **ids, **names)

    def range(self, start, end, text, domain=None):
        return self.marker(START, start, text, domain).marker(END, end)

    def marker_data(self, kind, payload, color=0, category=0):
        details = {"payloadKind": kind, "payload": payload, "color": color, "category": category}
        return self.add("MARKER_DATA", flags=2 if color else 0, id=self.markers, **details)

    def save(self, folder):
        path = Path(folder, self.file_name)
        path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as database, database:
            database.executescript(
                "PRAGMA synchronous = OFF; CREATE TABLE Version AS SELECT 12 AS version;"
                "CREATE TABLE StringTable (_id_ INTEGER PRIMARY KEY, value TEXT)"
            )
            strings = [(number, text) for text, number in self.strings.items()]
            database.executemany("INSERT INTO StringTable VALUES (?, ?)", strings)
            for table, rows in self.tables.items():
                columns = ", ".join(rows[0])
                database.execute(
                    f"CREATE TABLE {PREFIX}{table} (_id_ INTEGER PRIMARY KEY, {columns})"
                )
                values = ", ".join(f":{column}" for column in rows[0])
                database.executemany(f"INSERT INTO {PREFIX}{table} VALUES (NULL, {values})", rows)
        return path
