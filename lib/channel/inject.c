#include "lib/channel/inject.h"

#include "lib/support/error.h"
#include "lib/support/name.h"

#include <stdio.h>
#include <unistd.h>

int helper_path(const struct pmux_host *host, const char *name, char path[PATH_MAX],
                struct pmux_error *error)
{
    if (snprintf(path, PATH_MAX, "%s/helpers/%s.so", or_empty(host->library_directory), name) >=
        PATH_MAX)
        return fail(error, -ENAMETOOLONG, "the path of pmux's libraries is too long");
    if (access(path, R_OK) < 0)
        return fail(error, -ENOENT, "%s is missing: pmux was built without the vendor's headers",
                    path);
    return 0;
}

int helper_check_target(const struct pmux_open_request *request, struct pmux_error *error)
{
    /* With a CPU or cgroup target there may still be a command, which `begin` will see. */
    if (request->target_kind != PMUX_TARGET_PROCESS && request->target_kind != PMUX_TARGET_THREAD)
        return 0;
    return fail(error, -ENOTSUP, "it can trace only a command that `pmux stat` starts");
}

int helper_finding(pmux_finding_visitor *visit, void *context, enum pmux_level level,
                   const char *subject, const char *text, const char *fix)
{
    return visit(context,
                 &(struct pmux_finding){sizeof(struct pmux_finding), level, subject, text, fix});
}
