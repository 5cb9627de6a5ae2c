/* Imports what `perf stat` printed: reads each line, or says why not. */
#include "lib/plugin/entry.h"
#include "lib/support/name.h"
#include "lib/support/number.h"
#include "plugins/importers/perf_stat/importer.h"

#include <inttypes.h>
#include <pmux/plugin.h>
#include <stdlib.h>

#define CPUID "Using CPUID "
#define REPEATS "perf_stat.repeats"

static const struct {
    enum pmux_level level;
    const char *text;
} causes[CAUSE_COUNT] = {
    [FOREIGN] = {PMUX_LEVEL_INFO, "skipped a line that holds no count"},
    [STRAY] = {PMUX_LEVEL_WARNING, "this line is not a count, and is left out"},
    [OUTSIDE] = {PMUX_LEVEL_WARNING, "this looks like a count, but belongs to no run of perf stat, "
                                     "and is left out"},
    [EMPTY_RUN] = {PMUX_LEVEL_WARNING, "this run has no counts, and is left out"},
    [SUMMARY] = {PMUX_LEVEL_INFO, "a count without a time is taken for the --summary of the "
                                  "intervals above it, and is left out"},
    [NEGATIVE] = {PMUX_LEVEL_WARNING, "the count is negative, and is left out"},
    [ROUNDED] = {PMUX_LEVEL_WARNING, "the count has lost digits, as when a spreadsheet saves it"},
    [OTHER_UNIT] = {PMUX_LEVEL_WARNING, "the unit is not this event's, and the count is left out"},
    [NEWCOMER] = {PMUX_LEVEL_WARNING,
                  "the intervals above lack this count, so its total is too low"},
    [UNKNOWN_MEMBER] = {PMUX_LEVEL_WARNING, "a member of this object is unknown, and is left out"},
    [OTHER_METRIC] = {PMUX_LEVEL_INFO, "perf printed a metric without its counts; of those, only "
                                       "top-down levels 1 and 2 are read"},
    [SECOND_FIGURE] = {PMUX_LEVEL_WARNING, "this top-down figure comes again without saying for "
                                           "which type of core, and is left out"},
    [TAKEN_FOR_RUN] = {PMUX_LEVEL_INFO,
                       "the events come again, and are taken for another run of one command; if "
                       "they are further groups of one run, give --option " REPEATS "=groups"},
    [TAKEN_FOR_GROUP] = {PMUX_LEVEL_INFO,
                         "an event comes again, and is taken for another group of the same run; if "
                         "another run begins here, give --option " REPEATS "=runs"},
};

static int probe(const char *path)
{
    int score = dialect_detect(path, NULL);

    return score < 0 ? 0 : score;
}

/* ---- Lines ---- */

static int take_start(struct importer *importer, const char *date)
{
    const struct pmux_sink *sink = importer->table.sink;
    int rc = end_run(importer);

    importer->dialect.titled = false;
    if (rc < 0 || importer->said_date)
        return rc;
    importer->said_date = true;
    return sink->fact(sink, "date", date);
}

/* perf -v pads an Arm core's id to 64 bits. */
static int take_cpu_id(struct importer *importer, const char *id)
{
    uint64_t midr;

    if (number_parse_u64(id, &midr))
        snprintf(importer->cpu_id, sizeof importer->cpu_id, "0x%08" PRIx64, midr);
    else
        snprintf(importer->cpu_id, sizeof importer->cpu_id, "%s", id);
    importer->table.cpu_id = importer->cpu_id;
    return 0;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* perf's headers and hints, and the rows of --table, whose mean follows them. */
static bool carries_nothing(const char *text)
{
    static const char *const starts[] = {"Some events weren't counted",
                                         "echo 0 > /proc/sys/kernel/nmi_watchdog",
                                         "echo 1 > /proc/sys/kernel/nmi_watchdog",
                                         "perf stat ...",
                                         "The events in group usually have to be from the same PMU",
                                         "# Table of individual measurements:",
                                         "# Final result:"};
    size_t length = strlen(text);

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(text, starts[i]))
            return true;
    if (*text == '#')
        return starts_with(text + strspn(text, "# "), "time ") && !strpbrk(text, "0123456789");
    return !text[strspn(text, "[]")] ||
           (text[length - 1] == '#' && strspn(text, "0123456789.,+-() #") == length);
}

static int take_other(struct importer *importer, char *line_text, bool is_broken)
{
    struct span cells[FIGURE_COLUMN_LIMIT];
    char *text = line_text, *title;
    struct figure_header own_header;
    enum line_kind kind;
    struct line line;

    unwrap_cell(text, strlen(text));
    if ((title = strstr(text, TITLE)))
        return title_begin(importer, text, title);
    text = trim(text);
    if (starts_with(text, STARTED))
        return take_start(importer, text + strlen(STARTED));
    if (starts_with(text, CPUID))
        return take_cpu_id(importer, text + strlen(CPUID));
    if ((kind = figure_object_parse(text, &own_header, &line, cells)) == LINE_METRIC)
        return take_figure_row(importer, &own_header, &line, cells);
    is_broken |= kind == LINE_BROKEN;
    if (figure_header_parse(text, &importer->header) || carries_nothing(text))
        return 0;
    if (importer->header.count)
        return figure_row_parse(text, &importer->header, &line, cells)
                   ? take_figure_row(importer, &importer->header, &line, cells)
                   : enter(importer, importer->ended ? FOREIGN : STRAY);
    if (is_broken && importer->table.count)
        return lines_fail(&importer->lines, importer->error,
                          "not a whole line of perf stat, with a count, an event and its times: "
                          "%.200s",
                          text);
    return enter(importer,
                 is_broken || (importer->dialect.titled && !importer->ended) ? STRAY : FOREIGN);
}

/* Drops a terminal's colours, and makes a web page's no-break spaces plain. Returns the length. */
static size_t make_plain(char *text)
{
    char *out = text;

    for (const char *at = text; *at;) {
        size_t code = at[0] == '\033' && at[1] == '[' ? 2 + strspn(at + 2, "0123456789;") : 0;

        if (code && at[code] == 'm') {
            at += code + 1;
        } else if (starts_with(at, "\u00a0")) {
            at += strlen("\u00a0");
            *out++ = ' ';
        } else {
            *out++ = *at++;
        }
    }
    *out = '\0';
    return (size_t)(out - text);
}

static int take_line(struct importer *importer)
{
    char *text = importer->lines.text;
    size_t length = importer->lines.length;
    struct line line;

    /* An empty line matters only within a command, and is not worth trying in every dialect. */
    if (!length && !importer->title.is_open)
        return 0;
    if (importer->dialect.format == FORMAT_TEXT) {
        length = unwrap_cell(text, strpbrk(text, "\033\xa0") ? make_plain(text) : length);
        if (*importer->quoting && starts_with(text, importer->quoting))
            memset(text, ' ', strlen(importer->quoting));
    }

    enum line_kind kind = dialect_parse(&importer->dialect, (struct span){text, length}, &line);
    int rc = title_continue(importer, text, kind);
    if (rc)
        return rc;
    if (kind > LINE_BROKEN && line.has_unknown)
        enter(importer, UNKNOWN_MEMBER);
    switch (kind) {
    case LINE_COUNT:
        return take_count(importer, &line);
    case LINE_METRIC:
    case LINE_HEADING:
        if (!line.comment.length && kind == LINE_METRIC && line.coverage >= 100)
            return 0;
        return take_metric(importer, &line, kind == LINE_HEADING);
    case LINE_TIME:
        return take_time(importer, &line);
    default:
        return take_other(importer, text, kind == LINE_BROKEN);
    }
}

/* ---- The file ---- */

static int finish(struct importer *importer)
{
    const struct pmux_sink *sink = importer->table.sink;
    const char *path = importer->lines.input.path;
    int rc = 0;

    if (importer->first_command && importer->subjects.entries.count == 1)
        rc = sink->fact(sink, "command", importer->first_command);
    if (rc >= 0)
        rc = runs_send(&importer->table.runs, importer->interval_runs, path, sink);
    for (enum cause cause = 0; cause < CAUSE_COUNT && rc >= 0; cause++)
        rc =
            ledger_report(&importer->ledgers[cause], sink, causes[cause].level, causes[cause].text);
    if (rc >= 0 && importer->table.has_tree && !importer->table.cpu_id)
        rc = sink_note(sink, PMUX_LEVEL_INFO,
                       "%s: top-down is as computed by perf, unless --cpu names the model and the "
                       "capture has the counts that its formulas need",
                       path);
    if (rc >= 0 && importer->has_means)
        rc = sink_note(sink, PMUX_LEVEL_INFO,
                       "%s: counts are perf's means over its runs, and pass for one run; to give "
                       "diff their spread, collect single runs with perf stat --append",
                       path);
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
        rc = title_give_up(importer);
    if (rc >= 0)
        rc = end_run(importer);
    if (rc == -E2BIG)
        return lines_fail(&importer->lines, importer->error,
                          "past the limit of %d events, %d copies of one, %d CPUs or threads, %d "
                          "counts in an interval or in all runs, or %d bytes in a name",
                          SLOT_LIMIT, COPY_LIMIT, PLACE_LIMIT, CELL_LIMIT, NAME_LIMIT);
    if (rc >= 0 && !importer->table.block)
        return fail(importer->error, -EINVAL,
                    "%s: no counts of perf stat; it prints them to stderr, and can print none "
                    "under --metric-only, if it is killed, or if -I outlasts the command",
                    importer->lines.input.path);
    return rc < 0 ? rc : finish(importer);
}

static int settle_repeats(struct importer *importer, const char *choice)
{
    if (!choice)
        return 0;
    importer->repeats_are_settled = true;
    if (!strcmp(choice, "groups"))
        importer->dialect.run_length = 0;
    else if (strcmp(choice, "runs") != 0)
        return fail(importer->error, -EINVAL, REPEATS " is runs or groups, not '%.60s'", choice);
    else if (!importer->dialect.run_length)
        importer->dialect.run_length = 1;
    return 0;
}

static int read_capture(const struct pmux_host *host, const char *path,
                        const struct pmux_sink *sink, struct pmux_error *error)
{
    struct importer importer = {
        .table = {.sink = sink, .figures_id = "unknown CPU"}, .error = error, .first_line = 1};
    int rc = dialect_detect(path, &importer.dialect);

    if (rc >= 0)
        rc = settle_repeats(&importer, host->option(host, REPEATS));
    if (rc >= 0)
        rc = lines_open(&importer.lines, path, error);
    if (rc >= 0)
        rc = read_lines(&importer);
    table_free(&importer.table);
    map_free(&importer.subjects);
    buffer_free(&importer.title.text);
    lines_close(&importer.lines);
    if (rc == -ENOMEM)
        return fail_memory(error);
    return rc < 0 ? rc : 0;
}

DEFINE_IMPORTER("perf_stat", "perf stat's text, -x and -j output", probe, read_capture)
