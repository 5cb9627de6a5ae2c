"""The profile as a file: its tables, its views, its size, and who else touches it."""
import os
import re
import shutil
import sqlite3
import struct
import subprocess
from contextlib import closing
from pathlib import Path

from harness import SOURCE, assert_in, main, pmux, report, run, test

MASK = (1 << 64) - 1


def query(sql, path="a.pmux"):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(sql).fetchall()


def columns(table):
    return [row[1] for row in query(f"PRAGMA table_info({table})")]


@test
def every_member_of_the_abi_has_a_column():
    header = re.sub(r"/\*.*?\*/", "", (SOURCE / "core/include/pmux/data.h").read_text(), flags=re.S)
    elsewhere = {"size", "readings", "reading_stride", "frames", "frame_stride", "user", "counter",
                 "group", "u64", "f64", "reserved"}
    run("synthesize", "samples", "a.pmux", 1)
    for name, table in [("record", "records"), ("row", "rows"), ("frame", "locations"),
                        ("reading", "readings"), ("device", "devices"), ("series", "series"),
                        ("counter", "series")]:
        body = re.search(rf"^struct pmux_{name} {{(.*?)^}};", header, re.S | re.M)[1]
        missing = set(re.findall(r"(\w+);", body)) - elsewhere - set(columns(f"raw_{table}"))
        assert not missing, f"schema.c has no field for {missing} of struct pmux_{name}"


@test
def each_stack_is_stored_once():
    run("synthesize", "samples", "a.pmux", 20000)
    assert query("SELECT count(*) FROM raw_stacks") == [(21 + 10 + 100 + 1000,)]
    assert query("SELECT count(*) FROM raw_locations") == [(21 + 30,)]
    assert Path("a.pmux").stat().st_size < 20000 * 80
    assert report("a.pmux", "--by", "function").value("samples", "function",
                                                      "solver_level_0_3") == 2000


@test
def the_views_show_samples_with_their_frames_and_periods():
    run("synthesize", "samples", "a.pmux", 30)
    assert query("SELECT count(*), sum(value), status, stack FROM records JOIN readings"
                 " USING (call) WHERE records.kind = 'sample'") == \
        [(30, 30 * 250000, "estimated", "whole")]
    frames = query("SELECT depth, function, path, inlined FROM frames"
                   " WHERE call = (SELECT max(call) FROM records) ORDER BY depth")
    assert frames == [(depth, f"solver_level_{depth}_{digit}", "/src/solver/solver.c", 0)
                      for depth, digit in enumerate("302" + "0" * 21)]
    assert query("SELECT count(*) FROM frames") == [(30 * 24,)]


def checksum():
    """As schema.h describes it, over whatever columns the file has."""
    def total(words):
        result = 0
        for word in words:
            if isinstance(word, float):
                word, = struct.unpack("q", struct.pack("d", word))
            result = ((result ^ word) * 0x9e3779b97f4a7c15 + 1) & MASK
            result ^= result >> 32
        return result

    def of_text(text):
        result = 0xcbf29ce484222325
        for byte in text.encode():
            result = (result ^ byte) * 0x100000001b3 & MASK
        return result

    result = total(of_text(text) for text, in query("SELECT text FROM strings ORDER BY id"))
    for table, in query("SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'raw*'"):
        names = columns(table)
        words = [of_text(name) for name in names[1 if names[0] == "id" else 2:]]
        words += [word for row in query(f"SELECT * FROM {table}") for word in row]
        result = total([result ^ total(words)])
    return result - (result >> 63 << 64)


@test
def a_column_can_be_added_without_a_new_format():
    run("synthesize", "accelerator", "a.pmux", 30)
    before = report("a.pmux").rows
    for change in ("ALTER TABLE raw_records ADD COLUMN later DEFAULT 7",
                   "ALTER TABLE raw_records DROP COLUMN offset"):
        query(change)
        assert_in("checksum", pmux("report", "a.pmux", status=2).stderr)
        query(f"UPDATE profile SET checksum = {checksum()}")
        assert report("a.pmux").rows == before


@test
def damage_to_a_stack_is_found():
    run("synthesize", "samples", "whole.pmux", 30)
    for change in ("UPDATE raw_stacks SET caller = id WHERE id = 5",
                   "UPDATE raw_stacks SET location = 9999 WHERE id = 5",
                   "UPDATE raw_stacks SET location = 1 WHERE id = 5",
                   "UPDATE raw_records SET stack = 9999", "UPDATE raw_records SET stack = 2",
                   "DELETE FROM raw_locations WHERE id = 3",
                   "UPDATE strings SET text = 'other' WHERE text = 'solver'",
                   "ALTER TABLE raw_records RENAME COLUMN tid TO tie"):
        shutil.copy("whole.pmux", "a.pmux")
        query(change)
        assert_in("a.pmux: the profile is damaged", pmux("report", "a.pmux", status=2).stderr)


@test
def a_second_run_that_saves_to_the_file_is_told():
    for _ in ("to a new file", "over an earlier one"):
        done = pmux("stat", "--save", "a.pmux", "--", "sh", "-c",
                    "pmux stat --save a.pmux -- touch ran; echo $?")
        assert done.stdout == "125\n" and not Path("ran").exists()
        assert_in("another run is saving to it", done.stderr)
        assert "incomplete" not in report("a.pmux").notes
        assert os.listdir() == ["a.pmux"]


@test
def a_run_whose_file_is_deleted_is_told():
    said = pmux("stat", "--save", "a.pmux", "--", "rm", "a.pmux", status=125).stderr
    assert_in("a.pmux: the file was moved or deleted", said)
    assert "until then" not in said


@test
def of_runs_that_race_for_a_new_file_one_is_whole():
    for attempt in range(10):
        name = f"{attempt}.pmux"
        racers = [subprocess.Popen(["synthesize", "samples", name, "200"], text=True,
                                   stderr=subprocess.PIPE) for _ in range(3)]
        said = [racer.communicate()[1] for racer in racers]
        assert "" in said and all("another run" in each for each in said if each), said
        assert report(name).value("samples") == 200


@test
def a_commit_that_a_kill_cut_short_is_undone_in_a_read_only_folder():
    run("synthesize", "samples", "a.pmux", 3000)
    os.mkdir("locked")
    os.mkdir("temporary")
    with closing(sqlite3.connect("a.pmux", isolation_level=None)) as database:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = 1; BEGIN;"
                               "DELETE FROM raw_records WHERE call % 2")
        for name in ("a.pmux", "a.pmux-journal"):
            shutil.copy(name, "locked")
    # Root without its capabilities is bound by the modes too.
    bound = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    os.chmod("locked", 0o555)
    for mode in (0o444, 0o644):
        for name in Path("locked").iterdir():
            name.chmod(mode)
        done = run(*bound, "pmux", "report", "--format", "csv", "locked/a.pmux",
                   env={"TMPDIR": os.path.abspath("temporary")})
        assert_in(",samples,3000,", done.stdout)
        assert not os.listdir("temporary") and len(os.listdir("locked")) == 2


main()
