/* rocprof-compute's formulas: Python over one column for each counter, with a row for each
 * dispatch. */
#ifndef ROCPROF_COMPUTE_FORMULA_H
#define ROCPROF_COMPUTE_FORMULA_H

#include "lib/convert/sheet.h"

/* `level` is the counter that SQ_ACCUM_PREV_HIRES adds up, or NULL. */
void formula_translate(struct sheet *sheet, struct sheet_metric *metric, const char *text,
                       const char *level);

#endif
