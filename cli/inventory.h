/* Devices, metrics and counters as the rows of a listing, for `list` and `explain`. */
#ifndef CLI_INVENTORY_H
#define CLI_INVENTORY_H

#include "cli/listing.h"
#include "core/plan/survey.h"

enum item_column {
    ITEM_KIND, /* "device", "metric" or "counter" */
    ITEM_DEVICE,
    ITEM_NAME,
    ITEM_STATUS,
    ITEM_REASON,
    ITEM_UNIT,
    ITEM_TYPE,
    ITEM_SOURCE,
    ITEM_VERSION,
    ITEM_ID,
    ITEM_ENCODING,
    ITEM_SHAPE,
    ITEM_GROUPS,
    ITEM_TREE,
    ITEM_LEVEL,
    ITEM_PARENT,
    ITEM_FORMULA,
    ITEM_THRESHOLD,
    ITEM_SAMPLE,
    ITEM_DOMAIN,
    ITEM_AREA,
    ITEM_USAGE,
    ITEM_GUID,
    ITEM_DESCRIPTION,
    ITEM_ADVICE,
    ITEM_COLUMN_COUNT
};

/* Zeroed but for listing.print_text, it is empty. */
struct inventory {
    struct listing listing;
    struct session *session;
    struct survey survey;
    struct arena memory;
};

int inventory_open(struct inventory *inventory, struct options *options, struct pmux_error *error);

/* As listing_finish, and frees the rest. */
int inventory_finish(struct inventory *inventory, const struct options *options, int rc,
                     struct pmux_error *error);

void inventory_add_device(struct inventory *inventory, const struct provider *provider);
void inventory_add_metric(struct inventory *inventory, const struct chosen *chosen);
void inventory_add_counter(struct inventory *inventory, const struct provider *provider,
                           const struct pmux_counter *counter);

#endif
