"""For the build in which each public struct has a member `added`, which its profiles store."""
import os
import re
from pathlib import Path

from harness import BUILD, assert_none, main, pmux, run, test
from release import CAPTURES, PROGRAMS, RELEASE, assert_kept, opencl, query, with_released

TABLES = ("records", "rows", "devices", "series", "locations", "readings")


@test
def each_struct_that_can_grow_has_grown():
    text = "".join(path.read_text() for path in (BUILD.parent / "core/include/pmux").glob("*.h"))
    structs = re.findall(r"^struct pmux_(\w+) {(.*?)^};", text, re.S | re.M)
    assert len(structs) > 30
    assert {name for name, body in structs if " added," not in body} == {"error", "pair"}


@test
def what_released_modules_give_has_the_member_absent():
    mixed = with_released("backends", "helpers", "stages")
    importers = Path("importers").resolve()
    importers.mkdir()
    for module in (RELEASE / "lib/pmux/importers").glob("*.so"):
        if module.stem != "profile":
            (importers / module.name).symlink_to(module)
    mixed("stat", "--save", "sampled.pmux", "--by", "function", "-g", "--", PROGRAMS / "hot")
    words, env = opencl()
    mixed("stat", "--save", "traced.pmux", "-I", 10, *words, env=env)
    for index, words in enumerate(CAPTURES):
        mixed("report", "--save", f"{index}.pmux", *words, env={"PMUX_PLUGIN_PATH": str(importers)})
    for table in TABLES:
        found = [(path.name, table, *query(path, f"SELECT count(*), total(added != 0)"
                                                 f" FROM raw_{table}")[1][0])
                 for path in Path().glob("*.pmux")]
        assert any(count for _, _, count, _ in found), table
        assert_none([each for each in found if each[3]])


@test
def profiles_pass_both_ways_between_it_and_today():
    def today(*words):
        return run(Path(os.environ["PMUX_UNGROWN"], "bin/pmux"), *words)

    for saver, reader in ((pmux, today), (today, pmux)):
        saver("stat", "--save", "a.pmux", "--by", "function", "-g", "--", PROGRAMS / "hot")
        words = ("report", "--format", "csv", "a.pmux")
        assert_kept(saver(*words).stdout, reader(*words).stdout, "a.pmux", ("counter", "metric"))


main()
