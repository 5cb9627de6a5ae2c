#include "plugins/importers/rocprof_json/scanner.h"

#include <stdio.h>
#include <string.h>

int scanner_open(struct scanner *scanner, const char *path, struct pmux_error *error)
{
    scanner->error = error;
    scanner->line = 1;
    scanner->value = (struct buffer){0};
    scanner->at = scanner->end = scanner->window;
    return input_open(&scanner->input, path, error);
}

void scanner_close(struct scanner *scanner)
{
    input_close(&scanner->input);
    buffer_free(&scanner->value);
}

int scanner_fail(const struct scanner *scanner, const char *message)
{
    return fail(scanner->error, -EINVAL, "%s:%zu: %s", scanner->input.path, scanner->line, message);
}

static int fill(struct scanner *scanner)
{
    if (scanner->at < scanner->end)
        return 0;

    ssize_t count =
        input_read(&scanner->input, scanner->window, sizeof scanner->window, scanner->error);
    if (count <= 0)
        return count < 0 ? (int)count : scanner_fail(scanner, "the file ends inside a JSON value");
    scanner->at = scanner->window;
    scanner->end = scanner->window + count;
    return 0;
}

/* The next character that is no blank, or a negative errno. */
static int peek(struct scanner *scanner)
{
    for (int rc;; scanner->at++) {
        if ((rc = fill(scanner)) < 0)
            return rc;
        if (!*scanner->at || !strchr(" \t\r\n", *scanner->at))
            return (unsigned char)*scanner->at;
        scanner->line += *scanner->at == '\n';
    }
}

struct extent {
    size_t depth;
    bool quoted, escaped;
};

/* Steps through the window. True at the separator or bracket that follows the value. */
static bool find_end(struct scanner *scanner, struct extent *extent)
{
    struct extent state = *extent;
    const char *at = scanner->at;

    for (; at < scanner->end; at++) {
        if (state.quoted) {
            state.quoted = state.escaped || *at != '"';
            state.escaped = !state.escaped && *at == '\\';
        } else if (*at == '"') {
            state.quoted = true;
        } else if (*at == '{' || *at == '[') {
            state.depth++;
        } else if (*at == '}' || *at == ']') {
            if (!state.depth--)
                break;
        } else if (*at == '\n') {
            scanner->line++;
        } else if (!state.depth && (*at == ',' || *at == ':')) {
            break;
        }
    }
    scanner->at = at;
    *extent = state;
    return at < scanner->end;
}

static int take(struct scanner *scanner, bool keep)
{
    struct extent extent = {0};

    scanner->value.length = 0;
    for (bool done = false; !done;) {
        int rc = fill(scanner);
        const char *start = scanner->at;

        if (rc < 0)
            return rc;
        done = find_end(scanner, &extent);
        if (keep)
            buffer_add(&scanner->value, start, (size_t)(scanner->at - start));
        if (scanner->value.length > RECORD_SIZE_LIMIT)
            return scanner_fail(scanner, "a record is over 64 MiB");
    }
    return scanner->value.failed ? fail_memory(scanner->error) : 0;
}

int scanner_skip(struct scanner *scanner)
{
    return take(scanner, false);
}

int scanner_load(struct scanner *scanner, size_t flags, json_t **value)
{
    size_t first = scanner->line;
    json_error_t problem;
    int rc = take(scanner, true);

    if (rc < 0)
        return rc;
    *value = json_loadb(buffer_text(&scanner->value), scanner->value.length,
                        flags | JSON_DECODE_ANY, &problem);
    if (*value)
        return 0;
    scanner->line = first + (size_t)(problem.line > 1 ? problem.line - 1 : 0);
    return scanner_fail(scanner, problem.text);
}

static int visit_member(struct scanner *scanner, member_visitor *visit, void *context)
{
    json_t *key;
    int rc = scanner_load(scanner, 0, &key);

    if (rc < 0)
        return rc;
    if (json_is_string(key) && *scanner->at++ == ':')
        rc = visit(context, json_string_value(key));
    else
        rc = scanner_fail(scanner, "expected a key and a colon");
    json_decref(key);
    return rc;
}

int scanner_enter(struct scanner *scanner, member_visitor *visit, void *context)
{
    int opening = peek(scanner), closing = opening == '{' ? '}' : ']', next;

    if (opening != '{' && opening != '[')
        return opening < 0 ? opening : scanner_fail(scanner, "expected an object or an array");
    scanner->at++;
    for (bool first = true; (next = peek(scanner)) != closing; first = false) {
        if (next < 0)
            return next;
        if (!first && *scanner->at++ != ',')
            return scanner_fail(scanner, "expected a comma");

        int rc = opening == '{' ? visit_member(scanner, visit, context) : visit(context, NULL);
        if (rc < 0)
            return rc;
    }
    scanner->at++;
    return 0;
}
