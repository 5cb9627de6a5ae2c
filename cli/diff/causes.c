/* Finds the nodes, functions, waits, kernels and so on that account for a change in time. */
#include "cli/diff/diff.h"

#include <stdlib.h>
#include <string.h>

/* A cost is tested as a cause from this share of its scope's, and named from this share of the
 * change. A node gives way to a child that has this share of its change. */
#define LEAST_OF_SCOPE 0.005
#define LEAST_OF_CHANGE 0.1
#define MOST_OF_PARENT 0.67

enum { NAMED_PER_SCOPE = 4 };

static const char *const scopes[] = {NODE_SCOPE, "process",  "region", "operator", "kernel",
                                     "module",   "function", "line",   "wait"};

static double value_of(const struct entry *entry, enum side side)
{
    return entry->sides[side].cell.value;
}

static bool is_cost_in(const struct entry *entry, const char *scope)
{
    return entry->is_cost && strcmp(entry->scope, scope) == 0;
}

/* What a side lacks in a scope that it has measured, it spent no time on. */
static struct entry as_cause(const struct entry *entry, const struct measurement *const *examples)
{
    struct entry cause = *entry;

    cause.is_cause = true;
    cause.gated = false;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct measurement *model = entry->pairs ? &entry->sides[!side] : examples[side];

        if (!entry->sides[side].present && entry->is_sparse && model)
            cause.sides[side] = (struct measurement){.present = true,
                                                     .cell = {.status = model->cell.status},
                                                     .runs = model->runs,
                                                     .unit = model->unit};
    }
    return cause;
}

/* A side without any wait may not have recorded them, unless it was hardly ever blocked. */
static const struct measurement *lack_of_waits(const struct comparison *comparison, enum side side)
{
    const struct entry *elapsed = diff_elapsed(comparison);

    FOR_EACH (entry, comparison->entries)
        if (entry->is_node && name_equal(entry->name, "Off_CPU") &&
            diff_is_trusted(&entry->sides[side].cell) &&
            value_of(entry, side) <= LEAST_OF_CHANGE * value_of(elapsed, side))
            return &entry->sides[side];
    return NULL;
}

static void gather_scope(struct comparison *comparison, const char *scope)
{
    const struct measurement *examples[SIDE_COUNT] = {0};
    const char *name = NULL;
    double whole = 0;

    FOR_EACH (entry, comparison->entries) {
        if (!is_cost_in(entry, scope))
            continue;
        if (!name)
            name = entry->name;
        whole += value_of(entry, SIDE_A) + value_of(entry, SIDE_B);
        for (enum side side = 0; side < SIDE_COUNT; side++)
            if (!examples[side] && entry->name == name && diff_is_trusted(&entry->sides[side].cell))
                examples[side] = &entry->sides[side];
    }
    for (enum side side = 0; side < SIDE_COUNT && strcmp(scope, "wait") == 0; side++)
        if (!examples[side])
            examples[side] = lack_of_waits(comparison, side);
    FOR_EACH (entry, comparison->entries) {
        if (!is_cost_in(entry, scope))
            continue;
        entry->may_explain =
            (entry->is_node || entry->name == name) &&
            value_of(entry, SIDE_A) + value_of(entry, SIDE_B) > LEAST_OF_SCOPE * whole;
        if (entry->may_explain && !ARRAY_PUSH(comparison->causes, as_cause(entry, examples)))
            comparison->memory.failed = true;
    }
}

void causes_gather(struct comparison *comparison)
{
    comparison->causes.count = 0;
    for (size_t i = 0; i < COUNT_OF(scopes); i++)
        gather_scope(comparison, scopes[i]);
}

static int largest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;

    if (fabs(a->change) != fabs(b->change))
        return fabs(a->change) > fabs(b->change) ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static bool is_beyond_noise(const struct entry *cause)
{
    return cause->verdict == VERDICT_UNTESTED || cause->verdict >= VERDICT_HIGHER;
}

static bool has_telling_child(const struct entry *node, const struct entry *all, size_t count)
{
    for (const struct entry *child = all; child < all + count && node->is_node; child++)
        if (name_equal(child->parent, node->name) && is_beyond_noise(child) &&
            child->change / node->change >= MOST_OF_PARENT)
            return true;
    return false;
}

double causes_own_change(const struct comparison *comparison)
{
    const struct entry *elapsed = diff_elapsed(comparison);
    double change = elapsed && diff_is_compared(elapsed) ? elapsed->change : NAN;

    FOR_EACH (entry, comparison->entries)
        if (entry->is_node && name_equal(entry->name, "CPU_Starved"))
            change -= entry->change;
    return change;
}

/* What is to be accounted for. */
struct whole {
    const struct entry *elapsed; /* NULL unless both sides have one */
    double own_change;
};

/* The least change that is worth naming among these causes of one scope. */
static double least_change(const struct entry *causes, size_t count, struct whole whole)
{
    double change = causes->change, size = 0;

    for (size_t i = 0; i < count; i++)
        size += value_of(&causes[i], SIDE_A);
    if (whole.elapsed && strcmp(diff_unit(causes), "ns") == 0) {
        change = fmin(fabs(whole.elapsed->change), fabs(whole.own_change));
        size = value_of(whole.elapsed, SIDE_A);
    }
    return fmax(LEAST_OF_CHANGE * fabs(change), LEAST_OF_SCOPE * size);
}

/* Where time did change and nothing is beyond noise, a good part of that change is still a lead. */
static bool is_lead(const struct entry *cause, const struct entry *elapsed, double least)
{
    return elapsed && elapsed->verdict >= VERDICT_HIGHER && diff_is_compared(cause) &&
           cause->change * elapsed->change > 0 && fabs(cause->change) >= 2 * least;
}

static size_t choose_in_scope(struct entry *causes, size_t count, struct whole whole,
                              struct entry *chosen)
{
    size_t named = 0;
    double least;

    qsort(causes, count, sizeof *causes, largest_first);
    least = least_change(causes, count, whole);
    for (const struct entry *cause = causes; cause < causes + count; cause++)
        if (named < NAMED_PER_SCOPE && is_beyond_noise(cause) && fabs(cause->change) >= least &&
            !has_telling_child(cause, causes, count))
            chosen[named++] = *cause;
    if (!named && is_lead(causes, whole.elapsed, least))
        chosen[named++] = *causes;
    return named;
}

void causes_choose(struct comparison *comparison)
{
    struct whole whole = {diff_elapsed(comparison), causes_own_change(comparison)};
    struct entry *causes = comparison->causes.items, chosen[NAMED_PER_SCOPE];
    size_t kept = 0;

    if (isnan(whole.own_change))
        whole.elapsed = NULL;
    for (size_t first = 0, end = 0; first < comparison->causes.count; first = end) {
        size_t named;

        while (end < comparison->causes.count && causes[end].scope == causes[first].scope)
            end++;
        named = choose_in_scope(causes + first, end - first, whole, chosen);
        memcpy(causes + kept, chosen, named * sizeof *chosen);
        kept += named;
    }
    comparison->causes.count = kept;
}
