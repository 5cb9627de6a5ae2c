/* --kernel, --device and -C. */
#include "core/analysis/state.h"

static int compile(struct analysis *analysis, const char *key, regex_t *pattern, bool *is_set)
{
    const char *text = request_option(&analysis->request, key);
    int code = text ? regcomp(pattern, text, REG_EXTENDED | REG_NOSUB) : 0;
    char cause[128];

    *is_set = text && code == 0;
    if (code == 0)
        return 0;
    regerror(code, pattern, cause, sizeof cause);
    return fail(&analysis->error, code == REG_ESPACE ? -ENOMEM : -EINVAL, "--%s %s: %s", key, text,
                cause);
}

int filters_prepare(struct analysis *analysis)
{
    struct filters *filters = &analysis->filters;
    const char *cpus = request_option(&analysis->request, "cpus");
    int rc;

    if (filters->ready)
        return 0;
    filters->ready = true;
    filters->has_cpus = cpus != NULL;
    if (cpus && !cpulist_parse(&filters->cpus, cpus))
        return fail(&analysis->error, -EINVAL, "'%s' is not a list of CPUs such as 0-3,8", cpus);
    rc = compile(analysis, "kernel", &filters->kernel, &filters->has_kernel);
    return rc < 0 ? rc : compile(analysis, "device", &filters->device, &filters->has_device);
}

void filters_free(struct filters *filters)
{
    if (filters->has_kernel)
        regfree(&filters->kernel);
    if (filters->has_device)
        regfree(&filters->device);
}
