"""`pmux why` on programs with one planted cause, and on rules of a user's own."""
import json
import re
import shutil
import subprocess
from pathlib import Path

from causes import CAUSES, run_planted, take_precedence, users
from harness import BUILD, assert_in, main, need, pmux, refusal, run, stat, test, write
from said import check, opening


@test
def each_cause_is_named_with_its_function():
    take_precedence()
    for cause in CAUSES:
        check(users()[-1], cause, "crowded")


@test
def waiters_behind_a_running_holder_are_poor_parallelism():
    take_precedence()
    said = opening(run_planted(["pmux", "why"], "contention"))
    assert re.search(r"User_Code took .*Parallelism is poor.* is in take_turns", said), said
    assert "Parallelism" not in run_planted(["pmux", "why"], "user", "crowded")


@test
def page_faults_are_placed_by_their_own_samples():
    take_precedence()
    said = opening(run_planted([*users()[-1], "pmux", "why"], "faults"))
    assert re.search(r"Also: It took [\d,]+ page faults[^%]*% of it is in fault_pages", said), said


@test
def a_kernel_that_cannot_be_sampled_is_no_dead_end():
    take_precedence()
    command = ["dd", "if=/dev/zero", "of=/dev/null", "bs=4M", "count=1000", "status=none"]
    rarely = ["--option", "sample.period=9000000000"]
    said = opening(pmux("why", *rarely, "--", *command).stderr)
    assert re.search(r"Kernel_Code took .*a longer run, or the privilege", said), said


@test
def rules_that_find_nothing_are_not_in_the_evidence():
    take_precedence()
    quiet = pmux("why", "--save", "run.pmux", "--", "planted", "user", 200).stderr
    assert "Brief_Run" not in quiet and "Fault_Rate" not in quiet, quiet
    assert_in("Brief_Run", pmux("report", "--unfold", "run.pmux").stdout)
    assert_in("Fault_Rate", run_planted(["pmux", "why"], "faults"))


@test
def waits_for_many_files_are_not_pinned_on_one():
    script = "for name in a b c d; do flock $name flock -w 0.1 $name true; done; true"
    rows = stat("--by", "wait", "--", "sh", "-c", script).all("total_ns", "wait")
    objects = [row["object"] for row in rows if row["detail"] == "lock"]
    assert objects and objects[0].startswith("several, such as /"), rows


@test
def of_several_programs_the_busiest_is_named():
    take_precedence()
    # The shell counts for some milliseconds, or it might get no sample at all.
    script = "i=0; while [ $i -lt 6000 ]; do i=$((i + 1)); done; planted user 600; exit"
    said = opening(pmux("why", "--", "sh", "-c", script).stderr)
    assert re.search(r"The program planted has (9\d|100)% of the CPU time", said), said


@test
def where_no_cause_stands_out_it_says_so():
    take_precedence()
    said = pmux("why", "--", "sh", "-c", "planted user 300; planted sleep 300").stderr
    for part in ("No single cause stands out", "is in compute", "is in take_naps"):
        assert_in(part, opening(said))


@test
def the_findings_are_in_the_json_the_profile_and_on_stderr():
    take_precedence()
    said = run_planted(["pmux", "why", "-o", "why.json", "--save", "why.pmux"], "sleep")
    findings = json.loads(Path("why.json").read_text())["findings"]
    assert [finding["kind"] for finding in findings] == ["cause", "place", "advice"]
    assert re.search(r"take_naps \(planted.c:\d+\), called from", findings[1]["text"]), findings
    assert_in(findings[0]["text"], opening(said))
    assert json.loads(pmux("report", "why.pmux", "--format", "json").stdout)["findings"] == findings
    assert "findings" not in json.loads(pmux("stat", "--format", "json", "true").stderr)


@test
def it_watches_a_running_process():
    take_precedence()
    with subprocess.Popen(["planted", "user", "60000"]) as process:
        try:
            said = pmux("why", "-p", process.pid, "--", "sleep", "0.4").stderr
        finally:
            process.kill()
    assert re.search(r"User_Code took .* is in compute", opening(said)), said


@test
def it_keeps_the_commands_status_and_needs_a_target():
    pmux("why", "--", "sh", "-c", "exit 7", status=7)
    assert_in("give a command", refusal("why"))


@test
def a_third_partys_rules_and_trees_join_in():
    take_precedence()
    rules = write("mine.yaml", """
trees: [{name: naps, explains: Sleep_Wait}]
metrics:
  - {name: Short_Naps, expr: 80, unit: '%', tree: naps, description: Naps were short, advice: Nap}
  - {name: Dozing, expr: Sleep_Wait / 100, threshold: 0.5, where: wait/sleep,
     finding: 'It dozed for {Off_CPU} of the time', advice: Drink coffee.}
  - {name: Never, expr: 1, threshold: 2, finding: Unsaid}
""")
    said = " ".join(run_planted(["pmux", "why", "-c", rules], "sleep").split())
    assert_in("Short_Naps is the bottleneck, at 80.0%: naps were short.", said)
    assert re.search(r"Also: It dozed for [\d.]+% of the time. \d+% of it is in take_naps", said)
    assert_in("Try: Nap Try: Drink coffee.", said)
    assert "Unsaid" not in said
    wrong = write("wrong.yaml", "metrics:\n  - {name: A, expr: 1, where: nowhere}\n")
    assert_in("wrong.yaml:2", refusal("why", "-c", wrong, "true"))


def on_pocl(*words):
    pocl = Path("/etc/OpenCL/vendors/pocl.icd")
    need(pocl.exists() and shutil.which("opencl_work"), "pocl")
    loader = next(Path("/usr/lib").glob("*/libOpenCL.so.1"))
    env = {"OCL_ICD_VENDORS": str(pocl), "LD_LIBRARY_PATH": str(loader.parent),
           "POCL_CACHE_DIR": f"{BUILD}/tests/pocl"}
    run("opencl_work", "launch", "1", env=env)  # compiles the kernel
    return pmux("why", "-b", "opencl", *words, env=env).stderr


@test
def with_an_accelerator_it_starts_from_elapsed():
    said = opening(on_pocl("--", "opencl_work", "launch", "1", "kernels", "900"))
    assert re.search(r"Kernel_Bound took .* is in the kernel advance", said), said


@test
def an_idle_accelerator_has_its_own_advice_and_its_windows_time():
    on_pocl("--save", "run.pmux", "--", "sh", "-c", "sleep 0.7; opencl_work launch 1")
    window = ("--window", "0.5:0.6")
    said = " ".join(pmux("report", *window, "run.pmux").stdout.split())
    assert_in("Host_Work took 100.0 ms, 100.0% of the 100.0 ms covered", said)
    assert re.search(r"Try: Prepare the next step.*Try: ", said), said
    on_pocl("--save", "busy.pmux", "--", "opencl_work", "launch", "1", "kernels", "900")
    compared = pmux("diff", *window, "run.pmux", "busy.pmux").stdout
    assert re.search(r"node +Host_(Work|Bound) +100.0 ms ", compared), compared


main()
