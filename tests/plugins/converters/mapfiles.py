"""Every CPU of a database's mapfile can be listed and planned once it is a catalog."""
import json

from harness import SOURCE, assert_in, data, main, parse, pmux, report, run, test, write

CHECK = SOURCE / "scripts/check-catalog"
HEADER = "Family-model,Version,Filename,EventType\n"


def chip(folder, formula, **keys):
    write(f"db/{folder}/demo.json", json.dumps([
        {"EventName": "DEMO.TICKS", "EventCode": "0x3c", "UMask": "0x0", **keys},
        {"MetricName": "demo", "MetricExpr": formula, **keys}]))


def demo(cpu):
    return report("--cpu", cpu, "-m", "demo", write("perf.csv", "12;;DEMO.TICKS;1;100.00;;\n"))


@test
def each_stepping_gets_its_own_file():
    write("db/mapfile.csv", HEADER + "GenuineIntel-6-55-[56789ABCDEF],v1,newer,core\n"
                                     "GenuineIntel-6-55-[01234],v1,older,core\n")
    chip("newer", "DEMO.TICKS / 2")
    chip("older", "DEMO.TICKS / 3")
    assert_in("16 of 16", run(CHECK, "pmux", "db").stdout)
    pmux("catalog", "add", "db")
    cpus = ("clx", "GenuineIntel-6-55-B", "skx", "GenuineIntel-6-55-0", "GenuineIntel-6-55")
    assert [demo(cpu).value("demo") for cpu in cpus] == [6, 6, 4, 4, 4]


@test
def a_term_needs_no_backslash_before_its_equals_sign():
    write("db/mapfile.csv", HEADER + "GenuineIntel-6-97,v1,chip,core\n")
    chip("chip", r"cpu_core@DEMO.TICKS\,cmask=2@ / msr@tsc\,cpu=cpu_core@", Unit="cpu_core")
    pmux("catalog", "add", "db")
    rows = parse(pmux("explain", "demo", "--cpu", "adl", "--format", "csv").stdout)
    assert (rows[0]["formula"], rows[0]["status"]) == ("DEMO.TICKS:c2 / TSC", "available")


@test
def a_cpu_that_only_a_catalog_knows_has_definitions():
    write("db/mapfile.csv", HEADER + "AuthenticAMD-98-[[:xdigit:]]+,v1,chip,core\n")
    chip("chip", "DEMO.TICKS / 2")
    assert_in("no definitions", pmux("list", "--cpu", "AuthenticAMD-98-50").stderr)
    assert_in("2 of 2", run(CHECK, "pmux", "db").stdout)


@test
def the_check_names_what_is_wrong():
    write("db/mapfile.csv", HEADER + "GenuineIntel-6-97,v1,chip,core\n"
                                     "GenuineIntel-6-8F,v1,absent,core\n")
    chip("chip", "unheard_of(DEMO.TICKS)")
    said = run(CHECK, "pmux", "db", status=1).stdout
    assert_in("6-97: demo is not translated", said)
    assert_in("6-8F: the catalog has nothing", said)


@test
def the_vendors_databases_take_no_result_away():
    for database, cpus in (("intel-perfmon", "6-55-4 6-6A 6-8F 6-AD 6-97 6-B6"),
                           ("linux-pmu-events", "6-55-4 6-8C 6-8F 6-97 25-0 25-10 26-0")):
        said = run(CHECK, "pmux", data(f"x86/{database}"), *(
            ("GenuineIntel-" if cpu.startswith("6-") else "AuthenticAMD-") + cpu
            for cpu in cpus.split())).stdout
        assert_in("ids pass", said)


main()
