"""The tree wall_time, and the waits behind it."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

from causes import CAUSES, SETTINGS, run_planted, slow_server, take_precedence, users
from harness import (BUILD, SOURCE, Skip, assert_in, assert_near, main, need_program, pmux,
                     refusal, report, run, stat, test, write)
from planted import check_cause, parse, stat_planted, undisturbed, verdict


def waited(result, function):
    return result.value("total_ns", "wait", function)


@test
def each_cause_beside_idle_threads_and_in_one_other_setting():
    everyone = users()
    for number, cause in enumerate(CAUSES):
        check_cause(everyone[-1], cause, "crowded")
        check_cause(everyone[0], cause, SETTINGS[(number % 3 + 2) % 4])


@test
def causes_are_found_without_records_of_switches():
    for cause in ("user", "sleep", "socket"):
        check_cause(["refuse_perf"], cause, "crowded")
    check_cause([], "lock", "sh", "--option", "switches=off")
    assert_in("on or off",
              refusal("stat", "-b", "linux", "--option", "switches=no", "--", "true", status=125))


@test
def contention_whose_holder_runs_is_on_cpu():
    result = stat_planted([], "contention", "alone", "--by", "wait")
    assert verdict(result) == ["On_CPU", "User_Code"]
    assert result.row("total_ns", "wait", "take_turns")["detail"] == "lock"
    assert waited(result, "take_turns") > 2 * result.value("on_cpu_time")


@test
def naps_are_told_apart_without_root_or_frame_pointers():
    result = stat_planted(users()[-1], "naps", "crowded", "--by", "wait", ms=1000)
    for function, expected in (("nap_long", 750e6), ("nap_short", 250e6)):
        assert_near(waited(result, function), expected, 0.1)
        assert_near(result.value("critical_ns", "wait", function), expected, 0.1)
        assert_near(result.value("calls", "wait", function), 25, 0.1)
    # As they start, the workers may queue for their mutex.
    assert sum(int(row["value"]) for row in result.all("total_ns", "wait", "stay_idle")) < 50e6
    assert sum(int(row["value"]) for row in result.all("calls", "wait", "[idle]")) == 8


@test
def a_worker_that_is_slow_to_exit_after_the_first_thread_was_still_idle():
    result = stat("--by", "wait", "--", "planted", "leave", 600)
    assert result.value("calls", "wait", "[idle]") == 1


@test
def idle_workers_stay_idle_when_an_interval_ends_as_they_exit():
    for _ in range(3):
        result = stat("--by", "wait", "-I", 1, "--", "planted", "crowded", "naps", 600)
        assert sum(int(row["value"]) for row in result.all("calls", "wait", "[idle]")) == 8


@test
def waits_have_stacks_and_go_with_samples():
    pmux("stat", "-g", "--by", "wait,function", "--save", "run.pmux", "--", "sh", "-c",
         "planted naps 200; planted user 100")
    result = report("--by", "wait,function", "run.pmux")
    assert waited(result, "nap_long") > 100e6
    assert result.all("samples", "function", "compute")
    assert_in("main;nap_twice;nap_long", pmux("report", "--format", "folded", "--by", "wait",
                                              "run.pmux").stdout)


@test
def waits_leave_out_the_warm_up():
    result = stat("--by", "wait", "--delay", 300, "--", "sleep", 0.5)
    assert 0 < sum(int(row["value"]) for row in result.all("total_ns", "wait")) < \
        1.05 * sum(result.value(f"{name}_time") for name in ("on_cpu", "starved", "off_cpu")) + 1e7


@test
def a_wait_names_its_socket_and_its_file():
    words = ["pmux", "stat", "--by", "wait"]
    assert_in("127.0.0.1:", run_planted(words, "socket", ms=100))
    assert_in("/held", run_planted(words, "lock", ms=100))


@test
def a_pipe_within_the_command_is_not_the_cause():
    result = undisturbed(lambda: stat("--", "sh", "-c", "sleep 0.3 | cat | cat"))
    assert verdict(result) == ["Off_CPU", "Sleep_Wait"]


@test
def each_interval_has_its_own_verdict():
    def measure():
        return parse(run_planted(["pmux", "stat", "--format", "csv", "-I", "100"], "lock",
                                 "crowded", 600))

    shares = [float(row["value"]) for row in undisturbed(measure).all("Lock_Wait", "interval")]
    assert sum(share > 80 for share in shares) >= 4, shares


@test
def a_running_process_has_the_tree():
    for user in users():
        with subprocess.Popen([*user, "planted", "crowded", "sleep", "60000"]) as target:
            time.sleep(0.1)
            try:
                result = undisturbed(lambda user=user, pid=target.pid: parse(
                    run(*user, "pmux", "stat", "--format", "csv", "-p", pid, "--", "sleep",
                        0.3).stderr))
            finally:
                target.kill()
        assert verdict(result) == ["Off_CPU", "Sleep_Wait"]
        assert result.value("Sleep_Wait") > 80


@contextlib.contextmanager
def cgroup_with_a_fifth_of_a_cpu():
    """It has the greatest weight, so that other load does not keep it from using that up."""
    versions = {"/sys/fs/cgroup/cpu": {"cpu.cfs_quota_us": "20000", "cpu.shares": "262144"},
                "/sys/fs/cgroup": {"cpu.max": "20000 100000", "cpu.weight": "10000"}}
    for parent, settings in versions.items():
        folder = Path(parent, f"pmux-test-{os.getpid()}")
        try:
            folder.mkdir()
        except OSError:
            continue
        try:
            if all((folder / name).exists() for name in settings):
                for name, value in settings.items():
                    (folder / name).write_text(value)
                yield folder
                return
        finally:
            folder.rmdir()
    raise Skip("needs a cgroup of its own, with the cpu controller")


@test
def a_quota_is_told_from_other_load():
    with cgroup_with_a_fifth_of_a_cpu() as folder:
        result = stat("--", "sh", "-c", f"echo $$ > {folder}/cgroup.procs; exec planted user 150")
    assert verdict(result) == ["CPU_Starved", "CPU_Quota"]
    assert result.value("CPU_Quota") > 50


@test
def threads_beyond_the_cpus_are_told_from_other_load():
    pin = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    with subprocess.Popen([*pin, "planted", "starved", "60000"]) as rival:
        try:
            result = stat("-m", "wall_time,system", "--", *pin, "nice", "-n", "14", "exercise",
                          "threads", "6", "spin", "15")
        finally:
            rival.kill()
    assert verdict(result) == ["CPU_Starved", "Excess_Threads"]
    assert result.value("Threads_Ready") > 2


@test
def curl_waits_for_its_socket():
    need_program("curl")

    def measure():
        with contextlib.ExitStack() as stack:
            port = slow_server(stack, b"HTTP/1.1 204 No Content\r\n\r\n", 0.6)
            return stat("--", "curl", "-q", "-s", "--noproxy", "*", f"http://127.0.0.1:{port}/")

    assert verdict(undisturbed(measure)) == ["Off_CPU", "Socket_Wait"]


@test
def the_text_leads_with_one_verdict_that_states_the_elapsed_time():
    take_precedence()
    text = pmux("stat", "--", "sleep", "0.3").stderr
    assert text.index("Wall time") < text.index("Thread time")
    assert_in("ms elapsed: It slept", text)
    assert text.count("Try:") == 1
    assert sum("PMU" in line for line in text.splitlines()) <= 1


@test
def a_region_has_the_first_level():
    write("nap.c", '#include <pmux/pmux.h>\n#include <unistd.h>\n'
          'int main(void) { pmux_begin("nap"); usleep(200000); pmux_end("nap"); }\n')
    need_program("cc")
    run("cc", f"-I{SOURCE}/core/include", "nap.c", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib",
        "-lpmux", "-o", "nap")
    result = undisturbed(lambda: stat("--", "./nap"))
    assert result.value("Off_CPU", "region", "nap") > 80
    assert result.bottlenecks("region", "nap")[0] == "Off_CPU"


main()
