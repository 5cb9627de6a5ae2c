#include "lib/perf_event/silence.h"

#include "lib/perf_event/set_internal.h"
#include "lib/support/clock.h"

#include <unistd.h>

enum { TRIAL_TURNS = 64 };

static void provoke_events(void)
{
    volatile uint32_t line[16] __attribute__((aligned(64))) = {0};
    uint32_t random = (uint32_t)clock_now_ns(); /* a predictor would learn a fixed sequence */

    for (int turn = 0; turn < TRIAL_TURNS; turn++) {
#ifdef __x86_64__
        __asm__ volatile("clflush %0; mfence" : : "m"(line[0]) : "memory");
#endif
        random = random * 1664525 + 1013904223 + line[0];
        if (random >> 31)
            line[1] = random;
    }
}

static enum perf_verdict run_trial(uint32_t type, uint64_t config)
{
    struct perf_event_attr attr = {.type = type,
                                   .config = config,
                                   .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                  PERF_FORMAT_TOTAL_TIME_RUNNING,
                                   .pinned = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    struct {
        uint64_t count, enabled_ns, running_ns;
    } values;
    int descriptor = perf_open(&attr, (struct perf_place){.cpu = -1}, -1);
    ssize_t length;

    if (descriptor < 0)
        return PERF_UNDECIDED;
    provoke_events();
    length = read(descriptor, &values, sizeof values);
    close(descriptor);
    if (length != sizeof values)
        return PERF_UNDECIDED;
    if (values.count)
        return PERF_COUNTS;
    return values.running_ns && values.running_ns == values.enabled_ns ? PERF_SILENT
                                                                       : PERF_UNDECIDED;
}

static enum perf_verdict try_generic(const struct perf_pmu *pmu, uint64_t event)
{
    return run_trial(PERF_TYPE_HARDWARE, event | perf_pmu_selector(pmu));
}

static enum perf_verdict take_pulse(struct perf_source *source)
{
    if (source->pulse != PERF_UNTRIED)
        return source->pulse;
    source->pulse = try_generic(source->pmu, PERF_COUNT_HW_CPU_CYCLES);
    if (source->pulse == PERF_SILENT &&
        try_generic(source->pmu, PERF_COUNT_HW_INSTRUCTIONS) == PERF_COUNTS) {
        source->pulse = PERF_COUNTS;
        source->is_filtered = true;
    }
    return source->pulse;
}

bool perf_cpu_is_dead(void)
{
    return run_trial(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES) == PERF_SILENT &&
           run_trial(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS) != PERF_COUNTS;
}

/* This thread can try only the kind of core that it is on, which speaks for the others. */
bool perf_source_is_dead(struct perf_source *source)
{
    struct perf_source *tried = source;

    if (!source->pmu || !source->pmu->is_core || !source->pmu->is_present)
        return false;
    while (take_pulse(tried) == PERF_UNDECIDED && tried->next_core && tried->next_core != source)
        tried = tried->next_core;
    return tried->pulse == PERF_SILENT;
}

static enum perf_verdict verdict_on(struct perf_source *source, uint64_t config)
{
    struct perf_trial trial = {.config = config};

    FOR_EACH (known, source->trials)
        if (known->config == config)
            return known->verdict;
    trial.verdict = run_trial(source->pmu->type, config);
    source->is_filtered |= trial.verdict == PERF_SILENT;
    source->arena.failed |= !ARRAY_PUSH(source->trials, trial);
    return trial.verdict;
}

bool perf_source_is_silent(struct perf_source *source, uint64_t config)
{
    return verdict_on(source, config) == PERF_SILENT;
}

void perf_counter_try(struct perf_counter *counter, uint64_t config)
{
    enum perf_verdict verdict;

    if (counter->base.unavailable || !counter->source->pmu->is_present ||
        perf_source_is_dead(counter->source))
        return;
    verdict = verdict_on(counter->source, config);
    counter->has_counted = verdict == PERF_COUNTS;
    if (verdict == PERF_SILENT)
        counter->base.unavailable = "the hypervisor filters out an event: it opens, but stays at 0 "
                                    "where it cannot be 0";
}

/* ---- The zeros of a set ---- */

static bool is_in_doubt(const struct member *member)
{
    const struct perf_counter *counter = member->counter;
    bool may_be_filtered = counter->source->is_filtered && perf_counter_is_core(counter) &&
                           !(counter->flags & PERF_COUNTER_TOPDOWN);

    return (counter->doubt || may_be_filtered) && member->reading >= 0 && !member->refusal &&
           !__atomic_load_n(&counter->has_counted, __ATOMIC_RELAXED);
}

bool set_has_doubts(const struct perf_set *set)
{
    for (size_t i = 0; i < set->member_count; i++)
        if (is_in_doubt(&set->members[i]))
            return true;
    return false;
}

static void doubt_zero(const struct perf_counter *counter, struct pmux_reading *reading)
{
    reading->status = counter->doubt ? PMUX_UNAVAILABLE : PMUX_SUSPECT;
    reading->reason = counter->doubt
                          ? counter->doubt
                          : "an event read 0, and the hypervisor is known to filter some out";
}

void set_judge_zeros(struct perf_set *set, struct pmux_reading *readings, size_t stride)
{
    for (const struct member *member = set->members; member < set->members + set->member_count;
         member++) {
        struct pmux_reading *reading;

        if (!is_in_doubt(member))
            continue;
        reading = PMUX_AT(struct pmux_reading, readings, stride, member->reading);
        if (reading->value.u64)
            __atomic_store_n((bool *)&member->counter->has_counted, true, __ATOMIC_RELAXED);
        else if (reading->running_ns && reading->status != PMUX_UNAVAILABLE)
            doubt_zero(member->counter, reading);
    }
    set->has_doubts = set_has_doubts(set);
}
