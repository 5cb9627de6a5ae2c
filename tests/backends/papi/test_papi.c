/* The papi backend, through the real libpapi and the kernel's software events. */
#include "tests/core/regions/regions.h"

#include <papi.h>
#include <stdlib.h>

#define FAULTS "perf::PAGE-FAULTS"
#define STAT "pmux stat -b papi --format csv "
#define TWO_COUNTERS "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=" SHIM " "

static void need_papi(void)
{
    int eventset = PAPI_NULL;
    bool counts = PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
                  PAPI_create_eventset(&eventset) == PAPI_OK &&
                  PAPI_add_named_event(eventset, FAULTS) == PAPI_OK;

    if (!counts)
        cr_skip_test("PAPI does not know this CPU, or may not count");
}

TestSuite(papi, .init = need_papi);

/* PAPI takes its presets from this file in place of its own, so software events can stand in. */
static const char *with_presets(const char *more)
{
    const PAPI_component_info_t *info = PAPI_get_component_info(0);
    const char *table = "";

    for (size_t i = 0; i < PAPI_PMU_MAX && info->pmu_names[i]; i++)
        table = text("%sCPU,%s\n", table, info->pmu_names[i]);
    return text(
        "PAPI_CSV_EVENT_FILE=%s",
        write_file("presets.csv", text("%s"
                                       "PRESET,PAPI_L2_DCM,NOT_DERIVED,perf::MINOR-FAULTS\n"
                                       "PRESET,PAPI_L2_DCA,DERIVED_POSTFIX,N0|4|*|," FAULTS "\n"
                                       "PRESET,PAPI_TOT_INS,DERIVED_POSTFIX,N0|6|*|," FAULTS "\n"
                                       "PRESET,PAPI_TOT_CYC,DERIVED_POSTFIX,N0|2|*|," FAULTS "\n"
                                       "PRESET,PAPI_RES_STL,NOT_DERIVED,perf::MINOR-FAULTS\n%s",
                                       table, more)));
}

Test(papi, a_command_is_counted_with_its_threads_and_children)
{
    const char *idle = report_of(STAT "-e " FAULTS " -- marked threads=2 [ 1 ] fork [ 1 ]");
    const char *busy = report_of(STAT "-e " FAULTS ",perf::TASK-CLOCK -- "
                                      "marked threads=2 [ 2001 ] fork [ 1001 ]");

    assert_near(csv_total(busy, FAULTS) - csv_total(idle, FAULTS), 5000, 50 + FAULT_SLACK);
    cr_assert_gt(csv_total(busy, "perf::TASK-CLOCK"), 1e6);
}

Test(papi, four_threads_report_what_they_fault_inside)
{
    static const char *const ways[] = {STAT "-e " FAULTS " --",
                                       "PMUX_BACKENDS=papi PMUX_FORMAT=csv PMUX_EVENTS=" FAULTS};

    for (size_t i = 0; i < 2; i++) {
        const char *csv = report_of("%s marked threads=4 [ 250 +work 1000 -work 250 ]", ways[i]);

        assert_near(region_value(csv, "work", FAULTS), 4000, FAULT_SLACK);
    }
}

Test(papi, a_forked_child_counts_without_disturbing_its_parent)
{
    const char *csv = report_of("PMUX_BACKENDS=papi PMUX_FORMAT=csv PMUX_EVENTS=" FAULTS
                                " marked +a 10 -a fork [ +child 200 -child ] +a -a +b 300 -b");

    assert_near(region_value(csv, "child", FAULTS), 200, 4 + FAULT_SLACK);
    assert_near(region_value(csv, "b", FAULTS), 300, 4 + FAULT_SLACK);
}

Test(papi, the_shipped_configurations_use_presets)
{
    const char *cache =
        report_of("%s pmux stat -c papi/cache --format csv -- marked +a 1000 -a", with_presets(""));
    const char *pipeline = report_of(
        "%s pmux stat -c papi/pipeline --format csv -- marked +a 1000 -a", with_presets(""));

    assert_near(region_value(cache, "a", "L2_Miss_Rate"), 25, 1);
    cr_assert_str_eq(csv_field(cache, "total", NULL, NULL, "L3_Miss_Rate", "status"),
                     "unavailable");
    assert_near(region_value(pipeline, "a", "IPC"), 3, 1e-9);
    assert_near(region_value(pipeline, "a", "Stall_Share"), 50, 2);
}

Test(papi, the_l2_miss_rate_prefers_presets_of_the_same_requests)
{
    const char *presets = with_presets("PRESET,PAPI_L2_LDM,NOT_DERIVED,perf::MINOR-FAULTS\n"
                                       "PRESET,PAPI_L2_DCR,DERIVED_POSTFIX,N0|10|*|," FAULTS "\n");
    const char *csv = report_of(
        "%s " TWO_COUNTERS "pmux stat -c papi/cache --format csv -- marked +a 1000 -a", presets);

    assert_near(region_value(csv, "a", "L2_Miss_Rate"), 10, 0.5);
}

Test(papi, events_that_conflict_are_split)
{
    const char *events = "-e " FAULTS ",perf::MINOR-FAULTS,perf::TASK-CLOCK";
    const char *once = report_of(TWO_COUNTERS STAT "%s -- marked 1000", events);
    const char *twice = report_of(TWO_COUNTERS STAT "%s --no-multiplex -- marked 1000", events);

    assert_contains(once, "--no-multiplex");
    cr_assert_null(strstr(twice, "unavailable"), "%s", twice);
    cr_assert_gt(csv_total(twice, FAULTS), 1000);
    cr_assert_gt(csv_total(twice, "perf::MINOR-FAULTS"), 1000);
    cr_assert_gt(csv_total(twice, "perf::TASK-CLOCK"), 0);
}

Test(papi, context_switches_are_never_a_false_zero)
{
    const char *csv = report_of(STAT "-e perf::CONTEXT-SWITCHES," FAULTS " -- sleep 0.01");

    cr_assert_str_neq(csv_field(csv, "total", NULL, NULL, "perf::CONTEXT-SWITCHES", "value"), "0");
}

Test(papi, an_unknown_event_or_domain_is_a_usage_error)
{
    cr_assert_eq(run(STAT "-e PAPI_NO_SUCH -- true").status, 2);
    assert_contains(run(STAT "--option papi.domain=sky -- true").err, "user, kernel or all");
}
