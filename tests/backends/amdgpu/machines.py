"""A made-up machine with one AMD GPU, and the stand-in for rocprofv3."""

import os
from pathlib import Path

from harness import BUILD, SOURCE, write

NODES = "root/sys/class/kfd/kfd/topology/nodes"
CARD = "root/sys/class/drm/renderD128/device"
STREAM = "stream(float*, int)"


def machine(version=90010, with_tool=True, **variables):
    write("root/sys/devices/system/cpu/online", "0\n")
    write(f"{NODES}/0/properties", "cpu_cores_count 8\nsimd_count 0\n")
    write(
        f"{NODES}/2/properties",
        f"simd_count 416\nsimd_per_cu 4\narray_count 8\nsimd_arrays_per_engine 1\n"
        f"max_waves_per_simd 8\nwave_front_size 64\nmax_engine_clk_fcompute 1700\n"
        f"gfx_target_version {version}\ndrm_render_minor 128\n",
    )
    write("root/dev/kfd", "")
    write(f"{CARD}/gpu_busy_percent", "37\n")
    write(f"{CARD}/hwmon/hwmon3/power1_average", "91000000\n")
    write(f"{CARD}/power_dpm_force_performance_level", "auto\n")
    tools = f"{SOURCE}/tests/backends/amdgpu:" if with_tool else ""
    return dict(
        PMUX_SYSROOT=os.path.abspath("root"),
        PATH=f"{tools}{BUILD}/bin:/usr/bin:/bin",
        ARCHITECTURE=f"gfx{version // 10000}{version // 100 % 100}{version % 100:x}",
        **variables,
    )


def calls():
    return Path("calls").read_text().splitlines()
