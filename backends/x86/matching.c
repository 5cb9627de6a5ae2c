#include "backends/x86/matching.h"

/* One augmenting path. `seen` gains a counter with each call, which bounds the depth. */
static bool place(struct matching *matching, uint64_t mask, uint64_t *seen)
{
    uint64_t vacant = mask & ~matching->used;

    if (vacant) {
        int counter = 63 - __builtin_clzll(vacant);

        matching->used |= UINT64_C(1) << counter;
        matching->holders[counter] = mask;
        return true;
    }
    while (mask & ~*seen) {
        int counter = __builtin_ctzll(mask & ~*seen);

        *seen |= UINT64_C(1) << counter;
        if (place(matching, matching->holders[counter], seen)) {
            matching->holders[counter] = mask;
            return true;
        }
    }
    return false;
}

bool matching_add(struct matching *matching, uint64_t mask)
{
    uint64_t seen = 0;

    return place(matching, mask, &seen);
}
