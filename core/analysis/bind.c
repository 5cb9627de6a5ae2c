/* Gives each metric its copy of each counter. A ratio of two events is right only if both were
 * counted over the same time, so a metric takes as many inputs as it can from one group. */
#include "core/analysis/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNCHOSEN = -1 };

static const struct series_table *table_of(const struct binder *binder)
{
    return &binder->layout->metrics->manifest->table;
}

static bool has_readings(const struct layout *layout, const struct copy *copy)
{
    FOR_EACH (series, copy->series)
        if ((size_t)*series < layout->present.count && layout->present.items[*series])
            return true;
    return false;
}

static bool was_read(const struct manifest *manifest, const struct copy *copy)
{
    FOR_EACH (series, copy->series)
        if (*series != NO_SERIES && manifest->table.series.items[*series].read)
            return true;
    return false;
}

/* Higher is better, and 0 has no place in this layout. */
static int standing(const struct layout *layout, const struct counter *counter,
                    const struct copy *copy)
{
    const struct manifest *manifest = layout->metrics->manifest;
    bool on_accelerator = manifest->devices.items[counter->device].has_dispatch;

    if (has_readings(layout, copy))
        return copy->sampled ? 3 : 4;
    if (copy->unavailable && layout->family < FAMILY_CODE &&
        (layout->family != FAMILY_KERNELS || on_accelerator))
        return 2;
    return layout->family == FAMILY_TOTAL && !counter->derived && !was_read(manifest, copy);
}

int bind_first_copy(const struct layout *layout, const struct counter *counter)
{
    int best = -1, best_standing = 0;

    FOR_EACH (copy, counter->copies) {
        int own = standing(layout, counter, copy);

        if (own > best_standing) {
            best = (int)(copy - counter->copies.items);
            best_standing = own;
        }
    }
    return best;
}

quality bind_lack(const struct layout *layout, const struct copy *copy)
{
    if (has_readings(layout, copy))
        return 0;
    return QUALITY_FAILED |
           (copy->unavailable ? reason_of(&layout->metrics->manifest->reasons, copy->unavailable)
                              : REASON_NOT_COUNTED);
}

/* ---- Choosing copies ---- */

static bool serves(const struct copy *copy, const struct metric *metric)
{
    char name[NAME_LIMIT + 1];

    for (const char *at = metric ? or_empty(copy->serves) : ""; *at; at += strspn(at, ",")) {
        size_t length = strcspn(at, ",");

        snprintf(name, sizeof name, "%.*s", (int)length, at);
        at += length;
        if (name_equal(name, metric->name))
            return true;
        FOR_EACH (alias, metric->aliases)
            if (name_equal(name, *alias))
                return true;
    }
    return false;
}

/* Samples serve only where the counter was not also counted. */
static bool is_candidate(const struct binder *binder, const struct counter *counter,
                         const struct copy *copy)
{
    if (!has_readings(binder->layout, copy))
        return false;
    return !copy->sampled ||
           counter->copies.items[bind_first_copy(binder->layout, counter)].sampled;
}

static int copy_in_group(const struct binder *binder, const struct counter *counter,
                         const struct copy *other)
{
    FOR_EACH (copy, counter->copies)
        if (copy == other || (copy->group && copy->group == other->group &&
                              copy->pass == other->pass && is_candidate(binder, counter, copy)))
            return (int)(copy - counter->copies.items);
    return UNCHOSEN;
}

/* The copy whose group holds most of the inputs that have none yet. */
static const struct copy *best_group(const struct binder *binder, const struct node_list *inputs,
                                     const struct metric *metric, size_t *device)
{
    const struct counter *counters = table_of(binder)->counters.items;
    const struct copy *best = NULL;
    size_t best_score = 0;

    FOR_EACH (input, *inputs)
        FOR_EACH (copy, counters[*input].copies) {
            size_t score = 0;

            if (binder->choices[*input] != UNCHOSEN ||
                !is_candidate(binder, &counters[*input], copy))
                continue;
            FOR_EACH (other, *inputs)
                score += binder->choices[*other] == UNCHOSEN &&
                         copy_in_group(binder, &counters[*other], copy) != UNCHOSEN;
            score += serves(copy, metric) ? inputs->count : 0;
            if (score > best_score || (score == best_score && copy->group < best->group)) {
                best = copy;
                best_score = score;
                *device = counters[*input].device;
            }
        }
    return best;
}

/* False if one device's inputs had to come from several groups that are not known to be its own. */
static bool choose(struct binder *binder, const struct node_list *inputs,
                   const struct metric *metric)
{
    const struct counter *counters = table_of(binder)->counters.items;
    size_t device = 0, first_device = SIZE_MAX;
    bool contested = false, together = true, served = false;
    const struct copy *group;

    FOR_EACH (input, *inputs) {
        binder->choices[*input] = UNCHOSEN;
        contested |= counters[*input].copies.count > 1 && !counters[*input].derived;
    }
    while (contested && (group = best_group(binder, inputs, metric, &device))) {
        served |= serves(group, metric);
        together &= !group->group || device != first_device;
        first_device = group->group && first_device == SIZE_MAX ? device : first_device;
        FOR_EACH (input, *inputs)
            if (binder->choices[*input] == UNCHOSEN)
                binder->choices[*input] = copy_in_group(binder, &counters[*input], group);
    }
    FOR_EACH (input, *inputs)
        if (binder->choices[*input] == UNCHOSEN)
            binder->choices[*input] = bind_first_copy(binder->layout, &counters[*input]);
    return together || served;
}

/* ---- Cloning ---- */

static bool list_inputs(const struct graph *graph, const struct node_list *reached,
                        struct node_list *inputs)
{
    inputs->count = 0;
    FOR_EACH (id, *reached) {
        const struct node *node = graph_node(graph, *id);
        size_t at = inputs->count;

        if (node->op != OP_INPUT)
            continue;
        while (at && inputs->items[at - 1] != node->tag)
            at--;
        if (!at && !ARRAY_PUSH(*inputs, node->tag))
            return false;
    }
    return true;
}

static node_id clone_input(struct binder *binder, const struct node *node)
{
    const struct counter *counter = &table_of(binder)->counters.items[node->tag];
    int choice = binder->choices[node->tag];
    const struct copy *copy = choice < 0 ? NULL : &counter->copies.items[choice];
    quality lack = copy ? bind_lack(binder->layout, copy) : QUALITY_ABSENT;
    size_t instance = (size_t)node->value;

    if (!lack && (instance >= copy->series.count || copy->series.items[instance] == NO_SERIES))
        lack = QUALITY_FAILED | REASON_NOT_COUNTED;
    return lack ? graph_constant(&binder->graph, 0, lack)
                : graph_input(&binder->graph, (uint32_t)copy->series.items[instance], 0);
}

static node_id clone_formula(struct binder *binder, const struct node_list *reached, bool shallow)
{
    const struct graph *graph = &binder->layout->metrics->model.graph;
    node_id root = reached->items[reached->count - 1];

    FOR_EACH (id, *reached) {
        struct node node = *graph_node(graph, *id);

        for (unsigned i = 0; i < op_arity(node.op); i++)
            node.operands[i] = binder->cloned[node.operands[i]];
        if (node.op == OP_METRIC)
            binder->cloned[*id] =
                shallow && *id != root ? binder->bound[*id] - 1 : node.operands[0];
        else
            binder->cloned[*id] =
                node.op == OP_INPUT ? clone_input(binder, &node) : graph_add(&binder->graph, node);
    }
    return binder->cloned[root];
}

static node_id mark_joined(struct binder *binder, node_id root, struct node_list *reached)
{
    const struct series_table *table = table_of(binder);
    const struct copy *first = NULL;

    if (!table->has_passes || !graph_reach(&binder->graph, &root, 1, false, reached))
        return root;
    FOR_EACH (id, *reached) {
        const struct node *node = graph_node(&binder->graph, *id);
        const struct series *series = node->op == OP_INPUT ? &table->series.items[node->tag] : NULL;
        const struct counter *counter = series ? &table->counters.items[series->counter] : NULL;

        if (!counter || (counter->derived && series->kind != KIND_ELAPSED))
            continue;
        first = first ? first : &counter->copies.items[series->copy];
        if (first->pass != counter->copies.items[series->copy].pass)
            return graph_unary(&binder->graph, OP_DEGRADE, QUALITY_ESTIMATED | REASON_JOINED, root);
    }
    return root;
}

/* Where no group holds all that a metric needs, each metric that it uses is bound by itself. So are
 * those in a threshold, which must see the values that the report shows. */
node_id bind_formula(struct binder *binder, node_id root)
{
    struct model *model = &binder->layout->metrics->model;
    struct node top = *graph_node(&model->graph, root);
    const struct metric *metric =
        top.op == OP_METRIC ? model->instances.items[top.tag].metric : NULL;
    struct node_list reached = {0}, inputs = {0};
    bool complete, shallow;

    if (binder->bound[root])
        return binder->bound[root] - 1;
    complete = graph_reach(&model->graph, &root, 1, false, &reached) &&
               list_inputs(&model->graph, &reached, &inputs);
    shallow = complete && (!metric || !choose(binder, &inputs, metric));
    if (shallow && (complete = graph_reach(&model->graph, &root, 1, true, &reached) &&
                               list_inputs(&model->graph, &reached, &inputs))) {
        FOR_EACH (id, reached)
            if (*id != root && graph_node(&model->graph, *id)->op == OP_METRIC)
                bind_formula(binder, *id);
        choose(binder, &inputs, metric);
    }
    if (complete)
        binder->bound[root] =
            mark_joined(binder, clone_formula(binder, &reached, shallow), &reached) + 1;
    else
        binder->graph.failure = -ENOMEM;
    free(reached.items);
    free(inputs.items);
    return complete ? binder->bound[root] - 1 : 0;
}
