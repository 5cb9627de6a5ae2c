/* Copies the rows and records of modules of any age into today's structs, so that nothing behind
 * the sink needs to mind a size or a stride. The sink owns it; a zeroed intake is ready. */
#ifndef CORE_ANALYSIS_INTAKE_H
#define CORE_ANALYSIS_INTAKE_H

#include "lib/support/array.h"

#include <pmux/data.h>

struct intake {
    ARRAY_OF(struct pmux_reading) readings;
    ARRAY_OF(struct pmux_frame) frames;
};

/* The copy's arrays are the giver's or the intake's, and are valid until the next call. */
int intake_row(struct intake *intake, const struct pmux_row *given, struct pmux_row *row,
               struct pmux_error *error);
int intake_record(struct intake *intake, const struct pmux_record *given,
                  struct pmux_record *record, struct pmux_error *error);

void intake_free(struct intake *intake);

#endif
