/* The metrics that apply to what was counted: the model over the manifest's counters, and the
 * selection from it. The analysis owns them, and they are remade when the manifest has changed. */
#ifndef CORE_ANALYSIS_METRICS_H
#define CORE_ANALYSIS_METRICS_H

#include "core/analysis/manifest.h"
#include "core/model/selection.h"

/* The backend that knows a device's names, though its hardware need not be here. */
struct namer {
    const struct provider *provider;
    bool sought;
};

struct metrics {
    struct manifest *manifest;
    ARRAY_OF(struct namer) namers; /* by device */
    struct model model;
    struct selection selection;
    unsigned generation; /* of the manifest when they were made */
};

int metrics_update(struct metrics *metrics);
void metrics_free(struct metrics *metrics);

#endif
