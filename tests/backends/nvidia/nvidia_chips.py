"""Each chip's own counters, as CUPTI's host library names and schedules them."""
from harness import assert_in, main, parse, pmux, test
from simulation import EXACT, SAXPY, measure

CHIPS = dict(TU104=75, GA100=80, GA102=86, GA10B=87, AD102=89, GH100=90, GB100=100, GB110=103,
             GB10B=110, GB202=120, GB20B=121)
NODES = {"Compute_Bound", "Issue_Bound", "FP64_Bound", "Tensor_Bound", "Memory_Bound", "DRAM_Bound",
         "L2_Bound", "L1_Bound", "Occupancy"}
# What no single pass can sample. GB20B has no counter of its memory's traffic for sampling.
UNSAMPLED = dict(TU104={"Tensor_Bound"}, GB202={"FP64_Bound"},
                 GB20B={"FP64_Bound", "Memory_Bound", "DRAM_Bound"})


def on(chip, *options, steps="saxpy 2"):
    return measure(steps, "-m", "kernel,Occupancy", "-l", "2", *options, SIMULATED_CHIP=chip,
                   SIMULATED_CAPABILITY=str(CHIPS[chip]))


def missing(ours):
    return {name for name in NODES if not ours.row(name, "kernel", SAXPY)["value"]}


@test
def sampling_gives_each_node_that_the_chip_can_sample():
    assert {chip: lack for chip in CHIPS if (lack := missing(on(chip)))} == UNSAMPLED
    assert missing(on("GB202", "--set", "sample_fp64=1")) == {"Tensor_Bound"}


@test
def exact_counts_give_every_node_on_the_chips_that_differ():
    for chip in ("TU104", "GA10B", "AD102", "GB20B"):
        assert not missing(on(chip, *EXACT)), chip


@test
def a_pipe_that_was_not_sampled_is_not_called_latency():
    for chip in ("TU104", "GB202"):
        latency = on(chip, steps="nccl 2").row("Latency_Bound", "kernel")
        assert latency["status"] == "unavailable"
        assert_in("add --", latency["reason"])
    assert_in("Latency_Bound", on("GH100", steps="nccl 2").bottlenecks("kernel"))


@test
def ada_is_asked_for_no_deprecated_counter():
    plan = parse(pmux("plan", "--gpu", "sm_89", "-m", "Tensor_Bound", "--format", "csv").stdout)
    assert "realtime_v2" in next(row["encoding"] for row in plan if "tensor" in row["encoding"])


main()
