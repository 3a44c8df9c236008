"""NVTX ranges, marks, domains and categories."""

import random
import sqlite3
from contextlib import closing

import pytest

from exports import MARK, PUSH_POP, START_END, SYSTEM_START, Export
from traces import NVTX_DEFAULT


def all_spans(trace):
    return trace.spans(*trace.type_labels)


def test_at_one_time_ends_come_first_and_outer_ranges_enclose(convert):
    export = Export().nvtx(20, 30, "next").nvtx(10, 15, "first child").nvtx(15, 20, "last child")
    trace = convert(export.nvtx(10, 20, "outer").nvtx(20, None, "mark", MARK))

    labels = trace.value_labels[NVTX_DEFAULT]
    events = [(int(r.split(":")[5]) - 1, labels[int(r.split(":")[7])]) for r in trace.records]
    assert events == [
        (10, "outer"),
        (10, "first child"),
        (15, "End"),
        (15, "last child"),
        (20, "End"),
        (20, "End"),
        (20, "mark"),
        (20, "End"),
        (20, "next"),
        (30, "End"),
    ]


def test_crossing_ranges_get_further_types(convert):
    export = Export().nvtx(10, 30, "a", START_END).nvtx(20, 40, "b", START_END)
    trace = convert(export.nvtx(25, 50, "c", START_END).nvtx(15, 35, "pushed"))
    assert [trace.type_labels[trace.named(name).type] for name in ("pushed", "a", "b", "c")] == [
        "NVTX Default domain default category",
        "NVTX Default domain default category start/end",
        "NVTX Default domain default category start/end, overlap 1",
        "NVTX Default domain default category start/end, overlap 2",
    ]
    assert trace.named("a").type == 9004
    assert len(trace.row_labels) == 1


@pytest.mark.parametrize("seed", range(3))
def test_any_tangle_of_ranges_comes_back_whole(convert, seed):
    chance, export, wanted = random.Random(seed), Export().domain(1, "other"), []
    for i in range(2000):
        start = chance.randrange(300)
        wanted.append((start, start + chance.choice([0, 1, 2, chance.randrange(40)]), f"r{i}"))
        kind, domain = chance.choice([PUSH_POP, START_END]), chance.randrange(2)
        export.nvtx(*wanted[-1], kind, domain, tid=chance.choice([100, 101]))
    assert all_spans(convert("--memory=64K", export)) == sorted(wanted)


def test_domains_and_categories_have_the_usual_numbers(convert):
    export = Export()
    for number, name in enumerate(["zlib", "NCCL", "cuBLAS", "neSmiK"], 1):
        export.nvtx(10, 20, name, domain=number).domain(number, name)
    export.nvtx(0, None, "io", kind=33, domain=3, category=8)
    export.nvtx(30, 40, "named category", domain=3, category=8)
    export.nvtx(50, 60, "unnamed category", domain=3, category=9)
    trace = convert(export.nvtx(10, 20, "default").nvtx(10, 20, "no domain row", domain=7))

    assert {i.name: (i.type, trace.type_labels[i.type]) for i in trace.intervals} == {
        "NCCL": (9500, "NVTX NCCL domain default category"),
        "default": (9600, "NVTX Default domain default category"),
        "cuBLAS": (9700, "NVTX cuBLAS domain default category"),
        "unnamed category": (9700, "NVTX cuBLAS domain default category"),
        "named category": (9701, "NVTX cuBLAS domain io category"),
        "no domain row": (9800, "NVTX unnamed 7 domain default category"),
        "zlib": (9900, "NVTX zlib domain default category"),
        "neSmiK": (81000, "NVTX neSmiK domain default category"),
    }
    assert trace.named("unnamed category").details == {9005: 9}


def test_domains_go_by_name_across_processes(convert):
    first = Export(rank=0).domain(1, "a").domain(2, "b").nvtx(1, 2, "x", domain=1)
    second = Export(rank=1, pid=101).domain(1, "b").domain(2, "a").nvtx(1, 2, "x", domain=2)
    trace = convert(first, second.nvtx(3, 4, "w", domain=2), ranks=2)
    assert [(i.type, i.value) for i in trace.intervals] == [(9700, 2), (9700, 2), (9700, 1)]


def test_types_never_collide_however_many(convert):
    export = Export().domain(1000, "NCCL").domain(1001, 'a"').domain(1002, "a'")
    for number in range(1, 800):
        export.domain(number, f"d{number}*").nvtx(1, 2, "x", domain=number)
    for domain in (0, 1000):
        for category in range(1, 120):
            export.nvtx(0, None, f"c{category}", kind=33, domain=domain, category=category)
            export.nvtx(1, 2, "x", domain=domain, category=category)
    trace = convert(export.nvtx(1, 2, "x", domain=1001).nvtx(1, 2, "x", domain=1002))

    types = {interval.type for interval in trace.intervals}
    assert len(types) == 799 + 2 * 119 + 2
    assert not types & set(range(9501, 9600))


def test_names_stay_one_line_of_text(convert):
    export = Export().nvtx(1, 2, "two\nEVENT_TYPE\r\n\tlines ").nvtx(3, 4, None).nvtx(5, 6, " \n")
    export.nvtx(7, 8, "inline", textId=export.string("régistré")).nvtx(9, 10, "a\0b\x1b[0m")
    path = convert.save(export.nvtx(11, 12, "broken"))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE NVTX_EVENTS SET text = CAST(x'61ff62' AS TEXT) WHERE start = 11")

    assert [name for *_, name in convert(path).spans(NVTX_DEFAULT)] == [
        "two EVENT_TYPE   lines",
        "(unnamed)",
        "(unnamed)",
        "régistré",
        "a b [0m",
        "a\ufffdb",
    ]


def unended_ranges():
    export = Export(duration=1000).nvtx(200, 300, "child").nvtx(50, None, "no end")
    export.nvtx(SYSTEM_START + 100, SYSTEM_START + 900, "pushed")
    return export.nvtx(150, SYSTEM_START + 1000, "started", START_END)


def test_unended_ranges_last_to_the_end_of_the_recording(convert):
    trace = convert(unended_ranges())
    assert all_spans(trace) == [
        (50, 1000, "no end"),
        (100, 1000, "pushed"),
        (150, 1000, "started"),
        (200, 300, "child"),
    ]
    assert trace.table("NVTX_EVENTS")["unended"] == 3


def test_without_the_system_clock_an_unended_push_is_counted_not_invented(convert):
    export = unended_ranges()
    export.drop_column("TARGET_INFO_SESSION_START_TIME", "systemClockNs")
    trace = convert(export)
    assert all_spans(trace) == [(50, 1000, "no end"), (150, 1000, "started"), (200, 300, "child")]
    assert trace.table("NVTX_EVENTS")["left_out"] == {"start_on_unknown_clock": 1}


def test_definitions_are_not_events(convert):
    export = Export().nvtx(-3 * 10**12, None, "worker", kind=39, tid=555).domain(1, "unused")
    trace = convert(export.nvtx(1, 2, "range").nvtx(3, 4, "future", kind=1234))
    assert all_spans(trace) == [(1, 2, "range")]
    assert len(trace.row_labels) == 1
    assert trace.table("NVTX_EVENTS")["left_out"] == {"definition_not_event": 2, "unknown_kind": 1}


def test_without_the_duration_unended_ranges_last_to_the_last_event(convert):
    export = unended_ranges()
    del export.tables["ANALYSIS_DETAILS"]
    assert [span[:2] for span in all_spans(convert(export))] == [
        (50, 300),
        (100, 300),
        (150, 300),
        (200, 300),
    ]
