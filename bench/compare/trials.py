"""Trials of pmux compare and hyperfine, on one CPU that they share with a load that drifts."""
import argparse
import json
import math
import multiprocessing
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections import Counter

# With its start, the planted version takes about 10% longer, all of it in its smallest function.
BASELINE, PLANTED, FUNCTION = "40 24 16", "40 24 28", "report"
PERIOD = 0.002


def drift() -> None:
    """Wants a share of the CPU that wanders between 0 and a half, over about a second."""
    share = random.uniform(0, 0.5)
    while True:
        share = min(0.5, max(0.0, share + random.gauss(0, 0.015)))
        end = time.thread_time() + share * PERIOD
        while time.thread_time() < end:
            pass
        time.sleep((1 - share) * PERIOD)


def try_pmux(pmux: str, commands: list[str], seconds: float) -> Counter[str]:
    done = subprocess.run([pmux, "compare", "--format", "json", "--time-limit", str(seconds),
                           *commands], capture_output=True, check=True)
    result = json.loads(done.stdout)
    elapsed = next(row for row in result["rows"] if row["name"] == "duration_time")
    functions = [row["id"] for row in result["causes"] if row["scope"] == "function"]
    verdicts = {row["verdict"] for row in result["rows"] + result["causes"]}
    return Counter({"runs": elapsed["runs"], "microseconds": round(elapsed["baseline"] / 1e3),
                    "permille": round(10 * elapsed["change_percent"]),
                    "pmux: slower": int(elapsed["verdict"] == "higher"),
                    "pmux: faster": int(elapsed["verdict"] == "lower"),
                    "pmux: any value changed": int(bool(verdicts & {"higher", "lower"})),
                    f"pmux: names {FUNCTION} first": int(functions[:1] == [FUNCTION])})


def try_hyperfine(commands: list[str], runs: int) -> Counter[str]:
    """It gives no verdict, so this reads its 'ratio +- deviation', and also tests its times."""
    with tempfile.NamedTemporaryFile() as export:
        subprocess.run(["hyperfine", "-N", "--warmup", "1", "--runs", str(runs), "--export-json",
                        export.name, *commands], capture_output=True, check=True)
        a, b = (result["times"] for result in json.load(export)["results"])
    ratio = statistics.mean(b) / statistics.mean(a)
    deviation = ratio * math.hypot(*(statistics.stdev(t) / statistics.mean(t) for t in (a, b)))
    # Student's t at 95%, to within 2% from 5 runs up.
    margin = (1.96 + 1.5 / (runs - 1)) * deviation / math.sqrt(runs)
    return Counter({"hyperfine, by its deviation: slower": int(ratio - 1 > deviation),
                    "hyperfine, by its deviation: faster": int(1 - ratio > deviation),
                    "hyperfine, by a t-test: slower": int(ratio - 1 > margin),
                    "hyperfine, by a t-test: faster": int(1 - ratio > margin)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pmux")
    parser.add_argument("phases")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=4, help="pmux's time limit")
    parser.add_argument("--only", choices=["identical", "planted"])
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    multiprocessing.Process(target=drift, daemon=True).start()
    for case, second in (("identical", BASELINE), ("planted", PLANTED)):
        if options.only not in (None, case):
            continue
        commands = [f"{options.phases} {work}" for work in (BASELINE, second)]
        totals: Counter[str] = Counter()
        for _ in range(options.trials):
            ours = try_pmux(options.pmux, commands, options.seconds)
            totals.update(ours)
            totals.update(try_hyperfine(commands, ours["runs"]))
        runs, length, change = (totals.pop(key) / options.trials
                                for key in ("runs", "microseconds", "permille"))
        print(f"{case}: {options.trials} trials; in the mean, {runs:.0f} runs of each, "
              f"{length / 1e3:.1f} ms, {change / 10:+.1f}%")
        for what, count in totals.items():
            print(f"  {what}: {count}", flush=True)


if __name__ == "__main__":
    main()
