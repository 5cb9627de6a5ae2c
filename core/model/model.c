/* Compiles metrics and their thresholds. */
#include "core/model/model.h"

#include "lib/support/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The formula that is being compiled. */
struct frame {
    struct model *model;
    const struct metric *metric, *parent;
    const struct vector *self; /* set in a threshold */
    size_t device, anchor;
    struct strings probed;
    ARRAY_OF(struct unknown) unknown;
};

struct unknown {
    const char *name;
    size_t offset;
};

int model_open(struct model *model, struct pmux_error *error)
{
    const struct hardware *hardware = model->hardware;
    int rc;

    model->views = ARENA_NEW(&model->memory, struct view *, hardware->devices.count);
    rc = model->views ? model_read_settings(model, error) : fail_memory(error);
    for (size_t i = 0; i < hardware->devices.count && rc == 0; i++)
        rc = catalog_view(model->session->catalog, &hardware->devices.items[i], &model->views[i],
                          error);
    return rc;
}

void model_free(struct model *model)
{
    graph_free(&model->graph);
    map_free(&model->instance_keys);
    map_free(&model->counter_keys);
    free(model->instances.items);
    free(model->counters.items);
    free(model->settings.items);
    free(model->probed.items);
    arena_free(&model->memory);
    *model = (struct model){0};
}

bool model_is_strict(const struct model *model, const struct definitions *file)
{
    return file->root->rank == RANK_CONFIG && !file->root->stored &&
           !model->session->backend_missing;
}

static int resolve(void *context, const char *name, size_t offset, bool probing,
                   struct vector *value, struct pmux_error *error)
{
    struct frame *frame = context;
    struct model *model = frame->model;
    struct resolved resolved;
    struct instance parent;
    int rc;

    if (frame->self && strcmp(name, "self") == 0) {
        *value = *frame->self;
        return 0;
    }
    if (frame->self && frame->parent && strcmp(name, "parent") == 0) {
        if ((rc = model_instance(model, frame->parent, frame->device, &parent, error)) == 0)
            *value = parent.value;
        return rc;
    }
    rc = model_resolve(model, frame->self ? NULL : frame->metric, frame->metric->file,
                       frame->device, name, &resolved, error);
    if (rc < 0)
        return rc;
    *value = resolved.value;
    if (frame->anchor == HOST_DEVICE)
        frame->anchor = resolved.anchor;
    if (resolved.found || !model_is_strict(model, frame->metric->file))
        return 0;
    name = arena_strdup(&model->memory, name);
    if (!name || !(probing ? ARRAY_PUSH(frame->probed, name)
                           : ARRAY_PUSH(frame->unknown, (struct unknown){name, offset})))
        return fail_memory(error);
    return 0;
}

static bool is_available(void *context, node_id root)
{
    struct model *model = ((struct frame *)context)->model;
    bool available = !graph_lack(&model->graph, root);

    if (available && model->planning && !ARRAY_PUSH(model->probed, root))
        model->graph.failure = -ENOMEM;
    return available;
}

/* A name that the formula also asks has() about is allowed to be unknown. */
static int check_unknown(struct frame *frame, size_t *offset, struct pmux_error *error)
{
    const struct input_source *source = &frame->model->source;

    FOR_EACH (unknown, frame->unknown) {
        struct suggestion suggestion = {.wanted = unknown->name};
        bool excused = source->is_known && source->is_known(source->context, unknown->name);

        FOR_EACH (name, frame->probed)
            excused |= name_equal(*name, unknown->name);
        if (excused)
            continue;
        *offset = unknown->offset;
        model_suggest(frame->model, true, &suggestion);
        if (suggestion.best[0])
            return fail(error, -EINVAL, "unknown name '%s'; did you mean '%s'?", unknown->name,
                        suggestion.best);
        return fail(error, -EINVAL, "unknown name '%s'%s", unknown->name,
                    frame->model->session->target_kind ? "; `pmux list` shows what is here" : "");
    }
    return 0;
}

static int compile(struct frame *frame, const struct yaml_node *text, struct vector *value,
                   struct pmux_error *error)
{
    struct model *model = frame->model;
    struct expr_scope scope = {
        &model->graph, &model->memory, model->reasons, frame,
        resolve,       is_available,   &model->depth,  frame->metric->zero_on_division};
    size_t offset;
    int rc = expr_compile(&scope, text->text, value, &offset, error);

    if (rc == 0)
        rc = check_unknown(frame, &offset, error);
    free(frame->probed.items);
    free(frame->unknown.items);
    if (rc != -EINVAL || model->located || model->session->catalog->failure)
        return rc;
    model->located = true;
    return yaml_fail(error, &frame->metric->file->yaml, text, offset, "in %s: %s",
                     frame->metric->name, error->message);
}

static void transform(struct model *model, struct node pattern, struct vector *value)
{
    struct vector operands[3] = {*value, vector_of(pattern.operands[1]),
                                 vector_of(pattern.operands[2])};

    vector_map(&model->graph, &model->memory, pattern, operands, value);
}

/* Applies what the metric's other keys say of its value. */
static void qualify(struct model *model, const struct metric *metric, size_t index,
                    struct vector *value)
{
    struct graph *graph = &model->graph;

    if (value->only_sum)
        *value = vector_of(value->sum);
    if (metric->whole)
        transform(model, (struct node){.op = OP_TRUNC}, value);
    if (metric->estimated)
        transform(
            model,
            (struct node){.op = OP_DEGRADE,
                          .tag = QUALITY_ESTIMATED |
                                 reason_printf(model->reasons, "%s is an estimate", metric->name)},
            value);
    if (isfinite(metric->low) || isfinite(metric->high))
        transform(model,
                  (struct node){
                      .op = OP_RANGE,
                      .tag = QUALITY_SUSPECT |
                             reason_printf(model->reasons, "%s is outside its range", metric->name),
                      .operands = {0, graph_constant(graph, metric->low, 0),
                                   graph_constant(graph, metric->high, 0)}},
                  value);
    if (!metric->is_constant)
        transform(model, (struct node){.op = OP_METRIC, .tag = (uint32_t)index}, value);
}

static const char *obstacle(struct model *model, const struct metric *metric, size_t device)
{
    double smt_on = 0;

    if (metric->needs_smt_off && model->request->smt == PMUX_SMT_UNKNOWN)
        hardware_constant(model->hardware, device, "smt_on", &smt_on);
    if (metric->needs_smt_off && (smt_on != 0 || model->request->smt == PMUX_SMT_ON))
        return "it is right only with SMT off";
    return metric->unavailable;
}

quality model_lack(const struct model *model, const struct instance *instance)
{
    const struct vector *value = &instance->value;

    return graph_lack(&model->graph, value->items ? value->items[0] : value->sum);
}

/* A catalog's metric does, and a built-in root that says with `none` that it does not apply. */
static bool can_give_way(const struct model *model, const struct instance *instance)
{
    const struct metric *metric = instance->metric;

    if (metric->file->author == AUTHOR_PMUX)
        return metric->tree && model_lack(model, instance) == (QUALITY_FAILED | REASON_NONE);
    return metric->file->author == AUTHOR_VENDOR && !metric->is_constant;
}

int model_find_stand_in(struct model *model, const struct instance *instance,
                        struct found_metric *found, struct pmux_error *error)
{
    struct instance other = *instance;
    int rc = 0;

    *found = (struct found_metric){0};
    while (rc == 0 && model_lack(model, &other)) {
        if (!can_give_way(model, &other))
            found->metric = NULL;
        else
            view_find_outranked(model->views[other.device], other.metric, found);
        if (!found->metric)
            break;
        rc = model_instance(model, found->metric, other.device, &other, error);
    }
    return rc;
}

/* Nodes of one name are the same share of a tree, so the catalog's node keeps its place and its
 * threshold, and the formulas that use it get the value too. */
static int borrow_formula(struct model *model, struct instance *instance, struct pmux_error *error)
{
    struct found_metric found;
    struct instance other;
    int rc = model_find_stand_in(model, instance, &found, error);

    if (rc < 0 || !found.metric || !(found.metric->tree || found.metric->parent) ||
        (rc = model_instance(model, found.metric, instance->device, &other, error)) < 0)
        return rc;
    instance->own_lack = model_lack(model, instance);
    instance->stand_in = instance_definition(&other);
    instance->value = other.value;
    instance->anchor = other.anchor;
    return 0;
}

static int compile_instance(struct model *model, size_t index, struct instance *instance,
                            struct pmux_error *error)
{
    const struct metric *metric = instance->metric;
    struct frame frame = {.model = model, .metric = metric, .device = instance->device};
    const struct input_source *source = &model->source;
    const char *reason = obstacle(model, metric, instance->device);
    struct input input;
    int rc = 0;

    instance->value = vector_of(0);
    if (model_override(model, metric, instance->device, &instance->value.sum))
        return graph_check(&model->graph, error);
    if (source->find(source->context, instance->device, metric->name, true, &input, error) == 0 &&
        input.flags & PMUX_COUNTER_DERIVED)
        instance->value.sum = graph_input(&model->graph, input.id, 0);
    else if (reason)
        instance->value.sum =
            graph_constant(&model->graph, 0, QUALITY_FAILED | reason_of(model->reasons, reason));
    else if ((rc = compile(&frame, metric->expr, &instance->value, error)) < 0)
        return rc;
    instance->anchor = frame.anchor;
    if ((metric->tree || metric->parent) && (rc = borrow_formula(model, instance, error)) < 0)
        return rc;
    qualify(model, metric, index, &instance->value);
    return graph_check(&model->graph, error);
}

static int fail_cycle(const struct model *model, size_t first, struct pmux_error *error)
{
    fail(error, 0, "a cycle: ");
    for (size_t i = first; i < model->instances.count; i++)
        if (model->instances.items[i].compiling)
            fail(error, 0, "%s%s -> ", error->message, model->instances.items[i].metric->name);
    return fail(error, -EINVAL, "%s%s", error->message, model->instances.items[first].metric->name);
}

int model_instance(struct model *model, const struct metric *metric, size_t device,
                   struct instance *instance, struct pmux_error *error)
{
    uintptr_t key[] = {(uintptr_t)metric, device};
    int index = map_add(&model->instance_keys, key, sizeof key), rc;
    unsigned deepest = model->depth.deepest;

    if (index >= 0 && (size_t)index < model->instances.count) {
        *instance = model->instances.items[index];
        if (instance->compiling)
            return fail_cycle(model, (size_t)index, error);
        return expr_reach_depth(&model->depth, instance->depth, error);
    }
    *instance = (struct instance){.metric = metric, .device = device, .compiling = true};
    if (index < 0 || !ARRAY_PUSH(model->instances, *instance))
        return fail_memory(error);
    model->depth.deepest = model->depth.now;
    rc = compile_instance(model, (size_t)index, instance, error);
    instance->depth = model->depth.deepest - model->depth.now;
    if (deepest > model->depth.deepest)
        model->depth.deepest = deepest;
    instance->compiling = false;
    model->instances.items[index] = *instance;
    return rc;
}

int model_threshold(struct model *model, const struct instance *instance,
                    const struct metric *parent, node_id *condition, struct pmux_error *error)
{
    const struct yaml_node *text = instance->metric->threshold;
    struct graph *graph = &model->graph;
    struct frame frame = {.model = model,
                          .metric = instance->metric,
                          .parent = parent,
                          .self = &instance->value,
                          .device = instance->device};
    struct vector value = vector_of(graph_constant(graph, 1, QUALITY_MEASURED));
    double limit;
    int rc = 0;

    if (text && number_parse(text->text, &limit))
        value.sum = graph_binary(graph, OP_LESS, graph_constant(graph, limit, QUALITY_MEASURED),
                                 vector_reduce(graph, OP_ADD, &instance->value));
    else if (text)
        rc = compile(&frame, text, &value, error);
    if (rc == 0)
        *condition = vector_reduce(graph, OP_MAX, &value);
    return rc < 0 ? rc : graph_check(graph, error);
}
