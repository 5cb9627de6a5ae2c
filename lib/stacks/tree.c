#include "lib/stacks/tree.h"

#include "lib/support/name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_text(struct buffer *key, const char *text)
{
    buffer_add(key, or_empty(text), strlen(or_empty(text)) + 1);
}

static void add_function(struct buffer *key, const struct pmux_frame *frame)
{
    const char *module = frame->module ? frame->module : PMUX_UNKNOWN;

    if (frame->function && strcmp(frame->function, PMUX_UNKNOWN) != 0) {
        add_text(key, frame->function);
    } else if (module[0] == '[') {
        add_text(key, module);
    } else {
        buffer_printf(key, "[%s]", module);
        buffer_putc(key, '\0');
    }
}

/* The key is the texts, each ended by a NUL, so that the frame can point into it. */
static int find_frame(struct stack_tree *tree, const struct pmux_frame *given)
{
    struct stack_frame frame = {.is_inlined = given->flags & PMUX_FRAME_INLINED};
    struct buffer *key = &tree->key;
    int index;

    key->length = 0;
    add_function(key, given);
    add_text(key, given->module);
    add_text(key, tree->with_lines ? given->source : NULL);
    add_text(key, tree->with_lines ? given->path : NULL);
    buffer_putc(key, (char)frame.is_inlined);
    index = key->failed ? -ENOMEM : map_add(&tree->frame_keys, key->data, key->length);
    if (index < 0 || (size_t)index < tree->frames.count)
        return index;
    frame.function = tree->frame_keys.entries.items[index].key;
    frame.module = strchr(frame.function, 0) + 1;
    frame.source = strchr(frame.module, 0) + 1;
    frame.path = strchr(frame.source, 0) + 1;
    return ARRAY_PUSH(tree->frames, frame) ? index : -ENOMEM;
}

static int find_child(struct stack_tree *tree, int parent, const struct pmux_frame *frame)
{
    int key[] = {parent, find_frame(tree, frame)};
    int index = key[1] < 0 ? key[1] : map_add(&tree->node_keys, key, sizeof key);

    if (index >= 0 && (size_t)index == tree->nodes.count &&
        (!ARRAY_PUSH(tree->nodes,
                     (struct stack_node){.parent = parent, .frame = (uint32_t)key[1]}) ||
         (parent == NO_NODE && !ARRAY_PUSH(tree->roots, index))))
        return -ENOMEM;
    return index;
}

/* It can miss a frame without a name, which is then looked up. */
static bool has_frame(const struct stack_tree *tree, int node, const struct pmux_frame *given)
{
    const struct stack_frame *frame = stack_tree_frame(tree, node);

    if (!given->function || strcmp(frame->function, given->function) != 0 ||
        frame->is_inlined != !!(given->flags & PMUX_FRAME_INLINED) ||
        strcmp(frame->module, or_empty(given->module)) != 0)
        return false;
    return !tree->with_lines || (strcmp(frame->source, or_empty(given->source)) == 0 &&
                                 strcmp(frame->path, or_empty(given->path)) == 0);
}

/* Adds the weight to the child of `parent` that has this frame, and gives that child. Most stacks
 * go where the last one went, which is far cheaper to check than to look up. */
static int descend(struct stack_tree *tree, int parent, const struct pmux_frame *frame,
                   uint64_t weight)
{
    int index = parent == NO_NODE ? 0 : tree->nodes.items[parent].recent;

    if ((!index || !has_frame(tree, index, frame)) && (index = find_child(tree, parent, frame)) < 0)
        return index;
    if (parent != NO_NODE)
        tree->nodes.items[parent].recent = index;
    tree->nodes.items[index].total += weight;
    return index;
}

static int descend_named(struct stack_tree *tree, int parent, const char *name, uint64_t weight)
{
    return descend(tree, parent, &(struct pmux_frame){.function = name}, weight);
}

static uint64_t weight_of(const struct pmux_record *record)
{
    const struct pmux_reading *period = record->readings;

    if (record->kind == PMUX_RECORD_WAIT)
        return record->end_ns > record->begin_ns ? record->end_ns - record->begin_ns : 0;
    if (!record->reading_count)
        return 1;
    if (period->running_ns && period->running_ns < period->enabled_ns)
        return (uint64_t)((double)period->value.u64 * (double)period->enabled_ns /
                          (double)period->running_ns);
    return period->value.u64;
}

int stack_tree_add(struct stack_tree *tree, const struct pmux_record *record,
                   struct pmux_error *error)
{
    bool is_wait = record->kind == PMUX_RECORD_WAIT;
    uint64_t weight;
    char reason[64];
    int node;

    if (is_wait ? record->flags & PMUX_WAIT_IDLE : record->kind != PMUX_RECORD_SAMPLE)
        return 0;
    weight = weight_of(record);
    node = descend_named(tree, NO_NODE, is_wait ? STACKS_WAIT : or_empty(record->name), weight);
    if (node >= 0 && record->flags & PMUX_STACK_CUT)
        node = descend_named(tree, node, STACKS_CUT, weight);
    if (node >= 0 && !record->frame_count)
        node = descend_named(tree, node, NULL, weight);
    for (uint32_t i = record->frame_count; node >= 0 && i--;)
        node = descend(tree, node,
                       PMUX_AT(const struct pmux_frame, record->frames, record->frame_stride, i),
                       weight);
    if (node >= 0 && is_wait) {
        snprintf(reason, sizeof reason, "[%.60s]", record->name ? record->name : "other");
        node = descend_named(tree, node, reason, weight);
    }
    if (node < 0)
        return fail_memory(error);
    tree->nodes.items[node].self += weight;
    tree->nodes.items[node].count += is_wait && record->id ? record->id : 1;
    return 0;
}

int stack_tree_require(const struct stack_tree *tree, struct pmux_error *error)
{
    if (tree->roots.count)
        return 0;
    return fail(
        error, -ENODATA,
        "there are no samples or waits; measure with -g, or with --by wait -g, for long enough");
}

bool stack_event_is_time(const char *event)
{
    char bare[NAME_LIMIT + 1];

    snprintf(bare, sizeof bare, "%.*s", (int)strcspn(event, ":/"), event);
    return name_equal(bare, "cpu_clock") || name_equal(bare, "task_clock") ||
           strcmp(event, STACKS_WAIT) == 0;
}

void stack_tree_free(struct stack_tree *tree)
{
    free(tree->frames.items);
    free(tree->nodes.items);
    free(tree->roots.items);
    map_free(&tree->frame_keys);
    map_free(&tree->node_keys);
    buffer_free(&tree->key);
}
