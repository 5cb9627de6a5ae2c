/* The value of --window, which the core and the backends both read: START:END, in seconds since the
 * run began and with either left out, or else the name of a range. */
#ifndef LIB_SUPPORT_WINDOW_H
#define LIB_SUPPORT_WINDOW_H

#include "lib/support/error.h"

#include <stdbool.h>

#define WINDOW_OPTION "window"

struct window {
    const char *range;         /* points into the text; NULL for a span of time */
    uint64_t begin_ns, end_ns; /* without an end, UINT64_MAX */
};

int window_parse(struct window *window, const char *text, struct pmux_error *error);

/* Whether a range of this name opens the window. A '*' at the end stands for any text. */
bool window_names(const struct window *window, const char *range);

/* A backend's library inside the command may export this, to be told just before each region begins
 * and just after it ends, in a run whose window is a range. */
#define WINDOW_EDGE_SYMBOL "pmux_window_edge"
typedef void window_edge_listener(const char *region, bool begins);

#endif
