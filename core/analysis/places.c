/* The subjects that are places: the total, sockets, cores, CPUs, threads and regions. */
#include "core/analysis/sums.h"

#include <inttypes.h>

const enum scope_id place_scopes[PLACE_SCOPE_COUNT] = {SCOPE_TOTAL, SCOPE_SOCKET, SCOPE_CORE,
                                                       SCOPE_CPU, SCOPE_THREAD};

bool places_apply(const struct sums *sums, enum scope_id scope)
{
    static const unsigned known[SCOPE_COUNT] = {[SCOPE_SOCKET] = PMUX_ROW_SOCKET,
                                                [SCOPE_CORE] = PMUX_ROW_CORE,
                                                [SCOPE_CPU] = PMUX_ROW_CPU,
                                                [SCOPE_THREAD] = PMUX_ROW_THREAD};

    return scope == SCOPE_TOTAL ||
           (sums->manifest->request.by & 1u << scope && sums->place.flags & known[scope]);
}

static uint64_t number_of(const struct place *place, enum scope_id scope)
{
    switch (scope) {
    case SCOPE_SOCKET:
        return place->socket;
    case SCOPE_CORE:
        return (uint64_t)place->socket << 32 | place->core;
    case SCOPE_CPU:
        return place->cpu;
    case SCOPE_THREAD:
        return place->tid;
    default:
        return 0;
    }
}

struct subject *places_subject(struct sums *sums, enum scope_id scope)
{
    uint64_t number = number_of(&sums->place, scope);
    struct subject *subject = sums_subject(sums, scope, &number, sizeof number);
    struct arena *memory = &sums->scopes[scope].memory;

    if (!subject || subject->label.id)
        return subject;
    subject->order = number;
    if (scope == SCOPE_TOTAL)
        subject->label.id = "";
    else if (scope == SCOPE_CORE)
        subject->label.id = arena_printf(memory, "S%u-C%u", sums->place.socket, sums->place.core);
    else
        subject->label.id = arena_printf(memory, "%" PRIu64, number);
    return subject;
}

int places_add(struct sums *sums, uint64_t slice)
{
    size_t count = sums->place.flags ? PLACE_SCOPE_COUNT : 1;
    int rc = 0;

    for (size_t i = 0; i < count && rc == 0; i++)
        if (places_apply(sums, place_scopes[i]))
            rc = sums_add(sums, place_scopes[i], places_subject(sums, place_scopes[i]), slice);
    return rc;
}

struct subject *places_region(struct sums *sums, const char *path, size_t length)
{
    struct subject *subject = sums_subject(sums, SCOPE_REGION, path, length);

    if (subject)
        subject->label.id = scope_key(&sums->scopes[SCOPE_REGION], subject);
    return subject;
}

size_t region_parent_length(const char *path, size_t length)
{
    size_t parent = 0;

    for (size_t i = 0; i < length; i += 1u + (path[i] == '\\'))
        if (path[i] == '/')
            parent = i;
    return parent;
}
