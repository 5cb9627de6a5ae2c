/* Which counters can run together. sysfs does not say, so the kernel is asked. */
#include "backends/linux/internal.h"
#include "lib/perf_event/access.h"

#include <unistd.h>

/* The debug registers of x86, and the general counters that a core has left beside a watchdog,
 * which the kernel's check of a group does not allow for. */
enum { SURE_COUNTERS = 4, GROUP_LIMIT = 32 };

static bool kernel_accepts(const struct pmux_group *group)
{
    struct perf_place place = perf_trial_place(perf_source_of(group->device));
    int descriptors[GROUP_LIMIT], rc = 0;
    size_t count = 0;

    for (uint32_t i = 0; i < group->counter_count && rc != -ENOSPC && rc != -EINVAL; i++) {
        struct perf_event_attr attr = perf_counter_of(group->counters[i])->attr;

        attr.disabled = count == 0;
        attr.sample_period = attr.precise_ip = attr.pinned = attr.exclusive = 0;
        rc = perf_open(&attr, place, count ? descriptors[0] : -1);
        if (rc == -EACCES) {
            attr.exclude_kernel = attr.exclude_hv = 1;
            rc = perf_open(&attr, place, count ? descriptors[0] : -1);
        }
        if (rc >= 0)
            descriptors[count++] = rc;
    }
    while (count)
        close(descriptors[--count]);
    return rc != -ENOSPC && rc != -EINVAL;
}

int group_fits(void *self, const struct pmux_group *group)
{
    const struct instance *instance = self;
    bool is_scarce =
        group->device == &instance->breakpoints.device || group->device->kind == PMUX_DEVICE_CPU;

    if (group->device == &instance->system.device || group->counter_count < 2)
        return 1;
    return group->counter_count <= (is_scarce ? SURE_COUNTERS : GROUP_LIMIT) &&
           kernel_accepts(group);
}
