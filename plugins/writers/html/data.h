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
    POINT_LIMIT = 56000,
    SERIES_LIMIT = 1750,
    RECORD_LIMIT = 25000,
    RECORD_NAMES_BYTE_LIMIT = 600000,
    LANE_LIMIT = 48,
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

/* ---- timeline.c: dispatches, copies and spans ---- */

struct slice {
    uint64_t begin_ns, duration_ns, id, amount; /* a copy's bytes, or a dispatch's grid */
    uint32_t lane, name, region;                /* the last two are numbers in `names` */
};

struct timeline {
    struct map names, lane_keys, kernel_keys;
    ARRAY_OF(struct lane) lanes;
    ARRAY_OF(struct slice) longest; /* a heap, with the shortest on top */
    ARRAY_OF(struct extremes) kernels;
    uint64_t count, first_ns;
};

bool timeline_add(struct timeline *timeline, const struct pmux_record *record);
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
};

bool tables_add(struct tables *tables, struct texts *texts, const struct timeline *timeline,
                uint64_t origin_ns, const struct pmux_table *table);
void tables_write(const struct tables *tables, struct buffer *out);
void tables_free(struct tables *tables);

#endif
