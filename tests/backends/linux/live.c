#include "tests/backends/linux/live.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Where the build is closed to other users, root without its capabilities has to do. */
const char *unprivileged(void)
{
    const char *nobody = "setpriv --reuid=65534 --regid=65534 --clear-groups";

    if (geteuid() != 0)
        return "";
    need_program("setpriv");
    return run("%s test -r %s/configs/backends.yaml -a -x %s/bin/pmux", nobody, SOURCE_DIR,
               BUILD_DIR)
                       .status == 0
               ? nobody
               : "setpriv --bounding-set=-all --inh-caps=-all";
}

void need_root(void)
{
    if (geteuid() != 0)
        cr_skip_test("needs root");
}

const char *measure(const char *prefix, const char *format, ...)
{
    char arguments[4096];
    va_list list;

    va_start(list, format);
    vsnprintf(arguments, sizeof arguments, format, list);
    va_end(list);
    return run_ok("rm -f out.csv; %s " STAT " -o out.csv %s > stdout && cat out.csv", prefix,
                  arguments);
}

const char *watch(int index)
{
    return text("mem:%s/8:w:u", run_ok("exercise address %d", index));
}

/* The first interval's rows show that counting has begun. */
const char *attach(const char *prefix, const char *options, const char *steps)
{
    return run_ok("rm -f ready go; %s exercise %s & target=$!; exercise await ready; "
                  "%s " STAT " -I 20 -p $target %s 2>&1 | "
                  "{ read -r header; echo \"$header\"; exercise mark go; cat; }",
                  prefix, steps, prefix, options);
}

const char *total_field(const char *csv, const char *name, const char *field)
{
    const char *value = csv_field(csv, "total", NULL, NULL, name, field);

    cr_assert(value, "no %s in:\n%s", name, csv);
    return value;
}

double scope_sum(const char *csv, const char *scope, const char *name)
{
    write_file("sum.csv", csv);
    return strtod(run_ok("awk -F, '$1 == \"%s\" && $5 == \"%s\" { sum += $6 } "
                         "END { printf \"%%.0f\", sum }' sum.csv",
                         scope, name),
                  NULL);
}
