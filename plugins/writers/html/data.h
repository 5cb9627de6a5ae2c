/* The JSON that the page's script reads. page/model.js is the other end. Each part of it has a
 * budget, and together they keep any page under 10 MB. */
#ifndef HTML_DATA_H
#define HTML_DATA_H

#include "lib/render/table.h"
#include "lib/support/map.h"

#include <pmux/plugin.h>

enum {
    TABLES_BYTE_LIMIT = 3500000,
    GROUP_BYTE_LIMIT = 1200000, /* the rows of one scope and layout */
    GROUP_BYTE_FLOOR = 40000,   /* what a scope gets however large those before it were */
    PART_ROW_LIMIT = 100,       /* in a crossed scope, for each outer row */
    POINT_LIMIT = 56000,
    SERIES_LIMIT = 1750,
    RECORD_LIMIT = 25000,
    RECORD_NAMES_BYTE_LIMIT = 600000,
    LANE_LIMIT = 48,
    WAIT_LANE_LIMIT = 16,
    TEXT_LIMIT = 4000
};

/* Each text is in the page once, and is referred to by its number. 0 is no text. */
struct texts {
    struct map numbers;
    struct buffer json;
};

/* Each of these appends `before`, then one JSON value. */
void data_add_text(struct buffer *out, const char *before, struct texts *texts, const char *text);
void data_add_u64(struct buffer *out, const char *before, uint64_t value);
/* As a string where JavaScript would round it. */
void data_add_exact(struct buffer *out, const char *before, uint64_t value);
void data_add_number(struct buffer *out, const char *before, double value);

/* ---- series.c: values over time ---- */

struct series_set {
    struct map keys;
    ARRAY_OF(size_t) newest; /* for each key, its series of the latest run */
    ARRAY_OF(struct series) all;
    size_t point_count;
    uint64_t first_ns;
    bool cut;
    struct buffer key;
};

bool series_add(struct series_set *set, struct texts *texts, const struct pmux_table *table);
void series_write(const struct series_set *set, uint64_t origin_ns, struct buffer *out);
void series_free(struct series_set *set);

/* ---- timeline.c: dispatches, copies, spans and waits ---- */

struct slice {
    uint64_t begin_ns, duration_ns, id;
    uint64_t amount; /* a copy's bytes, a dispatch's grid, or the number of waits */
    uint32_t lane;
    uint32_t name, region, object; /* numbers in `names`; a wait has its function for a region */
};

struct timeline {
    struct map names, lane_keys, kernel_keys, thread_keys;
    ARRAY_OF(uint32_t) shown_names; /* by name: from 1, the number of what is shown in its place */
    ARRAY_OF(uint32_t) thread_names;
    ARRAY_OF(struct lane) lanes;
    ARRAY_OF(struct slice) longest; /* a heap, with the shortest on top */
    ARRAY_OF(struct extremes) kernels;
    uint64_t count, first_ns;
    size_t wait_lane_count;
};

bool timeline_add(struct timeline *timeline, const struct pmux_record *record);
bool timeline_rename(struct timeline *timeline, const char *kernel, const char *shown);
/* Appends the kernel's shortest and longest slices as an array, or null. Their times are from
 * `origin_ns`. */
void timeline_write_extremes(const struct timeline *timeline, struct texts *texts,
                             const char *device, const char *kernel, uint64_t origin_ns,
                             struct buffer *out);
void timeline_write(const struct timeline *timeline, struct texts *texts, uint64_t origin_ns,
                    struct buffer *out);
void timeline_free(struct timeline *timeline);

/* ---- tables.c: the total and the other scopes ---- */

struct tables {
    struct map keys;
    ARRAY_OF(struct group) groups;
    size_t bytes;
    bool is_crowded; /* the page has stacks too, so the tables get less of it */
};

bool tables_add(struct tables *tables, struct texts *texts, struct timeline *timeline,
                uint64_t origin_ns, const struct pmux_table *table);
void tables_write(const struct tables *tables, struct buffer *out);
void tables_free(struct tables *tables);

#endif
