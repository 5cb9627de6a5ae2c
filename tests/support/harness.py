"""Tests that compare whole tables with a peer's, which is shorter in Python. They report as
Criterion does. Each runs in a scratch folder, with an empty XDG_DATA_HOME of its own."""
import csv
import gzip
import io
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["PMUX_BUILD"])
_tests = []
csv.field_size_limit(1 << 24)


class Skip(Exception):
    pass


def test(function):
    _tests.append(function)
    return function


def need(is_there, what):
    """Skips the test, or fails it in CI."""
    assert is_there or not os.environ.get("CI"), f"CI needs {what}"
    if not is_there:
        raise Skip(f"needs {what}")


def need_program(name):
    need(shutil.which(name), name)


def data(name):
    need(os.environ.get("PMUX_TEST_DATA"), "PMUX_TEST_DATA")
    return Path(os.environ["PMUX_TEST_DATA"], "data", name)


def write(name, content):
    path = Path(name).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def run(*words, status=0, env=None, **options):
    """`status` is the one expected, or None for any."""
    words = [str(word) for word in words]
    done = subprocess.run(words, capture_output=True, text=True, errors="replace",
                          env={**os.environ, **(env or {})}, **options)
    assert status in (None, done.returncode), \
        f"{' '.join(words)[:300]} exited {done.returncode}:\n{done.stderr[-2000:]}"
    return done


def pmux(*words, **options):
    return run("pmux", *words, **options)


def refusal(*words, status=2):
    return pmux(*words, status=status).stderr


def parse(text, **options):
    return list(csv.DictReader(io.StringIO(text), **options))


def table(path, **options):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt", newline="") as file:
        return parse(file.read(), **options)


def fold(name):
    return name.lower().replace("-", "_").replace(" ", "_").removeprefix("tma_")


class Report:
    """pmux's CSV, by scope, id, device and name. An id or device of None fits any."""

    def __init__(self, text, notes=""):
        self.rows, self.notes, self.by_name = parse(text), notes, {}
        for row in self.rows:
            self.by_name.setdefault((row["scope"], fold(row["name"])), []).append(row)

    def all(self, name, scope="total", id=None, device=None):
        return [row for row in self.by_name.get((scope, fold(name)), [])
                if id in (None, row["id"]) and device in (None, row["device"])]

    def row(self, name, scope="total", id=None, device=None):
        rows = self.all(name, scope, id, device)
        assert rows, f"no {name} in {scope} {id or ''}; {self.notes}"
        return rows[0]

    def value(self, name, scope="total", id=None, device=None):
        row = self.row(name, scope, id, device)
        assert row["value"], f"{name} is unavailable: {row['reason']}"
        return int(row["value"]) if row["value"].isdigit() else float(row["value"])

    def bottlenecks(self, scope="total", id=None):
        return [row["name"] for row in self.rows if row["scope"] == scope and
                id in (None, row["id"]) and row["mark"] in ("path", "bottleneck")]


def report(*words, **options):
    done = pmux("report", "--format", "csv", *words, **options)
    return Report(done.stdout, done.stderr)


def stat(*words, **options):
    done = pmux("stat", "-o", "stat.csv", *words, **options)
    result = Report(Path("stat.csv").read_text(), done.stderr)
    result.stdout = done.stdout
    return result


def near(actual, expected, relative=0.0, absolute=0.0):
    return abs(actual - expected) <= max(absolute, relative * abs(expected))


def assert_near(actual, expected, relative=0.0, absolute=0.0):
    assert near(actual, expected, relative, absolute), f"{actual} is not {expected}"


def assert_in(part, whole):
    assert part in whole, f"no {part!r} in:\n{str(whole)[:3000]}"


def assert_none(mismatches):
    assert not mismatches, f"{len(mismatches)} differ:\n" + "\n".join(map(str, mismatches[:25]))


def main():
    suite, failed = Path(sys.argv[0]).stem, False
    os.environ["PATH"] = f"{BUILD}/bin:{BUILD}/tests/bin:{os.environ['PATH']}"
    for function in (each for each in _tests if not sys.argv[1:] or each.__name__ in sys.argv):
        name = f"{suite}::{function.__name__}"
        print(f"[RUN ] {name}", flush=True)
        with tempfile.TemporaryDirectory(prefix="pmux-test-") as scratch:
            os.chdir(scratch)
            os.environ["XDG_DATA_HOME"] = f"{scratch}/.data"
            try:
                function()
                print(f"[PASS] {name}")
            except Skip as reason:
                print(f"[SKIP] {name}: {reason}")
            except Exception:
                failed = True
                for line in traceback.format_exc(limit=-2).splitlines()[1:]:
                    print("[----]", line)
                print(f"[FAIL] {name}")
            os.chdir("/")
    sys.exit(failed or not _tests)
