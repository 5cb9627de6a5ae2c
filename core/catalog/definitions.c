#include "core/catalog/definitions.h"

#include "core/request.h"
#include "core/scopes.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct reader {
    struct definitions *file;
    struct arena *memory;
    struct pmux_error *error;
};

#define FAIL(reader, node, ...)                                                                    \
    yaml_fail((reader)->error, &(reader)->file->yaml, node, 0, __VA_ARGS__)

typedef int value_reader(struct reader *reader, const struct yaml_node *value, void *member);

struct field {
    const char *key;
    value_reader *read;
    size_t offset;
};

static const char *key_of(const struct yaml_node *value)
{
    return value->key ? value->key->text : "this entry";
}

static int fail_unknown_key(struct reader *reader, const struct yaml_node *key,
                            const struct field *fields)
{
    struct suggestion suggestion = {.wanted = key->text};

    for (; fields->key; fields++)
        suggestion_offer(&suggestion, fields->key);
    if (suggestion.best[0])
        return FAIL(reader, key, "unknown key '%s'; did you mean '%s'?", key->text,
                    suggestion.best);
    return FAIL(reader, key, "unknown key '%s'", key->text);
}

static int read_fields(struct reader *reader, const struct yaml_node *map,
                       const struct field *fields, void *object)
{
    uint64_t seen = 0;

    if (map->kind != YAML_MAP)
        return FAIL(reader, map, "expected keys such as '%s:' here", fields->key);
    for (const struct yaml_node *value = map->first; value; value = value->next) {
        size_t i = 0;
        int rc;

        while (fields[i].key && !name_equal(fields[i].key, value->key->text))
            i++;
        if (!fields[i].key)
            return fail_unknown_key(reader, value->key, fields);
        if (seen >> i & 1)
            return FAIL(reader, value->key, "duplicate key '%s'", fields[i].key);
        seen |= UINT64_C(1) << i;
        if (value->kind != YAML_NULL &&
            (rc = fields[i].read(reader, value, (char *)object + fields[i].offset)) < 0)
            return rc;
    }
    return 0;
}

/* ---- Plain values ---- */

static int read_node(struct reader *reader, const struct yaml_node *value, void *member)
{
    *(const struct yaml_node **)member = value;
    return value->kind == YAML_TEXT ? 0 : FAIL(reader, value, "'%s' must be text", key_of(value));
}

static int read_text(struct reader *reader, const struct yaml_node *value, void *member)
{
    *(const char **)member = value->text;
    return read_node(reader, value, &value);
}

static int read_name(struct reader *reader, const struct yaml_node *value, void *member)
{
    if (value->text && (!value->text[0] || strlen(value->text) > NAME_LIMIT))
        return FAIL(reader, value, "a name has from 1 to %d bytes", NAME_LIMIT);
    return read_text(reader, value, member);
}

static int read_number(struct reader *reader, const struct yaml_node *value, void *member)
{
    if (value->text && number_parse(value->text, member))
        return 0;
    return FAIL(reader, value, "'%s' is not a number%s", or_empty(value->text),
                strchr(or_empty(value->text), ',') ? "; write decimals with a point" : "");
}

/* Sets a bool: false for the first word, true for the second. */
static int read_choice(struct reader *reader, const struct yaml_node *value, const char *no,
                       const char *yes, bool *member)
{
    *member = value->text && name_equal(value->text, yes);
    if (*member || (value->text && name_equal(value->text, no)))
        return 0;
    return FAIL(reader, value, "'%s' must be %s or %s", key_of(value), no, yes);
}

static int read_flag(struct reader *reader, const struct yaml_node *value, void *member)
{
    if (value->text && (name_equal(value->text, "yes") || name_equal(value->text, "no")))
        return read_choice(reader, value, "no", "yes", member);
    return read_choice(reader, value, "false", "true", member);
}

static int read_division(struct reader *reader, const struct yaml_node *value, void *member)
{
    return read_choice(reader, value, "unavailable", "zero", member);
}

static int read_type(struct reader *reader, const struct yaml_node *value, void *member)
{
    return read_choice(reader, value, "float64", "uint64", member);
}

static int read_level(struct reader *reader, const struct yaml_node *value, void *member)
{
    uint64_t level;

    if (!value->text || !number_parse_u64(value->text, &level) || !level || level > LEVEL_LIMIT)
        return FAIL(reader, value, "'level' must be from 1 to %d", LEVEL_LIMIT);
    *(unsigned *)member = (unsigned)level;
    return 0;
}

/* One value stands for a list of one. Empty entries are skipped. */
static int read_each(struct reader *reader, const struct yaml_node *value, value_reader *read,
                     void *member)
{
    int rc = value->kind == YAML_LIST ? 0 : read(reader, value, member);

    if (value->kind == YAML_LIST)
        for (const struct yaml_node *item = value->first; item && rc == 0; item = item->next)
            rc = item->kind == YAML_NULL ? 0 : read(reader, item, member);
    return rc;
}

static int add_name(struct reader *reader, const struct yaml_node *value, void *member)
{
    struct names *names = member;

    return read_name(reader, value, &names->items[names->count++]);
}

static int read_into_names(struct reader *reader, const struct yaml_node *value, value_reader *read,
                           struct names *names)
{
    names->items = ARENA_NEW(reader->memory, const char *, value->count + 1);
    return names->items ? read_each(reader, value, read, names) : fail_memory(reader->error);
}

static int read_names(struct reader *reader, const struct yaml_node *value, void *member)
{
    return read_into_names(reader, value, add_name, member);
}

static int read_pairs(struct reader *reader, const struct yaml_node *map, void *member)
{
    struct pairs *pairs = member;
    int rc = 0;

    if (map->kind != YAML_MAP)
        return FAIL(reader, map, "'%s' must be a map", key_of(map));
    pairs->items = ARENA_NEW(reader->memory, struct pmux_pair, map->count);
    if (!pairs->items)
        return fail_memory(reader->error);
    for (const struct yaml_node *value = map->first; value && rc == 0; value = value->next) {
        pairs->items[pairs->count].key = value->key->text;
        if (value->kind != YAML_NULL)
            rc = read_text(reader, value, &pairs->items[pairs->count++].value);
    }
    return rc;
}

static int read_range(struct reader *reader, const struct yaml_node *list, void *member)
{
    struct metric *metric = member;
    int rc = 0;

    if (list->kind != YAML_LIST || list->count != 2)
        return FAIL(reader, list, "'range' must be [min, max], with decimals after a point");
    if (list->first->kind != YAML_NULL)
        rc = read_number(reader, list->first, &metric->low);
    if (rc == 0 && list->first->next->kind != YAML_NULL)
        rc = read_number(reader, list->first->next, &metric->high);
    if (rc == 0 && metric->low > metric->high)
        rc = FAIL(reader, list, "the range's minimum is above its maximum");
    return rc;
}

/* ---- Names ---- */

const struct name_entry *name_index_first(const struct name_index *index, const char *folded,
                                          size_t length)
{
    int slot = map_find(&index->folded, folded, length);

    return slot < 0 ? NULL : &index->entries.items[index->heads.items[slot] - 1];
}

const struct name_entry *name_index_next(const struct name_index *index,
                                         const struct name_entry *entry)
{
    return entry->next ? &index->entries.items[entry->next - 1] : NULL;
}

static int index_name(struct reader *reader, struct name_index *index, const struct yaml_node *node,
                      struct name_entry entry)
{
    enum { SPELLING_LIMIT = 1000 };
    char folded[NAME_LIMIT + 1];
    int slot = map_add(&index->folded, folded, name_fold(folded, entry.spelling)), spellings = 0;

    if (slot < 0 || !ARRAY_EXTEND(index->heads, (size_t)slot + 1))
        return fail_memory(reader->error);
    entry.next = index->heads.items[slot];
    for (const struct name_entry *other = &entry; (other = name_index_next(index, other));) {
        if (!other->is_alias && !entry.is_alias && strcmp(other->spelling, entry.spelling) == 0)
            return FAIL(reader, node, "duplicate name '%s'", entry.spelling);
        if (++spellings > SPELLING_LIMIT)
            return FAIL(reader, node, "more than %d spellings of one name", SPELLING_LIMIT);
    }
    if (!ARRAY_PUSH(index->entries, entry))
        return fail_memory(reader->error);
    index->heads.items[slot] = (int)index->entries.count;
    return 0;
}

static int index_names(struct reader *reader, struct name_index *index,
                       const struct yaml_node *node, const void *item, const char *name,
                       struct names aliases)
{
    int rc = name ? index_name(reader, index, node, (struct name_entry){name, item, 0, false})
                  : FAIL(reader, node, "'name' is missing");

    for (size_t i = 0; i < aliases.count && rc == 0; i++)
        rc = index_name(reader, index, node, (struct name_entry){aliases.items[i], item, 0, true});
    return rc;
}

static void free_index(struct name_index *index)
{
    map_free(&index->folded);
    free(index->heads.items);
    free(index->entries.items);
}

/* ---- Entries ---- */

static int read_pattern(struct reader *reader, const struct yaml_node *value, void *member)
{
    const char *text;

    *(const struct yaml_node **)member = value;
    return read_each(reader, value, read_name, &text);
}

static int read_match(struct reader *reader, const struct yaml_node *map, void *member)
{
    static const struct field fields[] = {{"cpu", read_pattern, offsetof(struct match, cpu)},
                                          {"gpu", read_pattern, offsetof(struct match, gpu)},
                                          {"device", read_pattern, offsetof(struct match, device)},
                                          {0}};

    return read_fields(reader, map, fields, member);
}

static int add_include(struct reader *reader, const struct yaml_node *node, void *unused)
{
    static const struct field fields[] = {
        {"file", read_node, offsetof(struct include, path)},
        {"match", read_match, offsetof(struct include, match)},
        {"lazy", read_flag, offsetof(struct include, lazy)},
        {"otherwise", read_flag, offsetof(struct include, otherwise)},
        {0}};
    struct include include = {.path = node->text ? node : NULL};
    int rc = node->text ? 0 : read_fields(reader, node, fields, &include);

    (void)unused;
    if (rc == 0 && !include.path)
        return FAIL(reader, node, "'file' is missing");
    if (rc == 0 && !ARRAY_PUSH(reader->file->includes, include))
        return fail_memory(reader->error);
    return rc;
}

static int add_tree(struct reader *reader, const struct yaml_node *node, void *unused)
{
    static const struct field fields[] = {
        {"name", read_name, offsetof(struct tree, name)},
        {"title", read_text, offsetof(struct tree, title)},
        {"partition", read_flag, offsetof(struct tree, partition)},
        {"explains", read_name, offsetof(struct tree, explains)},
        {0}};
    struct tree tree = {0};
    int rc = read_fields(reader, node, fields, &tree);

    (void)unused;
    if (rc == 0 && !tree.name)
        return FAIL(reader, node, "'name' is missing");
    if (rc == 0 && !ARRAY_PUSH(reader->file->trees, tree))
        return fail_memory(reader->error);
    return rc;
}

struct event_entry {
    struct pmux_event event;
    struct names aliases;
    struct pairs attributes;
};

static int add_event(struct reader *reader, const struct yaml_node *node, void *counted)
{
#define AT(member) offsetof(struct event_entry, member)
    static const struct field fields[] = {{"name", read_name, AT(event.name)},
                                          {"encoding", read_text, AT(event.encoding)},
                                          {"description", read_text, AT(event.description)},
                                          {"attributes", read_pairs, AT(attributes)},
                                          {"aliases", read_names, AT(aliases)},
                                          {"unit", read_text, AT(event.unit)},
                                          {"scale", read_number, AT(event.scale)},
                                          {0}};
#undef AT
    struct event_entry entry = {.event.size = sizeof entry.event};
    struct pmux_event *event;
    int rc;

    if (node->text)
        return add_name(reader, node, counted);
    if ((rc = read_fields(reader, node, fields, &entry)) < 0)
        return rc;
    entry.event.attributes = entry.attributes.items;
    entry.event.attribute_count = (uint32_t)entry.attributes.count;
    event = arena_copy(reader->memory, &entry.event, 1, sizeof *event);
    if (!event || !ARRAY_PUSH(reader->file->events, event))
        return fail_memory(reader->error);
    return index_names(reader, &reader->file->event_names, node, event, event->name, entry.aliases);
}

static struct metric *new_metric(struct reader *reader, const struct yaml_node *node)
{
    struct metric *metric = ARENA_NEW(reader->memory, struct metric, 1);

    if (!metric || !ARRAY_PUSH(reader->file->metrics, metric))
        return NULL;
    *metric =
        (struct metric){.file = reader->file, .node = node, .low = -INFINITY, .high = INFINITY};
    metric->position = reader->file->metrics.count - 1;
    return metric;
}

static int index_metric(struct reader *reader, const struct metric *metric)
{
    struct name_index *index = &reader->file->metric_names;
    int rc = index_names(reader, index, metric->node, metric, metric->name, metric->aliases);

    if (rc == 0 && metric->guid)
        rc = index_name(reader, index, metric->node,
                        (struct name_entry){metric->guid, metric, 0, true});
    if (rc == 0 && !metric->expr && !metric->unavailable)
        rc = FAIL(reader, metric->node, "'%s' has no '%s'", metric->name,
                  metric->is_constant ? "value" : "expr");
    if (rc == 0 && metric->parent && metric->tree)
        rc = FAIL(reader, metric->parent, "a node with a parent is in its parent's tree");
    return rc;
}

/* A scope, and for waits a reason; or "caller". */
static int read_where(struct reader *reader, const struct yaml_node *node, void *out)
{
    struct metric *metric = out;
    int rc = read_name(reader, node, &metric->where);
    struct pmux_error unknown;
    unsigned by = 0;

    if (rc < 0 || strcmp(metric->where, "caller") == 0 || strncmp(metric->where, "wait/", 5) == 0)
        return rc;
    if (scopes_parse(metric->where, &by, NULL, &unknown) < 0)
        return FAIL(reader, node, "'where': %s, caller", unknown.message);
    return 0;
}

#define AT(member) offsetof(struct metric, member)

static int add_metric(struct reader *reader, const struct yaml_node *node, void *reported)
{
    static const struct field fields[] = {{"name", read_name, AT(name)},
                                          {"expr", read_node, AT(expr)},
                                          {"unit", read_text, AT(unit)},
                                          {"description", read_text, AT(description)},
                                          {"groups", read_names, AT(groups)},
                                          {"parent", read_node, AT(parent)},
                                          {"threshold", read_node, AT(threshold)},
                                          {"aliases", read_names, AT(aliases)},
                                          {"advice", read_text, AT(advice)},
                                          {"finding", read_text, AT(finding)},
                                          {"where", read_where, 0},
                                          {"domain", read_text, AT(domain)},
                                          {"area", read_text, AT(area)},
                                          {"range", read_range, 0},
                                          {"sample", read_names, AT(samples)},
                                          {"sibling", read_names, AT(siblings)},
                                          {"tree", read_name, AT(tree)},
                                          {"partition", read_flag, AT(partition)},
                                          {"hidden", read_flag, AT(hidden)},
                                          {"needs_smt_off", read_flag, AT(needs_smt_off)},
                                          {"divide_by_zero", read_division, AT(zero_on_division)},
                                          {"unavailable", read_text, AT(unavailable)},
                                          {"guid", read_name, AT(guid)},
                                          {"type", read_type, AT(whole)},
                                          {"usage", read_text, AT(usage)},
                                          {0}};
    struct metric *metric;
    int rc;

    if (node->text)
        return add_name(reader, node, reported);
    if (!(metric = new_metric(reader, node)))
        return fail_memory(reader->error);
    rc = read_fields(reader, node, fields, metric);
    reader->file->names_a_tree |= metric->tree != NULL;
    return rc < 0 ? rc : index_metric(reader, metric);
}

static int read_constants(struct reader *reader, const struct yaml_node *map, void *unused)
{
    static const struct field fields[] = {{"value", read_node, AT(expr)},
                                          {"estimated", read_flag, AT(estimated)},
                                          {"description", read_text, AT(description)},
                                          {0}};
    int rc = map->kind == YAML_MAP ? 0 : FAIL(reader, map, "'constants' must be a map");

    (void)unused;
    for (const struct yaml_node *value = map->first; value && rc == 0; value = value->next) {
        struct metric *metric = new_metric(reader, value->key);

        if (!metric)
            return fail_memory(reader->error);
        metric->is_constant = metric->hidden = true;
        if (value->kind == YAML_TEXT)
            metric->expr = value;
        else if (value->kind != YAML_NULL)
            rc = read_fields(reader, value, fields, metric);
        if (rc == 0 && !metric->expr)
            metric->unavailable = arena_printf(
                reader->memory, "%s is not known; give it with --set", value->key->text);
        if (rc == 0)
            rc = read_name(reader, value->key, &metric->name);
        if (rc == 0)
            rc = reader->memory->failed ? fail_memory(reader->error) : index_metric(reader, metric);
    }
    return rc;
}

#undef AT

static int read_includes(struct reader *reader, const struct yaml_node *value, void *member)
{
    return read_each(reader, value, add_include, member);
}

static int read_trees(struct reader *reader, const struct yaml_node *value, void *member)
{
    return read_each(reader, value, add_tree, member);
}

static int read_events(struct reader *reader, const struct yaml_node *value, void *member)
{
    return read_into_names(reader, value, add_event, member);
}

static int read_metrics(struct reader *reader, const struct yaml_node *value, void *member)
{
    return read_into_names(reader, value, add_metric, member);
}

static int read_comment(struct reader *reader, const struct yaml_node *value, void *unused)
{
    (void)unused;
    return read_node(reader, value, &value);
}

int definitions_read(struct definitions *file, struct pmux_error *error)
{
#define AT(member) offsetof(struct definitions, member)
    static const struct field fields[] = {{"metrics", read_metrics, AT(reported)},
                                          {"events", read_events, AT(counted)},
                                          {"backends", read_names, AT(backends)},
                                          {"source", read_name, AT(source)},
                                          {"version", read_text, AT(version)},
                                          {"origin", read_text, AT(origin)},
                                          {"description", read_comment, 0},
                                          {"match", read_match, AT(match)},
                                          {"include", read_includes, 0},
                                          {"level", read_level, AT(level)},
                                          {"options", read_pairs, AT(options)},
                                          {"attributes", read_pairs, AT(attributes)},
                                          {"constants", read_constants, 0},
                                          {"trees", read_trees, 0},
                                          {0}};
#undef AT
    struct reader reader = {file, &file->yaml.memory, error};

    return file->yaml.root ? read_fields(&reader, file->yaml.root, fields, file) : 0;
}

void definitions_free(struct definitions *file)
{
    if (!file)
        return;
    free(file->includes.items);
    free(file->trees.items);
    free(file->metrics.items);
    free(file->events.items);
    free_index(&file->metric_names);
    free_index(&file->event_names);
    arena_free(&file->yaml.memory);
    free(file);
}

bool names_include(const struct names *names, const char *name)
{
    FOR_EACH (item, *names)
        if (name_equal(*item, name))
            return true;
    return false;
}
