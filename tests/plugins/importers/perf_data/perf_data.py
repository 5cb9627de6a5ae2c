"""perf.data files that are made by hand: whole, damaged, and with what pmux does not read."""

import gzip
import struct

from harness import assert_in, main, pmux, report, test, write
from sampling import CHAIN, IN_USER, READ, Capture, Stacks, padded, record, words

FAULTS, GROUP_WITH_IDS, ROUND = 2, 0b1100, record(68, b"")


def two_modules(**options):
    capture = Capture(**options)
    capture.map("/nowhere/liba.so", 0x1000, 0x1000)
    capture.map("/nowhere/libb.so", 0x2000, 0x1000)
    return capture


def small():
    capture = two_modules()
    capture.sample(0x1010, time=5, period=300)
    capture.sample(0x2010, time=9, period=100)
    return capture


def as_file(capture):
    """The same as perf writes it to a file, with a feature that names the event."""
    attr, records = capture.bytes[24:120], capture.bytes[128:]
    start = 104 + 112 + 8
    end = start + len(records)
    names = struct.pack("<II", 1, 96) + attr + struct.pack("<II", 1, 16) + padded("task-clock")
    header = b"PERFILE2" + words(104, 112, 104, 112, start, len(records), 0, 0, 1 << 12, 0, 0, 0)
    features = words(end + 16, len(names) + 8) + names + words(1)
    return header + attr + words(216, 8, 1) + records + features


def compressed(capture, kind):
    """A zstd frame of raw blocks, in two records that part within a sample."""
    start, records = capture.bytes[:128], capture.bytes[128:]
    frame = b"\x28\xb5\x2f\xfd\x00\x00" + struct.pack("<I", len(records) << 3)[:3] + records
    parts = (frame[:-20], frame[-20:])
    if kind == 83:
        parts = (words(len(part)) + part + bytes(-len(part) % 8) for part in parts)
    return start + b"".join(record(kind, part) for part in parts)


def refusal(content):
    message = pmux("report", write("bad.data", content), status=None)
    assert message.returncode in (1, 2) and not message.stdout, message
    return " ".join(message.stderr.split())


@test
def pipes_files_and_compression_give_the_same():
    for content, event in [
        (small().bytes, "cpu-clock"),
        (compressed(small(), 81), "cpu-clock"),
        (compressed(small(), 83), "cpu-clock"),
        (as_file(small()), "task-clock"),
        (gzip.compress(as_file(small())), "task-clock"),
    ]:
        found = report("--by", "module", write("perf.data", content))
        assert found.value(event) == 400 and found.value("share", "module", "liba.so") == 75
        assert_in("/nowhere/liba.so", found.notes)


@test
def a_later_mapping_replaces_only_what_it_covers():
    capture = Capture()
    capture.map("/nowhere/wide.so", 0x1000, 0x3000)
    capture.map("/nowhere/narrow.so", 0x2000, 0x1000)
    for address, period in [(0x1FFF, 1), (0x2000, 2), (0x2FFF, 4), (0x3000, 8), (0x4000, 16)]:
        capture.sample(address, period=period)
    found = report("--by", "module", capture.save())
    modules = ("wide.so", "narrow.so", "[unknown]")
    assert [found.value("cpu-clock", "module", name) for name in modules] == [9, 6, 16]


@test
def a_group_gives_what_it_counted_between_samples_in_the_order_of_time():
    capture = two_modules(fields=READ, configs=(0, FAULTS), read_format=GROUP_WITH_IDS)
    for address, time, clock, faults in [(0x2000, 2, 3000, 55), (0x1000, 1, 1000, 5)]:
        capture.sample(address, time, rest=words(2, clock, 1, faults, 2))
        capture.bytes += ROUND
    found = report("--by", "module", capture.save())
    assert found.value("page-faults", "module", "liba.so") == 5
    assert found.value("page-faults", "module", "libb.so") == 50
    assert found.value("cpu-clock", "module", "libb.so") == 2000


@test
def threads_have_their_names_and_losses_count_once():
    capture = two_modules()
    capture.bytes += record(3, struct.pack("<II", 7, 7) + padded("solver"))
    capture.sample(0x1000)
    capture.bytes += record(2, words(1, 40)) + record(13, words(40))
    assert_in("40 samples were lost", report(capture.save()).notes)
    assert_in("solver", pmux("report", "--by", "thread", "perf.data").stdout)


@test
def a_chain_into_a_missing_file_is_not_called_cut():
    capture = two_modules(fields=CHAIN)
    capture.sample(0x1010, rest=words(3, 2**64 - 512, 0x1010, 0x2010))
    assert Stacks(capture.save()).text == "[libb.so];[liba.so] 1000\n"


@test
def what_is_not_read_is_refused_by_name():
    for content, name in [
        (b"2ELIFREP" + bytes(200), "big-endian"),
        (b"PERFFILE" + bytes(200), "first version"),
        (small().bytes + record(70, words(1)), "Intel PT"),
        (small().bytes + record(76, words(1)), "perf stat record"),
        (small().bytes + record(22, words(1)), "deferred stacks"),
        (Capture(fields=1 << 11, branches=1 << 11).bytes, "--call-graph lbr"),
        (Capture(fields=1 << 40).bytes, "newer than"),
    ]:
        assert_in(name, refusal(content))
    write("folder/data", small().bytes)
    assert_in("--threads", pmux("report", "folder", status=None).stderr)


@test
def damage_is_named_with_its_place():
    whole, file = small().bytes, as_file(small())
    overflowing = small()
    overflowing.sample(0x1000, period=2**64 - 1)
    for content, cause in [
        (whole[:-3], f"ends within the record at byte {len(whole) - 48}"),
        (whole + struct.pack("<IHH", 9, 0, 0), f"at byte {len(whole)} cannot have 0 bytes"),
        (whole + record(9, words(1), IN_USER), "fits none of its events"),
        (whole + record(9, words(99, 0, 0, 0, 0), IN_USER), "fits none of its events"),
        (whole + record(1, words(7, 0, 0, 0) + b"no end!!", IN_USER), "is too short"),
        (whole + record(4242, b""), "has the type 4242"),
        (whole + record(81, b"not zstd"), "does not unpack"),
        (compressed(small(), 81)[:-28], "last compressed record is cut short"),
        (file[:50], "header is cut short"),
        (file[:300], "ends before the table of features"),
        (file[:48] + bytes(8) + file[56:], "perf record was killed"),
        (overflowing.bytes, "more than 64 bits"),
        (Capture().bytes, "has no samples"),
    ]:
        message = refusal(content)
        assert_in("bad.data", message)
        assert_in(cause, message)


main()
