"""The built-in tree of each x86 model, and of CPUs that pmux does not know."""
import shutil

import machines
from harness import assert_near, main, parse, pmux, report, test, write

SLOTS = ["Frontend_Bound", "Bad_Speculation", "Backend_Bound", "Retiring"]
STALLS = ["Frontend_Bound", "Backend_Bound"]
FORMAT = {"event": "config:0-7", "umask": "config:8-15", "any": "config:21", "edge": "config:18",
          "cmask": "config:24-31"}


def listing(*words, **options):
    return parse(pmux("list", "--format", "csv", *words, **options).stdout)


def levels(rows, device):
    """The names of the nodes that work, at levels 1 and 2."""
    nodes = [row for row in rows if row["device"] == device and row["tree"] == "topdown"]
    return [[row["name"] for row in nodes if row["level"] == level and row["status"] == "available"]
            for level in "12"]


def encodings(*words, **options):
    plan = parse(pmux("plan", "--format", "csv", *words, **options).stdout)
    return {row["encoding"] for row in plan if row["device"].startswith("cpu")}


def evaluate(cpu, counts, *words):
    lines = "".join(f"{count};;{name};1000000000;100.00;;\n" for name, count in counts.items())
    return report("--cpu", cpu, "-l", "3", *words, write("counts.csv", lines))


def assert_values(result, **expected):
    for name, value in expected.items():
        assert_near(result.value(name), value, absolute=1e-6)


def unknown_intel(events):
    files = {"type": 4000, **{f"format/{name}": bits for name, bits in FORMAT.items()},
             **{f"events/{name}": terms for name, terms in events.items()}}
    return machines.lay_out("root", {
        "proc/cpuinfo": "vendor_id\t: GenuineIntel\ncpu family\t: 21\nmodel\t\t: 7",
        "sys/devices/system/cpu/online": "0",
        **{f"{machines.PMUS}/cpu/{path}": text for path, text in files.items()}})


@test
def each_model_has_its_levels():
    intel = {"6-3C": 8, "6-3F": 8, "6-45": 8, "6-46": 8, "6-3D": 8, "6-47": 8, "6-4F": 8, "6-56": 8,
             "6-D7": 8, "19-1": 8, "6-AF": 6, "6-BE": 6, "6-DD": 6, "6-86": 0}
    for model, count in intel.items():
        first, second = levels(listing("--cpu", f"GenuineIntel-{model}"), "cpu")
        assert (first, len(second)) == (SLOTS, count), model
    for model, count in {"6-D5": 6, "6-E5": 6, "6-97": 6, "18-1": 0, "18-3": 0}.items():
        rows = listing("--cpu", f"GenuineIntel-{model}")
        found = [levels(rows, device) for device in ("cpu_core", "cpu_atom")]
        assert [(first, len(second)) for first, second in found] == [(SLOTS, 8), (SLOTS, count)]
    for model in ("25-80", "25-9F", "26-D0", "26-D7", "26-50", "26-D8", "26-EF"):
        first, second = levels(listing("--cpu", f"AuthenticAMD-{model}"), "cpu")
        assert (first, len(second)) == ([*SLOTS, "SMT_Contention"], 8), model
    for cpu in ("zen1", "AuthenticAMD-23-18", "hygon", "zen2", "zen3", "AuthenticAMD-27-1"):
        assert levels(listing("--cpu", cpu), "cpu") == [STALLS, []], cpu


@test
def models_differ_where_their_events_do():
    for cpu, metric, encoding in (
            ("AuthenticAMD-25-90", "Fetch_Latency", "cpu/event=0x1a0,umask=0x1,cmask=6/"),
            ("AuthenticAMD-26-D7", "L1D_Cache_MPKI", "cpu/event=0x43,umask=0xff/"),
            ("AuthenticAMD-26-D8", "L1D_Cache_MPKI", "cpu/event=0x43,umask=0xdf/"),
            ("ptl", "L1D_Cache_MPKI", "cpu_core/event=0xd1,umask=0x8/"),
            ("nvl", "L1D_Cache_MPKI", "cpu_core/event=0xd1,umask=0x10/"),
            ("nvl", "FLOPs", "cpu_core/event=0xc7,umask=0x40/"),
            ("hsx", "Bad_Speculation", "cpu/event=0xd,umask=0x3,any=1,cmask=1/")):
        assert encoding in encodings("--cpu", cpu, "-m", metric), (cpu, metric)


OLD_CORE = {"cycles": 1000, "instructions": 1000, "IDQ_UOPS_NOT_DELIVERED.CORE": 800,
            "IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE": 150, "UOPS_ISSUED.ANY": 1500,
            "UOPS_RETIRED.RETIRE_SLOTS": 1200, "INT_MISC.RECOVERY_CYCLES": 25, "IDQ.MS_UOPS": 150,
            "BR_MISP_RETIRED.ALL_BRANCHES": 3, "MACHINE_CLEARS.COUNT": 1, "BACLEARS.ANY": 1,
            "CYCLE_ACTIVITY.STALLS_LDM_PENDING": 280, "CYCLE_ACTIVITY.CYCLES_NO_EXECUTE": 400,
            "RESOURCE_STALLS.SB": 20, "RS_EVENTS.EMPTY_CYCLES": 120}


@test
def haswell_and_broadwell_divide_the_back_end_by_their_own_events():
    haswell = evaluate("hsw", {**OLD_CORE, "cpu/event=0xb1,umask=2,cmask=1/": 600,
                               "cpu/event=0xb1,umask=2,cmask=2/": 500,
                               "cpu/event=0xb1,umask=2,cmask=3/": 300}, "--smt", "off")
    assert_values(haswell, Frontend_Bound=20, Bad_Speculation=10, Backend_Bound=40, Retiring=30,
                  Fetch_Latency=15, Branch_Mispredicts=7.5, Memory_Bound=30, Core_Bound=10,
                  Heavy_Operations=3, Branch_Resteers=6)
    broadwell = evaluate("bdw", {**OLD_CORE, "instructions": 1900,
                                 "UOPS_EXECUTED.CYCLES_GE_1_UOP_EXEC": 600,
                                 "UOPS_EXECUTED.CYCLES_GE_2_UOPS_EXEC": 500,
                                 "UOPS_EXECUTED.CYCLES_GE_3_UOPS_EXEC": 300}, "--smt", "off")
    assert_values(broadwell, Memory_Bound=20, Core_Bound=20)


@test
def an_e_core_has_level_2():
    counts = {"cycles": 1000, "TOPDOWN_FE_BOUND.FRONTEND_LATENCY": 600,
              "TOPDOWN_BAD_SPECULATION.MISPREDICT": 300, "TOPDOWN_BE_BOUND.ALL": 3000,
              "TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS": 120}
    assert_values(evaluate("srf", counts), IFetch_Latency=10, Branch_Mispredicts=5, Core_Bound=2,
                  Resource_Bound=48)


@test
def a_zen_without_slots_has_stall_cycles_and_says_which_is_an_estimate():
    result = evaluate("zen3", {"cycles": 1000, "cpu/event=0xa9/": 200,
                               "cpu/event=0xc1,cmask=1/": 300})
    assert_values(result, Frontend_Bound=20, Backend_Bound=50)
    assert [result.row(name)["status"] for name in STALLS] == ["measured", "estimated"]
    assert "Stall cycles" in pmux("report", "--cpu", "zen3", "counts.csv").stdout
    counts = {"cycles": 1000, "cpu/event=0x87,umask=2/": 100, "cpu/event=0x87,umask=1/": 600}
    assert_values(evaluate("hygon", counts), Frontend_Bound=10, Backend_Bound=60)


@test
def diamond_rapids_takes_shares_of_the_top_down_register():
    counts = {"topdown-fe-bound": 200, "topdown-bad-spec": 100, "topdown-be-bound": 400,
              "topdown-retiring": 300, "topdown-mem-bound": 250, "slots": 1004}
    assert_values(evaluate("dmr", counts), Frontend_Bound=20, Retiring=30, Memory_Bound=25,
                  Core_Bound=15)


@test
def an_unknown_cpu_has_the_levels_that_its_kernel_lists():
    first = ["retiring", "bad-spec", "fe-bound", "be-bound"]
    second = ["heavy-ops", "br-mispredict", "fetch-lat", "mem-bound"]
    register = {f"topdown-{name}": f"event=0x00,umask={0x80 + byte:#x}"
                for byte, name in enumerate(first + second)}
    e_core = {f"topdown-{name}": f"event={code:#x}"
              for name, code in zip(first, (0x72, 0x73, 0x71, 0x74), strict=True)}
    older = {"topdown-total-slots": "event=0x3c", "topdown-total-slots.scale": 4,
             "topdown-slots-issued": "event=0xe,umask=0x1",
             "topdown-slots-retired": "event=0xc2,umask=0x2",
             "topdown-fetch-bubbles": "event=0x9c,umask=0x1",
             "topdown-recovery-bubbles": "event=0xd,umask=0x3,cmask=1"}
    for events, expected, count in (({"slots": "event=0x00,umask=0x4", **register}, SLOTS, 8),
                                    (e_core, SLOTS, 0), (older, SLOTS, 0), ({}, [], 0)):
        shutil.rmtree("root", ignore_errors=True)
        machine = unknown_intel(events)
        nodes = levels(listing("-b", "x86", env=machine), "cpu")
        assert (nodes[0], len(nodes[1])) == (expected, count), events
        planned = encodings("-b", "x86", "-m", "topdown", "-l", "2", env=machine)
        assert len(planned) == len([name for name in events if "." not in name and name != "slots"])


main()
