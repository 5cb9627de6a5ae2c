/* What a request means on the open backends: its metrics, and the counters behind them.
 * The planner packs a survey and frees it; `list` and `explain` print one. */
#ifndef CORE_PLAN_SURVEY_H
#define CORE_PLAN_SURVEY_H

#include "core/model/selection.h"
#include "core/plan.h"

struct surveyed {
    struct plan_counter *counter; /* NULL for a series that the core derives */
    const char *name;
    bool asked; /* by -e */
    bool used;
};

struct spelling {
    const char *name;
    uint32_t counter;
};

/* Counters that -e wants together are adjacent, and have the same `braces` above 0. */
struct asked {
    uint32_t counter, braces;
};

struct survey {
    struct session *session;
    struct hardware hardware;
    struct reasons reasons;
    struct model model; /* whose inputs are numbered as `counters` */
    struct selection selection;
    struct map keys;
    ARRAY_OF(uint32_t) by_key;
    ARRAY_OF(struct surveyed) counters;
    ARRAY_OF(struct spelling) spellings;
    ARRAY_OF(struct asked) asked;
    struct arena *memory; /* of the counters; the caller's */
};

/* A survey must not be moved, and is freed even after a failure. */
int survey_make(struct survey *survey, struct session *session, const struct request *request,
                enum selection_mode mode, struct arena *memory, struct pmux_error *error);
void survey_free(struct survey *survey);

/* Offers the names of the backends' counters. */
void survey_suggest(const struct session *session, struct suggestion *suggestion);

#endif
