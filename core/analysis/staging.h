/* Puts the stage that unwinds and names samples between an importer and the analysis, as it is
 * between a backend and the analysis. Most inputs have their names already, so the stage and its
 * libraries are loaded only for the first record that needs them. One staging serves one input. */
#ifndef CORE_ANALYSIS_STAGING_H
#define CORE_ANALYSIS_STAGING_H

#include "core/session.h"

struct staging {
    struct pmux_sink sink; /* for the importer */
    const struct pmux_sink *next, *stage;
    struct session *session;
    struct pmux_symbols_extension calls;
    const char *format, *machine; /* facts that the stage must be told when it opens */
    int failure;
    struct pmux_error error;
    struct arena memory;
};

/* `format` is the importer's name, which stands until the input gives its own. */
void staging_open(struct staging *staging, struct session *session, const struct pmux_sink *next,
                  const char *format);

/* Passes on what the stage holds. Gives `rc` back, unless the stage has failed. */
int staging_close(struct staging *staging, int rc, struct pmux_error *error);

#endif
