"""For tests of samples: stacks as shares of a run, and small perf.data files made by hand."""

import os
import struct
from collections import Counter
from pathlib import Path

from harness import BUILD, run

PMUX = BUILD / "bin/pmux"
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
# No test may ask the servers that the machine's owner has chosen.
os.environ.pop("DEBUGINFOD_URLS", None)


class Stacks:
    """The folded stacks of a profile or capture, outermost frame first, in percent."""

    def __init__(self, *words, **options):
        done = run(PMUX, "report", "--format", "folded", *words, **options)
        self.notes, self.text = " ".join(done.stderr.split()), done.stdout
        self.weights = Counter()
        for line in done.stdout.splitlines():
            stack, weight = line.rsplit(" ", 1)
            self.weights[f";{stack};"] += int(weight)

    def share(self, frames):
        """Of the stacks that have these frames in a row; those with "[cut]" are not whole."""
        found = sum(weight for stack, weight in self.weights.items() if f";{frames};" in stack)
        return 100 * found / sum(self.weights.values())

    def whole(self):
        return 100 - self.share("[cut]")

    def expect(self, frames, least=80, most=100):
        assert least <= self.share(frames) <= most, (frames, self.share(frames), self.text[:3000])


def ordinary_user():
    """Words that run a command in the current folder without root."""
    if os.geteuid() != 0 or run(*AS_NOBODY, PMUX, "--version", status=None).returncode != 0:
        return []
    os.chmod(".", 0o777)
    return AS_NOBODY


def sample(*words, user=(), event="cpu-clock:u", **options):
    """`pmux stat -g` with these words. The result also has the command's `stdout`."""
    Path("run.pmux").unlink(missing_ok=True)
    done = run(
        *user, PMUX, "stat", "-b", "linux", "-e", event, "--by", "function", "-g",
        "--save", "run.pmux", *words, **options,
    )  # fmt: skip
    stacks = Stacks("run.pmux")
    stacks.stdout = done.stdout
    return stacks


IP, TID, TIME, READ, CHAIN, PERIOD, REGISTERS, STACK, IDENTIFIER = (
    1 << bit for bit in (0, 1, 2, 4, 5, 8, 12, 13, 16)
)
IN_USER = 2


def record(kind, body, misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def padded(text):
    return text.encode() + bytes(8 - len(text.encode()) % 8)


def words(*numbers):
    return struct.pack(f"<{len(numbers)}Q", *numbers)


class Capture:
    """A piped perf.data of process 7, whose events are of the kernel's software PMU."""

    def __init__(self, fields=0, configs=(0,), registers=0, read_format=0, branches=0):
        self.bytes = b"PERFILE2" + words(16)
        self.fields = IDENTIFIER | IP | TID | TIME | PERIOD | fields
        for index, config in enumerate(configs):
            attr = struct.pack("<II", 1, 96) + words(config, 1000, self.fields, read_format)
            attr += words(0, 0, 0, 0, branches, registers, 0)
            self.bytes += record(64, attr + words(index + 1))
        self.feature(6, os.uname().machine)

    def feature(self, number, text):
        size = struct.pack("<I", len(padded(text)) + 4)
        self.bytes += record(80, words(number) + size + padded(text) + bytes(4))

    def map(self, path, begin, size, offset=0):
        place = struct.pack("<II", 7, 7) + words(begin, size, offset)
        self.bytes += record(1, place + padded(str(path)), IN_USER)

    def sample(self, address, time=1, period=1000, rest=b""):
        start = words(1, address) + struct.pack("<II", 7, 7) + words(time, period)
        self.bytes += record(9, start + rest, IN_USER)

    def save(self, name="perf.data"):
        Path(name).write_bytes(self.bytes)
        return name
