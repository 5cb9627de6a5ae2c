/* What ncu prints for people, turned back into what it measured. */
#ifndef PLUGINS_IMPORTERS_NCU_LABELS_H
#define PLUGINS_IMPORTERS_NCU_LABELS_H

#include <stdbool.h>

struct unit {
    double factor; /* to the base unit */
    bool rounded;  /* ncu scaled the value, and kept two decimals */
    char base[64]; /* "bytes/s"; a time is in "ns" */
};

struct unit unit_parse(const char *text);

/* The metric behind a label of the details page, or else the label. */
const char *metric_of_label(const char *label, const struct unit *unit);

#endif
