"""The first release, as scripts/test-release provides it, and comparisons with it. What it gave
must be among what is given today: rows and columns may be added, and formulas corrected."""
import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from harness import BUILD, assert_none, need, parse, run

TREE = Path(os.environ["PMUX_RELEASE"])
RELEASE = TREE / "build"
PROGRAMS = RELEASE / "tests/bin"
FIXTURES = TREE / "tests/fixtures"
HEAT = RELEASE / "examples/heat"
CAPTURES = [
    ("--cpu", "spr", "--smt", "on", "--by", "interval", FIXTURES / "perf_stat/intervals.csv"),
    ("--cpu", "spr", FIXTURES / "perf_stat/text.txt"),
    (FIXTURES / "perf_stat/hybrid.json",),
    ("--by", "function,line", FIXTURES / "perf_script/samples.txt"),
    ("--by", "dispatch", FIXTURES / "rocprof/results.csv"),
    (FIXTURES / "rocprof/run_counter_collection.csv",),
    (FIXTURES / "rocprof_json/results.json",),
    (FIXTURES / "atp/trace.atp",),
    (FIXTURES / "ncu/details.csv",),
]
# Each database, and the hardware that it is for.
DATABASES = [
    ("perfmon", "--cpu", "GenuineIntel-6-FE"), ("pmu_events", "--cpu", "AuthenticAMD-99-1"),
    ("likwid", "--cpu", "zen4"), ("arm", "--cpu", "0x410fdff0"), ("gpuperfapi", "--gpu", "gfx1100"),
    ("counter_defs", "--gpu", "gfx90a"), ("panels", "--gpu", "gfx90a"),
]


def old(*words, **options):
    return run(RELEASE / "bin/pmux", *words, **options)


def with_released(*folders):
    """Today's pmux, in an installation whose modules in these folders are the release's."""
    prefix = Path("-".join(folders)).resolve()
    for folder in ("bin", "lib/pmux"):
        shutil.copytree(BUILD / folder, prefix / folder)
    (prefix / "share").symlink_to(BUILD / "share")
    for folder in folders:
        shutil.rmtree(prefix / "lib/pmux" / folder, ignore_errors=True)
        shutil.copytree(RELEASE / "lib/pmux" / folder, prefix / "lib/pmux" / folder)
    return lambda *words, **options: run(prefix / "bin/pmux", *words, **options)


def opencl():
    """The options, command and environment of a run that launches 7 kernels `advance`."""
    driver = Path("/etc/OpenCL/vendors/pocl.icd")
    need(driver.exists() and (PROGRAMS / "opencl_work").exists(), "pocl")
    # The CUDA toolkit can put a loader without layers before the distribution's.
    loader = next(Path("/usr/lib").glob("*/libOpenCL.so.1"))
    return (("-b", "opencl", "--", PROGRAMS / "opencl_work", "launch", 7),
            {"OCL_ICD_VENDORS": str(driver), "LD_LIBRARY_PATH": str(loader.parent),
             "POCL_CACHE_DIR": f"{BUILD}/tests/pocl"})


def nvidia():
    """Likewise, on the release's simulated GPU."""
    cache = (RELEASE / "CMakeCache.txt").read_text()
    cupti = re.search(r"CUPTI_LIBRARY:FILEPATH=(.*)/", cache)
    need(cupti and (PROGRAMS / "cuda_work").exists(), "CUPTI")
    return (("-b", "nvidia", "--", PROGRAMS / "cuda_work"),
            {"LD_PRELOAD": f"{RELEASE}/tests/lib/libcuda.so.1", "LD_LIBRARY_PATH": cupti[1]})


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        cursor = database.execute(sql)
        return [column[0] for column in cursor.description], cursor.fetchall()


def assert_kept(before, now, what, values_of=("counter",)):
    """Each line of the release's CSV is in today's, and those of these kinds have their value."""
    def key(row):
        return tuple(row[name] for name in ("scope", "id", "device", "kind", "name", "part"))

    def is_same(a, b):
        return a == b or (a and b and abs(float(a) - float(b)) <= 1e-9 * abs(float(a)))

    rows, today, lost = parse(before), {}, []
    assert rows, f"{what}: the release gives nothing"
    assert now.startswith(before.partition("\n")[0]), f"{what}: the columns have moved"
    for row in parse(now):
        today.setdefault(key(row), []).append(row)
    for row in rows:
        matches = today.get(key(row), [])
        if row["kind"] in values_of and row["value"]:
            matches = [each for each in matches
                       if is_same(row["value"], each["value"]) and row["unit"] == each["unit"]]
        if not matches and row["value"]:
            now_is = [each["value"] for each in today.get(key(row), [])]
            lost.append(f"{what}: {key(row)} was {row['value']}, and is {now_is}")
    assert_none(lost)
