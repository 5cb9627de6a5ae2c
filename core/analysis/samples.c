#include "core/analysis/samples.h"

#include <inttypes.h>
#include <string.h>

/* The texts are the key, each ended by a NUL, so that the label can point into it. */
static struct subject *find_code(struct sums *sums, enum scope_id scope, const char *id,
                                 const char *module, const char *function)
{
    struct subject *subject;

    sums->key.length = 0;
    buffer_add(&sums->key, id, strlen(id) + 1);
    buffer_add(&sums->key, or_empty(module), strlen(or_empty(module)) + 1);
    if (function)
        buffer_puts(&sums->key, function);
    subject = sums_subject(sums, scope, sums->key.data, sums->key.length);
    if (!subject || subject->label.id)
        return subject;
    subject->label.id = scope_key(&sums->scopes[scope], subject);
    subject->label.module = strchr(subject->label.id, 0) + 1;
    if (function)
        subject->label.source = strchr(subject->label.module, 0) + 1;
    return subject;
}

static const char *or_unknown(const char *name)
{
    return name ? name : PMUX_UNKNOWN;
}

static struct subject *find_function(struct sums *sums, const struct pmux_frame *frame)
{
    return find_code(sums, SCOPE_FUNCTION, or_unknown(frame->function), frame->module, NULL);
}

static int add_sample(struct sums *sums, enum scope_id scope, struct subject *subject,
                      bool of_clock)
{
    int rc = sums_add(sums, scope, subject, 1);

    for (size_t i = 0; rc == 0 && i < sums->targets.count; i++)
        sums->targets.items[i].subject->clock_samples += of_clock;
    return rc;
}

static int add_to_module(struct sums *sums, const struct pmux_frame *frame, bool of_clock)
{
    struct subject *module = find_code(sums, SCOPE_MODULE, or_unknown(frame->module), NULL, NULL);

    if (module)
        sums->module = 1 + (uint32_t)(module - sums->scopes[SCOPE_MODULE].subjects.items);
    return add_sample(sums, SCOPE_MODULE, module, of_clock);
}

/* A function's `order` is the number of samples on its busiest line. */
static int add_to_line(struct sums *sums, const struct pmux_frame *frame, struct subject *function,
                       bool of_clock)
{
    bool is_asked = sums->manifest->request.by & BY_LINE;
    struct subject *line;

    if (!frame->source)
        return is_asked ? add_sample(sums, SCOPE_LINE,
                                     find_code(sums, SCOPE_LINE, NO_LINE, NULL, NULL), of_clock)
                        : 0;
    if (!(line = find_code(sums, SCOPE_LINE, frame->source, frame->module,
                           or_unknown(frame->function))))
        return -ENOMEM;
    if (++line->order > function->order) {
        function->order = line->order;
        function->label.source = line->label.id;
    }
    return is_asked ? add_sample(sums, SCOPE_LINE, line, of_clock) : 0;
}

static int link_targets(struct sums *sums, const char *caller)
{
    const struct addend *period = &sums->addends.items[0];

    FOR_EACH (target, sums->targets)
        if (!scope_link(target->scope, target->subject, caller, period->series, period->number))
            return manifest_no_memory(sums->manifest);
    return 0;
}

/* Inlined code counts toward the function that holds it, at its own line. */
static int add_to_code(struct sums *sums, const struct pmux_record *record, bool of_clock)
{
    static const struct pmux_frame nowhere;
    const struct pmux_frame *innermost = record->frame_count ? record->frames : &nowhere;
    const struct pmux_frame *holder = innermost;
    struct subject *function;
    int rc;

    while (holder->flags & PMUX_FRAME_INLINED && holder + 1 < record->frames + record->frame_count)
        holder++;
    if (sums->manifest->request.by & BY_MODULE && (rc = add_to_module(sums, holder, of_clock)) < 0)
        return rc;
    function = find_function(sums, holder);
    rc = add_sample(sums, SCOPE_FUNCTION, function, of_clock);
    if (rc == 0 && record->frame_count == 1)
        rc = link_targets(sums, NULL);
    return rc < 0 ? rc : add_to_line(sums, innermost, function, of_clock);
}

/* Each function on the stack gets the sample once, from the caller of its outermost frame. */
static int add_to_callers(struct samples *samples, const struct pmux_record *record)
{
    struct sums *sums = samples->sums;
    const char *caller = NULL;

    for (uint32_t i = record->frame_count; i--;) {
        struct subject *function;
        int rc;

        if (record->frames[i].flags & PMUX_FRAME_INLINED && i + 1 < record->frame_count)
            continue;
        if (!(function = find_function(sums, &record->frames[i])))
            return -ENOMEM;
        if (function->last_stack != samples->count) {
            function->last_stack = samples->count;
            if ((rc = sums_touch(sums, SCOPE_FUNCTION, function)) < 0 ||
                (rc = link_targets(sums, caller)) < 0)
                return rc;
        }
        samples->has_stacks |= caller != NULL;
        caller = function->label.id;
    }
    return 0;
}

/* Processes and threads get the samples' counts until rows give better. The other places get theirs
 * from rows alone. */
static int add_to_places(struct sums *sums, size_t reading_count, bool of_clock)
{
    static const enum scope_id tasks[] = {SCOPE_PROCESS, SCOPE_THREAD};
    int rc = 0;

    for (size_t i = 0; i < reading_count; i++)
        sums->addends.items[i].stands_in = true;
    for (size_t i = 0; i < COUNT_OF(tasks) && rc == 0; i++)
        if (places_apply(sums, tasks[i]))
            rc = add_sample(sums, tasks[i], places_subject(sums, tasks[i]), of_clock);
    sums->addends.count -= reading_count;
    memmove(sums->addends.items, sums->addends.items + reading_count,
            sums->addends.count * sizeof *sums->addends.items);
    sums->place.flags = PMUX_ROW_CPU;
    return rc < 0 ? rc : places_add(sums, 1);
}

static int count_stack(struct samples *samples, const struct pmux_record *record)
{
    struct sums *sums = samples->sums;
    bool is_whole = record->flags & PMUX_STACK_WHOLE;
    int rc;

    if (!(record->flags & (PMUX_STACK_WHOLE | PMUX_STACK_CUT)))
        return 0;
    samples->has_stacks = true;
    samples->whole_count += is_whole;
    samples->cut_count += !is_whole;
    if ((rc = declare_derived_range(sums->manifest, HOST_DEVICE, DERIVED_WHOLE_STACKS,
                                    DERIVED_WHOLE_STACKS)) < 0)
        return rc;
    sums_add_derived(sums, HOST_DEVICE, DERIVED_WHOLE_STACKS, is_whole);
    return 0;
}

static int declare_statistics(const struct samples *samples)
{
    static const enum derived statistics[] = {DERIVED_SAMPLES, DERIVED_SHARE,
                                              DERIVED_INCLUSIVE_SHARE};
    int rc = 0;

    for (size_t i = 0; i < COUNT_OF(statistics) && rc == 0; i++)
        rc = declare_derived_range(samples->sums->manifest, HOST_DEVICE, statistics[i],
                                   statistics[i]);
    return rc;
}

/* Gives the counter of the event that fired. */
static const struct counter *mark_sampled(struct sums *sums)
{
    struct series_table *table = &sums->manifest->table;

    FOR_EACH (addend, sums->addends) {
        const struct series *series = &table->series.items[addend->series];
        struct counter *counter = &table->counters.items[series->counter];
        struct copy *copy = &counter->copies.items[series->copy];

        if (!copy->sampled)
            counter->is_clock = counts_cycles(counter) || counts_cpu_time(counter);
        copy->sampled = true;
        addend->quality = quality_worst(addend->quality, QUALITY_ESTIMATED | REASON_SAMPLED);
    }
    return &table->counters.items[table->series.items[sums->addends.items[0].series].counter];
}

int samples_take(struct samples *samples, struct pmux_record *record)
{
    struct sums *sums = samples->sums;
    const struct counter *fired;
    bool of_clock;
    int rc;

    if (!record->reading_count)
        return fail(&sums->manifest->error, -EPROTO, "a sample needs a reading");
    if (!filters_keep_cpu(&sums->filters, record->cpu))
        return 1;
    if (!samples->count++ && (rc = declare_statistics(samples)) < 0)
        return rc;
    fired = mark_sampled(sums);
    record->name = fired->label;
    of_clock = fired->is_clock || record->reading_count > 1;
    sums_add_derived(sums, HOST_DEVICE, DERIVED_SAMPLES, 1);
    if ((rc = add_to_code(sums, record, of_clock)) < 0 ||
        (record->frame_count > 1 && (rc = add_to_callers(samples, record)) < 0) ||
        (rc = count_stack(samples, record)) < 0)
        return rc;
    return add_to_places(sums, record->reading_count, of_clock);
}

void samples_remark(const struct samples *samples)
{
    struct manifest *manifest = samples->sums->manifest;
    const struct scope *lines = &samples->sums->scopes[SCOPE_LINE];
    uint64_t judged = samples->whole_count + samples->cut_count;

    if (judged) {
        /* Rounded down, so that 100% means all. */
        uint64_t permille = 1000 * samples->whole_count / judged;

        manifest_remark(manifest, PMUX_LEVEL_INFO,
                        "%" PRIu64 ".%" PRIu64 "%% of %" PRIu64 " stacks are whole%s",
                        permille / 10, permille % 10, judged,
                        samples->cut_count
                            ? "; the rest are cut, and missing from their outer callers' shares"
                            : "");
    }
    if (manifest->request.by & BY_LINE && lines->subjects.count == 1 &&
        strcmp(lines->subjects.items[0].label.id, NO_LINE) == 0)
        manifest_remark(manifest, PMUX_LEVEL_WARNING, "--by line: there are no %s",
                        scope_rules[SCOPE_LINE].lacking);
}
