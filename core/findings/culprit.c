#include "core/findings/culprit.h"

#include "lib/render/readable.h"
#include "lib/stacks/waiter.h"
#include "lib/support/name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_WIDTH = 60, CALLER_DEPTH = 3, ENOUGH_SAMPLES = 20 };

#define KERNEL_UNSEEN                                                                              \
    "There are too few samples to say where. That takes a longer run, or the privilege to sample " \
    "the kernel: see `pmux doctor`."

/* As shares: of a function that stands out, of a rival worth naming beside it, and of a caller that
 * is as good as the only one. */
static const double LEAST_SHARE = 0.1, RIVAL = 0.5, NEARLY_ALL = 0.95;

/* The samples that end in one node. Each member but the weight is a node on their stack. */
struct suspect {
    double weight;
    int callee;   /* the frame of the runtime that `line` called, if any */
    int line;     /* the innermost frame that is blamed */
    int function; /* the frame that holds it; then each of its callers in turn */
};

struct inquiry {
    const struct stack_tree *tree;
    struct arena *memory;
    ARRAY_OF(struct suspect) suspects;
    double weight;
    uint64_t count;
    struct buffer text;
};

struct winner {
    int node; /* one that has its name, or NO_NODE */
    double weight;
};

enum layer { LAYER_OWN = 1, LAYER_RUNTIME = 2, LAYER_KERNEL = 4, ANY_LAYER = 7 };

static bool follows_operator(const char *name, const char *at)
{
    const size_t length = strlen("operator");

    return (size_t)(at - name) >= length && strncmp(at - length, "operator", length) == 0;
}

/* Leaves "<>" of each list of a template's arguments. Rust's "<T as Trait>::f" has none. */
static void drop_arguments(char *name)
{
    char *out = name;
    int depth = 0;

    for (const char *at = name; *at; at++) {
        depth -= depth && *at == '>' && at[-1] != '-';
        if (!depth)
            *out++ = *at;
        if (*at == '<' &&
            (depth || (out - name > 1 && (isalnum((unsigned char)out[-2]) || out[-2] == '_') &&
                       !follows_operator(name, out - 1))))
            depth++;
    }
    *out = '\0';
}

static void drop_parameters(char *name)
{
    char *at = strrchr(name, ')');

    for (int depth = 0; at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth)
            continue;
        /* Go's methods have their receiver in brackets, before the name. */
        if (at[-1] != '.' && !follows_operator(name, at))
            *at = '\0';
        return;
    }
}

const char *brief_name(const char *function, struct arena *memory)
{
    char *name = arena_strdup(memory, function + (strncmp(function, "void ", 5) == 0 ? 5 : 0));
    size_t length = NAME_WIDTH - 1;

    if (!name)
        return "";
    if (strlen(name) > NAME_WIDTH)
        drop_arguments(name);
    drop_parameters(name);
    if (strlen(name) <= NAME_WIDTH)
        return name;
    while ((name[length] & 0xc0) == 0x80)
        length--;
    return or_empty(arena_printf(memory, "%.*s…", (int)length, name));
}

static int parent_of(const struct stack_tree *tree, int node)
{
    int parent = tree->nodes.items[node].parent;

    return parent != NO_NODE && tree->nodes.items[parent].parent != NO_NODE ? parent : NO_NODE;
}

static int root_of(const struct stack_tree *tree, int node)
{
    while (tree->nodes.items[node].parent != NO_NODE)
        node = tree->nodes.items[node].parent;
    return node;
}

static int holder_of(const struct stack_tree *tree, int node)
{
    while (node != NO_NODE && stack_tree_frame(tree, node)->is_inlined &&
           parent_of(tree, node) != NO_NODE)
        node = parent_of(tree, node);
    return node;
}

static enum layer layer_of(const struct stack_tree *tree, int node)
{
    const struct stack_frame *frame = stack_tree_frame(tree, node);

    if (strcmp(frame->module, PMUX_MODULE_KERNEL) == 0)
        return LAYER_KERNEL;
    if (is_runtime_code(frame->function, frame->module) || is_runtime_source(frame->path))
        return LAYER_RUNTIME;
    return LAYER_OWN;
}

static int find_root(const struct stack_tree *tree, const char *event, enum culprit_kind kind)
{
    FOR_EACH (root, tree->roots) {
        const char *name = stack_tree_frame(tree, *root)->function;

        if (event ? name_equal(name, event)
                  : stack_event_is_time(name) || strncmp(name, "cycles", 6) == 0)
            return *root;
    }
    return event || kind != CULPRIT_OF_ANY_EVENT || !tree->roots.count ? NO_NODE
                                                                       : tree->roots.items[0];
}

static struct suspect suspect_of(const struct stack_tree *tree, int leaf, enum culprit_kind kind)
{
    struct suspect suspect = {(double)tree->nodes.items[leaf].self, NO_NODE, leaf, NO_NODE};

    while (kind == CULPRIT_CALLER && layer_of(tree, suspect.line) != LAYER_OWN &&
           parent_of(tree, suspect.line) != NO_NODE) {
        suspect.callee = suspect.line;
        suspect.line = parent_of(tree, suspect.line);
    }
    suspect.function = holder_of(tree, suspect.line);
    return suspect;
}

/* Takes the samples that fell in these layers. */
static void gather(struct inquiry *inquiry, int root, enum culprit_kind kind, unsigned layers)
{
    const struct stack_tree *tree = inquiry->tree;

    inquiry->suspects.count = inquiry->count = 0;
    inquiry->weight = 0;
    for (int node = 0; node < (int)tree->nodes.count; node++) {
        const struct stack_node *leaf = &tree->nodes.items[node];

        if (!leaf->count || root_of(tree, node) != root || !(layer_of(tree, node) & layers))
            continue;
        inquiry->text.failed |= !ARRAY_PUSH(inquiry->suspects, suspect_of(tree, node, kind));
        inquiry->weight += (double)leaf->self;
        inquiry->count += leaf->count;
    }
}

static const char *name_at(const struct stack_tree *tree, int node, bool of_line)
{
    if (node == NO_NODE)
        return "";
    return of_line ? stack_tree_frame(tree, node)->source : stack_tree_frame(tree, node)->function;
}

/* The name that has most weight at this member of the suspects, and the next. */
static struct winner elect(struct inquiry *inquiry, size_t member, bool of_line,
                           struct winner *second)
{
    ARRAY_OF(struct winner) votes = {0};
    struct winner first = {NO_NODE, 0};
    struct map names = {0};

    *second = first;
    FOR_EACH (suspect, inquiry->suspects) {
        int node = *PMUX_AT(const int, suspect, 1, member);
        const char *name = name_at(inquiry->tree, node, of_line);
        int index = *name ? map_add_text(&names, name) : 0;

        inquiry->text.failed |= index < 0 || !ARRAY_EXTEND(votes, (size_t)index + 1);
        if (*name && !inquiry->text.failed)
            votes.items[index] = (struct winner){node, votes.items[index].weight + suspect->weight};
    }
    FOR_EACH (vote, votes)
        if (vote->weight > first.weight) {
            *second = first;
            first = *vote;
        } else if (vote->weight > second->weight) {
            *second = *vote;
        }
    free(votes.items);
    map_free(&names);
    return first;
}

#define ELECT(inquiry, member, of_line, second)                                                    \
    elect(inquiry, offsetof(struct suspect, member), of_line, second)

static void keep_function(struct inquiry *inquiry, struct winner winner)
{
    const char *name = name_at(inquiry->tree, winner.node, false);
    size_t kept = 0;

    FOR_EACH (suspect, inquiry->suspects)
        if (strcmp(name_at(inquiry->tree, suspect->function, false), name) == 0)
            inquiry->suspects.items[kept++] = *suspect;
    inquiry->suspects.count = kept;
}

static const char *brief_at(const struct inquiry *inquiry, int node)
{
    return brief_name(name_at(inquiry->tree, node, false), inquiry->memory);
}

static struct readable percent(double part, double whole)
{
    return readable_count((uint64_t)(100 * part / whole + 0.5));
}

static void add_line(struct inquiry *inquiry, struct winner function)
{
    const struct stack_frame *holder = stack_tree_frame(inquiry->tree, function.node);
    const char *slash = strrchr(holder->module, '/'), *module = slash ? slash + 1 : holder->module;
    struct winner unused, line = ELECT(inquiry, line, true, &unused);
    struct winner callee = ELECT(inquiry, callee, false, &unused);

    if (line.node != NO_NODE && stack_tree_frame(inquiry->tree, line.node)->is_inlined)
        buffer_printf(&inquiry->text, " (%s, in the inlined %s)",
                      name_at(inquiry->tree, line.node, true), brief_at(inquiry, line.node));
    else if (line.node != NO_NODE)
        buffer_printf(&inquiry->text, " (%s)", name_at(inquiry->tree, line.node, true));
    else if (*module && !strstr(holder->function, module))
        buffer_printf(&inquiry->text, " (%s)", module);
    if (callee.weight > RIVAL * function.weight &&
        layer_of(inquiry->tree, callee.node) == LAYER_RUNTIME)
        buffer_printf(&inquiry->text, ", through %s", brief_at(inquiry, callee.node));
}

static bool is_script(const struct stack_tree *tree, int node)
{
    const struct stack_frame *frame = stack_tree_frame(tree, node);

    return is_script_code(frame->function, frame->module);
}

/* A lambda is often inlined into the library's function that calls it. */
static int own_holder_of(const struct stack_tree *tree, int node)
{
    int holder = holder_of(tree, node);

    return holder == NO_NODE || layer_of(tree, holder) == LAYER_OWN ? holder : node;
}

/* The frame of the call in the next caller that is a script's, or else that is the program's own
 * and has a name. Between a script's functions, its interpreter's say nothing. */
static int call_of(const struct stack_tree *tree, int node)
{
    const char *own = name_at(tree, node, false);
    int call = NO_NODE;

    for (int at = parent_of(tree, node); at != NO_NODE; at = parent_of(tree, at)) {
        const char *name = name_at(tree, own_holder_of(tree, at), false);

        if (strcmp(name, own) == 0)
            continue;
        if (is_script(tree, at))
            return at;
        if (call == NO_NODE && !is_script(tree, node) && layer_of(tree, at) == LAYER_OWN &&
            is_telling_name(name))
            call = at;
    }
    return call;
}

/* Under a library's function, the line to change is the caller's. */
static void add_call_line(struct inquiry *inquiry)
{
    struct winner unused, line = ELECT(inquiry, line, true, &unused);

    if (line.node != NO_NODE)
        buffer_printf(&inquiry->text, " at %s", name_at(inquiry->tree, line.node, true));
}

static void add_callers(struct inquiry *inquiry, struct winner function)
{
    bool is_library = layer_of(inquiry->tree, function.node) != LAYER_OWN;

    for (int depth = 0; depth < CALLER_DEPTH; depth++) {
        struct winner second, caller;

        FOR_EACH (suspect, inquiry->suspects) {
            suspect->line = call_of(inquiry->tree, suspect->function);
            suspect->function = own_holder_of(inquiry->tree, suspect->line);
        }
        if ((caller = ELECT(inquiry, function, false, &second)).node == NO_NODE)
            return;
        buffer_printf(&inquiry->text, depth ? ", from %s" : ", called from %s",
                      brief_at(inquiry, caller.node));
        keep_function(inquiry, caller);
        if (is_library && !depth)
            add_call_line(inquiry);
        if (caller.weight < NEARLY_ALL * function.weight)
            buffer_printf(&inquiry->text, " (%s%%)", percent(caller.weight, function.weight).text);
        if (second.weight > LEAST_SHARE * function.weight) {
            buffer_printf(&inquiry->text, " and %s (%s%%)", brief_at(inquiry, second.node),
                          percent(second.weight, function.weight).text);
            return;
        }
        function = caller;
    }
}

static void write_sentence(struct inquiry *inquiry, const char *of_what)
{
    struct winner second, function = ELECT(inquiry, function, false, &second);

    if (function.node == NO_NODE)
        return;
    if (function.weight < LEAST_SHARE * inquiry->weight)
        buffer_puts(&inquiry->text, "No function stands out: at most ");
    buffer_printf(&inquiry->text, "%s%% of %s is in ",
                  percent(function.weight, inquiry->weight).text, of_what);
    if (name_at(inquiry->tree, function.node, false)[0] == '[')
        buffer_puts(&inquiry->text, "code without names (see the notes), ");
    buffer_puts(&inquiry->text, brief_at(inquiry, function.node));
    keep_function(inquiry, function);
    add_line(inquiry, function);
    add_callers(inquiry, function);
    if (second.weight > RIVAL * function.weight)
        buffer_printf(&inquiry->text, "; %s%% is in %s",
                      percent(second.weight, inquiry->weight).text, brief_at(inquiry, second.node));
    buffer_putc(&inquiry->text, '.');
    if (inquiry->count < ENOUGH_SAMPLES)
        buffer_printf(&inquiry->text, " That rests on only %s sample%s.",
                      readable_count(inquiry->count).text, inquiry->count == 1 ? "" : "s");
}

const char *culprit_describe(const struct stack_tree *tree, const char *event,
                             enum culprit_kind kind, struct arena *memory)
{
    struct inquiry inquiry = {.tree = tree, .memory = memory};
    int root = find_root(tree, event, kind);
    const char *of_what = "it", *sentence = "There are too few samples to say where.";

    if (root == NO_NODE)
        return kind == CULPRIT_CALLER && !event ? KERNEL_UNSEEN : NULL;
    if (event)
        gather(&inquiry, root, kind, ANY_LAYER);
    else
        gather(&inquiry, root, kind,
               kind == CULPRIT_CALLER ? LAYER_KERNEL : LAYER_OWN | LAYER_RUNTIME);
    if (kind != CULPRIT_CALLER && inquiry.weight < RIVAL * (double)tree->nodes.items[root].total) {
        gather(&inquiry, root, CULPRIT_CALLER, ANY_LAYER);
    } else if (!inquiry.count) {
        /* Without privilege, the runtime's calls are as near as samples come to the kernel. */
        of_what = "the time in the C library";
        sentence = KERNEL_UNSEEN;
        buffer_puts(&inquiry.text, "The kernel could not be sampled, but ");
        gather(&inquiry, root, kind, LAYER_RUNTIME);
        if (inquiry.weight < LEAST_SHARE * (double)tree->nodes.items[root].total) {
            of_what = "the time in user mode";
            gather(&inquiry, root, kind, LAYER_OWN | LAYER_RUNTIME);
        }
    }
    write_sentence(&inquiry, of_what);
    if (inquiry.count > 1)
        sentence = arena_strdup(memory, buffer_text(&inquiry.text));
    memory->failed |= inquiry.text.failed;
    free(inquiry.suspects.items);
    buffer_free(&inquiry.text);
    return sentence;
}
