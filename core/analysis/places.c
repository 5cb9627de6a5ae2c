/* The subjects that are places: the total, commands, sockets, cores, CPUs, processes, threads and
 * regions. */
#include "core/analysis/sums.h"

#include <inttypes.h>

const enum scope_id place_scopes[PLACE_SCOPE_COUNT] = {
    SCOPE_TOTAL, SCOPE_COMMAND, SCOPE_SOCKET, SCOPE_CORE, SCOPE_CPU, SCOPE_PROCESS, SCOPE_THREAD};

bool places_apply(const struct sums *sums, enum scope_id scope)
{
    static const unsigned known[SCOPE_COUNT] = {[SCOPE_SOCKET] = PMUX_ROW_SOCKET,
                                                [SCOPE_CORE] = PMUX_ROW_CORE,
                                                [SCOPE_CPU] = PMUX_ROW_CPU,
                                                [SCOPE_PROCESS] = PMUX_ROW_THREAD,
                                                [SCOPE_THREAD] = PMUX_ROW_THREAD};

    if (scope == SCOPE_TOTAL || scope == SCOPE_COMMAND)
        return (scope == SCOPE_COMMAND) == (sums->place.command != NULL);
    if (scope == SCOPE_PROCESS && !sums->place.pid)
        return false;
    return sums->manifest->request.by & 1u << scope && sums->place.flags & known[scope];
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
    case SCOPE_PROCESS:
        return place->pid;
    case SCOPE_THREAD:
        return place->tid;
    default:
        return 0;
    }
}

/* No ratio may mix two commands, so each has its own CPUs and threads. */
static struct subject *find_in_command(struct sums *sums, enum scope_id scope, uint64_t number)
{
    struct subject *subject;

    sums->key.length = 0;
    buffer_add(&sums->key, &number, sizeof number);
    buffer_puts(&sums->key, sums->place.command);
    subject = sums_subject(sums, scope, sums->key.data, sums->key.length);
    if (subject && scope == SCOPE_COMMAND) {
        subject->label.id = scope_key(&sums->scopes[scope], subject) + sizeof number;
        subject->order = (uint64_t)(subject - sums->scopes[scope].subjects.items);
    } else if (subject) {
        subject->label.part = scope_key(&sums->scopes[scope], subject) + sizeof number;
    }
    return subject;
}

static struct subject *find_by_number(struct sums *sums, enum scope_id scope)
{
    uint64_t number = number_of(&sums->place, scope);
    struct subject *subject = sums->place.command
                                  ? find_in_command(sums, scope, number)
                                  : sums_subject(sums, scope, &number, sizeof number);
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

/* No process or thread has this number, so the key is not one of theirs. */
static struct subject *find_by_name(struct sums *sums, enum scope_id scope, const char *name)
{
    const uint64_t no_number = UINT64_MAX;
    struct subject *subject;

    sums->key.length = 0;
    buffer_add(&sums->key, &no_number, sizeof no_number);
    buffer_puts(&sums->key, name);
    if ((subject = sums_subject(sums, scope, sums->key.data, sums->key.length)))
        subject->label.id = name;
    return subject;
}

struct subject *places_subject(struct sums *sums, enum scope_id scope)
{
    struct subject *subject = find_by_number(sums, scope);

    if (subject && subject->label.name && !sums->place.command &&
        sums->manifest->request.by_name & 1u << scope)
        return find_by_name(sums, scope, subject->label.name);
    return subject;
}

static int name_subject(struct sums *sums, enum scope_id scope, const char *name)
{
    struct subject *subject;

    if (!places_apply(sums, scope))
        return 0;
    if (!(subject = find_by_number(sums, scope)))
        return -ENOMEM;
    subject->label.name = map_intern(&sums->names, name);
    return subject->label.name ? 0 : manifest_no_memory(sums->manifest);
}

int places_name(struct sums *sums, const char *name)
{
    int rc = name_subject(sums, SCOPE_THREAD, name);

    return rc == 0 && sums->place.tid == sums->place.pid ? name_subject(sums, SCOPE_PROCESS, name)
                                                         : rc;
}

int places_add(struct sums *sums, uint64_t slice)
{
    size_t count = sums->place.flags || sums->place.command ? PLACE_SCOPE_COUNT : 1;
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
