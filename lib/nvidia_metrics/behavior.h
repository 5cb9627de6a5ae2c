/* What the name of one of NVIDIA's metrics says about how its values combine. */
#ifndef LIB_NVIDIA_METRICS_BEHAVIOR_H
#define LIB_NVIDIA_METRICS_BEHAVIOR_H

#include <pmux/data.h>
#include <stdbool.h>

enum behavior {
    BEHAVIOR_COUNT, /* grows with work: dram__bytes.sum */
    BEHAVIOR_CLOCK, /* grows with time, busy or idle: sm__cycles_elapsed.avg */
    BEHAVIOR_RATE,  /* work for each unit of elapsed time: dram__bytes.sum.per_second */
    BEHAVIOR_LEVEL  /* anything else: a hit rate, a frequency, a launch's size */
};

enum behavior behavior_of(const char *name);
enum pmux_kind behavior_kind(enum behavior behavior);

/* Whether it is counted inside the SMs, where copy engines do no work. */
bool is_inside_sm(const char *name);

#endif
