"""The nvidia backend under what CUPTI and the driver really do, and how it explains idle time."""

import re

from harness import assert_in, assert_near, main, parse, pmux, report, stat, test, write
from simulation import EXACT, OFF, SAXPY, SAXPY_NS, costs, environment, measure

ELAPSED = {"Kernel_Bound", "Copy_Bound", "Host_Bound"}


def has_verdict(ours):
    return bool(ELAPSED & set(ours.bottlenecks()))


@test
def a_command_that_never_uses_the_gpu_starts_neither_the_driver_nor_cupti():
    write("root/dev/nvidiactl", "")
    write("root/sys/devices/system/cpu/online", "0\n")
    by_default = {**environment(), "PMUX_SYSROOT": "root"}
    for options, variables in (
        ((), by_default),
        (("-m", "CPUs_Utilized"), by_default),
        (("-b", "nvidia", "-r", "2"), environment()),
    ):
        ours = stat(*options, "--", "sh", "-c", "cat /proc/$PPID/maps", env=variables)
        assert_in("backends/nvidia.so", ours.stdout)
        assert "libcupti" not in ours.stdout and not costs(), (options, costs())
    assert stat("--", "cuda_steps", "saxpy", "2", env=by_default).value("Instructions") > 0


@test
def counters_are_planned_once_the_command_starts_cuda_as_they_are_before_it():
    def rows(ours):
        return [(row["name"], bool(row["value"])) for row in ours.rows if row["scope"] == "kernel"]

    late = measure("saxpy 3", "-r", "2", "--save", "late.pmux")
    assert rows(late) == rows(measure("saxpy 3", "-r", "2", "--set", "rated_bandwidth=3e12"))
    assert rows(report("late.pmux")) == rows(late)
    assert_near(late.value("DRAM_Read_Bytes", "kernel", SAXPY), 3 * 134217728, 0.01)
    named = measure("saxpy 3", "-e", "dram__bytes_read.sum")
    assert_near(named.value("dram__bytes_read.sum", "kernel", SAXPY), 3 * 134217728, 0.01)


@test
def a_slow_decoder_ends_and_says_what_it_lost():
    ours = measure("spaced 3000", flags="slow_decode")
    assert ours.value("lost_samples") > 0 and re.search(r"\d+ samples were lost", ours.notes)
    assert int(re.search(r"raised nvidia.interval to (\d+)", ours.notes)[1]) > 2000
    assert ours.row("dispatches")["status"] == "measured"


@test
def samples_that_a_full_image_drops_are_counted_and_made_up_for():
    ours = measure("spaced 1200", flags="stall")
    assert ours.value("lost_samples") > 1000
    read = ours.row("DRAM_Read_Bytes", "kernel", SAXPY)
    assert read["status"] != "measured" and float(read["coverage"]) < 95, read
    assert_near(float(read["value"]), ours.value("calls", "kernel", SAXPY) * 134217728, 0.1)


@test
def times_taken_under_locked_clocks_are_marked():
    sampled = measure("saxpy 4", flags="locks_clocks").row("total_ns", "kernel", SAXPY)
    assert (int(sampled["value"]), sampled["status"]) == (5 * SAXPY_NS, "estimated")
    assert_in("clocks", sampled["reason"])
    for options in (OFF, EXACT):
        row = measure("saxpy 4", *options, flags="locks_clocks").row("total_ns", "kernel", SAXPY)
        assert (int(row["value"]), row["status"]) == (4 * SAXPY_NS, "measured")


@test
def a_profiler_inside_the_command_leaves_no_verdict():
    assert has_verdict(measure("saxpy 30", *OFF))
    for steps in ("saxpy 1 flush - profiler 30", "saxpy 30 flush - profiler 0 saxpy 1"):
        ours = measure(steps, *OFF)
        assert not has_verdict(ours)
        assert_in("torch.profiler", ours.row("Host_Bound")["reason"])
    assert not has_verdict(measure("saxpy 3", *OFF, flags="busy"))


@test
def records_behind_an_unfinished_kernel_arrive_or_are_counted():
    ended = measure("hang 1 saxpy 3 copy 2 host 500", *OFF)
    assert (ended.value("dispatches"), ended.value("copies")) == (3, 2)
    assert ended.value("lost_accelerator_records") == 1 and not has_verdict(ended)
    killed = measure("hang 1 saxpy 3 copy 2 host 500 kill 9", *OFF, status=137)
    assert killed.value("lost_accelerator_records") == 6 and not has_verdict(killed)


@test
def idle_time_goes_to_the_call_that_the_host_was_in():
    ours = measure(
        "alloc 64 alloc 32 free 0 alloc 16 saxpy 2 sync 6 push load host 50 pop - saxpy 1",
        *OFF,
        "--by",
        "operator",
    )
    assert ours.value("Peak_GPU_Memory") == 96 << 20
    assert ours.value("idle_allocation_ns") >= 4 * 5e6 and ours.value("idle_sync_ns") >= 6 * 5e6
    assert ours.value("idle_host_work_ns", "operator", "load") >= 50e6
    causes = ("Host_Work", "Launch_Overhead", "Host_Synchronization", "Memory_Allocation")
    assert_near(sum(map(ours.value, (*causes, "Stalled_Launch"))), ours.value("Host_Bound"), 1e-6)


@test
def ranges_are_operators_and_nccl_is_communication():
    ours = measure(
        "push step push forward saxpy 2 pop - saxpy 1 push reduce nccl 2",
        *OFF,
        "--by",
        "operator",
        "-l",
        "2",
    )
    assert ours.value("total_ns", "operator", "forward") == 2 * SAXPY_NS
    assert ours.value("total_ns", "operator", "step") == SAXPY_NS
    assert ours.value("inclusive_ns", "operator", "step") == 3 * SAXPY_NS + 4000000
    assert_near(
        ours.value("Exposed_Communication") / ours.value("Computation"),
        4000000 / (3 * SAXPY_NS),
        1e-6,
    )


@test
def nothing_is_traced_or_sampled_outside_a_window():
    steps = "alloc 8 saxpy 20 push train saxpy 3 pop -"
    ours = measure(steps, "--window", "train")
    assert (ours.value("dispatches"), costs()["record"]) == (3, 3)
    assert_near(ours.value("DRAM_Read_Bytes"), 3 * 134217728, 0.01)
    assert measure(steps, "--window", "train", *EXACT).value("DRAM_Read_Bytes") == 3 * 134217728
    assert costs()["range"] == 3
    measure("saxpy 20", "--window", "1000:")
    assert (costs()["record"], costs()["sample"]) == (0, 0)


@test
def a_faster_pass_counts_the_launches_that_the_first_found_in_the_window():
    ours = measure("nccl 2 saxpy 20 once 3000 saxpy 3 nccl 1", "--window", "2.5:", *EXACT)
    assert (ours.value("dispatches"), costs()["record"], costs()["range"]) == (4, 4, 4)
    assert ours.value("DRAM_Read_Bytes", "kernel", SAXPY) == 3 * 134217728
    assert "do not match" not in ours.notes
    measure("saxpy 20", "--window", "1000:", *EXACT)
    assert (costs()["record"], costs()["range"]) == (0, 0)


@test
def a_long_start_up_gets_the_window_that_leaves_it_out():
    notes = " ".join(measure("host 500 saxpy 3", *OFF).notes.split())
    assert int(re.search(r"--window (\d+)ms: leaves that start-up out", notes)[1]) >= 500
    assert "start-up" not in measure("host 500 saxpy 3", *OFF, "--window", "0:").notes


@test
def the_verdict_states_the_time_of_the_window():
    steps = "saxpy 1 host 1000 push train saxpy 3 pop -".split()
    command = ("-b", "nvidia", *OFF, "--window", "train", "--", "cuda_steps", *steps)
    assert re.search(r"of [\d.]+ ms covered", pmux("stat", *command, env=environment()).stderr)


@test
def the_plan_of_a_named_gpu_needs_no_driver():
    assert parse(pmux("plan", "--gpu", "sm_90", "--format", "csv", env=environment()).stdout)
    assert not costs()


main()
