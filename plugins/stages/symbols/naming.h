/* Unwinds each sample or wait, names its frames and passes it on. The stage owns one of these, and
 * holds its lock for each call. Calls return 0 or a negative errno, which may be the sink's. */
#ifndef PLUGINS_STAGES_SYMBOLS_NAMING_H
#define PLUGINS_STAGES_SYMBOLS_NAMING_H

#include "plugins/stages/symbols/deferred.h"
#include "plugins/stages/symbols/history.h"

enum { LONGEST_COPY = 64 << 10 }; /* of a stack, by the kernel */

struct naming {
    const struct pmux_sink *next;
    struct processes processes;
    struct history history;
    struct deferred deferred;
    uint64_t records, copies, short_copies, longest_copy;
    bool has_bare_python, has_named_python;

    /* Of the record at hand. */
    frame_array given, frames;
    ARRAY_OF(uint64_t) chain;
    step_array steps;
    bool has_jit_frames;
};

int naming_take(struct naming *naming, const struct pmux_record *record);
/* Passes on what was deferred, and notes what has no name and why. */
int naming_finish(struct naming *naming);
void naming_free(struct naming *naming);

/* In notes.c. */
int naming_write_notes(struct naming *naming);

#endif
