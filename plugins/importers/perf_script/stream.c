#include "plugins/importers/perf_script/stream.h"

#include "lib/support/name.h"
#include "lib/support/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNKNOWN "[unknown]"
#define INLINED "inlined"

static size_t hold_name(struct stream *stream, const char *name)
{
    size_t offset = stream->names.length;

    buffer_add(&stream->names, name, strlen(name) + 1);
    return offset;
}

static int hold_frame(struct stream *stream, const struct pmux_frame *frame)
{
    struct held_frame held = {.address = frame->address, .source = SIZE_MAX};
    struct held_frame *last =
        stream->held.count ? &stream->held.items[stream->held.count - 1] : NULL;

    /* Inlined functions come first, with the address of the function that holds them. */
    if (last && last->address == frame->address && !stream->names.failed &&
        strcmp(stream->names.data + last->module, INLINED) == 0)
        stream->held.count--;
    if (stream->held.count == FRAME_LIMIT)
        return -E2BIG;
    held.function = hold_name(stream, frame->function ? frame->function : UNKNOWN);
    held.module = hold_name(stream, frame->module ? frame->module : UNKNOWN);
    return ARRAY_PUSH(stream->held, held) ? 0 : -ENOMEM;
}

static int end_sample(struct stream *stream)
{
    int rc = 0;

    if (!stream->is_open)
        return 0;
    stream->is_open = false;
    if (!stream->held.count)
        rc = hold_frame(stream, &(struct pmux_frame){0});
    if (rc < 0 || stream->names.failed || !ARRAY_RESERVE(stream->frames, stream->held.count))
        return -ENOMEM;
    for (size_t i = 0; i < stream->held.count; i++) {
        const struct held_frame *held = &stream->held.items[i];
        const char *names = stream->names.data;

        stream->frames.items[i] =
            (struct pmux_frame){.address = held->address,
                                .function = names + held->function,
                                .module = names + held->module,
                                .source = held->source == SIZE_MAX ? NULL : names + held->source};
    }
    return tally_add(&stream->tally, &stream->heading, stream->series, stream->frames.items,
                     stream->held.count);
}

static int begin_sample(struct stream *stream, const struct heading *heading)
{
    struct pmux_frame frame;
    int series = tally_find_series(&stream->tally, heading);

    if (series < 0)
        return series;
    stream->heading = *heading;
    stream->series = (size_t)series;
    stream->is_open = true;
    stream->has_times |= heading->has_time;
    stream->has_events |= heading->event[0] != '\0';
    stream->held.count = stream->names.length = 0;
    if (!stream->tally.series.items[series].is_tracepoint && frame_parse(heading->rest, &frame))
        return hold_frame(stream, &frame);
    return 0;
}

static int take_sideband(const struct stream *stream, const char *text)
{
    static const char lost[] = "PERF_RECORD_LOST lost ";
    struct pmux_record record = {
        .size = sizeof record, .kind = PMUX_RECORD_LOST, .name = "samples"};

    if (strncmp(text, lost, strlen(lost)) != 0)
        return 0;
    record.id = strtoull(text + strlen(lost), NULL, 10);
    return stream->tally.sink->record(stream->tally.sink, &record);
}

/* --header prints "# cpuid : GenuineIntel,6,143,8", or a MIDR in 16 digits. */
static void take_comment(struct stream *stream, char *text)
{
    static const char key[] = "# cpuid :";
    uint64_t midr, numbers[3];
    char *rest;

    if (stream->tally.cpu_id || strncmp(text, key, strlen(key)) != 0)
        return;
    text = strtok_r(trim(text + strlen(key)), ",", &rest);
    if (text && number_parse_u64(text, &midr) && midr <= UINT32_MAX) {
        snprintf(stream->cpu_id, sizeof stream->cpu_id, "0x%08x", (unsigned)midr);
    } else {
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            if (!text || !number_parse_u64(or_empty(strtok_r(NULL, ",", &rest)), &numbers[i]))
                return;
        snprintf(stream->cpu_id, sizeof stream->cpu_id, "%.24s-%u-%X-%X", text,
                 (unsigned)numbers[0], (unsigned)numbers[1], (unsigned)numbers[2]);
    }
    stream->tally.cpu_id = stream->cpu_id;
}

/* What stands above the first sample is a title or a prompt. */
static void take_stray(struct stream *stream)
{
    if (stream->tally.series.count && !stream->stray_count++)
        fail(&stream->first_stray, 0, "%s:%zu", stream->lines.input.path, stream->lines.number);
}

static int take_other(struct stream *stream, char *text)
{
    struct pmux_frame frame;

    if (stream->is_open && frame_parse(text, &frame))
        return hold_frame(stream, &frame);
    if (!stream->is_open || !stream->held.count || !is_source_line(text))
        take_stray(stream);
    else if (!strchr(text, '[') && strncmp(text, "??", 2) != 0)
        stream->held.items[stream->held.count - 1].source = hold_name(stream, text);
    return 0;
}

static int take_line(struct stream *stream, char *text, bool is_cut, struct pmux_error *error)
{
    char *start = text + strspn(text, " \t");
    struct pmux_frame frame;
    struct heading heading;
    enum heading_kind kind;
    int rc;

    if (text[0] == '\t' && stream->is_open && frame_parse(text, &frame))
        return hold_frame(stream, &frame);
    if (*start == '#')
        take_comment(stream, start);
    if (!*start || *start == '#')
        return 0;
    kind = heading_parse(text, stream->has_times, &heading);
    if (kind == HEADING_NONE)
        return take_other(stream, trim(start));
    /* The last line of a capture that was cut short may lack part of its period or its event. */
    if (is_cut && !heading.event[0] && (kind == HEADING_DAMAGED || stream->has_events)) {
        take_stray(stream);
        return 0;
    }
    if (kind == HEADING_DAMAGED)
        return lines_fail(&stream->lines, error,
                          "expected a period of up to 64 bits and an event, but found '%.60s'",
                          heading.rest + strspn(heading.rest, " \t"));
    if (kind == HEADING_SAMPLE && stream->needs_cpus && !heading.has_cpu)
        return lines_fail(&stream->lines, error,
                          "CPUs were chosen, but the sample names none; record with -a or "
                          "--sample-cpu, and print with -F +cpu");
    if ((rc = end_sample(stream)) < 0)
        return rc;
    return kind == HEADING_SIDEBAND ? take_sideband(stream, heading.rest)
                                    : begin_sample(stream, &heading);
}

static int explain(const struct stream *stream, int rc, struct pmux_error *error)
{
    if (rc == -E2BIG)
        return lines_fail(&stream->lines, error,
                          "past the limit of %d events, %d bytes in an event's name, %d frames in "
                          "a stack, or %d totals over events, CPUs and threads",
                          EVENT_LIMIT, NAME_LIMIT, FRAME_LIMIT, TOTAL_LIMIT);
    if (rc == -EOVERFLOW)
        return lines_fail(&stream->lines, error, "the periods add up to more than 64 bits hold");
    return rc == -ENOMEM ? fail_memory(error) : rc;
}

static int read_lines(struct stream *stream, bool goes_on, struct pmux_error *error)
{
    struct lines *lines = &stream->lines;
    struct buffer *joined = &stream->cut_line;
    uint64_t taken = 0;
    int rc;

    while ((rc = lines_next(lines, error)) > 0) {
        char *text = lines->text;
        bool is_cut;

        /* The reader makes up a line end where the file has none. */
        taken += (uint64_t)(lines->window + lines->start - text);
        is_cut = taken > lines->input.offset;
        if (joined->length || (is_cut && goes_on)) {
            buffer_puts(joined, text);
            if (joined->failed)
                return -ENOMEM;
            if (is_cut && goes_on)
                return 0;
            buffer_text(joined);
            text = joined->data;
            joined->length = 0;
        }
        if ((rc = take_line(stream, text, is_cut, error)) < 0)
            return rc;
    }
    return rc < 0 || goes_on ? rc : end_sample(stream);
}

int stream_read(struct stream *stream, const char *path, bool goes_on, struct pmux_error *error)
{
    int rc = lines_open(&stream->lines, path, error);

    if (rc == 0)
        rc = explain(stream, read_lines(stream, goes_on, error), error);
    lines_close(&stream->lines);
    return rc < 0 ? rc : 0;
}

int stream_finish(struct stream *stream, struct pmux_error *error)
{
    const struct pmux_sink *sink = stream->tally.sink;
    int rc = stream->tally.sample_count ? tally_finish(&stream->tally) : 0;

    if (rc >= 0 && stream->stray_count)
        rc = sink_note(sink, PMUX_LEVEL_WARNING,
                       "%s: skipped a line that is neither a whole sample nor a frame (%zu in all)",
                       stream->first_stray.message, stream->stray_count);
    if (rc >= 0 && stream->tally.lacks_periods)
        rc = sink_note(sink, PMUX_LEVEL_WARNING,
                       "the capture has no periods, so samples are counted in place of events; "
                       "print it with perf script -F +period");
    return rc == -ENOMEM ? fail_memory(error) : rc;
}

void stream_free(struct stream *stream)
{
    tally_free(&stream->tally);
    buffer_free(&stream->cut_line);
    buffer_free(&stream->names);
    free(stream->held.items);
    free(stream->frames.items);
}
