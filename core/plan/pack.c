#include "core/plan/pack.h"

#include "lib/support/map.h"

#include <stdlib.h>
#include <string.h>

struct unit_state {
    bool placed;
    uint32_t refused_by; /* the latest group that it does not fit, from 1 */
};

struct candidate {
    double score;
    size_t unit;
};

struct packer {
    struct packing *packing;
    struct unit_state *states;
    struct candidate *candidates; /* with room for every unit */
    uint32_t *member_of;          /* by item: the latest group that has it, from 1 */
    uint32_t *group;              /* the items of the group being filled, with room for all */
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

static int best_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;

    if (a->score != b->score)
        return a->score < b->score ? 1 : -1;
    return a->unit < b->unit ? -1 : 1;
}

/* Adds the unit that fits and shares most with the group for what it adds; of equals the largest,
 * since small ones fit in anywhere later. Units that the group already holds are placed on the way.
 * False if none is left that fits. */
static bool grow(struct packer *packer)
{
    const struct packing *packing = packer->packing;
    size_t count = 0;

    for (size_t i = 0; i < packing->units.count; i++) {
        const struct item_set *unit = &packing->units.items[i];
        struct unit_state *state = &packer->states[i];
        uint32_t added;

        if (state->placed || state->refused_by == packer->number)
            continue;
        if (!packer->count && i < packing->leading)
            return try_unit(packer, i);
        if ((added = new_items(packer, unit)))
            packer->candidates[count++] =
                (struct candidate){(double)unit->count / added + unit->count / 4.0, i};
        else
            state->placed = true;
    }
    qsort(packer->candidates, count, sizeof *packer->candidates, best_first);
    for (size_t i = 0; i < count; i++)
        if (try_unit(packer, packer->candidates[i].unit))
            return true;
    return false;
}

/* Many metrics have the same inputs. Leading units keep their places. */
static bool drop_repeats(struct packing *packing)
{
    struct map seen = {0};
    size_t kept = 0;
    int index = 0;

    for (size_t i = 0; i < packing->units.count && index >= 0; i++) {
        struct item_set unit = packing->units.items[i];
        size_t known = seen.entries.count;

        index = map_add(&seen, unit.items, unit.count * sizeof *unit.items);
        if (i < packing->leading || seen.entries.count > known)
            packing->units.items[kept++] = unit;
    }
    packing->units.count = kept;
    map_free(&seen);
    return index >= 0;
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
                            ARENA_NEW(packing->memory, struct candidate, packing->units.count),
                            ARENA_NEW(packing->memory, uint32_t, packing->item_count),
                            ARENA_NEW(packing->memory, uint32_t, packing->item_count),
                            0,
                            1};

    if (packing->memory->failed || !drop_repeats(packing))
        return false;
    for (try_everything(&packer);; packer.number++, packer.count = 0) {
        struct item_set group;

        while (grow(&packer))
            ;
        if (!packer.count)
            return true;
        group.count = packer.count;
        group.items = arena_copy(packing->memory, packer.group, group.count, sizeof *group.items);
        if (!group.items || !ARRAY_PUSH(packing->groups, group))
            return false;
    }
}
