/* The header in C++, and the Fortran and Python modules. */
#include "tests/core/regions/regions.h"

#define HEADER_FLAGS "-Wall -Wextra -Wpedantic -Werror -I" SOURCE_DIR "/core/include "
#define LINK_FLAGS " -L" BUILD_DIR "/lib -lpmux -Wl,-rpath," BUILD_DIR "/lib "

Test(languages, a_scope_ends_however_its_block_is_left)
{
    const char *csv;

    need_program("g++");
    write_file("scope.cc",
               "#include <pmux/pmux.h>\n"
               "static void thrower() { PMUX_SCOPE(\"a\"); PMUX_SCOPE(\"b\"); throw 1; }\n"
               "int main() {\n"
               "    for (int i = 0; i < 3; i++) try { thrower(); } catch (int) {}\n"
               "    PMUX_SCOPE(\"last\");\n"
               "}\n");
    csv = report_of("g++ " HEADER_FLAGS "scope.cc" LINK_FLAGS "&& " ALONE "./a.out");
    cr_assert_eq(region_value(csv, "a/b", "calls"), 3);
    cr_assert_eq(region_value(csv, "last", "calls"), 1);
}

Test(languages, a_disabled_program_needs_no_library)
{
    write_file("off.c", "#include <pmux/pmux.h>\n"
                        "int main(void) {\n"
                        "    const struct pmux_handle *handle = pmux_register(\"h\");\n"
                        "    double value;\n"
                        "    PMUX_SCOPE(\"a\");\n"
                        "    pmux_begin_handle(handle); pmux_pause(); pmux_resume();\n"
                        "    pmux_end_handle(handle); pmux_write_report();\n"
                        "    return pmux_read(\"a\", \"calls\", &value) >= 0;\n"
                        "}\n");
    cr_assert_str_empty(report_of("cc -std=c99 -DPMUX_DISABLE " HEADER_FLAGS "off.c && " ALONE
                                  "./a.out && ! nm a.out | grep pmux_begin"));
}

Test(languages, fortran)
{
    struct outcome outcome;

    need_program("gfortran");
    write_file("main.f90", "use pmux\n"
                           "type(pmux_handle) :: inner\n"
                           "character(20) :: padded = 'outer'\n"
                           "double precision :: calls\n"
                           "integer :: i, status\n"
                           "call pmux_configure('events', 'page-faults')\n"
                           "call pmux_configure('format', 'csv')\n"
                           "inner = pmux_register('inner')\n"
                           "call pmux_begin(padded)\n"
                           "do i = 1, 5\n"
                           "  call pmux_begin(inner); call pmux_pause()\n"
                           "  call pmux_resume(); call pmux_end(inner)\n"
                           "end do\n"
                           "call pmux_end('outer')\n"
                           "call pmux_read('outer/inner', 'calls', calls, status)\n"
                           "print '(i0,1x,i0)', nint(calls), status\n"
                           "call pmux_end('other', status)\n"
                           "print '(l1,1x,a)', status < 0, pmux_last_error()\n"
                           "end\n");
    outcome = run("gfortran -std=f2003 -Wall -Werror " SOURCE_DIR "/bindings/fortran/pmux.f90 "
                  "main.f90" LINK_FLAGS "&& ./a.out");
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    assert_contains(outcome.out, "5 0\nT an unmatched end of region 'other'");
    cr_assert_eq(region_value(outcome.err, "outer", "calls"), 1);
}

Test(languages, python)
{
    struct outcome outcome;

    need_program("python3");
    write_file("main.py", "import mmap, multiprocessing, pmux\n"
                          "pmux.configure(events=['page-faults'], format='csv')\n"
                          "def fault(pages):\n"
                          "    memory = mmap.mmap(-1, pages * mmap.PAGESIZE, mmap.MAP_PRIVATE)\n"
                          "    memory.madvise(mmap.MADV_NOHUGEPAGE)\n"
                          "    memory[:: mmap.PAGESIZE] = bytes(pages)\n"
                          "@pmux.region\n"
                          "def bare():\n"
                          "    fault(1000)\n"
                          "    with pmux.paused(): fault(3000)\n"
                          "    return 7\n"
                          "@pmux.region('naïve')\n"
                          "def named(): raise KeyError\n"
                          "with pmux.region('outer'):\n"
                          "    print(bare(), bare.__name__)\n"
                          "    try: named()\n"
                          "    except KeyError: pass\n"
                          "print(pmux.read('outer/bare', 'calls'))\n"
                          "try: pmux.read('none', 'calls')\n"
                          "except OSError as error: print(error.strerror)\n"
                          "try: pmux.region(lambda: (yield))\n"
                          "except TypeError: print('refused')\n"
                          "child = multiprocessing.get_context('fork').Process(target=bare)\n"
                          "child.start(); child.join()\n");
    outcome = run("PYTHONPATH=" BUILD_DIR "/lib/pmux/python python3 -B main.py");
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    cr_assert_str_eq(outcome.out, "7 bare\nReading(value=1.0, status='measured')\n"
                                  "this process has had no region 'none'\nrefused\n");
    assert_near(region_value(outcome.err, "outer/bare", "page-faults"), 1000, 60);
    cr_assert_eq(region_value(outcome.err, "outer/naïve", "calls"), 1);
    cr_assert_eq(region_value(outcome.err, "bare", "calls"), 1);
}
