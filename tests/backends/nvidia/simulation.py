"""Runs pmux on the simulated GPU of simulated/gpu.h."""
import re
from collections import Counter
from pathlib import Path

from harness import BUILD, stat

SAXPY = "saxpy(int, float, float const*, float*)"
SAXPY_NS = 2030000
OFF = ("--option", "nvidia.counters=off")
EXACT = ("--option", "nvidia.counters=exact")


def environment(flags="", **more):
    cupti = re.search(r"CUPTI_LIBRARY:FILEPATH=(.*)/", (BUILD / "CMakeCache.txt").read_text())[1]
    return dict(LD_PRELOAD=f"{BUILD}/tests/lib/libcuda.so.1", LD_LIBRARY_PATH=cupti,
                SIMULATED_FLAGS=flags, **more)


def measure(steps, *options, flags="", status=0, **more):
    """A timeout is a run that hangs."""
    Path("costs").unlink(missing_ok=True)
    return stat("-b", "nvidia", *options, "--", "cuda_steps", *steps.split(), status=status,
                env=environment(flags, **more), timeout=120)


def costs():
    return Counter(Path("costs").read_text().split() if Path("costs").exists() else [])
