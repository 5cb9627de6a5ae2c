/* Says which copies took the time, by the names that their source gives them, such as a direction.
 * The activity owns them; zeroed, there are none. */
#ifndef CORE_ANALYSIS_COPIES_H
#define CORE_ANALYSIS_COPIES_H

#include "core/analysis/manifest.h"

struct copies {
    struct map names;
    ARRAY_OF(struct copy_kind) kinds; /* beside `names` */
};

/* The record must be timed. */
int copies_add(struct copies *copies, struct manifest *manifest, const struct pmux_record *copy);
void copies_remark(struct copies *copies, struct manifest *manifest);
void copies_free(struct copies *copies);

#endif
