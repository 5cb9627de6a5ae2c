"""Under `pmux stat`, a region's Off_CPU has its reasons."""

import sys
import textwrap
from pathlib import Path

from causes import take_precedence, users
from harness import (BUILD, Report, Skip, assert_in, assert_near, main, pmux, report, run, stat,
                     test, write)
from planted import parse, undisturbed
from sanitizers import skip_if_sanitized

REASONS = ("sleep", "disk", "socket", "pipe", "lock", "accelerator", "other")


def measure(user, *options):
    take_precedence()
    return parse(run(*user, "pmux", "stat", "--format", "csv", *options, "waiting_regions").stderr)


def measure_script(text, *options):
    skip_if_sanitized("Python cannot load the sanitized library")
    take_precedence()
    script = write("script.py", "import asyncio, os, socket, threading, time, pmux\n" +
                   textwrap.dedent(text))
    return stat(*options, "--", sys.executable, script,
                env={"PYTHONPATH": str(BUILD / "lib/pmux/python")})


def share(result, path, reason):
    return result.value(f"{reason}_wait_time", "region", path) / \
        result.value("off_cpu_time", "region", path)


@test
def each_region_names_its_own_wait():
    for user in users():
        result = undisturbed(lambda user=user: measure(user))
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
def brief_waits_beside_long_ones_are_not_lost():
    result = measure_script("""
        near, far = socket.socketpair()
        if not os.fork():
            near.close()
            while far.recv(1):
                time.sleep(0.015)
                far.send(b"x")
            os._exit(0)
        with pmux.region("mix"):
            for _ in range(60):
                time.sleep(0.0005)
                near.send(b"x")
                near.recv(1)
        """)
    row = result.row("sleep_wait_time", "region", "mix")
    assert row["status"] == "estimated" or int(row["value"]) > 25e6, row


@test
def the_gil_is_a_lock_and_an_event_loops_timer_a_sleep():
    result = measure_script("""
        @pmux.region
        def compute():
            sum(i * i for i in range(1500000))
        async def serve():
            await asyncio.start_server(lambda *_: None, "127.0.0.1", 0)
            with pmux.region("timers"):
                for _ in range(4):
                    await asyncio.sleep(0.05)
        threads = [threading.Thread(target=compute) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        asyncio.run(serve())
        """)
    assert share(result, "compute", "lock") > 0.8
    assert share(result, "timers", "sleep") > 0.9 and result.value("socket_wait_time") < 20e6


@test
def threads_that_come_and_go_share_their_sights_and_add_their_times():
    result = measure_script("""
        for _ in range(1000):
            thread = threading.Thread(target=pmux.region("task")(time.sleep), args=[0.0004])
            thread.start()
            thread.join()
        """, "--save", "run.pmux")
    assert share(result, "task", "sleep") > 0.8
    assert result.value("sleep_wait_time") > 2 * result.value("other_wait_time")
    for ours in result, report("run.pmux"):
        assert_near(ours.value("duration_time", "region", "task"),
                    ours.value("total_ns", "region", "task"), 0.02)
        assert ours.row("CPUs_Utilized", "region", "task")["status"] == "estimated"


@test
def what_regions_cost_and_cannot_do_is_said():
    forks = """
        for _ in range(100):
            if not os.fork():
                pmux.region("task")(time.sleep)(0)
                os._exit(0)
            os.wait()
        """
    notes = measure_script(forks, "-D", "1").notes
    assert_in("to set up regions", notes)
    assert_in("during the delay too", notes)
    first = textwrap.indent('pmux.region("first")(time.sleep)(0)', " " * 8)
    assert "to set up regions" not in measure_script(first + forks).notes


@test
def waits_that_were_never_seen_get_no_reason():
    hidden = ["unshare", "--pid", "--fork"]  # its threads have other ids there
    if run(*hidden, "true", status=None).returncode:
        raise Skip("no privilege for a PID namespace")
    result = measure([], *hidden)
    assert result.bottlenecks("region", "all/sleep")[0] == "Off_CPU"
    assert result.row("other_wait_time", "region", "all/sleep")["status"] == "unavailable"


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
