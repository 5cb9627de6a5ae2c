/* Splits elapsed time by what accelerators did in it. Overlapping work counts once. */
#include "core/analysis/state.h"

#include <stdlib.h>

static struct activity *find_activity(struct analysis *analysis, uint32_t run)
{
    struct scope *scope = &analysis->scopes[SCOPE_TOTAL];
    struct subject *subject;
    struct tally *total;

    for (size_t i = analysis->activities.count; i--;) {
        struct activity *activity = &analysis->activities.items[i];

        if (activity->total->part != analysis->part)
            break;
        if (activity->total->run == run)
            return activity;
    }
    if (!(subject = scope_subject(scope, &(uint64_t){0}, sizeof(uint64_t))))
        return NULL;
    subject->label.id = "";
    total = scope_tally(scope, subject, analysis->part, run);
    if (!total || !ARRAY_PUSH(analysis->activities,
                              (struct activity){.total = total, .extent = {UINT64_MAX, 0}}))
        return NULL;
    return &analysis->activities.items[analysis->activities.count - 1];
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

int activity_take(struct analysis *analysis, const struct pmux_record *record)
{
    struct activity *activity = find_activity(analysis, record->run);
    struct period period = {record->begin_ns, record->end_ns};

    if (!activity)
        return analysis_out_of_memory(analysis);
    if (!period.end_ns || period.end_ns < period.begin_ns) {
        activity->untimed |= record->kind != PMUX_RECORD_SPAN;
        return 0;
    }
    activity->has_timeline |= period.begin_ns != 0;
    if (period.begin_ns < activity->extent.begin_ns)
        activity->extent.begin_ns = period.begin_ns;
    if (period.end_ns > activity->extent.end_ns)
        activity->extent.end_ns = period.end_ns;
    if (record->kind == PMUX_RECORD_SPAN ||
        add_period(record->kind == PMUX_RECORD_COPY ? &activity->copying : &activity->computing,
                   period))
        return 0;
    return analysis_out_of_memory(analysis);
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

static bool set(struct analysis *analysis, struct tally *tally, enum derived which, uint64_t count,
                quality word)
{
    int series = derived_series(analysis, HOST_DEVICE, which);
    struct addend addend =
        addend_of_count(series, analysis->table.series.items[series].kind, count);

    addend.quality = word;
    return amounts_set(&tally->amounts, addend);
}

static const struct amount *find_amount(const struct analysis *analysis, const struct tally *tally,
                                        enum derived which)
{
    size_t series = (size_t)derived_series(analysis, HOST_DEVICE, which);
    const struct amount *amount =
        series < tally->amounts.count ? &tally->amounts.items[series] : NULL;

    return amount && (amount->slices || amount->lack) ? amount : NULL;
}

/* Most tools record copies only when they are asked to. */
static quality doubt_of_copies(struct analysis *analysis, quality status)
{
    return analysis->was_live || analysis->has_copies
               ? QUALITY_MEASURED
               : status | reason_of(&analysis->reasons,
                                    "the capture has no copies, which may not have been traced");
}

/* A trace without rows lasts from its first record to its last. */
static bool split(struct analysis *analysis, struct activity *activity)
{
    const struct amount *duration = find_amount(analysis, activity->total, DERIVED_DURATION);
    uint64_t computing_ns = covered_ns(&activity->computing, &(struct periods){0});
    uint64_t busy_ns = covered_ns(&activity->computing, &activity->copying), elapsed_ns = 0;
    quality word = analysis->lost_records ? QUALITY_ESTIMATED | REASON_LOST : QUALITY_MEASURED;

    activity->without_rows |= !duration;
    if (!activity->without_rows)
        elapsed_ns = (uint64_t)duration->sum;
    else if (activity->has_timeline)
        elapsed_ns = activity->extent.end_ns - activity->extent.begin_ns;
    if (activity->untimed || !elapsed_ns || (activity->extent.end_ns && !activity->has_timeline))
        word = QUALITY_FAILED |
               reason_of(&analysis->reasons, "the records do not all say when they ran");
    else if (busy_ns > elapsed_ns)
        word = QUALITY_SUSPECT |
               reason_of(&analysis->reasons, "the records last longer than the measurement");
    return (!activity->without_rows || !elapsed_ns ||
            set(analysis, activity->total, DERIVED_DURATION, elapsed_ns, QUALITY_MEASURED)) &&
           set(analysis, activity->total, DERIVED_COMPUTE_NS, computing_ns, word) &&
           set(analysis, activity->total, DERIVED_COPY_NS, busy_ns - computing_ns,
               quality_worst(word, doubt_of_copies(analysis, QUALITY_FAILED))) &&
           set(analysis, activity->total, DERIVED_IDLE_NS,
               busy_ns < elapsed_ns ? elapsed_ns - busy_ns : 0,
               quality_worst(word, doubt_of_copies(analysis, QUALITY_ESTIMATED)));
}

static bool complete_counts(struct analysis *analysis, struct tally *tally)
{
    bool complete = true;

    for (enum derived which = DERIVED_DISPATCHES; which <= DERIVED_COPY_BYTES; which++) {
        size_t series = (size_t)derived_series(analysis, HOST_DEVICE, which);

        if (!find_amount(analysis, tally, which))
            complete &= set(analysis, tally, which, 0,
                            which < DERIVED_COPIES ? QUALITY_MEASURED
                                                   : doubt_of_copies(analysis, QUALITY_FAILED));
        if (complete && analysis->lost_records)
            tally->amounts.items[series].worst = QUALITY_ESTIMATED | REASON_LOST;
    }
    return complete;
}

int activity_settle(struct analysis *analysis)
{
    bool complete = true;

    if (!analysis->has_accelerator)
        return 0;
    FOR_EACH (subject, analysis->scopes[SCOPE_TOTAL].subjects)
        for (struct tally *tally = subject->newest; tally; tally = tally->earlier) {
            complete &= complete_counts(analysis, tally) &&
                        (!find_amount(analysis, tally, DERIVED_DURATION) ||
                         split(analysis, &(struct activity){.total = tally}));
        }
    FOR_EACH (activity, analysis->activities)
        complete &= split(analysis, activity);
    FOR_EACH (subject, analysis->scopes[SCOPE_REGION].subjects)
        for (struct tally *tally = subject->newest; tally; tally = tally->earlier)
            complete &= complete_counts(analysis, tally);
    return complete ? 0 : analysis_out_of_memory(analysis);
}
