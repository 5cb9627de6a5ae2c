/* Imports what `perf stat` printed: finds its format, and cuts it into intervals and runs. */
#include "lib/formats/lines.h"
#include "lib/plugin/entry.h"
#include "lib/support/name.h"
#include "lib/support/number.h"
#include "plugins/importers/perf_stat/table.h"

#include <inttypes.h>
#include <pmux/plugin.h>
#include <stdlib.h>

#define TITLE "Performance counter stats for "
#define STARTED "# started on "
#define CPUID "Using CPUID "

enum { PROBE_SIZE = 1 << 20, STAMP_SIZE = 32, ID_SIZE = 64 };

enum format { FORMAT_UNKNOWN, FORMAT_TEXT, FORMAT_SEPARATED, FORMAT_JSON };

struct dialect {
    enum format format;
    struct separator separator;
    bool titled;
};

struct importer {
    struct lines lines;
    struct dialect dialect;
    struct table table;
    struct pmux_error *error;
    struct pmux_row span; /* of the counts being gathered */
    char stamp[STAMP_SIZE];
    size_t stamp_length;
    uint64_t begin_ns;
    size_t previous_count; /* of lines in the interval before */
    bool ended;            /* the run's elapsed time has been printed */
    bool has_means, has_cgroups, has_threads, said_core_wide, said_tsc;
    size_t stray_count, first_stray;
    char cpu_id[ID_SIZE];
};

/* Until the format is known, lines are read as text, the format that says least about itself. */
static enum line_kind parse_line(struct dialect *dialect, struct span text, struct line *line)
{
    if (dialect->format == FORMAT_UNKNOWN) {
        if (parse_json(text.text, line) == LINE_COUNT)
            dialect->format = FORMAT_JSON;
        else if (find_separator(text, &dialect->separator))
            dialect->format = FORMAT_SEPARATED;
    }
    if (dialect->format == FORMAT_SEPARATED)
        return parse_separated(text, &dialect->separator, line);
    if (dialect->format == FORMAT_JSON)
        return parse_json(text.text, line);

    enum line_kind kind = parse_text(text.text, dialect->titled, line);
    if (kind == LINE_COUNT && line->time.length)
        dialect->format = FORMAT_TEXT;
    return kind == LINE_BROKEN && dialect->format == FORMAT_UNKNOWN ? LINE_OTHER : kind;
}

static int probe(const char *path)
{
    char *head = malloc(PROBE_SIZE), *rest;
    struct dialect dialect = {0};
    struct line line;
    int score = 0;

    if (!head)
        return 0;
    input_head(path, head, PROBE_SIZE);
    /* A program can print much before perf's title, but counts without one must come early. They
     * rank below another tool's header, since its rows can look like them. */
    if (strstr(head, TITLE))
        score = 90;
    head[PROBE_SIZE / 16] = '\0';
    for (char *text = strtok_r(head, "\r\n", &rest); text && score < 70;
         text = strtok_r(NULL, "\r\n", &rest))
        if (parse_line(&dialect, (struct span){text, strlen(text)}, &line) == LINE_COUNT)
            score = dialect.format == FORMAT_UNKNOWN ? 30 : 70;
    free(head);
    return score;
}

static int flush(struct importer *importer)
{
    struct pmux_row *span = &importer->span;

    if (span->flags & PMUX_ROW_INTERVAL) {
        if (!span->duration_ns)
            span->duration_ns = span->time_ns - importer->begin_ns;
        importer->begin_ns = span->time_ns;
    }
    importer->previous_count = importer->table.count;

    int rc = table_flush(&importer->table, span);
    span->duration_ns = 0;
    return rc;
}

/* Half an interval would skew every total, as when perf is killed while it prints. */
static int flush_last(struct importer *importer)
{
    struct table *table = &importer->table;

    if (table->count >= importer->previous_count || importer->has_threads)
        return flush(importer);
    table_skip(table);
    return sink_note(table->sink, PMUX_LEVEL_WARNING,
                     "%s: the interval that ends at %.*s s is incomplete, and is left out",
                     importer->lines.input.path, (int)importer->stamp_length, importer->stamp);
}

static int end_run(struct importer *importer)
{
    if (!importer->table.count)
        return 0;

    int rc = flush_last(importer);
    importer->span = (struct pmux_row){.run = importer->span.run + 1};
    importer->begin_ns = importer->previous_count = importer->stamp_length = 0;
    importer->ended = false;
    return rc;
}

static int enter_interval(struct importer *importer, struct span stamp)
{
    uint64_t time_ns;
    int rc = 0;

    if (stamp.length > STAMP_SIZE || !parse_seconds(stamp, &time_ns))
        return lines_fail(&importer->lines, importer->error, "\"%.*s\" is not a time in seconds",
                          (int)stamp.length, stamp.text);
    if (!importer->stamp_length || time_ns < importer->span.time_ns)
        rc = end_run(importer);
    else if (time_ns > importer->span.time_ns)
        rc = flush(importer);
    memcpy(importer->stamp, stamp.text, stamp.length);
    importer->stamp_length = stamp.length;
    importer->span.flags = PMUX_ROW_INTERVAL;
    importer->span.time_ns = time_ns;
    return rc;
}

static int say_core_wide(struct importer *importer)
{
    const struct pmux_sink *sink = importer->table.sink;

    importer->said_core_wide = true;
    return sink->constant(sink, "", "core_wide", 1);
}

/* Ticks and running time are summed over the same CPUs or threads, so their ratio is the clock. */
static int say_tsc_frequency(struct importer *importer, const struct line *line)
{
    const struct pmux_sink *sink = importer->table.sink;

    if (line->outcome != COUNTED || !line->running_ns || line->coverage < 100 ||
        (!span_is(line->event, "msr/tsc/") && !span_is(line->event, "TSC")))
        return 0;
    importer->said_tsc = true;
    return sink->constant(sink, "", "tsc_hz", line->value.value / (double)line->running_ns * 1e9);
}

static int take_count(struct importer *importer, const struct line *line)
{
    int rc = 0;

    /* --summary repeats the sum of the intervals. */
    if (span_is(line->time, "summary") || (importer->stamp_length && !line->time.length))
        return 0;
    if (!span_equal(line->time, (struct span){importer->stamp, importer->stamp_length}))
        rc = enter_interval(importer, line->time);
    if (rc >= 0 && line->place.length) {
        importer->has_threads |= span_count(line->place, '-') && !is_aggregate(line->place);
        if (!importer->has_threads && !importer->said_core_wide)
            rc = say_core_wide(importer);
    }
    if (rc >= 0 && !importer->said_tsc && !importer->table.block)
        rc = say_tsc_frequency(importer, line);
    if (rc < 0)
        return rc;
    importer->has_means |= line->is_mean;
    importer->has_cgroups |= line->cgroup.length > 0;
    if (!span_starts(line->event, "duration_time"))
        return table_add(&importer->table, line);
    if (line->outcome == COUNTED && line->value.count && !importer->span.duration_ns)
        importer->span.duration_ns = line->value.count;
    return 0;
}

static int take_title(struct importer *importer, char *subject)
{
    const struct pmux_sink *sink = importer->table.sink;
    char *open = strchr(subject, '\''), *close = strrchr(subject, '\'');

    if (importer->stamp_length)
        return 0;
    if (!importer->dialect.titled && !importer->table.block)
        table_clear(&importer->table);
    importer->dialect = (struct dialect){.format = FORMAT_TEXT, .titled = true};

    int rc = end_run(importer);
    importer->ended = false;
    if (rc < 0 || open == close || importer->span.run)
        return rc;
    *close = '\0';
    if (!strcmp(open + 1, "system wide"))
        return say_core_wide(importer);
    return open == subject ? sink->fact(sink, "command", open + 1) : 0;
}

/* perf -v pads an Arm core's id to 64 bits. */
static void take_cpu_id(struct importer *importer, const char *id)
{
    uint64_t midr;

    if (number_parse_u64(id, &midr))
        snprintf(importer->cpu_id, sizeof importer->cpu_id, "0x%08" PRIx64, midr);
    else
        snprintf(importer->cpu_id, sizeof importer->cpu_id, "%s", id);
    importer->table.cpu_id = importer->cpu_id;
}

static int take_other(struct importer *importer)
{
    const struct pmux_sink *sink = importer->table.sink;
    char *text = trim(importer->lines.text), *title = strstr(text, TITLE);

    if (title)
        return take_title(importer, title + strlen(TITLE));
    if (!strncmp(text, STARTED, strlen(STARTED))) {
        int rc = end_run(importer);

        return rc < 0 || importer->span.run ? rc : sink->fact(sink, "date", text + strlen(STARTED));
    }
    if (!strncmp(text, CPUID, strlen(CPUID)))
        take_cpu_id(importer, text + strlen(CPUID));
    else if (importer->table.count && !importer->ended && (is_digit(*text) || *text == '<') &&
             !strstr(text, ") #") && !importer->stray_count++)
        importer->first_stray = importer->lines.number;
    return 0;
}

static int take_line(struct importer *importer)
{
    struct span text = {importer->lines.text, importer->lines.length};
    enum format before = importer->dialect.format;
    struct line line;
    enum line_kind kind = parse_line(&importer->dialect, text, &line);

    if (before != importer->dialect.format && !importer->table.block)
        table_clear(&importer->table);
    switch (kind) {
    case LINE_COUNT:
        return importer->ended ? 0 : take_count(importer, &line);
    case LINE_METRIC:
        if (importer->ended || (importer->stamp_length && importer->dialect.format == FORMAT_TEXT &&
                                !line.time.length))
            return 0;
        return table_annotate(&importer->table, &line);
    case LINE_TIME:
        importer->ended = !importer->stamp_length && importer->dialect.titled;
        return table_has(&importer->table, line.event) ? 0 : take_count(importer, &line);
    case LINE_BROKEN:
        return lines_fail(
            &importer->lines, importer->error,
            "not a whole line of perf stat, with a count in full digits, an event and "
            "its times: %.200s",
            text.text + strspn(text.text, " "));
    default:
        return take_other(importer);
    }
}

static int add_notes(const struct importer *importer)
{
    const struct pmux_sink *sink = importer->table.sink;
    const char *path = importer->lines.input.path;
    int rc = 0;

    if (importer->stray_count)
        rc = sink_note(sink, PMUX_LEVEL_WARNING,
                       "%s:%zu: this line is not a count, and is left out (%zu such lines in all)",
                       path, importer->first_stray, importer->stray_count);
    if (rc >= 0 && importer->has_means)
        rc = sink_note(sink, PMUX_LEVEL_INFO, "%s: counts are perf's means over its runs", path);
    if (rc >= 0 && importer->has_cgroups)
        rc = sink_note(sink, PMUX_LEVEL_INFO,
                       "%s: counts are summed over cgroups, so nested ones count twice", path);
    return rc;
}

static int read_lines(struct importer *importer)
{
    const struct pmux_sink *sink = importer->table.sink;
    int rc = sink->fact(sink, "format", "perf stat");

    while (rc >= 0 && (rc = lines_next(&importer->lines, importer->error)) > 0)
        rc = take_line(importer);
    if (rc >= 0)
        rc = end_run(importer);
    if (rc == -ENOMEM)
        return fail_memory(importer->error);
    if (rc == -E2BIG)
        return lines_fail(&importer->lines, importer->error,
                          "past the limit of %d events, %d copies of one, %d CPUs or threads, %d "
                          "counts in an interval, or %d bytes in a name",
                          SLOT_LIMIT, COPY_LIMIT, PLACE_LIMIT, CELL_LIMIT, NAME_LIMIT);
    if (rc >= 0 && !importer->table.block)
        return fail(importer->error, -EINVAL,
                    "%s: no counts of perf stat; it prints them to stderr, and not under "
                    "--metric-only",
                    importer->lines.input.path);
    return rc < 0 ? rc : add_notes(importer);
}

static int read_capture(const struct pmux_host *host, const char *path,
                        const struct pmux_sink *sink, struct pmux_error *error)
{
    struct importer importer = {.table = {.sink = sink}, .error = error};
    int rc = lines_open(&importer.lines, path, error);

    (void)host;
    if (rc == 0)
        rc = read_lines(&importer);
    table_clear(&importer.table);
    lines_close(&importer.lines);
    return rc < 0 ? rc : 0;
}

DEFINE_IMPORTER("perf_stat", "perf stat's text, -x and -j output", probe, read_capture)
