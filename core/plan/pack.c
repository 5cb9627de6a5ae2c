#include "core/plan/pack.h"

#include <stdlib.h>
#include <string.h>

struct unit_state {
    bool placed;
    uint32_t refused_by; /* the latest group that it does not fit, from 1 */
};

struct packer {
    struct packing *packing;
    struct unit_state *states;
    uint32_t *member_of; /* by item: the latest group that has it, from 1 */
    uint32_t *group;     /* the items of the group being filled, with room for all */
    uint32_t count, number;
};

static uint32_t new_items(const struct packer *packer, const struct item_set *unit)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < unit->count; i++)
        count += packer->member_of[unit->items[i]] != packer->number;
    return count;
}

static bool try_unit(struct packer *packer, size_t index)
{
    const struct packing *packing = packer->packing;
    const struct item_set *unit = &packing->units.items[index];
    uint32_t count = packer->count;

    for (uint32_t i = 0; i < unit->count; i++)
        if (packer->member_of[unit->items[i]] != packer->number)
            packer->group[count++] = unit->items[i];
    if (packer->count && !packing->fits(packing->context, packer->group, count)) {
        packer->states[index].refused_by = packer->number;
        return false;
    }
    for (; packer->count < count; packer->count++)
        packer->member_of[packer->group[packer->count]] = packer->number;
    return packer->states[index].placed = true;
}

/* The unit that shares most with the group for what it adds; of equals the largest, since small
 * ones fit in anywhere later. Units that the group already holds are placed on the way. */
static int best_unit(struct packer *packer)
{
    const struct packing *packing = packer->packing;
    double best_score = -1;
    int best = -1;

    for (size_t i = 0; i < packing->units.count; i++) {
        const struct item_set *unit = &packing->units.items[i];
        struct unit_state *state = &packer->states[i];
        uint32_t added;
        double score;

        if (state->placed || state->refused_by == packer->number)
            continue;
        if (!packer->count && i < packing->leading)
            return (int)i;
        if (!(added = new_items(packer, unit))) {
            state->placed = true;
            continue;
        }
        score = (double)unit->count / added + unit->count / 4.0;
        if (score > best_score) {
            best_score = score;
            best = (int)i;
        }
    }
    return best;
}

/* On a device without limits, everything goes in at once. */
static void try_everything(struct packer *packer)
{
    const struct packing *packing = packer->packing;
    uint32_t count = 0;

    FOR_EACH (unit, packing->units)
        for (uint32_t i = 0; i < unit->count; i++)
            if (!packer->member_of[unit->items[i]]++)
                packer->group[count++] = unit->items[i];
    memset(packer->member_of, 0, packing->item_count * sizeof *packer->member_of);
    if (!count || !packing->fits(packing->context, packer->group, count))
        return;
    packer->count = count;
    for (size_t i = 0; i < packing->units.count; i++)
        packer->states[i].placed = true;
}

bool pack(struct packing *packing)
{
    struct packer packer = {packing,
                            ARENA_NEW(packing->memory, struct unit_state, packing->units.count),
                            ARENA_NEW(packing->memory, uint32_t, packing->item_count),
                            ARENA_NEW(packing->memory, uint32_t, packing->item_count),
                            0,
                            1};

    if (packing->memory->failed)
        return false;
    for (try_everything(&packer);; packer.number++, packer.count = 0) {
        struct item_set group;

        for (int index; (index = best_unit(&packer)) >= 0;)
            try_unit(&packer, (size_t)index);
        if (!packer.count)
            return true;
        group.count = packer.count;
        group.items = arena_copy(packing->memory, packer.group, group.count, sizeof *group.items);
        if (!group.items || !ARRAY_PUSH(packing->groups, group))
            return false;
    }
}
