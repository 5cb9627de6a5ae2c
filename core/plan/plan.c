/* Decides which counters should run together, and gives each group its pass. */
#include "core/plan.h"

#include "core/plan/pack.h"
#include "core/plan/survey.h"

#include <stdlib.h>
#include <string.h>

/* Counters that compete with each other: those of one device and one scope. */
struct pool {
    struct planner *planner;
    const struct provider *provider;
    enum pmux_scope scope;
    struct packing packing;
};

struct planner {
    struct survey survey;
    struct plan *plan;
    ARRAY_OF(struct pool *) pools;
    struct pool **pool_of; /* by counter; NULL where there is nothing to count */
    const struct pmux_counter **handles;
    uint32_t *gathered;
    bool *split, *seen; /* by node, and by counter */
    bool failed;
};

static bool fits(void *context, const uint32_t *items, size_t count)
{
    const struct pool *pool = context;
    const struct planner *planner = pool->planner;
    const struct backend *backend = pool->provider->backend;
    struct pmux_group group = {sizeof group, (uint32_t)count, pool->provider->handle,
                               planner->handles};

    if (!backend->fit.fits)
        return true;
    for (size_t i = 0; i < count; i++)
        planner->handles[i] = planner->survey.counters.items[items[i]].counter->handle;
    return backend->fit.fits(backend->self, &group) > 0;
}

static struct pool *pool_for(struct planner *planner, const struct plan_counter *counter)
{
    enum pmux_scope scope =
        counter->counter.scope == PMUX_SCOPE_CORE ? PMUX_SCOPE_THREAD : counter->counter.scope;
    struct arena *memory = &planner->survey.model.memory;
    struct pool *pool;

    FOR_EACH (known, planner->pools)
        if ((*known)->provider == counter->provider && (*known)->scope == scope)
            return *known;
    pool = ARENA_NEW(memory, struct pool, 1);
    if (!pool || !ARRAY_PUSH(planner->pools, pool)) {
        planner->failed = true;
        return NULL;
    }
    *pool = (struct pool){planner,
                          counter->provider,
                          scope,
                          {.item_count = planner->survey.counters.count,
                           .fits = fits,
                           .context = pool,
                           .memory = memory}};
    return pool;
}

static void add_unit(struct pool *pool, const uint32_t *items, uint32_t count)
{
    struct item_set unit = {arena_copy(pool->packing.memory, items, count, sizeof *items), count};

    if (!unit.items || !ARRAY_PUSH(pool->packing.units, unit))
        pool->planner->failed = true;
}

/* Makes a unit of each pool's share of these counters. A share that does not fit is left out, or
 * with `scatter` becomes single counters. True if all did fit. */
static bool add_together(struct planner *planner, const uint32_t *counters, size_t count,
                         bool scatter)
{
    bool all_fit = true;

    FOR_EACH (pool, planner->pools) {
        uint32_t share = 0;

        for (size_t i = 0; i < count; i++)
            if (planner->pool_of[counters[i]] == *pool && !planner->seen[counters[i]])
                planner->seen[planner->gathered[share++] = counters[i]] = true;
        for (uint32_t i = 0; i < share; i++)
            planner->seen[planner->gathered[i]] = false;
        if (!share)
            continue;
        if (fits(*pool, planner->gathered, share)) {
            add_unit(*pool, planner->gathered, share);
            continue;
        }
        all_fit = false;
        for (uint32_t i = 0; i < share && scatter; i++)
            add_unit(*pool, &planner->gathered[i], 1);
    }
    return all_fit;
}

/* With `shallow`, takes only the formulas' own inputs, and lists the metrics that they use. */
static bool add_inputs(struct planner *planner, const node_id *roots, size_t count, bool shallow,
                       struct node_list *metrics)
{
    struct graph *graph = &planner->survey.model.graph;
    struct node_list reached = {0};
    size_t inputs = 0;
    bool all_fit;

    planner->failed |= !graph_reach(graph, roots, count, shallow, &reached);
    for (size_t i = 0; i < reached.count && !planner->failed; i++) {
        node_id id = reached.items[i];
        const struct node *node = graph_node(graph, id);

        if (shallow && node->op == OP_METRIC && !ARRAY_PUSH(*metrics, id))
            planner->failed = true;
        if (node->op == OP_INPUT)
            planner->survey.counters.items[reached.items[inputs++] = node->tag].used = true;
    }
    all_fit = add_together(planner, reached.items, inputs, shallow);
    free(reached.items);
    return all_fit;
}

/* A metric's inputs stay together where they fit. Otherwise those of each metric that it uses do.
 */
static void add_formula(struct planner *planner, const node_id *roots, size_t count)
{
    struct node_list waiting = {0};

    if (!add_inputs(planner, roots, count, false, NULL))
        add_inputs(planner, roots, count, true, &waiting);
    while (waiting.count && !planner->failed) {
        node_id id = waiting.items[--waiting.count];

        if (!planner->split[id] && !add_inputs(planner, &id, 1, false, NULL))
            add_inputs(planner, &id, 1, true, &waiting);
        planner->split[id] = true;
    }
    free(waiting.items);
}

static void add_first_levels(struct planner *planner)
{
    const struct selection *selection = &planner->survey.selection;
    struct node_list roots = {0};

    FOR_EACH (chosen, selection->metrics) {
        const struct chosen *end = selection->metrics.items + selection->metrics.count;
        const struct chosen *next = chosen + 1;

        if (chosen->level == 1 && !chosen->instance.value.items)
            planner->failed |= !ARRAY_PUSH(roots, chosen->instance.value.sum);
        if (roots.count && (next == end || !next->tree || !name_equal(next->tree, chosen->tree) ||
                            next->instance.device != chosen->instance.device)) {
            add_inputs(planner, roots.items, roots.count, false, NULL);
            roots.count = 0;
        }
    }
    free(roots.items);
    FOR_EACH (pool, planner->pools)
        (*pool)->packing.leading = (*pool)->packing.units.count;
}

static void add_asked(struct planner *planner)
{
    const struct survey *survey = &planner->survey;
    struct node_list together = {0};

    FOR_EACH (asked, survey->asked) {
        bool last = asked + 1 == survey->asked.items + survey->asked.count;

        planner->failed |= !ARRAY_PUSH(together, asked->counter);
        if (asked->braces && !last && asked[1].braces == asked->braces)
            continue;
        if (!add_together(planner, together.items, together.count, true))
            host_log(&survey->session->host, PMUX_LEVEL_WARNING,
                     "the events in braces with %s do not fit together, and are split",
                     survey->counters.items[asked->counter].name);
        together.count = 0;
    }
    free(together.items);
}

static void find_units(struct planner *planner)
{
    struct survey *survey = &planner->survey;

    for (uint32_t i = 0; i < survey->counters.count && !planner->failed; i++) {
        struct plan_counter *counter = survey->counters.items[i].counter;
        struct pool *pool =
            counter && !counter->counter.unavailable ? pool_for(planner, counter) : NULL;

        if (pool && !fits(pool, &i, 1))
            counter->counter.unavailable = "none of the device's counters is free to count it";
        else
            planner->pool_of[i] = pool;
    }
    add_first_levels(planner);
    add_asked(planner);
    FOR_EACH (chosen, survey->selection.metrics) {
        const struct vector *value = &chosen->instance.value;

        add_formula(planner, value->items ? value->items : &value->sum, value->count);
    }
    FOR_EACH (node, survey->model.probed)
        add_formula(planner, node, 1);
}

static uint32_t pass_of(const struct pool *pool, size_t index, bool no_multiplex)
{
    uint32_t flags = pool->provider->device.flags;

    if (pool->scope == PMUX_SCOPE_DISPATCH && flags & PMUX_DEVICE_TIMING_PASS)
        return (uint32_t)index + 1;
    return flags & PMUX_DEVICE_MULTIPLEXES && !no_multiplex ? 0 : (uint32_t)index;
}

static int ascending(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

static void add_group(struct planner *planner, const struct pool *pool, const struct item_set *set,
                      uint32_t pass)
{
    struct plan *plan = planner->plan;
    const struct pmux_counter **handles =
        ARENA_NEW(&plan->memory, const struct pmux_counter *, set->count);
    struct plan_group group = {
        .provider = pool->provider,
        .group = {sizeof group.group, set->count, pool->provider->handle, handles},
        .counters = ARENA_NEW(&plan->memory, const struct plan_counter *, set->count),
        .scope = pool->scope,
        .number = (uint32_t)plan->groups.count + 1,
        .pass = pass};

    qsort(set->items, set->count, sizeof *set->items, ascending);
    for (uint32_t i = 0; i < set->count && !plan->memory.failed; i++) {
        group.counters[i] = planner->survey.counters.items[set->items[i]].counter;
        handles[i] = group.counters[i]->handle;
        group.reading_count += counter_reading_count(&group.counters[i]->counter);
        planner->seen[set->items[i]] = true;
    }
    group.series = ARENA_NEW(&plan->memory, uint32_t, group.reading_count);
    planner->failed |= plan->memory.failed || !ARRAY_PUSH(plan->groups, group);
    if (pass >= plan->pass_count)
        plan->pass_count = pass + 1;
}

static void add_groups(struct planner *planner, struct pool *pool, bool no_multiplex,
                       bool can_rerun)
{
    bool reruns = can_rerun && (no_multiplex || pool->provider->device.flags & PMUX_DEVICE_RERUNS);

    planner->failed = planner->failed || !pack(&pool->packing);
    for (size_t i = 0; i < pool->packing.groups.count && !planner->failed; i++) {
        uint32_t pass = pass_of(pool, i, no_multiplex && can_rerun);

        if (!pass || reruns)
            add_group(planner, pool, &pool->packing.groups.items[i], pass);
    }
}

static void add_fact(struct planner *planner, const char *key, const char *value)
{
    planner->failed |= !key || !ARRAY_PUSH(planner->plan->facts, (struct pmux_pair){key, value});
}

static const char *device_name(const struct plan_counter *counter)
{
    return counter->provider ? counter->provider->device.name : "";
}

/* The analysis sees only series, so it is told what else the survey found. */
static void add_leftovers(struct planner *planner, bool can_rerun)
{
    const struct survey *survey = &planner->survey;
    struct plan *plan = planner->plan;

    for (size_t i = 0; i < survey->counters.count; i++) {
        const struct surveyed *surveyed = &survey->counters.items[i];
        struct plan_counter *counter = surveyed->counter;

        if (counter && surveyed->used && !planner->seen[i] && !counter->counter.unavailable)
            counter->counter.unavailable =
                can_rerun ? "it needs another run of the command: add --no-multiplex"
                          : "it does not fit beside the other events";
        if (counter && counter->counter.unavailable)
            planner->failed |= !ARRAY_PUSH(plan->unavailable, counter);
        plan->uses_duration |=
            surveyed->used && name_equal(surveyed->name, derivations[DERIVED_DURATION].name);
        if (surveyed->asked)
            add_fact(planner, arena_printf(&plan->memory, FACT_SHOWN "%s", surveyed->name), "");
    }
    FOR_EACH (spelling, survey->spellings) {
        const struct plan_counter *counter = survey->counters.items[spelling->counter].counter;

        if (!name_equal(spelling->name, counter->counter.name))
            add_fact(planner,
                     arena_printf(&plan->memory, FACT_ALIAS "%s/%s", device_name(counter),
                                  spelling->name),
                     counter->counter.name);
    }
}

static void describe_metrics(struct planner *planner)
{
    const struct survey *survey = &planner->survey;
    struct plan *plan = planner->plan;

    FOR_EACH (chosen, survey->selection.metrics) {
        bool is_compared = chosen->level == 1 && chosen->has_all_siblings;

        plan->depth = chosen->level > plan->depth ? chosen->level : plan->depth;
        plan->has_cpu_tree |=
            is_compared &&
            survey->hardware.devices.items[chosen->instance.device].kind == PMUX_DEVICE_CPU;
        if ((chosen->unfolded && !is_compared) ||
            (survey->model.request->findings && chosen->instance.metric->finding && !chosen->level))
            FOR_EACH (event, chosen->instance.metric->samples)
                planner->failed |= !ARRAY_PUSH(plan->samples, *event);
    }
}

static bool allocate(struct planner *planner)
{
    struct arena *memory = &planner->survey.model.memory;
    size_t count = planner->survey.counters.count;

    planner->pool_of = ARENA_NEW(memory, struct pool *, count);
    planner->handles = ARENA_NEW(memory, const struct pmux_counter *, count);
    planner->gathered = ARENA_NEW(memory, uint32_t, count);
    planner->seen = ARENA_NEW(memory, bool, count);
    planner->split = ARENA_NEW(memory, bool, planner->survey.model.graph.nodes.count);
    return !memory->failed;
}

int plan_build(struct session *session, const struct request *request, bool can_rerun,
               struct plan *plan, struct pmux_error *error)
{
    struct planner planner = {.plan = plan};
    int rc;

    plan->pass_count = 1;
    if (session->machine.has_too_many_cpus)
        return fail(error, -E2BIG, "this machine is past the limit of %d CPUs", CPU_LIMIT);
    rc = survey_make(&planner.survey, session, request, SELECT_FOR_RUN, &plan->memory, error);
    if (rc == 0 && !(planner.failed = !allocate(&planner))) {
        find_units(&planner);
        FOR_EACH (pool, planner.pools)
            add_groups(&planner, *pool, request->no_multiplex, can_rerun);
        add_leftovers(&planner, can_rerun);
        describe_metrics(&planner);
    }
    FOR_EACH (pool, planner.pools) {
        free((*pool)->packing.units.items);
        free((*pool)->packing.groups.items);
    }
    free(planner.pools.items);
    survey_free(&planner.survey);
    return rc == 0 && planner.failed ? fail_memory(error) : rc;
}

void plan_free(struct plan *plan)
{
    free(plan->groups.items);
    free(plan->unavailable.items);
    free(plan->facts.items);
    free(plan->samples.items);
    arena_free(&plan->memory);
    *plan = (struct plan){0};
}
