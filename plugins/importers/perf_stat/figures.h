/* The top-down figures that perf computes: beside counts, under a heading, or as a table. They are
 * kept as counters, which configs/common/perf-topdown.yaml makes a tree of. */
#ifndef PERF_STAT_FIGURES_H
#define PERF_STAT_FIGURES_H

#include "plugins/importers/perf_stat/table.h"

enum { FIGURE_COLUMN_LIMIT = 32 };

struct figure;

/* The header of --topdown's table. A column that is not a known figure is NULL. */
struct figure_header {
    const struct figure *columns[FIGURE_COLUMN_LIMIT];
    size_t count, known;
    char separator; /* of -x, or 0 */
};

/* The figure that "%  tma_retiring" or the like names, or NULL. */
const struct figure *figure_titled(struct span title);

/* The figure that the line's comment names, or NULL. */
const struct figure *figure_named(const struct line *line);

/* Adds the line's figure, at its place and for its PMU. `alone` says that perf does not print the
 * counts that it comes from. Returns as table_add does, or 1 if the place already has it. */
int figure_add(struct table *table, const struct figure *figure, const struct line *line,
               bool alone);

bool figure_header_parse(const char *text, struct figure_header *header);

/* Sets the line's time and place, and a cell for each column. They point into `text`, which is
 * changed. False if this is no row of that table. */
bool figure_row_parse(char *text, const struct figure_header *header, struct line *line,
                      struct span cells[FIGURE_COLUMN_LIMIT]);

/* The same for a row of -j, which names its own columns. LINE_METRIC if it is one. Its other
 * metrics set `has_unknown`. */
enum line_kind figure_object_parse(const char *text, struct figure_header *header,
                                   struct line *line, struct span cells[FIGURE_COLUMN_LIMIT]);

#endif
