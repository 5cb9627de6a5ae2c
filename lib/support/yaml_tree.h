/* A YAML document as a tree whose nodes know their place in the file. */
#ifndef LIB_SUPPORT_YAML_TREE_H
#define LIB_SUPPORT_YAML_TREE_H

#include "lib/support/arena.h"

enum { YAML_SIZE_LIMIT = 64 << 20, YAML_DEPTH_LIMIT = 32, YAML_NODE_LIMIT = 4 << 20 };

enum yaml_kind { YAML_NULL, YAML_TEXT, YAML_LIST, YAML_MAP };

struct yaml_node {
    const char *text;
    const struct yaml_node *key; /* of a map's value */
    const struct yaml_node *first, *next;
    uint32_t line, column; /* from 1 */
    uint32_t count;        /* of children */
    enum yaml_kind kind;
};

struct yaml_file {
    const char *path, *text;
    size_t length;
    const struct yaml_node *root; /* NULL for an empty document */
    struct arena memory;
};

/* Parses file->text. */
int yaml_tree_parse(struct yaml_file *file, struct pmux_error *error);

/* Reads and parses a file. The path is borrowed. */
int yaml_tree_load(struct yaml_file *file, const char *path, struct pmux_error *error);

static inline const struct yaml_node *yaml_first(const struct yaml_node *parent)
{
    return parent ? parent->first : NULL;
}

#define YAML_EACH(child, parent)                                                                   \
    for (const struct yaml_node *child = yaml_first(parent); child; child = child->next)

/* The value of a map's key, in any spelling, or NULL. The map can be NULL. */
const struct yaml_node *yaml_get(const struct yaml_node *map, const char *key);
const char *yaml_text(const struct yaml_node *map, const char *key);

/* Fails with -EINVAL and "path:line:column: ...", for byte `offset` of the node's text. */
int yaml_fail(struct pmux_error *error, const struct yaml_file *file, const struct yaml_node *node,
              size_t offset, const char *format, ...) PRINTF_LIKE(5, 6);

#endif
