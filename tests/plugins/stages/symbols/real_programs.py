"""Stacks and names of programs that we did not build, as an ordinary user."""

import glob
import os
import random
import re

from harness import SOURCE, assert_in, main, need_program, run, test, write
from sampling import ordinary_user, sample

ROWS = """create table t(a, b);
with recursive c(x) as (select 1 union all select x + 1 from c where x < 300000)
insert into t select random(), hex(randomblob(8)) from c; create index i on t(b);"""

PYTHON = """import json, os
def encode(i): return json.dumps({"a": [i] * 20})
def convert():
    for i in range(60000): json.loads(encode(i))
convert(); print(os.getpid())"""


def remove_files_of(stacks):
    pid = int(stacks.stdout)
    for path in glob.glob(f"/tmp/perf-{pid}.map") + glob.glob(f"/tmp/jit-{pid}.dump"):
        os.unlink(path)


def share_of(stacks, pattern):
    found = sum(weight for stack, weight in stacks.weights.items() if re.search(pattern, stack))
    return 100 * found / sum(stacks.weights.values())


@test
def the_distributions_programs_have_whole_stacks():
    numbers = random.Random(1)
    write("numbers", " ".join(str(numbers.randrange(10**6)) for _ in range(200000)))
    for command in (
        ["sqlite3", ":memory:", ROWS],
        ["xz", "-T2", "--block-size=500k", "--no-warn", "numbers"],
        ["/usr/bin/python3", "-c", PYTHON],
    ):
        need_program(command[0])
        stacks = sample("--", *command, user=ordinary_user())
        assert stacks.whole() >= 98, (command[0], stacks.whole())
        assert share_of(stacks, r";\[[^]]*\];$") < 1, stacks.text
    assert_in("PYTHONPERFSUPPORT=1", stacks.notes)


@test
def node_names_its_functions_in_a_map_or_a_jitdump():
    need_program("node")
    write(
        "up.js", "function up(n){return n<2?n:up(n-1)+up(n-2)} up(36); console.log(''+process.pid)"
    )
    for flag in ("--perf-basic-prof", "--perf-prof"):
        stacks = sample("--", "node", flag, "up.js", user=ordinary_user())
        remove_files_of(stacks)
        assert share_of(stacks, r"[*~^]up \S*up\.js") > 30 and stacks.whole() >= 90, stacks.whole()
    assert_in("--perf-basic-prof", sample("--", "node", "up.js").notes)


@test
def the_jvm_names_its_methods_as_it_exits():
    need_program("javac")
    write(
        "Up.java",
        """class Up { static int up(int n) { return n < 2 ? n : up(n - 1) + up(n - 2); }
        public static void main(String[] words) {
            up(41); System.out.println(ProcessHandle.current().pid()); } }""",
    )
    run("javac", "Up.java")
    flags = [
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:+DumpPerfMapAtExit",
        "-XX:+PreserveFramePointer",
    ]
    stacks = sample("--", "java", *flags, "Up", user=ordinary_user())
    remove_files_of(stacks)
    assert share_of(stacks, r"JavaMain;.*Up\.up\(int\)") > 50, stacks.text[:3000]
    assert_in("-XX:+DumpPerfMapAtExit", sample("--", "java", "Up").notes)


@test
def python_names_its_functions_among_the_interpreters():
    need_program("micromamba")
    python = run(SOURCE / "scripts/conda-prefix", "python").stdout.strip() + "/bin/python3"
    for variable in ("PYTHONPERFSUPPORT", "PYTHON_PERF_JIT_SUPPORT"):
        stacks = sample("--", python, "-c", PYTHON, env={variable: "1"})
        remove_files_of(stacks)
        assert share_of(stacks, r"py::convert:.*py::encode:.*py::dumps:") > 25, stacks.text[:3000]
        assert stacks.whole() >= 95, stacks.whole()
        assert "PYTHONPERFSUPPORT" not in stacks.notes


main()
