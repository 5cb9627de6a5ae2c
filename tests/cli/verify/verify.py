"""`pmux verify`. The guests of scripts/test-arm64 and scripts/test-x86 run it on real drivers."""
import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import machines
from harness import BUILD, assert_in, main, need, parse, pmux, refusal, report, run, test, write

EXACT = ["page-faults", "breakpoints", "written-bytes", "switches"]
WITNESS = {"PMUX_BACKEND_PATH": f"{BUILD}/tests/lib/verify"}


def verify(*words, **options):
    return parse(pmux("verify", "--format", "csv", *words, **options).stdout)


def verdicts(rows):
    return {row["check"]: row["verdict"] for row in rows}


def witness(metrics, *checks, status):
    write("effects.yaml", json.dumps({"metrics": metrics}))
    return verify("-b", "witness", "-c", "effects.yaml", *checks, env=WITNESS, status=status)


def effect(name, workload, rise, **keys):
    return {"name": name, "expr": f"3 + {rise} * in_{workload} / reads", **keys}


@test
def a_machine_without_a_pmu_passes_the_exact_counts_and_skips_the_rest():
    # A time can be off on a busy machine, so its verdict is held to its own figures.
    done = pmux("verify", "--format", "csv", "-b", "linux", status=None)
    rows = {row["check"]: row for row in parse(done.stdout)}
    assert done.stdout.startswith("check,backend,device,expected,got,verdict,")
    assert [rows[check]["verdict"] for check in EXACT] == ["pass"] * 4, done.stdout
    assert (rows["breakpoints"]["expected"], rows["breakpoints"]["got"]) == ("2000", "2000")
    for row in (rows["cpu-time"], rows["sleep"]):
        ratio = float(row["got"]) / float(row["expected"])
        assert ratio > 0.5 and (row["verdict"] == "pass") == (abs(ratio - 1) <= 0.1), row
    assert done.returncode == ("fail" in verdicts(rows.values()).values())
    skipped = [row for row in rows.values() if row["verdict"] == "skip"]
    assert len(skipped) == 12 and all("CPU counters" in row["reason"] for row in skipped)
    assert not any(row["got"] for row in skipped)


@test
def an_ordinary_user_passes_too():
    need(os.geteuid() == 0 and shutil.which("setpriv"), "root and setpriv")
    for part in ("bin", "lib", "share"):
        shutil.copytree(BUILD / part, part, ignore=shutil.ignore_patterns("*.a", "CMakeFiles"))
    os.chmod(".", 0o755)
    done = run("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "bin/pmux", "verify",
               "--format", "csv", *EXACT)
    assert list(verdicts(parse(done.stdout)).values()).count("pass") >= 3, done.stdout


@test
def a_wrong_count_fails_and_exits_1():
    # The workload then keeps its page, and 20,000 faults become one.
    write("keep.c", "int madvise(void *a, unsigned long n, int how) { return 0; }")
    run("cc", "-shared", "-fPIC", "-o", "keep.so", "keep.c")
    environment = {"LD_PRELOAD": f"{Path.cwd()}/keep.so",
                   "ASAN_OPTIONS": "verify_asan_link_order=0"}
    done = pmux("verify", "page-faults", "written-bytes", env=environment, status=1)
    assert_in("fail  page-faults", done.stdout)
    assert_in("1 passed, 1 failed, 0 skipped", done.stdout)


@test
def each_cause_must_move_its_own_counter_and_node():
    metrics = [effect("Branch_MPKI", "guess", 90), effect("Bad_Speculation", "guess", 20),
               effect("L2_Cache_MPKI", "chase", 330), effect("Memory_Bound", "chase", 90),
               effect("CPI", "divide", 9), effect("Backend_Bound", "divide", 90),
               effect("L1I_Cache_MPKI", "sprawl", 250), effect("Frontend_Bound", "sprawl", 90)]
    rows = [row for row in witness(metrics, status=0) if row["verdict"] != "skip"]
    assert [row["verdict"] for row in rows] == ["pass"] * 8, rows
    assert [row["name"] for row in rows] == [metric["name"] for metric in metrics]
    assert (rows[0]["expected"], rows[0]["got"], rows[0]["device"]) == ("33", "93", "cpu")


@test
def a_node_that_stands_still_or_is_suspect_fails_and_a_missing_one_is_skipped():
    metrics = [effect("Core_Bound", "guess", 90), effect("Backend_Bound", "divide", 90),
               effect("Memory_Bound", "chase", 90),
               effect("Frontend_Bound", "sprawl", 200, range=[0, 100])]
    rows = witness(metrics, "mispredict-node", "divide-node", "large-code-node", status=1)
    assert [row["verdict"] for row in rows] == ["skip", "fail", "fail"], rows
    assert_in("Bad_Speculation", rows[0]["reason"])
    assert (rows[1]["name"], rows[1]["got"]) == ("Core_Bound", "3")
    assert rows[2]["reason"]
    (row,) = witness(metrics[:2], "divide-node", status=0)
    assert (row["name"], row["verdict"]) == ("Backend_Bound", "pass")


@test
def a_gpu_gets_a_pointer_to_its_own_check():
    machine = machines.lay_out("root", {"dev/kfd": ""})
    (row,) = verify("-b", "linux", "gpu", env=machine)
    assert (row["backend"], row["verdict"]) == ("amdgpu", "skip")
    assert_in("scripts/check-amdgpu", row["reason"])


@test
def mistakes_exit_2_with_the_cause():
    assert_in("did you mean 'instructions'", refusal("verify", "instruction"))
    assert_in("nowhere", refusal("verify", "--save", "nowhere/m.pmux"))
    assert_in("overwritten", refusal("verify", "--save", "m", "-o", "m"))
    assert verdicts(verify("Written_Bytes")) == {"written-bytes": "pass"}


@test
def an_interruption_keeps_the_earlier_file():
    write("m.pmux", "earlier")
    with subprocess.Popen(["pmux", "verify", "--save", "m.pmux", "sleep"],
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as verifier:
        children = Path(f"/proc/{verifier.pid}/task/{verifier.pid}/children")
        while verifier.poll() is None and not children.read_text():
            os.sched_yield()
        verifier.send_signal(signal.SIGINT)
        errors = verifier.communicate()[1]
    need(verifier.returncode != 0, "a signal to arrive within half a second")
    assert (verifier.returncode, Path("m.pmux").read_text()) == (2, "earlier"), errors
    assert_in("interrupted", errors)


@test
def a_saved_run_names_nobody_and_becomes_a_recorded_machine():
    need((BUILD / "tests/lib/arm64_simulated_pmu.so").exists(), "the simulated Arm PMU")
    need(len(os.sched_getaffinity(0)) > 1, "two CPUs")
    little, big = sorted(os.sched_getaffinity(0))[:2]
    codes = [0x03, 0x04, 0x08, 0x11, 0x23, 0x24]
    machine = machines.lay_out("root", {
        "sys/devices/system/cpu/online": f"{little},{big}",
        "proc/cpuinfo": "processor\t: 0\nCPU part\t: 0xd05\nSerial\t\t: 0123abcd",
        **machines.arm_pmu("armv8_cortex_a55", 1000, [little], 0x412FD050, codes),
        **machines.arm_pmu("armv8_cortex_a76", 1001, [big], 0x414FD0B0, codes)})
    driver = machines.arm_driver(little, big)
    write("ada-lovelace/pmux/mine.yaml", "metrics: [{name: Mine, expr: 1}]")
    rows = verify("-b", "arm64,linux", "--save", "m.pmux", "breakpoints", "divide-node", status=1,
                  env={**machine, **driver, "XDG_DATA_HOME": f"{Path.cwd()}/ada-lovelace"})
    # Each kind of core had the workload to itself, and this PMU counts no stalls.
    assert [(row["device"], row["got"]) for row in rows] == [
        ("breakpoint", "2000"), ("armv8_cortex_a55", "0"), ("armv8_cortex_a76", "0")]

    saved = Path("m.pmux").read_bytes()
    for secret in ("ada-lovelace", "0123abcd", str(BUILD), str(Path.cwd())):
        assert secret.encode() not in saved, secret
    values = {value for (value,) in machines.query("m.pmux", "SELECT value FROM facts")}
    assert not values & {socket.gethostname(), getpass.getuser()}
    assert set(machines.query("m.pmux", "SELECT host FROM parts")) == {(None,)}

    recorded = machines.unpack("m.pmux", "recorded")
    for words in (["plan", "-l", "3"], ["list"]):
        assert (pmux(*words, "-b", "arm64", env={**recorded, **driver}).stdout ==
                pmux(*words, "-b", "arm64", env={**machine, **driver}).stdout)
    plan = parse(pmux("plan", "-b", "arm64", "-m", "Backend_Bound", "--format", "csv",
                      env={**recorded, **driver}).stdout)
    counted = machines.query("m.pmux", "SELECT DISTINCT device, name, group_id FROM counts")
    planned = {(row["device"], row["name"], int(row["group"])) for row in plan}
    assert planned and planned <= set(counted)
    assert ("0x414fd0b0",) in machines.query("m.pmux", "SELECT id FROM devices")
    ranks = report("--by", "rank", "m.pmux")
    assert ranks.value("mem:0x20000000/8:w:u", "rank", "1-breakpoints") == 2000


main()
