#include "lib/gpu_records/join.h"

#include "lib/support/error.h"

#include <limits.h>
#include <stdlib.h>

/* One kernel on one device. */
struct join_kernel {
    const char *name;
    uint32_t pass_count, last_pass; /* of the passes that have it */
    bool has_whole_lead;            /* which all those passes have */
};

/* Its dispatches with one grid. */
struct join_launch {
    ARRAY_OF(uint32_t) leads;
    uint32_t pass, seen;
};

struct mismatch {
    size_t extra, missing;
    const char *example;
    bool exists;
};

static int first_pass_of(struct join *join, const char *name, uint32_t pass)
{
    int index = map_add(&join->name_keys, &name, sizeof name);

    if (index < 0 ||
        ((size_t)index == join->first_passes.count && !ARRAY_PUSH(join->first_passes, pass)))
        return -ENOMEM;
    return join->takes_late_kernels ? (int)join->first_passes.items[index] : 0;
}

static int meet_kernel(struct join *join, struct join_key key, uint32_t pass)
{
    const uint64_t identity[] = {key.device, (uintptr_t)key.kernel};
    int index = map_add(&join->kernel_keys, identity, sizeof identity);
    struct join_kernel *kernel;

    if (index < 0 || !ARRAY_EXTEND(join->kernels, (size_t)index + 1))
        return -ENOMEM;
    kernel = &join->kernels.items[index];
    kernel->name = key.kernel;
    kernel->pass_count += !kernel->pass_count || kernel->last_pass != pass;
    kernel->last_pass = pass;
    return index;
}

static struct join_launch *meet_launch(struct join *join, int kernel, uint64_t grid, uint32_t pass)
{
    const uint64_t identity[] = {(uint64_t)kernel, grid};
    int index = map_add(&join->launch_keys, identity, sizeof identity);
    struct join_launch *launch;

    if (index < 0 || !ARRAY_EXTEND(join->launches, (size_t)index + 1))
        return NULL;
    launch = &join->launches.items[index];
    launch->seen = launch->pass == pass ? launch->seen + 1 : 1;
    launch->pass = pass;
    return launch;
}

/* A dispatch without a partner is a lead only in the first pass of its kernel. Otherwise the kernel
 * would get more calls than any one run made. */
int join_add(struct join *join, struct join_key key, uint32_t pass)
{
    uint32_t index = (uint32_t)join->links.count;
    struct join_link link = {.lead = JOIN_UNMATCHED, .pass = pass};
    struct join_launch *launch;
    int first_pass, kernel;

    if (pass >= JOIN_PASS_LIMIT || index == INT_MAX)
        return -E2BIG;
    if ((first_pass = first_pass_of(join, key.kernel, pass)) < 0 ||
        (kernel = meet_kernel(join, key, pass)) < 0 ||
        !(launch = meet_launch(join, kernel, key.grid, pass)) ||
        !ARRAY_RESERVE(join->links, (size_t)index + 1))
        return -ENOMEM;
    link.kernel = (uint32_t)kernel;
    if ((uint32_t)first_pass == pass) {
        if (!ARRAY_PUSH(launch->leads, index))
            return -ENOMEM;
        link.lead = (int)index;
    } else if (launch->seen <= launch->leads.count) {
        link.lead = (int)launch->leads.items[launch->seen - 1];
        link.next = join->links.items[link.lead].next;
        join->links.items[link.lead].next = index + 1;
    }
    join->links.items[join->links.count++] = link;
    return (int)index;
}

static bool is_whole(const struct join *join, uint32_t lead)
{
    uint32_t length = 0;

    for (uint32_t at = lead + 1; at; at = join->links.items[at - 1].next)
        length++;
    return length == join->kernels.items[join->links.items[lead].kernel].pass_count;
}

/* Where no lead of a kernel is whole, there is nothing better to go by than the parts. */
static bool is_partial(const struct join *join, uint32_t lead)
{
    return join->kernels.items[join->links.items[lead].kernel].has_whole_lead &&
           !is_whole(join, lead);
}

static void count_missing(const struct join *join, uint32_t lead, struct mismatch *passes)
{
    uint32_t pass_count = join->links.items[join->links.count - 1].pass + 1;
    bool has[JOIN_PASS_LIMIT] = {0};

    for (uint32_t at = lead + 1; at; at = join->links.items[at - 1].next)
        has[join->links.items[at - 1].pass] = true;
    for (uint32_t pass = 0; pass < pass_count; pass++) {
        if (has[pass] || !passes[pass].exists)
            continue;
        passes[pass].missing++;
        if (!passes[pass].example)
            passes[pass].example = join->kernels.items[join->links.items[lead].kernel].name;
    }
}

int join_finish(struct join *join, const struct pmux_sink *sink)
{
    struct mismatch passes[JOIN_PASS_LIMIT] = {0};
    int rc = 0;

    for (uint32_t i = 0; i < join->links.count; i++) {
        const struct join_link *link = &join->links.items[i];
        struct join_kernel *kernel = &join->kernels.items[link->kernel];

        passes[link->pass].exists = true;
        kernel->has_whole_lead |= link->lead == (int)i && is_whole(join, i);
        if (link->lead == JOIN_UNMATCHED && !passes[link->pass].extra++)
            passes[link->pass].example = kernel->name;
    }
    for (uint32_t i = 0; i < join->links.count; i++) {
        if (join->links.items[i].lead != (int)i)
            continue;
        count_missing(join, i, passes);
        join->is_uneven |= is_partial(join, i);
    }
    for (unsigned pass = 0; pass < JOIN_PASS_LIMIT && rc >= 0; pass++)
        if (passes[pass].example)
            rc = sink_note(sink, PMUX_LEVEL_WARNING,
                           "the dispatches of pass %u do not match the others by kernel, grid and "
                           "occurrence: %zu are missing from it, and %zu of its own are left out. "
                           "One is of %.120s",
                           pass, passes[pass].missing, passes[pass].extra, passes[pass].example);
    return rc;
}

void join_even_out(const struct join *join, uint32_t lead, uint64_t duration_ns,
                   struct pmux_reading *readings, size_t count)
{
    uint64_t weight = duration_ns ? duration_ns : 1;
    bool partial;

    if (!join->is_uneven)
        return;
    partial = is_partial(join, lead);
    for (struct pmux_reading *reading = readings; reading < readings + count; reading++) {
        if (partial)
            *reading = (struct pmux_reading){.enabled_ns = weight,
                                             .series = reading->series,
                                             .reason = "one of the passes has no such dispatch"};
        else if (reading->status != PMUX_UNAVAILABLE && !reading->enabled_ns)
            reading->enabled_ns = reading->running_ns = weight;
    }
}

void join_free(struct join *join)
{
    FOR_EACH (launch, join->launches)
        free(launch->leads.items);
    free(join->launches.items);
    free(join->kernels.items);
    free(join->first_passes.items);
    free(join->links.items);
    map_free(&join->name_keys);
    map_free(&join->kernel_keys);
    map_free(&join->launch_keys);
    *join = (struct join){0};
}
