#include "lib/render/grid.h"

#include "lib/support/escape.h"

#include <stdlib.h>
#include <string.h>

#define ELLIPSIS "…"

static void add_spaces(struct buffer *out, size_t count)
{
    char *room = buffer_room(out, count);

    if (room) {
        memset(room, ' ', count);
        out->length += count;
    }
}

static void add_styled(struct buffer *out, const char *text, size_t length, enum style style)
{
    static const char *const codes[] = {
        [STYLE_STRONG] = "\033[1m",   [STYLE_FAINT] = "\033[2m", [STYLE_ALERT] = "\033[1;31m",
        [STYLE_CAUTION] = "\033[33m", [STYLE_CALM] = "\033[32m",
    };

    if (style != STYLE_PLAIN)
        buffer_puts(out, codes[style]);
    buffer_add(out, text, length);
    if (style != STYLE_PLAIN)
        buffer_puts(out, "\033[0m");
}

/* The bytes in the first `width` characters of escaped text. */
static size_t length_of(const char *text, size_t width)
{
    size_t length = 0;

    while (width--)
        length += utf8_length(text + length);
    return length;
}

void grid_add_column(struct grid *grid, struct grid_column column)
{
    grid->text.failed |= !ARRAY_PUSH(grid->columns, column);
}

void grid_add_columns(struct grid *grid, const char *alignments)
{
    for (; *alignments; alignments++)
        grid_add_column(grid, (struct grid_column){.right = *alignments == 'r'});
}

void grid_add(struct grid *grid, enum style style, const char *text)
{
    struct grid_cell cell = {.start = grid->text.length, .style = style};

    grid->text.failed |= !ARRAY_PUSH(grid->cells, cell);
    grid_append(grid, text);
}

void grid_append(struct grid *grid, const char *text)
{
    struct grid_column *column;
    struct grid_cell *cell;

    if (grid->text.failed)
        return;
    cell = &grid->cells.items[grid->cells.count - 1];
    column = &grid->columns.items[(grid->cells.count - 1) % grid->columns.count];
    cell->width += escape_terminal(&grid->text, text);
    cell->length = grid->text.length - cell->start;
    if (cell->width > column->width)
        column->width = column->limit && cell->width > column->limit ? column->limit : cell->width;
}

void grid_cut(struct grid *grid, size_t width)
{
    struct grid_cell *cell = grid->text.failed ? NULL : &grid->cells.items[grid->cells.count - 1];

    if (!cell || cell->width <= width)
        return;
    cell->width = width - 1;
    grid->text.length = cell->start + length_of(grid->text.data + cell->start, cell->width);
    grid_append(grid, ELLIPSIS);
}

size_t grid_row_count(const struct grid *grid)
{
    return grid->columns.count ? grid->cells.count / grid->columns.count : 0;
}

void grid_print_row(const struct grid *grid, size_t row, struct grid_band band, bool color,
                    struct buffer *out)
{
    size_t edge = 0, position = 0;

    out->failed |= grid->text.failed;
    for (size_t c = 0; c < band.end && !out->failed; c++) {
        const struct grid_column *column = &grid->columns.items[c];
        const struct grid_cell *cell = &grid->cells.items[row * grid->columns.count + c];
        bool cut = cell->width > column->width && band.cut;
        size_t width = cut ? column->width : cell->width, start = edge + GRID_GAP;
        const char *text;

        if ((c >= band.keys && c < band.first) || !column->width)
            continue;
        edge = start + column->width;
        if (!width)
            continue;
        if (column->right && width < column->width)
            start = edge - width;
        if (position >= start) {
            buffer_putc(out, '\n');
            position = 0;
        }
        add_spaces(out, start - position);
        text = grid->text.data + cell->start;
        add_styled(out, text, cut ? length_of(text, width - 1) : cell->length,
                   color ? cell->style : STYLE_PLAIN);
        buffer_puts(out, cut ? ELLIPSIS : "");
        position = start + width;
    }
    if (position)
        buffer_putc(out, '\n');
}

void grid_print(const struct grid *grid, bool color, struct buffer *out)
{
    out->failed |= grid->text.failed;
    for (size_t row = 0; row < grid_row_count(grid); row++)
        grid_print_row(grid, row, (struct grid_band){.end = grid->columns.count}, color, out);
}

void grid_free(struct grid *grid)
{
    free(grid->columns.items);
    free(grid->cells.items);
    buffer_free(&grid->text);
    *grid = (struct grid){0};
}

/* The bytes up to the last space within `width` characters. A longer word stays whole. */
static size_t line_length(const char *text, size_t width)
{
    size_t length = 0, last_space = 0;

    for (size_t used = 0; text[length]; used++, length += utf8_length(text + length)) {
        if (used > width && last_space)
            return last_space;
        if (text[length] == ' ')
            last_space = length;
        if (used == width && last_space)
            return last_space;
    }
    return length;
}

void paragraph_print(const char *text, size_t first, size_t rest, enum style style, bool color,
                     struct buffer *out)
{
    struct buffer safe = {0};

    escape_terminal(&safe, text);
    out->failed |= safe.failed;
    for (const char *at = buffer_text(&safe); *at && !out->failed; first = rest) {
        size_t length = line_length(at, PAGE_WIDTH - first);

        add_spaces(out, first);
        add_styled(out, at, length, color ? style : STYLE_PLAIN);
        buffer_putc(out, '\n');
        at += length + strspn(at + length, " ");
    }
    buffer_free(&safe);
}
