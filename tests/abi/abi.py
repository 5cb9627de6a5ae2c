"""The public headers and libpmux's symbols against ABI 1."""
import re

from harness import *

HEADERS = sorted((SOURCE / "core/include/pmux").glob("*.h"))
LIBRARY = BUILD / "lib/libpmux.so"


def compare(include=SOURCE / "core/include"):
    need_program("abidiff")
    return run(SOURCE / "scripts/check-abi", LIBRARY, include, status=None)


@test
def the_baseline_holds():
    done = compare()
    assert done.returncode == 0, done.stdout + done.stderr


@test
def the_baseline_covers_every_type_and_function():
    surface = (SOURCE / "tests/abi/surface.c").read_text()
    text = "".join(header.read_text() for header in HEADERS)
    names = re.findall(r"^(?:struct|enum) pmux_(\w+) \{", text, re.M)
    names += re.findall(r"^PMUX_(?:API_|EXPORT) .*?(pmux_\w+)\(", text, re.M)
    assert len(names) > 60
    assert_none([name for name in names if f"({name});" not in surface])


@test
def a_break_is_caught():
    for old, new in (("int32_t cpu;", "int64_t cpu;"), ("(*stop)(void *set, ", "(*stop)("),
                     ("PMUX_UNAVAILABLE, PMUX_MEASURED", "PMUX_MEASURED, PMUX_UNAVAILABLE"),
                     ("uint32_t smt;", "uint32_t more, smt;"), ("pause(void)", "pause(int how)")):
        for header in HEADERS:
            write(f"pmux/{header.name}", header.read_text().replace(old, new))
        assert compare(Path.cwd()).returncode & 4, new


@test
def the_names_of_extensions_stay():
    defines = lambda files: {line for file in files
                             for line in re.findall(r"#define PMUX_(?:EXTENSION|ABI).*", file.read_text())}
    assert defines((SOURCE / "tests/abi/v1/pmux").iterdir()) <= defines(HEADERS)


@test
def each_header_compiles_alone_as_c99_and_as_cxx():
    for header in HEADERS:
        for compiler in (("cc", "-xc", "-std=c99"), ("c++", "-xc++", "-std=c++11")):
            run(*compiler, "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-fsyntax-only",
                f"-I{header.parents[1]}", "-", input=f"#include <pmux/{header.name}>\n")


@test
def a_program_built_with_the_frozen_header_runs():
    run("cc", "-O2", f"-I{SOURCE}/tests/abi/v1", SOURCE / "examples/regions/heat.c", LIBRARY,
        f"-Wl,-rpath,{LIBRARY.parent}", "-o", "heat")
    assert any(row["scope"] == "region" for row in stat("--", "./heat", "fast").rows)


@test
def modules_export_only_their_entry():
    for module in (BUILD / "lib/pmux").glob("*/*.so"):
        if module.parent.name != "helpers":
            symbols = run("nm", "-D", "--defined-only", "--format=just-symbols", module).stdout.split()
            entry = "pmux_backend_entry" if module.parent.name == "backends" else "pmux_plugin_entry"
            assert symbols == [entry], (module, symbols)


main()
