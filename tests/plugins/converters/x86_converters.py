"""`pmux catalog` on small databases of chips that do not exist."""
from harness import *

FIXTURES = SOURCE / "tests/fixtures"
INTEL, AMD = ("--cpu", "GenuineIntel-6-FE"), ("--cpu", "AuthenticAMD-99-1")


def capture(counts):
    return write("perf.csv", "".join(f"{count};;{name};1000000000;100.00;;\n" for name, count in counts.items()))


def encodings(*options):
    return " ".join(row["encoding"] for row in parse(pmux("plan", "--format", "csv", *options).stdout))


STALLS = {"FETCH.STALLS": 800, "cpu/event=0x9c,umask=1,cmask=4/": 150, "CPU_CLK_UNHALTED.THREAD": 1000}


@test
def perfmon_gives_a_tree_with_its_constants_and_suffixes():
    pmux("catalog", "add", FIXTURES / "perfmon")
    ours = report(*INTEL, "--smt", "off", "-l", "2", capture(STALLS))
    assert (ours.value("Frontend_Bound"), ours.value("Fetch_Latency")) == (20, 15)
    assert ours.bottlenecks() == ["Frontend_Bound", "Fetch_Latency"]
    assert report(*INTEL, "--smt", "off", "--set", "HYPERTHREADING_ON=1", "perf.csv").value("Frontend_Bound") == 40
    assert_in("offcore_rsp=0x730000001", encodings(*INTEL, "-e", "OCR.FAR"))


@test
def a_metric_whose_event_is_missing_is_listed_with_the_reason():
    pmux("catalog", "add", FIXTURES / "perfmon")
    lost, = (row for row in parse(pmux("list", *INTEL, "--format", "csv").stdout) if row["name"] == "Lost")
    assert lost["status"] == "unavailable" and "NO.SUCH" in lost["reason"], lost


@test
def pmu_events_gives_the_tree_that_its_groups_imply():
    pmux("catalog", "add", FIXTURES / "pmu_events")
    counts = capture({"ls_not_halted_cyc": 100, "ex_ret_ops": 600, "cpu/event=0x1c1,umask=2,cmask=2/": 80})
    ours = report(*AMD, "--smt", "on", "-l", "2", counts)
    assert (ours.value("Retiring"), ours.value("retiring_wide"), ours.row("retiring_wide")["level"]) == (75, 10, "2")
    assert report(*AMD, "--smt", "off", "-l", "2", counts).value("retiring_wide") == 0


@test
def a_likwid_group_becomes_metrics():
    pmux("catalog", "add", FIXTURES / "likwid")
    counts = capture({"RETIRED_INSTRUCTIONS": 300, "CPU_CLOCKS_UNHALTED": 200})
    assert report("--cpu", "zen4", "-m", "RATE", counts).value("Per cycle") == 1.5


@test
def a_catalog_is_listed_edited_and_removed():
    pmux("catalog", "add", "--name", "mine", FIXTURES / "perfmon")
    listing = pmux("catalog", "list").stdout
    assert "mine" in listing and str(FIXTURES / "perfmon") in listing, listing
    for path in Path(os.environ["XDG_DATA_HOME"]).glob("pmux/mine/**/*.yaml"):
        path.write_text(path.read_text().replace("(4 * ", "(8 * "))
    assert report(*INTEL, "--smt", "off", capture(STALLS)).value("Frontend_Bound") == 10
    pmux("catalog", "remove", "mine")
    assert "mine" not in pmux("catalog", "list").stdout
    assert_in("mine", refusal("catalog", "remove", "mine"))
    refusal("catalog", "remove", "..")


@test
def a_damaged_database_leaves_the_earlier_catalog():
    shutil.copytree(FIXTURES / "perfmon", "perfmon")
    pmux("catalog", "add", "perfmon")
    write("perfmon/NEW/events/new_core.json", '{"Events": [\n{"EventName": }]}')
    assert_in("new_core.json:2", refusal("catalog", "add", "perfmon"))
    assert report(*INTEL, "--smt", "off", capture(STALLS)).value("Frontend_Bound") == 20


main()
