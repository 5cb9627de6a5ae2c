#include "core/regions/library/precedence.h"

#include "core/regions/library/edges.h"

enum { NUMBER_LIMIT = 64, COUNTER_LIMIT = 64 };

static bool is_alone_on_device(const struct plan_group *group)
{
    FOR_EACH (other, process.groups)
        if (*other != group && (*other)->provider == group->provider)
            return false;
    return true;
}

static bool fits_twice(const struct plan_group *group)
{
    const struct backend *backend = group->provider->backend;
    const struct pmux_counter *counters[2 * COUNTER_LIMIT];
    struct pmux_group twice = group->group;

    for (uint32_t i = 0; i < 2 * group->group.counter_count; i++)
        counters[i] = group->group.counters[i / 2];
    twice.counters = counters;
    twice.counter_count *= 2;
    return !backend->fit.fits || backend->fit.fits(backend->self, &twice) > 0;
}

static bool should_go_first(const struct plan_group *group)
{
    return group->scope == PMUX_SCOPE_THREAD && group->provider->device.kind == PMUX_DEVICE_CPU &&
           group->number < NUMBER_LIMIT && group->group.counter_count <= COUNTER_LIMIT &&
           is_alone_on_device(group) && !fits_twice(group);
}

void precedence_take(struct thread *thread, size_t group_count)
{
    struct totals_block *block;
    uint64_t groups = 0;
    uint32_t count = 0;

    /* Threads that share their rows are too many to have a block each. */
    if (!process.store.header->takes_totals || thread->is_shared)
        return;
    for (size_t i = 0; i < group_count; i++) {
        const struct plan_group *group = process.groups.items[i];

        count += group->reading_count;
        if (should_go_first(group))
            groups |= UINT64_C(1) << group->number;
    }
    if (!groups ||
        !(block = store_reserve(&process.store, sizeof *block + sizeof *thread->now +
                                                    count * sizeof *thread->now->readings)))
        return;
    block->layout = process.layout;
    block->count = count;
    block->groups = thread->first_groups = groups;
    thread->now = (void *)block->snapshot;
    store_publish(&process.store, &block->block, BLOCK_TOTALS);
}

bool precedence_applies(const struct thread *thread, const struct plan_group *group)
{
    return group->number < NUMBER_LIMIT && thread->first_groups >> group->number & 1;
}

void precedence_settle(struct thread *thread)
{
    if (thread && thread->first_groups)
        take_end(thread, thread->now);
}
