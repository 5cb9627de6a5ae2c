#include "lib/perf_event/set_internal.h"

#include "lib/support/guest.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The clocks and the group are switched a moment apart. A shortfall under this share of the
 * running time is that skew: multiplexing takes whole timer ticks. */
enum { SKEW_DIVISOR = 200 };

int residency_prepare(struct residency *residency, const struct perf_pmu *pmu, int cpu)
{
    if (cpu < 0 && !(pmu && pmu->is_partial && pmu->cpus))
        return 0;
    residency->is_needed = true;
    if (!(residency->cpus = calloc(1, sizeof *residency->cpus)))
        return -ENOMEM;
    if (cpu >= 0 && cpu < CPU_LIMIT)
        residency->cpus->bits[cpu / 64] = UINT64_C(1) << cpu % 64;
    else
        cpulist_parse(residency->cpus, pmu ? pmu->cpus : "");
    return 0;
}

void residency_add(struct residency *residency, int pid, const struct perf_event_attr *model)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
                                   .disabled = 1,
                                   .inherit = model->inherit,
                                   .enable_on_exec = model->enable_on_exec,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};

    if (!residency->is_needed || residency->is_unknown)
        return;
    for (int cpu = -1; (cpu = cpulist_next(residency->cpus, cpu)) >= 0;) {
        int clock =
            guest_keep_event(perf_open(&attr, (struct perf_place){.pid = pid, .cpu = cpu}, -1));

        if (clock == -ESRCH)
            return;
        if (clock >= 0 && ARRAY_PUSH(residency->clocks, clock))
            continue;
        if (clock >= 0)
            guest_close(clock);
        residency_close(residency);
        residency->is_unknown = true;
        return;
    }
}

void residency_switch(const struct residency *residency, unsigned long request)
{
    FOR_EACH (clock, residency->clocks)
        ioctl(guest_checked(*clock), request, 0);
}

uint64_t residency_read(struct residency *residency)
{
    uint64_t total = 0;

    FOR_EACH (clock, residency->clocks) {
        uint64_t value_and_running[2];

        if (guest_read(*clock, value_and_running, sizeof value_and_running) ==
            sizeof value_and_running)
            total += value_and_running[1];
        else
            residency->is_unknown = true;
    }
    return total;
}

uint64_t residency_settle(struct residency *residency, uint64_t resident_ns, uint64_t enabled_ns,
                          uint64_t running_ns)
{
    uint64_t lost_ns = resident_ns > running_ns ? resident_ns - running_ns : 0;

    residency->gap_ns = enabled_ns - running_ns;
    if (lost_ns > residency->gap_ns)
        lost_ns = residency->gap_ns;
    if (lost_ns > residency->lost_ns && lost_ns > running_ns / SKEW_DIVISOR)
        residency->lost_ns = lost_ns;
    return running_ns + residency->lost_ns;
}

void residency_close(struct residency *residency)
{
    FOR_EACH (clock, residency->clocks)
        guest_close(*clock);
    residency->clocks.count = 0;
}
