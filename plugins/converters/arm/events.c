/* Events, which a telemetry specification keeps by name and an event list in an array. */
#include "plugins/converters/arm/arm.h"

#include "lib/support/map.h"
#include "lib/support/name.h"

#include <stdio.h>
#include <string.h>

enum { CODE_COUNT = 1 << 16 };

struct table {
    const struct document *document;
    struct emit_file *file;
    struct map names;
    struct buffer description;
    bool has_code[CODE_COUNT + 1];
};

/* ARM-software's lists mark their bullets with "+//0". */
static const char *describe(struct buffer *out, const json_t *event)
{
    const char *text = json_text(event, "description"), *bullet;

    out->length = 0;
    text = or_empty(text ? text : json_text(event, "title"));
    for (; (bullet = strstr(text, "+//0")); text = bullet + strlen("+//0")) {
        buffer_add(out, text, (size_t)(bullet - text));
        buffer_putc(out, '-');
    }
    buffer_puts(out, text);
    return buffer_text(out);
}

/* 1 if the name is new. */
static int claim_name(struct table *table, const char *name)
{
    char folded[NAME_LIMIT + 1];
    size_t known = table->names.entries.count;
    int index = map_add(&table->names, folded, name_fold(folded, name));

    return index < 0 ? index : (size_t)index == known;
}

/* An event without a code is only a signal to the trace unit. One without a name, or with that of
 * an earlier event, goes by its code. */
static int add_event(struct table *table, const char *name, const json_t *event,
                     struct pmux_error *error)
{
    const json_t *given = json_object_get(event, "code");
    const char *aliases[] = {json_text(event, "trm_name"), NULL};
    char encoding[16];
    uint32_t code;
    int is_new;

    if (json_is_object(event) && (!given || json_is_null(given)))
        return 0;
    if (!arm_number(given, CODE_COUNT - 1, &code))
        return fail(error, -EINVAL, "%s: the code of event '%.100s' must be a number up to 0xffff",
                    table->document->path, or_empty(name));
    snprintf(encoding, sizeof encoding, "event=0x%x", code);
    is_new = name && *name ? claim_name(table, name) : 0;
    if (is_new == 0 && !table->has_code[code])
        is_new = claim_name(table, name = strchr(encoding, '=') + 1);
    table->has_code[code] = true;
    if (is_new > 0)
        emit_event(table->file, &(struct emit_event){
                                    .name = name,
                                    .aliases = aliases,
                                    .encoding = encoding,
                                    .description = describe(&table->description, event),
                                });
    return is_new < 0 || table->description.failed ? fail_memory(error) : 0;
}

static int add_events(struct table *table, struct pmux_error *error)
{
    json_t *events = json_object_get(table->document->root, "events"), *event;
    const char *name;
    size_t index;
    int rc;

    json_object_foreach (events, name, event)
        if ((rc = add_event(table, name, event, error)) < 0)
            return rc;
    json_array_foreach (events, index, event)
        if ((rc = add_event(table, json_text(event, "name"), event, error)) < 0)
            return rc;
    if (!table->names.entries.count)
        return fail(error, -ENODATA, "%s: no event has a code", table->document->path);
    return 0;
}

static int list_codes(const struct table *table, struct emit_file *core, struct pmux_error *error)
{
    struct buffer list = {0};
    int rc;

    for (unsigned code = 0; code < CODE_COUNT; code++) {
        if (!table->has_code[code])
            continue;
        if (code == 0 || !table->has_code[code - 1])
            buffer_printf(&list, "%s0x%x", list.length ? ", " : "", code);
        else if (!table->has_code[code + 1])
            buffer_printf(&list, "-0x%x", code);
    }
    emit_attribute(core, "implemented", buffer_text(&list));
    rc = list.failed ? fail_memory(error) : 0;
    buffer_free(&list);
    return rc;
}

int events_convert(const struct document *document, struct emit_file *core,
                   struct emit_file *events, struct pmux_error *error)
{
    struct table table = {.document = document, .file = events};
    int rc = add_events(&table, error);

    if (rc == 0 && document->part != EVERY_CORE)
        rc = list_codes(&table, core, error);
    map_free(&table.names);
    buffer_free(&table.description);
    return rc;
}
