/* Joins the passes of a capture, and pushes each dispatch with the counts of all of them. */
#include "lib/amd_capture/layout.h"

#include <stdlib.h>
#include <string.h>

enum choice { UNDECIDED, WANTED, UNWANTED };

struct joining {
    struct capture *capture;
    struct layout *layouts;
    struct join join;
    uint32_t *joined;     /* beside the join's links: the capture's dispatches */
    enum choice *choices; /* beside the capture's names */
    ARRAY_OF(struct pmux_reading) readings;
    uint32_t first; /* pass */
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

static const char *name_of(const struct capture *capture, const struct dispatch *dispatch)
{
    return capture->names.entries.items[dispatch->name].key;
}

static bool is_wanted(struct joining *joining, const struct dispatch *dispatch)
{
    const struct capture *capture = joining->capture;
    enum choice *choice = &joining->choices[dispatch->name];
    const struct agent *agent = &capture->agents.items[dispatch->agent];

    if (capture->is_limited &&
        (dispatch->id < agent->first_dispatch || dispatch->id > agent->last_dispatch))
        return false;
    if (*choice == UNDECIDED)
        *choice =
            capture->kernels && regexec(capture->kernels, name_of(capture, dispatch), 0, NULL, 0)
                ? UNWANTED
                : WANTED;
    return *choice == WANTED && !agent->left_out;
}

/* Sorts `joined`, and leaves in it only the dispatches that the join has. */
static int match(struct joining *joining)
{
    struct capture *capture = joining->capture;
    uint32_t count = (uint32_t)capture->dispatches.count, *order = joining->joined;
    int rc = 0;

    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_launch_order, capture);
    joining->first = pass_of(capture, &capture->dispatches.items[order[0]]);
    for (uint32_t i = 0; i < count && rc >= 0; i++) {
        const struct dispatch *dispatch = &capture->dispatches.items[order[i]];
        struct join_key key = {dispatch->agent, dispatch->properties[PROPERTY_GRID],
                               name_of(capture, dispatch)};

        if (!dispatch->copy && is_wanted(joining, dispatch) &&
            (rc = join_add(&joining->join, key, pass_of(capture, dispatch))) >= 0)
            joining->joined[rc] = order[i];
    }
    return rc;
}

static bool gather_slots(struct joining *joining)
{
    struct capture *capture = joining->capture;

    FOR_EACH (expectation, capture->expectations) {
        struct slot *slot = layout_slot(&joining->layouts[expectation->agent], expectation->pass,
                                        expectation->column);

        if (!slot)
            return false;
        slot->expected = expectation->counter;
    }
    for (size_t i = 0; i < joining->join.links.count; i++) {
        struct dispatch *dispatch = &capture->dispatches.items[joining->joined[i]];
        struct layout *layout = &joining->layouts[dispatch->agent];
        uint32_t last = 0;

        if (joining->join.links.items[i].lead == JOIN_UNMATCHED)
            continue;
        layout->used = true;
        layout->known |= dispatch->known;
        /* Turn the chain round, so that counters keep the order of the file. */
        for (uint32_t at = dispatch->last_value, previous; at; last = at, at = previous) {
            previous = capture->values.items[at - 1].previous;
            capture->values.items[at - 1].previous = last;
        }
        dispatch->last_value = last;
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

static void add_values(struct joining *joining, const struct dispatch *dispatch)
{
    const struct layout *layout = &joining->layouts[dispatch->agent];
    const struct value *values = joining->capture->values.items;

    for (uint32_t at = dispatch->last_value; at; at = values[at - 1].previous) {
        const struct value *value = &values[at - 1];
        const struct slot *slot = &layout->slots.items[value->column];
        struct pmux_reading *reading = &joining->readings.items[value->column];

        if (reading->status == PMUX_UNAVAILABLE)
            *reading = slot->found;
        if (slot->real)
            reading->value.f64 += value->number;
        else if (value->number >= 0 && value->number < 0x1p64)
            reading->value.u64 += (uint64_t)value->number;
    }
}

static int push_joined(struct joining *joining, uint32_t lead, struct pmux_error *error)
{
    struct capture *capture = joining->capture;
    struct dispatch dispatch = capture->dispatches.items[joining->joined[lead]];
    const struct layout *layout = &joining->layouts[dispatch.agent];
    size_t count = 0;

    if (!ARRAY_EXTEND(joining->readings, layout->slots.count + PROPERTY_COUNT))
        return fail_memory(error);
    FOR_EACH (slot, layout->slots)
        joining->readings.items[count++] = (struct pmux_reading){
            .series = slot->found.series,
            .reason = slot->present ? "the pass that counted it has no such dispatch"
                                    : "the profiler did not report this counter"};
    for (uint32_t at = lead + 1; at; at = joining->join.links.items[at - 1].next) {
        const struct dispatch *part = &capture->dispatches.items[joining->joined[at - 1]];

        add_values(joining, part);
        for (enum property property = 0; property < PROPERTY_COUNT; property++)
            if (part->known & ~dispatch.known & 1u << property)
                dispatch_set(&dispatch, property, part->properties[property]);
    }
    join_even_out(&joining->join, lead, dispatch.end_ns - dispatch.begin_ns,
                  joining->readings.items, count);
    /* It ran in another run than the first pass, so it has no place on that one's timeline. */
    if (pass_of(capture, &dispatch) != joining->first && dispatch.end_ns >= dispatch.begin_ns) {
        dispatch.end_ns -= dispatch.begin_ns;
        dispatch.begin_ns = dispatch.launch_ns = 0;
    }
    for (size_t i = 0; i < PROPERTY_COUNT; i++)
        if (dispatch.known & 1u << i)
            joining->readings.items[count++] =
                (struct pmux_reading){.value.u64 = dispatch.properties[i],
                                      .status = PMUX_MEASURED,
                                      .series = layout->properties[i]};
    return capture_push(capture, &dispatch, name_of(capture, &dispatch), joining->readings.items,
                        count);
}

static int push_all(struct joining *joining, struct pmux_error *error)
{
    struct capture *capture = joining->capture;
    int rc = 0;

    if (match(joining) < 0 || !gather_slots(joining))
        return fail_memory(error);
    for (size_t i = 0; i < capture->agents.count && rc >= 0; i++)
        if (joining->layouts[i].used)
            rc = layout_declare(&joining->layouts[i], capture, &capture->agents.items[i],
                                joining->first, error);
    if (rc >= 0)
        rc = join_finish(&joining->join, capture->sink);
    FOR_EACH (dispatch, capture->dispatches)
        if (rc >= 0 && dispatch->copy && pass_of(capture, dispatch) == joining->first)
            rc = capture_push(capture, dispatch, name_of(capture, dispatch), NULL, 0);
    for (uint32_t i = 0; i < joining->join.links.count && rc >= 0; i++)
        if (joining->join.links.items[i].lead == (int)i)
            rc = push_joined(joining, i, error);
    return rc;
}

int capture_join(struct capture *capture, struct pmux_error *error)
{
    if (!capture->dispatches.count)
        return 0;

    struct joining joining = {
        .capture = capture,
        .layouts = ARENA_NEW(&capture->arena, struct layout, capture->agents.count),
        .join.takes_late_kernels = true,
        .joined = ARENA_NEW(&capture->arena, uint32_t, capture->dispatches.count),
        .choices = ARENA_NEW(&capture->arena, enum choice, capture->names.entries.count),
    };
    if (capture->arena.failed)
        return fail_memory(error);

    int rc = number_passes(capture, error);
    if (rc == 0)
        rc = push_all(&joining, error);
    for (size_t i = 0; i < capture->agents.count; i++)
        layout_free(&joining.layouts[i]);
    free(joining.readings.items);
    join_free(&joining.join);
    return rc;
}
