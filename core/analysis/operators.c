#include "core/analysis/operators.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NO_OPERATOR "[none]"

enum { NAMED_IN_REMARK = 3, REMARK_NAME_LIMIT = 80 };

static int number_name(struct operators *operators, const char *name, size_t length)
{
    struct manifest *manifest = operators->sums->manifest;
    int number = operators->all.count ? 0 : map_add_text(&operators->names, NO_OPERATOR);

    if (number == 0)
        number = map_add(&operators->names, name, length);
    if (number >= SUBJECT_LIMIT)
        return manifest_fail_limit(manifest, -E2BIG, SUBJECT_LIMIT, "names of ranges");
    if (number < 0 || !ARRAY_EXTEND(operators->all, (size_t)number + 1))
        return manifest_no_memory(manifest);
    return number;
}

/* A framework that emits its operators as ranges numbers each call, as in "mm, op_id = 7". */
int operators_find(struct operators *operators, const char *range_name)
{
    const char *end = strchrnul(range_name, ',');

    while (*end && strncmp(end, ", op_id = ", 10) != 0 && strncmp(end, ", seq = ", 8) != 0)
        end = strchrnul(end + 1, ',');
    return number_name(operators, range_name, (size_t)(end - range_name));
}

void operators_charge_idle(struct operators *operators, const struct range *range,
                           enum idle_cause cause, uint64_t duration_ns)
{
    struct operator_sums *sums;

    if (!operators->all.count)
        return;
    sums = &operators->all.items[range ? range->name : 0];
    sums->run.idle_ns[cause] += duration_ns;
    sums->idle_ns += duration_ns;
    operators->stalled_ns += cause == IDLE_STALL ? duration_ns : 0;
}

/* ---- The time of launches ---- */

static uint64_t duration_of(const struct launched *launched)
{
    return launched->time.end_ns - launched->time.begin_ns;
}

static void include(struct operators *operators, size_t number, const struct launched *launched)
{
    struct operator_times *times = &operators->all.items[number].run;

    if (launched->kernel && times->counted != launched)
        times->inclusive_ns += duration_of(launched);
    times->counted = launched;
}

/* Regions stand in for ranges. Gives the innermost one's number. */
static int include_in_regions(struct operators *operators, const struct launched *launched)
{
    const char *path =
        operators->sums->scopes[SCOPE_REGION].subjects.items[launched->region - 1].label.id;
    int innermost = -1;

    for (size_t length = strlen(path), outer; length; length = outer) {
        size_t first;
        int number;

        outer = region_parent_length(path, length);
        first = outer ? outer + 1 : 0;
        if ((number = number_name(operators, path + first, length - first)) < 0)
            return number;
        include(operators, (size_t)number, launched);
        if (innermost < 0)
            innermost = number;
    }
    return innermost;
}

/* Gives the number of the operator that launched it. */
static int include_in_all(struct operators *operators, const struct host_log *log,
                          const struct launched *launched)
{
    const struct host_thread *thread = &log->threads.items[launched->thread];
    uint64_t ignored = 0;
    const struct range *innermost =
        launched->launch_ns ? range_at(thread, launched->launch_ns, &ignored) : NULL;

    if (!innermost && launched->region)
        return include_in_regions(operators, launched);
    if (!innermost) {
        include(operators, 0, launched);
        return 0;
    }
    for (const struct range *range = innermost; range; range = range_parent(thread, range))
        if (range->time.end_ns > launched->launch_ns)
            include(operators, range->name, launched);
    return (int)innermost->name;
}

static struct subject *find_subject(struct operators *operators, size_t number)
{
    const char *name = operators->names.entries.items[number].key;
    struct subject *subject = sums_subject(operators->sums, SCOPE_OPERATOR, &number, sizeof number);

    if (subject)
        subject->label.id = name;
    return subject;
}

static int add_to_own_kernel(struct operators *operators, size_t number,
                             const struct launched *launched)
{
    struct sums *sums = operators->sums;
    const struct subject *launcher = find_subject(operators, number);
    const struct subject *kernel = &sums->scopes[SCOPE_KERNEL].subjects.items[launched->kernel - 1];
    int rc;

    if (!launcher)
        return -ENOMEM;
    sums->addends.count = 0;
    sums_add_derived(sums, kernel->device, DERIVED_CALLS, 1);
    sums_add_derived(sums, kernel->device, DERIVED_TOTAL_NS, duration_of(launched));
    if ((rc = sums_add_within(sums, SCOPE_OPERATOR, launcher, SCOPE_KERNEL, kernel)) == 0)
        timing_add(&sums->targets.items[0].subject->timing, duration_of(launched), launched->id);
    return rc;
}

static int attribute(struct operators *operators, const struct host_log *log,
                     const struct launched *launched)
{
    const struct crossings *crossings = &operators->sums->manifest->request.crossings;
    int number = include_in_all(operators, log, launched);

    if (number < 0)
        return number;
    if (launched->is_reported_copy)
        operators->all.items[number].run.copy_ns += duration_of(launched);
    if (!launched->kernel)
        return 0;
    operators->all.items[number].run.self_ns += duration_of(launched);
    operators->untraced_count += !number && !launched->launch_ns && log->has_launch_times;
    return crossings->outers[SCOPE_KERNEL] & BY_OPERATOR
               ? add_to_own_kernel(operators, (size_t)number, launched)
               : 0;
}

/* ---- Sums ---- */

static void add_idle(struct sums *sums, enum derived which, uint64_t duration_ns)
{
    sums_add_derived(sums, HOST_DEVICE, which, duration_ns)->kind = derivations[which].kind;
}

static int add_operator(struct operators *operators, size_t number, bool knows_idle)
{
    const struct operator_times *times = &operators->all.items[number].run;
    struct sums *sums = operators->sums;
    uint64_t idle_ns = 0;

    for (unsigned cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        idle_ns += times->idle_ns[cause];
    if (!times->inclusive_ns && !times->copy_ns && !idle_ns)
        return 0;
    sums->addends.count = 0;
    if (times->calls)
        sums_add_derived(sums, HOST_DEVICE, DERIVED_CALLS, times->calls);
    sums_add_derived(sums, HOST_DEVICE, DERIVED_TOTAL_NS, times->self_ns);
    sums_add_derived(sums, HOST_DEVICE, DERIVED_INCLUSIVE_NS, times->inclusive_ns);
    sums_add_derived(sums, HOST_DEVICE, DERIVED_OWN_COPY_NS, times->copy_ns);
    if (knows_idle)
        add_idle(sums, DERIVED_IDLE_NS, idle_ns);
    for (unsigned cause = 0; cause < IDLE_CAUSE_COUNT && knows_idle; cause++)
        add_idle(sums, DERIVED_IDLE_HOST_WORK_NS + cause, times->idle_ns[cause]);
    return sums_add(sums, SCOPE_OPERATOR, find_subject(operators, number), 1);
}

static int declare_statistics(struct manifest *manifest)
{
    static const enum derived statistics[] = {DERIVED_CALLS,           DERIVED_TOTAL_NS,
                                              DERIVED_SHARE,           DERIVED_INCLUSIVE_NS,
                                              DERIVED_INCLUSIVE_SHARE, DERIVED_OWN_COPY_NS};
    int rc = 0;

    for (size_t i = 0; i < COUNT_OF(statistics) && rc == 0; i++)
        rc = declare_derived_range(manifest, HOST_DEVICE, statistics[i], statistics[i]);
    return rc;
}

static bool names_launchers(const struct host_log *log)
{
    FOR_EACH (launched, log->launches)
        if (launched->region || (launched->launch_ns && log->has_ranges))
            return true;
    return false;
}

static int add_run(struct operators *operators, const struct host_log *log, uint32_t run)
{
    int rc = operators_find(operators, NO_OPERATOR);

    if (rc < 0 || (rc = declare_statistics(operators->sums->manifest)) < 0 ||
        (rc = sums_begin(operators->sums, (struct place){.run = run}, NULL, 0, 0)) < 0)
        return rc;
    FOR_EACH (thread, log->threads)
        FOR_EACH (range, thread->ranges)
            operators->all.items[range->name].run.calls++;
    FOR_EACH (launched, log->launches)
        if ((rc = attribute(operators, log, launched)) < 0)
            return rc;
    for (size_t number = 0; number < operators->all.count && rc == 0; number++)
        rc = add_operator(operators, number, log->has_launch_times && log->has_ranges);
    return rc;
}

int operators_end_run(struct operators *operators, const struct host_log *log, uint32_t run)
{
    struct manifest *manifest = operators->sums->manifest;
    int rc = 0;

    if (log->is_too_deep)
        manifest_remark(manifest, PMUX_LEVEL_WARNING,
                        "ranges that nest more than %d deep count as the one around them",
                        RANGE_DEPTH_LIMIT);
    if (operators->have_rows &&
        (operators->sums->scopes[SCOPE_OPERATOR].subjects.count || names_launchers(log)))
        rc = add_run(operators, log, run);
    FOR_EACH (sums, operators->all)
        sums->run = (struct operator_times){0};
    return rc;
}

/* ---- The report ---- */

/* The operator with the most idle time after `ahead`, which is NULL at first. */
static const struct operator_sums *next_most_idle(const struct operators *operators,
                                                  const struct operator_sums *ahead)
{
    const struct operator_sums *best = NULL;

    FOR_EACH (sums, operators->all) {
        bool is_behind = !ahead || sums->idle_ns < ahead->idle_ns ||
                         (sums->idle_ns == ahead->idle_ns && sums > ahead);

        if (is_behind && (!best || sums->idle_ns > best->idle_ns))
            best = sums;
    }
    return best;
}

void operators_remark_untraced(const struct operators *operators)
{
    if (operators->untraced_count)
        manifest_remark(operators->sums->manifest, PMUX_LEVEL_INFO,
                        NO_OPERATOR " also has the kernels whose launch was not traced: %" PRIu64,
                        operators->untraced_count);
}

void operators_remark(const struct operators *operators)
{
    const struct operator_sums *sums = NULL;
    struct buffer list = {0};
    double all_ns = 0;

    FOR_EACH (each, operators->all)
        all_ns += (double)each->idle_ns;
    if (all_ns == 0 || all_ns == (double)operators->all.items[0].idle_ns)
        return;
    for (int i = 0; i < NAMED_IN_REMARK && (sums = next_most_idle(operators, sums)); i++) {
        const char *name = operators->names.entries.items[sums - operators->all.items].key;
        double share = 100 * (double)sums->idle_ns / all_ns;

        if (share >= 1 || !i)
            buffer_printf(&list, "%s%.*s (%.0f%%)", i ? ", " : "", REMARK_NAME_LIMIT,
                          sums == operators->all.items ? "no operator or range" : name, share);
    }
    manifest_remark(operators->sums->manifest, PMUX_LEVEL_INFO,
                    "while the accelerators were idle, %s %s; --by operator has all",
                    2 * (double)operators->stalled_ns > all_ns
                        ? "work that did not start had been launched from"
                        : "the host was in",
                    buffer_text(&list));
    operators->sums->manifest->remarks.lost |= list.failed;
    buffer_free(&list);
}

static struct value value_at(const struct manifest *manifest, const struct row *row,
                             enum derived which)
{
    return values_at(&row->values, derived_series(manifest, HOST_DEVICE, which));
}

static bool set_share(const struct manifest *manifest, struct row *row, enum derived which,
                      struct value time, double all_ns)
{
    struct value share = all_ns > 0 ? value_of_number(100 * time.number / all_ns, time.quality)
                                    : value_of_number(0, QUALITY_FAILED | REASON_DIVISION);

    return values_set(&row->values, derived_series(manifest, HOST_DEVICE, which), share);
}

/* Idle time is a mean over ranks, to which one without this operator adds 0. */
static void adjust(const struct sums *sums, struct row *row, size_t ranks)
{
    for (size_t i = 0; i < row->values.count; i++) {
        struct value *value = &row->values.items[i];

        if (value->present && sums->lost_records)
            value->quality = quality_worst(value->quality, QUALITY_ESTIMATED | REASON_LOST);
        if (value->present && sums->manifest->table.series.items[i].kind == PMUX_KIND_GAUGE)
            *value =
                value_of_number(value->number * value->sources / (double)ranks, value->quality);
    }
}

int operators_describe(const struct sums *sums, struct row *rows, size_t count, size_t ranks)
{
    struct manifest *manifest = sums->manifest;
    double all_ns = 0;

    for (struct row *row = rows; row < rows + count; row++) {
        adjust(sums, row, ranks);
        row->weight = value_at(manifest, row, DERIVED_TOTAL_NS).number;
        row->lesser_weight = value_at(manifest, row, DERIVED_INCLUSIVE_NS).number +
                             value_at(manifest, row, DERIVED_OWN_COPY_NS).number +
                             value_at(manifest, row, DERIVED_IDLE_NS).number;
        all_ns += row->weight;
    }
    for (struct row *row = rows; row < rows + count; row++)
        if (!set_share(manifest, row, DERIVED_SHARE, value_at(manifest, row, DERIVED_TOTAL_NS),
                       all_ns) ||
            !set_share(manifest, row, DERIVED_INCLUSIVE_SHARE,
                       value_at(manifest, row, DERIVED_INCLUSIVE_NS), all_ns))
            return manifest_no_memory(manifest);
    return 0;
}

void operators_free(struct operators *operators)
{
    map_free(&operators->names);
    free(operators->all.items);
}
