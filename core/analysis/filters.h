/* --kernel, --device and -C, compiled. The sums own them. */
#ifndef CORE_ANALYSIS_FILTERS_H
#define CORE_ANALYSIS_FILTERS_H

#include "core/request.h"
#include "lib/support/cpulist.h"

#include <regex.h>

struct filters {
    bool ready, has_kernel, has_device, has_cpus;
    regex_t kernel, device;
    struct cpulist cpus;
};

/* Only the first call does anything. */
int filters_prepare(struct filters *filters, const struct request *request,
                    struct pmux_error *error);
void filters_free(struct filters *filters);

static inline bool filters_keep_cpu(const struct filters *filters, uint32_t cpu)
{
    return !filters->has_cpus || cpulist_has(&filters->cpus, cpu);
}

static inline bool filters_keep_kernel(const struct filters *filters, const char *name)
{
    return !filters->has_kernel || regexec(&filters->kernel, name, 0, NULL, 0) == 0;
}

static inline bool filters_keep_device(const struct filters *filters, const char *name)
{
    return !filters->has_device || regexec(&filters->device, name, 0, NULL, 0) == 0;
}

#endif
