/* The report for a terminal. Intervals are printed as they come; other tables are kept until the
 * end, because they are shown in another order. */
#ifndef TEXT_TEXT_H
#define TEXT_TEXT_H

#include "lib/render/grid.h"
#include "lib/render/readable.h"
#include "lib/support/map.h"
#include "lib/support/name.h"

/* ---- kept.c ---- */

/* A copy of the first rows of one scope and layout. */
struct kept {
    struct pmux_table table;
    uint64_t rows_seen;
    size_t in_part; /* rows kept of the last one's part, in a crossed scope */
    ARRAY_OF(struct pmux_label) labels;
    ARRAY_OF(struct pmux_cell) cells, exclusive;
    ARRAY_OF(struct pmux_spread) spreads;
};

struct shelf {
    ARRAY_OF(struct kept) tables;
    struct arena memory;
    struct map reasons;
    bool unfold; /* keeps kernels' names whole */
};

struct row_limits {
    size_t in_all, in_part;
    size_t callers; /* further rows, for functions that call much and do little */
};

bool shelf_add(struct shelf *shelf, const struct pmux_table *table, struct row_limits limits);
void shelf_free(struct shelf *shelf);

/* ---- page.c ---- */

/* The values that share a status and a reason. */
struct remark {
    struct buffer names;
    size_t count;
};

struct page {
    bool color, unfold;
    bool has_findings; /* which have said what the verdicts would */
    bool has_code;     /* some table says where in the code the time went */
    double elapsed_ns; /* 0 if unknown */
    struct buffer out;
    struct arena scratch;
    struct map remark_keys; /* the status as a digit, then the reason */
    ARRAY_OF(struct remark) remarks;
    struct map remarked; /* a remark's number and a name */
    size_t folded_nodes, folded_columns, folded_counters;
    struct buffer interval_header; /* the last one printed */
    size_t lines_since_header;
};

void page_title(struct page *page, const char *title);
void page_say(struct page *page, enum style style, const char *text);
/* Prose from YAML, whose line ends are only spaces. */
void page_explain(struct page *page, enum style style, const char *lead, const char *prose);
/* Prints the grid and frees it. */
void page_grid(struct page *page, struct grid *grid);
/* Remembers why a value is not measured, for the end of the page. */
void page_remark(struct page *page, const struct pmux_column *column, const struct pmux_cell *cell);
void page_heading(struct page *page, const struct pmux_report *report);
void page_ending(struct page *page, const struct pmux_report *report);
void page_free(struct page *page);

/* The column's unit; a statistic has its own in its name. */
const char *column_unit(const struct pmux_column *column);
enum style cell_style(const struct pmux_cell *cell);

/* ---- totals.c: one row, with a line for each value ---- */

/* The trees of elapsed time come first. `of` names the row, if it is not the total. */
void print_trees(struct page *page, const struct pmux_table *table, const char *of);
void print_lists(struct page *page, const struct pmux_table *table);

/* ---- rows.c: many rows, with a column for each value ---- */

void print_rows(struct page *page, const struct kept *kept);
/* Only the counters and metrics, if there is more to them than the shares have said. */
void print_values(struct page *page, const struct pmux_table *table);
void print_omitted(struct page *page, const struct kept *kept);
const char *scope_title(struct page *page, const char *scope);
/* The outer id of a crossed row, with the name of its thread or process. */
const char *part_text(struct page *page, const struct pmux_label *label);
void print_intervals(struct page *page, const struct pmux_report *report,
                     const struct pmux_table *table);

/* ---- callers.c: functions that have stacks, and waits, each in one table that fits the page ----
 */

bool has_callers(const struct pmux_table *table);
void print_callers(struct page *page, const struct kept *kept);

#endif
