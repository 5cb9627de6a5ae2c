/* Tells change from noise with Student's t. The intervals are simultaneous: the chance that any of
 * them claims a change where there is none is at most 5%, however many values are compared. */
#include "cli/diff/diff.h"
#include "lib/support/name.h"

#include <stdlib.h>
#include <string.h>

#define FALSE_CLAIMS 0.05

/* More degrees of freedom count as this many, which widens an interval by under 5%. */
enum { FREEDOM_LIMIT = 200 };

/* A row with less than this share of its scope's cost comes and goes by chance. */
#define SLIGHT_SHARE 0.01

/* The elapsed time and gated values get most of the allowance, so that they stay sharp in a report
 * with thousands of other values. */
enum family_id { FAMILY_LEADING, FAMILY_CAUSES, FAMILY_OTHERS, FAMILY_COUNT };
static const double family_shares[FAMILY_COUNT] = {2, 1, 1};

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

    freedom = freedom < FREEDOM_LIMIT ? freedom : FREEDOM_LIMIT;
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

static bool is_within(const struct entry *entry, double low, double high)
{
    double a = entry->sides[SIDE_A].cell.value, b = entry->sides[SIDE_B].cell.value;

    return fmin(a, b) >= low && fmax(a, b) <= high;
}

double diff_lowest(const struct entry *entry)
{
    double low = entry->change - entry->margin, floor = -entry->sides[SIDE_A].cell.value;

    return is_within(entry, 0, INFINITY) && low < floor ? floor + 0 : low;
}

double diff_highest(const struct entry *entry)
{
    double high = entry->change + entry->margin, ceiling = 100 - entry->sides[SIDE_A].cell.value;
    bool is_share = strcmp(or_empty(entry->sides[SIDE_A].unit), "%") == 0;

    return is_share && is_within(entry, 0, 100) && high > ceiling ? ceiling : high;
}

static void compare(struct entry *entry)
{
    const struct measurement *a = &entry->sides[SIDE_A], *b = &entry->sides[SIDE_B];

    entry->margin = NAN;
    entry->change = 0;
    if (!a->present || !b->present) {
        entry->verdict = a->present ? VERDICT_REMOVED : VERDICT_ADDED;
        return;
    }
    if (!diff_is_trusted(&a->cell) || !diff_is_trusted(&b->cell) ||
        !isfinite(b->cell.value - a->cell.value) ||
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
    if (entry->pairs)
        return diff_is_compared(entry) && entry->freedom;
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

/* Samples come at a steady rate, so a few runs can have just as many. Each run still rounds a time
 * up or down to whole samples. */
static void find_error(struct entry *entry)
{
    uint64_t runs = entry->sides[SIDE_A].runs + entry->sides[SIDE_B].runs;
    double step = entry->step;

    if (!entry->pairs) {
        entry->error = standard_error(entry);
        entry->freedom = runs - 2 < FREEDOM_LIMIT ? (unsigned)runs - 2 : FREEDOM_LIMIT;
    } else if (entry->kind == PMUX_COLUMN_COUNTER && entry->sides[SIDE_A].cell.count) {
        step = fmax(step, 1);
    }
    entry->error = fmax(entry->error, step * sqrt(4.0 / 6 / (double)runs));
}

static void test(struct entry *entry, struct family *family)
{
    unsigned freedom;

    find_error(entry);
    freedom = entry->freedom < FREEDOM_LIMIT ? entry->freedom : FREEDOM_LIMIT;
    if (family->limits[freedom] == 0)
        family->limits[freedom] = student_limit(freedom, family->tails);
    entry->margin = family->limits[freedom] * entry->error;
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

static enum family_id family_of(const struct entry *entry)
{
    if (entry->gated || entry->is_elapsed)
        return FAMILY_LEADING;
    return entry->may_explain ? FAMILY_CAUSES : FAMILY_OTHERS;
}

/* A cause is its entry's twin, so the two are one test. */
static void test_all(struct comparison *comparison)
{
    struct family families[FAMILY_COUNT] = {0};
    double shares = 0;

    FOR_EACH (entry, comparison->entries) {
        compare(entry);
        if (family_of(entry) != FAMILY_CAUSES && !entry->is_node)
            families[family_of(entry)].size += is_repeated(entry);
    }
    FOR_EACH (cause, comparison->causes) {
        compare(cause);
        families[FAMILY_CAUSES].size += is_repeated(cause);
    }
    for (enum family_id i = 0; i < FAMILY_COUNT; i++)
        shares += families[i].size ? family_shares[i] : 0;
    for (enum family_id i = 0; i < FAMILY_COUNT; i++)
        if (families[i].size)
            families[i].tails = FALSE_CLAIMS * family_shares[i] / shares / (double)families[i].size;
    FOR_EACH (entry, comparison->entries)
        if (is_repeated(entry) && !entry->is_node)
            test(entry, &families[family_of(entry)]);
    FOR_EACH (cause, comparison->causes)
        if (is_repeated(cause))
            test(cause, &families[FAMILY_CAUSES]);
}

struct row_rank {
    size_t scope; /* scopes are numbered in order of appearance */
    double cost;  /* of both sides */
    double weight;
    enum verdict as_cause;
};

/* A row that only one side has may be one run's accident. Its cause has been tested against 0. */
static bool is_accident(const struct entry *entry, const struct row_rank *rank)
{
    if (entry->verdict != VERDICT_ADDED && entry->verdict != VERDICT_REMOVED)
        return false;
    if (entry->pairs && entry->pairs->weights.count > 1 && rank->cost > 0)
        return rank->as_cause < VERDICT_HIGHER;
    return rank->as_cause == VERDICT_NOISE;
}

/* A row weighs as much as its cost has changed. */
static void rank_rows(struct comparison *comparison, struct row_rank *ranks)
{
    const char *scopes[SCOPE_COUNT * SCOPE_COUNT] = {0}; /* interned */
    double costs[COUNT_OF(scopes)] = {0};

    FOR_EACH (entry, comparison->entries) {
        double a = entry->sides[SIDE_A].cell.value, b = entry->sides[SIDE_B].cell.value;
        struct row_rank *rank = &ranks[entry->row];
        size_t scope = 0;

        while (scope + 1 < COUNT_OF(scopes) && scopes[scope] && scopes[scope] != entry->scope)
            scope++;
        scopes[scope] = entry->scope;
        rank->scope = scope;
        if (entry->is_cost) {
            rank->weight += fabs(b - a);
            rank->cost += a + b;
            costs[scope] += a + b;
        }
    }
    FOR_EACH (cause, comparison->causes)
        ranks[cause->row].as_cause = cause->verdict;
    FOR_EACH (entry, comparison->entries) {
        const struct row_rank *rank = &ranks[entry->row];

        entry->is_slight =
            rank->cost < SLIGHT_SHARE * costs[rank->scope] || is_accident(entry, rank);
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
    if (a->is_elapsed != b->is_elapsed)
        return a->is_elapsed ? -1 : 1;
    return (a > b) - (a < b);
}

static bool sort_entries(struct comparison *comparison)
{
    struct row_rank *ranks;

    comparison->order.count = 0;
    if (!ARRAY_RESERVE(comparison->order, comparison->entries.count) ||
        !(ranks = calloc(comparison->rows.entries.count, sizeof *ranks)))
        return false;
    FOR_EACH (entry, comparison->entries)
        if (diff_is_reported(entry))
            comparison->order.items[comparison->order.count++] = entry;
    rank_rows(comparison, ranks);
    qsort_r(comparison->order.items, comparison->order.count, sizeof *comparison->order.items,
            compare_order, ranks);
    free(ranks);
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
