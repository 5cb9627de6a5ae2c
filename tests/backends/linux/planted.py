"""Checks of the verdict on a program with one planted cause."""

import os

from causes import CAUSES, run_planted, take_precedence
from harness import Report, Skip

LEVEL_1 = ("On_CPU", "CPU_Starved", "Off_CPU")
ATTEMPTS = 4


def parse(text):
    """Of CSV on standard error, which has the notes too."""
    lines = text.splitlines(keepends=True)
    return Report("".join(line for line in lines if not line.startswith("pmux: ")), text)


def verdict(report):
    """The path to the bottleneck of wall_time."""
    return report.bottlenecks()[:2]


def is_machine_busy():
    return os.getloadavg()[0] > 1.5 * len(os.sched_getaffinity(0))


def undisturbed(measure):
    """The report of `measure`, which is tried again while other load takes much of its time."""
    take_precedence()
    for _ in range(ATTEMPTS):
        report = measure()
        if report.value("CPU_Starved") < 10:
            return report
    if is_machine_busy():
        raise Skip("the machine is too busy")
    return report


def stat_planted(user, cause, setting, *options, ms=300):
    def measure():
        words = [*user, "pmux", "stat", "--format", "csv", *options]
        return parse(run_planted(words, cause, setting, ms))

    return measure() if cause == "starved" else undisturbed(measure)


def check_cause(user, cause, setting, *options):
    node, function, reason = CAUSES[cause]
    report = stat_planted(user, cause, setting, "--by", "wait", *options)
    where = f"{cause}, {setting}, {user[:1]}: {verdict(report)}"
    assert verdict(report)[1] == node, where
    assert abs(sum(map(report.value, LEVEL_1)) - 100) < 0.01, where
    if reason or cause == "user":
        assert report.value(node) > 80, f"{where} has {report.value(node)}"
    else:
        assert "Blocked" not in report.bottlenecks(), where
    if reason:
        first = report.all("critical_ns", "wait")[0]
        assert (first["id"], first["detail"]) == (function, reason), f"{where}: {first}"
