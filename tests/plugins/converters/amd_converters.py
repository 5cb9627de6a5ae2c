"""AMD's definitions and captures, on small files of our own."""
import json

from harness import *

TRACE = ('"Kind","Agent_Id","Queue_Id","Dispatch_Id","Kernel_Name","Start_Timestamp","End_Timestamp",'
         '"Grid_Size_X","Grid_Size_Y","Grid_Size_Z"\n')
PAST_DOUBLES = 2**60 + 1


def v1_capture(*dispatches):
    """Each dispatch lasts 100 ns, and is a dictionary of its counters."""
    rows = [f"{n},k,0,64,64,{1000 * n + 1},{1000 * n + 101}," + ",".join(map(str, each.values()))
            for n, each in enumerate(dispatches)]
    return write("results.csv", "Index,KernelName,gpu-id,grd,wgr,BeginNs,EndNs," +
                 ",".join(dispatches[0]) + "\n" + "\n".join(rows) + "\n")


def add_gpuperfapi(equations, ending="\n"):
    names = [f"TA{i}_{name}" for name in "AB" for i in range(3)]
    write("gpa/public_counter_names_cl_gfx11.txt",
          "".join(f"{i} , {name} , gpa_uint64{ending}" for i, name in enumerate(names)))
    write("gpa/public_counter_definitions_compute_gfx11.txt", "".join(
        f"Name=M{i}\ndesc=#Group#About # it\n[VKGfx11]\nTA0_A\neqn=0\n[DX12Gfx11]\n[clgfx11]\n"
        f"TA*_A[0..2] # a comment\nTA*_B[0,1..2]\neqn={equation}\n"
        for i, equation in enumerate(equations)).replace("\n", ending))
    pmux("catalog", "add", "--name", "gpa", "gpa")
    return report("--gpu", "gfx1100", "-m", "Group", "--set", "NUM_CUS=5",
                  v1_capture(dict(zip(names, (6, 4, 9, 2, 0, 3)))))


@test
def every_operator_of_gpuperfapi():
    cases = {"0,1,-": 2, "1,0,-": -2, "0,4,/,(7),+": 7, "TA*_A,sum3": 19, "0..2,avg3": 19 / 3,
             "0..5,min6": 0, "0,1,max": 6, "TA2_A,NUM_CUS,*": 45, "0,1,4,ifnotzero": 6,
             "0,1,3,ifnotzero": 4, "1,2,4,3,comparemax2": 9, "2,1,4,3,comparemax2": 4,
             "TA*_A,TA*_B,vecsum3,max3": 12, "0..5,vecsub3,min3": 4, "0..5,vecdiv3,sum3": 6,
             "(5),0..2,scalarsub3,sum3": 1, "(2),TA*_B,scalarmul3,sum3": 10,
             "0..2,(2),scalardiv3,max3": 4.5, "0..2,4,scalardiv3,sum3": 0}
    for ending in ("\n", "\r\n"):
        ours = add_gpuperfapi(cases, ending)
        for number, value in enumerate(cases.values()):
            assert_near(ours.value(f"M{number}"), value, 1e-9)
    assert_in("sum(TA_A[*])", pmux("explain", "--gpu", "gfx1100", "M3").stdout)


@test
def a_bad_formula_costs_only_its_own_counter():
    cases = {"0,1": "leaves 2 values", "0,+": "lacks operands", "9": "no input 9",
             "0,1,shuffle": "shuffle", "TD*_X,sum": "no input fits"}
    ours = add_gpuperfapi([*cases, "0"])
    for number, cause in enumerate(cases.values()):
        assert_in(cause, ours.row(f"M{number}")["reason"])
    assert ours.value(f"M{len(cases)}") == 6


@test
def both_layouts_of_counter_defs():
    formulas = {"Peak": "reduce(TCC_HIT,max)", "Mean": "reduce(TCC_HIT*2,avr)",
                "Zero": "reduce(TCC_HIT,sum)/reduce(SQ_WAVES,sum)+Peak",
                "Level": "reduce(accumulate(SQ_LEVEL_WAVES, HIGH_RES),sum)"}
    bodies = {"TCC_HIT": dict(block="TCC", event=17), "SQ_WAVES": dict(block="SQ", event=4),
              **{name: dict(expression=text) for name, text in formulas.items()}}
    layouts = [{name: {"architectures": {"gfx908/gfx90a": body}} for name, body in bodies.items()},
               {"rocprofiler-sdk": {"counters": [
                   {"name": name, "definitions": [{"architectures": ["gfx908", "gfx90a"], **body}]}
                   for name, body in bodies.items()]}}]
    capture = v1_capture({"TCC_HIT[0]": 3, "TCC_HIT[1]": 5, "SQ_WAVES": 0, "SQ_LEVEL_WAVES": 1,
                          "SQ_ACCUM_PREV_HIRES": 77})
    for layout in layouts:
        write("counter_defs.yaml", json.dumps(layout).replace('"architectures":', "architectures:"))
        pmux("catalog", "add", "--name", "sdk", "counter_defs.yaml")
        ours = report("--gpu", "gfx90a", "-m", "sdk:all", capture)
        assert [ours.value(name) for name in formulas] == [5, 8, 5, 77]


@test
def a_panel_takes_the_mean_of_ratios():
    write("gfx90a/0200_speed.yaml", """
Panel Config:
  id: 200
  title: Speed
  data source:
  - metric_table:
      id: 201
      header: {metric: Metric, avg: Avg, max: Max, unit: Unit}
      metric:
        Work:
          avg: AVG((SQ_INSTS_VALU / $denom) if (SQ_WAVES != 0) else None)
          max: MAX(SQ_INSTS_VALU / (End_Timestamp - Start_Timestamp))
          unit: (Instr + $normUnit)
  - metric_table:
      id: 202
      title: Hits
      header: {metric: Channel, expr: Expression}
      metric:
        ::_1: {expr: "TO_INT(TCC_HIT[::_1])"}
        placeholder_range: {"::_1": $total_l2_chan}
""")
    pmux("catalog", "add", "gfx90a")
    ours = report("--gpu", "gfx90a", "-m", "Speed", v1_capture(*(
        {"SQ_INSTS_VALU": work, "SQ_WAVES": waves, "TCC_HIT[0]": 1, "TCC_HIT[1]": work}
        for work, waves in ((10, 1), (200, 100), (30, 0)))))
    assert (ours.value("2.1 Work"), ours.row("2.1 Work")["unit"]) == (6, "Instr per wave")
    assert ours.value("2.1 Work (max)") == 2
    assert ours.value("2.2 Hits[1]") == 80


def kernel_trace(durations):
    return write("a_kernel_trace.csv", TRACE + "".join(
        f'"KERNEL_DISPATCH",2,1,{n},"f<int, 2>(a, b)",{PAST_DOUBLES + 100 * n},'
        f'{PAST_DOUBLES + 100 * n + ns},1,1,1\n' for n, ns in enumerate(durations)))


@test
def a_kernel_summary_keeps_every_nanosecond():
    ours = report(kernel_trace([3, 9, 6]))
    assert [ours.value(name, "kernel", "f<int, 2>(a, b)")
            for name in ("calls", "total_ns", "share", "mean_ns", "min_ns", "max_ns", "stddev_ns")] \
        == [3, 18, 100, 6, 3, 9, 3]
    assert ours.row("Copy_Bound")["status"] == "unavailable"


@test
def top_gives_exactly_the_longest_dispatches():
    ours = report("--by", "dispatch", "--top", "3", kernel_trace([(n * 37) % 91 + 1 for n in range(91)]))
    assert [row["value"] for row in ours.all("total_ns", "dispatch")] == ["91", "90", "89"]


@test
def a_table_that_was_saved_again_gives_the_same_counts():
    text = (SOURCE / "tests/fixtures/rocprof/results.csv").read_text()
    for form in (text.lower(), text.upper(), text.replace("\n", "\r"), "Run 7\r\n\r\n" + text.replace("\n", "\r\n")):
        ours = report(write("results.csv", form))
        assert (ours.value("SQ_WAVES"), ours.value("total_ns")) == (48, 1000), form


@test
def a_damaged_table_is_not_taken_for_perfs():
    text = (SOURCE / "tests/fixtures/rocprof/run_counter_collection.csv").read_text()
    assert_in("Grid_Size", refusal("report", write("run.csv", text.replace("2048", "2.0.4"))))


@test
def a_ragged_row_is_refused_by_its_line():
    path = kernel_trace([1, 2])
    write(path, path.read_text() + '"KERNEL_DISPATCH",2,1\n')
    assert_in("a_kernel_trace.csv:4", refusal("report", path))


@test
def an_hsa_trace():
    ours = report(write("a.atp", "TraceFileVersion=3.2\n=====hsa Kernel Timestamp Output=====\n2\n"
                        "f(a&comma;&nbsp;b) 0x1 100 150 gfx900 0x2 0 1\n"
                        "f(a&comma;&nbsp;b) 0x1 200 270 gfx900 0x2 0 2\n"))
    assert ours.value("total_ns", "kernel", "f(a, b)") == 120


@test
def rocprofv3s_json():
    dispatch = dict(start_timestamp=PAST_DOUBLES, end_timestamp=PAST_DOUBLES + 7, dispatch_info=dict(
        agent_id=dict(handle=9), queue_id=dict(handle=1), kernel_id=5, dispatch_id=1,
        grid_size=dict(x=64, y=1, z=1), workgroup_size=dict(x=64, y=1, z=1)))
    ours = report(write("results.json", json.dumps({"rocprofiler-sdk-tool": [dict(
        agents=[dict(id=dict(handle=9), type=2, node_id=2, name="gfx942")],
        kernel_symbols=[dict(kernel_id=5, formatted_kernel_name="k")],
        buffer_records=dict(kernel_dispatch=[dispatch]))]})))
    assert ours.value("total_ns", "kernel", "k") == 7


main()
