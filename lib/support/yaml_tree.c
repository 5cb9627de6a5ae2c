#include "lib/support/yaml_tree.h"

#include "lib/support/buffer.h"
#include "lib/support/map.h"
#include "lib/support/name.h"
#include "lib/support/yaml_packed.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

struct anchor {
    const struct yaml_node *node; /* NULL while it is still being read */
    size_t weight;
};

struct builder {
    struct yaml_file *file;
    yaml_parser_t parser;
    yaml_event_t event;
    struct map anchor_names;
    ARRAY_OF(struct anchor) anchors;
    size_t weight; /* nodes so far, with aliases expanded and long text counted as several */
    struct pmux_error *error;
};

static int fail_at(struct builder *builder, yaml_mark_t mark, const char *problem,
                   const char *context)
{
    return fail(builder->error, -EINVAL, "%s:%zu:%zu: %s%s%s", builder->file->path, mark.line + 1,
                mark.column + 1, problem, context ? " " : "", or_empty(context));
}

static int advance(struct builder *builder)
{
    yaml_parser_t *parser = &builder->parser;
    yaml_mark_t mark = {0};

    yaml_event_delete(&builder->event);
    if (yaml_parser_parse(parser, &builder->event) && builder->event.type != YAML_NO_EVENT)
        return 0;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return fail_memory(builder->error);
    if (parser->error != YAML_READER_ERROR) {
        bool tab = parser->buffer.pointer && *parser->buffer.pointer == '\t';

        return fail_at(builder, parser->problem_mark, parser->problem,
                       tab ? "(YAML is indented with spaces, not tabs)" : parser->context);
    }
    for (size_t i = 0; i < parser->problem_offset && i < builder->file->length; i++) {
        mark.line += builder->file->text[i] == '\n';
        mark.column = builder->file->text[i] == '\n' ? 0 : mark.column + 1;
    }
    return fail_at(builder, mark, parser->problem, "(save the file as UTF-8 text)");
}

static int read_node(struct builder *builder, unsigned depth, struct yaml_node **out);

static int read_children(struct builder *builder, unsigned depth, struct yaml_node *parent)
{
    const struct yaml_node **link = &parent->first;
    struct yaml_node *key = NULL, *child = NULL;
    int rc;

    if (depth >= YAML_DEPTH_LIMIT)
        return fail_at(builder, builder->event.start_mark, "nested deeper than the limit of 32",
                       NULL);
    while ((rc = advance(builder)) == 0 && builder->event.type != YAML_SEQUENCE_END_EVENT &&
           builder->event.type != YAML_MAPPING_END_EVENT) {
        if ((rc = read_node(builder, depth + 1, &child)) < 0)
            break;
        if (parent->kind == YAML_MAP && !key) {
            if (!child->text)
                return yaml_fail(builder->error, builder->file, child, 0, "a key must be text");
            key = child;
            continue;
        }
        child->key = key;
        key = NULL;
        *link = child;
        link = &child->next;
        parent->count++;
    }
    return rc;
}

static int read_scalar(struct builder *builder, struct yaml_node *node)
{
    const char *text = (const char *)builder->event.data.scalar.value;
    size_t length = builder->event.data.scalar.length;
    bool is_null = builder->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && length <= 4 &&
                   (!length || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);

    node->kind = is_null ? YAML_NULL : YAML_TEXT;
    node->text = arena_strndup(&builder->file->memory, text, length);
    builder->weight += length / 64;
    return node->text ? 0 : fail_memory(builder->error);
}

static int read_alias(struct builder *builder, struct yaml_node *node)
{
    const char *name = (const char *)builder->event.data.alias.anchor;
    int index = map_find_text(&builder->anchor_names, name);

    if (index < 0 || !builder->anchors.items[index].node)
        return yaml_fail(builder->error, builder->file, node, 0, "no finished anchor is named '%s'",
                         name);
    *node = *builder->anchors.items[index].node;
    node->key = node->next = NULL;
    builder->weight += builder->anchors.items[index].weight - 1; /* the alias itself is counted */
    return 0;
}

static int read_node(struct builder *builder, unsigned depth, struct yaml_node **out)
{
    const yaml_event_t *event = &builder->event;
    struct yaml_node *node = ARENA_NEW(&builder->file->memory, struct yaml_node, 1);
    /* The anchor is the first member of every kind of node event. */
    const char *anchor = event->type == YAML_ALIAS_EVENT ? NULL : (char *)event->data.scalar.anchor;
    int index = anchor ? map_add_text(&builder->anchor_names, anchor) : 0, rc;
    size_t before = builder->weight++;

    if (!node || index < 0 || (anchor && !ARRAY_EXTEND(builder->anchors, (size_t)index + 1)))
        return fail_memory(builder->error);
    node->line = (uint32_t)event->start_mark.line + 1;
    node->column = (uint32_t)event->start_mark.column + 1;
    *out = node;
    if (event->type == YAML_ALIAS_EVENT) {
        rc = read_alias(builder, node);
    } else if (event->type == YAML_SCALAR_EVENT) {
        rc = read_scalar(builder, node);
    } else {
        node->kind = event->type == YAML_MAPPING_START_EVENT ? YAML_MAP : YAML_LIST;
        rc = read_children(builder, depth, node);
    }
    if (anchor)
        builder->anchors.items[index] = (struct anchor){node, builder->weight - before};
    if (rc == 0 && builder->weight > YAML_NODE_LIMIT)
        rc = fail_at(builder, event->start_mark,
                     "more than the limit of 4,194,304 nodes, with aliases expanded", NULL);
    return rc;
}

int yaml_tree_parse(struct yaml_file *file, struct pmux_error *error)
{
    struct builder builder = {.file = file, .error = error};
    struct yaml_node *node = NULL;
    int rc = yaml_packed_find(file, error);

    if (rc != 0)
        return rc < 0 ? rc : 0;
    if (!yaml_parser_initialize(&builder.parser))
        return fail_memory(error);
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)file->text, file->length);
    while ((rc = advance(&builder)) == 0 && builder.event.type != YAML_STREAM_END_EVENT) {
        if (builder.event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        if ((rc = advance(&builder)) < 0 || (rc = read_node(&builder, 0, &node)) < 0)
            break;
        if (node->kind != YAML_NULL && file->root) {
            rc = yaml_fail(error, file, node, 0, "a second document; use 'include' instead");
            break;
        }
        if (node->kind != YAML_NULL)
            file->root = node;
    }
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    map_free(&builder.anchor_names);
    free(builder.anchors.items);
    return rc;
}

int yaml_tree_load(struct yaml_file *file, const char *path, struct pmux_error *error)
{
    struct buffer content = {0};
    int rc = buffer_read_file(&content, path, YAML_SIZE_LIMIT, error);

    file->path = path;
    file->length = content.length;
    if (rc == 0 && !(file->text = arena_strndup(&file->memory, content.data, content.length)))
        rc = fail_memory(error);
    buffer_free(&content);
    return rc < 0 ? rc : yaml_tree_parse(file, error);
}

const struct yaml_node *yaml_get(const struct yaml_node *map, const char *key)
{
    YAML_EACH (value, map)
        if (value->key && name_equal(value->key->text, key))
            return value;
    return NULL;
}

const char *yaml_text(const struct yaml_node *map, const char *key)
{
    const struct yaml_node *value = yaml_get(map, key);

    return value && value->kind == YAML_TEXT ? value->text : NULL;
}

static void step(const char **at, uint32_t *line, uint32_t *column)
{
    if (*(*at)++ == '\n')
        ++*line, *column = 1;
    else if ((**at & 0xc0) != 0x80)
        ++*column;
}

/* Quotes, escapes and folding shift a value against its source, so follow its characters there. */
static void locate(const struct yaml_file *file, const struct yaml_node *node, size_t offset,
                   uint32_t *line, uint32_t *column)
{
    const char *at = file->text + (strncmp(file->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);

    for (*line = *column = 1; *at && (*line < node->line || *column < node->column);)
        step(&at, line, column);
    for (size_t i = 0; i <= offset && node->text[i]; i++) {
        if (isspace((unsigned char)node->text[i]))
            continue;
        while (*at && *at != node->text[i])
            step(&at, line, column);
        if (!*at) {
            *line = node->line, *column = node->column;
            return;
        }
        if (i < offset)
            step(&at, line, column);
    }
}

int yaml_fail(struct pmux_error *error, const struct yaml_file *file, const struct yaml_node *node,
              size_t offset, const char *format, ...)
{
    uint32_t line = node->line, column = node->column;
    char text[sizeof error->message];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (offset && node->text)
        locate(file, node, offset, &line, &column);
    return fail(error, -EINVAL, "%s:%u:%u: %s", file->path, line, column, text);
}
