"""--window with the amdgpu backend: what rocprofv3 is spared, and that the rest is still right."""

from collections import Counter
from pathlib import Path

from harness import BUILD, SOURCE, assert_in, main, run, stat, test
from machines import machine

WAVES = ("-e", "SQ_WAVES", "-m", "elapsed,accelerator")
TIMES = ("-m", "elapsed,accelerator")
STEPS = str(BUILD / "tests/bin/hip_steps")


def measure(command, window, *options, **variables):
    for log in ("costs", "calls"):
        Path(log).unlink(missing_ok=True)
    words = ["sh", "-c", command] if STEPS in command else [STEPS, *command.split()]
    environment = machine(**variables)
    return stat("-b", "amdgpu", "--window", window, *options, "--", *words, env=environment)


def costs():
    return Counter(Path("costs").read_text().split() if Path("costs").exists() else [])


@test
def only_a_range_is_traced_and_counted_in_every_release():
    steps = "gemm 20 push train gemm 2 pop - gemm 5 start train gemm 1 stop - gemm 9"
    for release in ("6.3", "6.4", "7.0"):
        ours = measure(steps, "train", *WAVES, RELEASE=release)
        assert costs() == {"trace": 3, "call": 3, "count": 3}
        assert (ours.value("dispatches"), ours.value("SQ_WAVES")) == (3, 21 + 22 + 28)
        assert "do not match" not in ours.notes


@test
def a_region_is_a_window_too():
    ours = measure("gemm 20 begin train gemm 2 end train gemm 5", "tr*", *WAVES)
    assert (costs()["trace"], costs()["count"], ours.value("SQ_WAVES")) == (2, 2, 21 + 22)


@test
def ranges_and_memory_from_before_the_window_count():
    steps = (
        'alloc 64 free 1 alloc 8 push early gemm 1 pop - push epoch gemm 4 push train alloc 1 '
        'push a"b,c gemm 2 pop - gemm 1 pop - alloc 32 gemm 3'
    )
    ours = measure(steps, "train", *TIMES, "--by", "operator")
    assert ours.value("Peak_GPU_Memory") == (8 + 1) << 20
    assert ours.value("total_ns", "operator", 'a"b,c') == 2000000
    assert ours.value("inclusive_ns", "operator", "epoch") == 3000000
    assert "early" not in {row["id"] for row in ours.all("calls", "operator")}


@test
def times_choose_the_dispatches_that_faster_passes_count():
    ours = measure("gemm 20 host 2500 gemm 3 host 2500 gemm 7", "2:4.5", *WAVES)
    assert costs() == {"trace": 3, "call": 3, "count": 3}
    assert (ours.value("dispatches"), ours.value("SQ_WAVES")) == (3, 21 + 22 + 23)
    assert ours.value("accelerator_idle_ns") == 2500000000 - 3000000


@test
def a_process_that_ended_before_the_window_is_not_counted():
    ours = measure(f"{STEPS} gemm 9 host 2500; {STEPS} gemm 3", "2:", *WAVES)
    assert (costs()["trace"], costs()["count"], ours.value("SQ_WAVES")) == (3, 3, 1 + 2 + 3)


@test
def a_window_that_is_never_reached_costs_nothing():
    for window in ("1000:", "absent"):
        ours = measure("gemm 20", window, *WAVES)
        assert not costs()
        assert_in("inside the window", ours.notes)
        assert "Host_Bound" not in ours.bottlenecks()
    assert_in("opened no ROCTx range or region 'absent'", ours.notes)


@test
def a_tool_that_cannot_be_paused_is_told_of():
    steps = "gemm 20 push train gemm 2 pop -"
    whole = measure(steps, "train", *TIMES, UNSEEN_IN_PASS="0")
    assert (costs()["trace"], whole.value("dispatches")) == (22, 2)
    assert_in("only cuts the report", whole.notes)
    uncounted = measure(steps, "train", *WAVES, UNSEEN_IN_PASS="1")
    assert uncounted.row("SQ_WAVES")["status"] == "unavailable"
    assert_in("pass 1 is left out", uncounted.notes)


@test
def the_self_check_passes_on_the_stand_in():
    check = [SOURCE / "scripts/check-amdgpu", STEPS, "gemm", "3"]
    assert_in("check-amdgpu: passed", run(*check, env=machine()).stdout)
    run(*check, status=1, env=machine(UNKNOWN_COUNTER="SQ_WAVES"))
    Path("calls").unlink()
    assert_in("outside the window", run(*check, status=1, env=machine(UNSEEN_IN_PASS="0")).stdout)


main()
