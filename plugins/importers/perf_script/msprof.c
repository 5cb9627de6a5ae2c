#include "plugins/importers/perf_script/msprof.h"

#include "lib/formats/json.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SLICE_PREFIX "ai_ctrl_cpu.data."
#define SLICE_INFIX ".slice_"

int msprof_find_slices(struct file_list *files, const char *path, struct pmux_error *error)
{
    return folder_find(files, path, SLICE_PREFIX "[0-9]*" SLICE_INFIX "*[0-9]", 3, error);
}

bool msprof_parse_name(const char *path, struct slice *slice)
{
    const char *name = base_name(path);
    char *end;

    if (strncasecmp(name, SLICE_PREFIX, strlen(SLICE_PREFIX)) != 0)
        return false;
    slice->device = strtoul(name + strlen(SLICE_PREFIX), &end, 10);
    if (strncasecmp(end, SLICE_INFIX, strlen(SLICE_INFIX)) != 0)
        return false;
    slice->number = strtoul(end + strlen(SLICE_INFIX), NULL, 10);
    return true;
}

static bool find_info(char path[PATH_MAX], const char *slice_path, unsigned long device)
{
    static const char *const folders[] = {"", "../"};
    int length = (int)(base_name(slice_path) - slice_path);

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (snprintf(path, PATH_MAX, "%.*s%sinfo.json.%lu", length, slice_path, folders[i],
                     device) >= PATH_MAX)
            return false;
        if (access(path, F_OK) == 0)
            return true;
        *strrchr(path, '.') = '\0';
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

static int read_clusters(struct sample_tally *tally, const char *path, const json_t *info,
                         const char *suffix, struct pmux_error *error)
{
    static const char *const names[COUNT_OF(tally->clusters)] = {"ai_cpu", "ctrl_cpu"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct cluster *cluster = &tally->clusters[tally->cluster_count];
        const char *cpus = json_text(info, names[i]);

        if (!cpus)
            continue;
        if (!cpulist_parse(&cluster->cpus, cpus))
            return fail(error, -EINVAL, "%s: %s must list CPUs, but is '%.60s'", path, names[i],
                        cpus);
        snprintf(cluster->name, sizeof cluster->name, "%s%s", names[i], suffix);
        tally->cluster_count++;
    }
    return 0;
}

int msprof_describe(struct sample_tally *tally, const char *slice_path, unsigned long device,
                    const char *suffix, struct pmux_error *error)
{
    char path[PATH_MAX];
    json_t *root = NULL;
    int rc = find_info(path, slice_path, device) ? json_read_file(path, 0, &root, error) : 0;

    tally->cpu_id = "ascend-aicpu";
    if (rc == 0)
        rc = read_clusters(tally, path, json_array_get(json_object_get(root, "DeviceInfo"), 0),
                           suffix, error);
    if (rc == 0 && !tally->cluster_count)
        rc = sink_note(tally->sink, PMUX_LEVEL_INFO,
                       "%s: no info.json tells AI CPUs from control CPUs; choose some with -C",
                       slice_path);
    json_decref(root);
    return rc;
}
