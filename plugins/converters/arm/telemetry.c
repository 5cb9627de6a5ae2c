/* The metrics and decision tree of a telemetry specification. Its formulas are pmux's as they are.
 */
#include "plugins/converters/arm/arm.h"

#include "lib/support/map.h"
#include "lib/support/name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { METRIC_LIMIT = 10000 };

#define TREE "topdown"

/* What level 1 is called on every CPU. */
static const struct level_one {
    const char *arm_name, *name;
    bool counts_slots;
} level_one[] = {
    {"frontend_bound", "Frontend_Bound", true},
    {"bad_speculation", "Bad_Speculation", true},
    {"retiring", "Retiring", true},
    {"backend_bound", "Backend_Bound", true},
    {"frontend_stalled_cycles", "Frontend_Bound", false},
    {"backend_stalled_cycles", "Backend_Bound", false},
};

struct entry {
    const char *arm_name;
    const char *name; /* in the tree; NULL outside it */
    const json_t *metric, *node;
    const struct entry *parent;
    ARRAY_OF(const char *) groups;
};

struct converter {
    const struct document *document;
    struct emit_file *file;
    struct arena arena;
    struct map names;
    ARRAY_OF(struct entry) entries;
    ARRAY_OF(struct entry *) nodes; /* parents first */
    size_t slot_roots, cycle_roots;
};

static struct entry *find_entry(const struct converter *converter, const json_t *name)
{
    int index = map_find_text(&converter->names, or_empty(json_string_value(name)));

    return index < 0 ? NULL : &converter->entries.items[index];
}

static int read_metrics(struct converter *converter, struct pmux_error *error)
{
    const struct document *document = converter->document;
    json_t *metrics = json_object_get(document->root, "metrics"), *metric;
    const char *name;

    if (json_object_size(metrics) > METRIC_LIMIT)
        return fail(error, -EFBIG, "%s: more than %d metrics", document->path, METRIC_LIMIT);
    json_object_foreach (metrics, name, metric) {
        if (!*name || !json_text(metric, "formula"))
            return fail(error, -EINVAL, "%s: metric '%.100s' has no formula", document->path, name);
        if (map_add_text(&converter->names, name) < 0 ||
            !ARRAY_PUSH(converter->entries, (struct entry){.arm_name = name, .metric = metric}))
            return fail_memory(error);
    }
    return 0;
}

static bool read_groups(struct converter *converter)
{
    json_t *groups =
        json_object_get(json_object_get(converter->document->root, "groups"), "metrics");
    json_t *group, *member;
    const char *name;
    size_t index;

    json_object_foreach (groups, name, group)
        json_array_foreach (json_object_get(group, "metrics"), index, member) {
            struct entry *entry = find_entry(converter, member);

            if (entry && !ARRAY_PUSH(entry->groups, name))
                return false;
        }
    FOR_EACH (entry, converter->entries)
        if ((name_equal(entry->arm_name, "ipc") && !ARRAY_PUSH(entry->groups, "default")) ||
            !ARRAY_PUSH(entry->groups, NULL))
            return false;
    return true;
}

static const struct level_one *find_level_one(const struct entry *entry)
{
    for (size_t i = 0; i < COUNT_OF(level_one); i++)
        if (name_equal(entry->arm_name, level_one[i].arm_name))
            return &level_one[i];
    return NULL;
}

static bool add_root(struct converter *converter, struct entry *entry)
{
    const struct level_one *known = find_level_one(entry);

    /* A core that counts slots has a frontend_bound of its own beside its stall cycles. */
    if (known && !known->counts_slots && map_find_text(&converter->names, "frontend_bound") >= 0)
        known = NULL;
    converter->slot_roots += known && known->counts_slots;
    converter->cycle_roots += known && !known->counts_slots;
    entry->name = known ? known->name : entry->arm_name;
    return ARRAY_PUSH(converter->nodes, entry);
}

/* A metric that several nodes lead to goes under the first that reaches it. */
static bool add_descendants(struct converter *converter)
{
    for (size_t i = 0; i < converter->nodes.count; i++) {
        const struct entry *parent = converter->nodes.items[i];
        json_t *item;
        size_t index;

        json_array_foreach (json_object_get(parent->node, "next_items"), index, item) {
            struct entry *child = find_entry(converter, item);

            if (!child || child->name)
                continue;
            child->name = child->arm_name;
            child->parent = parent;
            if (!ARRAY_PUSH(converter->nodes, child))
                return false;
        }
    }
    return true;
}

static int read_tree(struct converter *converter, struct pmux_error *error)
{
    const json_t *methods = json_object_get(converter->document->root, "methodologies");
    const json_t *tree =
        json_object_get(json_object_get(methods, "topdown_methodology"), "decision_tree");
    struct entry *entry;
    json_t *item;
    size_t index;

    json_array_foreach (json_object_get(tree, "metrics"), index, item)
        if ((entry = find_entry(converter, json_object_get(item, "name"))))
            entry->node = item;
    json_array_foreach (json_object_get(tree, "root_nodes"), index, item) {
        if (!(entry = find_entry(converter, item)))
            return fail(error, -EINVAL, "%s: the decision tree's root '%.100s' is no metric",
                        converter->document->path, or_empty(json_string_value(item)));
        if (!entry->name && !add_root(converter, entry))
            return fail_memory(error);
    }
    return add_descendants(converter) ? 0 : fail_memory(error);
}

static const char *const *samples_of(struct converter *converter, const struct entry *entry)
{
    const json_t *list = json_object_get(entry->node, "sample_events");
    const char **samples;
    size_t count = 0;

    if (!json_array_size(list))
        list = json_object_get(entry->metric, "sample_events");
    samples = ARENA_NEW(&converter->arena, const char *, json_array_size(list) + 1);
    for (size_t i = 0; samples && i < json_array_size(list); i++)
        if ((samples[count] = json_string_value(json_array_get(list, i))))
            count++;
    return samples;
}

/* Next items that are no metrics are groups of them. */
static const char *advice_of(struct converter *converter, const struct entry *entry)
{
    struct buffer text = {0};
    const char *advice;
    json_t *item;
    size_t index;

    json_array_foreach (json_object_get(entry->node, "next_items"), index, item)
        if (json_is_string(item) && !find_entry(converter, item))
            buffer_printf(&text, "%s%s", text.length ? "," : "Look next at -m ",
                          json_string_value(item));
    converter->arena.failed |= text.failed;
    advice = arena_strdup(&converter->arena, buffer_text(&text));
    buffer_free(&text);
    return advice;
}

static void write_metric(struct converter *converter, const struct entry *entry, bool as_node)
{
    const char *unit = json_text(entry->metric, "units");
    const char *description = json_text(entry->metric, "description");
    bool is_percent = unit && strncasecmp(unit, "percent", strlen("percent")) == 0;
    bool is_copy = as_node && !name_equal(entry->name, entry->arm_name);

    emit_metric(converter->file,
                &(struct emit_metric){
                    .name = as_node ? entry->name : entry->arm_name,
                    .expr = json_text(entry->metric, "formula"),
                    .tree = as_node && !entry->parent ? TREE : NULL,
                    .parent = as_node && entry->parent ? entry->parent->name : NULL,
                    .unit = is_percent ? "%" : unit,
                    .minimum = is_percent ? "0" : NULL,
                    .maximum = is_percent ? "100" : NULL,
                    .description = description ? description : json_text(entry->metric, "title"),
                    .advice = advice_of(converter, entry),
                    .groups = is_copy ? NULL : entry->groups.items,
                    .samples = samples_of(converter, entry),
                });
}

static void write_tree(const struct converter *converter)
{
    size_t roots = 0;

    FOR_EACH (node, converter->nodes)
        roots += !(*node)->parent;
    if (converter->slot_roots)
        emit_tree(converter->file, TREE, "Top-down (share of issue slots)",
                  converter->slot_roots == 4 && roots == 4);
    else if (converter->cycle_roots)
        emit_tree(converter->file, TREE, "Stall cycles (share of cycles, not of slots)", false);
    else if (roots)
        emit_tree(converter->file, TREE, "Top-down", false);
}

static void write_all(struct converter *converter)
{
    const json_t *product = json_object_get(converter->document->root, "product_configuration");
    uint32_t slots;

    if (arm_number(json_object_get(product, "num_slots"), UINT8_MAX, &slots) && slots)
        emit_constant(converter->file, "slots", arena_printf(&converter->arena, "%u", slots), false,
                      NULL);
    write_tree(converter);
    FOR_EACH (node, converter->nodes)
        write_metric(converter, *node, true);
    FOR_EACH (entry, converter->entries)
        if (!entry->name || !name_equal(entry->name, entry->arm_name))
            write_metric(converter, entry, false);
}

int telemetry_convert(const struct document *document, struct emit_file *core,
                      struct pmux_error *error)
{
    struct converter converter = {.document = document, .file = core};
    int rc = read_metrics(&converter, error);

    if (rc == 0)
        rc = read_groups(&converter) ? read_tree(&converter, error) : fail_memory(error);
    if (rc == 0)
        write_all(&converter);
    if (rc == 0 && converter.arena.failed)
        rc = fail_memory(error);
    FOR_EACH (entry, converter.entries)
        free((void *)entry->groups.items);
    free(converter.entries.items);
    free((void *)converter.nodes.items);
    map_free(&converter.names);
    arena_free(&converter.arena);
    return rc;
}
