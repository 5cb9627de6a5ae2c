#include "core/analysis/series.h"

#include "core/expr/vector.h"
#include "lib/support/name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct name_key {
    uint32_t device;
    char name[NAME_LIMIT + 1];
};

static size_t make_key(struct name_key *key, size_t device, const char *name, bool exact)
{
    size_t length = exact ? strnlen(name, NAME_LIMIT) : name_fold(key->name, name);

    key->device = (uint32_t)device;
    if (exact)
        memcpy(key->name, name, length);
    return sizeof key->device + length;
}

void series_table_free(struct series_table *table)
{
    FOR_EACH (counter, table->counters) {
        FOR_EACH (copy, counter->copies)
            free(copy->series.items);
        free(counter->copies.items);
    }
    free(table->series.items);
    free(table->counters.items);
    free(table->by_folded_name.items);
    map_free(&table->names);
    map_free(&table->folded_names);
    arena_free(&table->memory);
}

int series_find_counter(const struct series_table *table, size_t device, const char *name,
                        bool exact)
{
    struct name_key key;
    int index = map_find(&table->names, &key, make_key(&key, device, name, true));

    if (index >= 0 || exact)
        return index;
    index = map_find(&table->folded_names, &key, make_key(&key, device, name, false));
    return index < 0 ? -1 : (int)table->by_folded_name.items[index];
}

static int add_counter(struct series_table *table, size_t device, const struct pmux_counter *about)
{
    struct counter counter = {.about = *about, .device = device};
    const char **texts[] = {&counter.about.name,     &counter.about.description,
                            &counter.about.unit,     &counter.about.shape,
                            &counter.about.encoding, &counter.about.modifiers};
    size_t number = table->counters.count;
    struct name_key key;
    int folded;

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = arena_strdup(&table->memory, *texts[i]);
    counter.about.unavailable = NULL;
    counter.label = counter.about.name;
    if (table->memory.failed || !ARRAY_RESERVE(table->by_folded_name, number + 1) ||
        !ARRAY_PUSH(table->counters, counter) ||
        map_add(&table->names, &key, make_key(&key, device, about->name, true)) < 0)
        return -ENOMEM;
    folded = map_add(&table->folded_names, &key, make_key(&key, device, about->name, false));
    if ((size_t)folded == table->by_folded_name.count)
        table->by_folded_name.items[table->by_folded_name.count++] = (uint32_t)number;
    return folded < 0 ? -ENOMEM : (int)number;
}

static struct copy *find_copy(struct series_table *table, struct counter *counter,
                              const struct pmux_series *series, const char *unavailable)
{
    struct copy fresh = {.group = series->group, .pass = series->pass};

    FOR_EACH (copy, counter->copies)
        if (copy->group == series->group && copy->pass == series->pass)
            return copy;
    fresh.serves = arena_strdup(&table->memory, series->serves);
    fresh.unavailable = arena_strdup(&table->memory, unavailable);
    if (table->memory.failed || !ARRAY_PUSH(counter->copies, fresh))
        return NULL;
    table->has_passes |= series->pass != 0;
    return &counter->copies.items[counter->copies.count - 1];
}

int series_declare(struct series_table *table, size_t device, const struct pmux_series *series,
                   const struct pmux_counter *about)
{
    int number = series_find_counter(table, device, about->name, true);
    struct counter *counter;
    struct copy *copy;

    if (series->instance >= VECTOR_LIMIT || about->instances > VECTOR_LIMIT ||
        table->series.count >= SERIES_LIMIT || strlen(about->name) > NAME_LIMIT)
        return -E2BIG;
    if (number < 0 && (number = add_counter(table, device, about)) < 0)
        return number;
    counter = &table->counters.items[number];
    if (!(copy = find_copy(table, counter, series, about->unavailable)))
        return -ENOMEM;
    while (copy->series.count <= series->instance)
        if (!ARRAY_PUSH(copy->series, NO_SERIES))
            return -ENOMEM;
    if (copy->series.items[series->instance] != NO_SERIES)
        return copy->series.items[series->instance];
    if (!ARRAY_PUSH(table->series, (struct series){.counter = (uint32_t)number,
                                                   .copy = (uint32_t)(copy - counter->copies.items),
                                                   .kind = about->kind,
                                                   .real = about->type == PMUX_TYPE_F64,
                                                   .scaled = about->flags & PMUX_COUNTER_SCALED,
                                                   .sampled = about->flags & PMUX_COUNTER_SAMPLED,
                                                   .scale = about->scale != 0 ? about->scale : 1}))
        return -ENOMEM;
    return copy->series.items[series->instance] = (int)table->series.count - 1;
}

uint32_t counter_instances(const struct counter *counter)
{
    size_t count = counter->about.instances;

    if (counter->about.flags & PMUX_COUNTER_SUMMED)
        return counter->about.instances;
    FOR_EACH (copy, counter->copies)
        count = copy->series.count > count ? copy->series.count : count;
    return (uint32_t)count;
}

static bool is_called(const struct counter *counter, const char *name)
{
    char bare[NAME_LIMIT + 1];

    snprintf(bare, sizeof bare, "%.*s", (int)strcspn(counter->label, ":"), counter->label);
    return name_equal(bare, name);
}

bool counts_cycles(const struct counter *counter)
{
    return is_called(counter, "cycles") || is_called(counter, "cpu_cycles");
}

bool counts_cpu_time(const struct counter *counter)
{
    return is_called(counter, "cpu_clock") || is_called(counter, "task_clock");
}
