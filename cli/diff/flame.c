/* The stacks of both sides, as the data of the page's flame graph. diff.js has its type. */
#include "cli/diff/diff.h"
#include "lib/support/escape.h"

#include <stdlib.h>

/* Past this many stacks of one side, the lightest are counted as their callers' own. */
enum { STACK_LIMIT = 30000, NAME_BYTE_LIMIT = 300 };

struct flames {
    const struct comparison *comparison;
    struct buffer *out, frames, key;
    struct map frame_keys;
    int count; /* of the stacks of the event in hand */
};

/* One for each node of a side's tree. */
struct drawn {
    bool is_of_event, is_kept;
    int number;
    uint64_t self;
};

static void add_name(struct buffer *out, const char *name)
{
    char cut[NAME_BYTE_LIMIT + 1];

    snprintf(cut, sizeof cut, "%s", name);
    escape_json(out, cut);
}

static int number_frame(struct flames *flames, const struct stack_frame *frame)
{
    const char *module = diff_renamed(flames->comparison, frame->module);
    size_t known = flames->frame_keys.entries.count;
    int number = -ENOMEM;

    flames->key.length = 0;
    buffer_printf(&flames->key, "%s%c%s", frame->function, 0, module);
    if (!flames->key.failed)
        number = map_add(&flames->frame_keys, flames->key.data, flames->key.length);
    flames->out->failed |= number < 0;
    if (number == (int)known) {
        buffer_puts(&flames->frames, known ? ",[" : "[");
        add_name(&flames->frames, frame->function);
        buffer_putc(&flames->frames, ',');
        add_name(&flames->frames, module);
        buffer_putc(&flames->frames, ']');
    }
    return number;
}

static int find_root(const struct stack_tree *tree, const char *event)
{
    FOR_EACH (root, tree->roots)
        if (strcmp(stack_tree_frame(tree, *root)->function, event) == 0)
            return *root;
    return NO_NODE;
}

static uint64_t least_weight(const struct stack_tree *tree, const struct drawn *drawn, int root)
{
    uint64_t least = 0;

    for (;; least = 2 * least + tree->nodes.items[root].total / 1000000 + 1) {
        size_t kept = 0;

        for (size_t i = 0; i < tree->nodes.count; i++)
            kept += drawn[i].is_of_event && tree->nodes.items[i].total >= least;
        if (kept <= STACK_LIMIT || least > tree->nodes.items[root].total)
            return least;
    }
}

static void choose_nodes(const struct stack_tree *tree, int root, struct drawn *drawn)
{
    const struct stack_node *nodes = tree->nodes.items;
    uint64_t least;

    drawn[root] = (struct drawn){.is_of_event = true, .number = -1};
    for (size_t i = (size_t)root + 1; i < tree->nodes.count; i++)
        drawn[i].is_of_event = nodes[i].parent != NO_NODE && drawn[nodes[i].parent].is_of_event;
    least = least_weight(tree, drawn, root);
    for (size_t i = (size_t)root + 1; i < tree->nodes.count; i++) {
        if (!drawn[i].is_of_event)
            continue;
        drawn[i].is_kept = nodes[i].total >= least;
        drawn[i].self = nodes[i].self;
        if (!drawn[i].is_kept)
            drawn[nodes[i].parent].self += nodes[i].total;
    }
}

static void add_side(struct flames *flames, enum side side, const char *event)
{
    const struct stack_tree *tree = &flames->comparison->stacks[side];
    double runs = (double)flames->comparison->stack_runs[side];
    int root = find_root(tree, event);
    struct drawn *drawn;

    if (root == NO_NODE)
        return;
    if (!(drawn = calloc(tree->nodes.count, sizeof *drawn))) {
        flames->out->failed = true;
        return;
    }
    choose_nodes(tree, root, drawn);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        char weight[NUMBER_SIZE + 1];

        if (!drawn[i].is_kept)
            continue;
        drawn[i].number = flames->count++;
        weight[number_print(weight, (double)drawn[i].self / runs)] = '\0';
        buffer_printf(flames->out, "%s[%d,%d,%s,%s]", drawn[i].number ? "," : "",
                      drawn[tree->nodes.items[i].parent].number,
                      number_frame(flames, stack_tree_frame(tree, (int)i)),
                      side == SIDE_A ? weight : "0", side == SIDE_B ? weight : "0");
    }
    free(drawn);
}

static void add_event(struct flames *flames, const char *event, bool is_first)
{
    buffer_puts(flames->out, is_first ? "{\"name\":" : ",\n{\"name\":");
    escape_json(flames->out, event);
    buffer_printf(flames->out, ",\"time\":%s,\"stacks\":[",
                  stack_event_is_time(event) ? "true" : "false");
    flames->count = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        add_side(flames, side, event);
    buffer_puts(flames->out, "]}");
}

/* An event that only one side sampled has not changed. But a program need not have waited. */
static bool is_comparable(const struct comparison *comparison, const char *event)
{
    if (strcmp(event, STACKS_WAIT) == 0 && comparison->profiled.weights.count)
        return true;
    return find_root(&comparison->stacks[SIDE_A], event) != NO_NODE &&
           find_root(&comparison->stacks[SIDE_B], event) != NO_NODE;
}

bool diff_add_stacks(struct buffer *out, const struct comparison *comparison)
{
    struct flames flames = {.comparison = comparison, .out = out};
    size_t events = 0;

    buffer_puts(out, "{\"events\":[");
    for (enum side side = 0; side < SIDE_COUNT; side++)
        FOR_EACH (root, comparison->stacks[side].roots) {
            const char *event = stack_tree_frame(&comparison->stacks[side], *root)->function;

            if (is_comparable(comparison, event) &&
                (side == SIDE_A || find_root(&comparison->stacks[SIDE_A], event) == NO_NODE))
                add_event(&flames, event, !events++);
        }
    buffer_printf(out, "],\n\"frames\":[%s]}", buffer_text(&flames.frames));
    out->failed |= flames.frames.failed;
    buffer_free(&flames.frames);
    buffer_free(&flames.key);
    map_free(&flames.frame_keys);
    return events;
}
