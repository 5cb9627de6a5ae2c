#include "lib/nvidia_metrics/behavior.h"

#include <fnmatch.h>
#include <stddef.h>

static bool fits_any(const char *name, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

#define FITS(name, ...) fits_any(name, (const char *const[]){__VA_ARGS__, NULL})

enum behavior behavior_of(const char *name)
{
    bool is_clock = FITS(name, "*__cycles_elapsed.*", "gpu__time_*", "*.peak_sustained_elapsed*");

    if (FITS(name, "launch__*", "device__*"))
        return BEHAVIOR_LEVEL;
    if (FITS(name, "*.sum", "*.avg", "*.min", "*.max", "*.peak_sustained_elapsed",
             "*.peak_sustained_active"))
        return is_clock ? BEHAVIOR_CLOCK : BEHAVIOR_COUNT;
    if (FITS(name, "*.pct_of_peak_sustained_elapsed", "*.per_second", "*.per_cycle_elapsed"))
        return is_clock ? BEHAVIOR_LEVEL : BEHAVIOR_RATE;
    return BEHAVIOR_LEVEL;
}

enum pmux_kind behavior_kind(enum behavior behavior)
{
    return behavior <= BEHAVIOR_CLOCK ? PMUX_KIND_CUMULATIVE : PMUX_KIND_GAUGE;
}

bool is_inside_sm(const char *name)
{
    return FITS(name, "*sm__*", "*smsp__*", "*tpc__*", "*l1tex__*");
}
