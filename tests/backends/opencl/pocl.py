"""Runs opencl_work under pmux, on pocl."""
import shutil
from pathlib import Path

from harness import BUILD, need, run, stat

POCL = Path("/etc/OpenCL/vendors/pocl.icd")
# The CUDA toolkit can put a loader without layers before the distribution's.
LOADER = next(Path("/usr/lib").glob("*/libOpenCL.so.1"), Path("/none"))


def environment(**more):
    need(POCL.exists() and shutil.which("opencl_work"), "pocl")
    return dict(OCL_ICD_VENDORS=str(POCL), LD_LIBRARY_PATH=str(LOADER.parent),
                POCL_CACHE_DIR=f"{BUILD}/tests/pocl", **more)


def measure(steps, *options, **more):
    run("opencl_work", "launch", "1", env=environment(**more))  # compiles the kernel
    return stat("-b", "opencl", *options, "--", "opencl_work", *steps.split(),
                env=environment(**more))
