/* Plans, from YAML to groups and passes. */
#include "lib/support/buffer.h"
#include "tests/core/support/random.h"
#include "tests/core/support/rig.h"

#include <stdlib.h>

TestSuite(plan, .init = rig_open, .fini = rig_close);

static void build(bool can_rerun)
{
    plan_free(&rig.plan);
    if (plan_build(&rig.session, &rig.session.request, can_rerun, &rig.plan, &rig.error) < 0)
        cr_assert_fail("%s", rig.error.message);
}

/* As "0: e1 e2 | 1: e3", with each group's pass. */
static const char *groups(bool can_rerun)
{
    const char *all = "";

    build(can_rerun);
    FOR_EACH (group, rig.plan.groups) {
        all = text("%s%s%u:", all, *all ? " | " : "", group->pass);
        for (uint32_t i = 0; i < group->group.counter_count; i++)
            all = text("%s %s", all, group->counters[i]->counter.name);
    }
    return all;
}

#define assert_groups(can_rerun, expected)                                                         \
    do {                                                                                           \
        const char *got = groups(can_rerun);                                                       \
        cr_assert_str_eq(got, expected, "the groups are %s", got);                                 \
    } while (0)

static const char two_metrics[] =
    "metrics: [{name: A, expr: e1 + e2 + e3}, {name: B, expr: e4 / e5}]";

Test(plan, multiplexes_unless_it_is_told_to_run_again)
{
    rig_define(RANK_CONFIG, "mine", two_metrics);
    assert_groups(true, "0: e1 e2 e3 | 0: e4 e5");
    rig.session.request.no_multiplex = true;
    assert_groups(true, "0: e1 e2 e3 | 1: e4 e5");
    cr_expect_eq(rig.plan.pass_count, 2);
    assert_groups(false, "0: e1 e2 e3 | 0: e4 e5");
}

Test(plan, says_what_a_device_that_cannot_multiplex_leaves_out)
{
    rig_define(RANK_CONFIG, "mine", two_metrics);
    rig.providers[0].device.flags = 0;
    assert_groups(true, "0: e1 e2 e3");
    cr_assert_eq(rig.plan.unavailable.count, 2);
    assert_contains(rig.plan.unavailable.items[0]->counter.unavailable, "--no-multiplex");
    rig.providers[0].device.flags = PMUX_DEVICE_RERUNS;
    assert_groups(true, "0: e1 e2 e3 | 1: e4 e5");
    assert_groups(false, "0: e1 e2 e3");
    assert_contains(rig.plan.unavailable.items[0]->counter.unavailable, "does not fit");
}

Test(plan, counts_a_trees_first_level_together_and_first)
{
    rig_define(
        RANK_CONFIG, "mine",
        "metrics: [{name: A, expr: e1, tree: t}, {name: C, expr: e1 + e5 + e6 + e7, parent: A},"
        " {name: B, expr: e2, tree: t}]");
    assert_groups(true, "0: e1 e2 | 0: e1 e5 e6 e7");
    cr_expect(rig.plan.has_cpu_tree);
    cr_expect_eq(rig.plan.depth, 2);
}

Test(plan, splits_a_formula_that_is_too_large_at_the_metrics_that_it_uses)
{
    rig_define(
        RANK_CONFIG, "mine",
        "metrics: [{name: A, expr: e1 + e2 + e3, hidden: true}, {name: B, expr: e4 + e5 + e6,"
        " hidden: true}, {name: Sum, expr: A + B}]");
    assert_groups(true, "0: e4 e5 e6 | 0: e1 e2 e3");
}

Test(plan, spends_no_counter_on_what_cannot_be_used)
{
    rig_define(RANK_CONFIG, "mine",
               "metrics: [{name: A, expr: e1 / denied}, {name: B, expr: e2 if 1 else e3},"
               " {name: C, expr: e4 if has(denied) else e5}]");
    assert_groups(true, "0: e2 e5");
    cr_assert_eq(rig.plan.unavailable.count, 1);
    cr_expect_str_eq(rig.plan.unavailable.items[0]->counter.unavailable, RIG_DENIAL);
}

Test(plan, counts_what_has_found_so_that_the_report_finds_it_too)
{
    rig_define(RANK_CONFIG, "mine", "metrics: [{name: A, expr: e1 if has(e2) else 0}]");
    assert_groups(true, "0: e1 e2");
}

Test(plan, counts_two_names_of_one_event_once)
{
    rig_define(RANK_CONFIG, "mine", "metrics: [{name: A, expr: e0 / also_e0}]");
    assert_groups(true, "0: e0");
    cr_assert_gt(rig.plan.facts.count, 0);
    cr_expect_str_eq(rig.plan.facts.items[0].key, FACT_ALIAS "cpu/also_e0");
}

Test(plan, keeps_braces_together_or_says_that_it_cannot)
{
    rig_ask(&rig.session.request.events, "e1,e2,{e3,e4,e5}");
    rig_ask(&rig.session.request.events, "{e6,e7}");
    assert_groups(true, "0: e1 e3 e4 e5 | 0: e2 e6 e7");
    cr_expect_str_empty(rig.notes);
    rig.capacity = 2;
    build(true);
    assert_contains(rig.notes, "do not fit together");
}

Test(plan, counts_a_metric_on_each_kind_of_core)
{
    rig_add_device("cpu_atom", PMUX_DEVICE_CPU, RIG_CPU);
    rig_define(RANK_CONFIG, "mine", "metrics: [{name: A, expr: e1 / e2}]");
    assert_groups(true, "0: e1 e2 | 0: e1 e2");
    cr_expect_neq(rig.plan.groups.items[0].provider, rig.plan.groups.items[1].provider);
}

Test(plan, lets_a_cores_events_compete_with_a_threads)
{
    rig_ask(&rig.session.request.events, "e1," RIG_OF_CORE);
    assert_groups(true, "0: e1 " RIG_OF_CORE);
}

Test(plan, keeps_a_pass_free_for_timing_dispatches)
{
    rig.providers[0].device.flags = PMUX_DEVICE_RERUNS | PMUX_DEVICE_TIMING_PASS;
    rig_ask(&rig.session.request.events, "e1," RIG_OF_DISPATCH);
    assert_groups(true, "0: e1 | 1: " RIG_OF_DISPATCH);
}

static int take_fact(const struct pmux_sink *sink, const char *key, const char *value)
{
    (void)sink, (void)key, (void)value;
    return 0;
}

static int number_series(const struct pmux_sink *sink, const struct pmux_series *series)
{
    (void)sink;
    return (int)(100 * series->group + series->pass);
}

Test(plan, is_declared_after_the_groups_and_passes_of_earlier_plans)
{
    rig_define(RANK_CONFIG, "mine", two_metrics);
    rig.session.request.no_multiplex = true;
    build(true);
    cr_assert_eq(plan_declare(&rig.plan, 5, 3,
                              &(struct pmux_sink){.fact = take_fact, .series = number_series}),
                 0);
    cr_expect_eq(rig.plan.groups.items[0].series[2], 603);
    cr_expect_eq(rig.plan.groups.items[1].series[0], 704);
}

static uint32_t mask_of(const struct plan_group *group)
{
    uint32_t mask = 0;

    for (uint32_t i = 0; i < group->group.counter_count; i++)
        mask |= 1u << strtol(group->counters[i]->counter.name + 1, NULL, 10);
    return mask;
}

static const char *fault_in(const uint32_t *formulas, size_t count)
{
    uint64_t wanted = 0, counted = 0, passes = 0;

    FOR_EACH (group, rig.plan.groups) {
        if (group->group.counter_count > rig.capacity)
            return "a group is too large";
        if (rig.session.request.no_multiplex ? passes >> group->pass & 1 : group->pass)
            return "a group is in the wrong pass";
        passes |= UINT64_C(1) << group->pass;
        counted |= mask_of(group);
    }
    for (size_t i = 0; i < count; i++) {
        bool is_whole = false;

        FOR_EACH (group, rig.plan.groups)
            is_whole |= (mask_of(group) & formulas[i]) == formulas[i];
        if (!is_whole && (unsigned)__builtin_popcount(formulas[i]) <= rig.capacity)
            return "a formula that fits is split";
        wanted |= formulas[i];
    }
    return counted == wanted ? NULL : "other events are counted than are needed";
}

Test(plan, of_random_metrics_counts_just_their_events_and_keeps_each_together)
{
    for (unsigned seed = 1; seed <= 150; seed++) {
        uint64_t state = seed;
        uint32_t formulas[12] = {0};
        struct buffer yaml = {0};
        const char *fault;

        rig_close();
        rig_open();
        rig.capacity = 2 + random_below(&state, 6);
        rig.session.request.no_multiplex = random_below(&state, 2);
        buffer_puts(&yaml, "metrics:\n");
        for (size_t i = 0; i < COUNT_OF(formulas); i++) {
            buffer_printf(&yaml, "- name: M%zu\n  expr: 1", i);
            for (unsigned terms = 1 + random_below(&state, 5); terms--;) {
                size_t used = random_below(&state, 40);

                if (used < i)
                    buffer_printf(&yaml, " + M%zu", used);
                else
                    buffer_printf(&yaml, " + e%zu", used % 20);
                formulas[i] |= used < i ? formulas[used] : 1u << used % 20;
            }
            buffer_puts(&yaml, random_below(&state, 4) ? "\n" : "\n  tree: t\n");
        }
        rig_define(RANK_CONFIG, "mine", buffer_text(&yaml));
        buffer_free(&yaml);
        build(true);
        fault = fault_in(formulas, COUNT_OF(formulas));
        cr_assert_null(fault, "seed %u: %s", seed, fault);
    }
}
