/* Imports the text of `perf script`, alone or as msprof's slices. */
#include "lib/plugin/entry.h"
#include "plugins/importers/perf_script/msprof.h"
#include "plugins/importers/perf_script/stream.h"

#include <pmux/plugin.h>
#include <stdlib.h>
#include <string.h>

enum { PROBE_SIZE = 256 << 10 };

/* The lines of a file's start that could be perf script's, and the strictest layout among them. */
struct evidence {
    enum layout layout;
    int score;
    size_t lines, fitting, frames;
};

static bool is_unindented_frame(char *text)
{
    return starts_with_address(text) && !strstr(text, ": ") &&
           (strstr(text, " (/") || strstr(text, " (["));
}

static void weigh_line(char *text, struct evidence *evidence)
{
    struct heading heading;
    int score = 0;

    evidence->lines++;
    if (is_stack_line(text) || is_unindented_frame(text)) {
        evidence->fitting++;
        evidence->frames++;
        return;
    }
    if (heading_parse(text, (struct heading_rules){0}, &heading) != HEADING_SAMPLE)
        return;

    enum layout layout = heading_layout(&heading);
    bool has_frame = starts_with_address(heading.rest);
    evidence->frames += has_frame;
    evidence->fitting += has_frame || heading.has_period || heading.has_thread || heading.has_cpu ||
                         heading.event[0];
    if (layout == LAYOUT_TIME)
        score = heading.event[0] && (heading.has_thread || heading.has_period) ? 85 : 25;
    else if (layout == LAYOUT_EVENT && (heading.has_period || heading.has_cpu))
        score = 25;
    evidence->score = score > evidence->score ? score : evidence->score;
    evidence->layout = layout > evidence->layout ? layout : evidence->layout;
}

/* Without times, it is the stacks, or the spacing of most lines, that tell. */
static struct evidence weigh_text(const char *path)
{
    char *head = malloc(PROBE_SIZE), *rest;
    struct evidence evidence = {.layout = head ? LAYOUT_ANY : LAYOUT_EVENT};

    if (!head)
        return evidence;
    input_head(path, head, PROBE_SIZE);
    for (char *text = strtok_r(head, "\r\n", &rest); text && evidence.score < 85;
         text = strtok_r(NULL, "\r\n", &rest))
        if (unwrap_cell(text, strlen(text)) && text[0] != '#')
            weigh_line(text, &evidence);
    free(head);
    if (evidence.score < 85 && evidence.fitting && 2 * evidence.fitting >= evidence.lines)
        evidence.score = evidence.frames ? 60 : evidence.score + 10;
    if (!evidence.fitting && evidence.layout == LAYOUT_ANY)
        evidence.layout = LAYOUT_EVENT;
    return evidence;
}

static int probe(const char *path)
{
    struct file_list slices = {0};
    struct pmux_error ignored;
    bool has_slices = msprof_find_slices(&slices, path, &ignored) == 0 && slices.paths.count;

    file_list_free(&slices);
    return has_slices ? 95 : weigh_text(path).score;
}

struct import {
    const struct pmux_sink *sink;
    struct file_list files;
    enum last_number last_number;
    bool needs_cpus;
    uint64_t sample_count;
    struct pmux_error *error;
};

static bool share_folder(const char *a, const char *b)
{
    size_t length = (size_t)(base_name(a) - a);

    return base_name(b) == b + length && strncmp(a, b, length) == 0;
}

/* The index past the last slice of the device whose slices begin at `first`. */
static size_t end_of_device(const struct file_list *files, size_t first)
{
    struct slice wanted, slice;
    size_t end = first + 1;

    if (!msprof_parse_name(files->paths.items[first], &wanted))
        return end;
    while (end < files->paths.count && msprof_parse_name(files->paths.items[end], &slice) &&
           slice.device == wanted.device &&
           share_folder(files->paths.items[first], files->paths.items[end]))
        end++;
    return end;
}

static int read_slices(struct import *import, struct stream *stream, size_t first, size_t end)
{
    const char *const *paths = import->files.paths.items;
    int rc = 0;

    for (size_t i = first; i < end && rc >= 0; i++) {
        struct slice slice = {0}, next = {0};
        bool has_next = i + 1 < end && msprof_parse_name(paths[i], &slice) &&
                        msprof_parse_name(paths[i + 1], &next);

        if (has_next && next.number == slice.number)
            return fail(import->error, -EINVAL, "%s and %s are the same slice; remove one",
                        paths[i], paths[i + 1]);
        rc = stream_read(stream, paths[i], has_next && next.number == slice.number + 1,
                         import->error);
        if (rc >= 0 && has_next && next.number != slice.number + 1)
            rc = sink_note(import->sink, PMUX_LEVEL_WARNING,
                           "slices are missing before %s, so the totals are too low", paths[i + 1]);
    }
    return rc;
}

static int read_device(struct import *import, size_t first, size_t end)
{
    const char *path = import->files.paths.items[first];
    struct stream stream = {.tally = {.sink = import->sink}, .needs_cpus = import->needs_cpus};
    struct slice slice;
    char suffix[24] = "";
    int rc = 0;

    stream.rules = (struct heading_rules){LAYOUT_EVENT, import->last_number};
    if (!msprof_parse_name(path, &slice)) {
        stream.rules.layout = weigh_text(path).layout == LAYOUT_ANY ? LAYOUT_ANY : LAYOUT_EVENT;
    } else {
        if (end - first < import->files.paths.count)
            snprintf(suffix, sizeof suffix, "%lu", slice.device);
        rc = msprof_describe(&stream.tally, path, slice.device, suffix, import->error);
    }
    snprintf(stream.tally.other_device, sizeof stream.tally.other_device, "cpu%s", suffix);
    if (rc >= 0)
        rc = read_slices(import, &stream, first, end);
    if (rc >= 0)
        rc = stream_finish(&stream, import->error);
    import->sample_count += stream.tally.sample_count;
    stream_free(&stream);
    return rc;
}

/* Two recordings of one device would add up to what never happened. */
static int check_one_recording(const struct file_list *files, struct pmux_error *error)
{
    struct map devices = {0};
    struct slice slice;
    int rc = 0;

    for (size_t i = 0; i < files->paths.count && rc >= 0; i = end_of_device(files, i)) {
        size_t known = devices.entries.count;

        if (!msprof_parse_name(files->paths.items[i], &slice))
            continue;
        if ((rc = map_add(&devices, &slice.device, sizeof slice.device)) < 0)
            rc = fail_memory(error);
        else if ((size_t)rc < known)
            rc =
                fail(error, -EINVAL, "%s is a second recording of device %lu; name one PROF folder",
                     files->paths.items[i], slice.device);
    }
    map_free(&devices);
    return rc;
}

static int choose_last_number(struct import *import, const char *choice)
{
    if (!choice)
        return 0;
    if (strcmp(choice, "tid") != 0 && strcmp(choice, "period") != 0)
        return fail(import->error, -EINVAL, LAST_NUMBER_OPTION " is tid or period, not '%.60s'",
                    choice);
    import->last_number = *choice == 't' ? LAST_NUMBER_TID : LAST_NUMBER_PERIOD;
    return 0;
}

static int read_capture(const struct pmux_host *host, const char *path,
                        const struct pmux_sink *sink, struct pmux_error *error)
{
    struct import import = {.sink = sink, .needs_cpus = host->option(host, "cpus"), .error = error};
    int rc = choose_last_number(&import, host->option(host, LAST_NUMBER_OPTION));

    if (rc < 0)
        return rc;
    if (is_folder(path))
        rc = msprof_find_slices(&import.files, path, error);
    else if (!ARRAY_PUSH(import.files.paths, path))
        rc = fail_memory(error);
    if (rc >= 0)
        rc = check_one_recording(&import.files, error);
    if (rc >= 0)
        rc = sink->fact(sink, "format", "perf script");
    for (size_t first = 0, end; first < import.files.paths.count && rc >= 0; first = end) {
        end = end_of_device(&import.files, first);
        rc = read_device(&import, first, end);
    }
    if (rc >= 0 && !import.sample_count)
        rc = fail(error, -EINVAL, "%s: no samples of perf script", path);
    file_list_free(&import.files);
    return rc < 0 ? rc : 0;
}

DEFINE_IMPORTER("perf_script", "perf script's text, and msprof's CPU samples", probe, read_capture)
