/* YAML that was parsed when pmux was built, since parsing is a sixth of a short run. A tree is
 * found by its whole source, so an edited file is simply parsed. cli/pack writes the table. */
#ifndef LIB_SUPPORT_YAML_PACKED_H
#define LIB_SUPPORT_YAML_PACKED_H

#include "lib/support/yaml_tree.h"

/* A node comes before its children, and a key before its value. Offsets stand for pointers, which
 * the dynamic linker would have to visit at each start. */
struct yaml_packed_node {
    uint32_t text; /* of a scalar, in yaml_packed.text */
    uint32_t line, column, count;
    enum yaml_kind kind;
};

struct yaml_packed_file {
    uint32_t source, length; /* in yaml_packed.text */
    uint32_t first_node, node_count;
};

struct yaml_packed {
    const char *text;
    const struct yaml_packed_node *nodes;
    const struct yaml_packed_file *files;
    size_t file_count;
};

/* Call before any thread starts. The table is borrowed. */
void yaml_packed_use(const struct yaml_packed *table);

/* Sets file->root and returns 1 if the table holds file->text; else 0, or -ENOMEM. */
int yaml_packed_find(struct yaml_file *file, struct pmux_error *error);

#endif
