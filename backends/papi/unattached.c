/* Before libpapi attaches an event set to another thread or a CPU, it opens a hardware event to
 * test its permissions, so without a PMU it can count only its caller. Its perf:: software events
 * are the kernel's own, and are then opened directly. */
#include "backends/papi/internal.h"

#include "lib/perf_event/set.h"
#include "lib/perf_event/syntax.h"

#include <stdio.h>
#include <stdlib.h>

static int resolve(struct perf_source *source, const char *name, struct perf_counter *counter,
                   struct pmux_error *error)
{
    const struct perf_generic *generic = perf_generic_find(name);

    (void)source, (void)error;
    counter->attr.type = PERF_TYPE_SOFTWARE;
    counter->attr.config = generic ? generic->config : PERF_COUNT_SW_DUMMY;
    if (!generic)
        counter->base.unavailable = "without a CPU PMU, PAPI counts it only in regions";
    return 0;
}

static int describe(struct papi *papi, const struct event *event,
                    const struct pmux_counter **counter, struct pmux_error *error)
{
    const char *mode = event->in_kernel || papi->domain == PAPI_DOM_KERNEL ? ":k"
                       : papi->domain == PAPI_DOM_USER                     ? ":u"
                                                                           : "";
    char name[64];

    snprintf(name, sizeof name, "%s%s", event->kernel_name ? event->kernel_name : "other", mode);
    return perf_source_describe(&papi->kernel, name, counter, error);
}

int unattached_create(struct papi *papi, const struct pmux_group *group,
                      const struct pmux_target *target, void **set, struct pmux_error *error)
{
    const struct pmux_counter **counters = calloc(group->counter_count + 1, sizeof *counters);
    struct pmux_group direct = {sizeof direct, group->counter_count, &papi->kernel.device,
                                counters};
    int rc = counters ? 0 : fail_memory(error);

    papi->kernel.device = *group->device;
    papi->kernel.host = papi->host;
    papi->kernel.resolve = resolve;
    for (uint32_t i = 0; i < group->counter_count && rc == 0; i++)
        rc = describe(papi, event_of(group->counters[i]), &counters[i], error);
    if (rc == 0)
        rc = perf_set_create(NULL, &direct, target, set, error);
    free(counters);
    return rc;
}
