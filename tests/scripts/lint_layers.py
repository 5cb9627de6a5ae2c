"""scripts/lint-layers, on small trees with one include each."""
from harness import SOURCE, assert_in, main, run, test, write

HEADERS = ["core/a.h", "core/include/pmux/data.h", "cli/a.h", "lib/one/a.h", "backends/one/a.h",
           "plugins/writers/one/a.h", "examples/one/a.h", "tests/a.h"]
ALLOWED = [
    ("core/x.c", '"lib/one/a.h"'), ("core/x.c", "<yaml.h>"), ("cli/x.c", '"core/a.h"'),
    ("lib/two/x.c", '"lib/one/a.h"'), ("lib/two/x.c", "<pmux/data.h>"),
    ("backends/one/deep/x.c", '"backends/one/a.h"'), ("backends/one/x.c", '"a.h"'),
    ("plugins/writers/two/x.c", '"lib/one/a.h"'), ("plugins/writers/two/x.c", "<sqlite3.h>"),
    ("tests/x.c", '"backends/one/a.h"'),
]
REFUSED = [
    ("core/x.c", '"cli/a.h"'), ("core/x.c", '"backends/one/a.h"'), ("core/x.c", "<sqlite3.h>"),
    ("core/include/pmux/x.h", '"core/a.h"'), ("core/include/pmux/x.h", '"lib/one/a.h"'),
    ("cli/x.c", '"plugins/writers/one/a.h"'), ("cli/x.c", '"tests/a.h"'),
    ("lib/one/x.h", '"core/a.h"'), ("lib/one/x.c", "<core/a.h>"),
    ("backends/two/x.c", '"backends/one/a.h"'), ("backends/two/x.c", '"../one/a.h"'),
    ("backends/two/x.c", '"lib/../core/a.h"'), ("backends/two/x.c", "<pmux/../../a.h>"),
    ("plugins/writers/two/x.c", '"plugins/writers/one/a.h"'),
    ("plugins/importers/one/x.c", '"backends/one/a.h"'), ("examples/one/x.c", '"lib/one/a.h"'),
]


def lint(includes, status):
    for header in HEADERS:
        write(header, "")
    for index, (source, header) in enumerate(includes):
        write(source.replace("x.", f"x{index}."), f"#include <stdio.h>\n#  include {header}\n")
    return run(SOURCE / "scripts/lint-layers", ".", status=status).stderr


@test
def includes_that_follow_the_table_pass():
    assert lint(ALLOWED, 0) == ""


@test
def each_include_against_the_table_is_refused_with_its_line():
    said = lint(REFUSED, 1)
    for index, (source, _) in enumerate(REFUSED):
        assert_in(source.replace("x.", f"x{index}.") + ":2: ", said)
    assert len(said.splitlines()) == len(REFUSED)


@test
def a_folder_without_sources_does_not_pass():
    assert_in("no sources", run(SOURCE / "scripts/lint-layers", ".", status=2).stderr)


main()
