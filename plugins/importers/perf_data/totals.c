/* A perf.data has no counts but those of its samples, so their sums stand for the run. */
#include "plugins/importers/perf_data/capture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct place {
    uint32_t cpu, pid, tid;
};

struct total {
    struct place place;
    struct pmux_reading sum;
};

static int add_reading(struct totals *totals, struct place place,
                       const struct pmux_reading *reading)
{
    const uint32_t key[] = {place.cpu, place.pid, place.tid, reading->series};
    int number = map_add(&totals->keys, key, sizeof key);
    uint64_t *sum;

    if (number < 0)
        return number;
    if (number == TOTAL_LIMIT)
        return -E2BIG;
    if ((size_t)number == totals->sums.count)
        return ARRAY_PUSH(totals->sums, (struct total){place, *reading}) ? 0 : -ENOMEM;
    sum = &totals->sums.items[number].sum.value.u64;
    return __builtin_add_overflow(*sum, reading->value.u64, sum) ? -EOVERFLOW : 0;
}

static double changed_ns(const char *path)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return 0;
    return (double)status.st_mtim.tv_sec * 1e9 + (double)status.st_mtim.tv_nsec;
}

/* A pipe has no build ids, and a program that is rebuilt often gets its old inode. One that is
 * newer than the capture is given an inode that no file has. */
static int pass_mapping(const struct totals *totals, struct pmux_record mapping)
{
    if (!mapping.detail && mapping.name[0] == '/' && changed_ns(mapping.name) > totals->written_ns)
        mapping.id = UINT64_MAX;
    return totals->next->record(totals->next, &mapping);
}

static int take_record(const struct pmux_sink *sink, const struct pmux_record *record)
{
    struct totals *totals = sink->context;
    int rc = 0;

    if (record->kind == PMUX_RECORD_MAPPING && !strstr(record->name, ".dump"))
        return pass_mapping(totals, *record);
    if (record->kind == PMUX_RECORD_SAMPLE) {
        if (!totals->sample_count++ || record->end_ns < totals->first_ns)
            totals->first_ns = record->end_ns;
        if (record->end_ns > totals->last_ns)
            totals->last_ns = record->end_ns;
    }
    for (uint32_t i = 0; i < record->reading_count && rc == 0; i++)
        rc = add_reading(totals, (struct place){record->cpu, record->pid, record->tid},
                         &record->readings[i]);
    return rc < 0 ? rc : totals->next->record(totals->next, record);
}

void totals_open(struct totals *totals, const char *path, const struct pmux_sink *next)
{
    *totals = (struct totals){
        .sink = {.size = sizeof totals->sink, .context = totals, .record = take_record},
        .next = next,
        .written_ns = changed_ns(path),
        .row_flags = PMUX_ROW_CPU | PMUX_ROW_THREAD};
}

static int by_place(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct place));
}

int totals_finish(struct totals *totals)
{
    struct total *all = totals->sums.items;
    int rc = 0;

    qsort(all, totals->sums.count, sizeof *all, by_place);
    for (size_t first = 0, end = 0; first < totals->sums.count && rc >= 0; first = end) {
        struct place place = all[first].place;
        struct pmux_reading *readings;

        while (end < totals->sums.count && by_place(&all[end], &place) == 0)
            end++;
        if (!(readings = calloc(end - first + 1, sizeof *readings)))
            return -ENOMEM;
        for (size_t i = first; i < end; i++)
            readings[i - first] = all[i].sum;
        rc = totals->next->row(totals->next,
                               &(struct pmux_row){.size = sizeof(struct pmux_row),
                                                  .flags = totals->row_flags,
                                                  .cpu = place.cpu,
                                                  .pid = place.pid,
                                                  .tid = place.tid,
                                                  .duration_ns = totals->last_ns - totals->first_ns,
                                                  .readings = readings,
                                                  .reading_count = (uint32_t)(end - first),
                                                  .reading_stride = sizeof *readings});
        free(readings);
    }
    return rc;
}

void totals_free(struct totals *totals)
{
    map_free(&totals->keys);
    free(totals->sums.items);
}
