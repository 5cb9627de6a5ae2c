/* The stream of records: the kernel's, which go to the decoder, and those that perf adds. */
#include "plugins/importers/perf_data/capture.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

enum record_type {
    DEFERRED_STACK = 22,
    ATTRIBUTES = 64, /* from here on they are perf's own */
    TRACING_DATA = 66,
    BUILD_ID = 67,
    FINISHED_ROUND = 68,
    TRACE_INFO = 70,
    TRACE = 71,
    STAT = 76,
    EVENT_UPDATE = 78,
    FEATURE = 80,
    COMPRESSED = 81,
    COMPRESSED_PADDED = 83,
    LAST_KNOWN = 86
};

enum {
    FEATURE_OF_TRACES = 18,
    FEATURE_OF_STAT = 19,
    UPDATE_OF_NAME = 2,
    QUEUE_LIMIT = 256 << 20 /* without rounds, a file is put in order in parts of this size */
};

static int deliver(struct capture *capture, uint64_t until_ns)
{
    int rc = capture->queue.entries.count ? events_declare(capture) : 0;

    if (rc < 0)
        return rc;
    rc = perf_queue_deliver(&capture->queue, &capture->decoder, until_ns);
    if (rc == -EBADMSG)
        return capture_damaged(capture, "a record before byte %" PRIu64 " is too short",
                               capture->offset);
    if (rc == -EOVERFLOW)
        return capture_damaged(capture, "its periods add up to more than 64 bits hold");
    if (rc == -E2BIG)
        return capture_refuse(capture, "over 4 million totals of events, CPUs and threads",
                              "record less");
    return rc;
}

/* perf empties each ring once in a round, so whatever is older than the round before is complete.
 */
static int finish_round(struct capture *capture)
{
    uint64_t until_ns = capture->round_ns;

    capture->round_ns = capture->queue.latest_time;
    return until_ns ? deliver(capture, until_ns) : 0;
}

static int take_kernel_record(struct capture *capture, const struct perf_event_header *record)
{
    int rc;

    if (record->type == DEFERRED_STACK)
        return capture_refuse(capture, "deferred stacks (--call-graph fp,defer)",
                              "record without them");
    rc = perf_queue_add(&capture->queue, &capture->decoder, record);
    if (rc == -EBADMSG)
        return capture_damaged(capture,
                               "the record that ends at byte %" PRIu64 " fits none of its events",
                               capture->offset);
    return rc == 0 && capture->queue.bytes > QUEUE_LIMIT ? deliver(capture, UINT64_MAX) : rc;
}

static int take_attributes(struct capture *capture, struct bytes body)
{
    struct bytes start = body, attr = {.next = body.next};

    bytes_u32(&start);
    attr.left = bytes_u32(&start);
    if (attr.left < PERF_ATTR_SIZE_VER0 || !bytes_take(&body, attr.left))
        return capture_damaged(capture, "the event that ends at byte %" PRIu64 " is cut short",
                               capture->offset);
    return events_add(capture, attr, body);
}

static int take_update(struct capture *capture, struct bytes body)
{
    uint64_t kind = bytes_u64(&body);
    struct event *event = events_find(capture, bytes_u64(&body));

    if (kind != UPDATE_OF_NAME || !event || !body.left || !*body.next)
        return 0;
    event->label = arena_strndup(&capture->memory, body.next, strnlen(body.next, body.left));
    return event->label ? 0 : -ENOMEM;
}

/* Any record but a compressed one. */
static int take_record(struct capture *capture, const struct perf_event_header *record)
{
    struct bytes whole = {.next = (const char *)record, .left = record->size}, body = whole;
    uint64_t feature;

    bytes_take(&body, sizeof *record);
    switch (record->type) {
    case ATTRIBUTES:
        return take_attributes(capture, body);
    case BUILD_ID:
        return feature_take_build_id(capture, &whole);
    case FINISHED_ROUND:
        return finish_round(capture);
    case EVENT_UPDATE:
        return take_update(capture, body);
    case FEATURE:
        feature = bytes_u64(&body);
        return feature_take(capture, feature, body);
    case TRACE_INFO:
    case TRACE:
        return feature_take(capture, FEATURE_OF_TRACES, body);
    case STAT:
        return feature_take(capture, FEATURE_OF_STAT, body);
    default:
        break;
    }
    if (!record->type || record->type > LAST_KNOWN)
        return capture_damaged(capture,
                               "the record that ends at byte %" PRIu64 " has the type %u, which "
                               "is unknown or newer than pmux",
                               capture->offset, record->type);
    return record->type < ATTRIBUTES ? take_kernel_record(capture, record) : 0;
}

/* Keeps a record that is not whole yet. */
static int take_unpacked(struct capture *capture, void *aligned)
{
    struct buffer *unpacked = &capture->unpacked;
    struct perf_event_header header;
    size_t at = 0;
    int rc = 0;

    for (; rc >= 0 && unpacked->length - at >= sizeof header; at += header.size) {
        memcpy(&header, unpacked->data + at, sizeof header);
        if (header.size < sizeof header)
            return capture_damaged(capture,
                                   "a compressed record before byte %" PRIu64 " has no size",
                                   capture->offset);
        if (header.size > unpacked->length - at)
            break;
        rc = take_record(capture, memcpy(aligned, unpacked->data + at, header.size));
    }
    unpacked->length -= at;
    memmove(unpacked->data, unpacked->data + at, unpacked->length);
    return rc;
}

/* All the compressed records are one stream, in which records begin and end anywhere. */
static int unpack(struct capture *capture, const struct perf_event_header *record, void *aligned)
{
    struct bytes body = {.next = (const char *)(record + 1), .left = record->size - sizeof *record};
    ZSTD_inBuffer in = {.size = record->type == COMPRESSED ? body.left : bytes_u64(&body)};
    ZSTD_outBuffer out = {0};
    int rc = 0;

    if (!(in.src = bytes_take(&body, in.size)))
        return capture_damaged(capture, "the record that ends at byte %" PRIu64 " is too short",
                               capture->offset);
    if (!capture->unpacker && !(capture->unpacker = ZSTD_createDStream()))
        return -ENOMEM;
    while (rc >= 0 && (in.pos < in.size || out.pos == out.size)) {
        size_t result;

        out = (ZSTD_outBuffer){.size = ZSTD_DStreamOutSize()};
        if (!(out.dst = buffer_room(&capture->unpacked, out.size)))
            return -ENOMEM;
        result = ZSTD_decompressStream(capture->unpacker, &out, &in);
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
            return -ENOMEM;
        if (ZSTD_isError(result))
            return capture_damaged(capture,
                                   "the record that ends at byte %" PRIu64 " does not unpack: %s",
                                   capture->offset, ZSTD_getErrorName(result));
        capture->unpacked.length += out.pos;
        rc = take_unpacked(capture, aligned);
    }
    return rc;
}

/* 1, or 0 at the end of a pipe. */
static int read_record(struct capture *capture, uint64_t end, struct perf_event_header *record)
{
    uint64_t start = capture->offset;
    ssize_t length = capture_read(capture, record, sizeof *record);

    if (length == 0 && end == UINT64_MAX)
        return 0;
    if (length == sizeof *record && (record->size < sizeof *record || record->size > end - start))
        return capture_damaged(capture, "the record at byte %" PRIu64 " cannot have %u bytes",
                               start, record->size);
    if (length == sizeof *record &&
        (length = capture_read(capture, record + 1, record->size - sizeof *record)) >= 0 &&
        capture->offset - start == record->size)
        return 1;
    if (length < 0)
        return (int)length;
    return capture_damaged(
        capture, "it ends within the record at byte %" PRIu64 "; was it cut short?", start);
}

int records_read(struct capture *capture, uint64_t end)
{
    struct perf_event_header *record = malloc(PERF_RECORD_LIMIT),
                             *inner = malloc(PERF_RECORD_LIMIT);
    int rc = record && inner ? 0 : -ENOMEM;

    while (rc >= 0 && capture->offset < end && (rc = read_record(capture, end, record)) > 0) {
        struct bytes body = {.next = (const char *)(record + 1),
                             .left = record->size - sizeof *record};

        if (record->type == COMPRESSED || record->type == COMPRESSED_PADDED)
            rc = unpack(capture, record, inner);
        else if (record->type == TRACING_DATA) /* the formats of tracepoints follow it */
            rc = capture_seek(capture, capture->offset + bytes_u32(&body));
        else
            rc = take_record(capture, record);
    }
    free(record);
    free(inner);
    if (rc >= 0 && capture->unpacked.length)
        return capture_damaged(capture, "its last compressed record is cut short");
    return rc < 0 ? rc : deliver(capture, UINT64_MAX);
}

void records_free(struct capture *capture)
{
    ZSTD_freeDStream(capture->unpacker);
    buffer_free(&capture->unpacked);
    perf_queue_free(&capture->queue);
}
