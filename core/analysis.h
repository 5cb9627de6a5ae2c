/* Turns raw counts into the tables of a report, for live runs, captures and profiles alike. */
#ifndef CORE_ANALYSIS_H
#define CORE_ANALYSIS_H

#include "core/output.h"

struct analysis;

struct analysis_options {
    const struct writer *writer;   /* NULL: evaluate nothing, and only feed the store */
    const struct pmux_sink *store; /* optional: gets all that the sink gets, and the definitions */
    bool live;                     /* counts come from the session's backends, by a plan */
    bool findings;                 /* give them to the writer even if the request does not ask */
};

int analysis_open(struct session *session, const struct analysis_options *options,
                  struct analysis **analysis, struct pmux_error *error);
void analysis_close(struct analysis *analysis);

const struct pmux_sink *analysis_sink(struct analysis *analysis);

/* Keeps the sink, and so every use that it makes of the session, waiting. It gives the analysis'
 * failure so far. The second keeps a negative `rc` as that failure, and returns it. */
int analysis_lock(struct analysis *analysis);
int analysis_unlock(struct analysis *analysis, int rc);

/* Gives `rc` back; if the sink has failed, its own result and message instead. */
int analysis_explain(struct analysis *analysis, int rc, struct pmux_error *error);

/* Reads captures or profiles with the importers. Several inputs become ranks. */
int analysis_import(struct analysis *analysis, const char *const *paths, size_t count,
                    struct pmux_error *error);

/* Writes the intervals so far, now. */
int analysis_flush(struct analysis *analysis, struct pmux_error *error);

/* Writes the total and the other scopes, and calls the writer's `finish`. The sink can still be
 * fed afterwards, and this be called again. */
int analysis_finish(struct analysis *analysis, struct pmux_error *error);

/* The facts and notes so far. They live until the next call on the analysis. */
const struct pmux_report *analysis_report(struct analysis *analysis);

struct bottleneck {
    const struct metric *path[LEVEL_LIMIT]; /* from level 1 down to it */
    const char *name; /* as -m takes it; valid until the analysis is told more */
    unsigned depth;   /* 0 if there is none */
};

/* The bottleneck in the total so far: of a CPU's tree, or else of the host's. */
int analysis_bottleneck(struct analysis *analysis, struct bottleneck *found,
                        struct pmux_error *error);

#endif
