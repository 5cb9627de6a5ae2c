/* Memory that pmux shares with the command and all that it starts. pmux offers it, and puts its
 * address in the environment; a library inside the command joins it. Its size is sealed, so the
 * command cannot shrink it under pmux. */
#ifndef LIB_SUPPORT_SHARED_MEMORY_H
#define LIB_SUPPORT_SHARED_MEMORY_H

#include <pmux/backend.h>
#include <stdbool.h>
#include <sys/types.h>

struct shared_memory {
    void *start; /* NULL unless it is mapped */
    size_t size;
    int descriptor; /* 0 unless it is offered */
};

struct memory_offer {
    const char *name;     /* as /proc shows it */
    const char *variable; /* that gets its address */
    size_t size;
    /* Otherwise the command has no descriptor for it, and must be able to open pmux's in /proc. */
    bool is_inherited;
};

/* Each of these three gives 0, or a negative errno that is in errno too. */

int shared_memory_offer(struct shared_memory *memory, const struct memory_offer *offer,
                        const struct pmux_launch *launch);

/* Keeps no descriptor. -ECONNREFUSED: the address leads to no such memory, or to more of it. */
int shared_memory_join(struct shared_memory *memory, const char *address, size_t size_limit);

/* Memory that only children forked from now on share. */
int shared_memory_make(struct shared_memory *memory, size_t size);

/* The process that offers it. */
pid_t shared_memory_owner(const char *address);

/* Accepts a zeroed one. */
void shared_memory_close(struct shared_memory *memory);

#endif
