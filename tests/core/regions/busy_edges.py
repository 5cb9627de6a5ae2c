"""Software events in a hot loop of regions (busy_edges.c), where few edges ask the kernel."""
import resource

from causes import take_precedence, users
from harness import Report, assert_in, main, need, run, test

EVENTS = "task-clock,page-faults,minor-faults"


def count(mode, user=(), events=EVENTS):
    done = run(*user, "busy_edges", mode, timeout=60,
               env={"PMUX_BACKENDS": "linux", "PMUX_EVENTS": events, "PMUX_FORMAT": "csv"})
    return Report(done.stderr), [int(word) for word in done.stdout.split()]


@test
def faults_are_exact_and_most_edges_make_no_read():
    take_precedence()
    locked = resource.getrlimit(resource.RLIMIT_MEMLOCK)[0]
    need(not 0 <= locked < 16 * resource.getpagesize(), "16 pages of locked memory")
    for user in users():
        report, (reads, calls) = count("mixed", user)
        assert reads < 200, f"{reads} reads in 1,000 edges"
        for name in ("page-faults", "minor-faults"):
            for path, each in (("still", 0), ("one", 1), ("many", 300), ("spin", 0), ("nap", 0)):
                row = report.row(name, "region", path)
                assert row["status"] == "measured", row
                assert 0 <= int(row["value"]) - each * calls <= 2, row


@test
def faults_in_system_calls_stay_in_their_region():
    report, (_, calls) = count("mixed")
    assert report.value("page-faults", "region", "kernel") in (0, calls)
    assert report.value("page-faults", "region", "still") <= 2


@test
def the_clock_runs_on_a_cpu_and_stands_in_a_nap():
    take_precedence()
    for events in (EVENTS, "task-clock"):
        report, (_, calls) = count("mixed", events=events)
        spin, nap = ([report.value(name, "region", path) for name in ("task-clock", "total_ns")]
                     for path in ("spin", "nap"))
        assert 0.8 * 100e3 * calls < spin[0] < 1.02 * spin[1], spin
        assert nap[0] < 0.5 * nap[1], nap


@test
def a_long_call_just_after_prctl_is_marked():
    for _ in range(5):
        report, _ = count("prctl")
        assert_in("switched it off", report.row("page-faults", "region", "after")["reason"])


@test
def a_child_does_not_use_its_parents_pages():
    report, _ = count("fork")
    assert 1 <= report.value("page-faults", "region", "one") < 5


main()
