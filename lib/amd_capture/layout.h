/* The readings that every dispatch of one GPU carries: its properties, then each pass's columns. */
#ifndef LIB_AMD_CAPTURE_LAYOUT_H
#define LIB_AMD_CAPTURE_LAYOUT_H

#include "lib/amd_capture/capture.h"

struct slot {
    const struct pmux_counter *expected;
    struct pmux_reading found; /* how a value in this slot reads, but for the value itself */
    uint32_t pass, column;
    bool present, nonzero, real;
};

struct layout {
    struct map keys; /* pass and column, beside `slots` */
    ARRAY_OF(struct slot) slots;
    uint32_t properties[PROPERTY_COUNT]; /* their series */
    uint32_t known;
    bool used;
};

/* Finds or adds a slot. NULL if memory ran out. */
struct slot *layout_slot(struct layout *layout, uint32_t pass, uint32_t column);

/* Declares the GPU and its series, and settles each slot's status. Values of passes other than
 * `first` are joined to the dispatch that they describe. */
int layout_declare(struct layout *layout, struct capture *capture, struct agent *agent,
                   uint32_t first, struct pmux_error *error);

void layout_free(struct layout *layout);

#endif
