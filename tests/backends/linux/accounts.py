"""Programs whose accounts the kernel keeps in part, or twice and differently."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from causes import users
from harness import BUILD, Skip, assert_in, assert_near, main, pmux, refusal, run, stat, test
from planted import parse
from sanitizers import skip_if_sanitized

MS = 1e6


def cpu_time(report):
    return report.value("user_time") + report.value("system_time")


def shell_time(text):
    """The nanoseconds in what a shell's `times` prints."""
    return sum(float(word.split("m")[1][:-1]) for word in text.split()) * 1e9


def assert_right_or_marked(report, name, expected, relative, absolute=0):
    row = report.row(name)
    if row["status"] == "measured":
        assert_near(report.value(name), expected, relative, absolute)
    else:
        assert row["reason"], row


def wait_for(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


@contextlib.contextmanager
def running(*steps, threads=1):
    with subprocess.Popen(["exercise", *map(str, steps)], start_new_session=True) as target:
        try:
            wait_for(lambda: Path("ready").exists() and
                     len(os.listdir(f"/proc/{target.pid}/task")) >= threads)
            yield target.pid
        finally:
            os.killpg(target.pid, signal.SIGKILL)


@test
def a_child_of_a_parent_that_ignores_sigchld():
    report = stat("--", "env", "--ignore-signal=CHLD", "exercise", "forks", 1, "spin", 200, "copy",
                  1000000)
    assert_near(cpu_time(report), 200 * MS, 0.1)
    assert_right_or_marked(report, "IO_Written", 1000000, 0)


@test
def without_records_the_task_clock_shows_a_process_that_left_its_parent():
    report = stat("--option", "switches=off", "--", "sh", "-c",
                  "exercise orphan 0 orphan 0 spin 100 mark done; exercise await done")
    assert cpu_time(report) > 90 * MS
    assert report.value("on_cpu_time") > 90 * MS or report.row("Off_CPU")["status"] == "estimated"


@test
def without_records_threads_that_live_between_two_readings_are_noticed():
    for _ in range(5):
        report = stat("--option", "switches=off", "--", "exercise", "threads", 10, "nap", 3)
        assert report.row("blocked_time")["status"] == "estimated", report.row("blocked_time")


@test
def the_peak_of_a_process_that_ends_unread_is_right_or_marked():
    report = stat("--", "sh", "-c",
                  "exercise orphan 0 nap 100 touch 5000 mark done; exercise await done nap 30")
    assert_right_or_marked(report, "Peak_Memory", 5000 * os.sysconf("SC_PAGESIZE"), 0.1)
    with running("mark", "ready", "await", "go", "touch", 5000, "exec", 0, "mark", "over", "nap",
                 60000) as pid:
        report = stat("-p", pid, "--", "exercise", "mark", "go", "await", "over")
    assert_right_or_marked(report, "Peak_Memory", 5000 * os.sysconf("SC_PAGESIZE"), 0.1)


@test
def peak_memory_is_the_programs_own_in_later_runs():
    skip_if_sanitized("pmux's own memory is then over the program's")
    steps = ["exercise", "touch", 500, "spin", 30]
    alone = stat("--", *steps).value("Peak_Memory")
    assert_near(stat("-r", 4, "--by", "function", "--", *steps).value("Peak_Memory"), alone, 0.2)


@test
def by_thread_keeps_threads_that_start_later_in_the_total():
    with running("mark", "ready", "await", "go", "threads", 1, "serial", 1, "threads", 10, "spin",
                 10, "mark", "done", "nap", 60000) as pid:
        report = stat("-p", pid, "--by", "thread,process", "--", "exercise", "mark", "go", "await",
                      "done", "nap", 300)
    assert not [row for row in report.all("task_clock", "process") if row["status"] == "measured"]
    assert report.value("task_clock") > 50 * MS
    assert cpu_time(report) > 50 * MS
    assert report.value("task_clock", "thread", str(pid)) < 20 * MS
    assert report.row("On_CPU")["value"]


@test
def short_lived_threads_on_a_busy_cpu():
    with running("pin", 0, "mark", "ready", "spin", 60000):
        report = stat("--", "chrt", "-b", 0, "exercise", "pin", 0, "serial", 10, "threads", 4,
                      "naps", 2, "waited")
    waited = sum(map(int, report.stdout.split()))
    assert report.row("runqueue_time")["status"] == "estimated" or \
        report.value("runqueue_time") > 0.9 * waited


@test
def two_thousand_threads_are_blocked_no_longer_than_the_window():
    with running("mark", "ready", "threads", 2000, "nap", 60000, threads=2001) as pid:
        for options in ([], ["--option", "switches=off"]):
            report = stat("-p", pid, "-e", "blocked_time,duration_time", *options, "--", "sleep",
                          0.3)
            each = report.value("blocked_time") / 2001
            assert 250 * MS < each < 1.05 * report.value("duration_time")


@test
def lost_records_leave_the_kernels_cpu_time_and_show_in_the_coverage():
    report = stat("--", "sh", "-c", "kill -STOP $PPID; exercise pin 0 threads 2 yields 20000; "
                  "sleep 0.3; kill -CONT $PPID; sleep 0.1; times")
    shell = shell_time(report.stdout)
    assert_near(cpu_time(report), shell, 0.05, 40 * MS)
    row = report.row("Off_CPU")
    assert row["status"] == "estimated" and 0 < float(row["coverage"]) < 0.9, row
    assert_in("lost", row["reason"])


@test
def task_clock_has_the_time_of_exits_and_wake_ups():
    for steps in (["serial", 1500, "touch", 1], ["touch", 100000]):
        report = stat("--", "exercise", *steps)
        assert report.row("task_clock")["status"] == "measured", report.row("task_clock")
        assert_near(report.value("task_clock"), cpu_time(report), 0.05, 10 * MS)


@test
def task_clock_is_checked_without_records_and_without_other_counters():
    steps = ["--", "sh", "-c", "exercise serial 1500 touch 1; exercise touch 100000; times"]
    for options in (["-e", "task-clock"], ["-e", "task-clock", "-I", 5],
                    ["--option", "switches=off"]):
        report = stat(*options, *steps)
        shell = shell_time(report.stdout)
        # The shell cuts each of four times to a tick.
        assert 0.95 * shell < report.value("task_clock") < shell + 50 * MS, (options, shell)


def attach_to_two(user, steps, *options):
    """The report on two running shells, each of which runs `exercise` with these steps."""
    with contextlib.ExitStack() as stack:
        pids = []
        for name in "ab":
            os.mkfifo(f"{name}.go")
            os.chmod(f"{name}.go", 0o666)
            script = f": >{name}; read _ <{name}.go; exercise {steps}; : >{name}.done; read _"
            shell = stack.enter_context(
                subprocess.Popen([*user, "sh", "-c", script], stdin=subprocess.PIPE))
            stack.callback(shell.kill)
            pids.append(str(shell.pid))
            wait_for(Path(name).exists)
        done = run(*user, "pmux", "stat", "--format", "csv", "-p", ",".join(pids), *options, "--",
                   "sh", "-c", "echo >a.go; echo >b.go; exercise await a.done await b.done")
    for path in Path().glob("[ab]*"):
        path.unlink()
    return parse(done.stderr)


@test
def several_processes_are_not_counted_twice():
    skip_if_sanitized("a program then takes more faults to start")
    for user in users():
        report = attach_to_two(user, "touch 5000 spin 100")
        assert 10000 < report.value("page_faults") < 11000, report.row("page_faults")
        assert_right_or_marked(report, "task_clock", cpu_time(report), 0.05, 10 * MS)


@test
def the_threads_of_several_processes_are_not_counted_twice():
    with running("mark", "ready", "spin", 60000) as first, running("spin", 60000) as second:
        report = stat("-p", f"{first},{second}", "--by", "thread", "--", "sleep", 0.4)
    for name in ("user_time", "task_clock"):
        threads = [report.value(name, "thread", str(pid)) for pid in (first, second)]
        assert report.value(name) < sum(threads) + max(threads[1] / 2, 30 * MS), threads


@test
def another_users_process_is_counted_once_in_either_order():
    user = users()[-1]
    if "--reuid=65534" not in user:
        raise Skip("needs root")
    with running("mark", "ready", "spin", 60000) as theirs, \
            subprocess.Popen([*user, "exercise", "mark", "own", "spin", "60000"]) as own:
        try:
            wait_for(Path("own").exists)
            words = [*user, "pmux", "stat", "--format", "csv", "-p"]
            reports = [parse(run(*words, pids, "--", "sleep", 0.3).stderr)
                       for pids in (f"{own.pid},{theirs}", f"{theirs},{own.pid}")]
        finally:
            own.kill()
    for report in reports:
        assert report.value("on_cpu_time") < 1.1 * report.value("duration_time")
        assert_near(report.value("task_clock"), cpu_time(report), 0.05, 10 * MS)
        assert report.row("page_faults")["status"] == "measured"
        assert report.row("read_bytes")["status"] == "unavailable"


@test
def the_task_clock_of_several_processes_has_their_threads_exits():
    for user in users():
        report = attach_to_two(user, "serial 1500 touch 1")
        assert_right_or_marked(report, "task_clock", cpu_time(report), 0.05, 10 * MS)
        assert report.value("task_clock") > 0.9 * cpu_time(report) - 10 * MS


@test
def a_set_user_id_child_is_counted_and_marked():
    user = users()[-1]
    mount = run("findmnt", "-no", "OPTIONS", "-T", ".").stdout
    if "--reuid=65534" not in user or "nosuid" in mount:
        raise Skip("needs root, and a folder that allows set-user-ID programs")
    shutil.copy(BUILD / "tests/bin/exercise", "other")
    os.chown("other", 65533, 65533)
    os.chmod("other", 0o4755)
    for switches, marked in (("on", ["task_clock", "On_CPU", "Blocked"]), ("off", ["task_clock"])):
        report = parse(run(*user, "pmux", "stat", "--format", "csv", "--option",
                           f"switches={switches}", "--", "sh", "-c",
                           "./other spin 100 touch 2000; exit").stderr)
        assert cpu_time(report) > 95 * MS and report.value("task_clock") > 95 * MS
        assert report.value("page_faults") > 2000
        for name in marked:
            assert_in("set-user-ID", report.row(name)["reason"])


@test
def the_workers_of_a_server_are_named_or_included():
    with running("forks", 2, "mark", "ready", "spin", 60000) as pid:
        wait_for(lambda: len(Path(f"/proc/{pid}/task/{pid}/children").read_text().split()) == 2)
        text = pmux("stat", "-p", pid, "--", "sleep", 0.05).stderr
        report = stat("-p", pid, "--children", "--", "sleep", 0.3)
    assert_in("2 child processes", text)
    assert_in("--children", text)
    assert report.value("Off_CPU") < 5
    assert_near(cpu_time(report), report.value("task_clock"), 0.1, 20 * MS)
    assert_in("-p", refusal("stat", "--children", "--", "true"))


@test
def faults_in_system_calls_count_without_privilege():
    words = ["pmux", "stat", "--format", "csv", "--", "dd", "if=/dev/zero", "of=/dev/null",
             "bs=1M", "count=1", "status=none"]
    counts = [parse(run(*user, *words).stderr).value("Fault_Count") for user in users()]
    assert min(counts) > 256, counts


@test
def without_privilege_an_orphans_faults_add_to_those_in_system_calls():
    script = ("dd if=/dev/zero of=/dev/null bs=16M count=1 status=none; sleep 0.3; "
              "exercise orphan 0 touch 2000 mark done; exercise await done")
    words = [*users()[-1], "pmux", "stat", "--format", "csv", "-e", "page-faults", "-I", 100, "--",
             "sh", "-c"]
    first, both = (parse(run(*words, each).stderr).value("page-faults")
                   for each in (script.split(";")[0], script))
    assert both > first + 2000, (first, both)


@test
def events_alone_are_checked_though_an_earlier_child_is_reaped():
    script = ("exercise await go & : >ready; wait; exercise serial 1500 touch 1; times >used; "
              ": >done; read _")
    with subprocess.Popen(["sh", "-c", script], stdin=subprocess.PIPE) as shell:
        wait_for(Path("ready").exists)
        report = stat("-p", shell.pid, "-e", "task-clock", "--", "exercise", "mark", "go", "await",
                      "done")
    used = shell_time(Path("used").read_text())
    assert report.value("task-clock") > 0.95 * used - 30 * MS, used


@test
def values_say_what_they_cover():
    text = pmux("stat", "--", "sh", "-c", "exercise touch 10; exit").stderr
    assert_in("largest process", text)
    assert_in("not send", text)


@test
def the_cost_of_following_switches_is_told_with_its_remedy():
    steps = ["--", "exercise", "pin", 0, "threads", 2, "yields", 30000]
    said = pmux("stat", *steps).stderr
    assert_in("--option switches=off", said)
    assert "set-user-ID" not in said, said
    assert "switches=off" not in pmux("stat", "--option", "switches=off", *steps).stderr
    assert "switches=off" not in pmux("stat", "--", "exercise", "spin", 20, "naps", 20).stderr


main()
