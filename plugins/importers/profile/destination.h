/* Where a profile is written. A new name is written in place, so that it can be read after a
 * crash. An earlier file stays until its successor, written beside it, is whole. One run at a
 * time can save to a name. */
#ifndef PROFILE_DESTINATION_H
#define PROFILE_DESTINATION_H

#include "lib/support/arena.h"

struct destination {
    struct arena memory;
    const char *name;    /* as the user gave it */
    const char *working; /* absolute, so that SQLite never takes it for a URI */
    const char *earlier; /* the file that `working` is to replace, or NULL */
    const char *earlier_journal;
    int lock; /* a descriptor of the file under `name`, or -1 */
    bool created;
};

int destination_open(struct destination *destination, const char *path, struct pmux_error *error);
bool destination_is_gone(const struct destination *destination);
/* These three are for after the database is closed. */
int destination_publish(struct destination *destination, struct pmux_error *error);
void destination_discard(struct destination *destination);
void destination_close(struct destination *destination);

#endif
