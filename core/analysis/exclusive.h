/* A region's counts without those of the regions inside it. */
#ifndef CORE_ANALYSIS_EXCLUSIVE_H
#define CORE_ANALYSIS_EXCLUSIVE_H

#include "core/analysis/manifest.h"
#include "core/analysis/row.h"

/* Fills the zeroed rows `own`. The caller frees their values, even after a failure. */
int exclusive_rows(struct manifest *manifest, const struct row *rows, size_t count,
                   struct row *own);

#endif
