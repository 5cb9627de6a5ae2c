/* From a thread's registers and a copy of its stack to the addresses of its callers. */
#ifndef PLUGINS_STAGES_SYMBOLS_UNWIND_H
#define PLUGINS_STAGES_SYMBOLS_UNWIND_H

#include "plugins/stages/symbols/processes.h"

enum { STEP_LIMIT = 8192 }; /* the most that 64 KB of stack can hold */

/* One frame of the machine's stack. Inlining may make several of pmux's from it. */
struct step {
    uint64_t address;
    uint64_t stack_pointer; /* 0: not known */
    struct site *site;
    bool is_return; /* so the call lies just before `address`, perhaps in another function */
};

typedef ARRAY_OF(struct step) step_array;

enum unwound {
    UNWOUND_WHOLE,
    UNWOUND_TO_END_OF_COPY,
    UNWOUND_UNSURE, /* frame pointers led to a file that cannot be read */
    UNWOUND_CUT     /* no rule or frame pointer leads on */
};

struct unwinding {
    const struct processes *processes;
    const struct process *process;
    const struct pmux_user_state *user; /* or NULL, and then `chain` is all there is */
    const uint64_t *chain; /* the pc, and the return addresses that frame pointers led to */
    size_t chain_length;
    step_array *steps;
    struct stack_copy stack;
    uint64_t frame_end; /* of the frame that the copy ends in, where a table says so; else 0 */
};

/* Replaces the steps, innermost first. Returns an enum unwound, or -ENOMEM. */
int unwind(struct unwinding *unwinding);

#endif
