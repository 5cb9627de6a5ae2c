/* Where the report of a program that runs alone goes. By its exit the program may have changed its
 * root, its user or its standard error, so what the report needs is secured when counting begins.
 * There is one for the process, under the library's lock. */
#ifndef CORE_REGIONS_LIBRARY_DESTINATION_H
#define CORE_REGIONS_LIBRARY_DESTINATION_H

#include "core/output.h"

/* Loads the writers, and opens the file. What fails here is told when the report is written. */
void destination_prepare(void);

/* Opens the file again if the program has closed it, or another report has taken its place. */
void destination_renew(void);

/* Gives the writer a whole report. */
typedef int report_maker(const struct writer *writer, struct pmux_error *error);

/* As the settings say. */
int destination_write(report_maker *make, struct pmux_error *error);

/* As text, to the standard error. */
int destination_write_instead(report_maker *make, struct pmux_error *error);

#endif
