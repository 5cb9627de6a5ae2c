/* What the user asks of a run or a report. Zero is the default everywhere. */
#ifndef CORE_REQUEST_H
#define CORE_REQUEST_H

#include "core/scopes.h"
#include "lib/support/array.h"

#include <pmux/backend.h>

/* The strings are borrowed. */
struct strings {
    const char **items;
    size_t count, capacity;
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
    unsigned by;      /* enum by_flags */
    unsigned by_name; /* of those, where processes or threads of one name are one row */
    struct crossings crossings;
    unsigned top;
    bool no_multiplex;
    bool findings;       /* `pmux why`: the default metrics and the rules, whatever a configuration
                            selects */
    bool is_handed_over; /* by `pmux stat`, to a program with regions */
    bool verbose;        /* prints debug lines to stderr */
};

/* Copies the lists, but not their strings. After a failure, `copy` still needs request_free. */
bool request_copy(struct request *copy, const struct request *request);
void request_free(struct request *request);

/* The value of --option KEY, or NULL. */
const char *request_option(const struct request *request, const char *key);

/* As scopes_parse, where scopes cannot be crossed. */
int request_parse_by(const char *list, unsigned *by, struct pmux_error *error);

#endif
