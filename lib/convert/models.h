/* Which CPUs a folder of a database is for, where no mapfile says. */
#ifndef LIB_CONVERT_MODELS_H
#define LIB_CONVERT_MODELS_H

#include "lib/convert/database.h"

/* The pattern for the folder's CPUs: that of --cpu, or else of its name as Intel, perf or LIKWID
 * spell it. NULL, after a warning, if it is not known. */
const char *model_pattern(const struct database *database, const char *folder);

/* Whether --cpu was given, which wins over a mapfile. */
bool model_is_chosen(const struct database *database);

/* A mapfile's x86 pattern. Where steppings divide a model, an id without one means the first. */
const char *model_from_mapfile(struct arena *arena, const char *pattern);

#endif
