#include "core/analysis/sums.h"

#include <stdlib.h>

void sums_free(struct sums *sums)
{
    for (size_t inner = 0; inner < SCOPE_COUNT; inner++) {
        scope_free(&sums->scopes[inner]);
        for (size_t outer = 0; outer < inner && sums->crossed[inner]; outer++)
            scope_free(&sums->crossed[inner][outer]);
        free(sums->crossed[inner]);
    }
    map_free(&sums->names);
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
    sums->module = 0;
    return 0;
}

static struct subject *find_subject(struct sums *sums, struct scope *scope, const void *key,
                                    size_t length)
{
    struct subject *subject = sums->key.failed ? NULL : scope_subject(scope, key, length);

    if (!subject && scope->subjects.count >= SUBJECT_LIMIT)
        fail(&sums->manifest->error, 0,
             "the input has more than %d kernels, functions, regions or threads", SUBJECT_LIMIT);
    else if (!subject)
        manifest_no_memory(sums->manifest);
    return subject;
}

struct subject *sums_subject(struct sums *sums, enum scope_id scope, const void *key, size_t length)
{
    return find_subject(sums, &sums->scopes[scope], key, length);
}

/* The number of the rank or subject that the row or record in hand has there, or -ENOENT. */
static int find_outer(struct sums *sums, enum scope_id outer)
{
    const struct subject *subject;

    if (outer == SCOPE_RANK)
        return (int)sums->manifest->part;
    if (outer == SCOPE_MODULE)
        return sums->module ? (int)sums->module - 1 : -ENOENT;
    if (!places_apply(sums, outer))
        return -ENOENT;
    subject = places_subject(sums, outer);
    return subject ? (int)(subject - sums->scopes[outer].subjects.items) : -ENOMEM;
}

static int add_crossed_target(struct sums *sums, enum scope_id outer, int number,
                              enum scope_id inner, const struct subject *subject)
{
    uint32_t key[] = {(uint32_t)number, (uint32_t)(subject - sums->scopes[inner].subjects.items)};
    struct target target;

    if (number < 0)
        return number == -ENOENT ? 0 : number;
    if (!sums->crossed[inner] && !(sums->crossed[inner] = calloc(inner, sizeof(struct scope))))
        return manifest_no_memory(sums->manifest);
    target.scope = &sums->crossed[inner][outer];
    if (!(target.subject = find_subject(sums, target.scope, key, sizeof key)))
        return -ENOMEM;
    target.subject->outer = key[0];
    target.subject->inner = key[1];
    sums->targets.items[sums->targets.count++] = target;
    return 0;
}

static int find_targets(struct sums *sums, enum scope_id scope, struct subject *subject)
{
    int rc = 0;

    if (!subject)
        return -ENOMEM;
    if (!subject->label.id)
        return manifest_no_memory(sums->manifest);
    sums->targets.items[0] = (struct target){&sums->scopes[scope], subject};
    sums->targets.count = 1;
    for (unsigned outers = sums->manifest->request.crossings.outers[scope]; outers && rc == 0;
         outers &= outers - 1) {
        enum scope_id outer = (enum scope_id)__builtin_ctz(outers);

        rc = add_crossed_target(sums, outer, find_outer(sums, outer), scope, subject);
    }
    return rc;
}

static int add_to_targets(struct sums *sums, size_t count, uint64_t slice)
{
    for (size_t i = 0; i < sums->targets.count; i++) {
        struct target target = sums->targets.items[i];
        struct tally *tally =
            scope_tally(target.scope, target.subject, sums->manifest->part, sums->place.run);

        if (!tally || !amounts_add(&tally->amounts, sums->addends.items, count, slice))
            return manifest_no_memory(sums->manifest);
    }
    return 0;
}

int sums_touch(struct sums *sums, enum scope_id scope, struct subject *subject)
{
    int rc = find_targets(sums, scope, subject);

    return rc < 0 ? rc : add_to_targets(sums, 0, 1);
}

int sums_add(struct sums *sums, enum scope_id scope, struct subject *subject, uint64_t slice)
{
    int rc = find_targets(sums, scope, subject);

    return rc < 0 ? rc : add_to_targets(sums, sums->addends.count, slice);
}

int sums_add_within(struct sums *sums, enum scope_id outer, const struct subject *outer_subject,
                    enum scope_id scope, const struct subject *subject)
{
    int number = (int)(outer_subject - sums->scopes[outer].subjects.items), rc;

    sums->targets.count = 0;
    rc = add_crossed_target(sums, outer, number, scope, subject);
    return rc < 0 ? rc : add_to_targets(sums, sums->addends.count, 1);
}
