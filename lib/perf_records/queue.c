#include "lib/perf_records/queue.h"

#include <stdlib.h>
#include <string.h>

static struct perf_event_header *copy_record(const struct perf_event_header *record,
                                             const struct perf_sample *sample)
{
    const char *bytes = (const char *)record;
    uint64_t kept = (sample->stack_filled / sizeof(uint64_t) + 1) * sizeof(uint64_t);
    size_t dropped = kept < sample->stack_reserved ? sample->stack_reserved - kept : 0, start;
    char *copy = malloc(record->size - dropped);

    if (!copy || !dropped)
        return copy ? memcpy(copy, record, record->size) : NULL;
    start = (size_t)((const char *)sample->stack - bytes);
    memcpy(copy, bytes, start + kept);
    memcpy(copy + start - sizeof kept, &kept, sizeof kept);
    memcpy(copy + start + kept, bytes + start + kept + dropped,
           record->size - start - kept - dropped);
    ((struct perf_event_header *)(void *)copy)->size = (uint16_t)(record->size - dropped);
    return (void *)copy;
}

int perf_queue_add(struct perf_queue *queue, const struct perf_decoder *decoder,
                   const struct perf_event_header *record)
{
    const struct perf_decoded_event *event = perf_decoder_find(decoder, record);
    struct perf_sample sample = {0};
    struct perf_queued entry = {.time = queue->latest_time, .arrival = queue->arrivals++};

    if (!event)
        return -EBADMSG;
    if (record->type == PERF_RECORD_SAMPLE) {
        if (!perf_sample_parse(&event->attr, record, &sample))
            return -EBADMSG;
        entry.time = sample.time;
    } else if (event->attr.sample_id_all) {
        entry.time = perf_record_time(&event->attr, record);
    }
    if (!ARRAY_RESERVE(queue->entries, queue->entries.count + 1) ||
        !(entry.record = copy_record(record, &sample)))
        return -ENOMEM;
    queue->entries.items[queue->entries.count++] = entry;
    queue->bytes += entry.record->size + sizeof entry;
    if (entry.time > queue->latest_time)
        queue->latest_time = entry.time;
    return 0;
}

int perf_queue_take_all(struct perf_queue *queue, struct perf_queue *from)
{
    if (!ARRAY_RESERVE(queue->entries, queue->entries.count + from->entries.count))
        return -ENOMEM;
    FOR_EACH (entry, from->entries)
        queue->entries.items[queue->entries.count++] = *entry;
    queue->bytes += from->bytes;
    from->entries.count = from->bytes = 0;
    return 0;
}

static int by_time(const void *left, const void *right)
{
    const struct perf_queued *a = left, *b = right;

    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

int perf_queue_deliver(struct perf_queue *queue, struct perf_decoder *decoder, uint64_t until)
{
    struct perf_queued *entries = queue->entries.items;
    size_t done = 0;
    int rc = 0;

    if (!queue->entries.count)
        return 0;
    qsort(entries, queue->entries.count, sizeof *entries, by_time);
    for (; rc >= 0 && done < queue->entries.count && entries[done].time <= until; done++) {
        rc = perf_decoder_take(decoder, entries[done].record);
        queue->bytes -= entries[done].record->size + sizeof *entries;
        free(entries[done].record);
    }
    queue->entries.count -= done;
    memmove(entries, entries + done, queue->entries.count * sizeof *entries);
    return rc < 0 ? rc : 0;
}

void perf_queue_free(struct perf_queue *queue)
{
    FOR_EACH (entry, queue->entries)
        free(entry->record);
    free(queue->entries.items);
    *queue = (struct perf_queue){0};
}
