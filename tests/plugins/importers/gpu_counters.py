"""Counters as users of rocprofv3 and ncu really collect them."""

from harness import BUILD, Skip, assert_in, assert_near, main, report, test, write

SASS = "sass_thread_inst_executed_op"


def rocprof_pass(path, counter, values):
    """A dispatch of 1 ms for each value."""
    write(
        f"{path}_counter_collection.csv",
        "Dispatch_Id,Agent_Id,Grid_Size,Kernel_Name,"
        "Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\n"
        + "".join(
            f"{number},1,256,blur,{counter},{value},{2 * number}000000,{2 * number + 1}000000\n"
            for number, value in enumerate(values, 1)
        ),
    )


def ncu(metrics, capability="8.0"):
    write(
        "ncu.csv",
        "ID,Process ID,Process Name,Host Name,Kernel Name,Device,CC,"
        "Metric Name,Metric Unit,Metric Value\n"
        + "".join(
            f"0,7,app,host,blur,0,{capability},{name},,{value}\n" for name, value in metrics.items()
        ),
    )
    return report("-m", "all", "ncu.csv")


@test
def a_ratio_takes_both_sides_from_the_dispatches_that_every_pass_has():
    for hits, misses, rate in (
        ((60, 5), (40,), 60),
        ((60,), (40, 900), 60),
        ((60, 20), (40, 80), 40),
    ):
        rocprof_pass("out/pmc_1/a", "TCC_HIT_sum", hits)
        rocprof_pass("out/pmc_2/a", "TCC_MISS_sum", misses)
        ours = report("--gpu", "gfx90a", "out")
        assert_near(ours.value("L2_Hit_Rate", "kernel"), rate, 1e-9)
        assert_near(ours.value("L2_Hit_Rate"), rate, 1e-9)
        assert ours.value("calls", "kernel") == len(hits)
        assert ("do not match" in ours.notes) == (len(hits) != len(misses))


@test
def zeros_are_suspect_on_a_radeon_that_only_the_user_names():
    rocprof_pass("a", "MemUnitBusy", (0, 0))
    row = report("--gpu", "gfx1100", "a_counter_collection.csv").row("MemUnitBusy", "kernel")
    assert row["status"] == "suspect"
    assert_in("profile_standard", row["reason"])
    assert (
        report("--gpu", "gfx90a", "a_counter_collection.csv").row("MemUnitBusy", "kernel")["status"]
        == "measured"
    )


@test
def flops_come_from_each_spelling_and_precision():
    timed = {"gpu__time_duration.sum": 2000, "dram__bytes.sum": 500}
    for unit in ("sm", "smsp"):
        for precision, flops in (("f", 1000), ("d", 1000), ("h", 2000)):
            ours = ncu(
                {
                    **timed,
                    **{
                        f"{unit}__{SASS}_{precision}{operation}_pred_on.sum": count
                        for operation, count in (("add", 100), ("mul", 300), ("fma", 300))
                    },
                }
            )
            assert (
                ours.value("FLOPs", "kernel"),
                ours.value("Arithmetic_Intensity", "kernel"),
            ) == (flops, flops / 500)
            assert_near(ours.value("FLOPs_Per_Second", "kernel"), flops / 2e-6, 1e-9)
    assert ncu(timed).row("FLOPs", "kernel")["status"] == "unavailable"
    assert (
        ncu({**timed, f"sm__{SASS}_ffma_pred_on.sum": 7}).row("FP32_FLOPs", "kernel")["status"]
        == "estimated"
    )


@test
def cycles_and_their_rate_stand_in_for_the_time():
    ours = ncu(
        {
            "sm__cycles_elapsed.avg": 3000,
            "sm__cycles_elapsed.avg.per_second": 1500000000,
            "sm__inst_executed_pipe_tensor.sum": 10,
        },
        capability="7.0",
    )
    assert ours.value("total_ns", "kernel") == 2000
    if not (BUILD / "lib/pmux/backends/nvidia.so").exists():
        raise Skip("the nvidia backend, which gives the compute capability, is not built")
    assert ours.value("FLOPs", "kernel") == 5120


@test
def the_roofline_section_gives_flops_and_the_peak():
    ours = ncu(
        {
            "gpu__time_duration.sum": 2000,
            "smsp__cycles_elapsed.avg.per_second": 1000000000,
            f"smsp__{SASS}_dadd_pred_on.sum.per_cycle_elapsed": 1,
            f"smsp__{SASS}_dmul_pred_on.sum.per_cycle_elapsed": 2,
            f"derived__smsp__{SASS}_dfma_pred_on_x2": 8,
            f"sm__{SASS}_dfma_pred_on.sum.peak_sustained": 64,
        }
    )
    assert_near(ours.value("FLOPs", "kernel"), 11 * 2000, 1e-9)
    assert_near(ours.value("Peak_FLOPs_Per_Second", "kernel"), 128e9, 1e-9)


main()
