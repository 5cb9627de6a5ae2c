/* Writing metric YAML that people can read and edit; docs/metrics.md describes the keys. Add to a
 * zeroed file in any order, and check only emit_save. Text that is NULL or empty is left out, and a
 * list is an array ended by NULL. */
#ifndef LIB_FORMATS_EMIT_H
#define LIB_FORMATS_EMIT_H

#include "lib/support/buffer.h"

enum emit_section {
    EMIT_HEAD,
    EMIT_INCLUDES,
    EMIT_ATTRIBUTES,
    EMIT_CONSTANTS,
    EMIT_TREES,
    EMIT_EVENTS,
    EMIT_METRICS,
    EMIT_SECTION_COUNT
};

struct emit_file {
    struct buffer sections[EMIT_SECTION_COUNT];
};

struct emit_match {
    const char *const *cpus;
    const char *const *gpus;
    const char *device;
};

struct emit_event {
    const char *name, *description, *encoding, *unit;
    const char *const *aliases;
    double scale;
    const struct pmux_pair *attributes;
    size_t attribute_count;
};

struct emit_metric {
    const char *name, *expr, *unit, *description, *advice, *guid;
    const char *tree, *parent, *threshold, *unavailable, *type, *domain, *area, *usage;
    const char *minimum, *maximum; /* of its range */
    const char *const *aliases;
    const char *const *groups;
    const char *const *siblings;
    const char *const *samples;
    bool partition, needs_smt_off, zero_on_division, hidden;
};

/* A top-level key with a text: source, version, origin or description. */
void emit_key(struct emit_file *file, const char *key, const char *value);
void emit_match(struct emit_file *file, const struct emit_match *match);
/* `match` may be NULL. */
void emit_include(struct emit_file *file, const char *name, const struct emit_match *match,
                  bool lazy);
void emit_attribute(struct emit_file *file, const char *key, const char *value);
void emit_constant(struct emit_file *file, const char *name, const char *value, bool estimated,
                   const char *description);
/* A constant whose value must come from the machine or from --set. */
void emit_open_constant(struct emit_file *file, const char *name);
void emit_tree(struct emit_file *file, const char *name, const char *title, bool partition);
void emit_event(struct emit_file *file, const struct emit_event *event);
void emit_metric(struct emit_file *file, const struct emit_metric *metric);

/* Writes directory/name, making the folders in `name`, which must stay inside `directory` and not
 * exist yet. It frees the file, also on failure. */
int emit_save(struct emit_file *file, const char *directory, const char *name,
              struct pmux_error *error);
void emit_free(struct emit_file *file);

/* Appends a name to an expression, in backticks where it needs them. */
void emit_name(struct buffer *expression, const char *name);

#endif
