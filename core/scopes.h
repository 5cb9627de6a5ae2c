/* The scopes of a report: the kinds of things that counts are added up for. A new scope is an entry
 * here and in scopes.c, and the code in core/analysis that adds rows or records to its subjects. */
#ifndef CORE_SCOPES_H
#define CORE_SCOPES_H

#include "lib/support/buffer.h"

/* In the order of the report. A scope can be crossed only with a later one. */
enum scope_id {
    SCOPE_INTERVAL,
    SCOPE_DISPATCH,
    SCOPE_TOTAL,
    SCOPE_RANK,
    SCOPE_COMMAND,
    SCOPE_SOCKET,
    SCOPE_CORE,
    SCOPE_CPU,
    SCOPE_PROCESS,
    SCOPE_THREAD,
    SCOPE_REGION,
    SCOPE_REGION_THREAD,
    SCOPE_MODULE,
    SCOPE_FUNCTION,
    SCOPE_LINE,
    SCOPE_WAIT,
    SCOPE_OPERATOR,
    SCOPE_KERNEL,
    SCOPE_COUNT
};

enum by_flags {
    BY_INTERVAL = 1 << SCOPE_INTERVAL,
    BY_DISPATCH = 1 << SCOPE_DISPATCH,
    BY_RANK = 1 << SCOPE_RANK,
    BY_SOCKET = 1 << SCOPE_SOCKET,
    BY_CORE = 1 << SCOPE_CORE,
    BY_CPU = 1 << SCOPE_CPU,
    BY_PROCESS = 1 << SCOPE_PROCESS,
    BY_THREAD = 1 << SCOPE_THREAD,
    BY_REGION = 1 << SCOPE_REGION,
    BY_MODULE = 1 << SCOPE_MODULE,
    BY_FUNCTION = 1 << SCOPE_FUNCTION,
    BY_LINE = 1 << SCOPE_LINE,
    BY_WAIT = 1 << SCOPE_WAIT,
    BY_OPERATOR = 1 << SCOPE_OPERATOR,
    BY_KERNEL = 1 << SCOPE_KERNEL,
    BY_CODE = BY_MODULE | BY_FUNCTION | BY_LINE
};

/* What a scope's rows are made from, which decides their columns, statistics and order. */
enum scope_family {
    FAMILY_PLACES,  /* rows of counts; in the order of their numbers or paths */
    FAMILY_TOTAL,   /* the same, and also shows what was never read */
    FAMILY_KERNELS, /* dispatches; this and the rest come largest first, and obey --top */
    FAMILY_CODE,    /* samples */
    FAMILY_WAITS,
    FAMILY_OPERATORS
};

enum scope_traits {
    TRAIT_STREAMED = 1, /* written while the input is read */
    TRAIT_SPARSE = 2,   /* a run without one of its subjects spent nothing there */
    TRAIT_NESTED = 4,   /* its ids are paths, and a row includes those below it */
    TRAIT_OUTER = 8,    /* it can stand before the '/' of a crossed scope */
    TRAIT_INNER = 16    /* or after it */
};

struct scope_rule {
    const char *name;
    enum scope_family family;
    unsigned traits;
    const char *lacking; /* what an input lacks where --by finds nothing */
};

extern const struct scope_rule scope_rules[SCOPE_COUNT];

/* By inner scope, the by_flags of the outer scopes that it is crossed with. */
struct crossings {
    unsigned outers[SCOPE_COUNT];
};

/* Adds what a list such as "interval,thread/function" names. Both parts of a crossed scope are also
 * added to *by. Without `crossings`, a crossed scope is refused. */
int scopes_parse(const char *list, unsigned *by, struct crossings *crossings,
                 struct pmux_error *error);

/* The list that scopes_parse reads. */
void scopes_print(struct buffer *list, unsigned by, const struct crossings *crossings);

#endif
