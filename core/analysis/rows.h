/* Adds rows of counts to the total, to their places and regions, and to the intervals that wait to
 * be written. The analysis owns the intervals; zeroed, there are none. */
#ifndef CORE_ANALYSIS_ROWS_H
#define CORE_ANALYSIS_ROWS_H

#include "core/analysis/row.h"
#include "core/analysis/sums.h"

struct intervals {
    struct stream streams[PLACE_SCOPE_COUNT]; /* as place_scopes has them */
    bool writes_total, writes_places;
    /* The interval that rows are arriving for. */
    bool open;
    uint32_t run;
    uint64_t slice, time_ns;
};

/* Whether the streams should be written before this row is taken. */
bool intervals_are_due(const struct intervals *intervals, const struct pmux_row *row);
void intervals_free(struct intervals *intervals);

/* The row is the one that the sums have in hand. */
int rows_take(struct sums *sums, struct intervals *intervals, const struct pmux_row *row);

#endif
