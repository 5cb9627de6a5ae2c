/* What to ask of the kernel for a sampled event: its rate, its precision and its stacks. */
#include "lib/perf_event/sampling/recording.h"
#include "lib/support/number.h"

#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Primes, so as not to keep step with the program's timers. */
    DEFAULT_FREQUENCY = 3989,
    COPYING_FREQUENCY = 997,
    BURST_PERIOD = 64, /* under it, an event can fire faster than the rings are emptied */

    PLAIN_RING_BYTES = 512 << 10, /* what an unprivileged user may always lock for each CPU */
    COPYING_RING_BYTES = 4 << 20,
    BURST_RING_BYTES = 16 << 20,
    ROOT_BUDGET_BYTES = 256 << 20,
    /* A sample takes all of its room in the ring, but the kernel copies only the stack in use. */
    COPIES_IN_RING = 16,
    BURST_COPIES_IN_RING = 2048,
    MOST_STACK_BYTES = PERF_RECORD_LIMIT - 8,

    EXACT_ADDRESS = 2,
    MOST_PRECISE = 3 /* on most CPUs, only one counter serves it */
};

static bool is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

static uint64_t allowed_frequency(const struct recording *recording)
{
    uint64_t usual = recording->stacks == STACKS_COPIED ? COPYING_FREQUENCY : DEFAULT_FREQUENCY;
    uint64_t wanted = recording->frequency ? recording->frequency : usual, limit;
    char text[32];

    if (recording->host->read_file(recording->host, "/proc/sys/kernel/perf_event_max_sample_rate",
                                   text, sizeof text) < 0 ||
        !number_parse_u64(text, &limit) || limit >= wanted)
        return wanted;
    if (recording->frequency)
        host_log(recording->host, PMUX_LEVEL_INFO,
                 "sampling at %s Hz, the limit that kernel.perf_event_max_sample_rate sets", text);
    return limit;
}

/* 0 for an event that is sampled at a frequency. Faults and the like come in bursts that a
 * frequency cannot follow, so each one is sampled. */
static uint64_t choose_period(const struct recording *recording, const struct perf_event_attr *attr)
{
    if (attr->sample_period)
        return attr->sample_period;
    if (recording->period)
        return recording->period;
    return !recording->frequency && !perf_takes_counter(attr) && !is_clock(attr);
}

static bool comes_in_bursts(const struct recording *recording, const struct sampled_event *event)
{
    uint64_t period = choose_period(recording, &event->counter->attr);

    return period && period < BURST_PERIOD && !event->counter->attr.freq;
}

size_t choose_ring_bytes(const struct recording *recording, size_t cpu_count)
{
    struct rlimit budget = {.rlim_cur = ROOT_BUDGET_BYTES};
    size_t bytes = COPYING_RING_BYTES;

    if (recording->stacks != STACKS_COPIED)
        return PLAIN_RING_BYTES;
    FOR_EACH (event, recording->events)
        if (comes_in_bursts(recording, event))
            bytes = BURST_RING_BYTES;
    if (geteuid() != 0 && getrlimit(RLIMIT_MEMLOCK, &budget) < 0)
        budget.rlim_cur = 0;
    while (bytes > PLAIN_RING_BYTES &&
           (bytes * cpu_count > budget.rlim_cur || bytes * cpu_count > ROOT_BUDGET_BYTES))
        bytes /= 2;
    return bytes;
}

void attributes_follow(struct perf_event_attr *attr, const struct pmux_target *target)
{
    bool has_children = target->kind == PMUX_TARGET_COMMAND || target->kind == PMUX_TARGET_PROCESS;

    attr->size = sizeof *attr;
    attr->disabled = 1;
    attr->inherit = has_children;
    attr->enable_on_exec = has_children && target->flags & PMUX_TARGET_AT_EXEC;
    attr->sample_type =
        PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
    attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr->sample_id_all = 1;
    attr->use_clockid = 1;
    attr->clockid = CLOCK_MONOTONIC;
}

static uint32_t choose_stack_bytes(const struct recording *recording,
                                   const struct sampled_event *event)
{
    uint64_t ring = recording->rings.items[0].page->data_size, bytes = recording->stack_bytes;

    if (!bytes)
        bytes = ring / (comes_in_bursts(recording, event) ? BURST_COPIES_IN_RING : COPIES_IN_RING);
    return (uint32_t)(bytes < MOST_STACK_BYTES ? bytes : MOST_STACK_BYTES) / 8 * 8;
}

void attributes_sample(const struct recording *recording, const struct sampled_event *event,
                       struct perf_event_attr *attr)
{
    attr->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT;
    attr->exclude_idle |= is_clock(attr);
    attr->sample_period = choose_period(recording, attr);
    if (!attr->sample_period) {
        attr->freq = 1;
        attr->sample_freq = allowed_frequency(recording);
    }
    if (attr->freq)
        attr->sample_type |= PERF_SAMPLE_PERIOD;
    if (event->role == ROLE_FIRES) {
        attr->sample_type |= PERF_SAMPLE_READ;
        attr->read_format |= PERF_FORMAT_GROUP | PERF_FORMAT_ID;
    }
    /* Beside a copy, frame pointers lead on from where it ends. */
    if (recording->stacks != STACKS_NONE)
        attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    if (recording->stacks == STACKS_COPIED) {
        attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attr->sample_regs_user = perf_unwinding_registers(recording->decoder.machine);
        attr->sample_stack_user = choose_stack_bytes(recording, event);
    }
}

static bool has_rival(const struct recording *recording, const struct sampled_event *event)
{
    FOR_EACH (other, recording->events)
        if (other != event && !other->refused && other->counter->source == event->counter->source &&
            perf_takes_counter(&other->counter->attr))
            return true;
    return false;
}

int choose_precision(const struct recording *recording, const struct sampled_event *event)
{
    const struct perf_counter *counter = event->counter;

    if (!perf_takes_counter(&counter->attr))
        return 0;
    if (counter->flags & PERF_COUNTER_IMPRECISE) {
        if (counter->attr.precise_ip)
            host_log(
                recording->host, PMUX_LEVEL_INFO,
                "this CPU has no precise samples of %s, so they may lie a few instructions late",
                counter->base.name);
        return 0;
    }
    if (counter->attr.precise_ip)
        return counter->attr.precise_ip;
    /* A group is read and a stack is copied at the interrupt, which a precise address would not
     * fit. */
    if (event->role == ROLE_FIRES || recording->stacks == STACKS_COPIED)
        return 0;
    if (!has_rival(recording, event))
        return MOST_PRECISE;
    return counter->flags & PERF_COUNTER_PRECISE_ALONE ? 0 : EXACT_ADDRESS;
}
