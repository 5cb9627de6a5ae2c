/* Vendors' formulas as trees, on their way to pmux's language. Equal trees are one term, which is
 * how a metric's formula is recognised inside another's. Nothing here evaluates. */
#ifndef LIB_CONVERT_TERM_H
#define LIB_CONVERT_TERM_H

#include "lib/support/buffer.h"
#include "lib/support/map.h"

enum { TERM_NESTING_LIMIT = 200, TERM_DEPTH_LIMIT = 2000, TERM_COUNT_LIMIT = 1 << 20 };

/* 0 is a failure, which spreads to whatever is built on it. */
typedef uint32_t term;

enum term_kind {
    TERM_NUMBER = 1,
    TERM_NAME,
    TERM_VERBATIM, /* an operand that is already in pmux's language */
    TERM_CALL,     /* `text` of operand 0 */
    TERM_NEGATE,
    TERM_SELECT, /* operand 0 if operand 1, else operand 2 */
    TERM_LIST,   /* the arguments of a call */
    TERM_OR,
    TERM_AND,
    TERM_LESS,
    TERM_LESS_EQUAL,
    TERM_GREATER,
    TERM_GREATER_EQUAL,
    TERM_EQUAL,
    TERM_UNEQUAL,
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
    TERM_MODULO
};

/* It is hashed as bytes, so it has no padding. */
struct term_node {
    double value;
    const char *text;
    term operands[3];
    uint16_t kind, depth;
};

/* A zeroed table is empty. */
struct terms {
    struct map keys, texts;
    ARRAY_OF(struct term_node) nodes;
    bool out_of_memory;
    char problem[256]; /* the first cause of a failure since term_parse began */
};

term term_number(struct terms *terms, double value);
term term_name(struct terms *terms, const char *name);
term term_verbatim(struct terms *terms, const char *format, ...) PRINTF_LIKE(2, 3);
term term_call(struct terms *terms, const char *function, term arguments);
term term_negate(struct terms *terms, term operand);
term term_select(struct terms *terms, term chosen, term condition, term otherwise);
term term_binary(struct terms *terms, enum term_kind kind, term left, term right);
/* `operand` / `divisor`, or `operand` where that is 1. */
term term_over(struct terms *terms, term operand, double divisor);
term term_fail(struct terms *terms, const char *format, ...) PRINTF_LIKE(2, 3);

/* A failure's node is zeroed. */
struct term_node term_node(const struct terms *terms, term id);
void terms_free(struct terms *terms);

/* What sets one vendor's language apart. The grammar is that of C and Python, which all share. */
struct dialect {
    void *context;
    /* The length of the name that starts here, or 0. */
    size_t (*measure)(const char *text);
    term (*name)(void *context, const char *name);
    /* Optional. It gives 0 for a function that it does not know, and may for min and max. */
    term (*call)(void *context, const char *function, term arguments);
    /* Optional: in place of term_binary. */
    term (*binary)(void *context, enum term_kind kind, term left, term right);
    term subject; /* the left side of a comparison that has none, as in "> 0.1" */
};

term term_parse(struct terms *terms, const struct dialect *dialect, const char *text);

/* Gives what to print in place of a part of the formula, or the part itself. */
typedef term term_substitute(void *context, term part);

/* `substitute` may be NULL. */
void term_print(const struct terms *terms, term id, term_substitute *substitute, void *context,
                struct buffer *out);

#endif
