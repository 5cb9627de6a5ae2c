"""The amdgpu backend under what rocprofv3 and the driver really do, and its idle time."""

from pathlib import Path

from harness import assert_in, assert_near, main, report, run, stat, test, write
from machines import CARD, STREAM, calls, machine

TIMES = ("-b", "amdgpu", "-m", "elapsed,accelerator", "-l", "2")


def accounted_ns(ours):
    return sum(ours.value(f"accelerator_{part}_ns") for part in ("compute", "copy", "idle"))


@test
def the_tools_start_and_end_are_not_the_programs_time():
    ours = stat(
        *TIMES, "--save", "a.pmux", "--", "sleep", "0.1", env=machine(OVERHEAD_SECONDS="0.3")
    )
    assert 0.1e9 < accounted_ns(ours) < ours.value("duration_time") - 0.6e9
    assert_near(ours.value("Kernel_Bound"), 100 * 8e6 / accounted_ns(ours), 1e-6)
    assert report("a.pmux").value("Kernel_Bound") == ours.value("Kernel_Bound")
    assert "not timed" not in ours.notes


@test
def calls_explain_idle_time_and_ranges_are_operators():
    ours = stat(
        *TIMES,
        "--by",
        "operator",
        "--",
        "true",
        env=machine(SECOND_KERNEL="ncclDevKernel_Generic_4"),
    )
    assert ours.value("idle_allocation_ns") == 4 * 1000000
    # A launch that follows a synchronization is part of its cost.
    assert ours.value("idle_sync_ns") == 4 * 500000 + 3 * 100000
    assert ours.value("idle_launch_ns") == 100000
    assert {
        row["id"]: row["value"] for row in ours.all("total_ns", "operator") if row["value"] != "0"
    } == {"load": "2000000", "solve": "6000000"}
    assert_near(ours.value("Exposed_Communication"), 3 * ours.value("Computation"), 1e-6)
    assert ours.value("Peak_GPU_Memory") == (3 + 4) << 20


@test
def a_folder_that_the_user_traced_gives_the_same():
    traces = ("kernel", "hip-runtime", "marker", "memory-allocation")
    flags = ("--output-format", "csv", "-d", "out", "-o", "%pid%")
    Path("out").mkdir()
    run("rocprofv3", *(f"--{kind}-trace" for kind in traces), *flags, "--", "true", env=machine())
    ours = report("--by", "operator", "out")
    assert ours.value("total_ns", "operator", "solve") == 6000000
    assert ours.value("idle_allocation_ns") == 3 * 1000000
    assert ours.value("Peak_GPU_Memory") == (3 + 4) << 20
    with next(Path("out").glob("*marker_api_trace.csv")).open("a") as ranges:
        ranges.write('"MARKER_CONTROL_API","roctxProfilerPause",1,1,0,1,2\n')
    assert_in("roctxProfilerPause", report("out").row("Host_Bound")["reason"])
    with next(Path("out").glob("*marker_api_trace.csv")).open("a") as ranges:
        ranges.write('"MARKER_CORE_API","cut",1,1,0,no time,\n')
    damaged = report("out")
    assert damaged.value("dispatches") == 4
    assert_in("marker_api_trace.csv:11", damaged.notes)


@test
def a_gpu_without_counters_gives_times():
    ours = stat("-b", "amdgpu", "--", "true", env=machine(110501, COUNTERS=str(write("none", ""))))
    assert ours.value("total_ns", "kernel", "crunch") == 6000000 and len(calls()) == 1
    assert_in("no counters for gfx1151", ours.row("Waves", "kernel", "crunch")["reason"])


@test
def a_counter_that_the_release_lacks_costs_only_its_metrics():
    known = str(write("known", "SQ_WAVES SQ_WAVE_CYCLES GRBM_GUI_ACTIVE"))
    for release in ("6.3", "6.4", "7.0", "7.1"):
        ours = stat(
            "-b",
            "amdgpu",
            "-m",
            "Waves,Memory_Wait",
            "--",
            "true",
            env=machine(RELEASE=release, COUNTERS=known),
        )
        assert ours.value("Waves", "kernel", STREAM) == 8192
        assert_in("has no SQ_WAIT_ANY", ours.row("Memory_Wait", "kernel", STREAM)["reason"])


@test
def only_rocm_7_is_given_extra_counters():
    for release, status in (("6.3", "unavailable"), ("6.4", "unavailable"), ("7.0", "estimated")):
        ours = stat(
            "-b", "amdgpu", "-e", "SQ_WAVES,TCC_HIT_max", "--", "true", env=machine(RELEASE=release)
        )
        assert ours.value("SQ_WAVES", "kernel", STREAM) == 8192
        assert ours.row("TCC_HIT_max", "kernel", STREAM)["status"] == status


@test
def sensors_are_read_once_the_card_is_awake():
    environment = machine(with_tool=False)
    power = Path(CARD, "hwmon/hwmon3/power1_average")
    power.write_text("")  # no number can be read from it
    asleep = stat("-b", "amdgpu", "-m", "GPU_Power", "--", "true", env=environment)
    assert_in("sleeps", asleep.row("GPU_Power")["reason"])
    woken = stat(
        "-b",
        "amdgpu",
        "-m",
        "GPU_Power",
        "--",
        "sh",
        "-c",
        f"echo 91000000 > {power}",
        env=environment,
    )
    assert_near(woken.value("GPU_Power"), 91, 1e-9)


main()
