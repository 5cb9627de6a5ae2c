/* Completes a stack that is deeper than its copy from the thread's latest whole one. Nothing proves
 * that the outer frames have not returned in between, so it takes all of this evidence:
 *  - the frame at the cut is in the whole stack, with the same address and stack pointer;
 *  - the last kilobyte of the copy still holds what it held then;
 *  - many whole stacks in a row had that frame under the same callers, and none under others;
 *  - it has not been used for more than a few times as many stacks.
 * A zeroed history is empty. Its size does not grow with the samples or the threads. */
#ifndef PLUGINS_STAGES_SYMBOLS_HISTORY_H
#define PLUGINS_STAGES_SYMBOLS_HISTORY_H

#include "lib/support/buffer.h"
#include "plugins/stages/symbols/unwind.h"

enum { HISTORY_THREADS = 256, HISTORY_DOUBT_BITS = 1 << 16 };

struct past_step {
    struct step step;
    uint64_t credit; /* grows with each whole stack that confirms it, and shrinks with each use */
};

struct past_stack {
    uint32_t tid;
    ARRAY_OF(struct past_step) steps; /* outermost first */
    uint64_t address;
    struct buffer bytes;
};

struct history {
    struct past_stack threads[HISTORY_THREADS];
    uint8_t doubted[HISTORY_DOUBT_BITS / 8]; /* by a hash: frames seen under different callers */
};

/* False if memory ran out. */
bool history_remember(struct history *history, uint32_t tid, const struct unwinding *whole);
/* For UNWOUND_TO_END_OF_COPY. Returns UNWOUND_WHOLE, UNWOUND_CUT or -ENOMEM. */
int history_complete(struct history *history, uint32_t tid, struct unwinding *cut);
void history_free(struct history *history);

#endif
