/* What the user asks of a run or a report. Zero is the default everywhere. */
#ifndef CORE_REQUEST_H
#define CORE_REQUEST_H

#include "lib/support/array.h"

#include <pmux/backend.h>

/* The strings are borrowed. */
struct strings {
    const char **items;
    size_t count, capacity;
};

enum by_flags {
    BY_INTERVAL = 1 << 0,
    BY_CPU = 1 << 1,
    BY_CORE = 1 << 2,
    BY_SOCKET = 1 << 3,
    BY_THREAD = 1 << 4,
    BY_RANK = 1 << 5,
    BY_REGION = 1 << 6,
    BY_FUNCTION = 1 << 7,
    BY_LINE = 1 << 8,
    BY_KERNEL = 1 << 9,
    BY_DISPATCH = 1 << 10,
};

enum { LEVEL_LIMIT = 64 };

struct request {
    struct strings configs;  /* -c */
    struct strings backends; /* -b */
    struct strings events;   /* -e; each is a list in perf's syntax */
    struct strings metrics;  /* -m; each is a list with commas */
    struct strings settings; /* --set NAME=VALUE */
    struct strings options;  /* --option KEY=VALUE; the last wins */
    struct strings drilled;  /* nodes whose children are reported beyond `level` */
    const char *cpu, *gpu;
    enum pmux_smt smt;
    unsigned level;
    unsigned by; /* enum by_flags */
    unsigned top;
    bool no_multiplex;
    bool is_handed_over; /* by `pmux stat`, to a program with regions */
    bool verbose;        /* prints debug lines to stderr */
};

/* Copies the lists, but not their strings. After a failure, `copy` still needs request_free. */
bool request_copy(struct request *copy, const struct request *request);
void request_free(struct request *request);

/* The value of --option KEY, or NULL. */
const char *request_option(const struct request *request, const char *key);

/* Adds the scopes that a list such as "interval,core" names to *by. */
int request_parse_by(const char *list, unsigned *by, struct pmux_error *error);

#endif
