#include "core/collect/targets.h"

#include "lib/proc/tasks.h"

#include <stdlib.h>
#include <unistd.h>

/* Appends the descendants that are not there yet, but for pmux and what it has started. */
static int add_descendants(id_array *pids)
{
    id_array threads = {0}, children = {0};
    int rc = 0;

    for (size_t i = 0; i < pids->count && rc != -ENOMEM; i++) {
        children.count = 0;
        if ((rc = proc_list_threads(pids->items[i], &threads)) == 0)
            rc = proc_add_children(pids->items[i], &threads, &children);
        FOR_EACH (child, children)
            if (*child != getpid() && !ids_have(pids, *child) && !ARRAY_PUSH(*pids, *child))
                rc = -ENOMEM;
    }
    free(threads.items);
    free(children.items);
    return rc == -ENOMEM ? rc : 0;
}

static int list_processes(const struct collect_options *options, const struct pmux_host *host,
                          id_array *pids)
{
    size_t named = options->pids.count, more;

    FOR_EACH (pid, options->pids)
        if (!ARRAY_PUSH(*pids, *pid))
            return -ENOMEM;
    if (add_descendants(pids) < 0)
        return -ENOMEM;
    more = pids->count - named;
    if (options->children || !more)
        return 0;
    pids->count = named;
    host_log(host, PMUX_LEVEL_WARNING,
             "the target had %zu child process%s already, which %s not counted; --children "
             "includes %s",
             more, more > 1 ? "es" : "", more > 1 ? "are" : "is", more > 1 ? "them" : "it");
    return 0;
}

int targets_list(const struct collect_options *options, int child, const struct pmux_host *host,
                 target_array *targets, struct pmux_error *error)
{
    struct pmux_target target = {
        .size = sizeof target, .kind = options->kind, .pid = -1, .cgroup = options->cgroup};
    id_array pids = {0};
    bool is_whole;

    if (options->kind == PMUX_TARGET_COMMAND) {
        target.flags = PMUX_TARGET_AT_EXEC;
        target.pid = child;
    }
    if (options->kind != PMUX_TARGET_PROCESS)
        return ARRAY_PUSH(*targets, target) ? 0 : fail_memory(error);
    is_whole = list_processes(options, host, &pids) == 0;
    FOR_EACH (pid, pids) {
        target.pid = *pid;
        is_whole &= ARRAY_PUSH(*targets, target);
    }
    free(pids.items);
    return is_whole ? 0 : fail_memory(error);
}
