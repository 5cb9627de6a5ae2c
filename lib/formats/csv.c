#include "lib/formats/csv.h"

#include "lib/formats/numeral.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <stdlib.h>
#include <string.h>

enum { PROBE_SIZE = 64 << 10 };

/* Unquotes in place the field whose opening quote is at `text`. Returns what follows its closing
 * quote, or NULL if there is none. */
static char *unquote(char *text, char *end, struct csv_field *field)
{
    while (++text < end && *text == ' ')
        continue;

    char *out = text;
    field->text = text;
    for (;;) {
        char *quote = memchr(text, '"', (size_t)(end - text));

        if (!quote)
            return NULL;
        if (out != text)
            memmove(out, text, (size_t)(quote - text));
        out += quote - text;
        if (quote[1] != '"') {
            field->length = (size_t)(out - field->text);
            return quote + 1;
        }
        *out++ = '"';
        text = quote + 2;
    }
}

/* Cuts a row into csv->fields, in place. Returns 0, -ENOMEM, -E2BIG, or -EINVAL for bad quotes. */
static int split(struct csv *csv, char *text, size_t length)
{
    char *end = text + length;
    const char separator = csv->separator;

    *end = separator;
    for (csv->fields.count = 0; text <= end; text++) {
        struct csv_field field;

        while (*text == ' ')
            text++;
        if (*text == '"') {
            if (!(text = unquote(text, end, &field)))
                return -EINVAL;
            while (*text == ' ')
                text++;
            if (*text != separator)
                return -EINVAL;
        } else {
            field.text = text;
            while (*text != separator)
                text++;
            field.length = (size_t)(text - field.text);
        }
        while (field.length && field.text[field.length - 1] == ' ')
            field.length--;
        field.text[field.length] = '\0';
        if (csv->fields.count == CSV_COLUMN_LIMIT)
            return -E2BIG;
        if (!ARRAY_PUSH(csv->fields, field))
            return -ENOMEM;
    }
    return 0;
}

static size_t count_named(struct csv *csv, const char *const *names)
{
    size_t found = 0;

    for (; *names; names++) {
        FOR_EACH (field, csv->fields) {
            if (name_equal(field->text, *names)) {
                found++;
                break;
            }
        }
    }
    return found;
}

/* Splits a copy of the line at each separator in turn, until `wanted` of the names are fields.
 * Returns 1 if they are, else 0 or -ENOMEM. */
static int try_header(struct csv *csv, const char *line, size_t length, const char *const *names,
                      size_t wanted)
{
    for (const char *separator = ",;\t"; *separator; separator++) {
        csv->separator = *separator;
        csv->joined.length = 0;
        buffer_add(&csv->joined, line, length);
        buffer_putc(&csv->joined, '\0');

        int rc = csv->joined.failed ? -ENOMEM : split(csv, csv->joined.data, length);
        if (rc == -ENOMEM)
            return rc;
        if (rc == 0 && count_named(csv, names) >= wanted)
            return 1;
    }
    return 0;
}

static int keep_header(struct csv *csv, struct pmux_error *error)
{
    while (csv->fields.items[csv->fields.count - 1].length == 0)
        csv->fields.count--;
    FOR_EACH (field, csv->fields)
        if (!ARRAY_PUSH(csv->header, arena_strdup(&csv->names, field->text)) || csv->names.failed)
            return fail_memory(error);
    csv->decimal = csv->separator == ',' ? '.' : '\0';
    return 0;
}

static bool carries_nothing(const char *line)
{
    line += strspn(line, " \t,;\"");
    return !*line || !strncmp(line, "==PROF==", strlen("==PROF=="));
}

int csv_report(const struct csv *csv, const struct pmux_sink *sink, struct pmux_error *error)
{
    int rc = ledger_report(&csv->titles, sink, PMUX_LEVEL_INFO, "skipped a line above the header");

    return rc == -ENOMEM ? fail_memory(error) : rc;
}

int csv_open(struct csv *csv, const char *path, const char *const *names, struct pmux_error *error)
{
    *csv = (struct csv){0};

    int rc = lines_open(&csv->lines, path, error);
    while (rc == 0 && csv->lines.number < CSV_TITLE_LIMIT &&
           (rc = lines_next(&csv->lines, error)) > 0) {
        rc = try_header(csv, csv->lines.text, csv->lines.length, names, 1);
        if (rc < 0)
            rc = fail_memory(error);
        else if (rc == 0 && !carries_nothing(csv->lines.text))
            ledger_add(&csv->titles, &csv->lines);
    }
    if (rc == 0)
        rc = fail(error, -EINVAL, "%s: no header row with the column %s", path, names[0]);
    if (rc > 0)
        rc = keep_header(csv, error);
    if (rc < 0)
        csv_close(csv);
    return rc;
}

bool csv_probe(const char *path, const char *const *names)
{
    char head[PROBE_SIZE];
    struct csv csv = {0};
    size_t wanted = 0;
    int rc = 0;

    while (names[wanted])
        wanted++;
    input_head(path, head, sizeof head);
    for (const char *line = head; *line && rc == 0; line += strspn(line, "\r\n")) {
        size_t length = strcspn(line, "\r\n");

        rc = try_header(&csv, line, length, names, wanted);
        line += length;
    }
    csv_close(&csv);
    return rc > 0;
}

int csv_column(const struct csv *csv, const char *name)
{
    for (size_t i = 0; i < csv->header.count; i++)
        if (name_equal(csv->header.items[i], name))
            return (int)i;
    return -1;
}

int csv_require(const struct csv *csv, const char *name, struct pmux_error *error)
{
    int column = csv_column(csv, name);

    return column >= 0 ? column : lines_fail(&csv->lines, error, "there is no column %s", name);
}

/* Whether the line ends inside a quoted field, given whether it starts inside one. */
static bool ends_quoted(const char *line, size_t length, char separator, bool quoted)
{
    const char *end = line + length;

    for (const char *at = line; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        const char *before = at;

        if (quoted && at[1] == '"') {
            at++;
            continue;
        }
        while (before > line && before[-1] == ' ')
            before--;
        quoted = !quoted && (before == line || before[-1] == separator);
    }
    return quoted;
}

/* Joins the lines of a row that has a line break between quotes. */
static int join_lines(struct csv *csv, struct pmux_error *error)
{
    struct lines *lines = &csv->lines;
    size_t first = lines->number;

    csv->joined.length = 0;
    buffer_add(&csv->joined, lines->text, lines->length);
    do {
        int rc = lines_next(lines, error);

        if (rc < 0)
            return rc;
        if (rc == 0 || csv->joined.length > LINE_LIMIT)
            return fail(error, -EINVAL, "%s:%zu: a quote is never closed", lines->input.path,
                        first);
        buffer_putc(&csv->joined, '\n');
        buffer_add(&csv->joined, lines->text, lines->length);
    } while (ends_quoted(lines->text, lines->length, csv->separator, true));
    buffer_text(&csv->joined);
    return csv->joined.failed ? fail_memory(error) : 0;
}

static int read_row(struct csv *csv, struct pmux_error *error)
{
    struct lines *lines = &csv->lines;
    int rc;

    if (!ends_quoted(lines->text, lines->length, csv->separator, false))
        rc = split(csv, lines->text, lines->length);
    else if ((rc = join_lines(csv, error)) < 0)
        return rc;
    else
        rc = split(csv, csv->joined.data, csv->joined.length);

    if (rc == -E2BIG)
        return lines_fail(lines, error, "more than %d fields", CSV_COLUMN_LIMIT);
    if (rc == -EINVAL)
        return lines_fail(lines, error, "text follows the closing quote of field %zu",
                          csv->fields.count + 1);
    return rc < 0 ? fail_memory(error) : 0;
}

static bool repeats_header(const struct csv *csv)
{
    for (size_t i = 0; i < csv->header.count; i++)
        if (csv->fields.items[i].text[0] != csv->header.items[i][0] ||
            strcmp(csv->fields.items[i].text, csv->header.items[i]) != 0)
            return false;
    return true;
}

int csv_next(struct csv *csv, struct pmux_error *error)
{
    int rc;

    while ((rc = lines_next(&csv->lines, error)) > 0) {
        if (csv->skip && csv->skip(csv->lines.text))
            continue;
        if ((rc = read_row(csv, error)) < 0)
            return rc;

        size_t filled = csv->fields.count;
        while (filled && csv->fields.items[filled - 1].length == 0)
            filled--;
        if (filled == 0)
            continue;
        if (filled > csv->header.count || csv->fields.count < csv->header.count)
            return lines_fail(&csv->lines, error, "%zu fields, but the header has %zu",
                              csv->fields.count, csv->header.count);
        csv->fields.count = csv->header.count;
        if (!repeats_header(csv))
            return 1;
    }
    return rc;
}

static int refuse_field(const struct csv *csv, int column, const char *cause,
                        struct pmux_error *error)
{
    return lines_fail(&csv->lines, error, "%s: \"%.80s\" %s", csv->header.items[column],
                      csv_text(csv, column), cause);
}

/* Reads the file again for a number that shows its decimal mark. After semicolons, a comma is one
 * unless some number says otherwise. */
static int find_decimal(struct csv *csv, const char *doubtful, struct pmux_error *error)
{
    struct csv again = {.separator = csv->separator};
    int rc = lines_open(&again.lines, csv->lines.input.path, error);
    struct numeral numeral;

    while (rc >= 0 && !csv->decimal && (rc = lines_next(&again.lines, error)) > 0) {
        int split_rc = split(&again, again.lines.text, again.lines.length);

        if (split_rc == -ENOMEM)
            rc = fail_memory(error);
        for (size_t i = 0; split_rc == 0 && i < again.fields.count && !csv->decimal; i++)
            if (numeral_parse(again.fields.items[i].text, again.fields.items[i].length, '.',
                              &numeral))
                csv->decimal = numeral.decimal;
    }
    csv_close(&again);
    if (!csv->decimal && csv->separator == ';' && strchr(doubtful, ','))
        csv->decimal = ',';
    return rc < 0 ? rc : 0;
}

static int read_numeral(struct csv *csv, int column, struct numeral *numeral,
                        struct pmux_error *error)
{
    if (column < 0 || csv->fields.items[column].length == 0)
        return 0;

    const struct csv_field *field = &csv->fields.items[column];
    if (!numeral_parse(field->text, field->length, csv->decimal, numeral))
        return refuse_field(csv, column, "is not a number", error);
    if (numeral->decimal)
        csv->decimal = numeral->decimal;
    if (!numeral->ambiguous || csv->decimal)
        return 1;

    int rc = find_decimal(csv, field->text, error);
    if (rc < 0)
        return rc;
    if (!csv->decimal)
        return refuse_field(csv, column,
                            "is ambiguous: its mark may stand for decimals or thousands; save the "
                            "file with commas between fields, or without grouping digits",
                            error);
    return numeral_parse(field->text, field->length, csv->decimal, numeral);
}

int csv_double(struct csv *csv, int column, double *value, struct pmux_error *error)
{
    struct numeral numeral;
    int rc = read_numeral(csv, column, &numeral, error);

    if (rc > 0)
        *value = numeral.value;
    return rc;
}

int csv_u64(struct csv *csv, int column, uint64_t *value, struct pmux_error *error)
{
    const char *text = csv_text(csv, column);
    struct numeral numeral;

    if (text[0] == '0' && text[1] == 'x' && number_parse_u64(text, value))
        return 1;

    int rc = read_numeral(csv, column, &numeral, error);
    if (rc <= 0)
        return rc;
    if (!numeral.whole)
        return refuse_field(csv, column,
                            strpbrk(text, "eE") ? "has lost digits, as when a spreadsheet saves it"
                                                : "is not a whole number from 0 to 2^64-1",
                            error);
    *value = numeral.count;
    return 1;
}

void csv_close(struct csv *csv)
{
    lines_close(&csv->lines);
    free(csv->header.items);
    free(csv->fields.items);
    buffer_free(&csv->joined);
    arena_free(&csv->names);
    *csv = (struct csv){0};
}
