/* rocprofiler-sdk's counter_defs.yaml, in both its layouts: a file of metrics and a file of events
 * for each architecture. */
#include "lib/convert/database.h"
#include "lib/convert/sheet.h"
#include "lib/support/name.h"
#include "lib/support/yaml_tree.h"

#include <stdlib.h>

enum { DEPTH = 6, ARCHITECTURE_LIMIT = 256 };

struct definition {
    const char *name, *description, *architecture;
    const struct yaml_node *body;
};

struct reader {
    struct database *database;
    struct yaml_file file;
    ARRAY_OF(struct definition) definitions;
    struct map architectures;
};

/* ---- Formulas ---- */

struct chip {
    struct sheet sheet;
    struct map hardware;
};

static size_t measure(const char *text)
{
    return strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789");
}

static term name_term(void *context, const char *name)
{
    return term_name(&((struct chip *)context)->sheet.terms, name);
}

static bool is_hardware(const struct chip *chip, struct term_node node)
{
    return node.kind == TERM_NAME && map_find_text(&chip->hardware, node.text) >= 0;
}

/* Inside `reduce`, a hardware counter is all its instances. Elsewhere it is their sum, which is
 * what rocprofv3 writes. */
static term over_instances(struct chip *chip, term id)
{
    struct terms *terms = &chip->sheet.terms;
    struct term_node node = term_node(terms, id);

    if (is_hardware(chip, node))
        return term_verbatim(terms, "%s[*]", node.text);
    return node.kind < TERM_ADD
               ? id
               : term_binary(terms, node.kind, over_instances(chip, node.operands[0]),
                             over_instances(chip, node.operands[1]));
}

static term reduce(struct chip *chip, term operand, const char *how)
{
    struct terms *terms = &chip->sheet.terms;
    struct term_node node = term_node(terms, operand);
    const char *function = strcmp(how, "avr") == 0 ? "avg" : how;
    term reduced, given;

    if (!strstr(" sum min max avg ", function) || strlen(function) != 3)
        return term_fail(terms, "reduce knows no '%s'", how);
    if (node.kind == TERM_NAME && strcmp(how, "sum") == 0)
        return operand;
    reduced = term_call(terms, function, over_instances(chip, operand));
    if (!is_hardware(chip, node))
        return reduced;
    /* A sum does not give these, so a live run has rocprofv3 compute them. */
    given = term_verbatim(terms, "%s_%s", node.text, how);
    return term_select(terms, given, term_call(terms, "has", given), reduced);
}

static term call_term(void *context, const char *function, term arguments)
{
    struct chip *chip = context;
    struct terms *terms = &chip->sheet.terms;
    struct term_node list = term_node(terms, arguments);
    struct term_node first = term_node(terms, list.operands[0]);
    struct term_node mode = term_node(terms, list.operands[1]);

    if (list.kind != TERM_LIST || first.kind == TERM_LIST || mode.kind != TERM_NAME)
        return 0;
    if (strcmp(function, "reduce") == 0)
        return reduce(chip, list.operands[0], mode.text);
    if (strcmp(function, "accumulate") != 0 || first.kind != TERM_NAME)
        return 0;
    /* Accumulating is a mode of the hardware, and so a counter of its own. */
    return term_name(terms, arena_printf(&chip->sheet.arena, "%s%s", first.text,
                                         strcmp(mode.text, "HIGH_RES") == 0  ? "_ACCUM"
                                         : strcmp(mode.text, "LOW_RES") == 0 ? "_ACCUM_LOW"
                                                                             : ""));
}

/* ---- Writing ---- */

static void add_event(struct chip *chip, const struct definition *definition,
                      struct emit_file *events)
{
    size_t known = chip->hardware.entries.count;

    chip->sheet.arena.failed |= map_add_text(&chip->hardware, definition->name) < 0;
    if (chip->hardware.entries.count > known)
        emit_event(events,
                   &(struct emit_event){
                       .name = definition->name,
                       .description = definition->description,
                       .encoding = arena_printf(&chip->sheet.arena, "block=%s,event=%s",
                                                yaml_text(definition->body, "block"),
                                                or_empty(yaml_text(definition->body, "event")))});
}

static void add_metric(struct chip *chip, const struct definition *definition)
{
    struct dialect dialect = {chip, measure, name_term, call_term, NULL, 0};
    struct sheet_metric *metric = sheet_add(&chip->sheet, definition->name);

    if (!metric)
        return;
    metric->text.description = definition->description;
    metric->text.zero_on_division = true;
    sheet_formula(&chip->sheet, metric, &dialect, yaml_text(definition->body, "expression"));
}

static int convert_architecture(struct reader *reader, const char *architecture)
{
    struct database *database = reader->database;
    struct emit_match match = {.gpus = (const char *[]){architecture, NULL}};
    struct emit_file events = {0};
    struct chip chip = {0};
    int rc;

    FOR_EACH (definition, reader->definitions)
        if (definition->architecture == architecture && yaml_text(definition->body, "block"))
            add_event(&chip, definition, &events);
    FOR_EACH (definition, reader->definitions)
        if (definition->architecture == architecture && !yaml_text(definition->body, "block"))
            add_metric(&chip, definition);
    if ((rc = sheet_write(&chip.sheet, false, database->error)) == 0)
        rc = database_save_matched(database, &chip.sheet.file,
                                   arena_printf(&database->arena, "%s.yaml", architecture), &match,
                                   false);
    if (rc == 0)
        rc = database_save_matched(database, &events,
                                   arena_printf(&database->arena, "%s-events.yaml", architecture),
                                   &match, true);
    emit_free(&events);
    sheet_free(&chip.sheet);
    map_free(&chip.hardware);
    return rc;
}

/* ---- Reading ---- */

/* `list` is one architecture, or several with '/' between. */
static int add_definition(struct reader *reader, struct definition definition,
                          const struct yaml_node *list)
{
    struct pmux_error *error = reader->database->error;

    if (!definition.name || !list->text)
        return yaml_fail(error, &reader->file, list, 0, "a counter needs a name and architectures");
    for (const char *at = list->text; *at; at += *at == '/') {
        size_t length = measure(at);
        int index = length ? map_add(&reader->architectures, at, length) : ARCHITECTURE_LIMIT;

        if (index >= ARCHITECTURE_LIMIT)
            return yaml_fail(error, &reader->file, list, 0,
                             "expected up to %d architectures such as gfx942", ARCHITECTURE_LIMIT);
        if (index >= 0)
            definition.architecture = reader->architectures.entries.items[index].key;
        if (index < 0 || !ARRAY_PUSH(reader->definitions, definition))
            return fail_memory(error);
        at += length;
    }
    return 0;
}

static int read_counter(struct reader *reader, const struct yaml_node *counter)
{
    struct definition definition = {counter->key ? counter->key->text : yaml_text(counter, "name"),
                                    yaml_text(counter, "description"), NULL, NULL};
    int rc = 0;

    YAML_EACH (body, yaml_get(counter, "architectures")) {
        definition.body = body;
        rc = rc < 0 ? rc : add_definition(reader, definition, body->key ? body->key : body);
    }
    YAML_EACH (body, yaml_get(counter, "definitions"))
        YAML_EACH (architecture, yaml_get(body, "architectures")) {
            definition.body = body;
            rc = rc < 0 ? rc : add_definition(reader, definition, architecture);
        }
    return rc;
}

static int convert_file(struct database *database, const char *path)
{
    struct reader reader = {.database = database};
    int rc = yaml_tree_load(&reader.file, path, database->error);
    const struct yaml_node *listed =
        yaml_get(yaml_get(reader.file.root, "rocprofiler-sdk"), "counters");

    YAML_EACH (counter, listed ? listed : reader.file.root)
        rc = rc < 0 ? rc : read_counter(&reader, counter);
    FOR_EACH (architecture, reader.architectures.entries)
        rc = rc < 0 ? rc : convert_architecture(&reader, architecture->key);
    free(reader.definitions.items);
    map_free(&reader.architectures);
    arena_free(&reader.file.memory);
    return rc;
}

static bool has_counters(const char *path, const char *head)
{
    (void)path;
    return strstr(head, "architectures:");
}

static int find_files(struct file_list *list, const char *path, struct pmux_error *error)
{
    int rc =
        folder_find(list, path, is_folder(path) ? "counter_defs*.yaml" : "*.y*ml", DEPTH, error);

    file_list_filter(list, has_counters);
    return rc;
}

static int fill(struct database *database)
{
    struct file_list list = {0};
    int rc = find_files(&list, database->path, database->error);

    FOR_EACH (path, list.paths)
        if (rc >= 0 && (rc = database_claim(database, "counter_defs.yaml", *path)) > 0)
            rc = convert_file(database, *path);
    file_list_free(&list);
    return rc < 0 ? rc : 0;
}

DEFINE_DATABASE_CONVERTER("rocprofiler", "rocprofiler-sdk's counter_defs.yaml", find_files, fill)
