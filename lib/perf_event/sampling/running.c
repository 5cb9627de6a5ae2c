/* The kernel tells only of new mappings and names. Those of a running process come from /proc. */
#include "lib/perf_event/sampling/recording.h"
#include "lib/proc/tasks.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns how many there are. A thread that has ended has none. */
static int announce_mappings(const struct recording *recording, int pid, int tid)
{
    struct pmux_record record = {.size = sizeof record,
                                 .kind = PMUX_RECORD_MAPPING,
                                 .run = recording->decoder.run,
                                 .pid = (uint32_t)pid,
                                 .tid = (uint32_t)tid};
    char path[64], *line = NULL;
    size_t capacity = 0;
    FILE *maps;
    int rc = 0, count = 0;

    snprintf(path, sizeof path, "/proc/%d/task/%d/maps", pid, tid);
    maps = fopen(path, "re");
    if (!maps)
        return errno == ENOMEM || errno == EMFILE ? -errno : 0;
    for (; rc == 0 && getline(&line, &capacity, maps) > 0; count++)
        if (proc_parse_mapping(line, &record))
            rc = recording->sink->record(recording->sink, &record);
    free(line);
    fclose(maps);
    return rc < 0 ? rc : count;
}

static int announce_name(struct recording *recording, int pid, int tid)
{
    char path[64], name[PERF_NAME_SIZE];
    ssize_t length;
    int descriptor;

    snprintf(path, sizeof path, "/proc/%d/task/%d/comm", pid, tid);
    if ((descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return 0;
    length = read(descriptor, name, sizeof name);
    close(descriptor);
    if (length <= 0)
        return 0;
    name[length - 1] = '\0';
    return perf_decoder_name(&recording->decoder, (uint32_t)pid, (uint32_t)tid, name);
}

static int announce_process(struct recording *recording, int pid)
{
    id_array threads = {0};
    int rc = proc_list_threads(pid, &threads) == -ENOMEM ? -ENOMEM : 0, mappings = 0;

    for (size_t i = 0; i < threads.count && rc == 0; i++) {
        if (!mappings)
            mappings = announce_mappings(recording, pid, threads.items[i]);
        rc = mappings < 0 ? mappings : announce_name(recording, pid, threads.items[i]);
    }
    free(threads.items);
    return rc;
}

int announce_running(struct recording *recording, int pid)
{
    id_array pids = {0};
    int rc = pid < 0 ? proc_list_ids("/proc", &pids) : announce_process(recording, pid);

    for (size_t i = 0; i < pids.count && rc == 0; i++)
        rc = announce_process(recording, pids.items[i]);
    free(pids.items);
    return rc;
}
