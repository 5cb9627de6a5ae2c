"""-g on stacks of known shapes."""

import os
import subprocess
import time
from pathlib import Path

from harness import assert_in, main, need, pmux, stat, test
from sampling import REGISTERS, STACK, Capture, Stacks, ordinary_user, sample, words


def shape(name, *options, ms=120, program="callers", **more):
    return sample(*options, "--", program, name, ms, **more)


@test
def callers_behind_a_wide_frame_have_their_shares_without_root():
    stacks = shape("split", ms=800, user=ordinary_user())
    stacks.expect("main;split;three_quarters;wide;spin", 72, 78)
    stacks.expect("main;split;one_quarter;wide;spin", 22, 28)
    assert stacks.whole() >= 98


@test
def stacks_are_whole_in_every_shape():
    for name, frames in [
        ("wider", "main;wider;spin;leaf"),
        ("threaded", "worker;wide;spin;leaf"),
        ("aligned", "main;aligned;spin;leaf"),
        ("timing", "main;timing"),
        ("linking", "main;linking"),
    ]:
        stacks = shape(name)
        stacks.expect(frames)
        assert stacks.whole() >= 97, (name, stacks.text)


@test
def a_frame_that_was_never_touched_stops_only_the_first_copies():
    shape("hollow", ms=1000, user=ordinary_user()).expect("main;hollow;spin;leaf", 50)


@test
def a_handler_leads_back_to_what_the_signal_interrupted():
    stacks = shape("interrupted")
    stacks.expect("[signal];handler;spin;leaf")
    stacks.expect("main;interrupted")


@test
def a_stack_deeper_than_the_copy_is_cut_and_says_so():
    stacks = shape("beyond")
    stacks.expect("[cut];widest;spin;leaf")
    assert_in("deeper than", stacks.notes)
    shape("wider", "--option", "sample.stack=4096").expect("[cut];wider;spin;leaf")


@test
def frame_pointers_lead_on_from_the_end_of_the_copy():
    stacks = shape("beyond", program="callers_with_pointers")
    stacks.expect("main;beyond;widest;spin;leaf")
    assert stacks.whole() >= 97, stacks.text


@test
def a_deep_stack_is_completed_from_earlier_ones():
    stacks = shape("deepening", ms=200)
    stacks.expect(";".join(["main", "deepening", *["descend"] * 81, "spin"]), 35, 60)


@test
def a_deep_stack_is_not_completed_with_a_caller_that_has_returned():
    stacks = shape("replaced", ms=200)
    stacks.expect("shallow_caller", 35, 60)
    stacks.expect("[cut]", 35, 60)


@test
def frame_pointers_can_be_asked_for_alone():
    alone = ["--option", "sample.stack=fp"]
    stacks = shape("split", *alone, program="callers_with_pointers")
    stacks.expect("main;split;three_quarters;wide;spin", 60, 85)
    assert stacks.whole() >= 90
    assert shape("split", *alone).whole() <= 10
    for wrong in ("dwarf", "0", "100000"):
        command = ["stat", "--by", "function", "-g", "--option", f"sample.stack={wrong}", "true"]
        assert_in("sample.stack must be", pmux(*command, status=None).stderr)


@test
def code_without_a_table_is_left_by_its_frame_pointer():
    shape("unmapped").expect("main;unmapped;run_compiled;[anonymous]")


def blocked_stack(program):
    """What /proc tells of a child that waits in a system call, as a capture."""
    with subprocess.Popen([program, "blocked", "0"], stdin=subprocess.PIPE) as child:
        proc = Path(f"/proc/{child.pid}")
        while "pipe" not in (proc / "wchan").read_text():
            time.sleep(0.01)
        pointer, pc = (int(word, 16) for word in (proc / "syscall").read_text().split()[-2:])
        capture = Capture(REGISTERS | STACK, registers=0b11 << 7)
        for line in (proc / "maps").read_text().splitlines():
            span, mode, offset, *_, path = line.split()
            begin, end = (int(word, 16) for word in span.split("-"))
            if "x" in mode:
                capture.map(path, begin, end - begin, int(offset, 16))
            if begin <= pointer < end:
                with open(proc / "mem", "rb", buffering=0) as memory:
                    copy = os.pread(memory.fileno(), min(end - pointer, 32768), pointer)
    capture.sample(pc, rest=words(2, pointer, pc, len(copy)) + copy + words(len(copy)))
    return Stacks(capture.save())


@test
def the_program_counter_and_stack_pointer_are_enough():
    if os.uname().machine != "x86_64":
        return need(False, "x86-64")
    for program in ("callers", "callers_with_pointers"):
        stacks = blocked_stack(program)
        stacks.expect("main;blocked;reading", 100)
        assert stacks.whole() == 100


@test
def threads_have_their_own_names_or_their_parents():
    for command, name in (("threaded", "labourer"), ("orphaned", "callers")):
        report = stat("-b", "linux", "--by", "thread,function", "--", "callers", command, 50)
        busiest = max(report.all("samples", "thread"), key=lambda row: int(row["value"]))
        assert_in(name, busiest["detail"])


main()
