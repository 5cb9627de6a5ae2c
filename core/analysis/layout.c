/* Decides which columns a scope has. */
#include "core/analysis/layout.h"

#include "core/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FEW_COUNTERS = 64 };

struct builder {
    struct manifest *manifest;
    struct metrics *metrics;
    struct layout *layout;
    struct binder binder;
    struct node_list outputs, reached;
    node_id *conditions; /* by chosen metric, in the model's graph */
    int *column_of;
    struct map names;
    struct map metric_keys; /* a metric and its device, for those that have a column */
    ARRAY_OF(uint32_t) metric_columns;
    bool failed;
};

void layout_free(struct layout *layout)
{
    free(layout->present.items);
    free(layout->columns.items);
    free(layout->recipes.items);
    program_free(&layout->program);
    arena_free(&layout->memory);
}

static void add_column(struct builder *builder, struct pmux_column column, struct recipe recipe)
{
    column.device = builder->manifest->hardware.devices.items[recipe.device].name;
    builder->failed |=
        !ARRAY_RESERVE(builder->layout->recipes, builder->layout->columns.count + 1) ||
        !ARRAY_PUSH(builder->layout->columns, column) ||
        !ARRAY_PUSH(builder->layout->recipes, recipe);
}

/* ---- Counters ---- */

static bool is_statistic(const struct manifest *manifest, const struct counter *counter)
{
    const struct series *series = manifest->table.series.items;
    size_t number = (size_t)(counter - manifest->table.counters.items);

    for (enum derived which = DERIVED_SAMPLES; which < DERIVED_COUNT && counter->derived; which++) {
        int id = derived_series(manifest, counter->device, which);

        if (id != NO_SERIES && series[id].counter == number)
            return true;
    }
    return false;
}

/* A capture's counter that no metric uses would otherwise be nowhere in a report for people.
 * Hundreds of them would bury the metrics. */
static bool is_shown(const struct metrics *metrics, const struct counter *counter,
                     const struct copy *copy)
{
    const struct manifest *manifest = metrics->manifest;
    char key[sizeof FACT_SHOWN + NAME_LIMIT];

    snprintf(key, sizeof key, FACT_SHOWN "%s", counter->about.name);
    if (counter->asked || copy->sampled || facts_get(manifest, key))
        return true;
    return !manifest->was_live && !counter->used && !counter->derived &&
           !manifest->request.metrics.count && !metrics->selection.events.count &&
           (manifest->table.counters.count <= FEW_COUNTERS || !metrics->selection.metrics.count);
}

static const char *label_of(struct builder *builder, const struct counter *counter)
{
    if (!model_counter_yields(&builder->metrics->model, counter->device, counter->label))
        return counter->label;
    return or_empty(arena_printf(&builder->layout->memory, BUILTIN_PREFIX "%s", counter->label));
}

static void add_counters(struct builder *builder, bool statistics)
{
    struct manifest *manifest = builder->manifest;
    const struct layout *layout = builder->layout;

    FOR_EACH (counter, manifest->table.counters) {
        int chosen = bind_first_copy(layout, counter);
        const struct copy *copy = chosen < 0 ? NULL : &counter->copies.items[chosen];
        struct pmux_column column = {.kind = PMUX_COLUMN_COUNTER,
                                     .name = label_of(builder, counter),
                                     .unit = counter->about.unit,
                                     .description = counter->about.description};

        if (!copy || is_statistic(manifest, counter) != statistics ||
            (layout->family == FAMILY_KERNELS && counter->device == HOST_DEVICE &&
             counter->derived))
            continue;
        if (statistics)
            column.flags = PMUX_COLUMN_STATISTIC;
        else if (is_shown(builder->metrics, counter, copy))
            column.flags = PMUX_COLUMN_SHOWN;
        FOR_EACH (series, copy->series)
            if (*series != NO_SERIES &&
                manifest->table.series.items[*series].kind == PMUX_KIND_CUMULATIVE)
                column.flags |= PMUX_COLUMN_CUMULATIVE;
        add_column(builder, column,
                   (struct recipe){.device = counter->device,
                                   .counter = (uint32_t)(counter - manifest->table.counters.items),
                                   .copy = (uint32_t)chosen,
                                   .unavailable = bind_lack(layout, copy)});
    }
}

/* ---- Metrics ---- */

static void list_inputs(struct builder *builder, node_id root, struct pmux_column *column)
{
    struct graph *graph = &builder->metrics->model.graph;
    struct strings names = {0};

    builder->failed |= !graph_reach(graph, &root, 1, false, &builder->reached);
    for (size_t i = 0; i < builder->reached.count && !builder->failed; i++) {
        const struct node *node = graph_node(graph, builder->reached.items[i]);
        struct counter *counter;
        size_t at = names.count;
        const char *label;

        if (node->op != OP_INPUT)
            continue;
        counter = &builder->manifest->table.counters.items[node->tag];
        counter->used = true;
        label = label_of(builder, counter);
        while (at && strcmp(names.items[at - 1], label) != 0)
            at--;
        builder->failed |= !at && !ARRAY_PUSH(names, label);
    }
    if (names.count)
        column->inputs =
            arena_copy(&builder->layout->memory, names.items, names.count, sizeof *names.items);
    column->input_count = (uint32_t)names.count;
    free(names.items);
}

static bool belongs(const struct builder *builder, const struct chosen *chosen, node_id bound)
{
    const struct node *node = graph_node(&builder->binder.graph, bound);
    enum scope_family family = builder->layout->family;

    if (family == FAMILY_OPERATORS)
        return false;
    if (family == FAMILY_KERNELS &&
        !builder->manifest->devices.items[chosen->instance.device].has_dispatch)
        return false;
    return node->op != OP_CONSTANT || (node->tag != QUALITY_ABSENT && family < FAMILY_CODE);
}

/* A name that a device already has from another source gets its own source in front. */
static const char *unique_name(struct builder *builder, const struct chosen *chosen)
{
    const struct metric *metric = chosen->instance.metric;
    struct arena *memory = &builder->layout->memory;
    size_t known = builder->names.entries.count;
    const char *key = arena_printf(memory, "%zu %s", chosen->instance.device, chosen->name);

    builder->failed |= !key || map_add_text(&builder->names, key) < 0;
    return builder->names.entries.count > known
               ? chosen->name
               : arena_printf(memory, "%s:%s", metric->file->source, metric->name);
}

static uint32_t add_output(struct builder *builder, node_id node)
{
    builder->failed |= !ARRAY_PUSH(builder->outputs, node);
    return (uint32_t)builder->outputs.count - 1;
}

static void add_metric(struct builder *builder, size_t index)
{
    const struct chosen *chosen = &builder->metrics->selection.metrics.items[index];
    const struct metric *metric = chosen->instance.metric;
    const struct metric *definition = instance_definition(&chosen->instance);
    const struct vector *value = &chosen->instance.value;
    int parent = chosen->parent < 0 ? -1 : builder->column_of[chosen->parent];
    struct pmux_column column = {.kind = PMUX_COLUMN_METRIC,
                                 .level = value->items ? 0 : chosen->level,
                                 .unit = !metric->unit && chosen->tree ? "%" : metric->unit,
                                 .description = metric->description,
                                 .formula = definition->expr ? definition->expr->text : NULL,
                                 .threshold = metric->threshold ? metric->threshold->text : NULL,
                                 .advice = chosen->advice,
                                 .parent = chosen->parent_name,
                                 .tree = value->items ? NULL : chosen->tree,
                                 .tree_title =
                                     chosen->about_tree ? chosen->about_tree->title : NULL,
                                 .source = definition->file->source};
    const char *name = NULL;

    builder->column_of[index] = -1;
    for (uint32_t i = 0; i < (value->items ? value->count : 1) && !builder->failed; i++) {
        node_id root = value->items ? value->items[i] : value->sum;
        node_id bound = bind_formula(&builder->binder, root);
        struct recipe recipe = {
            .device = chosen->instance.device, .chosen = chosen, .parent = parent};

        if (!belongs(builder, chosen, bound) || (chosen->parent >= 0 && parent < 0))
            continue;
        name = name ? name : unique_name(builder, chosen);
        column.name =
            value->items ? arena_printf(&builder->layout->memory, "%s[%u]", name, i) : name;
        list_inputs(builder, root, &column);
        recipe.output = add_output(builder, bound);
        recipe.threshold =
            add_output(builder, bind_formula(&builder->binder, builder->conditions[index]));
        builder->column_of[index] = (int)builder->layout->columns.count;
        add_column(builder, column, recipe);
    }
}

static void index_metric_columns(struct builder *builder)
{
    const struct layout *layout = builder->layout;

    for (uint32_t i = 0; i < layout->recipes.count && !builder->failed; i++) {
        const struct recipe *recipe = &layout->recipes.items[i];
        uintptr_t key[] = {recipe->chosen ? (uintptr_t)recipe->chosen->instance.metric : 0,
                           recipe->device};
        int index = map_add(&builder->metric_keys, key, sizeof key);

        builder->failed |= index < 0 || ((size_t)index == builder->metric_columns.count &&
                                         !ARRAY_PUSH(builder->metric_columns, i));
    }
}

/* Looks in the source of `within`, or in all. -1 if that metric has no column. */
static int find_column(const struct builder *builder, size_t device, const char *name,
                       const struct definitions *within)
{
    struct pmux_error ambiguity;
    struct found_metric found;

    view_find_metric(builder->metrics->model.views[device], name, within, &found, &ambiguity);

    uintptr_t key[] = {(uintptr_t)found.metric, device};
    int index = found.metric ? map_find(&builder->metric_keys, key, sizeof key) : -1;
    return index < 0 ? -1 : (int)builder->metric_columns.items[index];
}

static void link_siblings(struct builder *builder, size_t index)
{
    struct layout *layout = builder->layout;
    struct recipe *recipe = &layout->recipes.items[index];
    const struct metric *metric = recipe->chosen->instance.metric;
    uint32_t *siblings = ARENA_NEW(&layout->memory, uint32_t, metric->siblings.count);

    if (!builder->metric_columns.count)
        index_metric_columns(builder);
    recipe->siblings = siblings;
    for (size_t i = 0; i < metric->siblings.count && siblings && !builder->failed; i++) {
        int column = find_column(builder, recipe->device, metric->siblings.items[i], metric->file);

        if (column < 0)
            column = find_column(builder, recipe->device, metric->siblings.items[i], NULL);
        if (column >= 0)
            siblings[recipe->sibling_count++] = (uint32_t)column;
    }
}

static void link_trees(struct builder *builder)
{
    struct layout *layout = builder->layout;
    const struct pmux_column *columns = layout->columns.items;
    struct recipe *recipes = layout->recipes.items;

    for (size_t i = layout->columns.count; i--;) {
        size_t next = i + 1;
        bool continues = next < layout->columns.count && columns[i].level && columns[next].level &&
                         recipes[next].device == recipes[i].device &&
                         name_equal(columns[next].tree, columns[i].tree);

        recipes[i].tree_end = continues ? recipes[next].tree_end : (uint32_t)next;
        while (next < recipes[i].tree_end && recipes[next].parent == (int)i)
            next = recipes[next].subtree_end;
        recipes[i].subtree_end = (uint32_t)next;
        if (columns[i].level && recipes[i].chosen->instance.metric->siblings.count)
            link_siblings(builder, i);
    }
}

/* ---- The layout ---- */

static int compile_conditions(struct builder *builder)
{
    struct manifest *manifest = builder->manifest;
    const struct selection *selection = &builder->metrics->selection;
    int rc = 0;

    for (size_t i = 0; i < selection->metrics.count && rc == 0; i++)
        rc = model_threshold(&builder->metrics->model, &selection->metrics.items[i].instance,
                             selection->metrics.items[i].parent_metric, &builder->conditions[i],
                             &manifest->error);
    return rc;
}

static int fill(struct builder *builder, struct arena *scratch)
{
    struct manifest *manifest = builder->manifest;
    struct layout *layout = builder->layout;
    size_t count = builder->metrics->selection.metrics.count;
    int rc;

    builder->conditions = ARENA_NEW(scratch, node_id, count);
    builder->column_of = ARENA_NEW(scratch, int, count);
    if ((rc = scratch->failed ? manifest_no_memory(manifest) : compile_conditions(builder)) < 0)
        return rc;
    builder->binder.cloned = ARENA_NEW(scratch, node_id, builder->metrics->model.graph.nodes.count);
    builder->binder.bound = ARENA_NEW(scratch, node_id, builder->metrics->model.graph.nodes.count);
    builder->binder.choices = ARENA_NEW(scratch, int, manifest->table.counters.count);
    builder->failed = scratch->failed;
    add_counters(builder, true);
    for (size_t i = 0; i < count && !builder->failed; i++)
        add_metric(builder, i);
    add_counters(builder, false);
    if (!builder->failed)
        link_trees(builder);
    if (builder->failed || layout->memory.failed)
        return manifest_no_memory(manifest);
    return program_build(&layout->program, &builder->binder.graph, builder->outputs.items,
                         builder->outputs.count, &manifest->error);
}

static int build(struct layout *layout)
{
    struct manifest *manifest = layout->metrics->manifest;
    struct builder builder = {manifest, layout->metrics, layout, .binder = {.layout = layout}};
    struct arena scratch = {0};
    int rc;

    layout->columns.count = layout->recipes.count = 0;
    program_free(&layout->program);
    arena_free(&layout->memory);
    rc = fill(&builder, &scratch);
    layout->number = 0;
    layout->generation = rc == 0 ? manifest->generation : 0;
    graph_free(&builder.binder.graph);
    free(builder.outputs.items);
    free(builder.reached.items);
    map_free(&builder.names);
    map_free(&builder.metric_keys);
    free(builder.metric_columns.items);
    arena_free(&scratch);
    return rc;
}

static int note_series(struct layout *layout, const struct row *row)
{
    if (!ARRAY_EXTEND(layout->present, row->values.count))
        return manifest_no_memory(layout->metrics->manifest);
    for (size_t i = 0; i < row->values.count; i++)
        if (row->values.items[i].present && !layout->present.items[i]) {
            layout->present.items[i] = true;
            layout->generation = 0;
        }
    return 0;
}

int layout_update(struct layout *layout, const struct row *rows, size_t count)
{
    int rc = metrics_update(layout->metrics);

    for (size_t i = 0; i < count && rc == 0; i++)
        rc = note_series(layout, &rows[i]);
    if (rc < 0 || layout->generation == layout->metrics->manifest->generation)
        return rc;
    return build(layout);
}
