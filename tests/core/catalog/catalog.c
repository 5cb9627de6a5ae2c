/* Which file a name leads to. */
#include "tests/core/support/rig.h"

TestSuite(catalog, .init = rig_open, .fini = rig_close);

static struct view *cpu_view(void)
{
    struct view *view = NULL;

    catalog_view(rig.session.catalog, &rig.providers[0].device, &view, &rig.error);
    return view;
}

static const char *describe(struct found_metric found)
{
    return found.metric ? text("%s:%s", found.metric->file->source, found.metric->name) : "";
}

static const char *find(const char *name)
{
    struct view *view = cpu_view();
    struct found_metric found;

    if (!view || view_find_metric(view, name, NULL, &found, &rig.error) < 0)
        return rig.error.message;
    return describe(found);
}

static const char *metric(const char *name)
{
    return text("metrics: [{name: %s, expr: 1}]", name);
}

Test(catalog, ranks_its_roots_in_whatever_order_they_come)
{
    rig_define(RANK_COMMON, "common", metric("X"));
    cr_expect_str_eq(find("X"), "common:X");
    rig_define(RANK_USER, "newer", metric("x"));
    rig_define(RANK_BUILTIN, "builtin", metric("X"));
    rig_define(RANK_USER, "older", metric("X"));
    cr_expect_str_eq(find("X"), "newer:x");
    rig_define(RANK_CONFIG, "config", metric("X"));
    cr_expect_str_eq(find("x"), "config:X");
    cr_expect_str_eq(find("OLDER:x"), "older:X");
    cr_expect_str_eq(find("old:x"), "");
}

Test(catalog, puts_a_profiles_files_after_a_configuration_and_before_this_machines)
{
    struct root stored = {.path = "/gone.yaml", .source = "then", RANK_COMMON, .stored = true};

    rig_define(RANK_USER, "now", metric("X"));
    cr_assert_eq(catalog_store_file(rig.session.catalog, stored.path, metric("X"), &rig.error), 0);
    cr_assert_eq(catalog_add_root(rig.session.catalog, stored, &rig.error), 0);
    cr_expect_str_eq(find("X"), "then:X");
    cr_expect_not(catalog_is_primary(rig.session.catalog, cpu_view()->files.items[1].file));
    rig_define(RANK_CONFIG, "config", metric("X"));
    cr_expect_str_eq(find("X"), "config:X");
}

static void store(const char *path, const char *yaml)
{
    struct root root = {.path = path, .source = "builtin", .rank = RANK_BUILTIN, .stored = true};

    cr_assert_eq(catalog_store_file(rig.session.catalog, path, yaml, &rig.error), 0);
    cr_assert_eq(catalog_add_root(rig.session.catalog, root, &rig.error), 0);
}

Test(catalog, takes_the_first_of_two_installations_that_profiles_bring)
{
    store("/old/linux/index.yaml", metric("x"));
    store("/old/x86/index.yaml", metric("Y"));
    store("/new/linux/index.yaml", "metrics: [{name: X, expr: 2}, {name: Later, expr: 2}]");
    cr_expect_str_eq(find("X"), "builtin:x");
    cr_expect_str_eq(find("Later"), "builtin:Later");
    cr_expect(same_source(cpu_view()->files.items[0].file, cpu_view()->files.items[1].file));
}

Test(catalog, reaches_all_that_pmux_brings_as_builtin)
{
    rig_define(RANK_CONFIG, "builtin", metric("X"));
    rig_define(RANK_COMMON, "common", metric("X"));
    cr_expect_str_eq(find("builtin:X"), "common:X");
}

Test(catalog, prefers_exact_names_then_exact_aliases_then_other_spellings)
{
    rig_define(RANK_USER, "s",
               "metrics: [{name: Hit Rate, expr: 1}, {name: hit_rate, expr: 1},"
               " {name: B, aliases: [HIT_RATE, hit_rate, c], expr: 1}, {name: C_, expr: 1},"
               " {name: D, aliases: [c-], guid: 1234, expr: 1}]");
    cr_expect_str_eq(find("hit_rate"), "s:hit_rate");
    cr_expect_str_eq(find("HIT_RATE"), "s:B");
    cr_expect_str_eq(find("c_"), "s:C_");
    cr_expect_str_eq(find("1234"), "s:D");
    assert_contains(find("hit-rate"), "ambiguous");
}

Test(catalog, finds_no_ambiguity_among_one_metrics_aliases)
{
    rig_define(RANK_USER, "s", "metrics: [{name: A, aliases: [hit_rate, Hit Rate], expr: 1}]");
    cr_expect_str_eq(find("HIT-RATE"), "s:A");
}

Test(catalog, refuses_a_range_that_is_upside_down)
{
    rig_define(RANK_USER, "s", "metrics: [{name: A, expr: 1, range: [2, 1]}]");
    assert_contains(find("A"), "s.yaml:1:37: the range's minimum is above");
}

Test(catalog, finds_what_a_metric_outranks_by_its_aliases_too)
{
    struct found_metric found;

    rig_define(RANK_CONFIG, "better", metric("Node"));
    rig_add_catalog("vendor", "metrics: [{name: tma_node, aliases: [node], expr: 1}]");
    rig_define(RANK_BUILTIN, "builtin", metric("Node"));
    view_find_metric_by(cpu_view(), "Node", AUTHOR_VENDOR, &found, &rig.error);
    cr_assert_str_eq(describe(found), "vendor:tma_node");
    view_find_outranked(cpu_view(), found.metric, &found);
    cr_assert_str_eq(describe(found), "builtin:Node");
    view_find_outranked(cpu_view(), found.metric, &found);
    cr_expect_null(found.metric);
    cr_expect_str_eq(view_attribute(cpu_view(), "catalog"), "vendor");
}

Test(catalog, gives_included_files_their_includers_source_and_match)
{
    const struct view_file *files;

    write_file("sub/a.yaml", "include: [b.yaml, ../c.yaml]");
    write_file("sub/b.yaml", metric("B"));
    write_file("c.yaml", "source: own\nmetrics: [{name: C, expr: 1}]");
    rig_define(RANK_USER, "top",
               "version: 3\norigin: afar\ninclude: [{file: sub/a.yaml, match: {cpu: Maker-.*}},"
               " {file: absent.yaml, match: {cpu: Other}}, sub/b.yaml]");
    cr_expect_str_eq(find("B"), "top:B");
    cr_expect_str_eq(find("C"), "own:C");
    cr_assert_eq(cpu_view()->files.count, 4);
    files = cpu_view()->files.items;
    cr_expect(!files[0].matched && files[2].matched);
    cr_expect_str_eq(files[2].file->version, "3");
    cr_expect_str_eq(files[2].file->origin, "afar");
    cr_expect_null(files[3].file->version);
}

Test(catalog, refuses_a_cycle_of_includes)
{
    write_file("a.yaml", "include: top.yaml");
    rig_define(RANK_USER, "top", "include: a.yaml");
    assert_contains(find("X"), "a.yaml:1:10: a cycle of includes");
}

Test(catalog, refuses_a_metric_twice_in_a_source)
{
    write_file("a.yaml", metric("X"));
    rig_define(RANK_USER, "top", text("include: a.yaml\n%s", metric("X")));
    assert_contains(find("X"), "duplicate name 'X', also at");
}

Test(catalog, lets_the_first_value_of_a_constant_or_attribute_win)
{
    struct found_metric found;

    write_file("a.yaml", "constants: {width: 4}\nattributes: {counters: 4}");
    rig_define(RANK_USER, "top",
               "include: a.yaml\nconstants: {width: 6}\nattributes: {counters: 8}");
    cr_assert_eq(view_find_metric(cpu_view(), "width", NULL, &found, &rig.error), 0);
    cr_expect_str_eq(found.metric->expr->text, "6");
    cr_expect_str_eq(view_attribute(cpu_view(), "Counters"), "8");
    cr_expect_null(view_attribute(cpu_view(), "catalog"));
}

static int append_event(void *context, const struct pmux_event *event)
{
    const char **all = context;

    *all = text("%s%s ", *all, event->encoding);
    return 0;
}

Test(catalog, opens_a_lazy_file_only_for_an_event_that_is_nowhere_else)
{
    struct catalog *catalog = rig.session.catalog;
    const struct pmux_event *event;
    const char *all = "";

    write_file("far.yaml", "events: [{name: near, encoding: late}, {name: Far, encoding: far}]");
    rig_define(RANK_USER, "top",
               "include: [{file: far.yaml, lazy: true}]\nevents: [{name: Near, encoding: early}]");
    cr_assert_eq(view_find_event(catalog, cpu_view(), "near", &event, &rig.error), 0);
    cr_expect_str_eq(event->encoding, "early");
    cr_expect_eq(catalog->files.count, 1);
    cr_assert_eq(view_find_event(catalog, cpu_view(), "far", &event, &rig.error), 0);
    cr_expect_str_eq(event->encoding, "far");
    cr_assert_eq(view_list_events(catalog, cpu_view(), append_event, (void *)&all, &rig.error), 0);
    cr_expect_str_eq(all, "early far ");
}
