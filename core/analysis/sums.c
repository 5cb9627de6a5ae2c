#include "core/analysis/sums.h"

#include <stdlib.h>

void sums_free(struct sums *sums)
{
    for (size_t i = 0; i < SCOPE_COUNT; i++)
        scope_free(&sums->scopes[i]);
    filters_free(&sums->filters);
    free(sums->addends.items);
    buffer_free(&sums->key);
}

int sums_begin(struct sums *sums, struct place place, const struct pmux_reading *readings,
               uint32_t count, uint64_t duration_ns)
{
    struct manifest *manifest = sums->manifest;

    if (!ARRAY_RESERVE(sums->addends, (size_t)count + DERIVED_COUNT))
        return manifest_no_memory(manifest);
    for (uint32_t i = 0; i < count; i++) {
        struct series *series;

        if (readings[i].series >= manifest->table.series.count)
            return fail(&manifest->error, -EPROTO, "a reading is of a series that nobody declared");
        series = &manifest->table.series.items[readings[i].series];
        series->read = true;
        sums->addends.items[i] = addend_of_reading(series, &readings[i], &manifest->reasons);
        sums->addends.items[i].weight = (double)duration_ns;
    }
    sums->addends.count = count;
    sums->place = place;
    return 0;
}

struct subject *sums_subject(struct sums *sums, enum scope_id scope, const void *key, size_t length)
{
    struct subject *subject =
        sums->key.failed ? NULL : scope_subject(&sums->scopes[scope], key, length);

    if (!subject && sums->scopes[scope].subjects.count >= SUBJECT_LIMIT)
        fail(&sums->manifest->error, 0,
             "the input has more than %d kernels, functions, regions or threads", SUBJECT_LIMIT);
    else if (!subject)
        manifest_no_memory(sums->manifest);
    return subject;
}

int sums_add(struct sums *sums, enum scope_id scope, struct subject *subject, uint64_t slice)
{
    struct tally *tally;

    if (!subject)
        return -ENOMEM;
    tally = scope_tally(&sums->scopes[scope], subject, sums->manifest->part, sums->place.run);
    if (!tally || !subject->label.id ||
        !amounts_add(&tally->amounts, sums->addends.items, sums->addends.count, slice))
        return manifest_no_memory(sums->manifest);
    return 0;
}
