"""pmux compare, as users run it. Planted changes are far larger than any machine's noise."""
import json
import os
import pty
import signal
import subprocess
from pathlib import Path

from causes import users
from harness import Report, assert_in, main, pmux, refusal, run, test

LOG_A, LOG_B = "printf A >>log", "printf B >>log"


def compare(*words, before=(), **options):
    done = run(*before, "pmux", "compare", "--format", "json", *words, **options)
    result = json.loads(done.stdout)
    result["causes"] = [(cause["scope"], cause["id"]) for cause in result["causes"]
                        if cause["verdict"] == "higher"]
    return result


def elapsed(result):
    return next(row for row in result["rows"] if row["name"] == "duration_time")


@test
def it_warms_up_and_then_takes_turns_with_each_side_first_as_often():
    result = compare("-r", 6, LOG_A, LOG_B)
    log = Path("log").read_text()
    assert log[:2] == "AB" and {log[2:6], log[6:10], log[10:14]} <= {"ABBA", "BAAB"}, log
    assert elapsed(result)["runs"] == elapsed(result)["baseline_runs"] == 6
    assert result["b"]["facts"]["command"] == LOG_B


@test
def it_leads_with_the_time_and_names_the_wait():
    commands = "phases 1 1 1 1", "phases 1 1 1 400"
    lines = pmux("compare", "-r", 6, *commands).stdout.splitlines()
    assert lines[0].startswith("B is slower: elapsed time +") and "95% interval" in lines[0], lines
    causes = [line.split()[:4] for line in lines[:12]]
    assert ["wait", "back_off", "(phases,", "sleep)"] in causes, lines
    assert ["node", "Sleep_Wait"] in [cause[:2] for cause in causes], lines


@test
def it_names_the_function_of_a_renamed_program_for_any_user():
    for user in users():
        run("sh", "-c", "cp $(command -v phases) old; cp old new")
        result = compare("-r", 8, "./old 50 20 50", "./new 50 500 50", before=user)
        assert ("function", "solve") in result["causes"], result["causes"]
        [solve] = [row for row in result["rows"] if (row["id"], row["unit"]) == ("solve", "ns")]
        assert solve["module"] == "new" and solve["value"] > 5 * solve["baseline"] > 0, solve


@test
def it_stops_at_the_time_limit_but_not_before_five_pairs():
    assert elapsed(compare("--time-limit", "0.000001", "true", "true"))["runs"] == 5


@test
def the_commands_have_no_input_and_their_output_is_dropped():
    done = pmux("compare", "-r", 2, "--format", "csv", "cat >>read; echo out", "echo oops >&2",
                input="text")
    assert done.stdout.startswith("scope,") and not Path("read").read_text()
    assert done.stderr.count("oops") == 1, "the warm-up shows errors"
    assert Report(done.stdout).row("page_faults")["runs"] == "2"


@test
def gates_fail_on_a_change_and_on_a_new_failure():
    slower = ("compare", "-r", 6, "true", "sleep 0.3")
    done = pmux(*slower, "--fail-if", "elapsed > 10%", status=1)
    assert_in('FAILED "elapsed > 10%"', done.stdout)
    gate = ("compare", "-r", 2, "--fail-if", "duration_time > 1e12")
    done = pmux(*gate, "true", "test ! -e again && touch again", status=1)
    assert done.stdout.startswith("B failed with status 1.") and "FAILED" in done.stdout
    pmux(*gate, "exit 3", "exit 3")
    pmux(*gate, "exit 3", "true")
    assert_in("status 3", pmux("compare", "-r", 2, "true", "exit 3").stdout)


@test
def a_gate_gets_its_value_measured_beside_the_defaults():
    for name in ("Threads_Ready", "major-faults"):
        result = compare("-r", 2, "--fail-if", f"{name} > 1e9", "true", "true")
        assert {name, "On_CPU", "Fault_Count"} <= {row["name"] for row in result["rows"]}, name
    assert_in("Fault_Count?", refusal("compare", "-r", 2, "-o", "out", "--fail-if", "Falt_Count>1",
                                      "true", "true", status=1))


@test
def a_gate_on_functions_gets_its_event_sampled():
    result = compare("-r", 2, "--fail-if", "page_faults in function > 1e9", "true", "true")
    assert not result["failed"] and not [line for line in result["warnings"] if "sampl" in line]


@test
def mistakes_are_refused_before_the_runs():
    for words, cause in ((["true"], "two commands"), (["sleep", "1", "true"], "in quotes"),
                         ([" ", "true"], "empty"), (["-r", 0, LOG_A, LOG_B], "whole number"),
                         (["--time-limit", "soon", LOG_A, LOG_B], "seconds"),
                         (["-r", 2, "--time-limit", 2, LOG_A, LOG_B], "only one"),
                         (["--format", "svg", LOG_A, LOG_B], "markdown"),
                         (["-m", "No_Such", LOG_A, LOG_B], "No_Such"),
                         (["-o", "no/folder.md", LOG_A, LOG_B], "cannot write"),
                         (["-o", "out", "true", "./missing"], "cannot run B")):
        assert_in(cause, refusal("compare", *words))
    assert not list(Path().glob("log")) + list(Path().glob("out*"))


@test
def an_interrupt_ends_the_runs_and_leaves_the_whole_pairs():
    last = f"{LOG_B}; test $(tr -d A <log | wc -c) -lt 5 || kill -INT $PPID $$"
    result = compare("-r", 100, LOG_A, last, status=-signal.SIGINT,
                     preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert elapsed(result)["runs"] == 3 and "the runs were interrupted" in result["warnings"]


@test
def only_a_terminal_gets_a_line_of_progress():
    words = ["pmux", "compare", "-r", "3", "true", "true"]
    ours, theirs = pty.openpty()
    subprocess.run(words, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    os.close(theirs)
    shown = os.read(ours, 1 << 16).decode()
    assert "3 runs of each" in shown and shown.endswith("\033[K\r"), shown
    assert not run(*words).stderr


main()
