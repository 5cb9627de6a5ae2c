/* From perf's syntax to a perf_event_attr. */
#include "lib/perf_event/counter.h"
#include "tests/support/run.h"

static const struct pmux_host host = {.size = sizeof host};
static struct perf_source source = {.device.name = "cpu_core", .host = &host};
static struct pmux_error error;

static void make_pmu(void)
{
    cr_assert_eq(perf_pmu_from_text("cpu_core",
                                    "event=config:0-7,32-35 umask=config:8-15 edge=config:18 "
                                    "cmask=config:24-31 ldlat=config1:0-15",
                                    "cpu-cycles:event=0x3c mem-loads:event=0xcd,umask=1,ldlat=3",
                                    &source.pmu, &error),
                 0);
}

static void free_pmu(void)
{
    perf_source_free(&source);
}

TestSuite(names, .init = make_pmu, .fini = free_pmu);

static const struct perf_counter *describe(const char *name)
{
    const struct pmux_counter *counter;

    cr_assert_eq(perf_source_describe(&source, name, &counter, &error), 0, "%s: %s", name,
                 error.message);
    return perf_counter_of(counter);
}

Test(names, each_form_gives_its_encoding)
{
    static const char *const cases[][2] = {
        {"cpu/event=0x1d0/", "config=0x1000000d0"},
        {"cpu_core/event=0xa3,umask=6,cmask=6,edge/", "config=0x60406a3"},
        {"cpu/ldlat=30,mem-loads/", "config=0x1cd,config1=0x1e"},
        {"Mem_Loads", "config=0x1cd,config1=0x3"},
        {"cpu/config=0x12a,config1=0x3fbfc00001/", "config=0x12a,config1=0x3fbfc00001"},
        {"r1a8", "config=0x1a8"},
        {"cycles", "config=0x3c"},
        {"branch-misses", "type=0,config=0x5"},
        {"L1-dcache-load-misses", "type=3,config=0x10000"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_assert_str_eq(describe(cases[i][0])->base.encoding, cases[i][1]);
}

Test(names, modifiers_and_labels)
{
    const struct perf_counter *user = describe("cycles:upp"),
                              *kernel = describe("cpu/r3c,name=mine/k");

    cr_assert(user->attr.exclude_kernel && !user->attr.exclude_user && user->attr.precise_ip == 2);
    cr_assert_str_eq(user->base.modifiers, "u");
    cr_assert(kernel->attr.exclude_user && !kernel->attr.exclude_kernel);
    cr_assert_str_eq(kernel->base.name, "mine");
    cr_assert_null(describe("cycles:uk")->base.modifiers);
}

Test(names, a_generic_event_names_its_pmu_on_a_hybrid_cpu)
{
    source.pmu->is_partial = true;
    source.pmu->type = 10;
    cr_assert_eq(describe("instructions")->attr.config, UINT64_C(10) << 32 | 1);
}

Test(names, bad_terms_are_errors_and_other_names_are_unknown)
{
    static const char *const errors[][2] = {{"cpu/umask=0x100/", "8 bits"},
                                            {"cpu/evnet=1/", "no term \"evnet\""},
                                            {"cpu/event=1,cmask=x/", "not a number"}};
    static const char *const unknown[] = {"",     "cpu//",    "cpu/event=1", "cpu_atom/event=1/",
                                          "rxyz", "cycles:z", "task-clock"};
    const struct pmux_counter *counter;

    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        cr_assert_eq(perf_source_describe(&source, errors[i][0], &counter, &error), -EINVAL);
        assert_contains(error.message, errors[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        cr_assert_eq(perf_source_describe(&source, unknown[i], &counter, &error), -ENOENT, "%s",
                     unknown[i]);
}
