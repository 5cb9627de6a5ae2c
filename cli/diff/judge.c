/* Tells change from noise with Student's t. The intervals are simultaneous: the chance that any of
 * them claims a change where there is none is at most 5%, however many values are compared. */
#include "cli/diff/diff.h"
#include "lib/support/name.h"

#include <stdlib.h>
#include <string.h>

#define FALSE_CLAIMS 0.05

/* More degrees of freedom count as this many, which widens an interval by under 5%. */
enum { FREEDOM_LIMIT = 200 };

/* Values that share one part of FALSE_CLAIMS. */
struct family {
    size_t size;
    double tails;
    double limits[FREEDOM_LIMIT + 1]; /* 0 until needed */
};

/* The probability of |t| < sqrt(freedom) * tan(angle): Abramowitz and Stegun, 26.7.3 and 26.7.4. */
static double student_center(unsigned freedom, double angle)
{
    double cosine = cos(angle), term = freedom % 2 ? cosine : 1, sum = 0;

    for (unsigned power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double student_limit(unsigned freedom, double tails)
{
    double low = 0, high = M_PI_2;

    for (int i = 0; i < 60; i++) {
        double middle = (low + high) / 2;

        *(1 - student_center(freedom, middle) > tails ? &low : &high) = middle;
    }
    return sqrt(freedom) * tan(high);
}

double diff_percent(const struct entry *entry, double change)
{
    return change == 0 ? 0 : change * 100 / fabs(entry->sides[SIDE_A].cell.value);
}

static bool is_trusted(const struct measurement *side)
{
    return side->cell.status == PMUX_MEASURED || side->cell.status == PMUX_ESTIMATED;
}

static void compare(struct entry *entry)
{
    const struct measurement *a = &entry->sides[SIDE_A], *b = &entry->sides[SIDE_B];

    entry->margin = NAN;
    if (!a->present || !b->present) {
        entry->verdict = a->present ? VERDICT_REMOVED : VERDICT_ADDED;
        return;
    }
    if (!is_trusted(a) || !is_trusted(b) || !isfinite(b->cell.value - a->cell.value) ||
        (*a->unit && *b->unit && strcmp(a->unit, b->unit) != 0)) {
        entry->verdict = VERDICT_UNAVAILABLE;
        return;
    }
    if (!(a->cell.flags & b->cell.flags & PMUX_CELL_WHOLE))
        entry->change = b->cell.value - a->cell.value;
    else if (b->cell.count >= a->cell.count)
        entry->change = (double)(b->cell.count - a->cell.count);
    else
        entry->change = -(double)(a->cell.count - b->cell.count);
    /* Sums in another order differ in their last bits. */
    if (!(a->cell.flags & b->cell.flags & PMUX_CELL_WHOLE) &&
        fabs(entry->change) < 1e-12 * fabs(a->cell.value))
        entry->change = 0;
    entry->verdict = entry->change == 0 ? VERDICT_SAME : VERDICT_UNTESTED;
}

static bool is_repeated(const struct entry *entry)
{
    return diff_is_compared(entry) && entry->sides[SIDE_A].runs + entry->sides[SIDE_B].runs > 2;
}

/* A count that was the same in a few runs may yet be one more in the next, so it has at least the
 * variance of rounding. */
static double variance_of(const struct entry *entry, enum side side)
{
    const struct measurement *own = &entry->sides[side];
    double sum = own->cell.value * (double)own->runs;
    bool counted = entry->kind == PMUX_COLUMN_COUNTER && fabs(sum - round(sum)) < 1e-6;

    return own->runs < 2 ? 0 : fmax(own->deviation * own->deviation, counted ? 1.0 / 12 : 0);
}

/* The pooled variance is exact where nothing has changed. Where the side with fewer runs is the
 * noisier one, the sides' own variances give more, and are taken. */
static double standard_error(const struct entry *entry)
{
    double a = (double)entry->sides[SIDE_A].runs, b = (double)entry->sides[SIDE_B].runs;
    double of_a = variance_of(entry, SIDE_A), of_b = variance_of(entry, SIDE_B);
    double pooled = ((a - 1) * of_a + (b - 1) * of_b) / (a + b - 2);

    return sqrt(fmax(pooled / a + pooled / b, of_a / a + of_b / b));
}

static void test(struct entry *entry, struct family *family)
{
    uint64_t freedom = entry->sides[SIDE_A].runs + entry->sides[SIDE_B].runs - 2;

    freedom = freedom < FREEDOM_LIMIT ? freedom : FREEDOM_LIMIT;
    if (family->limits[freedom] == 0)
        family->limits[freedom] = student_limit((unsigned)freedom, family->tails);
    entry->margin = family->limits[freedom] * standard_error(entry);
    if (fabs(entry->change) > entry->margin)
        entry->verdict = entry->change > 0 ? VERDICT_HIGHER : VERDICT_LOWER;
    else if (entry->change != 0)
        entry->verdict = VERDICT_NOISE;
    else if (entry->sides[SIDE_A].deviation == 0 && entry->sides[SIDE_B].deviation == 0)
        entry->margin = 0;
}

static bool is_input(const struct entry *metric, const struct entry *counter)
{
    char name[NAME_LIMIT + 1];

    for (const char *at = metric->inputs, *end; (end = strchr(at, '\n')); at = end + 1) {
        snprintf(name, sizeof name, "%.*s", (int)(end - at), at);
        if (counter->kind == PMUX_COLUMN_COUNTER && name_equal(name, counter->name))
            return true;
    }
    return false;
}

/* A metric that never varied has no interval of its own. Where its inputs moved only within their
 * noise, so did it. */
static void follow_inputs(struct entry *metric, const struct entry *const *row, size_t count)
{
    bool noise = false;

    for (size_t i = 0; i < count; i++) {
        if (!is_input(metric, row[i]))
            continue;
        if (row[i]->verdict >= VERDICT_HIGHER)
            return;
        noise |= row[i]->verdict == VERDICT_NOISE;
    }
    if (noise) {
        metric->verdict = VERDICT_NOISE;
        metric->margin = NAN;
    }
}

/* Gated values get half of the allowance to themselves, so that a gate stays sharp in a report
 * with thousands of other values. */
static void test_all(struct comparison *comparison)
{
    struct family families[2] = {0};

    FOR_EACH (entry, comparison->entries) {
        compare(entry);
        families[entry->gated].size += is_repeated(entry);
    }
    for (size_t i = 0; i < 2; i++)
        if (families[i].size)
            families[i].tails =
                FALSE_CLAIMS / (families[!i].size ? 2 : 1) / (double)families[i].size;
    FOR_EACH (entry, comparison->entries)
        if (is_repeated(entry))
            test(entry, &families[entry->gated]);
}

struct row_rank {
    size_t scope; /* scopes are numbered in order of appearance */
    double weight;
    bool weighed;
};

/* A row weighs as much as its time, or else its samples or first count, has changed. */
static void rank_rows(const struct comparison *comparison, struct row_rank *ranks)
{
    const char *scopes[16] = {0}; /* interned */

    FOR_EACH (entry, comparison->entries) {
        struct row_rank *rank = &ranks[entry->row];
        bool leading = strcmp(entry->name, "total_ns") == 0 || strcmp(entry->name, "samples") == 0;
        size_t scope = 0;

        while (scope + 1 < COUNT_OF(scopes) && scopes[scope] && scopes[scope] != entry->scope)
            scope++;
        scopes[scope] = entry->scope;
        rank->scope = scope;
        if (leading || (!rank->weighed && entry->kind == PMUX_COLUMN_COUNTER && !entry->minor)) {
            rank->weight = fabs(entry->sides[SIDE_B].cell.value - entry->sides[SIDE_A].cell.value);
            rank->weighed = true;
        }
    }
}

static int compare_order(const void *left, const void *right, void *context)
{
    const struct entry *a = *(const struct entry *const *)left;
    const struct entry *b = *(const struct entry *const *)right;
    const struct row_rank *ranks = context, *of_a = &ranks[a->row], *of_b = &ranks[b->row];

    if (of_a->scope != of_b->scope)
        return of_a->scope < of_b->scope ? -1 : 1;
    if (of_a->weight != of_b->weight)
        return of_a->weight > of_b->weight ? -1 : 1;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a > b) - (a < b);
}

static bool sort_entries(struct comparison *comparison)
{
    struct row_rank *ranks =
        ARENA_NEW(&comparison->memory, struct row_rank, comparison->rows.entries.count);

    if (!ranks || !ARRAY_RESERVE(comparison->order, comparison->entries.count))
        return false;
    FOR_EACH (entry, comparison->entries)
        comparison->order.items[comparison->order.count++] = entry;
    rank_rows(comparison, ranks);
    qsort_r(comparison->order.items, comparison->order.count, sizeof *comparison->order.items,
            compare_order, ranks);
    return true;
}

/* Settles the metrics of each row, and drops the rows past --top from `order`. */
static void finish_rows(struct comparison *comparison)
{
    const struct entry **order = comparison->order.items;
    const char *scope = NULL;
    size_t kept = 0, rows = 0;

    for (size_t first = 0, end = 0; first < comparison->order.count; first = end) {
        while (end < comparison->order.count && order[end]->row == order[first]->row)
            end++;
        for (size_t i = first; i < end; i++)
            if (order[i]->verdict >= VERDICT_HIGHER &&
                order[i]->margin < 1e-9 * fabs(order[i]->change))
                follow_inputs(&comparison->entries.items[order[i] - comparison->entries.items],
                              order + first, end - first);
        rows = order[first]->scope == scope ? rows + 1 : 1;
        scope = order[first]->scope;
        if (!comparison->top || rows <= comparison->top) {
            memmove(order + kept, order + first, (end - first) * sizeof *order);
            kept += end - first;
        }
    }
    comparison->order.count = kept;
}

void diff_judge(struct comparison *comparison)
{
    if (!comparison->entries.count)
        return;
    test_all(comparison);
    if (sort_entries(comparison))
        finish_rows(comparison);
    else
        comparison->memory.failed = true;
}
