#include "lib/formats/lines.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW_SIZE = 128 << 10 };

int lines_open(struct lines *lines, const char *path, struct pmux_error *error)
{
    *lines = (struct lines){.window = malloc(WINDOW_SIZE + 1), .capacity = WINDOW_SIZE};

    int rc = lines->window ? input_open(&lines->input, path, error) : fail_memory(error);
    if (rc < 0)
        lines_close(lines);
    return rc;
}

/* Reads more behind the unfinished line. Returns how much, as input_read does. */
static ssize_t refill(struct lines *lines, struct pmux_error *error)
{
    lines->end -= lines->start;
    memmove(lines->window, lines->window + lines->start, lines->end);
    lines->start = 0;
    if (lines->end == lines->capacity) {
        if (lines->capacity >= LINE_LIMIT)
            return fail(error, -EFBIG, "%s:%zu: the line is longer than %d MiB", lines->input.path,
                        lines->number + 1, LINE_LIMIT >> 20);

        char *wider = realloc(lines->window, lines->capacity * 2 + 1);
        if (!wider)
            return fail_memory(error);
        lines->window = wider;
        lines->capacity *= 2;
    }

    char *fresh = lines->window + lines->end;
    ssize_t length = input_read(&lines->input, fresh, lines->capacity - lines->end, error);
    if (length <= 0)
        return length;

    const char *nul = memchr(fresh, '\0', (size_t)length);
    if (nul) {
        size_t number = lines->number + 1;

        for (const char *at = fresh; at < nul; at++)
            number += *at == '\n';
        return fail(error, -EINVAL, "%s:%zu: not text: there is a NUL byte", lines->input.path,
                    number);
    }
    if (!lines->number && !lines->end)
        lines->ends_in_cr = !memchr(fresh, '\n', (size_t)length);
    for (ssize_t i = 0; i < length && lines->ends_in_cr; i++)
        fresh[i] = fresh[i] == '\r' ? '\n' : fresh[i];
    lines->end += (size_t)length;
    return length;
}

int lines_next(struct lines *lines, struct pmux_error *error)
{
    char *end;

    while (!(end = memchr(lines->window + lines->start, '\n', lines->end - lines->start))) {
        ssize_t length = refill(lines, error);

        if (length < 0 || lines->end == 0)
            return (int)length;
        if (length == 0)
            lines->window[lines->end++] = '\n';
    }
    lines->text = lines->window + lines->start;
    lines->start = (size_t)(end + 1 - lines->window);
    while (end > lines->text && end[-1] == '\r')
        end--;
    *end = '\0';
    lines->length = (size_t)(end - lines->text);
    lines->number++;
    return 1;
}

int lines_fail(const struct lines *lines, struct pmux_error *error, const char *format, ...)
{
    char cause[sizeof error->message];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fail(error, -EINVAL, "%s:%zu: %s", lines->input.path, lines->number, cause);
}

void lines_close(struct lines *lines)
{
    input_close(&lines->input);
    free(lines->window);
    lines->window = NULL;
}

char *trim(char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;

    char *end = text + strlen(text);
    while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';
    return text;
}

size_t unwrap_cell(char *text, size_t length)
{
    size_t kept = 0;

    while (length &&
           (text[length - 1] == ',' || text[length - 1] == ';' || text[length - 1] == '\t'))
        text[--length] = '\0';
    if (length < 2 || text[0] != '"' || text[length - 1] != '"')
        return length;
    for (size_t i = 1; i < length - 1; i++)
        if (text[i] == '"' && text[++i] != '"')
            return length;
    for (size_t i = 1; i < length - 1; i++) {
        i += text[i] == '"';
        text[kept++] = text[i];
    }
    text[kept] = '\0';
    return kept;
}
