#include "lib/amd_capture/layout.h"

#include "lib/support/name.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Clear of the numbers that the core gives to other devices' groups in the same run. */
enum { FIRST_GROUP = 1 << 20 };

#define FITS_ANY(name, ...) fits_any(name, (const char *const[]){__VA_ARGS__, NULL})

static bool fits_any(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, FNM_CASEFOLD) != 0)
        patterns++;
    return *patterns != NULL;
}

struct slot *layout_slot(struct layout *layout, uint32_t pass, uint32_t column)
{
    uint32_t key[] = {pass, column};
    int index = map_add(&layout->keys, key, sizeof key);

    if (index < 0 || ((size_t)index == layout->slots.count &&
                      !ARRAY_PUSH(layout->slots, (struct slot){.pass = pass, .column = column})))
        return NULL;
    return &layout->slots.items[index];
}

static uint32_t xcc_count(const struct agent *agent)
{
    FOR_EACH (constant, agent->constants)
        if (!strcmp(constant->name, "num_xcc") && constant->value <= INSTANCE_LIMIT)
            return (uint32_t)constant->value;
    return agent->id && !FITS_ANY(agent->id, "gfx9[4-9]?");
}

/* The profilers' files do not say what a column is, so its name must. */
static void classify(struct pmux_counter *counter, const struct agent *agent)
{
    const char *name = counter->name;
    bool hardware =
        FITS_ANY(name, "SQ_*", "SQ[CG]_*", "T[AD]_*", "TC[ACP]_*", "GL[12][AC]_*", "GRBM_*",
                 "SPI_*", "CP[CFG]_*", "GDS_[!U]*", "*_PERF_*", "GPUTime_*") &&
        strcasecmp(name + strcspn(name, "_"), "_UTIL") != 0;

    if (hardware && !FITS_ANY(name, "*_avr", "*_min", "*_max")) {
        counter->instances = FITS_ANY(name, "GRBM_*") ? xcc_count(agent) : 0;
        counter->flags = counter->instances == 1 ? 0 : PMUX_COUNTER_SUMMED;
        return;
    }
    counter->flags = PMUX_COUNTER_DERIVED;
    if (FITS_ANY(name, "FETCH_SIZE", "WRITE_SIZE", "FetchSize", "WriteSize", "?DATA1_SIZE"))
        counter->unit = "KiB";
    else if (!hardware && !FITS_ANY(name, "Wavefronts", "MemWrites32B", "TOTAL_*_OPS", "MfmaFlops*",
                                    "*_sum", "AggSysCycles", "KERNEL_DURATION"))
        counter->kind = PMUX_KIND_GAUGE;
}

/* What the columns of one name have in common. */
struct family {
    uint32_t instances;
    bool fractional;
};

struct families {
    struct map names;
    ARRAY_OF(struct family) members;
};

static bool gather_families(struct families *families, const struct capture *capture)
{
    FOR_EACH (column, capture->columns) {
        int index = map_add_text(&families->names, column->name);

        if (index < 0 || !ARRAY_EXTEND(families->members, (size_t)index + 1))
            return false;

        struct family *family = &families->members.items[index];
        family->fractional |= column->fractional;
        if (column->instance >= (int)family->instances)
            family->instances = (uint32_t)column->instance + 1;
    }
    return true;
}

static int declare_slot(struct slot *slot, const struct capture *capture, const struct agent *agent,
                        const struct families *families)
{
    const struct column *column = &capture->columns.items[slot->column];
    struct family family = families->members.items[map_find_text(&families->names, column->name)];
    char total[NAME_LIMIT + sizeof "_sum"];
    struct pmux_counter counter = {.size = sizeof counter,
                                   .type = family.fractional ? PMUX_TYPE_F64 : PMUX_TYPE_U64,
                                   .scope = PMUX_SCOPE_DISPATCH,
                                   .instances = family.instances,
                                   .name = column->name};
    struct pmux_series series = {.size = sizeof series,
                                 .instance = column->instance < 0 ? 0 : (uint32_t)column->instance,
                                 .group = FIRST_GROUP + slot->pass,
                                 .pass = slot->pass,
                                 .device = agent->name,
                                 .counter = slot->expected ? slot->expected : &counter};

    if (column->instance < 0) {
        snprintf(total, sizeof total, "%s_sum", column->name);
        if (family.instances)
            counter.name = total;
        counter.instances = 0;
        classify(&counter, agent);
    }
    slot->real = series.counter->type == PMUX_TYPE_F64;

    int id = capture->sink->series(capture->sink, &series);
    slot->found.series = (uint32_t)id;
    return id;
}

static bool counts_in_any_power_state(const char *name)
{
    return FITS_ANY(name, "SQ_WAVES*", "Wavefronts", "SQ_BUSY_CYCLES", "GRBM_*", "GPUBusy",
                    "GPU_UTIL");
}

/* Returns whether it found a pass that bears the marks of the wrong power state. */
static bool mark_silent_passes(struct layout *layout, const struct capture *capture)
{
    bool alive[PASS_LIMIT] = {0}, found = false;

    FOR_EACH (slot, layout->slots)
        if (slot->nonzero && !counts_in_any_power_state(capture->columns.items[slot->column].name))
            alive[slot->pass] = true;
    FOR_EACH (slot, layout->slots) {
        if (alive[slot->pass] || !slot->present || slot->nonzero)
            continue;
        slot->found.status = PMUX_SUSPECT;
        slot->found.reason = "0 throughout, as when the GPU's power state is not profile_standard";
        found = true;
    }
    return found;
}

static int settle_statuses(struct layout *layout, const struct capture *capture,
                           const struct agent *agent, uint32_t first)
{
    const char *architecture = capture->architecture ? capture->architecture : agent->id;
    int rc = 0;

    FOR_EACH (slot, layout->slots) {
        struct pmux_reading *found = &slot->found;

        found->status = PMUX_MEASURED;
        if (agent->power == POWER_WRONG) {
            found->status = PMUX_SUSPECT;
            found->reason = "the GPU was not in its profiling power state";
        } else if (slot->pass != first || capture->prejoined) {
            found->status = PMUX_ESTIMATED;
            found->reason = "joined from several runs of the program";
        }
    }
    if (agent->power == POWER_UNKNOWN && needs_stable_power(architecture) &&
        mark_silent_passes(layout, capture))
        rc = sink_note(capture->sink, PMUX_LEVEL_WARNING,
                       "%s: the counters of a pass read 0 throughout. %s does that unless "
                       "power_dpm_force_performance_level is profile_standard: run `sudo amd-smi "
                       "set -l stable_std` and capture again",
                       agent->name, architecture);
    return rc;
}

int layout_declare(struct layout *layout, struct capture *capture, struct agent *agent,
                   uint32_t first, struct pmux_error *error)
{
    struct families families = {0};
    int rc = gather_families(&families, capture) ? 0 : fail_memory(error);

    if (rc == 0)
        rc = capture_declare(capture, agent);
    for (size_t i = 0; i < PROPERTY_COUNT && rc >= 0; i++) {
        struct pmux_series series = {
            .size = sizeof series, .device = agent->name, .counter = &property_counters[i]};

        if (layout->known & 1u << i) {
            rc = capture->sink->series(capture->sink, &series);
            layout->properties[i] = (uint32_t)rc;
        }
    }
    FOR_EACH (slot, layout->slots)
        if (rc >= 0)
            rc = declare_slot(slot, capture, agent, &families);
    map_free(&families.names);
    free(families.members.items);
    return rc < 0 ? rc : settle_statuses(layout, capture, agent, first);
}

void layout_free(struct layout *layout)
{
    map_free(&layout->keys);
    free(layout->slots.items);
}
