"""Loading third parties' modules, and `pmux check-backend`. The flaws are those of mock.c."""
from harness import *

MODULES = BUILD / "tests/modules"


def install(folder="modules"):
    shutil.copytree(MODULES, folder)
    os.chmod(folder, 0o755)
    for module in Path(folder).iterdir():
        module.chmod(0o755)
    os.environ["PMUX_BACKEND_PATH"] = os.environ["PMUX_PLUGIN_PATH"] = str(Path(folder).resolve())


def measure(flaw="", *options):
    return stat("-b", "mock,linux", "-e", "page-faults", *options, "--", "true", env={"MOCK_FLAW": flaw})


def check(path, *options, flaw="", status=0):
    done = pmux("check-backend", "--format", "csv", *options, path, env={"MOCK_FLAW": flaw}, status=status)
    return {row["check"]: (row["result"], row["detail"]) for row in parse(done.stdout)}


@test
def tables_of_any_length_work():
    install()
    for flaw in ("", "shorter", "longer"):
        assert measure(flaw, "-e", "ticks").value("ticks") == 42
        assert check("modules/mock.so", flaw=flaw)["sets"][0] == "passed"


@test
def a_configuration_selects_it_and_its_yaml_is_found():
    install()
    write("modules/mock.yaml", 'metrics: [{name: Skew, expr: "max(lanes[*]) / min(lanes[*])"}]')
    write("run.yaml", 'backends: [mock]\nmetrics: [Skew, {name: Low, expr: "sum(lanes[0..1])"}]')
    ours = stat("-c", "run.yaml", "--", "true")
    assert (ours.value("Skew"), ours.value("Low")) == (4, 126)


@test
def a_backend_that_cannot_work_is_named_and_the_others_go_on():
    install()
    for flaw, reason in (("too_new", "too new: it has ABI 2"), ("too_short", "lacks 'read'"),
                         ("no_table", "gives no table"), ("absent", "no mock is plugged in")):
        ours = measure(flaw)
        assert_in("backend mock: ", ours.notes)
        assert_in(reason, ours.notes)
        assert ours.value("page-faults") > 0
    write("modules/mock.so", "not a library")
    assert_in("cannot be loaded", measure().notes)
    shutil.copy("modules/markdown.so", "modules/mock.so")
    assert_in("does not export pmux_backend_entry", measure().notes)
    assert_in("did you mean 'linux'", stat("-b", "linx,linux", "--", "true").notes)


@test
def a_failed_or_empty_reading_is_no_zero():
    install()
    for flaw in ("read_fails", "blank", "no_reason"):
        ours = measure(flaw, "-e", "ticks")
        assert (ours.row("ticks")["value"], ours.row("ticks")["status"]) == ("", "unavailable"), flaw
        assert ours.value("page-faults") > 0


@test
def no_file_can_name_a_path_and_the_current_folder_is_not_searched():
    shutil.copy(MODULES / "mock.so", ".")
    for name, reason in (("./mock", "pmux loads no paths"), (f"{Path.cwd()}/mock", "pmux loads no paths"),
                         ("../backends/x86", "pmux loads no paths"), ("mock", "not installed")):
        write("run.yaml", f"backends: [{name}, linux]")
        assert_in(reason, stat("-c", "run.yaml", "--", "true", env={"PMUX_BACKEND_PATH": "::"}).notes)
    assert_in("loads no paths", refusal("stat", "--format", "../writers/csv", "true", status=2))


@test
def root_loads_only_what_it_controls():
    need(os.geteuid() == 0, "root")
    install()
    for spoil, mend in ((lambda: os.chown("modules/mock.so", 54321, 0), lambda: os.chown("modules/mock.so", 0, 0)),
                        (lambda: os.chmod("modules/mock.so", 0o757), lambda: os.chmod("modules/mock.so", 0o755)),
                        (lambda: os.chmod("modules", 0o777), lambda: os.chmod("modules", 0o755))):
        spoil()
        assert_in("not loaded with privileges", measure().notes)
        mend()
        assert measure("", "-e", "ticks").value("ticks") == 42


@test
def root_can_run_a_users_own_build():
    need(os.geteuid() == 0, "root")
    for folder in ("bin", "lib/pmux", "share/pmux"):
        shutil.copytree(BUILD / folder, f"own/{folder}")
    run("chown", "-R", "54321:54321", "own")
    assert_in("page-faults", run("own/bin/pmux", "stat", "-e", "page-faults", "true").stderr)


@test
def a_writer_is_selected_by_name():
    install()
    write("run.yaml", 'backends: [mock]\nmetrics: [{name: "a|b", expr: ticks / 4, unit: x}]')
    assert_in("| a\\|b | 10.50 | x |", pmux("stat", "-c", "run.yaml", "--format", "markdown", "true").stderr)


@test
def each_breach_is_named():
    install()
    for flaw, name, words in (
            ("too_new", "table", "too new"), ("too_short", "table", "lacks 'read'"),
            ("any_extension", "extensions", "cannot know"), ("prints", "open", "printed"),
            ("silent", "open", "without a message"), ("twins", "devices", "two devices"),
            ("goes_on", "list", "does not stop"), ("shape", "list", "product of its shape"),
            ("case", "describe", "ignore case"), ("errno", "describe", "-ENOENT"),
            ("crashes", "describe", "crashed"), ("exits", "describe", "ended the process"),
            ("stride", "sets", "stride"), ("blank", "sets", "unset"), ("no_reason", "sets", "no reason"),
            ("backwards", "sets", "backwards"), ("never_stops", "sets", "after `stop`"),
            ("overtime", "sets", "longer than enabled"), ("read_fails", "sets", "fell out")):
        result, detail = check("modules/mock.so", flaw=flaw, status=1)[name]
        assert result == "FAILED" and words in detail, (flaw, result, detail)
    assert check("modules/mock.so", flaw="absent")["open"] == ("skipped", "no mock is plugged in")


@test
def the_shipped_backends_pass():
    models = {"x86": ("--cpu", "GenuineIntel-6-8F"), "arm64": ("--cpu", "0x410fd490"),
              "amdgpu": ("--gpu", "gfx942"), "nvidia": ("--gpu", "sm_90")}
    for backend in (BUILD / "lib/pmux/backends").glob("*.so"):
        assert all(detail for result, detail in check(backend).values() if result == "skipped")
        if backend.stem in models:
            assert check(backend, *models[backend.stem])["describe"][0] == "passed", backend
    assert check(BUILD / "lib/pmux/backends/linux.so")["sets"][0] == "passed"


main()
