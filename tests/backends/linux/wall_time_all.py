"""Every planted cause in every setting, and real programs that idle threads used to outvote."""

import shutil

from causes import CAUSES, SETTINGS, users
from harness import Skip, main, need_program, run, stat, test, write
from planted import check_cause, undisturbed, verdict


@test
def every_cause_in_every_setting():
    for user in users():
        for cause in CAUSES:
            for setting in SETTINGS:
                check_cause(user, cause, setting)


def check_on_cpu(*command):
    need_program(command[0])
    report = undisturbed(lambda: stat("--", *command))
    assert verdict(report)[0] == "On_CPU", verdict(report)
    assert "Blocked" not in report.bottlenecks()


def optional(program):
    if not shutil.which(program):
        raise Skip(f"needs {program}")


@test
def a_jvm():
    optional("javac")
    write("Sum.java", "class Sum { public static void main(String[] words) { double sum = 0; "
          "for (int i = 1; i < 30000000; i++) sum += Math.log(i); System.out.println(sum); } }")
    run("javac", "Sum.java")
    check_on_cpu("java", "Sum")


@test
def node():
    check_on_cpu("node", "-e", "let sum = 0; for (let i = 1; i < 3e7; i++) sum += Math.log(i)")


@test
def go():
    optional("go")
    write("sum.go", "package main\nfunc main() { sum := 0.0\n"
          "for i := 1.0; i < 2e8; i++ { sum += 1 / i }\nprintln(sum) }\n")
    run("go", "build", "sum.go")
    check_on_cpu("./sum")


@test
def make():
    need_program("cc")
    write("a.c", "#include <stdio.h>\nint main(void) { return puts(\"\"); }\n")
    write("Makefile", "all: 1 2 3 4 5 6\n%:\n\tcc -O2 a.c -o $@.out\nMakefile: ;\nall: ;\n")
    check_on_cpu("make", "-sj2")


@test
def a_pipeline_into_xz():
    need_program("xz")
    check_on_cpu("sh", "-c", "seq 200000 | cat | xz > /dev/null")


@test
def under_timeout():
    check_on_cpu("timeout", "60", "awk", "BEGIN { for (i = 0; i < 5e6; i++) sum += i }")


main()
