/* Where an installation and its user keep their files. */
#ifndef CORE_PATHS_H
#define CORE_PATHS_H

#include "lib/support/arena.h"

#include <limits.h>

/* The installation that this code runs from: the folder above its bin or lib. NULL on failure. */
const char *paths_prefix(struct arena *arena);

/* For code that lies in no installation: from now on it runs from that of this pmux command. False
 * if there is none. */
bool paths_borrow_installation(const char *command);

/* $XDG_DATA_HOME/pmux. NULL where the user has no home, or memory ran out. */
const char *paths_user_data(struct arena *arena);

/* `relative` as seen from the folder of `file`, without "." and "..". */
const char *paths_beside(struct arena *arena, const char *file, const char *relative);

/* Visits a folder's entries in natural order, leaving out hidden ones. */
int paths_list(const char *directory, pmux_name_visitor *visit, void *context);

/* Whether a privileged pmux may run the code in this file. An unprivileged one may run any. */
int paths_check_trust(const char *path, struct pmux_error *error);

bool paths_ends_with(const char *path, const char *ending);

#endif
