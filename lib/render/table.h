/* Reading a struct pmux_table. */
#ifndef LIB_RENDER_TABLE_H
#define LIB_RENDER_TABLE_H

#include "lib/support/buffer.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <math.h>
#include <pmux/plugin.h>
#include <string.h>

/* Whether its rows are of this scope, alone or within another. */
static inline bool table_is_of(const struct pmux_table *table, const char *scope)
{
    const char *slash = strchr(table->scope, '/');

    return strcmp(slash ? slash + 1 : table->scope, scope) == 0;
}

/* A built-in name has a prefix where a user has taken it. */
static inline bool is_builtin_name(const char *shown, const char *name)
{
    static const char prefix[] = "builtin:";

    return strcmp(strncmp(shown, prefix, strlen(prefix)) ? shown : shown + strlen(prefix), name) ==
           0;
}

/* The index of the core's statistic of this name, or -1. */
static inline int table_statistic(const struct pmux_table *table, const char *name)
{
    for (uint32_t c = 0; c < table->column_count; c++) {
        const struct pmux_column *column =
            PMUX_AT(const struct pmux_column, table->columns, table->column_stride, c);

        if (column->flags & PMUX_COLUMN_STATISTIC && is_builtin_name(column->name, name))
            return (int)c;
    }
    return -1;
}

static inline const struct pmux_column *table_column(const struct pmux_table *table, size_t column)
{
    return PMUX_AT(const struct pmux_column, table->columns, table->column_stride, column);
}

static inline const struct pmux_label *table_label(const struct pmux_table *table, size_t row)
{
    return PMUX_AT(const struct pmux_label, table->labels, table->label_stride, row);
}

static inline const struct pmux_cell *table_cell(const struct pmux_table *table, size_t row,
                                                 size_t column)
{
    return PMUX_AT(const struct pmux_cell, table->cells, table->cell_stride,
                   row * table->column_count + column);
}

/* The table must have exclusive cells. */
static inline const struct pmux_cell *table_exclusive(const struct pmux_table *table, size_t row,
                                                      size_t column)
{
    return PMUX_AT(const struct pmux_cell, table->exclusive, table->cell_stride,
                   row * table->column_count + column);
}

static inline const struct pmux_spread *table_spread(const struct pmux_table *table, size_t row,
                                                     size_t column)
{
    return PMUX_AT(const struct pmux_spread, table->spreads, table->spread_stride,
                   row * table->column_count + column);
}

/* A value that is not finite is no value. */
static inline enum pmux_status cell_status(const struct pmux_cell *cell)
{
    return isfinite(cell->value) && cell->status <= PMUX_SUSPECT ? (enum pmux_status)cell->status
                                                                 : PMUX_UNAVAILABLE;
}

static inline bool cell_has_value(const struct pmux_cell *cell)
{
    return !(cell->flags & PMUX_CELL_ABSENT) && cell_status(cell) != PMUX_UNAVAILABLE;
}

static inline const char *cell_mark(const struct pmux_cell *cell)
{
    if (cell->flags & PMUX_CELL_BOTTLENECK)
        return "bottleneck";
    if (cell->flags & PMUX_CELL_ON_PATH)
        return "path";
    return cell->flags & PMUX_CELL_OVER ? "over" : "";
}

/* Whether a column next to a node's run of siblings and their descendants continues that run. */
static inline bool is_within_parent(const struct pmux_column *column,
                                    const struct pmux_column *node)
{
    return column->level >= node->level &&
           name_equal(or_empty(column->device), or_empty(node->device)) &&
           (column->level > 1 || name_equal(or_empty(column->tree), or_empty(node->tree)));
}

/* The largest sibling of a node that is larger than it, or else the node itself. Beside a node on
 * the bottleneck's path, such a sibling is under its threshold, which a report must say. */
static inline size_t table_larger_sibling(const struct pmux_table *table, size_t row, size_t node)
{
    size_t largest = node, c = node;

    while (c && is_within_parent(table_column(table, c - 1), table_column(table, node)))
        c--;
    for (; c < table->column_count &&
           is_within_parent(table_column(table, c), table_column(table, node));
         c++)
        if (table_column(table, c)->level == table_column(table, node)->level &&
            cell_has_value(table_cell(table, row, c)) &&
            table_cell(table, row, c)->value > table_cell(table, row, largest)->value)
            largest = c;
    return largest;
}

/* Without the digits that a float does not have. 0: there is none to give. */
static inline double cell_coverage(const struct pmux_cell *cell)
{
    bool known = cell->coverage > 0 && cell->coverage <= 1 && cell_has_value(cell);

    return known && cell->status != PMUX_MEASURED ? (uint32_t)(cell->coverage * 1e6 + 0.5) / 1e6
                                                  : 0;
}

/* By how many percent the largest rank is above the mean. NaN where that has no meaning. */
static inline double spread_imbalance(const struct pmux_table *table,
                                      const struct pmux_spread *spread)
{
    if (!(table->flags & PMUX_TABLE_RANKS) || spread->min < 0)
        return NAN;
    return spread->max > spread->min ? (spread->max / spread->mean - 1) * 100 : 0;
}

/* Seconds since the run began, to the nanosecond. */
static inline void report_add_time(struct buffer *out, const struct pmux_report *report,
                                   uint64_t time_ns)
{
    uint64_t since = time_ns - report->start_ns;
    char text[NUMBER_SIZE];

    if (time_ns < report->start_ns) {
        buffer_putc(out, '-');
        since = -since;
    }
    buffer_add(out, text, number_print_u64(text, since / 1000000000));
    number_print_u64(text, 1000000000 + since % 1000000000);
    text[0] = '.';
    buffer_add(out, text, 10);
}

static inline const char *status_name(enum pmux_status status)
{
    static const char *const names[] = {"unavailable", "measured", "estimated", "suspect"};

    return names[status];
}

/* For these two, the cell must have a value. */
static inline size_t cell_print(char text[NUMBER_SIZE], const struct pmux_cell *cell)
{
    return cell->flags & PMUX_CELL_WHOLE ? number_print_u64(text, cell->count)
                                         : number_print(text, cell->value);
}

static inline void cell_add_value(struct buffer *out, const struct pmux_cell *cell)
{
    char text[NUMBER_SIZE];

    buffer_add(out, text, cell_print(text, cell));
}

#endif
