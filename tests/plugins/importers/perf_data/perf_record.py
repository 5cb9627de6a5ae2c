"""The files of Debian's perf and of conda-forge's, against their own perf report."""

import os
import re
import shutil

from harness import BUILD, SOURCE, assert_in, assert_near, main, need_program, report, run, test
from sampling import Stacks

CALLERS = BUILD / "tests/bin/callers"


def each_perf():
    need_program("perf")
    need_program("micromamba")
    theirs = run(SOURCE / "scripts/conda-prefix", "perf").stdout.strip() + "/bin/perf"
    os.environ["HOME"] = os.getcwd()  # where perf keeps copies of programs
    return ["perf", theirs]


def record(perf, options, *command):
    words = " ".join(map(str, command))
    output = "-o - -- {} >perf.data" if "PIPE" in options else "-o perf.data -- {}"
    options = options.replace("PIPE", "") + " --no-bpf-event"
    run("sh", "-c", f"{perf} record -q -F 997 -e cpu-clock:u {options} {output.format(words)}")


def shares_of(perf):
    options = ["--stdio", "--no-children", "--no-inline", "-g", "none", "--sort", "symbol"]
    text = run(perf, "report", "-i", "perf.data", *options).stdout
    return {name: float(share) for share, name in re.findall(r"([\d.]+)% +\[\.\] (\S+)", text)}


@test
def stacks_are_read_in_every_form():
    for perf in each_perf():
        for options, program in [
            ("-z --call-graph dwarf,32768", CALLERS),
            ("PIPE --call-graph dwarf,32768", CALLERS),
            ("-z PIPE -g", f"{CALLERS}_with_pointers"),
        ]:
            record(perf, options, program, "split", 200)
            stacks = Stacks("perf.data")
            stacks.expect("main;split;three_quarters;wide;spin", 68, 80)
            assert stacks.whole() >= 95, (perf, options, stacks.text)


@test
def shares_are_those_of_perf_report():
    need_program("sqlite3")
    query = "'select sum(length(hex(randomblob(9)))) from generate_series(1, 1500000)'"
    for perf in each_perf():
        record(perf, "--call-graph dwarf", "sqlite3", ":memory:", query)
        ours = report("--by", "function", "perf.data")
        theirs = {name: share for name, share in shares_of(perf).items() if "sqlite3" in name}
        assert sum(theirs.values()) > 30, theirs
        for name, share in theirs.items():
            assert_near(ours.value("share", "function", name), share, absolute=0.01)


@test
def a_rebuilt_program_is_named_from_perfs_copy_or_not_at_all():
    shutil.copy(CALLERS, "program")
    record(each_perf()[0], "", "./program", "wider", 100)
    os.unlink("program")
    shutil.copy(f"{CALLERS}_with_pointers", "program")
    Stacks("perf.data").expect("leaf")
    shutil.rmtree(".debug")
    stacks = Stacks("perf.data")
    stacks.expect("[program]")
    assert_in("was replaced or removed", stacks.notes)


main()
