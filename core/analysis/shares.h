/* The statistics of rows that were made from samples or waits: shares, callers, and the counts that
 * a row has none of. They are relative to the rows that are described together. */
#ifndef CORE_ANALYSIS_SHARES_H
#define CORE_ANALYSIS_SHARES_H

#include "core/analysis/manifest.h"
#include "core/analysis/row.h"

/* By subject, what its links add up to. Zeroed, it is empty. */
struct link_sums {
    ARRAY_OF(struct link_sum) subjects;
    const struct scope *scope;
    struct arena memory; /* of the labels' texts */
};

struct heaviest {
    const char *name;
    double weight;
};

enum { CALLER_COUNT = 3 };

struct link_sum {
    double weight, object_weight;
    struct heaviest callers[CALLER_COUNT], object;
};

int link_sums_make(struct link_sums *sums, struct manifest *manifest, const struct scope *scope,
                   enum scope_family family);
void link_sums_free(struct link_sums *sums);

/* Without `links`, the rows get no inclusive share and no callers. */
int shares_of_samples(struct manifest *manifest, struct link_sums *links, struct row *rows,
                      size_t count);
int shares_of_waits(struct manifest *manifest, struct link_sums *links, struct row *rows,
                    size_t count);

#endif
