#include "tests/core/support/rig.h"

TestSuite(match, .init = rig_open, .fini = rig_close);

/* 1 if a file with this `match` is in the device's view, 0 if not, or a failure. */
static int fits(const char *match, enum pmux_device_kind kind, const char *id, const char *name)
{
    struct pmux_device device = {.kind = kind, .id = id, .name = name};
    struct view *view;
    int rc;

    rig_close();
    rig_open();
    rig_define(RANK_USER, "file", text("match: {%s}", match));
    rc = catalog_view(rig.session.catalog, &device, &view, &rig.error);
    return rc < 0 ? rc : (int)view->files.count;
}

static int fits_cpu(const char *pattern, const char *id)
{
    return fits(text("cpu: '%s'", pattern), PMUX_DEVICE_CPU, id, "cpu");
}

Test(match, takes_the_whole_id_in_any_case)
{
    cr_expect_eq(fits_cpu("maker-6-8f", "Maker-6-8F"), 1);
    cr_expect_eq(fits_cpu("Maker-6-(8f|cf)", "Maker-6-CF"), 1);
    cr_expect_eq(fits_cpu("Maker-6-8", "Maker-6-8F"), 0);
    cr_expect_eq(fits_cpu("Maker-6-[78]", "Maker-6-8F"), 0);
    cr_expect_eq(fits_cpu(".-6-8F", "Maker-6-8F"), 0);
    cr_expect_eq(fits_cpu("Other-1|Maker-6-8F", "Maker-6-8F"), 1);
    cr_expect_eq(fits_cpu("Makers?-6-8F", "Maker-6-8F"), 1);
}

Test(match, without_a_stepping_fits_them_all)
{
    cr_expect_eq(fits_cpu("Maker-6-55", "Maker-6-55-7"), 1);
    cr_expect_eq(fits_cpu("Maker-6-(55|8F-4)", "Maker-6-55-7"), 1);
    cr_expect_eq(fits_cpu("Maker-6-55-4", "Maker-6-55-7"), 0);
    cr_expect_eq(fits_cpu("Maker-6-55(-[0-4])?", "Maker-6-55-7"), 0);
    cr_expect_eq(fits_cpu("Maker-6-55(-[0-4])?", "Maker-6-55-4"), 1);
    cr_expect_eq(fits_cpu("Maker-6-55(-[0-4])?", "Maker-6-55"), 1);
}

Test(match, needs_the_kind_and_every_key)
{
    cr_expect_eq(fits("gpu: .*", PMUX_DEVICE_CPU, "X", "cpu"), 0);
    cr_expect_eq(fits("cpu: .*", PMUX_DEVICE_OTHER, NULL, ""), 0);
    cr_expect_eq(fits("gpu: [a, b]", PMUX_DEVICE_GPU, "b", "gpu0"), 1);
    cr_expect_eq(fits("cpu: X, device: cpu_atom", PMUX_DEVICE_CPU, "X", "cpu_atom"), 1);
    cr_expect_eq(fits("cpu: X, device: cpu", PMUX_DEVICE_CPU, "X", "cpu_atom"), 0);
    cr_expect_eq(fits("cpu: Y, device: cpu", PMUX_DEVICE_CPU, "X", "cpu"), 0);
}

Test(match, refuses_a_pattern_that_is_bad_or_costly)
{
    cr_assert_eq(fits_cpu("X(", "X"), -EINVAL);
    assert_contains(rig.error.message, "file.yaml:1:14: bad pattern");
    cr_assert_eq(fits_cpu("(X{99}){99}", "X"), -EINVAL);
    assert_contains(rig.error.message, "repeats too much");
}
