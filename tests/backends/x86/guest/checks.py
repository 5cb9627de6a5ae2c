"""pmux under Linux's own x86 PMU driver: scripts/test-x86 runs this. To add a check, write a
function with @check, which guests.py explains. A second of the guest's time costs about as much."""
import rates
from guests import check, main
from harness import Report, assert_in, assert_near, assert_none, near, parse

BOTH = ("root", "user")
HYBRID = ("adl", "mtl", "lnl")
LEVEL_1 = ("Frontend_Bound", "Bad_Speculation", "Retiring", "Backend_Bound", "SMT_Contention")


def counts(guest):
    return guest.model != "ptl" and not {"--dead", "--filtered"} & set(guest.options)


def is_hybrid(guest):
    return counts(guest) and guest.model in HYBRID


def first_device(guest):
    return "cpu_core" if guest.model in HYBRID else "cpu"


def cpu_rows(report, kind, scope="total"):
    return [row for row in report.rows
            if (row["scope"], row["kind"]) == (scope, kind) and row["device"].startswith("cpu")]


def verdict(report, device="cpu"):
    return [row["name"] for row in cpu_rows(report, "metric")
            if row["device"] == device and row["mark"] in ("path", "bottleneck")]


def assert_tree(guest, report, device):
    """Level 1 follows from the rates, and is suspect exactly where they make no possible tree."""
    expected = rates.level_1(guest, device)
    nodes = [row for name in LEVEL_1 for row in report.all(name, device=device)]
    assert len(nodes) >= (4 if expected else 2), nodes
    values = [report.value(row["name"], device=device) for row in nodes]
    if expected:
        for name, value in zip(("Frontend_Bound", "Retiring"), expected, strict=True):
            assert_near(report.value(name, device=device), value, 0.05)
    is_possible = min(values) >= 0 and (not expected or abs(sum(values) - 100) <= 5)
    assert any(row["status"] == "suspect" for row in nodes) != is_possible, nodes
    assert is_possible or not verdict(report, device)


def assert_every_group_ran(result, device, tolerance):
    """The outputs are a report and its plan. Each count is at its rate, against the cycles."""
    report, wrong = result.report, []
    planned = [row for row in parse(result.outputs[1]) if row["device"] == device and row["group"]]
    cycles = next(report.value(row["name"], device=device) for row in planned
                  if row["name"].lower() in ("cycles", "cpu_clk_unhalted.thread"))
    assert len(planned) > 5
    for row in planned:
        counted = report.row(row["name"], device=device)
        rate = rates.of_encoding(result.guest, device, row["encoding"])
        if "only while it is sampled" in counted["reason"]:
            continue
        value = counted["value"]
        if not value or rate and not near(int(value) / cycles, rate, tolerance):
            wrong.append((row["name"], row["encoding"], value, counted["reason"], rate))
    assert_none(wrong)


# ---- Trees and counts ----


@check("taskset 1 measure -l 2 -- work spin 100", on=counts, users=BOTH)
def the_tree_follows_from_the_rates(result):
    device = first_device(result.guest)
    assert_tree(result.guest, result.report, device)
    assert_near(result.report.value("IPC", device=device), 1.5, 0.02)
    deeper = [row for row in cpu_rows(result.report, "metric")
              if row["level"] == "2" and row["device"] == device]
    assert deeper or result.guest.model in ("zen2", "zen3")
    assert_none([row for row in deeper if not row["value"]])


@check("taskset 2 measure -l 2 -- work spin 100", on=is_hybrid, users=BOTH)
def an_e_core_has_its_own_tree(result):
    assert_tree(result.guest, result.report, "cpu_atom")
    assert_in("did not run", result.report.row("Retiring", device="cpu_core")["reason"])


@check("measure -l 2 -- work spin 50", "pmux stat -l 2 -- work spin 50 2>&1", on=["spr"])
def level_2_is_the_register_s_and_a_larger_sibling_is_explained(result):
    for name, share in (("Memory_Bound", 0x32), ("Heavy_Operations", 0x19)):
        assert_near(result.report.value(name), share / 2.55, 0.01)
    assert_in("Memory_Bound is larger than Core_Bound", result.outputs[1])


EVERYTHING = "-b x86 -l 3 -m topdown,general,branch,cache,tlb"


@check(f"taskset 1 measure {EVERYTHING} -- work spin 250", f"pmux plan --format csv {EVERYTHING}",
       on=counts, users=BOTH)
def every_built_in_group_runs_at_its_rate(result):
    assert_every_group_ran(result, first_device(result.guest), 0.1)


DEEP = "-b x86 -l 6 -m topdown -e cycles"


@check(f"measure {DEEP} -- work spin 900", f"pmux plan --format csv {DEEP}",
       on=["skx", "icx", "spr", "gnr", "icx --virtual"], needs_catalog=True)
def every_group_of_intel_s_catalog_runs_at_its_rate(result):
    assert_every_group_ran(result, "cpu", 0.15)
    assert any(row["level"] == "5" and row["value"] for row in result.report.rows)


@check("measure -l 2 -- work spin 100", on=["skx", "spr", "icx --virtual", "spr --virtual"],
       users=["user"], needs_catalog=True)
def a_catalog_takes_no_node_away(result):
    for name in (*LEVEL_1[:4], "Fetch_Latency", "Memory_Bound"):
        result.report.value(name)


@check("measure -b x86 " + " ".join(f"-e cpu/event=0x2a,umask=1,offcore_rsp={n},name=o{n}/"
                                    for n in range(3)) + " -- work spin 50", on=["spr"])
def three_offcore_values_are_split_though_one_is_0(result):
    assert [result.report.row(f"o{n}")["status"] for n in range(3)] == ["estimated"] * 3


# ---- Targets ----


@check("taskset 1 work spin 600 & sleep 0.05; taskset 2 measure -l 1 -p $! -- sleep 0.2; wait",
       on=["skx", "spr", "mtl", "zen4", "icx --virtual"], users=BOTH)
def a_running_process_gets_the_tree(result):
    assert_tree(result.guest, result.report, first_device(result.guest))


@check("measure -a --by cpu -e cycles,instructions -- sleep 0.2", on=counts)
def whole_cpus_count_the_elapsed_time(result):
    report = result.report
    for cpu in "01":
        assert_near(report.value("cycles", "cpu", cpu), report.value("duration_time"), 0.1)
        assert_near(report.value("instructions", "cpu", cpu) / report.value("cycles", "cpu", cpu),
                    1.5, 0.01)


WHOLE_CPUS = "measure -a -b x86 -l 1 -m topdown -- sleep 0.1"
WATCHDOG = ">/proc/sys/kernel/nmi_watchdog"


@check(WHOLE_CPUS, f"echo 0 {WATCHDOG}; {WHOLE_CPUS}; echo 1 {WATCHDOG}", on=["skx"])
def skylake_s_level_1_is_one_group_only_without_the_watchdog(result):
    statuses = [Report(text).row("Retiring")["status"] for text in result.outputs]
    assert statuses == ["estimated", "measured"]


@check("measure -a -e cycles -- true", on=["spr"], users=["user"], status=None)
def whole_cpus_are_refused_to_a_user_with_the_fix(result):
    assert_in("perf_event_paranoid=0", result.text + result.errors)
    assert not any(row["value"] for row in cpu_rows(result.report, "counter"))


@check("taskset 1 measure -I 50 -e cycles,instructions -- work spin 200",
       on=["skx", "spr", "mtl", "zen4"], users=BOTH)
def intervals_add_up_to_the_total(result):
    device = first_device(result.guest)
    intervals = result.report.all("cycles", "interval", device=device)
    assert len(intervals) >= 4
    assert sum(int(row["value"]) for row in intervals) == \
        result.report.value("cycles", device=device)
    assert_near(result.report.value("cycles", device=device), 200e6, 0.1)


# ---- Regions ----


@check("taskset 1 measure -b x86 -e cycles,instructions -- work regions 80", on=counts, users=BOTH)
def regions_count_their_time(result):
    device = first_device(result.guest)
    for name, ms in (("first", 60), ("second", 20)):
        cycles = result.report.value("cycles", "region", name, device)
        assert_near(cycles, ms * 1e6, 0.1)
        assert_near(result.report.value("instructions", "region", name, device) / cycles, 1.5, 0.01)


@check("taskset 1 measure -b x86 -l 1 -- work regions 80", on=["spr", "mtl", "gnr"], users=BOTH)
def regions_have_the_one_slots_counter_and_the_total_loses_nothing(result):
    report, device = result.report, first_device(result.guest)
    for name in ("first", "second"):
        assert report.row("Retiring", "region", name, device)["status"] == "measured"
        assert_near(report.value("Retiring", "region", name, device), 40, 0.01)
    assert float(report.row("cycles", device=device)["coverage"] or 1) > 0.95
    assert_near(report.value("cycles", device=device), report.value("duration_time"), 0.1)
    assert_tree(result.guest, report, device)


@check("ulimit -Sn 1024; measure -b x86 -- work threads 256", on=["mtl"], users=["user"])
def regions_count_on_256_threads_under_the_usual_limit_of_descriptors(result):
    assert result.report.value("calls", "region", "each") == 256
    assert "descriptors" not in result.text + result.errors
    assert sum(int(row["value"]) for row in result.report.all("instructions", "region")) > 0


@check("PMUX_BACKENDS=x86 PMUX_EVENTS=cycles,instructions PMUX_FORMAT=none taskset 1 work pairs",
       on=["skx", "spr", "mtl", "zen4", "icx --virtual"], users=["user"])
def regions_read_with_rdpmc(result):
    assert int(result.text) < 100


# ---- Functions ----

SLOWLY = "-b x86 --by function --option sample.frequency=40"


def assert_functions_add_up(report, events, tolerance=0.2):
    for event in events:
        sampled = sum(float(row["value"] or 0) for row in report.all(event, "function"))
        assert_near(sampled, report.value(event), tolerance)
    assert_near(report.value("share", "function", "first"), 75, 0.8 * tolerance)


@check(f"measure {SLOWLY} -e cycles,instructions,branches,branch-misses -- work spin 2500",
       on=["gnr"], users=BOTH)
def four_sampled_events_run_together_and_add_up(result):
    assert_functions_add_up(result.report, ["cycles", "instructions", "branches", "branch-misses"])
    assert not result.report.row("branches", "function", "first")["coverage"]


@check("measure -b x86 --by function --option sample.period=2000000 -e r1d1,r2d1,r3d1,r4d1 "
       "-- work spin 3000", on=["gnr"])
def sampled_events_that_take_turns_are_scaled(result):
    """The guest is late with overflows, and loses up to a fifth at the ends of turns. Unscaled, the
    first event would lack four fifths. The rates are alike, so that each has 30 samples or more."""
    assert_functions_add_up(result.report, ["r1d1", "r2d1", "r3d1", "r4d1"], 0.4)
    assert float(result.report.row("r1d1", "function", "first")["coverage"]) < 0.9


@check(f"taskset 2 measure {SLOWLY} -e instructions,branch-misses -- taskset 1 work spin 1500",
       on=["skx", "mtl", "zen4", "icx --virtual"], users=["user"])
def samples_fall_in_their_functions(result):
    """Not cycles: on Skylake the kernel samples them by a code that has another rate here."""
    assert_functions_add_up(result.report, ["instructions", "branch-misses"])


@check(f"measure {SLOWLY} -g -m IPC,topdown -e cycles -- work spin 2500", on=["spr"], users=BOTH)
def a_group_under_slots_gives_a_function_its_tree_and_whole_stacks(result):
    report = result.report
    assert_near(report.value("IPC", "function", "first"), 1.5, 0.05)
    for name, value in zip(LEVEL_1, (20, 10, 40, 30), strict=False):
        assert_near(report.value(name, "function", "first"), value, absolute=3)
    assert report.value("whole_stacks") >= 0.9 * report.value("samples")


# ---- Machines that are not whole ----


@check("pmux doctor -b x86 --format csv", on=counts, users=BOTH)
def doctor_finds_no_fault_in_a_working_pmu(result):
    subjects = {row["subject"]: row["level"] for row in parse(result.text)}
    assert subjects["counters"] == "ok" and not {"filter", "in use", "kernel"} & set(subjects)
    assert ("top-down" in subjects) == ("--virtual" in result.guest.options)


@check("measure -l 2 -m topdown,IPC -e cycles,r1d1 -- work spin 20",
       "measure -b linux -e instructions -- true", "measure --by function -- work spin 50",
       "pmux doctor -b x86", on=lambda guest: "--dead" in guest.options, users=BOTH, status=1)
def a_dead_pmu_gives_no_count_and_no_verdict(result):
    for text in result.outputs[:2]:
        rows = cpu_rows(Report(text), "counter") + cpu_rows(Report(text), "metric")
        assert rows and all(row["status"] == "unavailable" and not row["mark"] for row in rows)
        assert_in("stay at 0", rows[0]["reason"])
    assert Report(result.outputs[2]).value("samples", "function", "first") > 10
    assert_in("stay at 0", result.outputs[3])


@check("measure -l 2 -m topdown,IPC,branch -e r1d1 -- work spin 100", "pmux doctor -b x86",
       on=lambda guest: "--filtered" in guest.options, users=BOTH)
def a_filter_costs_only_the_events_that_it_denies(result):
    report = result.report
    assert_near(report.value("IPC"), 1.5, 0.02)
    assert report.value("Branch_MPKI") > 0 and report.row("r1d1")["status"] == "suspect"
    assert_in("filters", report.row("Retiring")["reason"])
    assert not verdict(report)
    assert_none([row for row in cpu_rows(report, "counter")
                 if (row["value"], row["status"]) == ("0", "measured")])
    assert_in("filter", result.outputs[1])


@check("measure -- work spin 20", "pmux doctor -b x86", on=["ptl"])
def a_kernel_older_than_a_hybrid_cpu_gives_only_architectural_events(result):
    assert_near(result.report.value("IPC"), 1.5, 0.02)
    assert_in("older than this hybrid CPU", result.report.row("Retiring")["reason"])
    assert_in("older than this hybrid CPU", result.outputs[1])


@check("work hold 2 measure -b x86 -m topdown,branch,cache -- work spin 250",
       on=["skx", "zen4", "icx --virtual"])
def groups_fit_beside_the_counters_that_another_program_holds(result):
    assert_in("other programs hold 2 of", result.errors)
    assert_none([row for row in cpu_rows(result.report, "counter")
                 if not row["value"] and "hypervisors hide" not in row["reason"]])


@check("work hold 8 measure -b x86 -e instructions,branches -- work spin 20", on=["spr"])
def another_program_that_holds_every_counter_is_named(result):
    assert result.report.value("instructions") > 0
    assert_in("other programs hold", result.report.row("branches")["reason"])


@check("taskset 1 pmux stat -- work spin 20 2>&1", on=is_hybrid)
def a_kind_of_core_that_the_program_never_used_takes_one_line(result):
    assert result.text.count("cpu_atom") == 1 and "by zero" not in result.text
    assert_in("did not run", result.text)


@check("echo 0 >/sys/devices/system/cpu/cpu1/online; measure -- work spin 20; "
       "echo 1 >/sys/devices/system/cpu/cpu1/online", on=is_hybrid)
def offline_e_cores_leave_the_p_cores_results(result):
    assert_tree(result.guest, result.report, "cpu_core")
    assert "cpu_atom" not in result.text and "memory" not in result.errors


# ---- pmux verify ----


@check("pmux verify --format csv instructions branches mispredict-counter divide-node",
       on=["spr"], users=["user"], status=1)
def verify_fails_on_counts_that_ignore_the_code(result):
    assert [row["verdict"] for row in parse(result.text)] == ["fail"] * 4


main()
