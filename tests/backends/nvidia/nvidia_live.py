"""The nvidia backend on a simulated GPU. The expected values are in simulated/driver.c."""
import re

from harness import *

SAXPY = "saxpy(int, float, float const*, float*)"
FMA = "void fma_chain<float, 1024>(float, float*)"
EXACT = ("--option", "nvidia.counters=exact")


def environment(flags=""):
    cupti = re.search(r"CUPTI_LIBRARY:FILEPATH=(.*)/", (BUILD / "CMakeCache.txt").read_text())[1]
    return dict(LD_PRELOAD=f"{BUILD}/tests/lib/libcuda.so.1", LD_LIBRARY_PATH=cupti,
                SIMULATED_FLAGS=flags)


def measure(*options, flags="", command=("cuda_work",), status=0):
    return stat("-b", "nvidia", *options, "--", *command, env=environment(flags), status=status)


def check_verdicts(ours):
    assert_in("DRAM_Bound", ours.bottlenecks("kernel", SAXPY))
    assert_in("Compute_Bound", ours.bottlenecks("kernel", FMA))
    assert_in("Latency_Bound", ours.bottlenecks("kernel", "chase"))


@test
def kernels_copies_and_ranges_are_traced():
    ours = measure("--option", "nvidia.counters=off")
    assert (ours.value("calls", "kernel", SAXPY), ours.value("total_ns", "kernel", SAXPY)) == (3, 6090000)
    assert (ours.value("copies"), ours.value("copy_bytes")) == (3, 3 * 4096)
    assert ours.value("accelerator_copy_ns") == 1500000
    assert ours.value("dispatches", "region", "forward") == 3
    assert ours.value("dispatches", "region", "solve") == 6


@test
def samples_are_given_to_kernels_by_time():
    ours = measure()
    assert_near(ours.value("DRAM_Read_Bytes", "kernel", SAXPY), 3 * 134217728, 0.01)
    assert ours.row("DRAM_Read_Bytes", "kernel", SAXPY)["status"] == "estimated"
    check_verdicts(ours)


@test
def the_range_profiler_is_exact_and_gets_a_run_of_its_own():
    ours = measure(*EXACT, "-m", "default,kernel", "-e", "dram__bytes_read.sum",
                   command=("sh", "-c", "echo run; cuda_work"))
    assert ours.stdout == "run\nrun\n"
    assert ours.value("dram__bytes_read.sum", "kernel", SAXPY) == 3 * 134217728
    assert ours.value("Instructions", "kernel", SAXPY) == 3 * 9961472
    assert ours.value("calls", "kernel", SAXPY) == 3
    check_verdicts(ours)


@test
def restricted_counters_leave_the_timings():
    for options in ((), EXACT):
        ours = measure(*options, flags="restricted")
        assert_in("restricted to administrators", ours.notes)
        assert ours.value("calls", "kernel", FMA) == 3
        assert ours.row("DRAM_Read_Bytes")["status"] == "unavailable"


@test
def lost_records_are_counted():
    dropped = measure("--option", "nvidia.counters=off", flags="drop")
    assert_in("6 ", re.search(r".*were lost", dropped.notes)[0])
    assert dropped.row("dispatches")["status"] == "estimated"
    killed = measure("--option", "nvidia.counters=off", command=("cuda_work", "die"), status=137)
    assert "were lost" in killed.notes or killed.value("dispatches") == 9


@test
def another_profiler_is_named():
    assert_in("another profiler", measure(flags="busy").notes)


@test
def the_default_metrics_can_be_sampled_in_one_pass_on_every_chip():
    for gpu in ("sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"):
        rows = parse(pmux("list", "--gpu", gpu, "-m", "Compute_Bound,Memory_Bound,DRAM_Bandwidth",
                          "--format", "csv").stdout)
        assert_none([(gpu, row["name"], row["reason"]) for row in rows
                     if row["kind"] == "metric" and row["reason"] and "rated_" not in row["reason"]])
        plan = parse(pmux("plan", "--gpu", gpu, "-m", "kernel", "--format", "csv").stdout)
        assert {row["pass"] for row in plan} == {"1"}


main()
