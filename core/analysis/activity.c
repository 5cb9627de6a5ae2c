#include "core/analysis/activity.h"

#include <stdlib.h>

static struct run_activity *find_run(struct activity *activity, uint32_t number)
{
    struct scope *scope = &activity->sums->scopes[SCOPE_TOTAL];
    struct subject *subject;
    struct tally *total;

    for (size_t i = activity->runs.count; i--;) {
        struct run_activity *run = &activity->runs.items[i];

        if (run->total->part != activity->sums->manifest->part)
            break;
        if (run->total->run == number)
            return run;
    }
    if (!(subject = places_subject(activity->sums, SCOPE_TOTAL)))
        return NULL;
    total = scope_tally(scope, subject, activity->sums->manifest->part, number);
    if (!total || !ARRAY_PUSH(activity->runs,
                              (struct run_activity){.total = total, .extent = {UINT64_MAX, 0}}))
        return NULL;
    return &activity->runs.items[activity->runs.count - 1];
}

static bool add_period(struct periods *periods, struct period period)
{
    struct period *last = periods->count ? &periods->items[periods->count - 1] : NULL;

    if (last && period.begin_ns >= last->begin_ns && period.begin_ns <= last->end_ns) {
        last->end_ns = period.end_ns > last->end_ns ? period.end_ns : last->end_ns;
        return true;
    }
    periods->unsorted |= last && period.begin_ns < last->begin_ns;
    return ARRAY_PUSH(*periods, period);
}

int activity_take(struct activity *activity, const struct pmux_record *record)
{
    struct run_activity *run = find_run(activity, record->run);
    struct period period = {record->begin_ns, record->end_ns};

    if (!run)
        return manifest_no_memory(activity->sums->manifest);
    if (!period.end_ns || period.end_ns < period.begin_ns) {
        run->untimed |= record->kind != PMUX_RECORD_SPAN;
        return 0;
    }
    run->has_timeline |= period.begin_ns != 0;
    if (period.begin_ns < run->extent.begin_ns)
        run->extent.begin_ns = period.begin_ns;
    if (period.end_ns > run->extent.end_ns)
        run->extent.end_ns = period.end_ns;
    if (record->kind == PMUX_RECORD_SPAN ||
        add_period(record->kind == PMUX_RECORD_COPY ? &run->copying : &run->computing, period))
        return 0;
    return manifest_no_memory(activity->sums->manifest);
}

static int by_beginning(const void *left, const void *right)
{
    const struct period *a = left, *b = right;

    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

/* The time that is in some period of either list. */
static uint64_t covered_ns(struct periods *a, struct periods *b)
{
    struct periods *lists[] = {a, b};
    uint64_t total = 0, reached = 0;

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (lists[i]->unsorted)
            qsort(lists[i]->items, lists[i]->count, sizeof *lists[i]->items, by_beginning);
        lists[i]->unsorted = false;
    }
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool from_a =
            j == b->count || (i < a->count && by_beginning(&a->items[i], &b->items[j]) < 0);
        struct period period = from_a ? a->items[i++] : b->items[j++];

        if (period.end_ns > reached) {
            total += period.end_ns - (period.begin_ns > reached ? period.begin_ns : reached);
            reached = period.end_ns;
        }
    }
    return total;
}

static bool set(struct activity *activity, struct tally *tally, enum derived which, uint64_t count,
                quality word)
{
    int series = derived_series(activity->sums->manifest, HOST_DEVICE, which);
    struct addend addend =
        addend_of_count(series, activity->sums->manifest->table.series.items[series].kind, count);

    addend.quality = word;
    return amounts_set(&tally->amounts, addend);
}

static const struct amount *find_amount(const struct activity *activity, const struct tally *tally,
                                        enum derived which)
{
    size_t series = (size_t)derived_series(activity->sums->manifest, HOST_DEVICE, which);
    const struct amount *amount =
        series < tally->amounts.count ? &tally->amounts.items[series] : NULL;

    return amount && (amount->slices || amount->lack) ? amount : NULL;
}

/* Most tools record copies only when they are asked to. */
static quality doubt_of_copies(struct activity *activity, quality status)
{
    return activity->sums->manifest->was_live || activity->has_copies
               ? QUALITY_MEASURED
               : status | reason_of(&activity->sums->manifest->reasons,
                                    "the capture has no copies, which may not have been traced");
}

/* A trace without rows lasts from its first record to its last. */
static bool split(struct activity *activity, struct run_activity *run)
{
    const struct amount *duration = find_amount(activity, run->total, DERIVED_DURATION);
    uint64_t computing_ns = covered_ns(&run->computing, &(struct periods){0});
    uint64_t busy_ns = covered_ns(&run->computing, &run->copying), elapsed_ns = 0;
    quality word =
        activity->sums->lost_records ? QUALITY_ESTIMATED | REASON_LOST : QUALITY_MEASURED;

    run->without_rows |= !duration;
    if (!run->without_rows)
        elapsed_ns = (uint64_t)duration->sum;
    else if (run->has_timeline)
        elapsed_ns = run->extent.end_ns - run->extent.begin_ns;
    if (run->untimed || !elapsed_ns || (run->extent.end_ns && !run->has_timeline))
        word = QUALITY_FAILED | reason_of(&activity->sums->manifest->reasons,
                                          "the records do not all say when they ran");
    else if (busy_ns > elapsed_ns)
        word = QUALITY_SUSPECT | reason_of(&activity->sums->manifest->reasons,
                                           "the records last longer than the measurement");
    return (!run->without_rows || !elapsed_ns ||
            set(activity, run->total, DERIVED_DURATION, elapsed_ns, QUALITY_MEASURED)) &&
           set(activity, run->total, DERIVED_COMPUTE_NS, computing_ns, word) &&
           set(activity, run->total, DERIVED_COPY_NS, busy_ns - computing_ns,
               quality_worst(word, doubt_of_copies(activity, QUALITY_FAILED))) &&
           set(activity, run->total, DERIVED_IDLE_NS,
               busy_ns < elapsed_ns ? elapsed_ns - busy_ns : 0,
               quality_worst(word, doubt_of_copies(activity, QUALITY_ESTIMATED)));
}

static bool complete_counts(struct activity *activity, struct tally *tally)
{
    bool complete = true;

    for (enum derived which = DERIVED_DISPATCHES; which <= DERIVED_COPY_BYTES; which++) {
        size_t series = (size_t)derived_series(activity->sums->manifest, HOST_DEVICE, which);

        if (!find_amount(activity, tally, which))
            complete &= set(activity, tally, which, 0,
                            which < DERIVED_COPIES ? QUALITY_MEASURED
                                                   : doubt_of_copies(activity, QUALITY_FAILED));
        if (complete && activity->sums->lost_records)
            tally->amounts.items[series].worst = QUALITY_ESTIMATED | REASON_LOST;
    }
    return complete;
}

int activity_settle(struct activity *activity)
{
    bool complete = true;

    if (!activity->has_accelerator)
        return 0;
    FOR_EACH (subject, activity->sums->scopes[SCOPE_TOTAL].subjects)
        for (struct tally *tally = subject->newest; tally; tally = tally->earlier) {
            complete &= complete_counts(activity, tally) &&
                        (!find_amount(activity, tally, DERIVED_DURATION) ||
                         split(activity, &(struct run_activity){.total = tally}));
        }
    FOR_EACH (run, activity->runs)
        complete &= split(activity, run);
    FOR_EACH (subject, activity->sums->scopes[SCOPE_REGION].subjects)
        for (struct tally *tally = subject->newest; tally; tally = tally->earlier)
            complete &= complete_counts(activity, tally);
    return complete ? 0 : manifest_no_memory(activity->sums->manifest);
}

void activity_free(struct activity *activity)
{
    FOR_EACH (run, activity->runs) {
        free(run->computing.items);
        free(run->copying.items);
    }
    free(activity->runs.items);
}
