/* Stores each distinct frame once, as a location, and each distinct stack once, as an entry of a
 * tree in which stacks share their callers. The store owns this. A zeroed one is empty.
 *
 * Its memory is bounded: when the table of entries is full it starts afresh, and a stack that
 * comes again is stored once more. */
#ifndef PROFILE_STACKS_H
#define PROFILE_STACKS_H

#include "plugins/importers/profile/writer.h"

struct stacks {
    struct stack_tables *tables; /* made for the first stack */
    struct map locations;        /* by the values of their fields */
    uint32_t forgotten_locations;
    uint32_t entry_count, forgotten_entries;
};

/* The id of the record's stack; 0 if it has no frames, or the writer has failed. */
uint32_t stacks_add(struct stacks *stacks, struct writer *writer, const struct pmux_record *record);

void stacks_free(struct stacks *stacks);

#endif
