"""Each allocation and each system call of the main paths fails in turn. pmux must not crash or
leak, and must either say that it failed or give only right numbers."""
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness import *

FIXTURES = SOURCE / "tests/fixtures"
PAGES = 500
EVENTFD_WRITE = r'"\1\0\0\0\0\0\0\0", 8)'  # fails only after 2^64 of them
OUT = ("--format", "csv", "-o", "-")
PATHS = {
    "stat": ("stat", *OUT, "--unfold", "--", "exercise", "touch", PAGES),
    "capture": ("report", *OUT, "-c", FIXTURES / "yaml/mine.yaml", "--by", "interval,cpu",
                FIXTURES / "perf_stat/intervals.csv"),
    "kernels": ("report", *OUT, "--by", "dispatch", FIXTURES / "rocprof/results.csv"),
    "stacks": ("report", *OUT, "--by", "thread/function,line", FIXTURES / "perf_script/samples.txt"),
    "text": ("report", "run.pmux"),
    "save": ("report", *OUT, "--save", "%p.pmux", FIXTURES / "perf_stat/text.txt"),
}


def values(text):
    return {(row["scope"], row["id"], row["device"], row["name"]): row["value"] for row in parse(text) if row["value"]}


def false_numbers(path, clean, text):
    if path == "text":
        return [line for line in text.splitlines() if "IPC" in line and "1.5" not in line and "n/a" not in line]
    if path != "stat":
        return [(key, value) for key, value in values(text).items() if clean.get(key, value) != value]
    return [(key, value) for key, value in values(text).items()
            if (key[3] in ("Page_Faults", "page_faults") and not PAGES <= float(value) <= PAGES + 300) or
            (key[3] in ("duration_time", "Peak_Memory", "task_clock") and float(value) <= 0)]


def judge(path, clean, done):
    if done.returncode == 0:
        return false_numbers(path, clean, done.stdout) or (not done.stdout and "no report")
    if done.returncode not in (2, 125, 126, 127) or not done.stderr:
        return f"exit {done.returncode}: {done.stderr[-200:]}"


def each_path():
    pmux("report", "--save", "run.pmux", FIXTURES / "perf_stat/intervals.csv")
    for path, words in PATHS.items():
        yield path, words, values(pmux(*words).stdout) if path != "text" else None


def try_all(attempt, cases):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        assert_none([(case, flaw) for case, flaw in zip(cases, pool.map(attempt, cases)) if flaw])


@test
def each_allocation():
    for path, words, clean in each_path():
        def fail(number):
            tally = Path(f"tally{number}")
            done = pmux(*words, status=None, timeout=20, env={
                "LD_PRELOAD": f"{BUILD}/tests/lib/libfailing_malloc.so", "FAIL_AT": str(number), "FAIL_REPORT": str(tally)})
            asked, held = map(int, tally.read_text().split()) if tally.exists() else (0, 0)
            tally.unlink(missing_ok=True)
            return done, asked, held

        def attempt(case):
            done, _, held = fail(case[1])
            return judge(path, clean, done) or (held > usual and f"{held - usual} blocks leaked: {done.stderr[-200:]}")

        _, count, usual = fail(0)
        assert count > 100
        print(path, count, "allocations")
        try_all(attempt, [(path, number) for number in range(1, count + 1)])


@test
def each_system_call():
    need_program("strace")
    # Linux frees the descriptor even where close fails. The others fail only on wrong arguments.
    infallible = {"close", "exit_group", "brk", "getpid", "gettid", "geteuid", "getuid", "futex",
                  "rt_sigreturn", "rt_sigprocmask"}
    for path, words, clean in each_path():
        def attempt(case):
            _, call, number = case
            done = run("strace", "-o", os.devnull, "-e", f"trace={call}", "-e", f"inject={call}:error=EIO:when={number}",
                       "pmux", *words, status=None, timeout=20)
            return judge(path, clean, done)

        run("strace", "-o", "calls", "pmux", *words)
        seen, cases = Counter(), []
        for line in Path("calls").read_text().splitlines():
            call = line.partition("(")[0]
            seen[call] += 1
            is_in_main = seen["rt_sigaction"]
            if is_in_main and line[0].isalpha() and call not in infallible and EVENTFD_WRITE not in line:
                cases.append((path, call, seen[call]))
        assert seen["openat"] > 10
        print(path, len(cases), "calls")
        try_all(attempt, cases)


main()
