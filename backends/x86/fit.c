/* Which counters a core event can use, and which events can count at one time. */
#include "backends/x86/core.h"
#include "backends/x86/matching.h"
#include "backends/x86/terms.h"
#include "lib/support/name.h"

#include <string.h>

/* Indexes of perf_counter.backend_data. */
enum { NEEDS_COUNTERS, NEEDS_REGISTER, NEEDS_VALUE, NEEDS_FLAGS };

enum { NEEDS_ALONE = 1, NEEDS_PAIR = 2, NEEDS_NOTHING = 4 };

#define FIRST_FOUR UINT64_C(0xf)
#define EVEN_COUNTERS UINT64_C(0x55555555)
#define TOPDOWN_COUNTERS (FIXED_COUNTER(3) | METRIC_COUNTER(0) * 0xff)

static uint64_t named_counters(struct core *core, const struct pmux_event *event)
{
    uint64_t mask =
        core_capacity(core)->has_sibling_counters ? event_counters(event, "counters_smt_off") : 0;

    mask = mask ? mask : event_counters(event, "counters");
    return mask ? mask : GENERAL_COUNTERS;
}

static bool is_alone(const struct pmux_event *event)
{
    return name_equal(or_empty(event_attribute(event, "alone")), "true");
}

static int add_code(void *context, const struct pmux_event *event)
{
    struct core *core = context;
    struct perf_event_attr attr = {0};
    struct pmux_error ignored;

    if (!event->encoding || event_attribute(event, "pmu") ||
        perf_pmu_apply(core->model, &attr, event->encoding, &ignored) < 0)
        return 0;
    return ARRAY_PUSH(core->codes,
                      (struct known_code){attr.config, attr.config1, named_counters(core, event),
                                          is_alone(event)})
               ? 0
               : -ENOMEM;
}

/* A raw code is held to the rules of the named events that are most like it. */
static int constrain_raw(struct core *core, struct perf_counter *counter, struct pmux_error *error)
{
    const struct pmux_host *host = core->source.host;
    const struct perf_event_attr *attr = &counter->attr;
    uint64_t same_mask = UINT64_MAX, same_event = UINT64_MAX, mask;
    int rc = core->has_codes ? 0 : host->list_events(host, &core->source.device, add_code, core);

    if (rc < 0)
        return fail(error, rc, "cannot list the CPU's events: %s", strerror(-rc));
    core->has_codes = true;
    FOR_EACH (code, core->codes) {
        uint64_t difference = code->config ^ attr->config;

        if (!(difference & 0xff))
            same_event &= code->counters;
        if (!(difference & 0xffff))
            same_mask &= code->counters;
        if (!(difference & 0xffff) && code->config1 == attr->config1 && code->is_alone)
            counter->backend_data[NEEDS_FLAGS] |= NEEDS_ALONE;
    }
    mask = same_mask != UINT64_MAX ? same_mask : same_event;
    /* On P-cores, the upper counters lack many events. */
    if (!mask || mask == UINT64_MAX)
        mask = core_has_slots(core) ? FIRST_FOUR : GENERAL_COUNTERS;
    counter->backend_data[NEEDS_COUNTERS] = mask;
    return 0;
}

/* The counters that the architecture gives an event, or 0 if that is left to the model. */
static uint64_t architectural_counters(const struct perf_event_attr *attr)
{
    uint64_t config = attr->config & ~(uint64_t)INTEL_ANY_THREAD;

    switch (config) {
    case INTEL_INSTRUCTIONS:
        return FIXED_COUNTER(0) | GENERAL_COUNTERS;
    case INTEL_CYCLES:
        return FIXED_COUNTER(1) | GENERAL_COUNTERS;
    case INTEL_PRECISE_INSTRUCTIONS:
        return FIXED_COUNTER(0);
    case INTEL_REFERENCE_CYCLES:
        return FIXED_COUNTER(2);
    case INTEL_SLOTS:
        return FIXED_COUNTER(3);
    case INTEL_BRANCHES:
    case INTEL_BRANCH_MISSES:
    case INTEL_CACHE_MISSES:
    case INTEL_CACHE_REFERENCES:
        return GENERAL_COUNTERS;
    default:
        return topdown_name(config) ? METRIC_COUNTER((config - INTEL_FIRST_METRIC) >> 8) : 0;
    }
}

static void constrain_generic(const struct core *core, struct perf_counter *counter)
{
    const struct perf_event_attr *attr = &counter->attr;
    uint64_t *needs = counter->backend_data, cache = attr->config & 0xff;
    bool is_intel_cache = attr->type == PERF_TYPE_HW_CACHE && !core->cpu->is_amd;

    if (attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_HW_CACHE)
        needs[NEEDS_FLAGS] = NEEDS_NOTHING;
    needs[NEEDS_COUNTERS] = is_intel_cache ? FIRST_FOUR : GENERAL_COUNTERS;
    /* The kernel makes offcore events of these, with a value that it does not show. */
    if (is_intel_cache && (cache == PERF_COUNT_HW_CACHE_LL || cache == PERF_COUNT_HW_CACHE_NODE)) {
        needs[NEEDS_REGISTER] = EXTRA_OFFCORE;
        needs[NEEDS_VALUE] = ~attr->config;
    }
}

/* The kernel gives these codes their register even where its value is 0. */
static enum extra_register register_taken_by(const struct core *core,
                                             const struct perf_event_attr *attr)
{
    if (attr->config1)
        return extra_register_of(attr);
    switch (attr->config & 0xffff) {
    case 0x12a:
    case 0x12b:
    case 0x1b7:
    case 0x2b7:
    case 0x1bb:
        return EXTRA_OFFCORE;
    case INTEL_LOAD_LATENCY:
        return EXTRA_LOAD_LATENCY;
    case 0x1c6:
    case 0x2c6:
    case 0x3c6:
        return EXTRA_FRONTEND;
    case 0x4c2:
    case 0x40ad:
        return core_has_slots(core) ? EXTRA_FRONTEND : EXTRA_NONE;
    default:
        return EXTRA_NONE;
    }
}

static int constrain_intel(struct core *core, struct perf_counter *counter,
                           struct pmux_error *error)
{
    uint64_t *needs = counter->backend_data;

    needs[NEEDS_REGISTER] = register_taken_by(core, &counter->attr);
    needs[NEEDS_VALUE] = counter->attr.config1;
    if ((needs[NEEDS_COUNTERS] = architectural_counters(&counter->attr)))
        return 0;
    if (!counter->event)
        return constrain_raw(core, counter, error);
    needs[NEEDS_COUNTERS] = named_counters(core, counter->event);
    needs[NEEDS_FLAGS] = is_alone(counter->event) ? NEEDS_ALONE : 0;
    return 0;
}

static void constrain_amd(struct core *core, struct perf_counter *counter)
{
    uint64_t *needs = counter->backend_data;

    needs[NEEDS_COUNTERS] = named_counters(core, counter->event);
    /* FLOPs can rise by more in a cycle than one counter can add, so Zen merges two. */
    if (core->cpu->family >= 23 && perf_pmu_get(core->model, &counter->attr, "event") == 3) {
        needs[NEEDS_COUNTERS] &= EVEN_COUNTERS;
        needs[NEEDS_FLAGS] = NEEDS_PAIR;
    }
}

/* Why none of the counters that it wants can count it, or NULL. */
static const char *lack_of(const struct capacity *capacity, uint64_t wanted)
{
    uint64_t offered = wanted & capacity->counters;
    unsigned taken =
        capacity->held + (capacity->has_watchdog && !(capacity->counters & FIXED_COUNTER(1)));

    if (offered & ~GENERAL_COUNTERS)
        return NULL;
    if (offered ? capacity->held && taken >= capacity->general
                : wanted & TOPDOWN_COUNTERS && capacity->slots_are_held)
        return "other programs hold the counters that can count it; " HELD_FIX;
    if (offered)
        return NULL;
    return wanted & TOPDOWN_COUNTERS
               ? "this machine does not offer that top-down counter; most hypervisors hide it"
               : "this machine offers none of the counters that can count it";
}

int core_constrain(struct core *core, struct perf_counter *counter, struct pmux_error *error)
{
    uint64_t *needs = counter->backend_data;
    int rc = 0;

    if (!is_raw(core, &counter->attr))
        constrain_generic(core, counter);
    else if (core->cpu->is_amd)
        constrain_amd(core, counter);
    else
        rc = constrain_intel(core, counter, error);
    if (!counter->base.unavailable && !(needs[NEEDS_FLAGS] & NEEDS_NOTHING))
        counter->base.unavailable = lack_of(core_capacity(core), needs[NEEDS_COUNTERS]);
    needs[NEEDS_COUNTERS] &= core_capacity(core)->counters;
    return rc;
}

/* There are two offcore registers and one of each other kind. Events with one value share. */
static bool registers_suffice(const struct pmux_group *group)
{
    uint64_t values[EXTRA_COUNT][2];
    unsigned used[EXTRA_COUNT] = {0};

    for (uint32_t i = 0; i < group->counter_count; i++) {
        const uint64_t *needs = perf_counter_of(group->counters[i])->backend_data;
        uint64_t kind = needs[NEEDS_REGISTER];
        unsigned at = 0;

        if (kind == EXTRA_NONE)
            continue;
        while (at < used[kind] && values[kind][at] != needs[NEEDS_VALUE])
            at++;
        if (at == (kind == EXTRA_OFFCORE ? 2 : 1))
            return false;
        values[kind][at] = needs[NEEDS_VALUE];
        used[kind] += at == used[kind];
    }
    return true;
}

static bool same_event(const struct perf_counter *a, const struct perf_counter *b)
{
    return a->attr.type == b->attr.type && a->attr.config == b->attr.config &&
           a->attr.exclude_user == b->attr.exclude_user &&
           a->attr.exclude_kernel == b->attr.exclude_kernel;
}

/* A group has one leader. *hidden is that, if it has to be added. */
static bool find_leader(const struct pmux_group *group, const struct perf_counter **hidden)
{
    *hidden = NULL;
    for (uint32_t i = 0; i < group->counter_count; i++) {
        const struct perf_counter *leader = perf_counter_of(group->counters[i])->leader;

        if (leader && *hidden && !same_event(leader, *hidden))
            return false;
        *hidden = leader ? leader : *hidden;
    }
    for (uint32_t i = 0; i < group->counter_count && *hidden; i++)
        if (same_event(perf_counter_of(group->counters[i]), *hidden))
            *hidden = NULL;
    return true;
}

static bool has_alone(const struct pmux_group *group)
{
    for (uint32_t i = 0; i < group->counter_count; i++)
        if (perf_counter_of(group->counters[i])->backend_data[NEEDS_FLAGS] & NEEDS_ALONE)
            return true;
    return false;
}

bool core_fits(struct core *core, const struct pmux_group *group)
{
    const struct capacity *capacity = core_capacity(core);
    uint64_t general = capacity->counters & GENERAL_COUNTERS;
    uint64_t shared = has_alone(group) ? ~GENERAL_COUNTERS : UINT64_MAX;
    const struct perf_counter *hidden;
    struct matching matching;
    bool seen_alone = false;

    matching.used = 0;
    if (!registers_suffice(group) || !find_leader(group, &hidden))
        return false;
    for (uint32_t i = 0; i < group->counter_count; i++) {
        const uint64_t *needs = perf_counter_of(group->counters[i])->backend_data;
        bool alone = !seen_alone && (needs[NEEDS_FLAGS] & NEEDS_ALONE);

        seen_alone |= alone;
        if (needs[NEEDS_FLAGS] & NEEDS_NOTHING)
            continue;
        if (!matching_add(&matching, needs[NEEDS_COUNTERS] & (alone ? UINT64_MAX : shared)) ||
            ((needs[NEEDS_FLAGS] & NEEDS_PAIR) &&
             !matching_add(&matching, general & ~EVEN_COUNTERS)))
            return false;
    }
    if (hidden && !matching_add(&matching, hidden->backend_data[NEEDS_COUNTERS]))
        return false;
    for (unsigned i = 0; i < capacity->held; i++)
        if (!matching_add(&matching, general))
            return false;
    /* The watchdog counts cycles, and is always placed. A group that leaves it no counter opens,
     * but never runs. */
    return !capacity->has_watchdog ||
           matching_add(&matching, general | (capacity->counters & FIXED_COUNTER(1)));
}
