"""Under `pmux stat`, a region's Off_CPU has its reasons."""

from pathlib import Path

from causes import take_precedence, users
from harness import Report, assert_near, main, pmux, report, run, test
from planted import parse, undisturbed

REASONS = ("sleep", "disk", "socket", "pipe", "lock", "accelerator", "other")


def measure(user, *options):
    take_precedence()
    return parse(run(*user, "pmux", "stat", "--format", "csv", *options, "waiting_regions").stderr)


def share(result, path, reason):
    return result.value(f"{reason}_wait_time", "region", path) / \
        result.value("off_cpu_time", "region", path)


@test
def each_region_names_its_own_wait():
    for user in users():
        result = undisturbed(lambda: measure(user))
        for path, reason in (("all/sleep", "sleep"), ("all/socket", "socket"), ("lock", "lock"),
                             ("all/timeout", "sleep")):
            assert result.bottlenecks("region", path)[1] == f"{reason.title()}_Wait", path
            assert share(result, path, reason) > 0.95, path
        assert_near(share(result, "all/both", "sleep"), 0.75, 0.1)


@test
def short_waits_are_estimates_that_stay_in_their_regions_and_add_up():
    result = undisturbed(lambda: measure([]))
    for path, reason, never in (("all/short_sleep", "sleep", "socket"),
                                ("all/short_socket", "socket", "sleep")):
        row = result.row(f"{reason}_wait_time", "region", path)
        assert (row["status"], row["reason"]) == ("estimated", "from samples"), row
        assert share(result, path, reason) > 0.9 and share(result, path, never) == 0
    slept = result.value("sleep_wait_time", "region", "all/long_and_short")
    assert_near(slept, 100e6, 0.2)
    for row in result.all("off_cpu_time", "region"):
        assert_near(sum(share(result, row["id"], reason) for reason in REASONS), 1, 0.01)
    inner = [int(row["value"]) for row in result.all("socket_wait_time", "region")
             if row["id"].startswith("all/")]
    assert_near(result.value("socket_wait_time", "region", "all"), sum(inner), 0.02)


@test
def the_reasons_are_saved():
    pmux("stat", "--save", "run.pmux", "-o", "live.csv", "waiting_regions")
    live, saved = Report(Path("live.csv").read_text()), report("run.pmux")
    assert live.all("Socket_Wait", "region") == saved.all("Socket_Wait", "region") != []


@test
def without_a_watcher_they_are_left_out():
    run("waiting_regions", env={"PMUX_LEVEL": "2", "PMUX_OUTPUT": "alone.csv"})
    for result in Report(Path("alone.csv").read_text()), measure([], "--option", "switches=off"):
        assert result.value("Off_CPU", "region", "all/sleep") > 0
        assert not any(row["value"] for row in result.all("Sleep_Wait", "region"))


main()
