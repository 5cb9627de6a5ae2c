/* The output of the commands that describe rather than measure: rows of text under named columns,
 * which become CSV or JSON as they are, and text by the command's own layout. */
#ifndef CLI_LISTING_H
#define CLI_LISTING_H

#include "cli/cli.h"
#include "lib/render/grid.h"

struct listing {
    const char *const *columns; /* the name of a column of numbers begins with '#' */
    size_t column_count;
    void (*print_text)(const struct listing *listing, bool color, struct buffer *out);
    struct strings cells; /* NULL where a row has nothing to say */
    struct arena memory;
};

/* Copies one cell for each column. A failure shows when the listing is written. */
void listing_add(struct listing *listing, const char *const *cells);

static inline size_t listing_row_count(const struct listing *listing)
{
    return listing->cells.count / listing->column_count;
}

static inline const char *const *listing_row(const struct listing *listing, size_t row)
{
    return listing->cells.items + row * listing->column_count;
}

/* Unless `rc` is a failure or 1, writes the listing. Frees it, and returns the first failure. */
int listing_finish(struct listing *listing, const struct options *options, int rc,
                   struct pmux_error *error);

/* Opens the backends as `pmux stat` would, or as models of the hardware that --cpu or --gpu name.
 */
int listing_open_session(struct options *options, enum pmux_target_kind kind,
                         struct session **session, struct pmux_error *error);

#endif
