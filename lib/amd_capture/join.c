/* Joins the passes of a capture. The nth dispatch of a kernel with some grid on some GPU is taken
 * to be the same work in every pass. */
#include "lib/amd_capture/layout.h"

#include <stdlib.h>
#include <string.h>

enum { UNMATCHED = -1, LEFT_OUT = -2 };

struct link {
    int lead;      /* the dispatch that is reported in its place, which may be itself */
    uint32_t next; /* from 1: the same work in a later pass */
};

/* The dispatches of one kernel with one grid on one GPU. */
struct launch {
    ARRAY_OF(uint32_t) leads;
    uint32_t pass, seen;
};

struct join {
    struct capture *capture;
    struct layout *layouts;
    struct link *links;
    uint32_t *order;
    int *kernel_passes; /* from 1: the first pass that has the kernel; -1: not wanted */
    struct map launch_keys;
    ARRAY_OF(struct launch) launches;
    ARRAY_OF(struct pmux_reading) readings;
    uint32_t first;
};

static uint32_t pass_of(const struct capture *capture, const struct dispatch *dispatch)
{
    return (uint32_t)capture->runs.items[dispatch->run].pass;
}

/* Runs without counters come first, because counting distorts their times. */
static int number_passes(struct capture *capture, struct pmux_error *error)
{
    uint64_t signatures[PASS_LIMIT] = {0};
    int count = 0;

    FOR_EACH (run, capture->runs)
        if (run->pass == PASS_BY_COUNTERS && !run->signature)
            count = 1;
    FOR_EACH (run, capture->runs) {
        if (run->pass != PASS_BY_COUNTERS)
            continue;
        for (run->pass = 0; run->pass < count && signatures[run->pass] != run->signature;)
            run->pass++;
        if (run->pass == PASS_LIMIT)
            return fail(error, -E2BIG, "the capture has more than %d passes", PASS_LIMIT);
        if (run->pass == count)
            signatures[count++] = run->signature;
    }
    return 0;
}

/* Files are in the order of completion, which varies. Dispatch numbers give that of launch. */
static int compare_launch_order(const void *left, const void *right, void *context)
{
    const struct capture *capture = context;
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    const struct dispatch *a = &capture->dispatches.items[i], *b = &capture->dispatches.items[j];
    uint64_t keys[][2] = {
        {pass_of(capture, a), pass_of(capture, b)}, {a->run, b->run}, {a->id, b->id}, {i, j}};

    for (size_t key = 0; key < COUNT_OF(keys); key++)
        if (keys[key][0] != keys[key][1])
            return keys[key][0] < keys[key][1] ? -1 : 1;
    return 0;
}

static bool is_wanted(struct join *join, const struct dispatch *dispatch, uint32_t pass)
{
    const struct capture *capture = join->capture;
    const char *name = capture->names.entries.items[dispatch->name].key;
    int *first = &join->kernel_passes[dispatch->name];

    if (capture->agents.items[dispatch->agent].left_out)
        return false;
    if (dispatch->copy)
        return pass == join->first;
    if (!*first)
        *first =
            capture->kernels && regexec(capture->kernels, name, 0, NULL, 0) ? -1 : (int)pass + 1;
    return *first > 0;
}

/* A dispatch without a partner stands alone only if its kernel is new in this pass. Otherwise the
 * kernel would get more calls than any one run made. */
static bool match(struct join *join, uint32_t index)
{
    const struct dispatch *dispatch = &join->capture->dispatches.items[index];
    uint32_t pass = pass_of(join->capture, dispatch);
    uint64_t key[] = {dispatch->agent, dispatch->name, dispatch->properties[PROPERTY_GRID]};
    struct link *link = &join->links[index];

    link->lead = is_wanted(join, dispatch, pass) ? (int)index : LEFT_OUT;
    if (link->lead == LEFT_OUT || dispatch->copy)
        return true;

    int found = map_add(&join->launch_keys, key, sizeof key);
    if (found < 0 || !ARRAY_EXTEND(join->launches, (size_t)found + 1))
        return false;

    struct launch *launch = &join->launches.items[found];
    launch->seen = launch->pass == pass ? launch->seen + 1 : 1;
    launch->pass = pass;
    if (join->kernel_passes[dispatch->name] == (int)pass + 1)
        return ARRAY_PUSH(launch->leads, index);
    link->lead = UNMATCHED;
    if (launch->seen <= launch->leads.count) {
        link->lead = (int)launch->leads.items[launch->seen - 1];
        link->next = join->links[link->lead].next;
        join->links[link->lead].next = index + 1;
    }
    return true;
}

static bool gather_slots(struct join *join)
{
    struct capture *capture = join->capture;

    FOR_EACH (expectation, capture->expectations) {
        struct slot *slot =
            layout_slot(&join->layouts[expectation->agent], expectation->pass, expectation->column);

        if (!slot)
            return false;
        slot->expected = expectation->counter;
    }
    for (size_t i = 0; i < capture->dispatches.count; i++) {
        const struct dispatch *dispatch = &capture->dispatches.items[join->order[i]];
        struct layout *layout = &join->layouts[dispatch->agent];
        uint32_t last = 0;

        if (join->links[join->order[i]].lead < 0 || dispatch->copy)
            continue;
        layout->used = true;
        layout->known |= dispatch->known;
        /* Turn the chain round, so that counters keep the order of the file. */
        for (uint32_t at = dispatch->last_value, previous; at; last = at, at = previous) {
            previous = capture->values.items[at - 1].previous;
            capture->values.items[at - 1].previous = last;
        }
        capture->dispatches.items[join->order[i]].last_value = last;
        for (uint32_t at = last; at; at = capture->values.items[at - 1].previous) {
            struct value *value = &capture->values.items[at - 1];
            struct slot *slot = layout_slot(layout, pass_of(capture, dispatch), value->column);

            if (!slot)
                return false;
            slot->present = true;
            slot->nonzero |= value->number != 0;
            value->column = (uint32_t)(slot - layout->slots.items); /* from here on, its slot */
        }
    }
    return true;
}

static void add_values(struct join *join, const struct dispatch *dispatch)
{
    const struct layout *layout = &join->layouts[dispatch->agent];
    const struct value *values = join->capture->values.items;

    for (uint32_t at = dispatch->last_value; at; at = values[at - 1].previous) {
        const struct value *value = &values[at - 1];
        const struct slot *slot = &layout->slots.items[value->column];
        struct pmux_reading *reading = &join->readings.items[value->column];

        if (reading->status == PMUX_UNAVAILABLE)
            *reading = slot->found;
        if (slot->real)
            reading->value.f64 += value->number;
        else if (value->number >= 0 && value->number < 0x1p64)
            reading->value.u64 += (uint64_t)value->number;
    }
}

static int push_joined(struct join *join, uint32_t lead, struct pmux_error *error)
{
    struct capture *capture = join->capture;
    struct dispatch dispatch = capture->dispatches.items[lead];
    const struct layout *layout = &join->layouts[dispatch.agent];
    const char *name = capture->names.entries.items[dispatch.name].key;
    size_t count = 0;

    if (dispatch.copy)
        return capture_push(capture, &dispatch, name, NULL, 0);
    if (!ARRAY_EXTEND(join->readings, layout->slots.count + PROPERTY_COUNT))
        return fail_memory(error);
    FOR_EACH (slot, layout->slots)
        join->readings.items[count++] = (struct pmux_reading){
            .series = slot->found.series,
            .reason = slot->present ? "the pass that counted it has no such dispatch"
                                    : "the profiler did not report this counter"};
    for (uint32_t at = lead + 1; at; at = join->links[at - 1].next) {
        const struct dispatch *part = &capture->dispatches.items[at - 1];

        add_values(join, part);
        for (enum property property = 0; property < PROPERTY_COUNT; property++)
            if (part->known & ~dispatch.known & 1u << property)
                dispatch_set(&dispatch, property, part->properties[property]);
    }
    for (size_t i = 0; i < PROPERTY_COUNT; i++)
        if (dispatch.known & 1u << i)
            join->readings.items[count++] =
                (struct pmux_reading){.value.u64 = dispatch.properties[i],
                                      .status = PMUX_MEASURED,
                                      .series = layout->properties[i]};
    return capture_push(capture, &dispatch, name, join->readings.items, count);
}

struct mismatch {
    size_t extra, missing;
    const struct dispatch *example;
    bool exists;
};

static void count_mismatches(const struct join *join, struct mismatch passes[PASS_LIMIT])
{
    const struct capture *capture = join->capture;
    uint32_t count = 0;

    FOR_EACH (run, capture->runs)
        count = (uint32_t)run->pass >= count ? (uint32_t)run->pass + 1 : count;
    FOR_EACH (dispatch, capture->dispatches)
        passes[pass_of(capture, dispatch)].exists = true;
    for (uint32_t i = 0; i < capture->dispatches.count; i++) {
        const struct dispatch *dispatch = &capture->dispatches.items[i];
        struct mismatch *own = &passes[pass_of(capture, dispatch)];
        bool has[PASS_LIMIT] = {0};

        if (join->links[i].lead == UNMATCHED) {
            own->extra++;
            own->example = own->example ? own->example : dispatch;
        }
        if (join->links[i].lead != (int)i || dispatch->copy)
            continue;
        for (uint32_t at = i + 1; at; at = join->links[at - 1].next)
            has[pass_of(capture, &capture->dispatches.items[at - 1])] = true;
        for (uint32_t pass = 0; pass < count; pass++) {
            if (has[pass] || !passes[pass].exists)
                continue;
            passes[pass].missing++;
            passes[pass].example = passes[pass].example ? passes[pass].example : dispatch;
        }
    }
}

static int report_mismatches(const struct join *join)
{
    struct mismatch passes[PASS_LIMIT] = {0};
    int rc = 0;

    count_mismatches(join, passes);
    for (unsigned pass = 0; pass < PASS_LIMIT && rc >= 0; pass++)
        if (passes[pass].example)
            rc = sink_note(join->capture->sink, PMUX_LEVEL_WARNING,
                           "the dispatches of pass %u do not match the others by kernel, grid and "
                           "occurrence: %zu are missing from it, and %zu of its own are left out. "
                           "One is of %.120s",
                           pass, passes[pass].missing, passes[pass].extra,
                           join->capture->names.entries.items[passes[pass].example->name].key);
    return rc;
}

static int join_passes(struct join *join, struct pmux_error *error)
{
    struct capture *capture = join->capture;
    uint32_t count = (uint32_t)capture->dispatches.count;
    int rc = 0;

    for (uint32_t i = 0; i < count; i++)
        join->order[i] = i;
    qsort_r(join->order, count, sizeof *join->order, compare_launch_order, capture);
    join->first = pass_of(capture, &capture->dispatches.items[join->order[0]]);
    for (uint32_t i = 0; i < count; i++)
        if (!match(join, join->order[i]))
            return fail_memory(error);
    if (!gather_slots(join))
        return fail_memory(error);

    for (size_t i = 0; i < capture->agents.count && rc >= 0; i++)
        if (join->layouts[i].used)
            rc = layout_declare(&join->layouts[i], capture, &capture->agents.items[i], join->first,
                                error);
    if (rc >= 0)
        rc = report_mismatches(join);
    for (uint32_t i = 0; i < count && rc >= 0; i++)
        if (join->links[join->order[i]].lead == (int)join->order[i])
            rc = push_joined(join, join->order[i], error);
    return rc;
}

int capture_join(struct capture *capture, struct pmux_error *error)
{
    if (!capture->dispatches.count)
        return 0;

    struct join join = {
        .capture = capture,
        .layouts = ARENA_NEW(&capture->arena, struct layout, capture->agents.count),
        .links = ARENA_NEW(&capture->arena, struct link, capture->dispatches.count),
        .order = ARENA_NEW(&capture->arena, uint32_t, capture->dispatches.count),
        .kernel_passes = ARENA_NEW(&capture->arena, int, capture->names.entries.count),
    };
    if (capture->arena.failed)
        return fail_memory(error);

    int rc = number_passes(capture, error);
    if (rc == 0)
        rc = join_passes(&join, error);
    for (size_t i = 0; i < capture->agents.count; i++)
        layout_free(&join.layouts[i]);
    FOR_EACH (launch, join.launches)
        free(launch->leads.items);
    free(join.launches.items);
    free(join.readings.items);
    map_free(&join.launch_keys);
    return rc;
}
