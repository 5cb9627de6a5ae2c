#include "core/analysis/activity.h"

#include <stdlib.h>

struct run_activity *activity_run(struct activity *activity, uint32_t number)
{
    struct manifest *manifest = activity->sums->manifest;
    struct subject *subject;
    struct tally *total;

    for (size_t i = activity->runs.count; i-- > activity->ended;)
        if (activity->runs.items[i].total->run == number)
            return &activity->runs.items[i];
    if (!(subject = places_subject(activity->sums, SCOPE_TOTAL)))
        return NULL;
    total = scope_tally(&activity->sums->scopes[SCOPE_TOTAL], subject, manifest->part, number);
    if (!total || !ARRAY_PUSH(activity->runs,
                              (struct run_activity){.total = total, .extent = {UINT64_MAX, 0}})) {
        manifest_no_memory(manifest);
        return NULL;
    }
    return &activity->runs.items[activity->runs.count - 1];
}

static bool is_timed(const struct pmux_record *record)
{
    return record->end_ns && record->end_ns >= record->begin_ns;
}

static void extend(struct run_activity *run, const struct pmux_record *record)
{
    run->has_timeline |= record->begin_ns != 0;
    run->extent.begin_ns = earlier_of(run->extent.begin_ns, record->begin_ns);
    run->extent.end_ns = later_of(run->extent.end_ns, record->end_ns);
}

static struct periods *periods_of(struct run_activity *run, const struct pmux_record *record)
{
    if (record->kind == PMUX_RECORD_COPY)
        return &run->copying;
    return record->flags & PMUX_DISPATCH_COMMUNICATES ? &run->communicating : &run->computing;
}

int activity_take_work(struct activity *activity, const struct pmux_record *record,
                       struct launched **launched)
{
    struct manifest *manifest = activity->sums->manifest;
    struct run_activity *run = activity_run(activity, record->run);

    *launched = NULL;
    if (!run)
        return -ENOMEM;
    if (!is_timed(record)) {
        run->untimed = true;
        return 0;
    }
    run->disturbed |= (record->flags & PMUX_DISPATCH_DISTURBED) != 0;
    if (record->begin_ns) {
        extend(run, record);
        if (!periods_add(periods_of(run, record),
                         (struct period){record->begin_ns, record->end_ns}))
            return manifest_no_memory(manifest);
    } else {
        run->has_durations = true;
    }
    if (!record->launch_ns && !(manifest->request.by & BY_OPERATOR))
        return 0;
    if (manifest->states_start)
        run->start_ns = manifest->start_ns;
    *launched = host_log_add_launch(&run->log, record);
    return *launched ? 0 : manifest_no_memory(manifest);
}

static int take_span(struct activity *activity, struct run_activity *run,
                     const struct pmux_record *span)
{
    int name = operators_find(&activity->operators, or_empty(span->name));

    if (name < 0)
        return name;
    if (!(span->flags & PMUX_SPAN_ANNOTATES))
        extend(run, span);
    return host_log_add_range(&run->log, span, (uint32_t)name)
               ? 0
               : manifest_no_memory(activity->sums->manifest);
}

int activity_take_other(struct activity *activity, const struct pmux_record *record)
{
    struct run_activity *run = activity_run(activity, record->run);

    if (!run)
        return -ENOMEM;
    if (record->kind == PMUX_RECORD_MEMORY) {
        run->has_memory = true;
        run->memory_peak = later_of(run->memory_peak, record->bytes);
        return 0;
    }
    if (!is_timed(record))
        return 0;
    if (record->flags & PMUX_SPAN_BOUNDS) {
        run->bounds = (struct period){record->begin_ns, record->end_ns};
        return 1;
    }
    if (record->kind == PMUX_RECORD_SPAN)
        return take_span(activity, run, record);
    return host_log_add_call(&run->log, record) ? 0 : manifest_no_memory(activity->sums->manifest);
}

uint64_t activity_row_time(const struct activity *activity, const struct run_activity *run)
{
    size_t series = (size_t)derived_series(activity->sums->manifest, HOST_DEVICE, DERIVED_DURATION);

    return series < run->total->amounts.count ? (uint64_t)run->total->amounts.items[series].sum : 0;
}

/* The time that is divided. A trace without rows lasts from its first record to its last. */
static struct period whole_of(const struct activity *activity, const struct run_activity *run)
{
    uint64_t row_ns = activity_row_time(activity, run);
    struct period whole = run->extent;

    if (row_ns > whole.end_ns - whole.begin_ns && run->start_ns <= whole.begin_ns &&
        run->start_ns + row_ns >= whole.end_ns)
        return (struct period){run->start_ns, run->start_ns + row_ns};
    return whole;
}

static bool keep_within_bounds(struct run_activity *run)
{
    if (!run->is_windowed) {
        run->is_windowed = true;
        return periods_add(&run->window, run->bounds);
    }
    periods_clip(&run->window, run->bounds);
    return true;
}

/* By now `computing` has all the work. */
static void measure_start_up(struct run_activity *run, uint64_t begin_ns)
{
    uint64_t first_ns = run->computing.items[0].begin_ns;

    if (first_ns <= later_of(begin_ns, run->start_ns))
        return;
    run->start_up_ns = first_ns - begin_ns;
    run->first_work_ns = first_ns - run->start_ns;
}

static int measure(struct activity *activity, struct run_activity *run)
{
    struct period whole = whole_of(activity, run);
    const struct periods all = {.items = &whole, .count = run->extent.end_ns != 0};
    const struct periods *bounds = run->is_windowed ? &run->window : &all;

    periods_settle(&run->computing);
    periods_settle(&run->communicating);
    periods_settle(&run->copying);
    run->elapsed_ns = periods_length_in(bounds, bounds);
    run->computation_ns = periods_length_in(&run->computing, bounds);
    run->communication_ns = periods_length_in(&run->communicating, bounds);
    if (!periods_unite(&run->computing, &run->communicating))
        return manifest_no_memory(activity->sums->manifest);
    run->kernel_ns =
        run->communicating.count ? periods_length_in(&run->computing, bounds) : run->computation_ns;
    if (!periods_unite(&run->computing, &run->copying))
        return manifest_no_memory(activity->sums->manifest);
    run->busy_ns = run->copying.count ? periods_length_in(&run->computing, bounds) : run->kernel_ns;
    if (run->computing.count && bounds->count && run->start_ns)
        measure_start_up(run, bounds->items[0].begin_ns);
    if (!run->log.launches.count)
        return 0;
    host_log_settle(&run->log);
    run->knows_causes = run->log.has_launch_times;
    if (run->knows_causes)
        run->idle = idle_divide(&run->log, &run->computing, bounds, &activity->operators);
    return operators_end_run(&activity->operators, &run->log, run->total->run);
}

static void forget_records(struct run_activity *run)
{
    struct periods *sets[] = {&run->computing, &run->communicating, &run->copying, &run->window};

    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        free(sets[i]->items);
        *sets[i] = (struct periods){0};
    }
    host_log_free(&run->log);
}

int activity_end_part(struct activity *activity)
{
    int rc = 0;

    for (; activity->ended < activity->runs.count && rc == 0; activity->ended++) {
        struct run_activity *run = &activity->runs.items[activity->ended];

        if (run->bounds.end_ns && !keep_within_bounds(run))
            return manifest_no_memory(activity->sums->manifest);
        rc = measure(activity, run);
        forget_records(run);
    }
    return rc;
}

void activity_free(struct activity *activity)
{
    FOR_EACH (run, activity->runs)
        forget_records(run);
    free(activity->runs.items);
    operators_free(&activity->operators);
    free(activity->peers.items);
    copies_free(&activity->copies);
}
