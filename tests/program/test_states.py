"""--states: Extrae's state records."""

from exports import WORLD, Export
from paramedir import needs_paramedir
from running import run
from traces import output_bytes


def one_rank():
    export = Export(rank=0).mpi("OTHER", 0, 10, "MPI_Init").call(20, 30, correlation=1)
    export.mpi("P2P", 40, 80, "MPI_Send", commHandle=WORLD, remoteRank=1, tag=0, size=8)
    export.call(50, 60, "cudaMemcpy").call(70, 70, "cudaFree").collective(80, 90)
    export.call(25, 35, "cudaStreamSynchronize", tid=7).nvtx(5, 100, "no state")
    return export.kernel(30, 45, correlation=1).copy(52, 58, 8)


def states(trace):
    return [[(s - 1, e - 1, name) for s, e, name in own] for _, own in sorted(trace.states.items())]


def test_calls_and_work_are_flattened(convert):
    assert states(convert("--states", one_rank())) == [
        [
            (0, 10, "Others"),
            (10, 20, "Running"),
            (20, 30, "Configuring accelerator"),
            (30, 40, "Running"),
            (40, 50, "Blocking Send"),
            (50, 60, "Memory transfer"),
            (60, 80, "Blocking Send"),
            (80, 90, "Group Communication"),
            (90, 100, "Running"),
        ],
        [(25, 35, "Synchronization")],
        [(30, 45, "Running"), (52, 58, "Memory transfer")],
    ]


def test_states_follow_the_cuts(convert):
    trace = convert("--states", "--time=46ns:86ns", "-t", "mpi", one_rank())
    assert states(trace)[0] == [(0, 35, "Blocking Send"), (35, 40, "Group Communication")]


def test_they_change_nothing_else_on_any_ranks(convert, example):
    trace = convert("--states", *example)
    assert {name for _, _, name in trace.states[1, 1]} >= {"Immediate Send", "Wait/WaitAll"}
    spread = convert("--states", "--memory=64K", *example, out="spread", ranks=5)
    assert output_bytes(spread.stem) == output_bytes(trace.stem)
    plain = convert(*example, out="plain")
    assert not plain.state_labels
    assert plain.records == [line for line in trace.records if not line.startswith("1:")]


@needs_paramedir
def test_paraver_sums_them(convert):
    convert("--states", one_rank())
    (convert.folder / "states.cfg").write_text(STATE_TABLE)
    result = run(["paramedir", "out.prv", "states.cfg", "states.csv"], cwd=convert.folder)
    assert result.stderr == ""
    heads, first, *_ = (convert.folder / "states.csv").read_text().splitlines()
    times = dict(zip(heads.split("\t")[1:], first.split("\t")[1:], strict=False))
    assert (float(times["Running"]), float(times["Blocking Send"])) == (30, 30)


STATE_TABLE = """\
#ParaverCFG
ConfigFile.Version: 3.4
ConfigFile.NumWindows: 1

< NEW DISPLAYING WINDOW States >
window_name States
window_type single
window_id 1
window_units Nanoseconds
window_level thread
window_scale_relative 1.0
window_end_time_relative 1.0
window_object appl { 1, { All } }
window_begin_time_relative 0.0
window_selected_functions { 2, { {thread, State As Is}, {evt_type, All} } }

< NEW ANALYZER2D >
Analyzer2D.Name: States
Analyzer2D.ControlWindow: 1
Analyzer2D.DataWindow: 1
Analyzer2D.Accumulator: Semantic
Analyzer2D.Statistic: Time
Analyzer2D.CalculateAll: True
Analyzer2D.HideCols: True
Analyzer2D.HorizVert: Horizontal
Analyzer2D.AnalysisLimits: Alltrace
Analyzer2D.ComputeYScale: False
Analyzer2D.Minimum: 0
Analyzer2D.Maximum: 33
Analyzer2D.Delta: 1
"""
