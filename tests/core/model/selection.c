/* Which metrics a request selects, on which devices, in what order and under what names. */
#include "tests/core/support/rig.h"

static void set_up(void)
{
    rig_open();
    rig_define(RANK_BUILTIN, "builtin",
               "trees: [{name: Later, title: A later tree}]\n"
               "metrics:\n"
               "- {name: Flat, expr: 1, groups: [default, cache]}\n"
               "- {name: Other, expr: 1, groups: [cache, later_group]}\n"
               "- {name: Helper, expr: 1, hidden: true, groups: [cache]}\n"
               "- {name: Unknown, expr: nobody, groups: [default]}\n"
               "- {name: Deep, expr: 1, parent: Child}\n"
               "- {name: A, expr: 1, tree: later}\n"
               "- {name: B, expr: 1, tree: later}\n"
               "- {name: Child, expr: 1, parent: A}\n");
}

TestSuite(selection, .init = set_up, .fini = rig_close);

#define assert_selects(metrics, expected)                                                          \
    do {                                                                                           \
        const char *got = rig_selected(metrics);                                                   \
        cr_assert_str_eq(got, expected, "it selects %s", got);                                     \
    } while (0)

static const struct chosen *chosen(size_t index)
{
    return &rig.survey.selection.metrics.items[index];
}

Test(selection, by_default_is_two_levels_of_each_tree_and_then_the_default_group)
{
    assert_selects(NULL, "A Child B Flat");
    cr_expect(chosen(1)->parent == 0 && chosen(1)->level == 2 && chosen(2)->parent == -1);
    cr_expect_str_eq(chosen(0)->about_tree->title, "A later tree");
    cr_expect(chosen(0)->has_all_siblings && chosen(1)->has_all_siblings);
    rig.session.request.level = 1;
    assert_selects(NULL, "A B Flat");
    rig_ask(&rig.session.request.drilled, "builtin:A");
    assert_selects(NULL, "A Child B Flat");
}

Test(selection, takes_metrics_groups_and_trees_in_any_spelling)
{
    assert_selects("CACHE", "Flat Other");
    assert_selects("unknown, helper,,later", "A Child B Helper Unknown");
    assert_selects("all", "A Child Deep B Flat Other");
    assert_selects("A", "A");
    cr_expect_not(chosen(0)->has_all_siblings);
    assert_selects("Deep", "Deep");
    cr_expect_eq(chosen(0)->parent, -1);
    cr_expect_str_eq(chosen(0)->parent_name, "Child");
    rig.session.request.level = 3;
    assert_selects("A", "A Child Deep");
    cr_assert_eq(rig_survey("cahce", SELECT_FOR_RUN), -EINVAL);
    assert_contains(rig.error.message, "did you mean 'cache'");
}

Test(selection, of_a_configuration_is_what_it_defines_and_lists)
{
    rig_define(RANK_CONFIG, "mine", "metrics: [{name: Mine, expr: 1}, Other]");
    assert_selects(NULL, "Mine Other");
    assert_selects("Flat", "Flat");
}

Test(selection, puts_a_metric_on_each_device_of_its_first_inputs_kind)
{
    rig_add_device("cpu_atom", PMUX_DEVICE_CPU, RIG_CPU);
    rig_define(RANK_USER, "mine",
               "metrics: [{name: X, expr: e1}, {name: T, expr: 1, tree: two}, {name: U, expr: e1, "
               "tree: two}]");
    rig_define(RANK_USER, "atom",
               "match: {cpu: .*, device: cpu_atom}\nmetrics: [{name: Y, expr: 1}]");
    assert_selects("X,Y,two", "T@cpu U@cpu X@cpu T@cpu_atom U@cpu_atom X@cpu_atom Y@cpu_atom");
}

Test(selection, leaves_a_later_trees_name_to_a_users_metric)
{
    rig_define(RANK_USER, "mine", "metrics: [{name: LATER, expr: 1}]");
    assert_selects("later", "LATER");
    assert_selects("builtin:later", "A Child B");
}

Test(selection, leaves_a_later_groups_name_to_a_users_group)
{
    rig_define(RANK_USER, "mine", "metrics: [{name: Mine, expr: 1, groups: [later group, cache]}]");
    assert_selects("later_group", "Mine");
    assert_selects("builtin:later_group", "Other");
    assert_selects("cache", "Mine Flat Other");
}

Test(selection, shows_a_later_tree_beside_a_users_of_that_name)
{
    rig_define(RANK_USER, "mine", "metrics: [{name: Mine, expr: 1, tree: later}]");
    assert_selects("later", "Mine");
    assert_selects(NULL, "Mine A Child B Flat");
    cr_expect_str_eq(chosen(0)->tree, "later");
    cr_expect_str_eq(chosen(1)->tree, "builtin:later");
}

Test(selection, replaces_a_tree_of_the_first_release_by_a_users)
{
    rig_define(RANK_USER, "mine", "metrics: [{name: Mine, expr: 1, tree: topdown}]");
    rig_define(RANK_COMMON, "common", "metrics: [{name: Old, expr: 1, tree: topdown}]");
    assert_selects(NULL, "Mine A Child B Flat");
    assert_selects("builtin:topdown", "Old");
}

Test(selection, keeps_a_tree_whole_when_a_user_has_a_nodes_name_on_any_device)
{
    rig_define(RANK_USER, "mine", "match: {cpu: .*}\nmetrics: [{name: a, expr: e1}]");
    assert_selects("A", "a@cpu");
    assert_selects("later", "builtin:A Child B");
    cr_expect(chosen(1)->parent == 0 && chosen(0)->has_all_siblings);
    cr_expect_str_eq(chosen(1)->parent_name, "builtin:A");
}

Test(selection, refuses_a_cycle_of_parents)
{
    rig_define(RANK_USER, "mine",
               "metrics: [{name: X, expr: 1, parent: Y}, {name: Y, expr: 1, parent: X}]");
    cr_assert_eq(rig_survey(NULL, SELECT_FOR_RUN), -EINVAL);
    assert_contains(rig.error.message, "form a cycle");
}
