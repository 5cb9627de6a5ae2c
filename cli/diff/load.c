/* Runs the analysis of one side into a writer that keeps its cells. */
#include "cli/diff/diff.h"
#include "core/analysis.h"
#include "lib/support/name.h"

#include <stdarg.h>
#include <string.h>

struct loader {
    struct comparison *comparison;
    enum side side;
    struct buffer key, text;
};

static const char *keep(struct comparison *comparison, const char *text)
{
    const char *kept = map_intern(&comparison->texts, or_empty(text));

    comparison->memory.failed |= !kept;
    return or_empty(kept);
}

void diff_warn(struct comparison *comparison, const char *format, ...)
{
    struct pmux_error line;
    size_t known = comparison->texts.entries.count;
    const char *text;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line.message, sizeof line.message, format, arguments);
    va_end(arguments);
    text = keep(comparison, line.message);
    if (comparison->texts.entries.count > known && !ARRAY_PUSH(comparison->warnings, text))
        comparison->memory.failed = true;
}

static void add_key_part(struct buffer *key, const char *text)
{
    buffer_add(key, or_empty(text), strlen(or_empty(text)) + 1);
}

static const char *join_inputs(struct loader *loader, const struct pmux_column *column)
{
    loader->text.length = 0;
    for (size_t i = 0; i < column->input_count; i++) {
        buffer_puts(&loader->text, column->inputs[i]);
        buffer_putc(&loader->text, '\n');
    }
    return keep(loader->comparison, buffer_text(&loader->text));
}

/* loader->key holds the row's key, to which this adds the column's. */
static struct entry *find_entry(struct loader *loader, const struct entry *row,
                                const struct pmux_column *column)
{
    struct comparison *comparison = loader->comparison;
    char folded[NAME_LIMIT + 1];
    struct entry entry = *row;
    int index;

    name_fold(folded, column->name);
    add_key_part(&loader->key, column->device);
    add_key_part(&loader->key, folded);
    buffer_putc(&loader->key, (char)column->kind);
    index = map_add(&comparison->keys, loader->key.data, loader->key.length);
    if (index < 0)
        return NULL;
    if ((size_t)index < comparison->entries.count)
        return &comparison->entries.items[index];
    entry.device = keep(comparison, column->device);
    entry.name = keep(comparison, column->name);
    entry.inputs = join_inputs(loader, column);
    entry.kind = column->kind;
    return ARRAY_PUSH(comparison->entries, entry) ? &comparison->entries.items[index] : NULL;
}

static void take_cell(struct loader *loader, struct entry *entry, const struct pmux_table *table,
                      size_t row, size_t place)
{
    const struct pmux_column *column = table_column(table, place);
    struct measurement *side = &entry->sides[loader->side];

    if (column->kind == PMUX_COLUMN_METRIC ||
        (column->flags & (PMUX_COLUMN_SHOWN | PMUX_COLUMN_STATISTIC)))
        entry->minor = false;
    if (side->present)
        return;
    *side = (struct measurement){.present = true,
                                 .cell = *table_cell(table, row, place),
                                 .runs = 1,
                                 .unit = keep(loader->comparison, column->unit),
                                 .formula = keep(loader->comparison, column->formula)};
    side->cell.status = (uint16_t)cell_status(&side->cell);
    if (side->cell.status == PMUX_UNAVAILABLE)
        side->cell.value = 0;
    side->cell.reason =
        keep(loader->comparison, side->cell.status == PMUX_MEASURED ? NULL : side->cell.reason);
    if (table->spreads && (table->flags & PMUX_TABLE_RUNS)) {
        const struct pmux_spread *spread = table_spread(table, row, place);

        if (spread->count > 1 && isfinite(spread->deviation)) {
            side->runs = spread->count;
            side->deviation = spread->deviation;
        }
    }
}

static bool take_row(struct loader *loader, const struct pmux_table *table, size_t row)
{
    struct comparison *comparison = loader->comparison;
    const struct pmux_label *label = table_label(table, row);
    struct entry model = {
        .scope = keep(comparison, table->scope), .id = keep(comparison, label->id), .minor = true};
    size_t length;
    int number;

    loader->key.length = 0;
    add_key_part(&loader->key, table->scope);
    add_key_part(&loader->key, label->id);
    length = loader->key.length;
    number = map_add(&comparison->rows, loader->key.data, length);
    if (number < 0)
        return false;
    model.row = (size_t)number;
    for (size_t place = 0; place < table->column_count; place++) {
        struct entry *entry;

        if (table_cell(table, row, place)->flags & PMUX_CELL_ABSENT)
            continue;
        loader->key.length = length;
        entry = find_entry(loader, &model, table_column(table, place));
        if (!entry)
            return false;
        take_cell(loader, entry, table, row, place);
    }
    return !loader->key.failed && !loader->text.failed && !comparison->memory.failed;
}

static int take_table(void *self, const struct pmux_report *report, const struct pmux_table *table,
                      struct pmux_error *error)
{
    (void)report;
    if (table->flags & PMUX_TABLE_INTERVALS)
        return 0;
    for (size_t row = 0; row < table->row_count; row++)
        if (!take_row(self, table, row))
            return fail_memory(error);
    return 0;
}

static void add_fact(struct loader *loader, const char *key, const char *value)
{
    struct comparison *comparison = loader->comparison;
    struct pmux_pair fact = {keep(comparison, key), keep(comparison, value)};

    comparison->memory.failed |= !ARRAY_PUSH(comparison->facts[loader->side], fact);
}

static int take_report(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    struct loader *loader = self;
    struct comparison *comparison = loader->comparison;

    for (size_t i = 0; i < report->note_count; i++)
        if (strcmp(report->notes[i].key, "note") != 0)
            diff_warn(comparison, "%c: %s", "AB"[loader->side], report -> notes[i].value);
    if (comparison->facts[loader->side].count)
        return 0;
    for (size_t i = 0; i < report->fact_count; i++)
        if (strncmp(report->facts[i].key, "request.", strlen("request.")) != 0)
            add_fact(loader, report->facts[i].key, report->facts[i].value);
    loader->text.length = 0;
    for (size_t i = 0; i < report->definition_count; i++) {
        const char *version = or_empty(report->definitions[i].value);

        buffer_printf(&loader->text, "%s%s%s%s", i ? ", " : "", report->definitions[i].key,
                      *version ? " " : "", version);
    }
    add_fact(loader, "definitions", buffer_text(&loader->text));
    return loader->text.failed || comparison->memory.failed ? fail_memory(error) : 0;
}

int diff_load(struct comparison *comparison, const struct request *request, enum side side,
              struct pmux_error *error)
{
    struct loader loader = {.comparison = comparison, .side = side};
    struct writer writer = {
        {.size = sizeof writer.calls, .table = take_table, .finish = take_report}, &loader};
    struct session *session = NULL;
    struct analysis *analysis = NULL;
    int rc = session_open(request, &session, error);

    if (rc == 0)
        rc =
            analysis_open(session, &(struct analysis_options){.writer = &writer}, &analysis, error);
    if (rc == 0)
        rc = analysis_import(analysis, &comparison->paths[side], 1, error);
    if (rc == 0)
        rc = analysis_finish(analysis, error);
    analysis_close(analysis);
    session_close(session);
    buffer_free(&loader.key);
    buffer_free(&loader.text);
    return rc;
}

const char *diff_fact(const struct comparison *comparison, enum side side, const char *key)
{
    FOR_EACH (fact, comparison->facts[side])
        if (strcmp(fact->key, key) == 0)
            return fact->value;
    return "";
}

static void check_facts_alike(struct comparison *comparison)
{
    static const struct pmux_pair telling[] = {{"machine", "machines"},
                                               {"host", "hosts"},
                                               {"kernel", "Linux kernels"},
                                               {"definitions", "definitions"}};

    for (size_t i = 0; i < COUNT_OF(telling); i++) {
        const char *a = diff_fact(comparison, SIDE_A, telling[i].key);
        const char *b = diff_fact(comparison, SIDE_B, telling[i].key);

        if (*a && *b && strcmp(a, b) != 0)
            diff_warn(comparison, "the %s differ: A has %s, and B has %s", telling[i].value, a, b);
    }
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const char *status = diff_fact(comparison, side, "exit_status");

        if (*status && strcmp(status, "0") != 0)
            diff_warn(comparison, "%c: the command exited with status %s", "AB"[side], status);
    }
}

void diff_check_alike(struct comparison *comparison)
{
    check_facts_alike(comparison);
    FOR_EACH (entry, comparison->entries) {
        const struct measurement *a = &entry->sides[SIDE_A], *b = &entry->sides[SIDE_B];

        if (a->present && b->present && strcmp(a->formula, b->formula) != 0)
            diff_warn(comparison, "the definitions of %s differ: A has %.400s, and B has %.400s",
                      entry->name, a->formula, b->formula);
    }
}
