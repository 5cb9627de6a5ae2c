"""Damages each text format, one line at a time. A result may change only with a message, or where
the damage makes another valid number or name, which no reader could tell from the true one."""
import re

from harness import SOURCE, assert_none, main, pmux, test, write

FIXTURES = SOURCE / "tests/fixtures"
MARK = "@"
STEP = 3
WORKLOAD = ("Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size,Workgroup_Size,SQ_WAVES,TCC_HIT[0],"
            "Start_Timestamp,End_Timestamp\n0,copy,2,1024,256,16,3,1000,1400\n"
            "1,scale,2,2048,256,32,7,2000,2600\n")


def damaged(line, following, turn):
    """What the line and the one after it become. Lines take turns at their words and marks."""
    yield f"step 3 done{MARK} {line}\n{following}"
    yield f"{MARK}\n{following}"
    yield f"{line}{MARK}{following}"
    for word in list(re.finditer(r"\w+", line))[turn % STEP::STEP]:
        middle = (word.start() + word.end() + 1) // 2
        yield f"{line[:middle]}{MARK}{line[middle:]}\n{following}"
    for mark in list(re.finditer(r"[^\w\s]", line))[turn % STEP::3 * STEP]:
        yield f"{line[:mark.start()]}{MARK}{line[mark.end():]}\n{following}"
    middle = len(line) - len(line.strip()) // 2
    yield f"{line[:middle]}\n{MARK}{line[middle:]}\n{following}"


def outcome(name, text, options):
    done = pmux("report", "--format", "csv", *options, write(name, text), status=None)
    assert done.returncode in (0, 2), done.stderr
    return done.stdout, set(done.stderr.splitlines())


def check(name, *options, text=None):
    text = text or (FIXTURES / name).read_text()
    clean, known = outcome(name, text, options)
    lines, silent = [*text.splitlines(), ""], []
    assert clean
    for i, line in enumerate(lines[:-1]):
        for pair in damaged(line, lines[i + 1], i) if line else ():
            result, messages = outcome(name, "\n".join([*lines[:i], pair, *lines[i + 2:]]) + "\n",
                                       options)
            if result != clean and messages <= known and MARK not in result:
                silent.append((name, i + 1, pair))
    assert_none(silent)


@test
def perf_stat_text():
    check("perf_stat/text.txt")
    check("perf_stat/runs.txt")
    check("perf_stat/topdown.txt", "--by", "core")
    check("perf_stat/topdown.json", "--by", "interval,cpu")


@test
def perf_stat_separated():
    check("perf_stat/intervals.csv", "--by", "interval,cpu")
    check("perf_stat/appended.csv")


@test
def perf_stat_json():
    check("perf_stat/hybrid.json")


@test
def perf_script():
    check("perf_script/samples.txt", "--by", "function,cpu,thread")
    check("perf_script/stacks.txt", "--by", "line,thread")


@test
def ncu():
    check("ncu/details.csv", "--by", "dispatch")


@test
def rocprof():
    check("rocprof/results.csv", "--by", "dispatch")
    check("rocprof/run_counter_collection.csv", "--by", "dispatch")


@test
def rocprof_compute():
    check("pmc_perf.csv", "--by", "dispatch", text=WORKLOAD)


@test
def atp():
    check("atp/trace.atp", "--by", "dispatch")


main()
