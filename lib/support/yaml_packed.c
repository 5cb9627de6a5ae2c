#include "lib/support/yaml_packed.h"

#include <string.h>

static const struct yaml_packed *packed;

void yaml_packed_use(const struct yaml_packed *table)
{
    packed = table;
}

struct cursor {
    const struct yaml_packed_node *from;
    struct yaml_node *to;
};

static struct yaml_node *unpack(struct cursor *cursor)
{
    const struct yaml_packed_node *from = cursor->from++;
    struct yaml_node *node = cursor->to++;
    const struct yaml_node **link = &node->first;

    *node = (struct yaml_node){
        .line = from->line, .column = from->column, .count = from->count, .kind = from->kind};
    if (node->kind == YAML_NULL || node->kind == YAML_TEXT)
        node->text = packed->text + from->text;
    for (uint32_t i = 0; i < node->count; i++) {
        const struct yaml_node *key = node->kind == YAML_MAP ? unpack(cursor) : NULL;
        struct yaml_node *child = unpack(cursor);

        child->key = key;
        *link = child;
        link = &child->next;
    }
    return node;
}

int yaml_packed_find(struct yaml_file *file, struct pmux_error *error)
{
    for (size_t i = 0; packed && i < packed->file_count; i++) {
        const struct yaml_packed_file *known = &packed->files[i];
        struct cursor cursor = {.from = packed->nodes + known->first_node};

        if (known->length != file->length ||
            memcmp(packed->text + known->source, file->text, file->length) != 0)
            continue;
        if (!(cursor.to = ARENA_NEW(&file->memory, struct yaml_node, known->node_count)))
            return fail_memory(error);
        file->root = unpack(&cursor);
        return 1;
    }
    return 0;
}
