"""What a third party can do: the examples, roles, defaults, and checks of recordings."""
import os
import re
import shutil
import sys
from pathlib import Path

from harness import (BUILD, SOURCE, assert_in, main, need, parse, pmux, refusal, report, run, stat,
                     test, write)
from sanitizers import skip_if_sanitized

HOST, ACCELERATOR = "1", "2"
LAUNCHER = [sys.executable, "-c", """
import os, time
with open(os.environ["LAUNCH_LOG"], "a") as log:
    now = time.monotonic_ns()
    log.write(f"{now - 3000} {now - 2000} scale\\n{now - 500} {now} scale\\n")
"""]


def install():
    shutil.copytree(BUILD / "tests/modules", "modules")
    for path in (Path("modules"), *Path("modules").iterdir()):
        path.chmod(0o755)
    os.environ["PMUX_BACKEND_PATH"] = os.environ["PMUX_PLUGIN_PATH"] = os.path.abspath("modules")


def check(name, *command, flaw="", status=0):
    done = pmux("check-backend", "--format", "csv", name, "--", *command, status=status,
                env={"MOCK_FLAW": flaw})
    return {row["check"]: (row["result"], row["detail"]) for row in parse(done.stdout)}


@test
def the_tracing_example_gives_kernels_beside_the_hosts_counts():
    install()
    ours = stat("-b", "launches", "-r", 2, "--", *LAUNCHER)
    assert (ours.value("calls", "kernel", "scale"), ours.value("total_ns", "kernel")) == (2, 1500)
    assert ours.value("Host_Bound") > 99 and ours.value("page_faults") > 0
    assert check("modules/launches.so", *LAUNCHER)["trace"] == ("passed", "")
    assert_in("recorded nothing", check("modules/launches.so")["trace"][1])
    assert_in("status 127", check("modules/launches.so", "no-such-command")["trace"][1])


@test
def a_backends_counter_keeps_a_name_that_pmux_took_later():
    install()
    write("mine.yaml", "metrics: [{name: Twice, expr: 2 * off_cpu_time}, wall_time]")
    for backends in ("mock,linux", "linux,mock"):
        live = stat("-b", backends, "-c", "mine.yaml", "-e", "off_cpu_time", "--save", "run.pmux",
                    "sleep", "0.1", env={"MOCK_ALIAS": "off_cpu_time"})
        for ours in (live, report("run.pmux")):
            assert (ours.value("off_cpu_time"), ours.value("Twice")) == (42, 84)
            assert ours.value("builtin:off_cpu_time") > 1e6 and ours.value("Off_CPU") > 0.1


@test
def the_sampling_example_finds_a_sleep():
    install()
    ours = stat("-b", "wchan", "-e", "polls", "--by", "function", "--", "sleep", "0.3")
    assert any("sleep" in row["id"] and row["detail"] == "[kernel]"
               for row in ours.all("samples", "function")), ours.rows
    assert "warning" not in ours.notes
    assert_in("--by function", stat("-b", "wchan", "-e", "polls", "true").row("polls")["reason"])
    assert check("modules/wchan.so", "sleep", "0.1")["sample"] == ("passed", "")


@test
def the_importing_example_reads_a_build():
    install()
    log = "# ninja log v5\n0\t250\t17\tsrc/a.o\tf00d\n3\t40\t17\tb.o\tbeef\n9\t59\t18\tb.o\tbeef\n"
    ours = report(write(".ninja_log", log))
    assert ours.value("total_ns", "region", "src\\/a.o") == 250e6
    assert [ours.value(name, "region", "b.o") for name in ("calls", "total_ns")] == [2, 87e6]
    assert_in(".ninja_log:5: not a step", refusal("report", write(".ninja_log", log + "7\t2\n")))


@test
def a_tracing_backend_is_an_accelerators_unless_it_says_otherwise():
    install()
    for role, is_accelerator in (("0", True), (ACCELERATOR, True), (HOST, False)):
        listed = pmux("list", "-b", "recorder", "--format", "csv", env={"MOCK_ROLE": role}).stdout
        assert ("Kernel_Bound" in listed) == is_accelerator, role
        assert_in("page-faults", listed)


def is_default(name="mock", **options):
    done = pmux("list", "--format", "csv", **options)
    return name in {row["source"] for row in parse(done.stdout)}, done.stderr


@test
def a_file_beside_a_backend_makes_it_a_default():
    install()
    example = (SOURCE / "examples/tracing/launches.default.yaml").read_text()
    assert not is_default()[0]
    for text, expected in (("", True), ("# only a comment\n", True),
                           ("paths: [/no/such, /proc/stat]", True), ("paths: [/no/such]", False),
                           (f"\ufeffArch: {os.uname().machine}\r\n", True), ("arch: vax", False),
                           ("models: gpu", False),
                           (example, False)):
        write("modules/mock.default.yaml", text)
        assert is_default() == (expected, ""), text
    write("modules/mock.default.yaml", "")
    write("modules/mock.yaml", "metrics: [{name: Beats, expr: ticks, groups: [default]}]")
    ours = stat("--", "true")
    assert ours.value("Beats") == 42 and ours.value("page_faults") > 0
    assert not stat("-b", "linux", "--", "true").all("Beats")


@test
def a_faulty_file_of_a_package_stops_nothing():
    install()
    for text, words in (("path: /dev/x", "1:1: unknown key 'path'"), ("paths: /proc", "a list"),
                        ("models: tpu", "cpu or gpu"), ("- mock", "expected keys"),
                        ("name: other", "is for 'mock'"), ("paths: [", "mock.default.yaml:")):
        write("modules/mock.default.yaml", text)
        found, said = is_default()
        assert not found and words in said and "ignored" in said, (text, said)


@test
def the_default_backend_names_what_a_capture_lacks():
    write("mine.yaml", "metrics: [{name: Twice, expr: 2 * page_faults}]")
    ours = report("-c", "mine.yaml", write("perf.csv", "5,,other,1000,100.00,,\n"))
    assert ours.row("Twice")["status"] == "unavailable"


@test
def each_breach_in_a_recording_is_named():
    install()
    both = ("trace", "sample")
    assert [check("modules/recorder.so", "true")[name] for name in both] == [("passed", "")] * 2
    assert check("modules/recorder.so", "true", flaw="idle")["sample"][0] == "skipped"
    for flaw, names, words in (
            ("no_size", both, "size"), ("run", both, "`run`"), ("clock", both, "CLOCK_MONOTONIC"),
            ("backwards", both, "ends before"), ("series", both, "never declared"),
            ("reading_stride", both, "stride"), ("frame_stride", both, "stride"),
            ("no_reason", both, "no reason"), ("swallows", both, "sink's failure"),
            ("silent", both, "a message"), ("needs_launch", ["trace"], "crashed"),
            ("straggles", ["trace"], "after `end`"), ("no_name", ["trace"], "name"),
            ("no_period", ["sample"], "period"), ("reserved", ["list"], "reserved"),
            ("some_set_calls", ["table"], "lacks 'create'"),
            ("does_nothing", ["table"], "lacks 'create'"),
            ("some_counter_calls", ["table"], "lacks 'list'")):
        results = check("modules/recorder.so", "true", flaw=flaw, status=1)
        for name in names:
            result, detail = results[name]
            assert result == "FAILED" and words in detail, (flaw, name, detail)


@test
def the_built_in_sampler_passes():
    results = check(BUILD / "lib/pmux/backends/linux.so")
    assert results["sample"] == results["wait"] == ("passed", ""), results


@test
def the_built_in_tracer_passes():
    skip_if_sanitized("pocl's compiler leaks")
    driver = Path("/etc/OpenCL/vendors/pocl.icd")
    need(driver.exists() and shutil.which("opencl_work"), "pocl")
    env = {"OCL_ICD_VENDORS": str(driver), "POCL_CACHE_DIR": f"{BUILD}/tests/pocl",
           "LD_LIBRARY_PATH": str(next(Path("/usr/lib").glob("*/libOpenCL.so.1")).parent)}
    command = ("opencl_work", "launch", "3")
    run(*command, env=env)  # compiles the kernel
    said = pmux("check-backend", BUILD / "lib/pmux/backends/opencl.so", "--", *command, env=env)
    assert re.search(r"trace +passed", said.stdout), said.stdout


@test
def no_public_struct_ends_in_padding():
    """A later member would lie there, inside the size of a module that never set it."""
    def padded(more):
        headers = "".join(f"#include <pmux/{name}.h>\n" for name in ("backend", "plugin", "pmux"))
        said = run("cc", "-xc", "-Wpadded", "-fsyntax-only", f"-I{SOURCE}/core/include", "-",
                   input=headers + more).stderr
        return re.findall(".*padding (?:struct size|size of).*", said)
    assert padded("") == []
    assert padded("struct s { void *p; int i; } s;")


main()
