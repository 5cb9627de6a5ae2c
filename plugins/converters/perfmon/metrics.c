/* The metrics of one JSON file. Each formula has its own short aliases for events and constants. */
#include "lib/support/name.h"
#include "plugins/converters/perfmon/perfmon.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct scope {
    struct sheet *sheet;
    const json_t *latencies;
    const json_t *entry;
    struct map legacy_names;
    ARRAY_OF(const struct sheet_metric *) by_legacy_name;
};

static const char *find_alias(const json_t *list, const char *alias, const char *key)
{
    const json_t *item;
    size_t index;

    json_array_foreach (list, index, item)
        if (strcmp(or_empty(json_text(item, "Alias")), alias) == 0)
            return json_text(item, key);
    return NULL;
}

static bool is_tma(const json_t *entry)
{
    return name_equal(or_empty(json_text(entry, "Category")), "TMA");
}

/* "a[0]" is the first box of the first socket. */
static term first_box(struct scope *scope, const char *name)
{
    struct sheet *sheet = scope->sheet;
    const char *alias = arena_strndup(&sheet->arena, name, strcspn(name, "["));
    const char *event =
        find_alias(json_object_get(scope->entry, "Events"), or_empty(alias), "Name");

    if (!event)
        return term_fail(&sheet->terms, "%s is none of its events", name);
    return term_binary(&sheet->terms, TERM_DIVIDE,
                       term_name(&sheet->terms, arena_printf(&sheet->arena, "%s:one_unit", event)),
                       constant_term(sheet, "SOCKET_COUNT"));
}

static term formula_name(void *context, const char *name)
{
    struct scope *scope = context;
    struct sheet *sheet = scope->sheet;
    const char *event = find_alias(json_object_get(scope->entry, "Events"), name, "Name");
    const char *constant = find_alias(json_object_get(scope->entry, "Constants"), name, "Name");

    if (event)
        return event_term(sheet, scope->latencies, event);
    if (strchr(name, '['))
        return first_box(scope, name);

    term known = constant_term(sheet, constant ? constant : name);
    /* TMA's formulas give this name to the ticks in the whole interval, and the others to hertz. */
    if (constant && name_equal(constant, "SYSTEM_TSC_FREQ") && is_tma(scope->entry))
        return term_binary(&sheet->terms, TERM_MULTIPLY, known, sheet_seconds(sheet));
    if (known)
        return known;
    return constant ? sheet_constant(sheet, constant, NULL, false)
                    : term_fail(&sheet->terms, "%s is none of its events or constants", name);
}

/* "latency >= 0" asks whether a retire latency is at hand. */
static term formula_binary(void *context, enum term_kind kind, term left, term right)
{
    struct terms *terms = &((struct scope *)context)->sheet->terms;
    struct term_node name = term_node(terms, left);

    if (kind == TERM_GREATER_EQUAL && name.kind == TERM_NAME &&
        strstr(name.text, ":retire_latency") && right == term_number(terms, 0))
        return term_call(terms, "has", left);
    return term_binary(terms, kind, left, right);
}

/* One dialect has aliases, and limits in the metric's unit. The other writes the legacy names in
 * place, and has fractions for the limits of percentages. */
static term threshold_name(void *context, const char *name)
{
    struct scope *scope = context;
    const json_t *threshold = json_object_get(scope->entry, "Threshold");
    const char *aliased = find_alias(json_object_get(threshold, "ThresholdMetrics"), name, "Value");
    int index = map_find_text(&scope->legacy_names, aliased ? aliased : name);
    struct terms *terms = &scope->sheet->terms;

    if (index < 0)
        return term_fail(terms, "no metric is named %s", aliased ? aliased : name);

    const struct sheet_metric *metric = scope->by_legacy_name.items[index];
    bool is_percent = name_equal(or_empty(metric->text.unit), "%");
    return term_over(terms, term_name(terms, metric->text.name), is_percent && !aliased ? 100 : 1);
}

static void describe(struct sheet *sheet, struct sheet_metric *metric, const json_t *entry)
{
    const char *unit = json_text(entry, "UnitOfMeasure");

    metric->origin = entry;
    metric->text.unit = unit && name_equal(unit, "percent") ? "%" : unit;
    metric->text.parent = json_text(entry, "ParentCategory");
    metric->text.description = json_text(entry, "BriefDescription");
    metric->text.domain = json_text(entry, "CountDomain");
    sheet_words(sheet, &metric->groups, json_text(entry, "MetricGroup"), ";,");
    sheet_words(sheet, &metric->groups, json_text(entry, "Category"), ";,");
    sheet_words(sheet, &metric->samples, json_text(entry, "LocateWith"), ";");

    const char *issues = json_text(json_object_get(entry, "Threshold"), "ThresholdIssues");
    char *tags = arena_strdup(&sheet->arena, issues);
    for (const char *tag; (tag = strsep(&tags, ", "));)
        if (*tag == '$')
            sheet_words(sheet, &metric->issues, tag, "");
}

/* Some nodes have a level and no parent. A file lists its tree depth first. */
static const char *infer_parent(const struct sheet *sheet, const json_t *entry)
{
    json_int_t level = json_integer_value(json_object_get(entry, "Level"));

    for (size_t i = sheet->metrics.count; level > 1 && i--;)
        if (json_integer_value(json_object_get(sheet->metrics.items[i]->origin, "Level")) ==
            level - 1)
            return sheet->metrics.items[i]->text.name;
    return NULL;
}

static int add_metric(struct scope *scope, const json_t *entry, size_t index,
                      struct pmux_error *error)
{
    const char *name = json_text(entry, "MetricName"), *legacy = json_text(entry, "LegacyName");

    if (!name)
        return fail(error, -EINVAL, "metric number %zu has no MetricName", index + 1);
    if (sheet_find(scope->sheet, name))
        return fail(error, -EINVAL, "two metrics are named %s", name);

    struct sheet_metric *metric = sheet_add(scope->sheet, name);
    if (!metric)
        return 0;
    describe(scope->sheet, metric, entry);
    if (!metric->text.parent)
        metric->text.parent = infer_parent(scope->sheet, entry);
    if (!legacy || map_find_text(&scope->legacy_names, legacy) >= 0)
        return 0;
    return ARRAY_PUSH(scope->by_legacy_name, metric) &&
                   map_add_text(&scope->legacy_names, legacy) >= 0
               ? 0
               : fail_memory(error);
}

/* Other formulas hold a node's fraction, without its "100 *". */
static void split_percent(struct terms *terms, struct sheet_metric *metric)
{
    struct term_node product = term_node(terms, metric->formula);

    if (metric->level && metric->scale == 1 && product.kind == TERM_MULTIPLY &&
        product.operands[0] == term_number(terms, 100)) {
        metric->formula = product.operands[1];
        metric->scale = 100;
    }
}

int read_metrics(struct sheet *sheet, const json_t *metrics, const json_t *latencies,
                 struct pmux_error *error)
{
    struct scope scope = {.sheet = sheet, .latencies = latencies};
    const struct dialect formulas = {
        .context = &scope, .measure = measure_name, .name = formula_name, .binary = formula_binary};
    const struct dialect thresholds = {
        .context = &scope, .measure = measure_name, .name = threshold_name};
    int rc = 0;

    for (size_t i = 0; i < json_array_size(metrics) && rc == 0; i++)
        rc = add_metric(&scope, json_array_get(metrics, i), i, error);
    sheet_plant_tree(sheet);
    FOR_EACH (item, sheet->metrics) {
        scope.entry = (*item)->origin;
        sheet_formula(sheet, *item, &formulas, json_text(scope.entry, "Formula"));
        sheet_threshold(sheet, *item, &thresholds,
                        json_text(json_object_get(scope.entry, "Threshold"), "Formula"));
        split_percent(&sheet->terms, *item);
        if (is_tma(scope.entry))
            add_perf_name(sheet, *item);
    }
    map_free(&scope.legacy_names);
    free((void *)scope.by_legacy_name.items);
    return rc;
}
