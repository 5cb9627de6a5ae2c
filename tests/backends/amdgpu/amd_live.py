"""`pmux stat -b amdgpu` on made-up and recorded topologies, with a stand-in for rocprofv3."""
from harness import *
from machines import NODES, STREAM, calls, machine


@test
def kernels_get_times_of_one_run_counters_of_others_and_a_verdict():
    ours = stat("-b", "amdgpu", "--", "echo", "run", env=machine())
    assert "--kernel-trace" in calls()[0] and all("--pmc" in call for call in calls()[1:])
    assert ours.stdout == "run\n" * len(calls()) and len(calls()) > 2
    assert ours.value("calls", "kernel", "crunch") == 2
    assert ours.value("total_ns", "kernel", "crunch") == 6000000
    assert ours.value("Waves", "kernel", STREAM) == 8192
    assert_near(ours.value("Memory_Bandwidth", "kernel", STREAM), 64 * 2e7 / 1e-3, 1e-9)
    assert ours.row("Memory_Bandwidth", "kernel", STREAM)["status"] == "estimated"
    assert_in("Memory_Bound", ours.bottlenecks("kernel", STREAM))
    assert_in("Compute_Bound", ours.bottlenecks("kernel", "crunch"))


@test
def every_built_in_metric_fits_the_blocks():
    for version in (90010, 90402, 90500, 110000, 120001):
        ours = stat("-b", "amdgpu", "-m", "all", "--", "true", env=machine(version))
        assert ours.value("calls", "kernel", "crunch") == 2, ours.notes


@test
def a_dispatch_that_a_pass_lacks_is_reported():
    ours = stat("-b", "amdgpu", "-e", "SQ_WAVES", "--", "true",
                env=machine(SKIP_A_DISPATCH_IN_CALL="2"))
    assert_in("do not match", ours.notes)
    assert ours.row("SQ_WAVES", "kernel", "crunch")["status"] != "measured"


@test
def a_counter_that_rocprofv3_leaves_out_is_not_0():
    ours = stat("-b", "amdgpu", "-e", "SQ_WAVES,TCC_HIT", "--", "true",
                env=machine(UNKNOWN_COUNTER="TCC_HIT"))
    assert ours.row("TCC_HIT")["status"] == "unavailable"
    assert ours.value("SQ_WAVES") == 2 * (4096 + 1024)


@test
def filters_by_kernel_and_device():
    ours = stat("-b", "amdgpu", "--kernel", "^cru", "-e", "SQ_WAVES", "--", "true", env=machine())
    assert {row["id"] for row in ours.all("calls", "kernel")} == {"crunch"}
    assert_in("--kernel-include-regex ^cru", calls()[1])
    assert_in("fits no AMD GPU", pmux("stat", "-b", "amdgpu", "--device", "gpu7", "--", "true",
                                      status=125, env=machine()).stderr)


@test
def sensors_are_read_at_each_interval():
    ours = stat("-b", "amdgpu", "-I", "10", "-m", "GPU_Load,GPU_Power,GPU_Clock", "--",
                "sleep", "0.05", env=machine())
    assert len(ours.all("GPU_Load", "interval")) > 2
    assert_near(ours.value("GPU_Load"), 37, 1e-9)
    assert_near(ours.value("GPU_Power"), 91, 1e-9)
    assert ours.row("GPU_Clock")["status"] == "unavailable"


@test
def the_wrong_power_state_makes_rdna_counters_suspect():
    ours = stat("-b", "amdgpu", "-e", "GL2C_HIT", "--", "true", env=machine(120001))
    assert_in("profile_standard", ours.notes)
    assert ours.row("GL2C_HIT")["status"] == "suspect"


@test
def the_exit_status_is_the_programs():
    pmux("stat", "-b", "amdgpu", "-e", "SQ_WAVES", "--", "sh", "-c", "exit 3", status=3, env=machine())


@test
def doctor_tells_no_gpu_from_no_rocm():
    without_tool = pmux("doctor", "-b", "amdgpu", status=1, env=machine(with_tool=False)).stdout
    assert "no ROCm" in without_tool and "no AMD GPU" not in without_tool
    environment = machine()
    pmux("doctor", "-b", "amdgpu", env=environment)
    shutil.rmtree(NODES)
    without_gpu = pmux("doctor", "-b", "amdgpu", status=1, env=environment).stdout
    assert "no AMD GPU" in without_gpu and "no ROCm" not in without_gpu


@test
def recorded_topologies_give_their_gpus():
    for name, architecture, count in (("mi210", "gfx90a", 8), ("mi308", "gfx942", 4)):
        environment = machine()
        shutil.rmtree(NODES)
        shutil.copytree(data(f"amdgpu/kfd-topology/{name}/nodes"), NODES)
        rows = parse(pmux("list", "-b", "amdgpu", "--format", "csv", env=environment).stdout)
        assert [row["id"] for row in rows if row["kind"] == "device" and row["source"] == "amdgpu"] \
            == [architecture] * count


main()
