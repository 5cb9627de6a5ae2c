/* Nsight Compute's --csv output. The details page has a row for each launch and metric. The raw
 * page has a row of units, and then a row for each launch. */
#include "plugins/importers/ncu/capture.h"

#include "lib/plugin/entry.h"
#include "lib/support/name.h"

#include <pmux/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum column {
    ID,
    PID,
    HOST,
    KERNEL,
    STREAM,
    BLOCK,
    GRID,
    DEVICE,
    CAPABILITY,
    MODEL,
    METRIC,
    UNIT,
    VALUE,
    PROCESS,
    CONTEXT,
    TIME,
    COLUMN_COUNT
};

static const char *const titles[COLUMN_COUNT] = {[ID] = "ID",
                                                 [PID] = "Process ID",
                                                 [HOST] = "Host Name",
                                                 [KERNEL] = "Kernel Name",
                                                 [STREAM] = "Stream",
                                                 [BLOCK] = "Block Size",
                                                 [GRID] = "Grid Size",
                                                 [DEVICE] = "Device",
                                                 [CAPABILITY] = "CC",
                                                 [MODEL] = "device__attribute_display_name",
                                                 [METRIC] = "Metric Name",
                                                 [UNIT] = "Metric Unit",
                                                 [VALUE] = "Metric Value",
                                                 [PROCESS] = "Process Name",
                                                 [CONTEXT] = "Context",
                                                 [TIME] = "Kernel Time"};

struct reader {
    struct capture capture;
    int columns[COLUMN_COUNT];
    ARRAY_OF(struct unit) raw_units; /* by column, once their row has been read */
    struct buffer key;
    struct ledger parted;
    struct pmux_error *error;
};

static const char *field(const struct reader *reader, enum column column)
{
    return csv_text(&reader->capture.csv, reader->columns[column]);
}

/* The product of "(256, 1, 1)". */
static uint64_t volume_of(const char *text)
{
    uint64_t volume = 0;

    for (char *rest; *(text += strcspn(text, "0123456789")); text = rest)
        volume = (volume ? volume : 1) * strtoull(text, &rest, 10);
    return volume;
}

/* "9.0", which a spreadsheet saves as "9" or "9,0". */
static void name_capability(char id[32], const char *text)
{
    char *rest;
    unsigned long major = strtoul(text, &rest, 10);

    if (major > 0 && major < 1000)
        snprintf(id, 32, "sm_%lu%lu", major, *rest ? strtoul(rest + 1, NULL, 10) % 10 : 0);
}

static int read_device(struct reader *reader, struct launch *launch)
{
    struct capture *capture = &reader->capture;
    const char *model = field(reader, MODEL);
    struct capture_device *device;
    uint64_t number = 0;
    int rc = csv_u64(&capture->csv, reader->columns[DEVICE], &number, reader->error);

    if (rc < 0)
        return rc;
    if (number >= DEVICE_LIMIT)
        return lines_fail(&capture->csv.lines, reader->error, "Device is past the limit of %d",
                          DEVICE_LIMIT - 1);
    launch->device = (uint32_t)number;
    device = &capture->devices[number];
    device->used = true;
    name_capability(device->id, field(reader, CAPABILITY));
    if (model[0] && !(device->description = map_intern(&capture->texts, model)))
        return fail_memory(reader->error);
    return 0;
}

static int read_launch(struct reader *reader, struct launch *launch)
{
    struct capture *capture = &reader->capture;
    struct pmux_record *record = &launch->record;
    uint64_t pid = 0;
    int rc;

    *record = (struct pmux_record){.size = sizeof *record,
                                   .kind = PMUX_RECORD_DISPATCH,
                                   .name = map_intern(&capture->texts, field(reader, KERNEL)),
                                   .workgroup = volume_of(field(reader, BLOCK))};
    record->grid = record->workgroup * volume_of(field(reader, GRID));
    if (!record->name)
        return fail_memory(reader->error);
    if ((rc = csv_u64(&capture->csv, reader->columns[ID], &record->id, reader->error)) == 0)
        return lines_fail(&capture->csv.lines, reader->error, "ID is empty");
    if (rc < 0 || (rc = csv_u64(&capture->csv, reader->columns[PID], &pid, reader->error)) < 0 ||
        (rc = csv_u64(&capture->csv, reader->columns[STREAM], &record->queue, reader->error)) < 0)
        return rc;
    record->pid = (uint32_t)pid;
    return read_device(reader, launch);
}

/* Files that were joined repeat their IDs, but not with the same process. */
static int find_launch(struct reader *reader, struct launch **launch)
{
    static const enum column identity[] = {ID, PID, HOST, KERNEL};
    struct capture *capture = &reader->capture;
    size_t known = capture->launches.count;
    int index;

    reader->key.length = 0;
    for (size_t i = 0; i < COUNT_OF(identity); i++)
        buffer_add(&reader->key, field(reader, identity[i]),
                   strlen(field(reader, identity[i])) + 1);
    index = reader->key.failed
                ? -ENOMEM
                : map_add(&capture->launch_keys, reader->key.data, reader->key.length);
    if (index < 0 || !ARRAY_EXTEND(capture->launches, (size_t)index + 1))
        return fail_memory(reader->error);
    *launch = &capture->launches.items[index];
    if ((size_t)index < known)
        return 0;

    int rc = read_launch(reader, *launch);
    const struct pmux_record *own = &(*launch)->record,
                             *before = known ? &(*launch)[-1].record : NULL;
    if (rc == 0 && before && before->id == own->id && before->pid == own->pid)
        ledger_add(&reader->parted, &capture->csv.lines);
    return rc;
}

static int read_details_row(struct reader *reader)
{
    struct unit unit = unit_parse(field(reader, UNIT));
    struct launch *launch = NULL;
    int rc = find_launch(reader, &launch);

    if (rc < 0 || !field(reader, METRIC)[0])
        return rc;
    return capture_add_value(&reader->capture, launch,
                             metric_of_label(field(reader, METRIC), &unit), &unit,
                             field(reader, VALUE), reader->error);
}

static bool is_metric_column(const struct reader *reader, int index)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        if (reader->columns[column] == index)
            return false;
    /* NVTX's columns come before the kernel's name, and have spaces in theirs. */
    return !strchr(reader->capture.csv.header.items[index], ' ');
}

static int read_raw_row(struct reader *reader)
{
    struct csv *csv = &reader->capture.csv;
    bool has_units = reader->raw_units.count;
    struct launch *launch = NULL;
    int rc = 0;

    if (!ARRAY_EXTEND(reader->raw_units, csv->header.count))
        return fail_memory(reader->error);
    if (!field(reader, ID)[0] && !field(reader, KERNEL)[0]) {
        for (int i = 0; i < (int)csv->header.count; i++)
            reader->raw_units.items[i] = unit_parse(csv_text(csv, i));
        return 0;
    }
    /* Where no metric has a unit, the row is empty, and so was passed over. */
    for (int i = 0; i < (int)csv->header.count && !has_units; i++) {
        reader->raw_units.items[i] = unit_parse("");
        if (strstr(csv->header.items[i], "__time_") || strstr(csv->header.items[i], "_bytes"))
            return lines_fail(&csv->lines, reader->error,
                              "the row of units is missing above this one, and %s needs it",
                              csv->header.items[i]);
    }
    rc = find_launch(reader, &launch);
    for (int i = 0; i < (int)csv->header.count && rc >= 0; i++)
        if (is_metric_column(reader, i))
            rc = capture_add_value(&reader->capture, launch, csv->header.items[i],
                                   &reader->raw_units.items[i], csv_text(csv, i), reader->error);
    return rc;
}

static bool is_log(const char *line)
{
    return strncmp(line + (line[0] == '"'), "==", 2) == 0;
}

/* The advice of a rule comes after an empty name, unit and value. */
static bool is_log_or_rule(const char *line)
{
    size_t separators = 0;

    for (const char *at = line; *at; at++) {
        if (*at == ',' || *at == ';' || *at == '\t')
            separators++;
        else if (*at != '"' && *at != ' ' && separators >= 4)
            return true;
        else if (*at != '"' && *at != ' ')
            separators = 0;
    }
    return is_log(line);
}

/* The rows of metrics stop short of the columns that only rules fill. */
static int expect_details(struct reader *reader)
{
    struct csv *csv = &reader->capture.csv;
    size_t needed = 0;
    int rc = csv_require(csv, titles[VALUE], reader->error);

    if (rc < 0 || (rc = csv_require(csv, titles[UNIT], reader->error)) < 0)
        return rc;
    for (size_t i = 0; i < csv->header.count; i++)
        if (strncasecmp(csv->header.items[i], "Rule", 4) != 0 &&
            strncasecmp(csv->header.items[i], "Estimated", 9) != 0)
            needed = i + 1;
    csv->skip = needed < csv->header.count ? is_log_or_rule : is_log;
    csv->header.count = needed;
    return 0;
}

static int read_rows(struct reader *reader)
{
    struct csv *csv = &reader->capture.csv;
    int rc;

    for (enum column column = 0; column < COLUMN_COUNT; column++)
        reader->columns[column] = csv_column(csv, titles[column]);
    if (reader->columns[ID] < 0)
        return lines_fail(&csv->lines, reader->error,
                          "there is no column ID; pmux needs each launch, not --print-summary");
    csv->skip = is_log;
    rc = reader->columns[METRIC] < 0 ? 0 : expect_details(reader);
    while (rc >= 0 && (rc = csv_next(csv, reader->error)) > 0)
        rc = reader->columns[METRIC] < 0 ? read_raw_row(reader) : read_details_row(reader);
    return rc;
}

static int report_lines(const struct reader *reader, const struct pmux_sink *sink)
{
    int rc = ledger_report(&reader->parted, sink, PMUX_LEVEL_WARNING,
                           "this row has the ID and process of the one above, but another host or "
                           "kernel, and is taken for another launch");

    return rc == -ENOMEM ? fail_memory(reader->error)
                         : csv_report(&reader->capture.csv, sink, reader->error);
}

static int read_capture(const struct pmux_host *host, const char *path,
                        const struct pmux_sink *sink, struct pmux_error *error)
{
    struct reader reader = {.error = error};
    int rc = csv_open(&reader.capture.csv, path, (const char *[]){titles[KERNEL], NULL}, error);

    (void)host;
    if (rc == 0 && (rc = read_rows(&reader)) == 0 && (rc = report_lines(&reader, sink)) == 0)
        rc = capture_emit(&reader.capture, sink, error);
    capture_free(&reader.capture);
    free(reader.raw_units.items);
    buffer_free(&reader.key);
    return rc;
}

static int probe(const char *path)
{
    char head[4096];

    if (csv_probe(path, (const char *[]){titles[KERNEL], titles[PROCESS], titles[HOST], NULL}) ||
        csv_probe(path, (const char *[]){titles[KERNEL], titles[METRIC], titles[UNIT], NULL}))
        return 95;
    /* The header can be longer than a probe reads, or lie below a long log. */
    input_head(path, head, sizeof head);
    return strstr(head, "\"Process Name\",\"Host Name\"") || strstr(head, "==PROF==") ? 60 : 0;
}

DEFINE_IMPORTER("ncu", "ncu --csv, the details and raw pages", probe, read_capture)
