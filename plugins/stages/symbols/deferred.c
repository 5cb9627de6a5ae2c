#include "plugins/stages/symbols/deferred.h"

#include "lib/support/stride.h"

#include <stdlib.h>

enum { NO_STACK = -1 };

/* Without padding, since it is a key. */
struct node {
    uint64_t address;
    const char *function, *module, *source, *path;
    uint32_t flags;
    int32_t callers;
};

/* Its readings follow it in the file. */
struct entry {
    struct pmux_record record;
    struct jit *jit;
    uint64_t map_moment;
    int64_t stack;
};

const char *deferred_keep_text(struct deferred *deferred, const char *text)
{
    const char *copy = text ? map_intern(&deferred->texts, text) : NULL;

    deferred->texts.keys.failed |= text && !copy;
    return copy;
}

static int add_stack(struct deferred *deferred, const struct pmux_record *record)
{
    int stack = NO_STACK;

    for (uint32_t i = record->frame_count; i-- > 0 && stack != -ENOMEM;) {
        const struct pmux_frame *frame = &record->frames[i];
        struct node node = {frame->address, frame->function, frame->module, frame->source,
                            frame->path,    frame->flags,    stack};

        stack = map_add(&deferred->stacks, &node, sizeof node);
    }
    return stack;
}

int deferred_add(struct deferred *deferred, const struct pmux_record *record, struct jit *jit)
{
    struct entry entry = {*record, jit, jit_map_moment(jit, record->end_ns),
                          add_stack(deferred, record)};

    if (!deferred->file && !(deferred->file = tmpfile()))
        return -errno;
    entry.record.name = deferred_keep_text(deferred, record->name);
    entry.record.device = deferred_keep_text(deferred, record->device);
    entry.record.region = deferred_keep_text(deferred, record->region);
    entry.record.detail = deferred_keep_text(deferred, record->detail);
    fwrite(&entry, sizeof entry, 1, deferred->file);
    for (uint32_t i = 0; i < record->reading_count; i++) {
        struct pmux_reading reading;

        stride_copy(&reading, sizeof reading, record->readings, record->reading_stride, i);
        reading.reason = deferred_keep_text(deferred, reading.reason);
        fwrite(&reading, sizeof reading, 1, deferred->file);
    }
    if (entry.stack < 0 || deferred->texts.keys.failed)
        return -ENOMEM;
    return ferror(deferred->file) ? -ENOSPC : 0;
}

static bool name_frames(struct deferred *deferred, const struct entry *entry)
{
    struct node node = {.callers = (int32_t)entry->stack};

    for (deferred->frames.count = 0; node.callers != NO_STACK;) {
        memcpy(&node, deferred->stacks.entries.items[node.callers].key, sizeof node);
        if (!node.function) {
            node.function = jit_find(entry->jit, node.address - !!(node.flags & FRAME_RETURNS),
                                     entry->record.end_ns, entry->map_moment);
            node.module = node.function ? "[jit]" : node.module;
            entry->jit->unnamed_frames += !node.function;
        }
        if (!ARRAY_PUSH(
                deferred->frames,
                (struct pmux_frame){.address = node.address,
                                    .function = node.function ? node.function : PMUX_UNKNOWN,
                                    .module = node.module,
                                    .source = node.source,
                                    .path = node.path,
                                    .flags = node.flags & ~FRAME_RETURNS}))
            return false;
    }
    return true;
}

static int pass_entry(struct deferred *deferred, struct entry *entry, const struct pmux_sink *sink)
{
    struct pmux_record *record = &entry->record;
    int rc = jit_read(entry->jit, sink);

    if (rc < 0)
        return rc;
    if (!ARRAY_RESERVE(deferred->readings, record->reading_count + 1) ||
        !name_frames(deferred, entry))
        return -ENOMEM;
    record->frames = deferred->frames.items;
    record->readings = deferred->readings.items;
    record->reading_stride = sizeof *record->readings;
    if (fread(deferred->readings.items, record->reading_stride, record->reading_count,
              deferred->file) != record->reading_count)
        return -EIO;
    return sink->record(sink, record);
}

int deferred_flush(struct deferred *deferred, const struct pmux_sink *sink)
{
    struct entry entry;
    int rc = 0;

    if (!deferred->file)
        return 0;
    if (fseek(deferred->file, 0, SEEK_SET) != 0)
        rc = -errno;
    while (rc >= 0 && fread(&entry, sizeof entry, 1, deferred->file) == 1)
        rc = pass_entry(deferred, &entry, sink);
    if (rc >= 0 && ferror(deferred->file))
        rc = -EIO;
    fclose(deferred->file);
    deferred->file = NULL;
    return rc < 0 ? rc : 0;
}

void deferred_free(struct deferred *deferred)
{
    if (deferred->file)
        fclose(deferred->file);
    map_free(&deferred->texts);
    map_free(&deferred->stacks);
    free(deferred->frames.items);
    free(deferred->readings.items);
}
