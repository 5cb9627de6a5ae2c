/* E-core_TMA_Metrics.csv, the only source of metrics for the small cores of hybrid CPUs. It has a
 * column of formulas for each core, newest first, and an empty cell means "as on the right". */
#include "lib/formats/csv.h"
#include "lib/support/name.h"
#include "plugins/converters/perfmon/perfmon.h"

#include <stdio.h>
#include <string.h>

enum { TREE_DEPTH = 6 };

struct cells {
    const char *formula, *threshold;
};

struct reader {
    struct sheet *sheet;
    struct csv csv;
    int first, end; /* the columns of formulas that apply */
    const char *ancestors[TREE_DEPTH + 1];
    const struct sheet_metric *current;
};

static int find_column(const struct csv *csv, const char *events)
{
    static const struct pmux_pair columns[] = {{"arrowlake_skymont", "ARL-SKT"},
                                               {"lunarlake_skymont", "LNL-SKT"},
                                               {"crestmont", "CMT"},
                                               {"gracemont", "GRT"}};

    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (strstr(base_name(events), columns[i].key))
            return csv_column(csv, columns[i].value);
    return -1;
}

static const char *cell(struct reader *reader, const char *column)
{
    const char *text = csv_text(&reader->csv, csv_column(&reader->csv, column));

    return *text ? arena_strdup(&reader->sheet->arena, text) : NULL;
}

/* The names are those of Intel's JSON for the same cores: Info_Core_IPC. */
static const char *name_row(struct reader *reader, const char *key, unsigned *level)
{
    struct arena *arena = &reader->sheet->arena;
    const char *name = NULL;
    char column[16];

    for (*level = 0; !name && *level < TREE_DEPTH;) {
        snprintf(column, sizeof column, "Level%u", ++*level);
        name = cell(reader, column);
    }
    if (!name || strncasecmp(key, "Info", 4) != 0)
        return name ? name + (*name == '#') : NULL;

    char *long_name = arena_printf(arena, "%s_%s", key, name);
    for (char *dot = long_name; dot && (dot = strchr(dot, '.'));)
        *dot = '_';
    return long_name;
}

static void add_row(struct reader *reader)
{
    struct sheet *sheet = reader->sheet;
    const char *key = or_empty(cell(reader, "Key")), *formula = "";
    unsigned level;
    const char *name = name_row(reader, key, &level);

    for (int column = reader->first; column < reader->end && !*formula; column++)
        formula = csv_text(&reader->csv, column);
    reader->ancestors[level] = name;
    /* "#NA" says that this core has no such metric. */
    if (!name || !*formula || name_equal(formula, "#NA") || constant_term(sheet, name))
        return;

    struct cells cells = {arena_strdup(&sheet->arena, formula), cell(reader, "Threshold")};
    const struct cells *kept = arena_copy(&sheet->arena, &cells, 1, sizeof cells);
    struct sheet_metric *metric = kept ? sheet_add(sheet, name) : NULL;
    if (!metric)
        return;
    metric->origin = kept;
    metric->text.parent = reader->ancestors[level - 1];
    metric->text.hidden = name_equal(key, "Aux");
    metric->text.description = cell(reader, "Metric Description");
    metric->text.domain = cell(reader, "Count Domain");
    sheet_words(sheet, &metric->groups, cell(reader, "Metric Group"), ";");
    sheet_words(sheet, &metric->groups, "TMA", "");
    sheet_words(sheet, &metric->samples, cell(reader, "Locate-with"), ";");
}

static term translate_name(void *context, const char *name)
{
    struct reader *reader = context;
    struct sheet *sheet = reader->sheet;
    const struct sheet_metric *parent = sheet_find(sheet, reader->current->text.parent);
    const struct sheet_metric *metric = sheet_find(sheet, name + (*name == '#'));

    if (strcmp(name, "P") == 0)
        return parent && parent->threshold ? parent->threshold : term_number(&sheet->terms, 1);
    if (metric)
        return sheet_reference(sheet, metric);
    return event_term(sheet, NULL, *name == '#' && !name_equal(name, "#NA") ? name + 1 : name);
}

static void translate(struct reader *reader)
{
    struct dialect dialect = {.context = reader, .measure = measure_name, .name = translate_name};
    struct sheet *sheet = reader->sheet;

    sheet_plant_tree(sheet);
    FOR_EACH (item, sheet->metrics) {
        const struct cells *cells = (*item)->origin;

        reader->current = *item;
        dialect.subject = 0;
        sheet_formula(sheet, *item, &dialect, cells->formula);
        dialect.subject = sheet_reference(sheet, *item);
        sheet_threshold(sheet, *item, &dialect, cells->threshold);
        if (!(*item)->text.hidden)
            add_perf_name(sheet, *item);
    }
}

int read_spreadsheet(struct sheet *sheet, const char *path, const char *events,
                     struct pmux_error *error)
{
    struct reader reader = {.sheet = sheet};
    int rc = csv_open(&reader.csv, path, (const char *[]){"Level1", NULL}, error);

    if (rc == 0 && (rc = csv_require(&reader.csv, "Locate-with", error)) >= 0) {
        reader.end = rc;
        reader.first = find_column(&reader.csv, events);
    }
    while (rc >= 0 && reader.first >= 0 && (rc = csv_next(&reader.csv, error)) > 0)
        add_row(&reader);
    if (rc >= 0)
        translate(&reader);
    csv_close(&reader.csv);
    return rc < 0 ? rc : 0;
}
