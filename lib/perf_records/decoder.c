/* The events' ids, and the records that tell of processes: mappings, forks, execs and names. */
#include "lib/perf_records/decoder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HEX_ID_SIZE = 2 * PERF_BUILD_ID_LIMIT + 1 };

/* perf's name for the kernel. A mapping adds the symbol whose address it has as its offset. */
#define PERF_KERNEL "[kernel.kallsyms]"

struct mapping {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t address, length, offset;
};

struct mapping2 {
    struct mapping common;
    union {
        struct {
            uint32_t major, minor;
            uint64_t inode, generation;
        };
        struct {
            uint8_t build_id_size, reserved[3], build_id[PERF_BUILD_ID_LIMIT];
        };
    };
    uint32_t protection, flags;
};

struct birth {
    struct perf_event_header header;
    uint32_t pid, parent_pid, tid, parent_tid;
};

struct naming {
    struct perf_event_header header;
    uint32_t pid, tid;
};

int perf_decoder_add_id(struct perf_decoder *decoder, const struct perf_decoded_event *event,
                        uint64_t id)
{
    int number = -ENOMEM;

    if (ARRAY_EXTEND(decoder->event_of_id, decoder->ids.entries.count + 1))
        number = map_add(&decoder->ids, &id, sizeof id);
    if (number < 0)
        return number;
    decoder->event_of_id.items[number] = event;
    if (!decoder->first_event)
        decoder->first_event = event;
    return 0;
}

static void spell_build_id(char text[HEX_ID_SIZE], const uint8_t *id, size_t size)
{
    text[0] = '\0';
    for (size_t i = 0; i < size && i < PERF_BUILD_ID_LIMIT; i++)
        snprintf(text + 2 * i, 3, "%02x", id[i]);
}

int perf_decoder_add_build_id(struct perf_decoder *decoder, const char *path, const uint8_t *id,
                              size_t size)
{
    char text[HEX_ID_SIZE];
    int number = -ENOMEM;

    spell_build_id(text, id, size);
    if (ARRAY_EXTEND(decoder->build_id_of_path, decoder->paths.entries.count + 1))
        number = map_add_text(&decoder->paths, path);
    if (number >= 0)
        decoder->build_id_of_path.items[number] = arena_strdup(&decoder->build_ids, text);
    return number < 0 || decoder->build_ids.failed ? -ENOMEM : 0;
}

const struct perf_decoded_event *perf_decoder_find(const struct perf_decoder *decoder,
                                                   const struct perf_event_header *record)
{
    uint64_t id = decoder->first_event ? perf_record_id(&decoder->first_event->attr, record) : 0;
    int number = id ? map_find(&decoder->ids, &id, sizeof id) : -1;

    if (number >= 0)
        return decoder->event_of_id.items[number];
    return id && record->type == PERF_RECORD_SAMPLE ? NULL : decoder->first_event;
}

static int send_record(const struct perf_decoder *decoder, struct pmux_record record)
{
    record.size = sizeof record;
    record.run = decoder->run;
    return decoder->sink->record(decoder->sink, &record);
}

/* The text that follows a record's first `offset` bytes, or NULL. */
static const char *text_at(const struct perf_event_header *record, size_t offset)
{
    const char *text = (const char *)record + offset;

    return offset < record->size && memchr(text, 0, record->size - offset) ? text : NULL;
}

static const char *build_id_of(const struct perf_decoder *decoder, const char *path)
{
    int number = map_find_text(&decoder->paths, path);

    return number < 0 ? NULL : decoder->build_id_of_path.items[number];
}

static int take_kernel_mapping(const struct perf_decoder *decoder, const struct mapping *mapping,
                               const char *path)
{
    if (strcmp(path, PERF_KERNEL "_text") != 0)
        return 0;
    return send_record(decoder, (struct pmux_record){.kind = PMUX_RECORD_MAPPING,
                                                     .name = PMUX_MODULE_KERNEL,
                                                     .address = mapping->offset,
                                                     .bytes = mapping->length,
                                                     .detail = build_id_of(decoder, PERF_KERNEL)});
}

static int take_mapping(const struct perf_decoder *decoder, const struct perf_event_header *record)
{
    const struct perf_decoded_event *event = perf_decoder_find(decoder, record);
    const struct mapping *mapping = (const void *)record;
    const struct mapping2 *longer = record->type == PERF_RECORD_MMAP2 ? (const void *)record : NULL;
    const char *path = text_at(record, longer ? sizeof *longer : sizeof *mapping);
    unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    struct pmux_record out = {.kind = PMUX_RECORD_MAPPING, .name = path};
    char build_id[HEX_ID_SIZE];

    if (!path || !event)
        return -EBADMSG;
    if (mode == PERF_RECORD_MISC_KERNEL)
        return take_kernel_mapping(decoder, mapping, path);
    if (mode != PERF_RECORD_MISC_USER || record->misc & PERF_RECORD_MISC_MMAP_DATA)
        return 0;
    out.pid = mapping->pid;
    out.tid = mapping->tid;
    out.address = mapping->address;
    out.bytes = mapping->length;
    out.offset = mapping->offset;
    out.begin_ns = out.end_ns = perf_record_time(&event->attr, record);
    out.detail = build_id_of(decoder, path);
    if (longer && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
        spell_build_id(build_id, longer->build_id, longer->build_id_size);
        out.detail = build_id[0] ? build_id : NULL;
    } else if (longer) {
        out.id = longer->inode;
    }
    return send_record(decoder, out);
}

int perf_decoder_name(struct perf_decoder *decoder, uint32_t pid, uint32_t tid, const char *name)
{
    struct perf_thread_name copy;
    int number = -ENOMEM;

    snprintf(copy.text, sizeof copy.text, "%s", name);
    if (ARRAY_EXTEND(decoder->name_of_thread, decoder->threads.entries.count + 1))
        number = map_add(&decoder->threads, &tid, sizeof tid);
    if (number < 0)
        return number;
    decoder->name_of_thread.items[number] = copy;
    return send_record(
        decoder,
        (struct pmux_record){.kind = PMUX_RECORD_NAME, .pid = pid, .tid = tid, .name = copy.text});
}

static int take_birth(struct perf_decoder *decoder, const struct birth *birth)
{
    int parent, rc = 0;

    if (birth->header.size < sizeof *birth)
        return -EBADMSG;
    /* perf makes up such a record for a process that it finds running, and lists its mappings. */
    if (birth->header.misc & PERF_RECORD_MISC_FORK_EXEC)
        return 0;
    if (birth->pid != birth->parent_pid)
        rc = send_record(decoder, (struct pmux_record){.kind = PMUX_RECORD_FORK,
                                                       .pid = birth->pid,
                                                       .id = birth->parent_pid});
    parent = map_find(&decoder->threads, &birth->parent_tid, sizeof birth->parent_tid);
    if (rc < 0 || parent < 0)
        return rc;
    return perf_decoder_name(decoder, birth->pid, birth->tid,
                             decoder->name_of_thread.items[parent].text);
}

static int take_naming(struct perf_decoder *decoder, const struct naming *naming)
{
    const char *name = text_at(&naming->header, sizeof *naming);
    int rc = name ? 0 : -EBADMSG;

    if (rc == 0 && naming->header.misc & PERF_RECORD_MISC_COMM_EXEC)
        rc = send_record(decoder,
                         (struct pmux_record){.kind = PMUX_RECORD_EXEC, .pid = naming->pid});
    return rc < 0 ? rc : perf_decoder_name(decoder, naming->pid, naming->tid, name);
}

static int add_word(const struct perf_event_header *record, size_t index, uint64_t *sum)
{
    const uint64_t *words = (const void *)(record + 1);

    if (record->size < sizeof *record + (index + 1) * sizeof *words)
        return -EBADMSG;
    *sum += words[index];
    return 0;
}

int perf_decoder_take(struct perf_decoder *decoder, const struct perf_event_header *record)
{
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        return perf_decoder_take_sample(decoder, record);
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return take_mapping(decoder, record);
    case PERF_RECORD_FORK:
        return take_birth(decoder, (const void *)record);
    case PERF_RECORD_COMM:
        return take_naming(decoder, (const void *)record);
    case PERF_RECORD_LOST:
        return add_word(record, 1, &decoder->lost_in_rings);
    case PERF_RECORD_LOST_SAMPLES:
        return add_word(record, 0, &decoder->lost_samples);
    case PERF_RECORD_THROTTLE:
        decoder->throttled = true;
        return 0;
    default:
        return 0;
    }
}

void perf_decoder_free(struct perf_decoder *decoder)
{
    map_free(&decoder->ids);
    map_free(&decoder->paths);
    map_free(&decoder->threads);
    map_free(&decoder->counters);
    arena_free(&decoder->build_ids);
    free(decoder->event_of_id.items);
    free(decoder->build_id_of_path.items);
    free(decoder->name_of_thread.items);
    free(decoder->latest_count.items);
    free(decoder->frames.items);
    free(decoder->readings.items);
}
