#include "core/analysis/exclusive.h"

#include "core/analysis/sums.h"

#include <stdlib.h>
#include <string.h>

static bool is_derived(const struct manifest *manifest, size_t series, enum derived which)
{
    const struct series *all = manifest->table.series.items;
    int first = derived_series(manifest, HOST_DEVICE, which);

    return first != NO_SERIES && all[first].counter == all[series].counter;
}

static void subtract(struct manifest *manifest, struct value *own, const struct value *inner)
{
    own->quality = quality_worst(own->quality, inner->quality);
    own->number -= inner->number;
    own->whole &= inner->whole && inner->count <= own->count;
    own->count -= inner->count;
    if (own->number >= 0)
        return;
    /* Estimates can overshoot. Exact counts cannot, unless the outer region never ended. */
    if (own->quality == QUALITY_MEASURED && own->number < -1e-6 * inner->number)
        own->quality = QUALITY_FAILED | reason_of(&manifest->reasons,
                                                  "the regions inside it counted more than it did");
    own->number = 0;
}

static bool copy_row(const struct manifest *manifest, const struct row *row, struct row *copy)
{
    *copy = *row;
    copy->values = (struct values){0};
    if (!ARRAY_EXTEND(copy->values, row->values.count))
        return false;
    for (size_t i = 0; i < row->values.count; i++) {
        uint32_t kind = manifest->table.series.items[i].kind;

        if (kind == PMUX_KIND_CUMULATIVE || kind == KIND_ELAPSED)
            copy->values.items[i] = row->values.items[i];
    }
    return true;
}

/* Threads overlap in time, so elapsed time shrinks as their summed time did. The clock and the
 * counters are not read at the same instant, which spoils the rates of a very small remainder. */
static void shrink_duration(struct manifest *manifest, const struct row *row, struct row *own)
{
    int duration = derived_series(manifest, HOST_DEVICE, DERIVED_DURATION);
    int time = derived_series(manifest, HOST_DEVICE, DERIVED_TOTAL_NS);
    struct value whole = values_at(&row->values, time), part = values_at(&own->values, time);
    struct value elapsed = values_at(&own->values, duration);
    quality word = quality_worst(elapsed.quality, part.quality);

    if (!elapsed.present || whole.number <= 0 || part.number == whole.number)
        return;
    if (part.number < 0.01 * whole.number)
        word = quality_worst(
            word,
            QUALITY_SUSPECT |
                reason_of(
                    &manifest->reasons,
                    "under 1% of the region's time is its own, which is too little for a rate"));
    own->values.items[duration] =
        value_of_count((uint64_t)(elapsed.number * part.number / whole.number + 0.5), word);
}

int exclusive_rows(struct manifest *manifest, const struct row *rows, size_t count, struct row *own)
{
    struct map paths = {0};
    bool complete = true;

    for (size_t i = 0; i < count && complete; i++)
        complete =
            copy_row(manifest, &rows[i], &own[i]) && map_add_text(&paths, rows[i].label.id) >= 0;
    for (const struct row *row = rows; row < rows + count && complete; row++) {
        size_t length = region_parent_length(row->label.id, strlen(row->label.id));
        int parent = length ? map_find(&paths, row->label.id, length) : -1;

        for (size_t i = 0; parent >= 0 && i < row->values.count && i < own[parent].values.count;
             i++)
            if (row->values.items[i].present && own[parent].values.items[i].present &&
                !is_derived(manifest, i, DERIVED_CALLS) &&
                !is_derived(manifest, i, DERIVED_DURATION))
                subtract(manifest, &own[parent].values.items[i], &row->values.items[i]);
    }
    for (size_t i = 0; i < count && complete; i++)
        shrink_duration(manifest, &rows[i], &own[i]);
    map_free(&paths);
    return complete ? 0 : manifest_no_memory(manifest);
}
