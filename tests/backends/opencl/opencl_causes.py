"""Why an OpenCL device was idle, live on pocl."""

from harness import assert_in, assert_near, main, need, test
from pocl import measure

CAUSES = ("Host_Work", "Launch_Overhead", "Host_Synchronization", "Memory_Allocation")


def largest_cause(steps):
    ours = measure(f"launch 1 begin planted {steps} end planted", "--window", "planted", "-l", "2")
    shares = {name: ours.value(name) for name in CAUSES}
    print(steps, {name: round(share, 1) for name, share in shares.items()})
    assert_near(sum(shares.values()) + ours.value("Stalled_Launch"), ours.value("Host_Bound"), 1e-6)
    return max(shares, key=shares.get)


@test
def each_planted_cause_of_idle_time_is_the_largest():
    planted = {
        "tiny 10000": "Launch_Overhead",
        "reads 2000": "Host_Synchronization",
        "steps 20": "Host_Work",
        "buffers 20": "Memory_Allocation",
    }
    # A host that is kept from its CPU really does leave the device idle, so a run may be spoiled.
    for steps, cause in planted.items():
        assert any(largest_cause(steps) == cause for _ in range(8)), steps


@test
def the_peak_is_what_was_held_at_once():
    assert measure("launch 1").value("Peak_GPU_Memory") == 16 << 20
    assert measure("buffers 5").value("Peak_GPU_Memory") == 32 << 20


@test
def a_region_is_an_operator():
    ours = measure(
        "launch 2 begin outer launch 3 begin inner launch 5 end inner end outer", "--by", "operator"
    )
    outer, inner = (
        ours.value("total_ns", "region", path, "opencl0") for path in ("outer", "outer/inner")
    )
    assert ours.value("total_ns", "operator", "inner") == inner > 0
    assert ours.value("total_ns", "operator", "outer") == outer - inner > 0


@test
def nothing_is_recorded_outside_a_window():
    assert measure("launch 7 region 3 launch 9", "--window", "marked").value("dispatches") == 3
    late = measure("launch 7 reads 3", "--window", "1000:")
    assert "lost" not in late.notes and not late.all("calls", "kernel")


@test
def work_that_bypasses_the_layer_leaves_no_verdict():
    looked_up = measure("launch 1 lookup -")
    need("none" not in looked_up.stdout, "command buffers in pocl")
    assert looked_up.row("Host_Bound")["status"] == "measured"
    ours = measure("launch 1 replay 3")
    assert "Host_Bound" not in ours.bottlenecks()
    assert_in("clEnqueueCommandBufferKHR", ours.row("Host_Bound")["reason"])


main()
