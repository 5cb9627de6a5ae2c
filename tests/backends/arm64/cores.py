"""The tree of each Arm core: on its own PMU, under KVM, and where pmux does not know the core."""
import os

import machines
from harness import assert_in, assert_near, data, main, parse, pmux, report, stat, test, write

SLOTS = ["Frontend_Bound", "Bad_Speculation", "Retiring", "Backend_Bound"]
STALLS = ["Frontend_Bound", "Backend_Bound"]
COMMON = [0x03, 0x04, 0x08, 0x10, 0x11, 0x22, 0x23, 0x24, 0x3A, 0x3B]
SLOT_EVENTS = [0x3D, 0x3E, 0x3F]
# Of 10,000 slots, 2,000 are starved, 4,000 blocked, and a quarter of the rest is wasted.
SLOT_COUNTS = {"stall_slot_frontend": 2000, "stall_slot_backend": 4000, "stall_slot": 6000,
               "op_spec": 4000, "op_retired": 3000}


def evaluate(cpu, counts, *words):
    lines = "".join(f"{count};;{name};1000000000;100.00;;\n" for name, count in counts.items())
    return report("--cpu", cpu, *words, write("counts.csv", lines))


def assert_values(result, **expected):
    for name, value in expected.items():
        assert_near(result.value(name), value, absolute=1e-6)


def nodes(result, level):
    return [row["name"] for row in result.rows if row["level"] == str(level) and row["device"]]


def machine(midr, codes, slots=0):
    cpu = min(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {cpu})
    files = machines.arm_pmu("armv8_pmuv3_0", 1000, [cpu], midr, codes, slots)
    return {**machines.lay_out(f"root-{len(codes)}-{slots}",
                               {"sys/devices/system/cpu/online": cpu, **files}),
            **machines.arm_driver(cpu, cpu)}


def measure(environment, *words):
    return stat("-b", "arm64", *words, "--", "true", env=environment)


@test
def each_core_has_its_width():
    for cpu, width in {"cortex-a78": 6, "cortex-x1": 8, "cortex-x2": 8, "cortex-a510": 3,
                       "cortex-a710": 5}.items():
        counts = {name: count * width for name, count in SLOT_COUNTS.items()}
        assert_values(evaluate(cpu, {"cpu_cycles": 10000, **counts}), Frontend_Bound=20,
                      Bad_Speculation=10, Retiring=30, Backend_Bound=40)


@test
def flushes_move_to_bad_speculation_where_they_are_counted():
    for cpu, cycles in (("cortex-a720", 2000), ("cortex-x925", 1000)):
        result = evaluate(cpu, {"cpu_cycles": cycles, "r8162": cycles // 20, "stall_backend": 400,
                                "r8164": 300, **SLOT_COUNTS}, "-l", "2")
        assert_values(result, Frontend_Bound=15, Bad_Speculation=15, backend_mem_bound=75)


@test
def the_ampereone_leaves_its_spoiled_events_out_of_level_1():
    counts = {**SLOT_COUNTS, "cpu_cycles": 2500, "stall_slot_frontend": 3000, "stall_frontend": 625,
              "br_mis_pred_retired": 30, "r120": 40, "rd20d": 500}
    for cpu, tlb in (("ampereone", "rd20e"), ("ampereone-x", "r8167")):
        assert_values(evaluate(cpu, {**counts, tlb: 125}, "-l", "2"), Frontend_Bound=20,
                      Bad_Speculation=10, Retiring=30, Backend_Bound=40, frontend_latency=15,
                      frontend_bandwidth=5, branch_mispredict=7.5, other_miss_pred=2.5,
                      backend_memory=25, backend_core=15)


@test
def the_a64fx_and_the_a510_have_causes():
    counts = {"cpu_cycles": 1000, "stall_frontend": 100, "stall_backend": 600, "r184": 400,
              "r180": 300, "r189": 150, "r18c": 90, "r18d": 30}
    assert_values(evaluate("a64fx", counts, "-l", "3"), Backend_Bound=60, Backend_Load=40,
                  Load_Memory=30, Backend_Execution=15, Frontend_Fetch=6, Backend_Store=3)
    counts = {"cpu_cycles": 4000, "re7": 800, "re6": 40, **SLOT_COUNTS}
    assert_values(evaluate("cortex-a510", counts, "-l", "3"), Backend_Load=20, Interlock_FPU=1)


@test
def kvm_gives_the_stall_cycle_tree_and_says_why():
    guest = machine(0x410FD4F1, COMMON)
    for words in ([], ["-m", "topdown"]):
        result = measure(guest, *words)
        assert nodes(result, 1) == STALLS and result.row("Backend_Bound")["status"] == "measured"
    text = pmux("stat", "-b", "arm64", "--save", "run.pmux", "--", "true", env=guest).stderr
    assert "Stall cycles" in text and "issue slots" not in text, text
    assert_in("KVM", text)
    assert nodes(report("run.pmux"), 1) == STALLS
    assert nodes(measure(guest, "-m", "Backend_Bound"), 1) == ["Backend_Bound"]
    assert_in("not implement", measure(guest, "-m", "Retiring").row("Retiring")["reason"])


@test
def the_same_core_has_slots_on_its_own_pmu_and_counts_no_stall_cycles():
    host = machine(0x410FD4F1, COMMON + SLOT_EVENTS, slots=8)
    result = measure(host)
    assert nodes(result, 1) == SLOTS and not result.all("STALL_BACKEND")
    assert "KVM" not in pmux("stat", "-b", "arm64", "--", "true", env=host).stderr


@test
def causes_and_users_formulas_outlive_the_slots():
    counts = {"cpu_cycles": 1000, "stall_frontend": 100, "stall_backend": 400, "r8164": 300}
    result = evaluate("neoverse-v3", counts, "-l", "2")
    assert nodes(result, 1) == STALLS
    assert_values(result, Backend_Bound=40, backend_mem_bound=75)
    assert result.bottlenecks() == ["Backend_Bound", "backend_mem_bound"]
    write("mine.yaml", "metrics: [{name: Stalled, expr: Frontend_Bound + Backend_Bound}]")
    assert_values(evaluate("cortex-a78", counts, "-c", "mine.yaml"), Stalled=50)


@test
def arms_catalog_leaves_a_guest_its_stall_cycles():
    pmux("catalog", "add", data("arm64/telemetry"))
    guest = machine(0x410FD4F1, COMMON)
    assert nodes(measure(guest), 1) == STALLS
    assert_in("Stall cycles", pmux("stat", "-b", "arm64", "--", "true", env=guest).stderr)


@test
def an_unknown_core_has_what_its_kernel_lists():
    for midr in (0x410FDFF0, 0x511F0011):
        assert nodes(measure(machine(midr, COMMON + SLOT_EVENTS, slots=12)), 1) == SLOTS
        assert nodes(measure(machine(midr, COMMON + SLOT_EVENTS)), 1) == STALLS
        assert nodes(measure(machine(midr, COMMON)), 1) == STALLS
    assert_values(evaluate("0x410fdff0", {"cpu_cycles": 1000, **SLOT_COUNTS}, "--set", "slots=10"),
                  Frontend_Bound=20, Bad_Speculation=10, Retiring=30, Backend_Bound=40)


@test
def a_lone_pmu_is_counted_once_beside_the_linux_backend():
    rows = parse(pmux("plan", "-b", "arm64,linux", "-m", "IPC", "--format", "csv",
                      env=machine(0x410FD4F1, COMMON)).stdout)
    assert {row["device"] for row in rows} == {"cpu"}


main()
