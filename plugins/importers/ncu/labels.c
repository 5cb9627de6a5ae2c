#include "plugins/importers/ncu/labels.h"

#include "lib/support/array.h"
#include "lib/support/name.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define OF_ELAPSED ".avg.pct_of_peak_sustained_elapsed"
#define OF_ACTIVE ".avg.pct_of_peak_sustained_active"

/* The second label is that of versions before 2021. */
static const struct {
    const char *metric, *labels[2];
} labeled[] = {
    {"gpu__time_duration.sum", {"Duration"}},
    {"gpc__cycles_elapsed.max", {"Elapsed Cycles"}},
    {"sm__cycles_active.avg", {"SM Active Cycles"}},
    {"gpc__cycles_elapsed.avg.per_second", {"SM Frequency"}},
    {"dram__cycles_elapsed.avg.per_second", {"DRAM Frequency", "Memory Frequency"}},
    {"sm__throughput" OF_ELAPSED, {"Compute (SM) Throughput", "SM [%]"}},
    {"sm__throughput" OF_ELAPSED, {"Compute (SM) [%]"}},
    {"gpu__compute_memory_throughput" OF_ELAPSED, {"Memory Throughput", "Memory [%]"}},
    {"gpu__dram_throughput" OF_ELAPSED, {"DRAM Throughput", "SOL FB"}},
    {"gpu__dram_throughput" OF_ELAPSED, {"SOL DRAM"}},
    {"lts__throughput" OF_ELAPSED, {"L2 Cache Throughput", "SOL L2"}},
    {"lts__throughput" OF_ELAPSED, {"SOL L2 Cache"}},
    {"l1tex__throughput" OF_ACTIVE, {"L1/TEX Cache Throughput", "SOL L1/TEX Cache"}},
    {"l1tex__t_sector_hit_rate.pct", {"L1/TEX Hit Rate", "L1 Hit Rate"}},
    {"lts__t_sector_hit_rate.pct", {"L2 Hit Rate"}},
    {"sm__inst_issued" OF_ACTIVE, {"Issue Slots Busy"}},
    {"sm__inst_executed.avg.per_cycle_active", {"Executed Ipc Active"}},
    {"sm__inst_executed.avg.per_cycle_elapsed", {"Executed Ipc Elapsed"}},
    {"smsp__inst_executed.sum", {"Executed Instructions"}},
    {"smsp__inst_issued.sum", {"Issued Instructions"}},
    {"sm__warps_active" OF_ACTIVE, {"Achieved Occupancy"}},
    {"sm__maximum_warps_per_active_cycle_pct", {"Theoretical Occupancy"}},
    {"launch__block_size", {"Block Size"}},
    {"launch__grid_size", {"Grid Size"}},
    {"launch__registers_per_thread", {"Registers Per Thread"}},
    {"launch__waves_per_multiprocessor", {"Waves Per SM"}},
};

const char *metric_of_label(const char *label, const struct unit *unit)
{
    /* Two sections use this label: one for a share of the peak, one for bytes. */
    if (name_equal(label, "Memory Throughput") && strcmp(unit->base, "bytes/s") == 0)
        return "dram__bytes.sum.per_second";
    for (size_t i = 0; i < COUNT_OF(labeled); i++)
        if (name_equal(label, labeled[i].labels[0]) ||
            name_equal(label, or_empty(labeled[i].labels[1])))
            return labeled[i].metric;
    return label;
}

/* Nanoseconds in the unit, or 0 if it is no time. */
static double time_in(const char *text)
{
    static const char *const names[][2] = {
        {"ns", "nsecond"}, {"us", "usecond"}, {"ms", "msecond"}, {"s", "second"}};
    double nanoseconds = 1;

    for (size_t i = 0; i < COUNT_OF(names); i++, nanoseconds *= 1000)
        if (strcasecmp(text, names[i][0]) == 0 || strcasecmp(text, names[i][1]) == 0)
            return nanoseconds;
    return 0;
}

/* Takes a decimal prefix off the front of *text, and returns its size. */
static double take_prefix(const char **text)
{
    static const char prefixes[] = "KMGTP";
    static const char *const scalable[] = {"byte", "B", "hz", "cycle", "inst", "sector"};
    const char *prefix = **text ? strchr(prefixes, **text & ~0x20) : NULL;
    double size = 1;

    for (size_t i = 0; prefix && i < COUNT_OF(scalable); i++) {
        if (strcasecmp(*text + 1, scalable[i]) != 0)
            continue;
        for (; prefix >= prefixes; prefix--)
            size *= 1000;
        ++*text;
        break;
    }
    return size;
}

struct unit unit_parse(const char *text)
{
    struct unit unit = {.factor = time_in(text), .base = "ns"};
    const char *slash = strchr(text, '/'), *per = slash ? slash + 1 : "";
    char first[32];
    const char *what = first;

    if (unit.factor > 0) {
        unit.rounded = unit.factor > 1;
        return unit;
    }
    snprintf(first, sizeof first, "%.*s", (int)strcspn(text, "/"), text);
    unit.factor = take_prefix(&what);
    unit.rounded = unit.factor > 1;
    if (time_in(per) > 0) {
        unit.factor *= 1e9 / time_in(per);
        per = "s";
    }
    if (strcasecmp(what, "byte") == 0 || strcasecmp(what, "B") == 0)
        what = "bytes";
    if (strcasecmp(what, "hz") == 0 || (strcasecmp(what, "cycle") == 0 && strcmp(per, "s") == 0))
        snprintf(unit.base, sizeof unit.base, "Hz");
    else
        snprintf(unit.base, sizeof unit.base, "%s%s%.24s", what, slash ? "/" : "", per);
    return unit;
}
