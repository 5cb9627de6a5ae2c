/* Samples and waits with frames in code that a runtime compiled, kept until its names can be read.
 * They go to a temporary file, and memory holds each distinct stack once. A zeroed store is empty.
 * Calls return 0 or a negative errno. */
#ifndef PLUGINS_STAGES_SYMBOLS_DEFERRED_H
#define PLUGINS_STAGES_SYMBOLS_DEFERRED_H

#include "lib/support/buffer.h"
#include "lib/support/map.h"
#include "plugins/stages/symbols/jit.h"

/* On a frame that is still to be named: its address is one that a call returns to. */
#define FRAME_RETURNS (1u << 31)

typedef ARRAY_OF(struct pmux_frame) frame_array;

struct deferred {
    FILE *file;
    struct map texts;
    struct map stacks; /* a frame, and the number of the stack of its callers */
    frame_array frames;
    ARRAY_OF(struct pmux_reading) readings;
};

/* The frames' texts must last. Those without a function will be named by `jit`. */
int deferred_add(struct deferred *deferred, const struct pmux_record *record, struct jit *jit);
/* Names what was kept, and passes it on. */
int deferred_flush(struct deferred *deferred, const struct pmux_sink *sink);
/* A copy that lasts, or NULL for NULL. Check texts.keys.failed. */
const char *deferred_keep_text(struct deferred *deferred, const char *text);
void deferred_free(struct deferred *deferred);

#endif
