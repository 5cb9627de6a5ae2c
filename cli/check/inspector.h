/* A sink that holds what a recording pushes against the rules of pmux/data.h, and keeps the first
 * breach. A check owns it, and never frees it, since a faulty backend may go on using it. */
#ifndef CLI_CHECK_INSPECTOR_H
#define CLI_CHECK_INSPECTOR_H

#include "lib/support/map.h"

#include <pthread.h>

struct inspector {
    struct pmux_sink sink;
    uint32_t run;         /* that records must have */
    uint64_t begin_ns;    /* of the recording */
    int refusal;          /* what each record is answered with */
    pthread_mutex_t lock; /* guards the rest */
    struct map series;
    size_t records, samples;
    bool has_ended;
    const char *breach;
};

void inspector_open(struct inspector *inspector, uint32_t run, int refusal);

/* From now on, any call is a breach. */
void inspector_end(struct inspector *inspector);

/* What the backend did wrong, to follow "it", or NULL. */
const char *inspector_breach(struct inspector *inspector);

#endif
