"""What `pmux stat` does with signals, and with a profile that cannot be saved."""
import os
import signal
import subprocess

from harness import Report, assert_in, main, run, test

STAT = ["pmux", "stat", "-b", "linux", "-e", "page-faults", "--format", "csv"]
PASSED_ON = [signal.SIGUSR1, signal.SIGUSR2, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT,
             signal.SIGALRM, signal.SIGPWR, signal.SIGRTMIN + 3]
WAITS = "ulimit -c 0; echo; exec sleep 60"


def start(*words):
    """Returns once the command has printed a line."""
    def as_at_a_prompt():
        for number in (signal.SIGINT, *PASSED_ON):
            signal.signal(number, signal.SIG_DFL)

    process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                               stderr=subprocess.PIPE, start_new_session=True,
                               preexec_fn=as_at_a_prompt)
    process.stdout.readline()
    return process


def finish(process):
    out, err = process.communicate(timeout=50)
    assert Report(err[err.index("scope,"):]).value("page-faults") > 0
    return process.returncode, out


@test
def a_signal_that_kills_the_command_gives_its_status_and_a_report():
    for number in PASSED_ON:
        process = start(*STAT, "--", "sh", "-c", WAITS)
        process.send_signal(number)
        assert finish(process)[0] == 128 + number, number


@test
def a_signal_that_the_command_takes_does_not_end_the_runs():
    script = "trap 'echo taken; exit' USR1; kill -USR1 $PPID; while :; do sleep 0.01; done"
    process = start(*STAT, "-r", "3", "--", "sh", "-c", f"echo; read go; {script}")
    assert finish(process) == (0, "taken\n\ntaken\n\ntaken\n")


@test
def a_signal_that_kills_the_command_ends_the_runs():
    process = start(*STAT, "-r", "3", "--", "sh", "-c", WAITS)
    process.send_signal(signal.SIGUSR2)
    assert finish(process) == (128 + signal.SIGUSR2, "")


@test
def the_command_of_each_run_has_the_mask_that_pmux_had():
    mask = ["grep", "-E", "SigBlk|SigIgn", "/proc/self/status"]
    assert run(*STAT, "-r", "2", "--", *mask).stdout == 2 * run(*mask).stdout


@test
def pmux_dies_of_an_interrupt_that_killed_the_command():
    for send in (os.kill, os.killpg):
        process = start(*STAT, "--", "sh", "-c", WAITS)
        send(process.pid, signal.SIGINT)
        assert finish(process)[0] == -signal.SIGINT


@test
def an_interrupt_stops_a_shells_loop():
    process = start("bash", "-c", f"for i in 1 2; do {' '.join(STAT)} -- sh -c '{WAITS}'; done")
    os.killpg(process.pid, signal.SIGINT)
    assert finish(process) == (-signal.SIGINT, "")


@test
def any_other_interrupt_gives_an_exit_status():
    for script in ("echo; kill -INT $$",
                   "echo; trap 'exit 130' INT; kill -INT $PPID; while :; do sleep 0.01; done"):
        assert finish(start(*STAT, "--", "sh", "-c", script))[0] == 130


@test
def a_profile_that_cannot_be_saved_leaves_the_report_and_then_the_error():
    """The limit on a file's size lets the profile open, and its spans then fill it."""
    for limit, calls in ((256, 3000), (8000, 150000)):
        done = run("sh", "-c", f'ulimit -f {limit}; exec "$@"', "sh", *STAT, "--spans", "-I", "50",
                   "--save", f"full{limit}.pmux", "--", "marked", "names=600", f"times={calls}",
                   "[", "+a", "-a", "]", status=125)
        assert_in("\ntotal,", done.stderr)
        assert_in("\nregion,n0,", done.stderr)
        assert done.stderr.splitlines()[-1].startswith(f"pmux: full{limit}.pmux")


main()
