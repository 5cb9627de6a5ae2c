"""The nvidia backend on a real GPU. scripts/check-nvidia runs it; it is no part of the suite."""
import re
import time

from harness import *

KNOWN = BUILD / "known"
NCU = ("ncu", "--csv", "--clock-control", "none", "--print-units", "base")
SAXPY, INSTRUCTIONS, READ = "saxpy(float, float const*, float*)", "smsp__inst_executed.sum", "DRAM_Read_Bytes"


def measure(rounds, *options):
    return stat("-b", "nvidia", *options, "--", KNOWN, rounds)


def kernels(ours):
    return {re.search(r"(\w+)[<(]", row["id"])[1]: row["id"] for row in ours.all("calls", "kernel")}


def seconds(function):
    began = time.monotonic()
    function()
    return time.monotonic() - began


@test
def saxpy_reads_what_arithmetic_says():
    ours = measure(2, "--option", "nvidia.counters=exact", "-m", READ)
    assert_near(ours.value(READ, "kernel", SAXPY) / 2, 134217728, 0.01)


@test
def instruction_counts_equal_ncus():
    ours = measure(2, "--option", "nvidia.counters=exact", "-e", INSTRUCTIONS)
    theirs = report(write("ncu.csv", run(*NCU, "--metrics", INSTRUCTIONS, KNOWN, 2).stdout))
    assert len(kernels(ours)) == 4
    for name, kernel in kernels(ours).items():
        assert ours.value(INSTRUCTIONS, "kernel", kernel) == theirs.value(INSTRUCTIONS, "kernel", kernels(theirs)[name])


@test
def each_kernel_gets_its_verdict():
    for way in ("exact", "sampled"):
        ours = measure(20, "--option", f"nvidia.counters={way}", "--option", "nvidia.interval=10",
                       "--save", BUILD / f"known-{way}.pmux")
        verdicts = {name: ours.bottlenecks("kernel", kernel)[0] for name, kernel in kernels(ours).items()}
        assert verdicts == {"saxpy": "Memory_Bound", "fma_chain": "Compute_Bound", "strided": "Memory_Bound",
                            "chase": "Latency_Bound"}, (way, verdicts)


@test
def sampling_slows_the_kernels_by_at_most_5_percent():
    ratio = min(float(measure(500).stdout) for _ in range(3)) / min(float(run(KNOWN, 500).stdout) for _ in range(3))
    print(f"the kernels take {ratio:.3f} of their own time")
    assert ratio <= 1.05


@test
def it_is_10_times_faster_than_ncu_on_the_same_counters():
    plan = parse(pmux("plan", "-b", "nvidia", "--format", "csv").stdout)
    counters = ",".join(row["encoding"] for row in plan if row["device"] == "cuda0")
    ratio = seconds(lambda: run(*NCU, "--metrics", counters, KNOWN, 50)) / seconds(lambda: measure(50))
    print(f"ncu takes {ratio:.1f} times as long")
    assert ratio >= 10


@test
def calls_ranges_and_memory_are_traced():
    ours = measure(5, "--option", "nvidia.counters=off", "--by", "operator", "-l", "2")
    assert ours.value("Peak_GPU_Memory") == 2 * 4 << 24
    assert ours.value("total_ns", "operator", "rounds") == ours.value("dispatch_ns")
    assert ours.value("Memory_Allocation") > 0 and ours.row("Host_Bound")["status"] == "measured"


@test
def a_window_leaves_start_up_out():
    ours = measure(50, "--window", "rounds")
    assert ours.value("dispatches") == 200 and ours.bottlenecks()[0] == "Kernel_Bound"
    assert ours.value(READ, "kernel", SAXPY) > 0


@test
def the_shortest_interval_ends():
    assert stat("-b", "nvidia", "--option", "nvidia.interval=1", "--", KNOWN, 500, timeout=120).value("dispatches") == 2000


@test
def a_command_without_cuda_does_not_load_the_driver():
    assert "libcuda" not in stat("--", "sh", "-c", "cat /proc/$PPID/maps").stdout


@test
def torch_profiler_leaves_no_false_verdict():
    need(run(sys.executable, "-c", "import torch", status=None).returncode == 0, "PyTorch")
    script = write("profiled.py", "import torch\nx = torch.ones(1 << 20, device='cuda')\n"
                   "with torch.profiler.profile():\n    for _ in range(100):\n        x += 1\n"
                   "    torch.cuda.synchronize()\n")
    ours = stat("-b", "nvidia", "--", sys.executable, script)
    assert ours.value("dispatches") > 100 or ours.row("Host_Bound")["status"] == "suspect"


@test
def a_pytorch_training_step_is_unchanged():
    need(run(sys.executable, "-c", "import torch", status=None).returncode == 0, "PyTorch")
    step = write("step.py", "import torch\ntorch.manual_seed(0)\nmodel = torch.nn.Linear(512, 512).cuda()\n"
                 "optimizer = torch.optim.SGD(model.parameters(), 0.1)\n"
                 "model(torch.ones(64, 512).cuda()).square().mean().backward()\n"
                 "optimizer.step()\nprint(model.weight.sum().item())\n")
    ours = stat("-b", "nvidia", "--", sys.executable, step)
    assert ours.stdout == run(sys.executable, step).stdout and ours.value("dispatches") > 3


main()
