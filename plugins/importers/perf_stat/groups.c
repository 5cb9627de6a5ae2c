/* perf does not print its groups, but they show: a group holds an event once, its members share a
 * running time, and where metrics made the groups, a metric stands beside each group's first event.
 */
#include "plugins/importers/perf_stat/table.h"

#include "lib/support/buffer.h"

#include <stdlib.h>

/* The slots of one device, in the order printed. */
struct members {
    struct slot **slots;
    size_t count;
};

/* Events that take turns on the PMU can still be one metric's set, which shares no running time. */
static bool starts_group(const struct slot *slot, const struct slot *before, bool in_metric_set)
{
    bool apart = slot->coverage != before->coverage ||
                 (slot->coverage < 100 && slot->running_ns != before->running_ns);

    return apart && (slot->metrics || !in_metric_set);
}

/* Somewhere after `first` and up to its copy `second`, a group began. */
static size_t find_start(const struct members *members, size_t first, size_t second)
{
    for (size_t i = second; i > first; i--)
        if (members->slots[i]->metrics)
            return i;
    for (size_t i = second; i > first; i--)
        if (members->slots[i]->running_ns != members->slots[i - 1]->running_ns)
            return i;
    return second;
}

static size_t find_end(const struct members *members, size_t start)
{
    bool in_metric_set = members->slots[start]->metrics;

    for (size_t i = start + 1; i < members->count; i++) {
        const struct slot *slot = members->slots[i];

        if (starts_group(slot, members->slots[i - 1], in_metric_set))
            return i;
        for (size_t earlier = start; slot->previous_copy >= 0 && earlier < i; earlier++)
            if (members->slots[earlier]->event.name == slot->event.name)
                return find_start(members, earlier, i);
        in_metric_set |= slot->metrics != NULL;
    }
    return members->count;
}

static int close_group(struct table *table, struct slot **slots, size_t count)
{
    struct buffer names = {0};

    for (size_t i = 0; i < count; i++)
        if (slots[i]->metrics && names.length < SERVES_LIMIT * 4)
            buffer_printf(&names, "%s%s", names.length ? "," : "", slots[i]->metrics);

    const char *serves = names.length ? arena_strdup(&table->arena, buffer_text(&names)) : NULL;
    bool failed = names.failed || table->arena.failed;
    buffer_free(&names);
    table->group_count++;
    for (size_t i = 0; i < count; i++) {
        slots[i]->group = table->group_count;
        slots[i]->serves = serves;
    }
    return failed ? -ENOMEM : 0;
}

static int compare_slots(const void *left, const void *right)
{
    const struct slot *a = *(struct slot *const *)left, *b = *(struct slot *const *)right;
    int order = strcmp(a->event.device, b->event.device);

    return order ? order : (a > b) - (a < b);
}

int infer_groups(struct table *table)
{
    struct slot **slots =
        (struct slot **)calloc(table->slots.count - table->declared, sizeof *slots);
    size_t count = 0;
    int rc = 0;

    if (!slots)
        return -ENOMEM;
    for (size_t i = table->declared; i < table->slots.count; i++)
        if (!table->slots.items[i].is_figure)
            slots[count++] = &table->slots.items[i];
    qsort((void *)slots, count, sizeof *slots, compare_slots);
    for (size_t first = 0; first < count && rc == 0;) {
        struct members members = {slots + first, 1};

        while (first + members.count < count &&
               !strcmp(slots[first]->event.device, members.slots[members.count]->event.device))
            members.count++;
        for (size_t start = 0, end; start < members.count && rc == 0; start = end) {
            end = find_end(&members, start);
            rc = close_group(table, members.slots + start, end - start);
        }
        first += members.count;
    }
    free((void *)slots);
    return rc;
}
