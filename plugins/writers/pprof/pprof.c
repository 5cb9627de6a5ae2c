/* Samples and waits as pprof's gzipped protocol buffer, with a type of value for each event. */
#include "lib/plugin/entry.h"
#include "lib/stacks/writer.h"
#include "lib/support/escape.h"
#include "lib/support/number.h"

#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

/* The numbers of the fields, in each message of profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_DURATION = 10,
    PROFILE_DEFAULT_TYPE = 14
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINED = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

struct profile {
    const struct stack_tree *tree;
    struct map strings, mappings, functions, locations;
    struct buffer out;
    struct buffer lines, locations_of_sample; /* of the location and the sample in hand */
};

static void put_varint(struct buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_putc(out, (char)(value | 0x80));
    buffer_putc(out, (char)value);
}

static void put_number(struct buffer *out, unsigned field, uint64_t value)
{
    put_varint(out, field << 3);
    put_varint(out, value);
}

static void put_bytes(struct buffer *out, unsigned field, const void *data, size_t length)
{
    put_varint(out, field << 3 | 2);
    put_varint(out, length);
    buffer_add(out, data, length);
}

/* Frees the message. */
static void put_message(struct buffer *out, unsigned field, struct buffer *message)
{
    put_bytes(out, field, buffer_text(message), message->length);
    out->failed |= message->failed;
    buffer_free(message);
}

/* Numbers the key from 1, and says whether it is new. */
static uint64_t number_of(struct profile *profile, struct map *map, const void *key, size_t length,
                          bool *is_new)
{
    size_t known = map->entries.count;
    int index = map_add(map, key, length);

    profile->out.failed |= index < 0;
    *is_new = map->entries.count > known;
    return index < 0 ? 0 : (uint64_t)index + 1;
}

/* pprof prints these to terminals, and other readers insist on UTF-8. */
static uint64_t string_of(struct profile *profile, const char *text, size_t length)
{
    bool is_new;
    uint64_t number = number_of(profile, &profile->strings, text, length, &is_new);
    struct buffer plain = {0};

    if (is_new) {
        escape_terminal(&plain, profile->strings.entries.items[number - 1].key);
        put_message(&profile->out, PROFILE_STRING, &plain);
    }
    return number - 1;
}

static uint64_t text_of(struct profile *profile, const char *text)
{
    return string_of(profile, text, strlen(text));
}

static uint64_t mapping_of(struct profile *profile, const char *module)
{
    struct buffer message = {0};
    bool is_new = false;
    uint64_t id =
        *module ? number_of(profile, &profile->mappings, module, strlen(module), &is_new) : 0;

    if (!is_new)
        return id;
    put_number(&message, MAPPING_ID, id);
    put_number(&message, MAPPING_FILE, text_of(profile, module));
    /* So that pprof does not look for the file's symbols. */
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINED; field++)
        put_number(&message, field, true);
    put_message(&profile->out, PROFILE_MAPPING, &message);
    return id;
}

static uint64_t function_of(struct profile *profile, uint64_t name, uint64_t file)
{
    struct buffer message = {0};
    bool is_new;
    uint64_t id =
        number_of(profile, &profile->functions, (uint64_t[]){name, file}, 2 * sizeof name, &is_new);

    if (is_new) {
        put_number(&message, FUNCTION_ID, id);
        put_number(&message, FUNCTION_NAME, name);
        put_number(&message, FUNCTION_FILE, file);
        put_message(&profile->out, PROFILE_FUNCTION, &message);
    }
    return id;
}

static void add_line(struct profile *profile, const struct stack_frame *frame)
{
    const char *colon = strrchr(frame->source, ':');
    size_t length = colon ? (size_t)(colon - frame->source) : strlen(frame->source);
    uint64_t file = *frame->path ? text_of(profile, frame->path)
                                 : string_of(profile, frame->source, length),
             line;
    struct buffer message = {0};

    put_number(&message, LINE_FUNCTION,
               function_of(profile, text_of(profile, frame->function), file));
    if (colon && number_parse_u64(colon + 1, &line))
        put_number(&message, LINE_NUMBER, line);
    put_message(&profile->lines, LOCATION_LINE, &message);
}

/* A location is the lines of a function and of those that are inlined there. */
static void end_location(struct profile *profile, const char *module)
{
    struct buffer *lines = &profile->lines, message = {0};
    bool is_new;
    uint64_t id;

    put_number(lines, LOCATION_MAPPING, mapping_of(profile, module));
    id = number_of(profile, &profile->locations, buffer_text(lines), lines->length, &is_new);
    if (is_new) {
        put_number(&message, LOCATION_ID, id);
        buffer_add(&message, buffer_text(lines), lines->length);
        put_message(&profile->out, PROFILE_LOCATION, &message);
    }
    put_varint(&profile->locations_of_sample, id);
    lines->length = 0;
}

/* Its values are the number of samples or waits, and then one for each event. */
static void add_sample(struct profile *profile, int leaf)
{
    const struct stack_tree *tree = profile->tree;
    struct buffer message = {0}, values = {0};
    int node = leaf;

    for (int parent; (parent = tree->nodes.items[node].parent) != NO_NODE; node = parent) {
        const struct stack_frame *frame = stack_tree_frame(tree, node);

        add_line(profile, frame);
        if (!frame->is_inlined || tree->nodes.items[parent].parent == NO_NODE)
            end_location(profile, frame->module);
    }
    put_varint(&values, tree->nodes.items[leaf].count);
    FOR_EACH (root, tree->roots)
        put_varint(&values, *root == node ? tree->nodes.items[leaf].self : 0);
    put_message(&message, SAMPLE_LOCATIONS, &profile->locations_of_sample);
    put_message(&message, SAMPLE_VALUES, &values);
    put_message(&profile->out, PROFILE_SAMPLE, &message);
}

static void add_type(struct profile *profile, const char *name, const char *unit)
{
    struct buffer message = {0};

    put_number(&message, TYPE_NAME, text_of(profile, name));
    put_number(&message, TYPE_UNIT, text_of(profile, unit));
    put_message(&profile->out, PROFILE_SAMPLE_TYPE, &message);
}

/* The first event, or a time that is larger than it: a program that mostly waits should not open on
 * its few samples. */
static const char *default_event(const struct stack_tree *tree)
{
    int best = tree->roots.items[0];

    FOR_EACH (root, tree->roots)
        if (stack_event_is_time(stack_tree_frame(tree, best)->function) &&
            stack_event_is_time(stack_tree_frame(tree, *root)->function) &&
            tree->nodes.items[*root].total > tree->nodes.items[best].total)
            best = *root;
    return stack_tree_frame(tree, best)->function;
}

static void fill(struct profile *profile, const struct pmux_report *report)
{
    const struct stack_tree *tree = profile->tree;
    uint64_t elapsed_ns;

    text_of(profile, ""); /* must be the first string */
    add_type(profile, "samples", "count");
    FOR_EACH (root, tree->roots) {
        const char *event = stack_tree_frame(tree, *root)->function;

        add_type(profile, event, stack_event_is_time(event) ? "nanoseconds" : "count");
    }
    put_number(&profile->out, PROFILE_DEFAULT_TYPE, text_of(profile, default_event(tree)));
    for (size_t i = 0; i < report->fact_count; i++)
        if (strcmp(report->facts[i].key, "elapsed_ns") == 0 &&
            number_parse_u64(report->facts[i].value, &elapsed_ns))
            put_number(&profile->out, PROFILE_DURATION, elapsed_ns);
    for (int node = 0; node < (int)tree->nodes.count && !profile->out.failed; node++)
        if (tree->nodes.items[node].count)
            add_sample(profile, node);
}

static int write_gzipped(const struct buffer *data, FILE *stream, struct pmux_error *error)
{
    int descriptor = dup(fileno(stream));
    gzFile file = descriptor < 0 ? NULL : gzdopen(descriptor, "wb");
    bool complete = file && gzfwrite(data->data, data->length, 1, file) == 1;

    if (file)
        complete &= gzclose(file) == Z_OK;
    else if (descriptor >= 0)
        close(descriptor);
    return complete ? 0 : fail_errno(error, "cannot write the profile for pprof");
}

static int finish(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    const struct stack_writer *writer = self;
    struct profile profile = {.tree = &writer->tree};
    int rc = stack_tree_require(profile.tree, error);

    if (rc < 0)
        return rc;
    fill(&profile, report);
    rc = profile.out.failed || profile.lines.failed
             ? fail_memory(error)
             : write_gzipped(&profile.out, writer->stream, error);
    map_free(&profile.strings);
    map_free(&profile.mappings);
    map_free(&profile.functions);
    map_free(&profile.locations);
    buffer_free(&profile.out);
    buffer_free(&profile.lines);
    return rc;
}

static int open_pprof(const struct pmux_host *host, const struct pmux_output *output, void **self,
                      struct pmux_error *error)
{
    int rc;

    if (isatty(fileno(output->stream)))
        return fail(error, -EINVAL, "pprof's format is not for a terminal; give -o FILE.pprof");
    if ((rc = stack_writer_open(host, output, self, error)) == 0)
        ((struct stack_writer *)*self)->tree.with_lines = true;
    return rc;
}

DEFINE_WRITER("pprof", "A profile for pprof", .open = open_pprof, .finish = finish,
              STACK_WRITER_CALLS)
