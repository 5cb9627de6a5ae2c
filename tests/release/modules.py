"""The release's backends, plugins and programs, with today's core and library."""
import os
import shutil
import sys
from pathlib import Path

from harness import BUILD, Report, assert_in, main, parse, pmux, run, stat, test
from release import (CAPTURES, DATABASES, FIXTURES, HEAT, PROGRAMS, RELEASE, TREE, assert_kept,
                     nvidia, old, opencl, with_released)

BACKENDS = ("backends", "helpers")
PLUGINS = ("importers", "converters", "writers", "stages")


def measure(mixed, *words, **options):
    done = mixed("stat", "-o", "stat.csv", *words, **options)
    return Report(Path("stat.csv").read_text(), done.stderr)


@test
def its_backends_load_and_keep_the_contract():
    models = {"x86": ("--cpu", "spr"), "arm64": ("--cpu", "0x410fd490"),
              "amdgpu": ("--gpu", "gfx942"), "nvidia": ("--gpu", "sm_90")}
    mixed = with_released(*BACKENDS)
    backends = list((RELEASE / "lib/pmux/backends").glob("*.so"))
    assert len(backends) >= 5
    for backend in [*backends, RELEASE / "tests/modules/mock.so"]:
        model = models.get(backend.stem, ())
        checks = parse(mixed("check-backend", "--format", "csv", *model, backend).stdout)
        passed = {row["check"] for row in checks if row["result"] == "passed"}
        assert {"table", "extensions", "open"} <= passed, (backend, checks)
    assert_in("topdown-retiring", mixed("plan", "--cpu", "spr").stdout)


@test
def its_backends_count():
    mixed = with_released(*BACKENDS)
    ours = measure(mixed, "-r", 2, "-I", 10, "--", PROGRAMS / "hot")
    assert 4000 < ours.value("page_faults") < 4600 and ours.all("page_faults", "interval")
    ours = measure(mixed, "-b", "mock", "-e", "ticks,lanes", "true",
                   env={"PMUX_BACKEND_PATH": f"{RELEASE}/tests/modules"})
    assert (ours.value("ticks"), ours.value("lanes")) == (42, 420)


@test
def samples_pass_between_its_modules_and_todays():
    for folders in (BACKENDS, PLUGINS, BACKENDS + PLUGINS):
        mixed = with_released(*folders)
        ours = measure(mixed, "-e", "page-faults", "--by", "function", "-g", "--save", "a.pmux",
                       "--option", "sample.period=10", "--", PROGRAMS / "hot")
        replayed = Report(mixed("report", "--format", "csv", "a.pmux").stdout)
        for each in (ours, replayed):
            assert 280 <= each.value("samples", "function", "fault_many") <= 301, folders
            assert 80 <= each.value("samples", "function", "fault_few") <= 101, folders


def check_tracer(words, env, kernel, calls):
    """It declares no role, and must still be an accelerator's, beside the host's backends."""
    ours = measure(with_released(*BACKENDS), *words, env=env)
    assert ours.value("calls", "kernel", kernel) == calls
    assert ours.value("Kernel_Bound") > 0 and ours.value("page_faults") > 0


@test
def its_opencl_backend_traces():
    check_tracer(*opencl(), "advance", 7)


@test
def its_nvidia_backend_traces():
    check_tracer(*nvidia(), "saxpy(int, float, float const*, float*)", 3)


@test
def its_importers_read():
    mixed = with_released("importers", *BACKENDS)
    for words in CAPTURES:
        words = ("report", "--format", "csv", *words)
        assert_kept(old(*words).stdout, mixed(*words).stdout, words[-1].name)


@test
def its_converters_convert():
    mixed = with_released("converters", *BACKENDS)
    for name, *hardware in DATABASES:
        listed = []
        for tool in (old, mixed):
            tool("catalog", "add", "--name", "theirs", FIXTURES / name)
            rows = parse(tool("list", "--format", "csv", *hardware).stdout)
            listed.append({row["name"] for row in rows if row["source"].startswith("theirs")})
            tool("catalog", "remove", "theirs")
        assert listed[0] and listed[0] <= listed[1], (name, listed)


@test
def its_writers_write():
    mixed = with_released("writers")
    run(PROGRAMS / "synthesize", "accelerator", "gpu.pmux", 60)
    pmux("stat", "--by", "function", "-g", "-e", "page-faults", "--option", "sample.period=10",
         "--save", "sampled.pmux", "--", PROGRAMS / "hot")
    assert_kept(old("report", "--format", "csv", "gpu.pmux").stdout,
                mixed("report", "--format", "csv", "gpu.pmux").stdout, "csv")
    for name in ("text", "json", "html", "perfetto", "prometheus"):
        assert_in("multiply", mixed("report", "--format", name, "gpu.pmux").stdout)
        assert_in("fault_many", mixed("report", "--format", name, "sampled.pmux").stdout)
    assert_in("fault_many", mixed("report", "--format", "folded", "sampled.pmux").stdout)
    assert_in("| work |", pmux("report", "--format", "markdown", "gpu.pmux",
                               env={"PMUX_PLUGIN_PATH": f"{RELEASE}/tests/modules"}).stdout)


@test
def its_programs_run_with_todays_library():
    def exported(build):
        return set(run("nm", "-D", "--defined-only", "--format=just-symbols",
                       build / "lib/libpmux.so").stdout.split())

    env = {"LD_LIBRARY_PATH": f"{BUILD}/lib"}
    assert exported(RELEASE) <= exported(BUILD)
    assert_in(f"{BUILD}/lib/libpmux.so.1", run("ldd", HEAT, env=env).stdout)
    assert stat("--", HEAT, "fast", 3, env=env).value("calls", "region", "step/sweep") == 3
    assert_in("step/sweep", run(HEAT, "fast", 1, env={**env, "PMUX_LEVEL": "1"}).stderr)


@test
def its_python_module_runs_with_todays_library():
    os.makedirs("lib/pmux/python")
    shutil.copy(TREE / "bindings/python/pmux.py", "lib/pmux/python")
    os.symlink(BUILD / "lib/libpmux.so.1", "lib/libpmux.so.1")
    script = ("import pmux\nfor _ in range(4):\n    with pmux.region('a'): pass\n"
              "print(pmux.read('a', 'calls').value)")
    ours = stat("--", sys.executable, "-c", script, env={"PYTHONPATH": "lib/pmux/python"})
    assert ours.value("calls", "region", "a") == float(ours.stdout) == 4


main()
