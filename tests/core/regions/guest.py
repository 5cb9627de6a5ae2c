"""The region library in a program that does as it likes (host.c), alone and under `pmux stat`."""
import json
import os
import re
import resource
from pathlib import Path

from harness import BUILD, SOURCE, Report, Skip, assert_in, main, near, need, run, stat, test, write
from sanitizers import skip_if_sanitized

EVENTS = "page-faults,task-clock"
ARCHIVE = BUILD / "lib/libpmux.a"
HEAT = [f"-I{SOURCE}/core/include", SOURCE / "examples/regions/heat.c"]
LIBRARIES = ["-lyaml", "-ldl", "-lm", "-pthread"]


def alone(*command, settings=None, **options):
    settings = settings or {"PMUX_BACKENDS": "linux", "PMUX_EVENTS": EVENTS}
    Path("alone.csv").unlink(missing_ok=True)
    done = run(*command, env={**settings, "PMUX_OUTPUT": "alone.csv"}, timeout=60, **options)
    assert not done.stderr, done.stderr
    return Report(Path("alone.csv").read_text())


def under_stat(*command, **options):
    return stat("-b", "linux", "-e", EVENTS, "--", *command, timeout=60, **options)


def both(*command):
    """With plain events, and with the default metrics, which also keep files of /proc open."""
    return [alone(*command), under_stat(*command)], \
        [alone(*command, settings={"PMUX_LEVEL": "1"}), stat("--", *command, timeout=60)]


def assert_counted(case, regions=("10", "20")):
    plain, default = both("host", case)
    for name, results in (("page-faults", plain), ("Fault_Count", default)):
        for result in results:
            for path in regions:
                row = result.row(name, "region", path)
                pages = int(Path(path).name)
                assert row["status"] == "measured" and near(float(row["value"]), pages, 0, 2), row
    return plain


def assert_untouched():
    assert Path("own").read_bytes() == bytes(4096)


def need_root():
    if os.geteuid() != 0:
        raise Skip("needs root")


@test
def the_programs_files_under_its_numbers_are_left_alone():
    for result in assert_counted("numbers", ("10", "across/20", "40")):
        row = result.row("page-faults", "region", "across")
        assert row["status"] == "unavailable" and "closed" in row["reason"], row
        assert result.value("calls", "region", "across") == 1
    assert_untouched()


@test
def papi_is_kept_from_the_programs_files_too():
    need((BUILD / "lib/pmux/backends/papi.so").exists(), "the papi backend")
    settings = {"PMUX_BACKENDS": "papi", "PMUX_EVENTS": "perf::PAGE-FAULTS"}
    result = alone("host", "numbers", settings=settings)
    if result.row("perf::PAGE-FAULTS", "region", "10")["status"] != "measured":
        raise Skip("PAPI does not know this CPU")
    assert result.row("perf::PAGE-FAULTS", "region", "across")["status"] == "unavailable"
    later = result.row("perf::PAGE-FAULTS", "region", "across/20")
    assert later["status"] == "unavailable" or later["value"] == "20", later
    assert_untouched()


@test
def a_closed_event_is_not_taken_for_another_threads():
    assert_counted("new-thread", ("10", "20", "30"))


@test
def one_number_replaced_in_a_hot_loop_is_noticed():
    for result in (alone("host", "hot-loop"), under_stat("host", "hot-loop")):
        assert result.row("page-faults", "region", "hot")["status"] == "unavailable"
        assert result.value("page-faults", "region", "20") == 20
    assert_untouched()


@test
def the_program_gets_the_numbers_that_it_would_get_alone():
    assert_counted("low-numbers")


@test
def many_threads_take_none_of_the_soft_limit():
    if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 4096:
        raise Skip("needs a hard limit of 4096 files")
    row = under_stat("host", "threads").row("page-faults", "region", "1")
    assert row["status"] == "measured" and int(row["value"]) >= 256, row


@test
def under_a_low_hard_limit_the_program_keeps_its_share():
    events = "page-faults,alignment-faults"
    result = alone("sh", "-c", "ulimit -n 512 && exec host threads",
                   settings={"PMUX_BACKENDS": "linux", "PMUX_EVENTS": events})
    assert result.value("calls", "region", "1") == 256
    assert result.row("alignment-faults", "region", "1")["status"] != "measured"


@test
def threads_that_just_fit_a_low_hard_limit_are_all_counted():
    result = alone("sh", "-c", "ulimit -n 640 && exec host threads",
                   settings={"PMUX_BACKENDS": "linux", "PMUX_EVENTS": "page-faults,minor-faults"})
    assert result.row("minor-faults", "region", "1")["status"] == "measured"


@test
def a_program_with_no_descriptor_left_still_reports():
    assert_counted("no-descriptors")


@test
def a_file_that_took_the_place_of_stderr_gets_no_report():
    run("host", "stderr", env={"PMUX_LEVEL": "1"})
    assert_untouched()
    run("host", "stderr", env={"PMUX_OUTPUT": "missing/report.txt"})
    assert_untouched()


@test
def every_call_works_on_the_least_stack():
    assert_counted("stack")


@test
def the_report_is_written_after_a_chroot():
    need_root()
    twin = Path(f"jail{Path.cwd()}")
    twin.mkdir(parents=True)
    assert_counted("chroot")
    assert_in("Fault_Count", run("host", "chroot", env={"PMUX_LEVEL": "1"}).stderr)
    for ending in ("json", "html", "prom"):
        assert not run("host", "chroot", env={"PMUX_OUTPUT": f"r.{ending}"}).stderr
        assert_in("Fault_Count", Path(f"r.{ending}").read_text())
    assert not list(twin.iterdir())


@test
def a_chroot_before_the_first_region_is_told():
    need_root()
    os.mkdir("jail")
    assert_in("regions are not counted", under_stat("host", "chroot-first").notes)
    assert_in("are not counted", run("host", "chroot-first", env={"PMUX_LEVEL": "1"}).stderr)


@test
def the_report_is_written_after_privileges_are_dropped():
    need_root()
    assert_counted("setuid")


@test
def stat_is_found_without_the_environment():
    assert under_stat("host", "clearenv").value("page-faults", "region", "20") == 20


@test
def a_child_forked_without_handlers_counts_itself():
    for result in (alone("host", "raw-fork"), under_stat("host", "raw-fork")):
        assert 20 <= result.value("page-faults", "region", "20") < 30


@test
def an_edge_is_no_cancellation_point():
    assert_counted("cancel")


@test
def a_handler_that_exits_does_not_cost_the_report():
    for _ in range(5):
        assert alone("host", "handler").value("page-faults", "region", "20") == 20


@test
def a_report_that_cannot_be_written_kills_nobody():
    run("host", "pipe", env={"PMUX_LEVEL": "1"})
    run("sh", "-c", "ulimit -f 0 && exec host raw-fork", env={"PMUX_OUTPUT": "r.txt"})


@test
def the_programs_mask_locale_and_floating_point_are_its_own():
    assert_counted("conventions")


@test
def the_library_can_be_unloaded():
    run("cc", "-shared", "-Wl,-u,pmux_begin", ARCHIVE, *LIBRARIES, "-o", "plugin.so")
    for library in (BUILD / "lib/libpmux.so", "./plugin.so"):
        for result in (alone("unloader", library), under_stat("unloader", library)):
            assert result.value("calls", "region", "loaded") == 1


@test
def the_static_library_defines_only_the_public_names():
    defined = re.findall(r" \w (\S+)", run("nm", "-g", "--defined-only", ARCHIVE).stdout)
    header = (SOURCE / "core/include/pmux/pmux.h").read_text()
    assert sorted(defined) == sorted(re.findall(r"^PMUX_API_ .*?(pmux_\w+)\(", header, re.M))


@test
def a_program_with_the_static_library_counts():
    run("cc", *HEAT, ARCHIVE, *LIBRARIES, "-o", "heat")
    assert "libpmux" not in run("readelf", "-d", "heat").stdout
    settings = {"PMUX_LEVEL": "1", "PATH": ""}
    command = ["./heat", "fast", "1"]
    for result in (alone(*command, settings=settings), stat("--", *command)):
        assert result.value("calls", "region", "step") == 1
        assert result.value("task_clock", "region", "step") > 0


@test
def the_static_library_looks_further_when_its_installation_has_moved():
    run("objcopy", "--update-section", f".pmux_prefix={write('prefix', '/gone' + chr(10))}",
        ARCHIVE, "moved.a")
    run("cc", *HEAT, "moved.a", *LIBRARIES, "-o", "heat")
    assert alone("./heat", "fast", "1").value("calls", "region", "step") == 1
    assert under_stat("env", "PATH=", "./heat", "fast", "1").value("calls", "region", "step") == 1
    assert_in("/gone/bin or on PATH",
              run("./heat", "fast", "1", env={"PMUX_LEVEL": "1", "PATH": ""}).stderr)


@test
def a_fully_static_program_says_why_it_is_not_counted():
    run("cc", "-static", *HEAT, ARCHIVE, *LIBRARIES, "-o", "heat")
    assert not run("./heat", "fast", "1").stderr
    assert_in("without -static", run("./heat", "fast", "1", env={"PMUX_LEVEL": "1"}).stderr)
    assert_in("without -static", under_stat("./heat", "fast", "1").notes)


@test
def events_that_the_program_switches_off_do_not_count_0():
    for result in assert_counted("prctl"):
        row = result.row("page-faults", "region", "30")
        assert row["value"] == "30" or "switched it off" in row["reason"], row


@test
def events_that_the_program_switches_on_again_all_count():
    for result in assert_counted("prctl-on"):
        assert result.value("task-clock", "region", "20") > 0


@test
def a_wide_stderr_gets_the_report():
    said = run("host", "wide", env={"PMUX_EVENTS": "page-faults", "PMUX_FORMAT": "csv"}).stderr
    assert said.startswith("wide\nscope,") and "\nregion,10," in said, said
    assert_in("not counted", run("host", "wide", env={"PMUX_EVENTS": "no-such"}).stderr)


@test
def a_limited_address_space_is_left_to_the_program():
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
    skip_if_sanitized("it needs more address space")
    for count in (alone, under_stat):
        assert count("host", "address-space", preexec_fn=limit).value("calls", "region", "10") == 1


ODD_NAMES = [b"=1+1", b"'=1+1", b"''=1+1", b"-x", b"'-x", b"a", b"A", b"a ", b" a", b"a/b",
             b"a\\/b", b"a\\b", b"a\x01", b"a\\x01", b"a\xff", b"a\xfe", "a\ufffd".encode(),
             b"a\nb", b"a\tb", b"a,b", b'a"b', "a\u202e".encode(), "a\u200b".encode(), b"a_b"]


@test
def different_names_give_different_ids():
    words = [os.fsdecode(sign + name) for name in ODD_NAMES for sign in (b"+", b"-")]
    for result in (alone("marked", *words), under_stat("marked", *words)):
        assert len({row["id"] for row in result.all("calls", "region")}) == 24
    text = run("marked", *words, env={"PMUX_FORMAT": "json"}).stderr
    json.loads(text)
    assert len(set(re.findall(r'"id": ?("(?:[^"\\]|\\.)+")', text))) == 24


main()
