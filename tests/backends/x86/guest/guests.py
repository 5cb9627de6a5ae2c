"""Boots each guest once, runs the shell lines of all its checks there, and judges them here."""
import argparse
import os
import shlex
import shutil
import sys
import tempfile
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, SOURCE, Report, Skip, data, run

MODELS = "skl skx icl icx tgl spr gnr srf adl mtl lnl zen2 zen3 zen4 zen5".split()
USUAL = ["spr", "gnr", "skx", "mtl", "zen4", "icx --virtual", "spr --filtered", "zen4 --dead",
         "ptl"]
OTHERS = ["skx --no-smt", "spr --virtual", "zen4 --filtered", "adl --dead"]
SEPARATOR = "\n\x1e"
_checks = []


class Guest:
    """A model and the options of x86-guest.sh, as in "icx --virtual"."""

    def __init__(self, name):
        self.name, (self.model, *self.options) = name, name.split()


@dataclass
class Result:
    guest: Guest
    user: str
    outputs: list
    errors: str
    status: int

    @property
    def text(self):
        return self.outputs[0]

    @property
    def report(self):
        return Report(self.text, self.errors)


@dataclass
class Check:
    judge: Callable
    lines: tuple
    applies: Callable
    users: tuple
    status: int
    needs_catalog: bool


def check(*lines, on, users=("root",), status=0, needs_catalog=False):
    """Runs the shell lines in the guests that `on` names or accepts, as each of `users`, at
    perf_event_paranoid 2. The function gets a Result with each line's output; `status` is the last
    line's, or None. `measure` is `pmux stat` with its CSV on stdout, and `work` is work.c.
    With `needs_catalog`, Intel's database has been added."""
    applies = on if callable(on) else lambda guest: guest.name in on

    def register(function):
        _checks.append(Check(function, lines, applies, users, status, needs_catalog))
        return function

    return register


def stage(folder):
    """Returns why there is no catalog, or None."""
    for part in ("bin", "lib", "share"):
        shutil.copytree(BUILD / part, folder / part,
                        ignore=shutil.ignore_patterns("*.a", "CMakeFiles", "*.cmake"))
    run("cc", "-O2", "-g", "-Wall", "-Wextra", "-Werror", "-pthread", f"-I{SOURCE}/core/include",
        f"-I{SOURCE}", "-o", folder / "bin/work", Path(__file__).with_name("work.c"),
        f"-L{BUILD}/lib", "-lpmux")
    run("strip", "--strip-debug", folder / "bin/pmux", *folder.glob("lib/**/*.so*"))
    shutil.copy(Path(__file__).with_name("measure"), folder / "bin")
    try:
        run(BUILD / "bin/pmux", "catalog", "add", data("x86/intel-perfmon"),
            env={"XDG_DATA_HOME": str(folder / "catalog")})
    except Skip as reason:
        return reason
    finally:
        run("chmod", "-R", "a+rX", folder)
    return None


def script_for(cases):
    """A case prints each line's output, its status and its stderr, each after a separator."""
    separate = "printf '\\n\\036'"
    script = ["export PATH=/mnt/bin:$PATH LD_LIBRARY_PATH=/mnt/lib",
              "echo 2 >/proc/sys/kernel/perf_event_paranoid", "cd /tmp"]
    for each, user in cases:
        body = "export XDG_DATA_HOME=/mnt/catalog\n" if each.needs_catalog else ""
        body += "".join(f"{separate}\n{line}\n" for line in each.lines)
        script += [f"su -p {user} -c {shlex.quote(body)} >/run/case 2>/run/errors; status=$?",
                   f"cat /run/case; {separate}; echo $status; {separate}; cat /run/errors"]
    return "\n".join(script)


def judge(each, result):
    """Returns what is wrong, or None."""
    try:
        assert each.status in (None, result.status), f"the status is {result.status}"
        each.judge(result)
    except Exception:
        shown = [line[:160] for line in result.text.splitlines()[:60]]
        return "\n".join([traceback.format_exc(limit=-2), result.errors[:2000], *shown])
    return None


def boot(guest, checks, folder):
    """Prints a line for each check, and returns whether all passed."""
    cases = [(each, user) for each in checks if each.applies(guest) for user in each.users]
    if not cases:
        return True
    done = run(SOURCE / "scripts/x86-guest.sh", "--cpu", guest.model, *guest.options, folder,
               script_for(cases), status=None)
    if done.returncode:
        print(f"not ok - {guest.name}: the guest exited {done.returncode}\n{done.stderr}")
        return False
    parts, lines, passed = iter(done.stdout.split(SEPARATOR)[1:]), [], True
    for each, user in cases:
        outputs = [next(parts) for _ in each.lines]
        status, errors = int(next(parts)), next(parts)
        fault = judge(each, Result(guest, user, outputs, errors, status))
        lines.append(f"{'not ok' if fault else 'ok'} - {guest.name}, {user}: {each.judge.__name__}")
        lines += [f"#   {line}" for line in (fault or "").splitlines()]
        passed &= not fault
    print(*lines, sep="\n", flush=True)
    return passed


def main():
    parser = argparse.ArgumentParser(prog="scripts/test-x86")
    parser.add_argument("--all", action="store_true", help="boot every model")
    parser.add_argument("--guest", action="append", help="boot this one, as in 'icx --virtual'")
    parser.add_argument("checks", nargs="*", help="run those whose name contains one of these")
    asked = parser.parse_args()
    names = asked.guest or dict.fromkeys(USUAL + (MODELS + OTHERS if asked.all else []))
    checks = [each for each in _checks
              if any(part in each.judge.__name__ for part in asked.checks or [""])]
    if not checks:
        parser.error("no check has such a name")
    with tempfile.TemporaryDirectory(prefix="pmux-test-") as scratch:
        if lack := stage(Path(scratch)):
            print(f"# the checks on Intel's database are skipped: it {lack}")
            checks = [each for each in checks if not each.needs_catalog]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            passed = list(pool.map(lambda name: boot(Guest(name), checks, scratch), names))
    sys.exit(not all(passed))
