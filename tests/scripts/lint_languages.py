"""scripts/lint-python and scripts/lint-javascript, on a repository with planted faults."""
import shutil

from harness import SOURCE, assert_in, main, need_program, run, test, write


def lint(language, files, status):
    for program in ("git", "mypy", "micromamba", "npm"):
        need_program(program)
    shutil.copytree(SOURCE / "scripts", "scripts", dirs_exist_ok=True)
    write("scripts/linters/exempt", "page/old.js\nold.py\n")
    write("page/old.js", "var half = x => x / 2; undeclared();\n")
    write("old.py", "import os\ndef untyped(x): return x\n")
    for name, text in files.items():
        write(name, text)
    run("git", "init", "-q")
    run("git", "add", "old.py", "page", *files)
    done = run(f"scripts/lint-{language}", status=status)
    return done.stdout + done.stderr


@test
def python_source_needs_types_and_tests_do_not():
    assert_in("F401", lint("python", {"tests/new.py": "import os\n"}, 1))
    untyped = "def same(x):\n    return x\n"
    lint("python", {"tests/new.py": untyped}, 0)
    assert_in("no-untyped-def", lint("python", {"tool": "#!/usr/bin/python3\n" + untyped}, 1))


@test
def page_scripts_need_types_and_see_their_neighbours():
    function = "function quarter(x) { return half(half(x)); }\n"
    lint("javascript", {"page/new.js": "/** @param {number} x */\n" + function}, 0)
    assert_in("TS7006", lint("javascript", {"page/new.js": function}, 2))
    assert_in("no-undef", lint("javascript", {"tests/new.js": "third(1);\n"}, 1))


main()
