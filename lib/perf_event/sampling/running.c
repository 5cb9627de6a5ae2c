/* The kernel tells only of new mappings. Those of a running process come from /proc. */
#include "lib/perf_event/sampling/recording.h"
#include "lib/perf_event/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* "BEGIN-END MODE OFFSET DEVICE INODE PATH". False if it is not code. */
static bool parse_mapping(char *line, struct pmux_record *record)
{
    char *at;

    record->address = strtoull(line, &at, 16);
    if (*at != '-')
        return false;
    record->bytes = strtoull(at + 1, &at, 16) - record->address;
    if (strlen(at) < 6 || at[3] != 'x')
        return false;
    record->offset = strtoull(at + 5, &at, 16);
    at += strspn(at, " ");
    record->id = strtoull(at + strcspn(at, " "), &at, 10);
    at += strspn(at, " ");
    at[strcspn(at, "\n")] = '\0';
    record->name = *at ? at : "//anon";
    return true;
}

static int announce_process(const struct recording *recording, int pid)
{
    struct pmux_record record = {.size = sizeof record,
                                 .kind = PMUX_RECORD_MAPPING,
                                 .run = recording->run,
                                 .pid = (uint32_t)pid};
    char path[32], *line = NULL;
    size_t capacity = 0;
    FILE *maps;
    int rc = 0;

    snprintf(path, sizeof path, "/proc/%d/maps", pid);
    maps = fopen(path, "re");
    if (!maps)
        return errno == ENOMEM || errno == EMFILE ? -errno : 0;
    while (rc == 0 && getline(&line, &capacity, maps) > 0)
        if (parse_mapping(line, &record))
            rc = recording->sink->record(recording->sink, &record);
    free(line);
    fclose(maps);
    return rc;
}

int announce_mappings(const struct recording *recording, int pid)
{
    id_array pids = {0};
    int rc = pid < 0 ? proc_list_ids("/proc", &pids) : announce_process(recording, pid);

    for (size_t i = 0; i < pids.count && rc == 0; i++)
        rc = announce_process(recording, pids.items[i]);
    free(pids.items);
    return rc;
}
