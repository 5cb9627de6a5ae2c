/* What an event's name, as perf prints it, says about its device. */
#ifndef LIB_FORMATS_PERF_LABEL_H
#define LIB_FORMATS_PERF_LABEL_H

#include "lib/formats/span.h"
#include "lib/support/arena.h"

struct perf_label {
    const char *name;
    const char *device;
    const char *modifiers; /* the privilege levels, or NULL */
    bool on_cpu;
    bool is_blind; /* perf prints 0 whatever happened */
};

/* `pmu` is what --no-merge prints in brackets. Check arena->failed afterwards. */
struct perf_label perf_label_parse(struct arena *arena, struct span text, struct span pmu);

enum { PERF_CPU_ID_SIZE = 64 };

/* Spells perf's cpuid, "GenuineIntel,6,143,8" or a MIDR in 16 digits, as --cpu takes it. */
bool perf_cpu_id(const char *text, char id[PERF_CPU_ID_SIZE]);

#endif
