/* Gives a sink what a store holds, for `pmux stat` and for a program's own report. It keeps
 * nothing. Other threads and processes may still be writing to the store. */
#ifndef CORE_REGIONS_REPLAY_H
#define CORE_REGIONS_REPLAY_H

#include "core/regions/store.h"

struct replay_options {
    unsigned run, pass;
    unsigned group_base, pass_base; /* as plan_declare takes them */
    bool has_ended;                 /* a region that is still open is worth a note */
    /* If set, only the rows of this path and process, and no notes or spans. */
    const char *only_path;
    uint32_t only_pid;
};

/* Returns the number of rows, or a failure. */
int replay_store(const struct store *store, const struct replay_options *options,
                 const struct pmux_sink *sink, struct pmux_error *error);

/* Adds the totals of threads whose groups went first to the readings of the same series. */
int replay_totals(const struct store *store, const struct replay_options *options,
                  const struct pmux_sink *sink, struct pmux_reading *readings, size_t count);

#endif
