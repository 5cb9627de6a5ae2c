/* Makes one row of a subject's runs and ranks, and finds how they differ. */
#ifndef CORE_ANALYSIS_MERGE_H
#define CORE_ANALYSIS_MERGE_H

#include "core/analysis/layout.h"

/* The mean of the runs of the part that *tally begins, which is moved on to the next part. */
int merge_part(struct manifest *manifest, enum scope_id scope, const struct tally **tally,
               struct values *values);

/* Those means, summed over the parts. */
int merge_subject(struct manifest *manifest, enum scope_id scope, const struct subject *subject,
                  struct values *values);

/* Fills a zeroed spread for each column: over ranks where there are several, else over runs. */
int merge_spreads(const struct layout *layout, const struct members *members, enum scope_id scope,
                  const struct row *row, struct pmux_spread *spreads);

#endif
