"""pmux's accounts of random trees of processes and threads, against the trees' own."""

import struct
import subprocess
from collections import namedtuple
from pathlib import Path

from causes import take_precedence, users
from harness import Skip, assert_none, near, run, write
from planted import ATTEMPTS, is_machine_busy, parse

Truth = namedtuple(
    "Truth", "tasks cpu most_cpu waited lives faults switches read written life early_switches")
SLACK = 10e6


def measure(user, seed, attaches, options):
    write("truth", bytes(8 * len(Truth._fields))).chmod(0o666)
    stat = [*user, "pmux", "stat", "--format", "csv", "-m", "wall_time,thread_time,default",
            "-e", "duration_time", *options]
    if attaches:
        with subprocess.Popen([*user, "random_tree", "serve", str(seed), "truth"], bufsize=0,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as root:
            try:
                root.stdout.read(1)
                text = subprocess.run(
                    [*stat, "-p", str(root.pid), "--", "sh", "-c", "echo; head -c1 >/dev/null"],
                    stdin=root.stdout, stdout=root.stdin, stderr=subprocess.PIPE, text=True,
                    check=True, timeout=60).stderr
            finally:
                root.kill()
    else:
        text = run(*stat, "--", "random_tree", "run", seed, "truth", timeout=60).stderr
    truth = Truth(*struct.unpack(f"{len(Truth._fields)}q", Path("truth").read_bytes()))
    return parse(text), truth


def expectations(report, truth, attaches):
    """For each sum of counters: the least and the most that it can be, and the slack."""
    life = report.value("duration_time") if attaches else truth.life
    blocked = truth.lives + life - truth.cpu - truth.waited
    # The command cannot see what it did before main, or after its last reading.
    edges = report.value("duration_time") - life
    return {
        "task_clock": (truth.cpu, truth.cpu, SLACK),
        "user_time system_time": (truth.cpu, truth.cpu, SLACK),
        "runqueue_time": (truth.waited, truth.waited + edges, SLACK),
        "blocked_time": (blocked, blocked, SLACK),
        "page_faults": (truth.faults, truth.faults + (0 if attaches else 60), 0),
        # A thread can switch again after it has read its count.
        "context_switches": (truth.switches, truth.switches + truth.early_switches,
                             2 * truth.tasks),
        "read_bytes": (truth.read, truth.read, 0),
        "written_bytes": (truth.written, truth.written, 0),
        "on_cpu_time": (truth.most_cpu, truth.cpu, SLACK),
        "starved_time": (0, truth.waited + edges, SLACK),
        "off_cpu_time": (life - truth.cpu - truth.waited, life - truth.most_cpu, SLACK),
        "on_cpu_time starved_time off_cpu_time": (life, life + edges, SLACK),
    }


def check_tree(user, seed, attaches, options):
    """How many values there are, how many of them are measured, and those that are wrong."""
    report, truth = measure(user, seed, attaches, options)
    expected = expectations(report, truth, attaches)
    measured, wrong = 0, []
    for names, (least, most, slack) in expected.items():
        if all(report.row(name)["status"] == "measured" for name in names.split()):
            measured += 1
            value = sum(map(report.value, names.split()))
            if not near(value, min(max(value, least), most), 0.05, slack):
                wrong.append(f"seed {seed}: {names} is {value}, not {least} to {most}")
    return len(expected), measured, wrong


def check_trees(seeds, options=(), least_measured=0.9):
    """On a busy machine a thread can wait long after its own last reading, which makes the tree's
    account the wrong one. Only there is a tree tried again."""
    take_precedence()
    wrong, count, measured, repeats, everyone = [], 0, 0, 0, users()
    for seed in seeds:
        for _ in range(ATTEMPTS):
            user = everyone[seed // 2 % len(everyone)]
            values, trusted, flaws = check_tree(user, seed, seed % 2, options)
            if not flaws or not is_machine_busy():
                break
            repeats += 1
        count, measured, wrong = count + values, measured + trusted, wrong + flaws
    print(f"{len(seeds)} trees, {repeats} tried again: {measured} of {count} values measured, "
          f"{len(wrong)} of them wrong")
    assert_none(wrong)
    if measured < least_measured * count and is_machine_busy():
        raise Skip("the machine is too busy for enough to be measured")
    assert measured >= least_measured * count
