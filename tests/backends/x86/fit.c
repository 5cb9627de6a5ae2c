/* Names and counter rules, on absent hardware. */
#include "tests/backends/x86/plan.h"

static const char *const rules =
    "match: {cpu: GenuineIntel-6-8F}\n"
    "events:\n"
    "  - {name: FIRST, encoding: 'event=0xe0,umask=1', attributes: {counters: 0}}\n"
    "  - {name: FIRST_TOO, encoding: 'event=0xe0,umask=2', attributes: {counters: 0}}\n"
    "  - {name: LOW, encoding: 'event=0xe1,umask=1', attributes: {counters: 0-1}}\n"
    "  - {name: MIDDLE, encoding: 'event=0xe2,umask=1', attributes: {counters: 1-2}}\n"
    "  - {name: MIDDLE_TOO, encoding: 'event=0xe2,umask=2', attributes: {counters: 1-2}}\n"
    "  - {name: ALONE, encoding: 'event=0xe3,umask=1', attributes: {alone: true}}\n"
    "  - {name: OCR, encoding: 'event=0x2a,umask=1,offcore_rsp=1', attributes: {counters: 0-3}}\n"
    "  - {name: CHA, encoding: 'event=0x35,umask=0xc817fe01', attributes: {pmu: cha}}\n"
    "  - {name: OCCUPANCY, encoding: event=0x36, attributes: {pmu: cha, counters: 0}}\n";

static struct listed_plan plan_events(const char *cpu, const char *events)
{
    write_file(".data/pmux/rules.yaml", rules);
    return plan_of(text("--cpu %s -e '%s'", cpu, events));
}

#define assert_groups(cpu, events, count)                                                          \
    cr_assert_eq(group_count(plan_events(cpu, events), "cpu"), count, "%s", events)

Test(x86_fit, matches_events_to_counters)
{
    assert_groups("spr", "MIDDLE,LOW,FIRST", 1);
    assert_groups("spr", "FIRST,FIRST_TOO", 2);
    assert_groups("spr", "MIDDLE,MIDDLE_TOO,LOW,FIRST", 2);
}

Test(x86_fit, uses_the_fixed_counters)
{
    assert_groups("skx --smt on", "rc4,rc5,r412e,r4f2e,cycles,instructions,ref-cycles", 1);
    assert_groups("skx --smt on", "rc4,rc5,r412e,r4f2e,cycles,cycles:u", 2);
    assert_groups("skx --smt off", "rc4,rc5,r412e,r4f2e,cycles,cycles:u", 1);
    assert_groups("spr --option x86.counters=2", "rc4,rc5,r412e", 2);
}

Test(x86_fit, keeps_the_general_counters_for_an_event_that_is_taken_alone)
{
    assert_groups("spr", "ALONE,cycles,instructions,topdown-retiring", 1);
    assert_groups("spr", "ALONE,branches", 2);
}

Test(x86_fit, shares_the_extra_registers_only_between_equal_values)
{
    assert_groups("spr", "OCR,OCR:ocr_msr_val=2,OCR:ocr_msr_val=2:c1", 1);
    assert_groups("spr", "OCR,OCR:ocr_msr_val=2,OCR:ocr_msr_val=4", 2);
    assert_groups("spr", "cpu/event=0xc6,umask=1,frontend=1/,cpu/event=0xc6,umask=1,frontend=2/",
                  2);
    assert_groups("spr", "cpu/event=0xcd,umask=1,ldlat=4/,cpu/event=0xcd,umask=1,ldlat=8/", 2);
}

Test(x86_fit, gives_zen_s_flops_two_counters)
{
    assert_groups("zen4", "fp_ret_sse_avx_ops.all,rc0,rc1,rc2,rc3", 1);
    assert_groups("zen4", "fp_ret_sse_avx_ops.all,rc0,rc1,rc2,rc3,r76", 2);
}

Test(x86_fit, fills_each_kind_of_uncore_box_by_itself)
{
    cr_assert_eq(
        group_count(plan_events("spr", "CHA,CHA:c1,CHA:c2,OCCUPANCY,UNC_M_CAS_COUNT.RD"), "uncore"),
        1);
    cr_assert_eq(group_count(plan_events("spr", "OCCUPANCY,OCCUPANCY:c1"), "uncore"), 2);
    cr_assert_eq(group_count(plan_events("spr", "CHA:filter1=1,CHA:filter1=2"), "uncore"), 2);
}

Test(x86_names, have_one_encoding_in_every_spelling)
{
    static const char *const cases[][3] = {
        {"spr", "cycles", "cpu/event=0x3c,umask=0x0/"},
        {"spr", "cpu_clk_unhalted.thread", "cpu/event=0x3c,umask=0x0/"},
        {"spr", "PERF_METRICS.FETCH_LATENCY", "cpu/topdown-fetch-lat/"},
        {"spr", "cpu/event=0,umask=0x86/", "cpu/topdown-fetch-lat/"},
        {"spr", "UOPS_ISSUED.ANY:c2:i1:e1", "cpu/event=0xae,umask=0x1,edge=1,inv=1,cmask=2/"},
        {"icx", "cpu/UOPS_ISSUED.ANY,inv,cmask=2/", "cpu/event=0xe,umask=0x1,inv=1,cmask=2/"},
        {"skx", "r20003c", "cpu/event=0x3c,umask=0x0,any=1/"},
        {"gnr", "FRONTEND_RETIRED.L1I_MISS", "cpu/event=0xc6,umask=0x3,frontend=0x12/"},
        {"spr", "CHA:c1", "uncore_cha/event=0x35,umask=0xc817fe01,thresh=1/"},
        {"zen4", "cycles", "cpu/event=0x76,umask=0x0/"},
        {"zen5", "r1000001a0", "cpu/event=0x1a0,umask=0x1/"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_assert_str_eq(plan_events(cases[i][0], cases[i][1]).items->encoding, cases[i][2]);
}

Test(x86_names, that_are_wrong_are_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {"UOPS_ISSUED.ANY:z9", "unknown suffix ':z9'"},
        {"UOPS_ISSUED.ANY:c256", "cmask"},
        {"cpu/event=0x3c,colour=1/", "colour"},
        {"topdown-retiring:c1", "takes no other terms"},
        {"UOPS_ISUED.ANY", "did you mean 'UOPS_ISSUED.ANY'"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = run("pmux plan --cpu spr -e '%s'", cases[i][0]);

        cr_assert_eq(outcome.status, 2, "%s", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
    }
}
