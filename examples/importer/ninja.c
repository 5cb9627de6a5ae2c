/* An importer for the .ninja_log of a build. Each step becomes a region. */
#define _POSIX_C_SOURCE 200809L
#include <pmux/plugin.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define HEADING "# ninja log v"

enum { CALLS, TOTAL_NS, SERIES_COUNT };

static int probe(const char *path)
{
    char start[sizeof HEADING] = "";
    FILE *file = fopen(path, "r");
    int is_ours = file && fgets(start, sizeof start, file) && strcmp(start, HEADING) == 0;

    if (file)
        fclose(file);
    return is_ours ? 100 : 0;
}

static int declare(const struct pmux_sink *sink, struct pmux_reading *readings)
{
    static const struct pmux_counter counters[SERIES_COUNT] = {
        [CALLS] = {.size = sizeof *counters, .name = "calls"},
        [TOTAL_NS] = {.size = sizeof *counters, .name = "total_ns", .unit = "ns"}};
    int rc = sink->fact(sink, "format", "ninja");

    for (size_t i = 0; i < SERIES_COUNT && rc >= 0; i++) {
        struct pmux_series series = {.size = sizeof series, .device = "", .counter = &counters[i]};

        rc = sink->series(sink, &series);
        readings[i] = (struct pmux_reading){.status = PMUX_MEASURED, .series = (uint32_t)rc};
    }
    return rc < 0 ? rc : 0;
}

/* A line has a step's start and end in milliseconds, a time stamp, its output and a hash.
 * Returns 1 for any other. */
static int read_step(const char *line, const struct pmux_sink *sink, struct pmux_reading *readings)
{
    char output[1024], region[2 * sizeof output], *next = region, *rest, tab = 0;
    struct pmux_row row = {.size = sizeof row,
                           .region = region,
                           .readings = readings,
                           .reading_count = SERIES_COUNT,
                           .reading_stride = sizeof *readings};
    uint64_t begin_ms = strtoull(line, &rest, 10), end_ms = strtoull(rest, &rest, 10);

    if (sscanf(rest, "%*s %1023[^\t]%c", output, &tab) != 2 || tab != '\t' || end_ms < begin_ms)
        return 1;
    /* Unless it is escaped, a slash nests one region in another. */
    for (const char *at = output; *at; *next++ = *at++)
        if (*at == '/' || *at == '\\')
            *next++ = '\\';
    *next = '\0';
    readings[CALLS].value.u64 = 1;
    readings[TOTAL_NS].value.u64 = (end_ms - begin_ms) * 1000000;
    return sink->row(sink, &row);
}

static int read_log(const struct pmux_host *host, const char *path, const struct pmux_sink *sink,
                    struct pmux_error *error)
{
    struct pmux_reading readings[SERIES_COUNT];
    FILE *file = fopen(path, "r");
    size_t capacity = 0, number = 0;
    char *line = NULL;
    int rc = file ? declare(sink, readings) : 0;

    (void)host;
    while (file && rc == 0 && getline(&line, &capacity, file) > 0)
        if (++number > 1)
            rc = read_step(line, sink, readings);
    if (rc > 0) {
        rc = -EBADMSG;
        snprintf(error->message, sizeof error->message, "%s:%zu: not a step", path, number);
    } else if (rc == 0 && (!file || !feof(file))) {
        rc = -errno;
        snprintf(error->message, sizeof error->message, "%s: %s", path, strerror(-rc));
    }
    free(line);
    if (file)
        fclose(file);
    return rc;
}

static const void *extension(const char *id)
{
    static const struct pmux_import_extension import = {
        .size = sizeof import, .probe = probe, .read = read_log};

    return strcmp(id, PMUX_EXTENSION_IMPORT) == 0 ? &import : NULL;
}

const struct pmux_plugin *pmux_plugin_entry(const struct pmux_host *host)
{
    static const struct pmux_plugin plugin = {.size = sizeof plugin,
                                              .abi_major = PMUX_ABI_MAJOR,
                                              .name = "ninja",
                                              .description = "The steps in a .ninja_log",
                                              .extension = extension};

    (void)host;
    return &plugin;
}
