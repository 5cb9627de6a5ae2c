/* Declares series: those that the sink is told of, and those that the core derives. */
#include "core/analysis/manifest.h"
#include "core/expr/vector.h"

#include <string.h>

static int fail_series(struct manifest *manifest, int rc, const struct pmux_counter *counter)
{
    if (strlen(counter->name) > NAME_LIMIT)
        return manifest_fail_limit(manifest, rc, NAME_LIMIT, "bytes in a counter's name");
    if (manifest->table.series.count >= SERIES_LIMIT)
        return manifest_fail_limit(manifest, rc, SERIES_LIMIT, "series");
    return manifest_fail_limit(manifest, rc, VECTOR_LIMIT, "instances of a counter");
}

static int declare(struct manifest *manifest, size_t device, const struct pmux_series *series,
                   const struct pmux_counter *counter)
{
    size_t known = manifest->table.series.count;
    int id = series_declare(&manifest->table, device, series, counter);
    struct pmux_series whole = *series;

    if (id < 0)
        return fail_series(manifest, id, counter);
    if (manifest->table.series.count == known)
        return id;
    manifest->generation++;
    whole.size = sizeof whole;
    whole.counter = counter;
    whole.device = series->device ? series->device : manifest->hardware.devices.items[device].name;
    SAVE(&manifest->saving, series, &whole);
    return id;
}

static void mark_derived(struct manifest *manifest, size_t device, enum derived which, int id)
{
    struct series *series = &manifest->table.series.items[id];
    int *first = &manifest->devices.items[device].derived[which];

    if (!*first)
        *first = id + 1;
    series->kind = derivations[which].kind;
    manifest->table.counters.items[series->counter].derived = true;
}

int declare_derived(struct manifest *manifest, size_t device, enum derived which)
{
    const struct derivation *derivation = &derivations[which];
    int id = derived_series(manifest, device, which);

    if (id != NO_SERIES)
        return id;
    id = declare(manifest, device, &(struct pmux_series){0},
                 &(struct pmux_counter){.size = sizeof(struct pmux_counter),
                                        .name = derivation->name,
                                        .unit = derivation->unit,
                                        .description = derivation->description});
    if (id >= 0)
        mark_derived(manifest, device, which, id);
    return id;
}

int declare_given(struct manifest *manifest, const struct pmux_series *given)
{
    struct pmux_counter counter;
    struct pmux_series series;
    int device, id;

    adopt(&series, sizeof series, given);
    if (!adopt(&counter, sizeof counter, series.counter) || !counter.name ||
        counter.kind > PMUX_KIND_PEAK)
        return fail(&manifest->error, -EPROTO, "a series has no name, or is of an unknown kind");
    counter.size = sizeof counter;
    if ((device = devices_find(manifest, series.device)) < 0)
        return device;
    if ((id = declare(manifest, (size_t)device, &series, &counter)) < 0)
        return id;
    for (enum derived which = 0; which < DERIVED_COUNT; which++)
        if (strcmp(derivations[which].name, counter.name) == 0 &&
            (device == HOST_DEVICE || which >= DERIVED_CALLS))
            mark_derived(manifest, (size_t)device, which, id);
    return id;
}

int declare_count(struct manifest *manifest, const char *name, const char *unit)
{
    struct pmux_counter counter = {.size = sizeof counter, .name = name, .unit = unit};

    return declare(manifest, HOST_DEVICE, &(struct pmux_series){0}, &counter);
}

int declare_derived_range(struct manifest *manifest, size_t device, enum derived first,
                          enum derived last)
{
    for (enum derived which = first; which <= last; which++) {
        int series = declare_derived(manifest, device, which);

        if (series < 0)
            return series;
        manifest->table.series.items[series].read = true;
    }
    return 0;
}
