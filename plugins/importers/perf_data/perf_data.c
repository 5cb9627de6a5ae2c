/* Imports perf record's own files. This file reads their header and their tables. */
#include "lib/formats/folder.h"
#include "lib/plugin/entry.h"
#include "plugins/importers/perf_data/capture.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <zlib.h>

enum { MAGIC_SIZE = 8, PIPE_HEADER_SIZE = 16, SHORTEST_HEADER_SIZE = 72 };

struct section {
    uint64_t offset, size;
};

struct header {
    char magic[MAGIC_SIZE];
    uint64_t size, event_size;
    struct section events, records, unused;
    uint64_t features[FEATURE_LIMIT / 64];
};

const void *bytes_take(struct bytes *bytes, uint64_t size)
{
    const char *first = bytes->next;

    if (size > bytes->left) {
        *bytes = (struct bytes){.next = first, .overrun = true};
        return NULL;
    }
    bytes->next += size;
    bytes->left -= size;
    return first;
}

static uint64_t take_number(struct bytes *bytes, size_t size)
{
    const void *source = bytes_take(bytes, size);
    uint64_t number = 0;

    if (source)
        memcpy(&number, source, size);
    return number;
}

uint32_t bytes_u32(struct bytes *bytes)
{
    return (uint32_t)take_number(bytes, sizeof(uint32_t));
}

uint64_t bytes_u64(struct bytes *bytes)
{
    return take_number(bytes, sizeof(uint64_t));
}

int capture_damaged(const struct capture *capture, const char *format, ...)
{
    char cause[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fail(capture->error, -EINVAL, "%s: this perf.data is damaged: %s", capture->input.path,
                cause);
}

int capture_refuse(const struct capture *capture, const char *feature, const char *remedy)
{
    return fail(capture->error, -EINVAL, "%s: pmux does not read %s; %s", capture->input.path,
                feature, remedy);
}

ssize_t capture_read(struct capture *capture, void *to, size_t size)
{
    int length = gzread(capture->input.file, to, (unsigned)size), code;

    if (length < 0) {
        const char *cause = gzerror(capture->input.file, &code);

        return code == Z_MEM_ERROR ? -ENOMEM : fail(capture->error, -EINVAL, "%s", cause);
    }
    capture->offset += (uint64_t)length;
    return length;
}

int capture_seek(struct capture *capture, uint64_t offset)
{
    if (offset > INT64_MAX || gzseek(capture->input.file, (z_off_t)offset, SEEK_SET) < 0)
        return capture_damaged(capture, "it has no byte %" PRIu64, offset);
    capture->offset = offset;
    return 0;
}

/* The buffer grows with what the file has, not with what it claims to have. */
static int read_section(struct capture *capture, struct section section, const char *what,
                        struct buffer *buffer)
{
    enum { STEP = 1 << 16 };
    ssize_t length = capture_seek(capture, section.offset);

    if (section.size > SECTION_LIMIT)
        return capture_damaged(capture, "%s is past the limit of %d MB", what, SECTION_LIMIT >> 20);
    for (buffer->length = 0; length >= 0 && buffer->length < section.size;) {
        size_t left = section.size - buffer->length, step = left < STEP ? left : STEP;
        char *room = buffer_room(buffer, step);

        length = room ? capture_read(capture, room, step) : -ENOMEM;
        if (length >= 0 && (size_t)length < step)
            return capture_damaged(capture,
                                   "it ends before %s at byte %" PRIu64 "; was it cut short?", what,
                                   section.offset);
        buffer->length += step;
    }
    return length < 0 ? (int)length : 0;
}

static struct bytes bytes_of(const struct buffer *buffer)
{
    return (struct bytes){.next = buffer->length ? buffer->data : "", .left = buffer->length};
}

static struct section take_section(struct bytes *bytes)
{
    struct section section = {.offset = bytes_u64(bytes)};

    section.size = bytes_u64(bytes);
    return section;
}

static int read_events(struct capture *capture, const struct header *header)
{
    struct buffer table = {0}, ids = {0};
    int rc = read_section(capture, header->events, "the table of events", &table);
    struct bytes rest = bytes_of(&table);

    if (rc == 0 && (header->event_size < PERF_ATTR_SIZE_VER0 + sizeof(struct section) ||
                    table.length % header->event_size))
        rc = capture_damaged(capture, "its events cannot have %" PRIu64 " bytes each",
                             header->event_size);
    while (rc == 0 && rest.left) {
        struct bytes attr = {.left = header->event_size - sizeof(struct section)};

        attr.next = bytes_take(&rest, attr.left);
        rc = read_section(capture, take_section(&rest), "an event's list of ids", &ids);
        if (rc == 0)
            rc = events_add(capture, attr, bytes_of(&ids));
    }
    buffer_free(&table);
    buffer_free(&ids);
    return rc;
}

static int read_features(struct capture *capture, const struct header *header)
{
    struct section place = {.offset = header->records.offset + header->records.size};
    struct buffer table = {0}, feature = {0};
    struct bytes rest;
    int rc;

    for (size_t i = 0; i < COUNT_OF(header->features); i++)
        place.size += (size_t)__builtin_popcountll(header->features[i]) * sizeof place;
    rc = read_section(capture, place, "the table of features", &table);
    rest = bytes_of(&table);
    for (uint64_t i = 0; i < FEATURE_LIMIT && rc == 0; i++) {
        if (!(header->features[i / 64] >> i % 64 & 1))
            continue;
        place = take_section(&rest);
        if (feature_is_wanted(i) && (rc = read_section(capture, place, "a feature", &feature)) == 0)
            rc = feature_take(capture, i, bytes_of(&feature));
    }
    buffer_free(&table);
    buffer_free(&feature);
    return rc;
}

static int read_file(struct capture *capture)
{
    struct header header = {0};
    ssize_t length = capture_read(capture, &header, PIPE_HEADER_SIZE);
    int rc;

    if (length < 0)
        return (int)length;
    if (memcmp(header.magic, "2ELIFREP", MAGIC_SIZE) == 0)
        return capture_refuse(capture, "the perf.data of a big-endian machine",
                              "give it the text of `perf script`");
    if (memcmp(header.magic, "PERFILE2", MAGIC_SIZE) != 0)
        return capture_refuse(capture, "the first version of perf.data",
                              "give it the text of `perf script`");
    if (header.size == PIPE_HEADER_SIZE)
        return records_read(capture, UINT64_MAX);
    if (header.size == SHORTEST_HEADER_SIZE || header.size == sizeof header)
        length = capture_read(capture, &header.event_size, header.size - PIPE_HEADER_SIZE);
    if (length < 0)
        return (int)length;
    if (capture->offset != header.size)
        return capture_damaged(capture, "its header is cut short, or has a wrong size");
    if (!header.records.size || header.records.offset + header.records.size >= INT64_MAX)
        return capture_damaged(capture, "its header gives no size for its records; perf record "
                                        "was killed, or is still running");
    if ((rc = read_events(capture, &header)) < 0 || (rc = read_features(capture, &header)) < 0 ||
        (rc = capture_seek(capture, header.records.offset)) < 0)
        return rc;
    return records_read(capture, header.records.offset + header.records.size);
}

/* Since 6.1, perf repeats at the end what the rings have lost. */
static int report_losses(const struct capture *capture)
{
    const struct perf_decoder *decoder = &capture->decoder;
    struct pmux_record lost = {.size = sizeof lost,
                               .kind = PMUX_RECORD_LOST,
                               .name = PMUX_LOST_SAMPLES,
                               .id = decoder->lost_in_rings};
    int rc = 0;

    if (decoder->lost_samples > lost.id)
        lost.id = decoder->lost_samples;
    if (lost.id)
        rc = capture->sink->record(capture->sink, &lost);
    if (rc >= 0 && decoder->throttled)
        rc = sink_note(capture->sink, PMUX_LEVEL_WARNING,
                       "the kernel throttled sampling, so counts are too low");
    return rc;
}

static int read_capture(const struct pmux_host *host, const char *path,
                        const struct pmux_sink *sink, struct pmux_error *error)
{
    struct capture capture = {.host = host, .sink = sink, .error = error, .input.path = path};
    int rc;

    if (is_folder(path))
        return capture_refuse(&capture, "the folder of perf record --threads or --kcore",
                              "give it the text of `perf script`");
    totals_open(&capture.totals, path, sink);
    capture.decoder.sink = &capture.totals.sink;
    if ((rc = input_open(&capture.input, path, error)) >= 0 &&
        (rc = sink->fact(sink, "format", "perf.data")) >= 0)
        rc = read_file(&capture);
    if (rc >= 0 && !capture.totals.sample_count)
        rc = fail(error, -EINVAL, "%s: this perf.data has no samples", path);
    if (rc >= 0 && (rc = report_losses(&capture)) >= 0)
        rc = totals_finish(&capture.totals);
    input_close(&capture.input);
    records_free(&capture);
    totals_free(&capture.totals);
    perf_decoder_free(&capture.decoder);
    free(capture.events.items);
    map_free(&capture.declared);
    arena_free(&capture.memory);
    if (rc == -ENOMEM)
        return fail_memory(error);
    return rc < 0 ? rc : 0;
}

static int probe(const char *path)
{
    static const char *const magics[] = {"PERFILE2", "2ELIFREP", "PERFFILE", "ELIFFREP"};
    char head[MAGIC_SIZE + 1] = "", inside[PATH_MAX];

    snprintf(inside, sizeof inside, "%s/data", path);
    input_head(is_folder(path) ? inside : path, head, sizeof head);
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        if (strcmp(head, magics[i]) == 0)
            return 100;
    return 0;
}

DEFINE_IMPORTER("perf_data", "perf record's perf.data", probe, read_capture)
