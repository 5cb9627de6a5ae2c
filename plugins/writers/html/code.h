/* The page's view of the code: stacks for the flame graph, and each function's weights, callers and
 * lines. page/stacks.js is the other end. The page owns one `struct code` while it is written. */
#ifndef HTML_CODE_H
#define HTML_CODE_H

#include "lib/stacks/tree.h"
#include "plugins/writers/html/data.h"

enum {
    STACK_LIMIT = 60000,
    CALL_LIMIT = 20000,
    LINE_LIMIT = 15000,
    FUNCTION_BYTE_LIMIT = 600000,
    LINE_BYTE_LIMIT = 400000,
    SOURCE_BYTE_LIMIT = 1000000
};

/* The first functions stand for what did not fit. */
enum { OTHER_FUNCTIONS, OTHER_CALLERS, FIRST_FUNCTION, NO_FUNCTION = -1 };

/* Inlined code is a function of its own in each function that holds it. */
struct function {
    const char *name, *module;
    int holder; /* or NO_FUNCTION */
    int number; /* in the page */
};

enum subtotal_kind { SUBTOTAL_FUNCTION, SUBTOTAL_CALL, SUBTOTAL_LINE, SUBTOTAL_KIND_COUNT };

struct subtotal_key {
    int event, function;
    int other; /* of a call, the caller; of a line, its number in `places` */
};

/* Sums over all stacks, so they stay exact where the page has no room for each stack. */
struct subtotal {
    struct subtotal_key key;
    uint64_t self, total;
    double share;   /* of its event */
    uint32_t depth; /* how often it is on the stack that is being visited */
};

struct subtotals {
    struct map keys;
    ARRAY_OF(struct subtotal) all; /* in the end, largest first */
};

/* What a node of the tree is to the page. */
struct role {
    int event, function;
};

struct code {
    const struct stack_tree *tree; /* with lines */
    struct role *roles;            /* by node */
    struct map function_keys, place_keys;
    ARRAY_OF(struct function) functions;
    ARRAY_OF(const struct stack_frame *) places;
    struct subtotals subtotals[SUBTOTAL_KIND_COUNT];
};

/* ---- subtotals.c: fills a zeroed `code` from its tree ---- */

bool code_add_up(struct code *code);
void code_free(struct code *code);

/* ---- prune.c: appends the stacks, once the functions have their numbers ---- */

void code_write_stacks(const struct code *code, struct buffer *out);

/* ---- source.c: appends the text around the first `line_count` lines ---- */

void code_write_sources(const struct code *code, size_t line_count, struct texts *texts,
                        struct buffer *out);

/* ---- code.c ---- */

void code_write(const struct stack_tree *tree, bool with_source, struct texts *texts,
                struct buffer *out);

#endif
