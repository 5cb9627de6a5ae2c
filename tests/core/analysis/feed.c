#include "tests/core/analysis/feed.h"

#include <stdlib.h>

const struct pmux_sink *sink;

static struct analysis *analysis;
static ARRAY_OF(struct written) cells;

static const char *kept(const char *borrowed)
{
    return borrowed ? text("%s", borrowed) : NULL;
}

static int keep_table(void *self, const struct pmux_report *report, const struct pmux_table *table,
                      struct pmux_error *error)
{
    (void)self, (void)report, (void)error;
    for (size_t i = 0; i < (size_t)table->row_count * table->column_count; i++) {
        struct written fresh = {kept(table->scope),
                                kept(table->columns[i % table->column_count].name),
                                table->labels[i / table->column_count], .cell = table->cells[i]};

        fresh.label.id = kept(fresh.label.id);
        fresh.label.callers = kept(fresh.label.callers);
        if (table->exclusive)
            fresh.exclusive = table->exclusive[i];
        if (table->spreads)
            fresh.spread = table->spreads[i];
        if (!(fresh.cell.flags & PMUX_CELL_ABSENT))
            cr_assert(ARRAY_PUSH(cells, fresh));
    }
    return 0;
}

static int do_nothing(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    (void)self, (void)report, (void)error;
    return 0;
}

void feed_open(const char *by)
{
    static const struct writer writer = {.calls = {.table = keep_table, .finish = do_nothing}};
    struct request *request = &rig.session.request;

    if (by)
        cr_assert_eq(scopes_parse(by, &request->by, &request->crossings, &rig.error), 0, "%s",
                     rig.error.message);
    cr_assert_eq(analysis_open(&rig.session,
                               &(struct analysis_options){.writer = &writer, .live = true},
                               &analysis, &rig.error),
                 0);
    sink = analysis_sink(analysis);
}

void feed_close(void)
{
    analysis_close(analysis);
    free(cells.items);
    notes_free(&rig.session.notes);
    rig_close();
}

uint32_t feed_series(const char *device, const char *name, uint32_t group)
{
    struct pmux_counter counter = {.size = sizeof counter, .name = name};
    int id = sink->series(sink, &(struct pmux_series){.size = sizeof(struct pmux_series),
                                                      .group = group,
                                                      .device = device,
                                                      .counter = &counter});

    cr_assert_geq(id, 0);
    return (uint32_t)id;
}

struct pmux_reading count_of(uint32_t series, uint64_t value)
{
    return (struct pmux_reading){.value.u64 = value, .status = PMUX_MEASURED, .series = series};
}

static void assert_taken(int rc)
{
    cr_assert_eq(analysis_explain(analysis, rc, &rig.error), 0, "%s", rig.error.message);
}

void feed_row(struct pmux_row row, const struct pmux_reading *readings, size_t count)
{
    row.size = sizeof row;
    row.readings = readings;
    row.reading_count = (uint32_t)count;
    row.reading_stride = sizeof *readings;
    assert_taken(sink->row(sink, &row));
}

void feed_record(struct pmux_record record, const char *stack)
{
    struct pmux_frame frames[16] = {0};
    char copy[512], *rest = stack ? strcpy(copy, stack) : NULL, *word;

    while ((word = strsep(&rest, ";"))) {
        struct pmux_frame *frame = &frames[record.frame_count++];

        if (*word == '+')
            frame->flags = PMUX_FRAME_INLINED;
        frame->function = strsep(&word, "@") + (frame->flags != 0);
        frame->module = word ? strsep(&word, ":") : "app";
        frame->source = word;
    }
    record.size = sizeof record;
    record.frames = frames;
    record.frame_stride = sizeof *frames;
    record.reading_stride = sizeof *record.readings;
    assert_taken(sink->record(sink, &record));
}

void feed_finish(void)
{
    cr_assert_eq(analysis_finish(analysis, &rig.error), 0, "%s", rig.error.message);
}

static const char *row_of(const struct written *cell)
{
    return cell->label.part ? text("%s|%s", cell->label.part, cell->label.id) : cell->label.id;
}

const struct written *written(const char *scope, const char *row, const char *name)
{
    FOR_EACH (cell, cells)
        if (strcmp(cell->scope, scope) == 0 && strcmp(cell->name, name) == 0 &&
            strcmp(row_of(cell), row) == 0)
            return cell;
    return NULL;
}

double written_value(const char *scope, const char *row, const char *name)
{
    const struct written *found = written(scope, row, name);

    cr_assert(found && found->cell.status != PMUX_UNAVAILABLE, "%s %s has no %s", scope, row, name);
    return found->cell.value;
}

const char *written_rows(const char *scope)
{
    const char *rows = "", *last = NULL;

    FOR_EACH (cell, cells)
        if (strcmp(cell->scope, scope) == 0 && (!last || strcmp(last, row_of(cell)) != 0)) {
            last = row_of(cell);
            rows = text("%s%s%s", rows, *rows ? " " : "", last);
        }
    return rows;
}

const char *written_notes(void)
{
    const struct pmux_report *report = analysis_report(analysis);
    const char *notes = "";

    for (size_t i = 0; i < report->note_count; i++)
        notes = text("%s%s\n", notes, report->notes[i].value);
    return notes;
}
