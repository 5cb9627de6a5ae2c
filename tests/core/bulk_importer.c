/* An importer whose file is one line, such as "bulk 4096 devices". It gives that many of them. */
#include "lib/plugin/entry.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

struct order {
    unsigned long count;
    char what[32];
};

static int read_order(const char *path, struct order *order)
{
    FILE *file = fopen(path, "r");
    char number[16];
    int fields = file ? fscanf(file, "bulk %15s %31s", number, order->what) : 0;

    if (file)
        fclose(file);
    if (fields != 2)
        return -EINVAL;
    order->count = strtoul(number, NULL, 10);
    return 0;
}

static int probe(const char *path)
{
    return read_order(path, &(struct order){0}) == 0 ? 100 : 0;
}

static int give(const struct pmux_sink *sink, const char *what, uint32_t index)
{
    struct pmux_counter counter = {.size = sizeof counter, .name = "ticks"};
    struct pmux_series series = {.size = sizeof series, .counter = &counter};
    struct pmux_reading reading = {.value.u64 = 1, .status = PMUX_MEASURED};
    struct pmux_row row = {.size = sizeof row,
                           .readings = &reading,
                           .reading_count = 1,
                           .reading_stride = sizeof reading};
    bool is_row = true;
    char name[32];
    int rc = 0;

    snprintf(name, sizeof name, "n%u", index);
    if (strcmp(what, "devices") == 0) {
        series.device = index ? name : "";
    } else if (strcmp(what, "series") == 0) {
        snprintf(name, sizeof name, "n%u", index / 1024);
        counter.name = name;
        series.instance = index % 1024;
        is_row = !index;
    } else if (strcmp(what, "instances") == 0) {
        series.instance = index;
        is_row = !index;
    } else if (strcmp(what, "ranks") == 0) {
        rc = sink->part(sink, name, NULL);
    } else if (strcmp(what, "runs") == 0) {
        row.run = index;
    } else if (strcmp(what, "cpus") == 0) {
        row.flags = PMUX_ROW_CPU;
        row.cpu = index;
    } else {
        row.flags = PMUX_ROW_THREAD;
        row.tid = index + 1;
    }
    if (rc < 0 || (rc = sink->series(sink, &series)) < 0)
        return rc;
    reading.series = (uint32_t)rc;
    return is_row ? sink->row(sink, &row) : 0;
}

static int read_bulk(const struct pmux_host *host, const char *path, const struct pmux_sink *sink,
                     struct pmux_error *error)
{
    struct order order = {0};
    int rc = read_order(path, &order);

    (void)host, (void)error;
    for (uint32_t i = 0; i < order.count && rc >= 0; i++)
        rc = give(sink, order.what, i);
    return rc < 0 ? rc : 0;
}

DEFINE_IMPORTER("bulk", "As many of something as a test orders", probe, read_bulk)
