/* What an event's name, as perf prints it, says about its device. */
#ifndef PERF_STAT_EVENT_H
#define PERF_STAT_EVENT_H

#include "plugins/importers/perf_stat/line.h"
#include "support/arena.h"

struct event {
    const char *name;
    const char *device;
    const char *modifiers; /* the privilege levels, or NULL */
    bool on_cpu;
    bool is_blind; /* perf prints 0 whatever happened */
};

/* `pmu` is what --no-merge prints in brackets. Check arena->failed afterwards. */
struct event event_parse(struct arena *arena, struct span text, struct span pmu);

#endif
