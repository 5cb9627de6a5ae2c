/* Evaluates the store inside the program, with an analysis that lasts for one call. The result goes
 * to the destination, or to pmux_read. These need the lock, and STATE_COUNTING. */
#ifndef CORE_REGIONS_LIBRARY_REPORT_H
#define CORE_REGIONS_LIBRARY_REPORT_H

#include <pmux/data.h>

int report_write(struct pmux_error *error);

/* There is no caller to tell of a failure, so it says so, and writes text to stderr instead. */
void report_at_exit(struct pmux_error *error);

/* As pmux_read. */
int report_read(const char *path, const char *name, double *value, struct pmux_error *error);

#endif
