#include "plugins/importers/perf_script/stream.h"

#include "lib/formats/perf_label.h"
#include "lib/support/name.h"
#include "lib/support/number.h"
#include "plugins/importers/perf_script/word.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    enum pmux_level level;
    const char *text;
} causes[CAUSE_COUNT] = {
    [FOREIGN] = {PMUX_LEVEL_INFO, "skipped a line that holds no sample"},
    [STRAY] = {PMUX_LEVEL_WARNING, "skipped a line that is neither a whole sample nor a frame"},
    [OTHER_FIELDS] = {PMUX_LEVEL_WARNING,
                      "this line has other fields than those above it, and may be damaged"},
    [AFTER_GAP] = {PMUX_LEVEL_WARNING,
                   "this frame follows an empty line, and is taken for part of the stack above"},
    [AMBIGUOUS] = {PMUX_LEVEL_INFO,
                   "the number before the event may be a thread's id or a period, and was told by "
                   "its spacing; --option " LAST_NUMBER_OPTION "=tid or =period settles it"},
};

enum field { HAS_TIME = 1, HAS_EVENT = 2, HAS_THREAD = 4, HAS_PID = 8, HAS_CPU = 16, HAS_ANY = 32 };

static int enter(struct stream *stream, enum cause cause)
{
    return ledger_add(&stream->ledgers[cause], &stream->lines);
}

static size_t hold_name(struct stream *stream, const char *name)
{
    size_t offset = stream->names.length;

    if (!name)
        return SIZE_MAX;
    buffer_add(&stream->names, name, strlen(name) + 1);
    return offset;
}

static int hold_frame(struct stream *stream, const struct pmux_frame *frame)
{
    struct held_frame held = {.address = frame->address,
                              .source = SIZE_MAX,
                              .line = stream->lines.number,
                              .is_inlined = frame->module && *frame->module == *INLINED &&
                                            !strcmp(frame->module, INLINED)};

    if (stream->held.count == FRAME_LIMIT)
        return -E2BIG;
    held.function = hold_name(stream, frame->function);
    held.module = hold_name(stream, held.is_inlined ? NULL : frame->module);
    return ARRAY_PUSH(stream->held, held) ? 0 : -ENOMEM;
}

static const char *held_name(const struct stream *stream, size_t offset, const char *absent)
{
    return offset == SIZE_MAX ? absent : stream->names.data + offset;
}

/* Whether perf prints modules is its choice for a whole file. */
static void check_module(struct stream *stream, const struct held_frame *held)
{
    unsigned with_module = 1u + (held->module != SIZE_MAX);

    if (held->is_inlined || held->function == SIZE_MAX)
        return;
    if (!stream->with_module)
        stream->with_module = with_module;
    if (stream->with_module != with_module)
        ledger_add_number(&stream->ledgers[OTHER_FIELDS], stream->lines.input.path, held->line);
}

/* An inlined function has the address and the module of the one that holds it, which follows. */
static void make_frames(struct stream *stream)
{
    struct pmux_frame *frames = stream->frames.items;
    size_t count = stream->held.count;

    for (size_t i = 0; i < count; i++)
        check_module(stream, &stream->held.items[i]);
    for (size_t i = count; i--;) {
        const struct held_frame *held = &stream->held.items[i];

        frames[i] = (struct pmux_frame){.address = held->address,
                                        .function = held_name(stream, held->function, PMUX_UNKNOWN),
                                        .module = held_name(stream, held->module, PMUX_UNKNOWN),
                                        .source = held_name(stream, held->source, NULL)};
        if (held->is_inlined && i + 1 < count && frames[i + 1].address == held->address) {
            frames[i].flags = PMUX_FRAME_INLINED;
            frames[i].module = frames[i + 1].module;
        }
    }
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
    make_frames(stream);
    stream->heading.comm.text = stream->names.data;
    return tally_add(&stream->tally, &stream->heading, stream->series, stream->frames.items,
                     stream->held.count);
}

/* A damaged field can look like part of a command's name. Of these, only the CPU varies by event.
 */
static void check_fields(struct stream *stream, const struct heading *heading,
                         struct tally_series *series)
{
    unsigned common = HAS_ANY | heading->has_time * HAS_TIME | !!heading->event[0] * HAS_EVENT |
                      heading->has_thread * HAS_THREAD | heading->has_pid * HAS_PID;
    unsigned own = HAS_ANY | heading->has_cpu * HAS_CPU;

    if (!stream->fields)
        stream->fields = common;
    if (!series->fields)
        series->fields = own;
    if (stream->fields != common || series->fields != own)
        enter(stream, OTHER_FIELDS);
}

static int begin_sample(struct stream *stream, const struct heading *heading)
{
    int series = tally_find_series(&stream->tally, heading);
    struct pmux_frame frame;

    if (series < 0)
        return series;
    check_fields(stream, heading, &stream->tally.series.items[series]);
    if (heading->is_ambiguous && !stream->ledgers[AMBIGUOUS].range_count)
        enter(stream, AMBIGUOUS);
    if (heading->has_time)
        stream->rules.layout = LAYOUT_TIME;
    stream->heading = *heading;
    stream->series = (size_t)series;
    stream->is_open = true;
    stream->has_own_frame = stream->is_double_spaced = false;
    stream->held.count = stream->names.length = 0;
    if (heading->comm.length)
        buffer_add(&stream->names, heading->comm.text, heading->comm.length);
    if (stream->tally.series.items[series].is_tracepoint || !heading->rest)
        return 0;

    const char *rest = skip_blanks(heading->rest);
    enum frame_kind kind = *rest ? frame_parse(heading->rest, &frame) : FRAME_NONE;
    if (kind == FRAME_DAMAGED || (kind == FRAME_NONE && *rest && !is_other_field(rest)))
        enter(stream, OTHER_FIELDS);
    stream->has_own_frame = kind != FRAME_NONE;
    return kind == FRAME_NONE ? 0 : hold_frame(stream, &frame);
}

static int take_sideband(const struct stream *stream, const char *text)
{
    static const char lost[] = "PERF_RECORD_LOST lost ";
    struct pmux_record record = {
        .size = sizeof record, .kind = PMUX_RECORD_LOST, .name = PMUX_LOST_SAMPLES};

    if (strncmp(text, lost, strlen(lost)) != 0)
        return 0;
    record.id = strtoull(text + strlen(lost), NULL, 10);
    return stream->tally.sink->record(stream->tally.sink, &record);
}

/* --header prints "# cpuid : GenuineIntel,6,143,8", or a MIDR in 16 digits. */
static void take_comment(struct stream *stream, char *text)
{
    static const char key[] = "# cpuid :";

    if (!stream->tally.cpu_id && strncmp(text, key, strlen(key)) == 0 &&
        perf_cpu_id(trim(text + strlen(key)), stream->cpu_id))
        stream->tally.cpu_id = stream->cpu_id;
}

/* What stands above the first sample is a title or a prompt. Later, the line may have been a
 * heading, so the frames below it belong to no sample above. */
static int take_stray(struct stream *stream)
{
    enter(stream, stream->tally.series.count ? STRAY : FOREIGN);
    return end_sample(stream);
}

static int take_frame(struct stream *stream, char *text, bool is_after_gap)
{
    struct pmux_frame frame;
    enum frame_kind kind;
    int rc;

    /* With no field but those of frames, only empty lines part the stacks. */
    if (stream->rules.layout == LAYOUT_ANY && stream->fields <= HAS_ANY &&
        (!stream->is_open || (is_after_gap && stream->held.count)) &&
        ((rc = end_sample(stream)) < 0 ||
         (rc = begin_sample(stream, &(struct heading){.event = ""})) < 0))
        return rc;
    if (!stream->is_open)
        return enter(stream, STRAY);
    if ((kind = frame_parse(text, &frame)) == FRAME_NONE)
        return take_stray(stream);
    if (kind == FRAME_DAMAGED)
        enter(stream, OTHER_FIELDS);
    /* Above a stack, what the heading ends with is the field `addr`. */
    if (stream->has_own_frame)
        stream->held.count = 0;
    stream->has_own_frame = false;
    if (!stream->held.count)
        stream->is_double_spaced = is_after_gap;
    else if (is_after_gap && !stream->is_double_spaced)
        enter(stream, AFTER_GAP);
    return hold_frame(stream, &frame);
}

static int take_other(struct stream *stream, char *text, bool is_after_gap)
{
    struct held_frame *last =
        stream->is_open && stream->held.count ? &stream->held.items[stream->held.count - 1] : NULL;
    char *start = text + strspn(text, " \t");
    const char *source;
    bool is_inlined;

    if (stream->is_open && is_other_field(start))
        return 0;
    /* A command's name, such as "dd", can look like an address. */
    bool may_be_heading = start - text <= 2 && last &&
                          ((is_after_gap && !stream->is_double_spaced) || stream->has_own_frame);
    if (starts_with_address(text) && (!may_be_heading || *text == '\t'))
        return take_frame(stream, text, is_after_gap);
    if (!last || last->source != SIZE_MAX || !source_parse(trim(text), &source, &is_inlined))
        return take_stray(stream);
    last->source = hold_name(stream, source);
    last->is_inlined |= is_inlined;
    return 0;
}

static int take_line(struct stream *stream, char *text, size_t length, bool is_cut,
                     struct pmux_error *error)
{
    bool is_after_gap = stream->is_after_gap;
    struct heading heading;
    enum heading_kind kind;
    int rc;

    unwrap_cell(text, length);

    stream->is_after_gap = false;
    if (is_stack_line(text))
        return take_frame(stream, text, is_after_gap);
    if ((stream->is_after_gap = !*skip_blanks(text)))
        return 0;
    if (*text == '#' && (!text[1] || text[1] == ' ' || text[1] == '\t')) {
        take_comment(stream, text);
        return stream->tally.series.count ? enter(stream, FOREIGN) : 0;
    }
    kind = heading_parse(text, stream->rules, &heading);
    if (kind == HEADING_NONE)
        return take_other(stream, text, is_after_gap);
    /* The last line of a capture that was cut short may lack part of its period or its event. */
    if (is_cut && !heading.event[0] && (kind == HEADING_DAMAGED || stream->fields & HAS_EVENT))
        return take_stray(stream);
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
        size_t length = lines->length;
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
            length = joined->length;
            joined->length = 0;
        }
        if ((rc = take_line(stream, text, length, is_cut, error)) < 0)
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

    for (enum cause cause = 0; cause < CAUSE_COUNT && rc >= 0; cause++)
        rc = ledger_report(&stream->ledgers[cause], sink, causes[cause].level, causes[cause].text);
    if (rc >= 0 && tally_has_deltas(&stream->tally))
        rc = sink_note(sink, PMUX_LEVEL_WARNING,
                       "the times are those between samples, so there is no elapsed time, and a "
                       "timeline is wrong; print it without --deltatime");
    if (rc >= 0 && stream->tally.lacks_pids)
        rc = sink_note(sink, PMUX_LEVEL_INFO,
                       "the capture has one id for each sample, so each thread counts as a "
                       "process; print it with perf script -F +pid");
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
