/* Turns the measured activity into the counters of each run's total. */
#include "core/analysis/activity.h"

#include "lib/support/window.h"

#include <inttypes.h>

/* The share of idle time whose cause may be a guess while the causes count as measured, and of
 * elapsed time that must be idle, or spent on copies alone, for a remark on it. */
static const double GUESS_SLACK = 0.01, NOTABLE_SHARE = 0.1;

static bool is_declared(const struct activity *activity, enum derived which)
{
    return derived_series(activity->sums->manifest, HOST_DEVICE, which) != NO_SERIES;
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

static quality because(const struct activity *activity, quality status, const char *reason)
{
    return status | reason_of(&activity->sums->manifest->reasons, reason);
}

/* Most tools record copies only when they are asked to. */
static quality doubt_of_copies(struct activity *activity, quality status)
{
    return activity->sums->manifest->was_live || activity->has_copies
               ? QUALITY_MEASURED
               : because(activity, status,
                         "the capture has no copies, which may not have been traced");
}

static bool has_empty_window(const struct run_activity *run)
{
    return run->is_windowed && !run->elapsed_ns && !run->lacks_untimed && !run->untimed;
}

static quality judge(const struct activity *activity, const struct run_activity *run,
                     uint64_t elapsed_ns)
{
    if (has_empty_window(run))
        return because(activity, QUALITY_FAILED, "nothing of the run is in its window");
    if (run->untimed || run->lacks_untimed || !elapsed_ns ||
        (run->has_durations && !run->has_timeline))
        return because(activity, QUALITY_FAILED, "the records do not all say when they ran");
    if (run->busy_ns > elapsed_ns)
        return because(activity, QUALITY_SUSPECT, "the records last longer than the measurement");
    if (activity->sums->unseen)
        return activity->sums->unseen;
    if (run->disturbed)
        return because(activity, QUALITY_ESTIMATED, DISTURBED_REASON);
    return activity->sums->lost_records ? QUALITY_ESTIMATED | REASON_LOST : QUALITY_MEASURED;
}

/* Where the run's start is not known, the time before and after its records was not divided. */
static bool set_causes(struct activity *activity, const struct run_activity *run, uint64_t idle_ns,
                       quality word)
{
    struct idle_time idle = run->idle;
    uint64_t divided_ns = 0;
    bool complete = true;

    for (unsigned cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        divided_ns += idle.cause_ns[cause];
    if (idle_ns > divided_ns) {
        idle.cause_ns[IDLE_HOST_WORK] += idle_ns - divided_ns;
        idle.guessed_ns += idle_ns - divided_ns;
    }
    if (!run->knows_causes)
        word = quality_worst(word, because(activity, QUALITY_FAILED,
                                           "the host's calls that launch kernels were not traced"));
    else if ((double)idle.guessed_ns > GUESS_SLACK * (double)idle_ns)
        word = quality_worst(word, because(activity, QUALITY_ESTIMATED,
                                           "for some idle time, the next launch was not traced"));
    for (unsigned cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        complete &= set(activity, run->total, DERIVED_IDLE_HOST_WORK_NS + cause,
                        idle.cause_ns[cause], word);
    return complete;
}

static bool set_communication(struct activity *activity, const struct run_activity *run,
                              quality word)
{
    return !is_declared(activity, DERIVED_OVERLAP_NS) ||
           (set(activity, run->total, DERIVED_COMPUTATION_NS, run->computation_ns, word) &&
            set(activity, run->total, DERIVED_COMMUNICATION_NS, run->communication_ns, word) &&
            set(activity, run->total, DERIVED_OVERLAP_NS,
                run->computation_ns + run->communication_ns - run->kernel_ns, word));
}

/* A window that is not there, or that cannot be told, does not hold 0 kernels. */
static bool doubt_window(struct activity *activity, const struct run_activity *run, quality word)
{
    bool complete = true;

    if (!has_empty_window(run) && !run->lacks_untimed)
        return true;
    for (enum derived which = DERIVED_DISPATCHES; which <= DERIVED_COPY_BYTES; which++)
        complete &= set(activity, run->total, which, 0, word);
    return complete;
}

static bool split(struct activity *activity, const struct run_activity *run)
{
    bool has_rows = find_amount(activity, run->total, DERIVED_DURATION);
    uint64_t elapsed_ns = run->has_timeline || run->is_windowed ? run->elapsed_ns : 0, idle_ns;
    quality word, idle_word;

    if (has_rows && !run->is_windowed)
        elapsed_ns = activity_row_time(activity, run);
    idle_ns = run->busy_ns < elapsed_ns ? elapsed_ns - run->busy_ns : 0;
    word = judge(activity, run, elapsed_ns);
    idle_word = quality_worst(word, doubt_of_copies(activity, QUALITY_ESTIMATED));
    return doubt_window(activity, run, word) &&
           (has_rows || !elapsed_ns ||
            set(activity, run->total, DERIVED_DURATION, elapsed_ns, QUALITY_MEASURED)) &&
           (!is_declared(activity, DERIVED_WINDOW_NS) ||
            set(activity, run->total, DERIVED_WINDOW_NS, elapsed_ns, QUALITY_MEASURED)) &&
           (!run->has_memory ||
            set(activity, run->total, DERIVED_MEMORY_PEAK, run->memory_peak, QUALITY_MEASURED)) &&
           set(activity, run->total, DERIVED_COMPUTE_NS, run->kernel_ns, word) &&
           set(activity, run->total, DERIVED_COPY_NS, run->busy_ns - run->kernel_ns,
               quality_worst(word, doubt_of_copies(activity, QUALITY_FAILED))) &&
           set(activity, run->total, DERIVED_IDLE_NS, idle_ns, idle_word) &&
           set_causes(activity, run, idle_ns, idle_word) && set_communication(activity, run, word);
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

/* What each accelerator's dispatches add up to lacks those that were lost. */
static void mark_devices(const struct manifest *manifest, struct tally *total)
{
    for (size_t i = 0; i < total->amounts.count; i++) {
        const struct series *series = &manifest->table.series.items[i];
        const struct counter *counter = &manifest->table.counters.items[series->counter];
        struct amount *amount = &total->amounts.items[i];

        if (amount->slices && manifest->devices.items[counter->device].has_dispatch &&
            (counter->derived || counter->about.scope == PMUX_SCOPE_DISPATCH) &&
            series->kind == PMUX_KIND_CUMULATIVE)
            amount->worst = quality_worst(amount->worst, QUALITY_ESTIMATED | REASON_LOST);
    }
}

/* These counters exist only where the input has something to say about them. */
static int declare_optional(struct activity *activity)
{
    struct manifest *manifest = activity->sums->manifest;
    int rc = 0;

    FOR_EACH (run, activity->runs) {
        if (rc == 0 && run->communication_ns)
            rc = declare_derived_range(manifest, HOST_DEVICE, DERIVED_COMPUTATION_NS,
                                       DERIVED_OVERLAP_NS);
        if (rc == 0 && run->is_windowed)
            rc = declare_derived_range(manifest, HOST_DEVICE, DERIVED_WINDOW_NS, DERIVED_WINDOW_NS);
        if (rc == 0 && run->has_memory)
            rc = declare_derived_range(manifest, HOST_DEVICE, DERIVED_MEMORY_PEAK,
                                       DERIVED_MEMORY_PEAK);
    }
    return rc;
}

static bool keeps_some_kernel(const struct sums *sums)
{
    FOR_EACH (kernel, sums->scopes[SCOPE_KERNEL].subjects)
        if (!kernel->excluded)
            return true;
    return false;
}

static void remark_on_start_up(const struct activity *activity)
{
    struct manifest *manifest = activity->sums->manifest;
    const struct run_activity *run = activity->runs.items;

    if (!activity->runs.count || !manifest->was_live ||
        request_option(&manifest->request, WINDOW_OPTION) ||
        (double)run->start_up_ns <= NOTABLE_SHARE * (double)run->elapsed_ns)
        return;
    manifest_remark(
        manifest, PMUX_LEVEL_INFO,
        "%.0f%% of the elapsed time passed before the first kernel or copy; --window %" PRIu64
        "ms: leaves that start-up out",
        100 * (double)run->start_up_ns / (double)run->elapsed_ns, run->first_work_ns / 1000000);
}

static void remark(struct activity *activity)
{
    struct manifest *manifest = activity->sums->manifest;
    double elapsed_ns = 0, busy_ns = 0, kernel_ns = 0;

    FOR_EACH (run, activity->runs) {
        elapsed_ns += (double)run->elapsed_ns;
        busy_ns += (double)run->busy_ns;
        kernel_ns += (double)run->kernel_ns;
    }
    if (activity->sums->filters.has_kernel && !keeps_some_kernel(activity->sums))
        manifest_remark(manifest, PMUX_LEVEL_WARNING, "--kernel %s matches no kernel",
                        request_option(&manifest->request, "kernel"));
    if (busy_ns - kernel_ns > NOTABLE_SHARE * elapsed_ns)
        copies_remark(&activity->copies, manifest);
    if (elapsed_ns - busy_ns > NOTABLE_SHARE * elapsed_ns)
        operators_remark(&activity->operators);
    operators_remark_untraced(&activity->operators);
    remark_on_start_up(activity);
    peers_remark(&activity->peers, manifest);
}

int activity_settle(struct activity *activity)
{
    bool complete = true;
    int rc;

    if (!activity->has_accelerator)
        return 0;
    if ((rc = declare_optional(activity)) < 0)
        return rc;
    FOR_EACH (subject, activity->sums->scopes[SCOPE_TOTAL].subjects)
        for (struct tally *tally = subject->newest; tally; tally = tally->earlier) {
            complete &= complete_counts(activity, tally) &&
                        (!find_amount(activity, tally, DERIVED_DURATION) ||
                         split(activity, &(struct run_activity){.total = tally}));
            if (activity->sums->lost_records)
                mark_devices(activity->sums->manifest, tally);
        }
    FOR_EACH (run, activity->runs)
        complete &= split(activity, run);
    FOR_EACH (subject, activity->sums->scopes[SCOPE_REGION].subjects)
        for (struct tally *tally = subject->newest; tally; tally = tally->earlier)
            complete &= complete_counts(activity, tally);
    remark(activity);
    return complete ? 0 : manifest_no_memory(activity->sums->manifest);
}
