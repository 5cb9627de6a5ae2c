/* Passes what the sink is told on to a profile's store. A store that fails is told nothing more,
 * and gives the cause when it is closed, so that the report is not lost with it. */
#ifndef CORE_ANALYSIS_SAVING_H
#define CORE_ANALYSIS_SAVING_H

#include "core/session.h"

/* The fact FACT_ROOT + a path says that the file is a root of the catalog, and of what rank. */
#define FACT_ROOT "request.root/"

struct saving {
    const struct pmux_sink *store; /* NULL: nothing is saved */
    struct map files;              /* of definitions, that the store has */
    size_t note_count;             /* of the session's, likewise */
};

/* Makes one of the calls of struct pmux_sink. */
#define SAVE(saving, call, ...)                                                                    \
    do {                                                                                           \
        if ((saving)->store && (saving)->store->call((saving)->store, __VA_ARGS__) < 0)            \
            (saving)->store = NULL;                                                                \
    } while (0)

/* These two give false if memory ran out. */
bool saving_add_file(struct saving *saving, const char *name, const char *text);

/* Gives the store the session's definitions and notes that it does not have yet. */
bool saving_catch_up(struct saving *saving, struct session *session);

void saving_free(struct saving *saving);

#endif
