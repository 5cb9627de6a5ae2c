/* Reading a struct pmux_table. */
#ifndef WRITERS_TABLE_H
#define WRITERS_TABLE_H

#include "support/buffer.h"
#include "support/number.h"

#include <math.h>
#include <pmux/plugin.h>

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

static inline const char *status_name(enum pmux_status status)
{
    static const char *const names[] = {"unavailable", "measured", "estimated", "suspect"};

    return names[status];
}

/* The cell must have a value. */
static inline void cell_add_value(struct buffer *out, const struct pmux_cell *cell)
{
    char text[NUMBER_SIZE];

    buffer_add(out, text,
               cell->flags & PMUX_CELL_WHOLE ? number_print_u64(text, cell->count)
                                             : number_print(text, cell->value));
}

#endif
