/* The counts of one interval or run, gathered by place, and handed to the sink as rows. */
#ifndef PERF_STAT_TABLE_H
#define PERF_STAT_TABLE_H

#include "lib/formats/perf_label.h"
#include "lib/support/map.h"
#include "plugins/importers/perf_stat/line.h"
#include "plugins/importers/perf_stat/runs.h"

enum {
    SLOT_LIMIT = 1 << 15,
    COPY_LIMIT = 1 << 10,
    PLACE_LIMIT = 1 << 17,
    CELL_LIMIT = 1 << 23, /* slots times places */
    SERVES_LIMIT = 1 << 12
};

/* One copy of an event. perf prints an event again for each group that counts it. */
struct slot {
    struct span text, pmu; /* as printed */
    struct perf_label event;
    const char *unit;
    bool fractional, is_figure;
    int previous_copy, next_copy; /* or -1 */

    /* From its first line, to tell the groups by. */
    const char *metrics; /* that perf printed beside it, comma-separated */
    uint64_t running_ns;
    double coverage;

    uint32_t group, series;
    const char *serves;
};

struct cell {
    struct pmux_reading reading;
    uint64_t block; /* in which it was last filled; 0: never */
};

struct place {
    struct pmux_row row;
    ARRAY_OF(struct cell) cells; /* by slot */
    uint64_t block;
};

struct uncovered {
    int place, slot;
};

struct table {
    const struct pmux_sink *sink;
    const char *cpu_id;
    ARRAY_OF(struct slot) slots;
    size_t declared; /* slots that the sink knows */
    uint32_t group_count;
    const char *only_pmu;   /* the one core PMU of a capture that has no other */
    const char *figures_id; /* what to call a CPU of unknown model that has top-down figures */
    bool has_tree;
    struct map devices;
    struct map names;
    ARRAY_OF(int) first_copies; /* by name */
    struct map labels;
    ARRAY_OF(struct place) places; /* by label */
    size_t cell_count;

    uint64_t block;            /* the number of blocks flushed */
    uint64_t first_block;      /* of this run */
    size_t count;              /* of cells in this block */
    size_t figure_count;       /* those of them that are no counts */
    ARRAY_OF(int) order;       /* each line's slot, which the next block is likely to repeat */
    ARRAY_OF(int) occupied;    /* this block's places */
    int last_slot, last_place; /* of the last count */
    ARRAY_OF(struct uncovered) uncovered; /* figures that await a coverage */
    ARRAY_OF(struct pmux_reading) readings;
    struct runs runs;
    struct arena arena;
};

/* These return 0, -ENOMEM, -E2BIG past a limit, or the sink's result. */

/* Or one of these, for a line that is taken with a flaw. */
enum { TABLE_OTHER_UNIT = 1, TABLE_NEWCOMER };
int table_add(struct table *table, const struct line *line);

/* Gives the block a row although it has no count. */
int table_occupy(struct table *table);
/* Takes the comment and the coverage of a line that continues the last count. */
int table_annotate(struct table *table, const struct line *line);
/* perf prints one coverage after several figures. This gives it to those that have none yet. */
void table_cover_figures(struct table *table, double coverage);
/* `span` gives the rows' run, time and duration. Intervals go to the sink, and runs to `runs`. */
int table_flush(struct table *table, const struct pmux_row *span);

/* Drops this block's counts. */
void table_skip(struct table *table);
/* Whether this block has the event anywhere, and whether it has the line's event at its place. */
bool table_has(const struct table *table, struct span event);
bool table_repeats(const struct table *table, const struct line *line);
void table_free(struct table *table);

/* Sets `group` and `serves` of the slots that are not declared yet. */
int infer_groups(struct table *table);

#endif
