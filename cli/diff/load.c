/* Runs the analysis of one side into a writer that keeps its cells and its stacks. */
#include "cli/diff/diff.h"

#include <string.h>

/* Each of a thousand runs could have a warning with numbers of its own. */
enum { LIVE_WARNING_LIMIT = 12 };

struct loader {
    struct comparison *comparison;
    struct source source;
    uint64_t runs; /* that the input holds */
    struct buffer key, text;
};

/* A cell, with what its table says about it. */
struct reading {
    struct pmux_cell cell;
    struct pmux_spread spread;
    const char *unit, *formula;
};

static int find_total(const struct pmux_table *table, const char *counter)
{
    for (uint32_t c = 0; c < table->column_count && strcmp(table->scope, "total") == 0; c++)
        if (table_column(table, c)->kind == PMUX_COLUMN_COUNTER &&
            name_equal(table_column(table, c)->name, counter))
            return (int)c;
    return -1;
}

/* The column that says best how much time a row took, or -1. */
static int find_cost(const struct pmux_table *table)
{
    int cost = table_statistic(table, "critical_ns"), first = -1;

    if (cost >= 0 || (cost = table_statistic(table, "total_ns")) >= 0)
        return cost;
    for (uint32_t c = 0; c < table->column_count; c++) {
        const struct pmux_column *column = table_column(table, c);

        if (column->kind != PMUX_COLUMN_COUNTER || column->flags & PMUX_COLUMN_STATISTIC)
            continue;
        if (stack_event_is_time(column->name))
            return (int)c;
        if (column->flags & PMUX_COLUMN_SHOWN && (first < 0 || name_equal(column->name, "cycles")))
            first = (int)c;
    }
    return first >= 0 ? first : table_statistic(table, "samples");
}

static bool is_minor(const struct pmux_column *column)
{
    if (column->flags & PMUX_COLUMN_STATISTIC)
        return !name_equal(column->name, "calls") && !name_equal(column->name, "total_ns") &&
               !name_equal(column->name, "mean_ns");
    return column->kind == PMUX_COLUMN_COUNTER && !(column->flags & PMUX_COLUMN_SHOWN);
}

static bool has_sparse_rows(const struct pmux_table *table)
{
    for (enum scope_id scope = 0; scope < SCOPE_COUNT; scope++)
        if (table_is_of(table, scope_rules[scope].name))
            return scope_rules[scope].traits & TRAIT_SPARSE || scope == SCOPE_PROCESS;
    return false;
}

static bool adds_up(const struct pmux_column *column)
{
    return column->flags & PMUX_COLUMN_CUMULATIVE ||
           (column->flags & PMUX_COLUMN_STATISTIC && strstr(column->name, "share"));
}

static struct reading read_cell(const struct pmux_table *table, size_t row, size_t place)
{
    const struct pmux_column *column = table_column(table, place);
    struct reading reading = {*table_cell(table, row, place), .unit = column->unit,
                              .formula = column->formula};

    reading.cell.status = (uint16_t)cell_status(&reading.cell);
    if (reading.cell.status == PMUX_UNAVAILABLE)
        reading.cell.value = 0;
    if (reading.cell.status == PMUX_MEASURED)
        reading.cell.reason = NULL;
    if (table->spreads && table->flags & PMUX_TABLE_RUNS)
        reading.spread = *table_spread(table, row, place);
    return reading;
}

/* A spread leaves out the runs that lack the row, though the cell's mean has them as 0. */
static void count_empty_runs(struct reading *reading, uint64_t runs)
{
    struct pmux_spread *spread = &reading->spread;
    double some = (double)spread->count, all = (double)runs, squares;

    if (!spread->count || spread->count >= runs ||
        fabs(reading->cell.value * all - spread->mean * some) > 1e-6 * spread->mean)
        return;
    squares = (some - 1) * spread->deviation * spread->deviation +
              some * (1 - some / all) * spread->mean * spread->mean;
    spread->deviation = sqrt(squares / (all - 1));
    spread->count = runs;
}

static bool take_reading(struct loader *loader, const struct entry *model, struct reading reading)
{
    struct comparison *comparison = loader->comparison;
    struct entry *entry = diff_match(comparison, model, &loader->key);
    struct measurement *side;

    if (!entry)
        return false;
    side = &entry->sides[loader->source.side];
    entry->minor &= model->minor;
    entry->step = fmax(entry->step, model->step);
    if (entry->pairs != model->pairs || (side->present && !entry->pairs))
        return true;
    side->present = true;
    side->unit = diff_keep(comparison, reading.unit);
    side->formula = diff_keep(comparison, reading.formula);
    reading.cell.reason = diff_keep(comparison, reading.cell.reason);
    if (entry->pairs)
        return pairs_take(entry, loader->source.side, &reading.cell);
    if (entry->is_sparse)
        count_empty_runs(&reading, loader->runs);
    side->cell = reading.cell;
    side->runs = 1;
    if (reading.spread.count > 1 && isfinite(reading.spread.deviation)) {
        side->runs = reading.spread.count;
        side->deviation = reading.spread.deviation;
    }
    return true;
}

static void describe_column(struct loader *loader, struct entry *model,
                            const struct pmux_column *column)
{
    struct comparison *comparison = loader->comparison;

    loader->text.length = 0;
    for (size_t i = 0; i < column->input_count; i++) {
        buffer_puts(&loader->text, column->inputs[i]);
        buffer_putc(&loader->text, '\n');
    }
    model->inputs = diff_keep(comparison, buffer_text(&loader->text));
    model->device = diff_renamed(comparison, diff_keep(comparison, column->device));
    model->name = diff_keep(comparison, column->name);
    model->tree = diff_keep(comparison, column->tree);
    model->parent = diff_keep(comparison, column->parent);
    model->kind = column->kind;
}

static struct entry describe_row(struct loader *loader, const struct pmux_table *table, size_t row)
{
    struct comparison *comparison = loader->comparison;
    const struct pmux_label *label = table_label(table, row);
    struct entry model = {.scope = diff_keep(comparison, table->scope),
                          .id = diff_keep(comparison, label->id),
                          .part = diff_keep(comparison, label->part),
                          .module = diff_keep(comparison, label->module),
                          .reason = diff_keep(comparison, label->reason),
                          .demangled = diff_keep(comparison, label->demangled),
                          .pairs = loader->source.pairs};

    diff_rename(comparison, &model);
    return model;
}

/* A share can rise because the rest fell, so it is a node's time that explains a change. How the
 * share and the whole vary together is not known, so its deviation is the largest possible. */
static bool take_node_time(struct loader *loader, struct entry model, struct reading share,
                           const struct reading *elapsed)
{
    struct reading time = {share.cell, share.spread, "ns", NULL};

    if (!diff_is_trusted(&elapsed->cell) ||
        !(name_equal(model.tree, "wall_time") || name_equal(model.tree, "elapsed")))
        return true;
    time.cell.flags = 0;
    time.cell.value = share.cell.value * elapsed->cell.value / 100;
    time.spread.deviation = (share.spread.deviation * elapsed->cell.value +
                             share.cell.value * elapsed->spread.deviation) /
                            100;
    model.scope = diff_keep(loader->comparison, NODE_SCOPE);
    model.id = model.name;
    model.is_node = model.is_cost = true;
    return take_reading(loader, &model, time);
}

static bool take_row(struct loader *loader, const struct pmux_table *table, size_t row, int cost)
{
    struct entry model = describe_row(loader, table, row);
    int window_place = find_total(table, "accelerator_window_ns");
    int elapsed_place = find_total(table, ELAPSED_NAME),
        samples_place = table_statistic(table, "samples");
    double samples = 0;
    bool is_sparse = has_sparse_rows(table), complete = true;
    struct reading elapsed = {0}, covered;

    if (samples_place >= 0)
        samples = read_cell(table, row, (size_t)samples_place).cell.value;
    if (elapsed_place >= 0)
        elapsed = read_cell(table, row, (size_t)elapsed_place);
    covered = window_place < 0 ? elapsed : read_cell(table, row, (size_t)window_place);
    for (int place = 0; place < (int)table->column_count && complete; place++) {
        const struct pmux_column *column = table_column(table, (size_t)place);
        struct reading reading = read_cell(table, row, (size_t)place);

        if (reading.cell.flags & PMUX_CELL_ABSENT)
            continue;
        describe_column(loader, &model, column);
        model.is_elapsed = place == elapsed_place;
        model.is_cost = place == cost;
        model.step = is_sparse && adds_up(column) && samples > 0 ? reading.cell.value / samples : 0;
        model.is_sparse = is_sparse && adds_up(column);
        model.minor = is_minor(column) && !model.is_elapsed && !model.is_cost;
        complete = take_reading(loader, &model, reading) &&
                   take_node_time(loader, model, reading,
                                  name_equal(model.tree, "elapsed") ? &covered : &elapsed);
    }
    return complete && !loader->text.failed && !loader->comparison->memory.failed;
}

static void note_totals(struct loader *loader, const struct pmux_table *table)
{
    int elapsed = find_total(table, ELAPSED_NAME);

    for (size_t c = 0; c < table->column_count; c++)
        if (read_cell(table, 0, c).spread.count > loader->runs)
            loader->runs = read_cell(table, 0, c).spread.count;
    if (loader->source.pairs && elapsed >= 0)
        loader->source.pairs->elapsed[loader->source.side] =
            read_cell(table, 0, (size_t)elapsed).cell.value;
}

static int take_table(void *self, const struct pmux_report *report, const struct pmux_table *table,
                      struct pmux_error *error)
{
    struct loader *loader = self;
    bool is_total = strcmp(table->scope, "total") == 0;
    int cost = is_total ? -1 : find_cost(table);

    (void)report;
    if (table->flags & PMUX_TABLE_INTERVALS || !table->row_count)
        return 0;
    if (is_total)
        note_totals(loader, table);
    /* Sampling slows a run, so its totals are not those of the program. */
    if (is_total && loader->source.pairs == &loader->comparison->profiled)
        return 0;
    for (size_t row = 0; row < table->row_count; row++)
        if (!take_row(loader, table, row, cost))
            return fail_memory(error);
    return 0;
}

static int take_record(void *self, const struct pmux_report *report,
                       const struct pmux_record *record, struct pmux_error *error)
{
    struct loader *loader = self;

    (void)report;
    /* The child's own time is there already. */
    if (record->kind == PMUX_RECORD_WAIT && strcmp(or_empty(record->name), "child") == 0)
        return 0;
    return stack_tree_add(&loader->comparison->stacks[loader->source.side], record, error);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void take_warning(struct loader *loader, const char *text)
{
    struct comparison *comparison = loader->comparison;

    /* That one short run has no waits, say, is no news. */
    if (loader->source.live &&
        (starts_with(text, "--by ") || comparison->warnings.count >= LIVE_WARNING_LIMIT))
        return;
    diff_warn(comparison, "%c: %s", loader->source.side == SIDE_A ? 'A' : 'B', text);
}

static int take_report(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    struct loader *loader = self;
    struct comparison *comparison = loader->comparison;
    enum side side = loader->source.side;

    for (size_t i = 0; i < report->note_count; i++)
        if (strcmp(report->notes[i].key, "note") != 0)
            take_warning(loader, report->notes[i].value);
    if (comparison->facts[side].count)
        return 0;
    for (size_t i = 0; i < report->fact_count; i++)
        if (!starts_with(report->facts[i].key, "request."))
            diff_set_fact(comparison, side, report->facts[i].key, report->facts[i].value);
    loader->text.length = 0;
    for (size_t i = 0; i < report->definition_count; i++) {
        const char *version = or_empty(report->definitions[i].value);

        buffer_printf(&loader->text, "%s%s%s%s", i ? ", " : "", report->definitions[i].key,
                      *version ? " " : "", version);
    }
    diff_set_fact(comparison, side, "definitions", buffer_text(&loader->text));
    return loader->text.failed || comparison->memory.failed ? fail_memory(error) : 0;
}

int diff_load(struct comparison *comparison, const struct request *request, struct source source,
              struct pmux_error *error)
{
    struct loader loader = {.comparison = comparison, .source = source, .runs = 1};
    struct writer writer = {{.size = sizeof writer.calls,
                             .flags = PMUX_WRITE_ALL_KINDS,
                             .table = take_table,
                             .finish = take_report},
                            &loader};
    struct analysis_options options = {.writer = &writer, .live = source.live};
    struct session *session = NULL;
    struct analysis *analysis = NULL;
    int rc = session_open(request, &session, error);

    if (comparison->keeps_stacks && source.pairs != &comparison->timed)
        writer.calls.record = take_record;
    if (rc == 0)
        rc = analysis_open(session, &options, &analysis, error);
    if (rc == 0)
        rc = source.feed(source.context, session, analysis, error);
    if (rc == 0)
        rc = analysis_finish(analysis, error);
    if (writer.calls.record)
        comparison->stack_runs[source.side] += loader.runs;
    analysis_close(analysis);
    session_close(session);
    buffer_free(&loader.key);
    buffer_free(&loader.text);
    return rc;
}
