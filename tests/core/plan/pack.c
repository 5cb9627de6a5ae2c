/* Packing, on random units and random limits. A failure names its seed. */
#include "core/plan/pack.h"
#include "tests/core/support/random.h"
#include "tests/support/run.h"

#include <stdlib.h>

enum { ITEMS = 24, SEEDS = 400 };

/* As on a PMU, some items can use only a few of the counters. */
struct limits {
    unsigned counters, scarce_counters;
    uint32_t scarce_items;
};

static struct limits limits;
static struct arena memory;
static struct packing packing;

static uint32_t mask_of(const uint32_t *items, size_t count)
{
    uint32_t mask = 0;

    for (size_t i = 0; i < count; i++)
        mask |= 1u << items[i];
    return mask;
}

static bool mask_fits(uint32_t mask)
{
    return (unsigned)__builtin_popcount(mask) <= limits.counters &&
           (unsigned)__builtin_popcount(mask & limits.scarce_items) <= limits.scarce_counters;
}

static bool fits(void *context, const uint32_t *items, size_t count)
{
    (void)context;
    return mask_fits(mask_of(items, count));
}

static void reset(void)
{
    free(packing.units.items);
    free(packing.groups.items);
    arena_free(&memory);
    packing = (struct packing){.item_count = ITEMS, .fits = fits, .memory = &memory};
}

TestSuite(pack, .init = reset, .fini = reset);

static void add_unit(uint32_t mask)
{
    struct item_set unit = {ARENA_NEW(&memory, uint32_t, ITEMS), 0};

    for (uint32_t item = 0; item < ITEMS; item++)
        if (mask >> item & 1)
            unit.items[unit.count++] = item;
    if (!ARRAY_PUSH(packing.units, unit))
        abort();
}

static uint32_t group_mask(size_t index)
{
    return mask_of(packing.groups.items[index].items, packing.groups.items[index].count);
}

/* The first group that holds all of these items, or the number of groups. */
static size_t home_of(uint32_t unit)
{
    size_t index = 0;

    while (index < packing.groups.count && (group_mask(index) & unit) != unit)
        index++;
    return index;
}

static const char *fault_in(const uint32_t *units, size_t count)
{
    uint32_t wanted = 0, packed = 0;

    for (size_t i = 0; i < packing.groups.count; i++) {
        if (!mask_fits(group_mask(i)))
            return "a group does not fit";
        if ((unsigned)__builtin_popcount(group_mask(i)) != packing.groups.items[i].count)
            return "a group has an item twice";
        packed |= group_mask(i);
    }
    for (size_t i = 0; i < count; i++) {
        if (home_of(units[i]) == packing.groups.count)
            return "a unit is whole in no group";
        for (size_t earlier = 0; earlier < home_of(units[i]); earlier++)
            if (mask_fits(group_mask(earlier) | units[i]))
                return "an earlier group had room for a unit";
        wanted |= units[i];
    }
    if (packing.leading && home_of(units[0]) != 0)
        return "the leading unit is not in the first group";
    return packed == wanted ? NULL : "an item is packed that no unit has";
}

Test(pack, keeps_every_unit_whole_in_full_groups_that_fit)
{
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        uint64_t state = seed;
        uint32_t units[40] = {0};
        size_t count = 1 + random_below(&state, COUNT_OF(units));
        const char *fault;

        reset();
        limits.counters = 1 + random_below(&state, 9);
        limits.scarce_counters = 1 + random_below(&state, 3);
        limits.scarce_items = random_below(&state, 1 << ITEMS / 2);
        for (size_t i = 0; i < count; i++) {
            for (unsigned tries = 1 + random_below(&state, 5); tries--;) {
                uint32_t larger = units[i] | 1u << random_below(&state, ITEMS);

                units[i] = mask_fits(larger) ? larger : units[i];
            }
            add_unit(units[i]);
        }
        packing.leading = random_below(&state, 2);
        fault = pack(&packing) ? fault_in(units, count) : "out of memory";
        cr_assert_null(fault, "seed %u: %s", seed, fault);
    }
}

Test(pack, puts_units_that_share_items_together)
{
    limits = (struct limits){.counters = 4};
    add_unit(0x03);
    add_unit(0x30);
    add_unit(0x06);
    add_unit(0x60);
    add_unit(0x0c);
    add_unit(0xc0);
    cr_assert(pack(&packing));
    cr_assert_eq(packing.groups.count, 2);
    cr_expect_eq(group_mask(0), 0x0f);
    cr_expect_eq(group_mask(1), 0xf0);
}

Test(pack, makes_no_group_of_nothing)
{
    cr_assert(pack(&packing));
    cr_expect_eq(packing.groups.count, 0);
}
