/* The source text around the page's lines, from the files as they are now. */
#include "plugins/writers/html/code.h"

#include "lib/support/escape.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { CONTEXT_LINES = 2, LINE_WIDTH = 240, FILE_BYTE_LIMIT = 64 << 20 };

struct wanted {
    int file; /* numbered from the one with the largest line */
    unsigned long line;
};

struct excerpts {
    struct map paths;
    ARRAY_OF(struct wanted) wanted;
};

static int by_file_and_line(const void *left, const void *right)
{
    const struct wanted *a = left, *b = right;

    return a->file != b->file ? a->file - b->file : (a->line > b->line) - (a->line < b->line);
}

static bool gather(const struct code *code, size_t line_count, struct excerpts *excerpts)
{
    for (size_t i = 0; i < line_count; i++) {
        const struct stack_frame *place =
            code->places.items[code->subtotals[SUBTOTAL_LINE].all.items[i].key.other];
        const char *colon = strrchr(place->source, ':');
        int file;

        if (!colon || !*place->path)
            continue;
        if ((file = map_add_text(&excerpts->paths, place->path)) < 0 ||
            !ARRAY_PUSH(excerpts->wanted, (struct wanted){file, strtoul(colon + 1, NULL, 10)}))
            return false;
    }
    if (excerpts->wanted.count)
        qsort(excerpts->wanted.items, excerpts->wanted.count, sizeof *excerpts->wanted.items,
              by_file_and_line);
    return true;
}

static void write_line(char *text, size_t length, unsigned long number, struct buffer *out)
{
    if (length > LINE_WIDTH)
        for (length = LINE_WIDTH; length && (text[length] & 0xc0) == 0x80;)
            length--;
    text[length] = '\0';
    data_add_u64(out, ",[", number);
    buffer_putc(out, ',');
    escape_json(out, text);
    buffer_putc(out, ']');
}

static void write_lines(struct buffer *file, const struct wanted *next, const struct wanted *end,
                        size_t limit, struct buffer *out)
{
    char *at = file->data, *last = at + file->length;

    for (unsigned long number = 1; at < last && next < end && out->length < limit; number++) {
        char *line_end = memchr(at, '\n', (size_t)(last - at));
        size_t length = (size_t)((line_end ? line_end : last) - at);

        if (number + CONTEXT_LINES >= next->line)
            write_line(at, length, number, out);
        while (next < end && number >= next->line + CONTEXT_LINES)
            next++;
        at += length + 1;
    }
}

/* A file is its path, why it has no text, when it was changed, and its numbered lines. A profile
 * can name any path, so nothing but a plain file is opened. */
static void write_file(const char *path, const struct wanted *first, const struct wanted *end,
                       size_t limit, struct texts *texts, struct buffer *out)
{
    struct buffer file = {0};
    struct pmux_error error;
    struct stat status = {0};
    int rc;

    if (stat(path, &status) < 0)
        rc = fail_errno(&error, "cannot read %s", path);
    else if (!S_ISREG(status.st_mode))
        rc = fail(&error, -EINVAL, "%s is not a plain file", path);
    else if (out->length >= limit)
        rc = fail(&error, -E2BIG, "the page has no room for more");
    else
        rc = buffer_read_file(&file, path, FILE_BYTE_LIMIT, &error);
    data_add_text(out, "[", texts, path);
    data_add_text(out, ",", texts, rc < 0 ? error.message : NULL);
    data_add_number(out, ",", (double)status.st_mtime);
    if (rc >= 0 && file.length && buffer_room(&file, 0))
        write_lines(&file, first, end, limit, out);
    buffer_putc(out, ']');
    out->failed |= rc == -ENOMEM || file.failed;
    buffer_free(&file);
}

void code_write_sources(const struct code *code, size_t line_count, struct texts *texts,
                        struct buffer *out)
{
    struct excerpts excerpts = {0};
    size_t limit = out->length + SOURCE_BYTE_LIMIT;

    out->failed |= !gather(code, line_count, &excerpts);
    buffer_puts(out, ",\"sources\":[");
    for (size_t first = 0, end = 0; first < excerpts.wanted.count && !out->failed; first = end) {
        const struct wanted *wanted = excerpts.wanted.items;

        while (end < excerpts.wanted.count && wanted[end].file == wanted[first].file)
            end++;
        buffer_puts(out, first ? "," : "");
        write_file(excerpts.paths.entries.items[wanted[first].file].key, wanted + first,
                   wanted + end, limit, texts, out);
    }
    buffer_putc(out, ']');
    map_free(&excerpts.paths);
    free(excerpts.wanted.items);
}
