/* What a name in a formula means. */
#include "tests/core/support/rig.h"

#include <stdlib.h>

TestSuite(names, .init = rig_open, .fini = rig_close);

static const struct instance *instance_of(const char *name)
{
    cr_assert_eq(rig_survey(name, SELECT_FOR_RUN), 0, "%s", rig.error.message);
    cr_assert_geq(rig.survey.selection.metrics.count, 1);
    return &rig.survey.selection.metrics.items[0].instance;
}

/* Its value if that is constant, else its counters; or why it has none. */
static const char *meaning(const char *name)
{
    const struct instance *instance = instance_of(name);
    struct graph *graph = &rig.survey.model.graph;
    const struct node *top = graph_node(graph, instance->value.sum);
    struct node_list reached = {0};
    const char *counters = "";

    if (top->op == OP_CONSTANT && top->tag == QUALITY_MEASURED)
        return text("%g", top->value);
    if (top->op == OP_CONSTANT)
        return quality_reason(&rig.survey.reasons, top->tag);
    cr_assert(graph_reach(graph, &instance->value.sum, 1, false, &reached));
    FOR_EACH (id, reached)
        if (graph_node(graph, *id)->op == OP_INPUT)
            counters = text("%s<%s>", counters,
                            rig.survey.counters.items[graph_node(graph, *id)->tag].name);
    free(reached.items);
    return counters;
}

#define assert_means(name, expected)                                                               \
    do {                                                                                           \
        const char *got = meaning(name);                                                           \
        cr_expect_str_eq(got, expected, "%s means %s", name, got);                                 \
    } while (0)

Test(names, are_looked_up_in_their_own_source_first)
{
    rig_define(RANK_USER, "a", "constants: {k: 1, only_a: 5}\nmetrics: [{name: A, expr: b:k}]");
    rig_define(RANK_USER, "b", "constants: {k: 2}\nmetrics: [{name: B, expr: k + only_a}]");
    assert_means("A", "2");
    assert_means("B", "7");
}

Test(names, mean_a_counter_before_another_spelling_of_a_metric)
{
    rig_define(RANK_CONFIG, "mine",
               "metrics: [{name: E1, expr: 5}, {name: e2, expr: 2 * e2}, {name: A, expr: e1},"
               " {name: B, expr: E1}]");
    assert_means("A", "<e1>");
    assert_means("B", "5");
    assert_means("e2", "<e2>");
}

Test(names, of_later_counters_stay_with_the_user)
{
    rig_define(RANK_USER, "mine", "metrics: [{name: Critical_NS, expr: 5}]");
    rig_define(RANK_USER, "more", "metrics: [{name: A, expr: critical_ns}]");
    rig_define(RANK_BUILTIN, "builtin", "metrics: [{name: B, expr: Critical_NS}]");
    assert_means("A", "5");
    cr_expect_str_neq(meaning("B"), "5");
    cr_expect(model_counter_yields(&rig.survey.model, HOST_DEVICE, "critical_ns"));
    cr_expect_not(model_counter_yields(&rig.survey.model, HOST_DEVICE, "inclusive_share"));
}

Test(names, in_builtin_formulas_never_mean_a_catalogs)
{
    rig_add_catalog("vendor", "constants: {width: 4}\nmetrics: [{name: IPC, expr: 9}]");
    rig_define(RANK_BUILTIN, "builtin", "metrics: [{name: A, expr: width}, {name: B, expr: IPC}]");
    rig_define(RANK_COMMON, "common", "metrics: [{name: IPC, expr: 2}]");
    assert_means("A", "no backend here has width");
    assert_means("B", "2");
}

Test(names, take_set_then_the_machine_then_the_file)
{
    rig_define(RANK_CONFIG, "mine",
               "constants: {smt_on: 7, k: 1}\nmetrics: [{name: A, expr: smt_on + k}]");
    assert_means("A", "8");
    rig.session.request.smt = PMUX_SMT_ON;
    assert_means("A", "2");
    rig_ask(&rig.session.request.settings, "SMT-on=5");
    rig_ask(&rig.session.request.settings, "smt_on=off");
    assert_means("A", "1");
}

Test(names, of_counts_that_are_set_make_an_estimate)
{
    rig_define(RANK_CONFIG, "mine", "metrics: [{name: A, expr: e1}]");
    rig_ask(&rig.session.request.settings, "e1=5");
    rig_ask(&rig.session.request.settings, "deneid=5");
    assert_means("A", "e1 is from --set");
    assert_contains(rig.notes, "did you mean 'denied'");
}

Test(names, follow_smt)
{
    rig_define(
        RANK_CONFIG, "mine",
        "metrics: [{name: A, expr: threads_per_core}, {name: B, expr: 1, needs_smt_off: true}]");
    assert_means("A", "give --smt on or --smt off");
    rig.session.request.smt = PMUX_SMT_ON;
    assert_means("A", "2");
    assert_means("B", "it is right only with SMT off");
    rig.session.request.smt = PMUX_SMT_OFF;
    assert_means("A", "1");
    assert_means("B", "1");
    rig.session.request.smt = PMUX_SMT_UNKNOWN;
    rig.session.machine = (struct machine){.threads_per_core = 4, .cores = 1};
    assert_means("A", "4");
    assert_means("B", "it is right only with SMT off");
}

Test(names, carry_their_metrics_range_and_type)
{
    rig_define(
        RANK_CONFIG, "mine",
        "constants: {guess: {value: 2, estimated: true}}\n"
        "metrics: [{name: A, expr: 2.9, type: uint64, range: [2, 2]}, {name: C, expr: guess},"
        " {name: B, expr: 3, range: [null, 2]}, {name: D, expr: -1, range: [0, null]}]");
    assert_means("A", "2");
    assert_means("B", "B is outside its range");
    assert_means("C", "guess is an estimate");
    assert_means("D", "D is outside its range");
}

Test(names, that_are_unknown_are_mistakes_only_in_a_configuration)
{
    rig_define(RANK_USER, "stored", "metrics: [{name: A, expr: nobody}]");
    assert_means("A", "no backend here has nobody");
    rig_define(RANK_CONFIG, "asks", "metrics: [{name: B, expr: nobody if has(nobody) else 3}]");
    assert_means("B", "3");
    rig_define(RANK_CONFIG, "mine", "metrics: [{name: C, expr: 1 + nobody}]");
    cr_assert_eq(rig_survey("A", SELECT_FOR_RUN), -EINVAL);
    assert_contains(rig.error.message, "mine.yaml:1:31: in C: unknown name 'nobody'");
}

Test(names, of_a_catalogs_nodes_fall_back_one_by_one)
{
    rig_add_catalog("vendor", "metrics: [{name: A, tree: t, expr: e1 / denied},"
                              " {name: B, tree: t, expr: 100 - A - e2},"
                              " {name: C, tree: t, expr: denied}]");
    rig_define(RANK_BUILTIN, "builtin",
               "metrics: [{name: A, tree: t, expr: e3}, {name: B, tree: t, expr: e4},"
               " {name: C, tree: t, expr: nobody}]");
    assert_means("A", "<e3>");
    cr_expect_str_eq(instance_definition(instance_of("A"))->file->source, "builtin");
    assert_contains(rig.notes, "A of cpu comes from builtin");
    assert_contains(rig.notes, RIG_DENIAL);
    assert_means("B", "<e3><e2>");
    assert_means("C", RIG_DENIAL);
}

Test(names, of_a_users_nodes_do_not_fall_back)
{
    rig_define(RANK_USER, "mine", "metrics: [{name: A, tree: t, expr: denied}]");
    rig_define(RANK_BUILTIN, "builtin", "metrics: [{name: A, tree: t, expr: e3}]");
    assert_means("A", RIG_DENIAL);
}

Test(names, allow_for_rounding_at_the_ends_of_a_range)
{
    rig_define(RANK_CONFIG, "mine",
               "metrics: [{name: A, expr: 0.1 + 0.2, range: [0, 0.3]},"
               " {name: B, expr: 0.3 - 0.2, range: [0.1, 1]}]");
    assert_means("A", "0.3");
    assert_means("B", "0.1");
}

Test(names, of_counters_are_summed_over_the_devices_of_one_backend)
{
    struct backend other = rig.backend;

    rig.providers[0].device.kind = PMUX_DEVICE_OTHER;
    rig_add_device("twin", PMUX_DEVICE_OTHER, NULL);
    rig_add_device("same PMU", PMUX_DEVICE_OTHER, NULL);
    rig.providers[2].backend = &other;
    rig_define(RANK_CONFIG, "mine", "metrics: [{name: A, expr: e1}]");
    assert_means("A", "<e1><e1>");
}

Test(names, of_one_kind_of_cores_constants_mean_nothing_on_another)
{
    struct hardware hardware = {0};
    const struct pmux_device devices[] = {{.name = "big", .kind = PMUX_DEVICE_CPU},
                                          {.name = "small", .kind = PMUX_DEVICE_CPU},
                                          {.name = "gpu0", .kind = PMUX_DEVICE_GPU}};
    double value = 0;

    for (size_t i = 0; i < COUNT_OF(devices); i++)
        cr_assert_eq(hardware_declare(&hardware, &devices[i]), (int)i + 1);
    cr_assert_eq(hardware_set_constant(&hardware, "big", "Slots", 8), 0);
    cr_expect_not(hardware_constant(&hardware, 2, "slots", &value));
    cr_expect(hardware_constant(&hardware, 3, "slots", &value) && value == 8);
    hardware_free(&hardware);
}

static double is_over(const char *name)
{
    node_id condition;

    cr_assert_eq(
        model_threshold(&rig.survey.model, instance_of(name), NULL, &condition, &rig.error), 0);
    return graph_node(&rig.survey.model.graph, condition)->value;
}

Test(names, are_over_a_threshold_only_above_it)
{
    rig_define(RANK_CONFIG, "mine",
               "metrics: [{name: At, expr: 5, threshold: 5}, {name: Above, expr: 6, threshold: 5},"
               " {name: Own, expr: 2, threshold: self < At}, {name: Without, expr: 0}]");
    cr_expect_eq(is_over("At"), 0);
    cr_expect_eq(is_over("Above"), 1);
    cr_expect_eq(is_over("Own"), 1);
    cr_expect_eq(is_over("Without"), 1);
}
