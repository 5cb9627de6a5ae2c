"""The opencl backend, live on pocl."""
import json

from harness import *
from pocl import environment, measure


@test
def every_launch_is_reported_though_the_program_asks_for_no_events():
    ours = measure("launch 37")
    assert ours.value("calls", "kernel", "advance") == ours.value("dispatches") == 37
    assert (ours.value("copies"), ours.value("copy_bytes")) == (1, 4)
    assert_near(ours.value("CPU_Time_Per_Dispatch"),
                (ours.value("user_time") + ours.value("system_time")) / 37, 1e-9)


@test
def durations_are_those_of_the_programs_own_events():
    ours = measure("timed 5")
    assert ours.value("total_ns", "kernel", "advance") == int(ours.stdout.split()[0])


@test
def each_planted_bottleneck_gets_its_verdict():
    for planted, verdict in dict(kernels="Kernel_Bound", copies="Copy_Bound", host="Host_Bound").items():
        ours = measure(f"launch 1 begin planted {planted} 600 launch 1 end planted", "--window", "planted")
        assert ours.bottlenecks()[0] == verdict, (planted, ours.bottlenecks())
        assert_near(sum(ours.value(name) for name in ("Kernel_Bound", "Copy_Bound", "Host_Bound")),
                    100, 1e-6)


@test
def results_and_exit_status_are_unchanged():
    steps = ("opencl_work", "launch", "9", "exit", "5")
    assert pmux("stat", "-b", "opencl", "--", *steps, status=5, env=environment()).stdout == \
        run(*steps, status=5, env=environment()).stdout


@test
def a_dispatch_belongs_to_the_region_that_launched_it():
    ours = measure("launch 3 region 11 launch 2")
    assert ours.value("dispatches", "region", "marked") == 11 and "warning" not in ours.notes


@test
def children_and_several_devices():
    ours = stat("-b", "opencl", "--", "sh", "-c", "opencl_work launch 4 & "
                "opencl_work launch 1 device 1 launch 7; wait",
                env=environment(POCL_DEVICES="pthread basic"))
    assert sorted(row["value"] for row in ours.all("calls", "kernel")) == ["5", "7"]


@test
def a_million_records_arrive():
    ours = measure("launch 1000000", POCL_DEVICES="basic")
    assert ours.value("calls", "kernel", "advance") == 1000000
    assert ours.row("dispatches")["status"] == "measured" and "lost" not in ours.notes


@test
def regions_and_dispatches_share_one_clock():
    pmux("stat", "-b", "opencl", "--spans", "--format", "perfetto", "-o", "trace.json", "--",
         "opencl_work", "launch", "1", "host", "20", "region", "5", env=environment())
    slices = [event for event in json.load(open("trace.json"))["traceEvents"] if event["ph"] == "X"]
    span = next(event for event in slices if event["name"] == "marked")
    inside = [event for event in slices if event["name"] == "advance" and
              span["ts"] - 100 <= event["ts"] <= span["ts"] + span["dur"] + 100]
    assert len(inside) == 5


@test
def a_saved_run_reports_alike_and_a_delay_drops_the_warm_up():
    live = measure("region 6 timed 2", "--save", "a.pmux")
    assert report("a.pmux").rows == live.rows
    # On a busy machine, the warm-up can outlast a short delay.
    assert any(measure(f"launch 3 host {ms} launch 4", "--delay", ms).value("dispatches") == 4
               for ms in (1000, 4000, 16000))


@test
def a_program_without_opencl_is_no_silent_0():
    assert_in("opencl saw nothing", stat("-b", "opencl", "--", "true").notes)


main()
