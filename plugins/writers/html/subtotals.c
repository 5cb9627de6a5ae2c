/* Adds up functions, calls and lines in one walk over the stacks. Recursion counts once. */
#include "plugins/writers/html/code.h"

#include <stdlib.h>

enum { NO_SUBTOTAL = -1 };

struct visit {
    int first_child, next_sibling;
    int subtotals[SUBTOTAL_KIND_COUNT];
};

struct walk {
    struct code *code;
    struct visit *visits; /* by node */
    int *names, *places;  /* by frame: one number for all of a name and module, or of a line */
};

/* Numbers the pairs of texts, as map_add does. */
static int add_pair(struct map *map, struct buffer *key, const char *first, const char *second)
{
    key->length = 0;
    buffer_add(key, first, strlen(first) + 1);
    buffer_puts(key, second);
    return key->failed ? -ENOMEM : map_add(map, key->data, key->length);
}

static bool number_frames(struct walk *walk)
{
    struct code *code = walk->code;
    struct buffer key = {0};
    struct map names = {0};
    bool complete = true;

    for (size_t i = 0; i < code->tree->frames.count && complete; i++) {
        const struct stack_frame *frame = &code->tree->frames.items[i];
        int place = add_pair(&code->place_keys, &key, frame->source, frame->path);

        walk->names[i] = add_pair(&names, &key, frame->function, frame->module);
        walk->places[i] = place;
        complete = walk->names[i] >= 0 && place >= 0 &&
                   ((size_t)place < code->places.count || ARRAY_PUSH(code->places, frame));
    }
    buffer_free(&key);
    map_free(&names);
    return complete;
}

static int holder_of(const struct code *code, int function)
{
    if (function == NO_FUNCTION || code->functions.items[function].holder == NO_FUNCTION)
        return function;
    return code->functions.items[function].holder;
}

static int find_function(struct walk *walk, int node, int caller)
{
    struct code *code = walk->code;
    const struct stack_frame *frame = stack_tree_frame(code->tree, node);
    int holder = frame->is_inlined ? holder_of(code, caller) : NO_FUNCTION;
    int key[] = {walk->names[code->tree->nodes.items[node].frame], holder};
    int index = map_add(&code->function_keys, key, sizeof key);

    if (index < 0)
        return index;
    index += FIRST_FUNCTION;
    if ((size_t)index == code->functions.count &&
        !ARRAY_PUSH(code->functions,
                    (struct function){frame->function, frame->module, .holder = holder}))
        return -ENOMEM;
    return index;
}

static int find_subtotal(struct subtotals *subtotals, struct subtotal_key key)
{
    int index = map_add(&subtotals->keys, &key, sizeof key);

    if (index >= 0 && (size_t)index == subtotals->all.count &&
        !ARRAY_PUSH(subtotals->all, (struct subtotal){.key = key}))
        return -ENOMEM;
    return index;
}

/* As in the tables, the function that holds inlined code has that code's samples and lines too. */
static bool add_to_holder(struct code *code, enum subtotal_kind kind, struct subtotal_key key,
                          uint64_t weight)
{
    struct subtotal *subtotal;
    int index;

    key.function = code->functions.items[key.function].holder;
    if (key.function == NO_FUNCTION || !weight)
        return true;
    if ((index = find_subtotal(&code->subtotals[kind], key)) < 0)
        return false;
    subtotal = &code->subtotals[kind].all.items[index];
    subtotal->self += weight;
    if (!subtotal->depth)
        subtotal->total += weight;
    return true;
}

static bool open_subtotal(struct walk *walk, int node, enum subtotal_kind kind, int other)
{
    struct code *code = walk->code;
    const struct stack_node *weights = &code->tree->nodes.items[node];
    struct subtotal_key key = {code->roles[node].event, code->roles[node].function, other};
    int index = find_subtotal(&code->subtotals[kind], key);
    struct subtotal *subtotal;

    if (index < 0)
        return false;
    walk->visits[node].subtotals[kind] = index;
    subtotal = &code->subtotals[kind].all.items[index];
    subtotal->self += weights->self;
    if (!subtotal->depth++)
        subtotal->total += weights->total;
    return kind == SUBTOTAL_CALL || add_to_holder(code, kind, key, weights->self);
}

static bool enter(struct walk *walk, int node)
{
    struct code *code = walk->code;
    const struct stack_node *at = &code->tree->nodes.items[node];
    struct role caller = code->roles[at->parent];

    code->roles[node] = (struct role){caller.event, find_function(walk, node, caller.function)};
    return code->roles[node].function >= 0 && open_subtotal(walk, node, SUBTOTAL_FUNCTION, 0) &&
           (caller.function == NO_FUNCTION ||
            open_subtotal(walk, node, SUBTOTAL_CALL, caller.function)) &&
           (!*stack_tree_frame(code->tree, node)->source ||
            open_subtotal(walk, node, SUBTOTAL_LINE, walk->places[at->frame]));
}

static void leave(struct walk *walk, int node)
{
    for (size_t kind = 0; kind < SUBTOTAL_KIND_COUNT; kind++)
        if (walk->visits[node].subtotals[kind] != NO_SUBTOTAL)
            walk->code->subtotals[kind].all.items[walk->visits[node].subtotals[kind]].depth--;
}

/* Depth first, and without recursion, since a stack can have a million frames. */
static bool walk_event(struct walk *walk, int root)
{
    const struct stack_node *nodes = walk->code->tree->nodes.items;

    for (int node = walk->visits[root].first_child; node != NO_NODE;) {
        int next = walk->visits[node].first_child;

        if (!enter(walk, node))
            return false;
        for (; next == NO_NODE && node != root; node = nodes[node].parent) {
            leave(walk, node);
            next = walk->visits[node].next_sibling;
        }
        node = next;
    }
    return true;
}

static bool walk_all(struct walk *walk)
{
    const struct stack_tree *tree = walk->code->tree;

    for (size_t node = 0; node < tree->nodes.count; node++) {
        int parent = tree->nodes.items[node].parent;

        walk->visits[node] =
            (struct visit){NO_NODE, NO_NODE, {NO_SUBTOTAL, NO_SUBTOTAL, NO_SUBTOTAL}};
        if (parent == NO_NODE)
            continue;
        walk->visits[node].next_sibling = walk->visits[parent].first_child;
        walk->visits[parent].first_child = (int)node;
    }
    for (size_t event = 0; event < tree->roots.count; event++) {
        walk->code->roles[tree->roots.items[event]] = (struct role){(int)event, NO_FUNCTION};
        if (!walk_event(walk, tree->roots.items[event]))
            return false;
    }
    return true;
}

static int by_share(const void *left, const void *right)
{
    const struct subtotal *a = left, *b = right;

    if (a->share != b->share)
        return a->share < b->share ? 1 : -1;
    return memcmp(&a->key, &b->key, sizeof a->key);
}

static void rank(const struct stack_tree *tree, struct subtotals *subtotals)
{
    FOR_EACH (subtotal, subtotals->all) {
        uint64_t whole = tree->nodes.items[tree->roots.items[subtotal->key.event]].total;

        subtotal->share = whole ? (double)subtotal->total / (double)whole : 0;
    }
    if (subtotals->all.count)
        qsort(subtotals->all.items, subtotals->all.count, sizeof *subtotals->all.items, by_share);
}

bool code_add_up(struct code *code)
{
    const struct stack_tree *tree = code->tree;
    struct walk walk = {code, calloc(tree->nodes.count, sizeof *walk.visits),
                        calloc(tree->frames.count, sizeof *walk.names),
                        calloc(tree->frames.count, sizeof *walk.places)};
    bool complete;

    code->roles = calloc(tree->nodes.count, sizeof *code->roles);
    complete = walk.visits && walk.names && walk.places && code->roles &&
               ARRAY_EXTEND(code->functions, FIRST_FUNCTION) && number_frames(&walk) &&
               walk_all(&walk);
    for (size_t kind = 0; kind < SUBTOTAL_KIND_COUNT && complete; kind++)
        rank(tree, &code->subtotals[kind]);
    free(walk.visits);
    free(walk.names);
    free(walk.places);
    return complete;
}

void code_free(struct code *code)
{
    for (size_t kind = 0; kind < SUBTOTAL_KIND_COUNT; kind++) {
        map_free(&code->subtotals[kind].keys);
        free(code->subtotals[kind].all.items);
    }
    map_free(&code->function_keys);
    map_free(&code->place_keys);
    free(code->functions.items);
    free(code->places.items);
    free(code->roles);
}
