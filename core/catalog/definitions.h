/* What one file of metric YAML says. docs/metrics.md explains each key. The catalog
 * owns it; its texts and nodes are in the arena of its `yaml`, and do not change once it is read.
 */
#ifndef CORE_CATALOG_DEFINITIONS_H
#define CORE_CATALOG_DEFINITIONS_H

#include "lib/support/map.h"
#include "lib/support/yaml_tree.h"

struct names {
    const char **items;
    size_t count;
};

bool names_include(const struct names *names, const char *name);

struct pairs {
    struct pmux_pair *items;
    size_t count;
};

struct match {
    const struct yaml_node *cpu, *gpu, *device;
};

struct include {
    const struct yaml_node *path;
    struct match match;
    bool lazy;
    bool otherwise; /* only where no earlier include of the file had a match that fit */
};

/* A constant is a hidden metric that the machine's own value overrides. */
struct metric {
    const struct definitions *file;
    const struct yaml_node *node, *expr, *threshold, *parent;
    const char *name, *guid, *unit, *description, *advice, *tree, *unavailable;
    const char *domain, *area, *usage;
    const char *finding, *where; /* for `pmux why` */
    struct names aliases, groups, siblings, samples;
    double low, high;
    size_t position; /* in file->metrics */
    bool is_constant, estimated, partition, needs_smt_off, zero_on_division, hidden, whole;
};

struct tree {
    const char *name, *title, *explains;
    bool partition;
};

/* Names and aliases in their folded form. */
struct name_index {
    struct map folded;
    ARRAY_OF(int) heads;
    ARRAY_OF(struct name_entry) entries;
};

struct name_entry {
    const char *spelling;
    const void *item;
    int next;
    bool is_alias;
};

/* Whose words a file holds. These are bits, so that a search can take several. */
enum author {
    AUTHOR_USER = 1,   /* or a third party's backend */
    AUTHOR_VENDOR = 2, /* through `pmux catalog add` */
    AUTHOR_PMUX = 4,
    AUTHOR_ANY = 7
};

struct definitions {
    struct yaml_file yaml;
    const char *source, *version, *origin;
    struct match match;
    struct names backends, counted, reported;
    unsigned level;
    bool names_a_tree; /* some metric has the key `tree` */
    ARRAY_OF(struct include) includes;
    struct pairs options, attributes;
    ARRAY_OF(struct tree) trees;
    ARRAY_OF(struct metric *) metrics;
    ARRAY_OF(struct pmux_event *) events;
    struct name_index metric_names, event_names;
    enum author author;
    const struct root *root; /* through which it was first reached */
};

/* Fills `file` from its `yaml`. */
int definitions_read(struct definitions *file, struct pmux_error *error);
void definitions_free(struct definitions *file);

/* The first entry with this folded name, or NULL; then the one after it. */
const struct name_entry *name_index_first(const struct name_index *index, const char *folded,
                                          size_t length);
const struct name_entry *name_index_next(const struct name_index *index,
                                         const struct name_entry *entry);

static inline bool match_is_set(const struct match *match)
{
    return match->cpu || match->gpu || match->device;
}

/* 1 if the device fits, 0 if not, or a failure. */
int match_test(const struct definitions *file, const struct match *match,
               const struct pmux_device *device, struct pmux_error *error);

#endif
