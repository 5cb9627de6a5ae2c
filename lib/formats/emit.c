#include "lib/formats/emit.h"

#include "lib/support/array.h"
#include "lib/support/escape.h"
#include "lib/support/number.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
#define DIGITS "0123456789"

enum style { BLOCK, FLOW };

static bool present(const char *text)
{
    return text && *text;
}

static bool is_any(const char *text, const char *const *words)
{
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words;
}

static bool can_be_plain(const char *text, enum style style)
{
    static const char *const special[] = {"null", "true", "false", "yes", "no", "on", "off", NULL};

    if (!*text || !strchr(LETTERS DIGITS "(/", *text) || is_any(text, special))
        return false;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at > '~' || (style == FLOW && strchr(",[]{}?", *at)))
            return false;
        if ((*at == ':' && (!at[1] || at[1] == ' ')) || (*at == ' ' && (!at[1] || at[1] == '#')))
            return false;
    }
    return true;
}

/* Whether YAML refuses this character in a file, or takes it for the end of a line. */
static bool is_unprintable(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;

    return at[0] < ' ' || at[0] == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0) ||
           (at[0] == 0xe2 && at[1] == 0x80 && (at[2] & 0xfe) == 0xa8) ||
           (at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe);
}

static void put_scalar(struct buffer *out, const char *text, enum style style)
{
    if (can_be_plain(text, style)) {
        buffer_puts(out, text);
        return;
    }
    buffer_putc(out, '"');
    while (*text) {
        size_t length = utf8_length(text);

        if (*text == '"' || *text == '\\')
            buffer_putc(out, '\\');
        if (!length)
            buffer_puts(out, "\ufffd");
        else if (is_unprintable(text))
            buffer_puts(out, *text == '\n' ? "\\n" : " ");
        else
            buffer_add(out, text, length);
        text += length ? length : 1;
    }
    buffer_putc(out, '"');
}

static void put_list(struct buffer *out, const char *const *items)
{
    for (size_t i = 0; items[i]; i++) {
        buffer_puts(out, i ? ", " : "[");
        put_scalar(out, items[i], FLOW);
    }
    buffer_putc(out, ']');
}

/* `lead` is the indentation and the key. */
static void put_line(struct buffer *out, const char *lead, const char *value)
{
    if (!present(value))
        return;
    buffer_printf(out, "%s: ", lead);
    put_scalar(out, value, BLOCK);
    buffer_putc(out, '\n');
}

static void put_list_line(struct buffer *out, const char *lead, const char *const *items)
{
    if (!items || !items[0])
        return;
    buffer_printf(out, "%s: ", lead);
    put_list(out, items);
    buffer_putc(out, '\n');
}

static void put_member(struct buffer *out, const char *key, const char *value)
{
    if (!present(value))
        return;
    buffer_printf(out, ", %s: ", key);
    put_scalar(out, value, FLOW);
}

static void put_match(struct buffer *out, const struct emit_match *match)
{
    bool cpus = match->cpus && match->cpus[0];

    buffer_puts(out, cpus ? "match: {cpu: " : "match: {gpu: ");
    if (cpus || (match->gpus && match->gpus[0]))
        put_list(out, cpus ? match->cpus : match->gpus);
    else
        buffer_puts(out, "[]");
    put_member(out, "device", match->device);
    buffer_putc(out, '}');
}

void emit_key(struct emit_file *file, const char *key, const char *value)
{
    put_line(&file->sections[EMIT_HEAD], key, value);
}

void emit_match(struct emit_file *file, const struct emit_match *match)
{
    put_match(&file->sections[EMIT_HEAD], match);
    buffer_putc(&file->sections[EMIT_HEAD], '\n');
}

void emit_include(struct emit_file *file, const char *name, const struct emit_match *match,
                  bool lazy)
{
    struct buffer *out = &file->sections[EMIT_INCLUDES];

    buffer_puts(out, match || lazy ? "  - {file: " : "  - ");
    put_scalar(out, name, FLOW);
    if (match) {
        buffer_puts(out, ", ");
        put_match(out, match);
    }
    buffer_puts(out, lazy ? ", lazy: true}\n" : match ? "}\n" : "\n");
}

static struct buffer *start_entry(struct emit_file *file, enum emit_section section,
                                  const char *key)
{
    struct buffer *out = &file->sections[section];

    buffer_puts(out, "  ");
    put_scalar(out, key, FLOW);
    return out;
}

void emit_attribute(struct emit_file *file, const char *key, const char *value)
{
    if (present(value))
        put_line(start_entry(file, EMIT_ATTRIBUTES, key), "", value);
}

void emit_constant(struct emit_file *file, const char *name, const char *value, bool estimated,
                   const char *description)
{
    if (!present(value))
        return;

    struct buffer *out = start_entry(file, EMIT_CONSTANTS, name);
    if (!estimated && !present(description)) {
        put_line(out, "", value);
        return;
    }
    buffer_puts(out, ": {value: ");
    put_scalar(out, value, FLOW);
    buffer_puts(out, estimated ? ", estimated: true" : "");
    put_member(out, "description", description);
    buffer_puts(out, "}\n");
}

void emit_open_constant(struct emit_file *file, const char *name)
{
    buffer_puts(start_entry(file, EMIT_CONSTANTS, name), ": null\n");
}

void emit_tree(struct emit_file *file, const char *name, const char *title, bool partition)
{
    struct buffer *out = &file->sections[EMIT_TREES];

    buffer_puts(out, "  - {name: ");
    put_scalar(out, name, FLOW);
    put_member(out, "title", title);
    buffer_puts(out, partition ? ", partition: true}\n" : "}\n");
}

static void put_attributes(struct buffer *out, const struct pmux_pair *pairs, size_t count)
{
    size_t written = 0;

    for (size_t i = 0; i < count; i++) {
        if (!present(pairs[i].value))
            continue;
        buffer_puts(out, written++ ? ", " : "    attributes: {");
        put_scalar(out, pairs[i].key, FLOW);
        buffer_puts(out, ": ");
        put_scalar(out, pairs[i].value, FLOW);
    }
    buffer_puts(out, written ? "}\n" : "");
}

void emit_event(struct emit_file *file, const struct emit_event *event)
{
    struct buffer *out = &file->sections[EMIT_EVENTS];
    char scale[NUMBER_SIZE + 1] = "";

    if (event->scale != 0 && event->scale != 1 && isfinite(event->scale))
        number_print(scale, event->scale);
    put_line(out, "  - name", event->name);
    put_list_line(out, "    aliases", event->aliases);
    put_line(out, "    encoding", event->encoding);
    put_line(out, "    unit", event->unit);
    put_line(out, "    scale", scale);
    put_attributes(out, event->attributes, event->attribute_count);
    put_line(out, "    description", event->description);
}

void emit_metric(struct emit_file *file, const struct emit_metric *metric)
{
    struct buffer *out = &file->sections[EMIT_METRICS];

    put_line(out, "  - name", metric->name);
    put_list_line(out, "    aliases", metric->aliases);
    put_line(out, "    guid", metric->guid);
    put_line(out, "    tree", metric->tree);
    put_line(out, "    parent", metric->parent);
    put_line(out, "    expr", metric->expr);
    put_line(out, "    unavailable", metric->unavailable);
    put_line(out, "    unit", metric->unit);
    put_line(out, "    type", metric->type);
    put_line(out, "    threshold", metric->threshold);
    if (metric->minimum || metric->maximum)
        buffer_printf(out, "    range: [%s, %s]\n", metric->minimum ? metric->minimum : "null",
                      metric->maximum ? metric->maximum : "null");
    buffer_puts(out, metric->partition ? "    partition: true\n" : "");
    buffer_puts(out, metric->needs_smt_off ? "    needs_smt_off: true\n" : "");
    buffer_puts(out, metric->zero_on_division ? "    divide_by_zero: zero\n" : "");
    buffer_puts(out, metric->hidden ? "    hidden: true\n" : "");
    put_list_line(out, "    groups", metric->groups);
    put_list_line(out, "    sibling", metric->siblings);
    put_list_line(out, "    sample", metric->samples);
    put_line(out, "    domain", metric->domain);
    put_line(out, "    area", metric->area);
    put_line(out, "    usage", metric->usage);
    put_line(out, "    description", metric->description);
    put_line(out, "    advice", metric->advice);
}

static int make_folders(char *path, size_t existing, struct pmux_error *error)
{
    for (char *slash = path + existing; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, 0777) < 0 && errno != EEXIST)
            return fail_errno(error, "%s", path);
        *slash = '/';
    }
    return 0;
}

static int write_sections(struct emit_file *file, const char *path, struct pmux_error *error)
{
    static const char *const titles[EMIT_SECTION_COUNT] = {
        "", "include:\n", "attributes:\n", "constants:\n", "trees:\n", "events:\n", "metrics:\n"};
    FILE *stream = fopen(path, "wxe");
    bool failed = false;

    if (!stream)
        return fail_errno(error, "%s", path);
    for (size_t i = 0; i < EMIT_SECTION_COUNT; i++)
        if (file->sections[i].length)
            failed |= fprintf(stream, "%s%s", titles[i], buffer_text(&file->sections[i])) < 0;
    return fclose(stream) != 0 || failed ? fail_errno(error, "%s", path) : 0;
}

int emit_save(struct emit_file *file, const char *directory, const char *name,
              struct pmux_error *error)
{
    char path[PATH_MAX];
    int rc = 0;

    for (size_t i = 0; i < EMIT_SECTION_COUNT; i++)
        if (file->sections[i].failed)
            rc = fail_memory(error);
    if (rc == 0 && (snprintf(path, sizeof path, "%s/%s", directory, name) >= (int)sizeof path ||
                    strstr(path + strlen(directory), "/../")))
        rc = fail(error, -EINVAL, "\"%.200s\" cannot name a file of a catalog", name);
    if (rc == 0)
        rc = make_folders(path, strlen(directory), error);
    if (rc == 0)
        rc = write_sections(file, path, error);
    emit_free(file);
    return rc;
}

void emit_free(struct emit_file *file)
{
    for (size_t i = 0; i < EMIT_SECTION_COUNT; i++)
        buffer_free(&file->sections[i]);
    *file = (struct emit_file){0};
}

void emit_name(struct buffer *expression, const char *name)
{
    static const char *const reserved[] = {"if",    "else", "and",  "or",     "not", "true",
                                           "false", "none", "self", "parent", NULL};
    size_t length = strlen(name);
    bool bare = length && strchr(LETTERS, *name) && strspn(name, LETTERS DIGITS ".:") == length &&
                !strchr(".:", name[length - 1]) && !is_any(name, reserved);

    buffer_puts(expression, bare ? "" : "`");
    buffer_puts(expression, name);
    buffer_puts(expression, bare ? "" : "`");
}
