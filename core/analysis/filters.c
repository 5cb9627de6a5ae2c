#include "core/analysis/filters.h"

#include "lib/support/error.h"

static int compile(const struct request *request, const char *key, regex_t *pattern, bool *is_set,
                   struct pmux_error *error)
{
    const char *text = request_option(request, key);
    int code = text ? regcomp(pattern, text, REG_EXTENDED | REG_NOSUB) : 0;
    char cause[128];

    *is_set = text && code == 0;
    if (code == 0)
        return 0;
    regerror(code, pattern, cause, sizeof cause);
    return fail(error, code == REG_ESPACE ? -ENOMEM : -EINVAL, "--%s %s: %s", key, text, cause);
}

int filters_prepare(struct filters *filters, const struct request *request,
                    struct pmux_error *error)
{
    const char *cpus = request_option(request, "cpus");
    int rc;

    if (filters->ready)
        return 0;
    filters->ready = true;
    filters->has_cpus = cpus != NULL;
    if (cpus && !cpulist_parse(&filters->cpus, cpus))
        return fail(error, -EINVAL, "'%s' is not a list of CPUs such as 0-3,8", cpus);
    rc = compile(request, "kernel", &filters->kernel, &filters->has_kernel, error);
    return rc < 0 ? rc : compile(request, "device", &filters->device, &filters->has_device, error);
}

void filters_free(struct filters *filters)
{
    if (filters->has_kernel)
        regfree(&filters->kernel);
    if (filters->has_device)
        regfree(&filters->device);
}
