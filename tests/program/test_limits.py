"""Large inputs of odd shapes convert in proportion to their size, or are refused at a limit."""

import json

import pytest

from exports import START_END, WORLD, Export
from traces import KERNEL


def many_gpus():
    export = Export()
    for device in range(2000):
        export.kernel(1, 2, device=device)
    return export


def many_listed_gpus():
    export = Export().call(1, 2)
    for index in range(2000):
        export.gpu(index, None, None)
    return export


def many_ports():
    export = Export()
    for port in range(17_000):
        export.network_sample(1, 2, 9, {"sent": 1}, port, "NET_IB_SWITCH_METRIC")
    return export


def many_tables():
    export = Export().call(1, 2)
    for number in range(1100):
        export.add(f"TABLE{number}", start=1)
    return export


def many_payload_shapes():
    export = Export()
    for length in range(2000, 2070):
        export.nvtx(1, 2, "x", jsonText=json.dumps([1] * length))
    return export


def many_crossing_payloads():
    export, payload = Export(), json.dumps([1] * 200)
    for start in range(700):
        export.nvtx(start, start + 1000, "x", START_END, jsonText=payload)
    return export


def many_domains():
    export = Export().call(1, 2)
    for domain in range(1100):
        export.nvtx(1, 2, "x", domain=domain)
    return export


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (many_gpus, "1024 GPUs"),
        (many_listed_gpus, "1024 GPUs"),
        (many_ports, "16384 ports"),
        (many_tables, "1024 tables"),
        (many_payload_shapes, "250000 event types"),
        (many_crossing_payloads, "250000 event types"),
        (many_domains, "1024 NVTX domains on one thread"),
    ],
)
def test_a_report_beyond_a_limit_is_refused(convert, make, limit):
    result = convert.run(make(), "out")
    assert result.returncode == 3
    assert f"input1.sqlite: the report has more than {limit}" in result.stderr


def test_thousands_of_intervals_cross_and_their_lanes_are_used_again(convert):
    count, export = 3000, Export()
    spans = [(start, start + count) for start in range(2 * count)]
    for span in spans:
        export.nvtx(*span, "range", START_END).kernel(*span)
    trace = convert(export)

    ranges = [interval for interval in trace.intervals if interval.type != KERNEL]
    assert sorted((i.start - 1, i.end - 1) for i in ranges) == spans
    assert len({i.type for i in ranges}) == len({i.row for i in trace.of(KERNEL)}) == count


def test_the_largest_ranks_and_sizes_cost_nothing(convert):
    size = 2**31 - 1
    exports = [Export(pid=1 + i, rank=rank, size=size) for i, rank in enumerate((0, size - 1))]
    message = {"commHandle": WORLD, "tag": size, "size": 2**62}
    for export in exports:
        export.mpi("OTHER", 0, 5, "MPI_Init")
    exports[0].mpi("P2P", 10, 20, "MPI_Send", remoteRank=size - 1, **message)
    exports[1].mpi("P2P", 10, 30, "MPI_Recv", remoteRank=0, **message)
    trace = convert(*exports)
    assert trace.tasks == ["Rank 0", f"Rank {size - 1}"]
    assert [message.size for message in trace.messages] == [2**62]


def test_a_giant_name_is_whole_as_a_value_and_cut_in_labels(convert):
    name = "é" * 500_000
    export = Export(name).domain(1, name).kernel(1, 2, name).gpu_sample(1, 0, {name: 1})
    trace = convert(export.nvtx(1, 2, name, domain=1, jsonText=json.dumps({name: 1})))

    cut = "é" * 510 + "..."
    assert [interval.name for interval in trace.intervals] == [name, name]
    assert trace.nodes == [cut]
    assert {cut, f"{cut} in domain {cut}"} < set(trace.type_labels.values())
