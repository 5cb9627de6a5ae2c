#include "core/regions/library/report.h"

#include "core/analysis.h"
#include "core/regions/library/destination.h"
#include "core/regions/library/process.h"
#include "core/regions/library/shelter.h"
#include "core/regions/replay.h"
#include "lib/support/name.h"

#include <pmux/pmux.h>
#include <string.h>
#include <unistd.h>

/* Returns the number of rows, or a failure. */
static int evaluate(const struct writer *writer, const struct replay_options *replay,
                    struct pmux_error *error)
{
    struct analysis_options options = {.writer = writer, .live = true};
    struct analysis *analysis;
    const struct pmux_sink *sink;
    int rc = analysis_open(process.session, &options, &analysis, error), rows = 0;

    if (rc < 0)
        return rc;
    sink = analysis_sink(analysis);
    rc = sink->fact(sink, "command", program_invocation_name);
    if (rc >= 0)
        rc = plan_declare_machine(process.session, sink);
    if (rc >= 0)
        rc = plan_declare(&process.plan, 0, 0, sink);
    if (rc >= 0)
        rc = rows = replay_store(&process.store, replay, sink, error);
    if (rc >= 0)
        rc = analysis_finish(analysis, error);
    rc = analysis_explain(analysis, rc, error);
    analysis_close(analysis);
    return rc < 0 ? rc : rows;
}

static int report_so_far(const struct writer *writer, struct pmux_error *error)
{
    return evaluate(writer, &(struct replay_options){0}, error);
}

static int report_finally(const struct writer *writer, struct pmux_error *error)
{
    return evaluate(writer, &(struct replay_options){.has_ended = true}, error);
}

static int write_now(void *unused, struct pmux_error *error)
{
    (void)unused;
    return destination_write(report_so_far, error);
}

int report_write(struct pmux_error *error)
{
    return shelter_run(write_now, NULL, error);
}

static int write_at_exit(void *unused, struct pmux_error *error)
{
    (void)unused;
    if (destination_write(report_finally, error) == 0)
        return 0;
    process_complain("no report as asked for", error);
    return destination_write_instead(report_finally, error);
}

void report_at_exit(struct pmux_error *error)
{
    shelter_run(write_at_exit, NULL, error);
}

struct query {
    const char *name;
    struct pmux_cell found;
    size_t columns, values;
    bool is_ambiguous;
    struct suggestion suggestion;
    struct pmux_error reason;
};

/* The name alone, or after its device and a slash. */
static bool is_wanted(const struct query *query, const struct pmux_column *column)
{
    size_t length = strlen(or_empty(column->device));

    return name_equal(query->name, column->name) ||
           (length && strncmp(query->name, column->device, length) == 0 &&
            query->name[length] == '/' && name_equal(query->name + length + 1, column->name));
}

/* Each type of core has a column of the same name. Their counts add up; their metrics do not. */
static void take_cell(struct query *query, const struct pmux_column *column,
                      const struct pmux_cell *cell)
{
    query->columns++;
    if (cell->status == PMUX_UNAVAILABLE) {
        fail(&query->reason, 0, "%s", or_empty(cell->reason));
        query->is_ambiguous |= column->flags & PMUX_COLUMN_CUMULATIVE;
        return;
    }
    query->is_ambiguous |= query->values++ && !(column->flags & PMUX_COLUMN_CUMULATIVE);
    query->found.value += cell->value;
    if (cell->status > query->found.status)
        query->found.status = cell->status;
}

static int search_table(void *self, const struct pmux_report *report,
                        const struct pmux_table *table, struct pmux_error *error)
{
    struct query *query = self;

    (void)report, (void)error;
    if (strcmp(table->scope, "region") != 0 || table->row_count == 0)
        return 0;
    for (uint32_t i = 0; i < table->column_count; i++) {
        const struct pmux_column *column =
            PMUX_AT(const struct pmux_column, table->columns, table->column_stride, i);
        const struct pmux_cell *cell =
            PMUX_AT(const struct pmux_cell, table->cells, table->cell_stride, i);

        if (!is_wanted(query, column))
            suggestion_offer(&query->suggestion, column->name);
        else if (!(cell->flags & PMUX_CELL_ABSENT))
            take_cell(query, column, cell);
    }
    return 0;
}

static int finish_search(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    (void)self, (void)report, (void)error;
    return 0;
}

struct question {
    const char *path, *name;
    double *value;
};

static int answer(void *argument, struct pmux_error *error)
{
    const struct question *question = argument;
    const char *path = question->path, *name = question->name;
    struct query query = {.name = name, .suggestion.wanted = name};
    struct writer writer = {
        .calls = {.size = sizeof writer.calls, .table = search_table, .finish = finish_search},
        .self = &query};
    struct replay_options replay = {
        .pass = process.pass, .only_path = path, .only_pid = (uint32_t)getpid()};
    int rows = evaluate(&writer, &replay, error);

    if (rows < 0)
        return rows;
    if (rows == 0)
        return fail(error, -ENOENT, "this process has had no region '%.200s'", path);
    if (query.columns == 0)
        return fail(error, -ENOENT, "'%.200s' is not among the counters and metrics asked for%s%s",
                    name, *query.suggestion.best ? "; the nearest is " : "", query.suggestion.best);
    if (query.values == 0)
        return fail(error, -ENODATA, "%.200s is unavailable: %s", name, query.reason.message);
    if (query.is_ambiguous)
        return fail(error, -ENOTUNIQ, "%.200s differs by device; ask for DEVICE/%.200s", name,
                    name);
    *question->value = query.found.value;
    if (query.found.status == PMUX_SUSPECT)
        return PMUX_READ_SUSPECT;
    return query.found.status == PMUX_ESTIMATED ? PMUX_READ_ESTIMATED : 0;
}

int report_read(const char *path, const char *name, double *value, struct pmux_error *error)
{
    return shelter_run(answer, &(struct question){path, name, value}, error);
}
