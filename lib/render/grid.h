/* Aligned columns and wrapped paragraphs for a terminal. Both make any text harmless. */
#ifndef LIB_RENDER_GRID_H
#define LIB_RENDER_GRID_H

#include "lib/support/array.h"
#include "lib/support/buffer.h"

enum { PAGE_WIDTH = 100, GRID_GAP = 2 };

enum style { STYLE_PLAIN, STYLE_STRONG, STYLE_FAINT, STYLE_ALERT, STYLE_CAUTION, STYLE_CALM };

struct grid_column {
    size_t width; /* it grows with the cells; an empty column is not printed */
    size_t limit; /* a wider cell is cut, or ends its line; 0: none */
    bool right;
};

struct grid_cell {
    size_t start, length, width;
    enum style style;
};

/* A zeroed grid is empty. Add its columns, then its cells row by row. A failure shows in the
 * buffer that it is printed to. */
struct grid {
    ARRAY_OF(struct grid_column) columns;
    ARRAY_OF(struct grid_cell) cells;
    struct buffer text;
};

/* The first `keys` columns, then those from `first` to before `end`. */
struct grid_band {
    size_t keys, first, end;
    bool cut; /* cut cells at their column's limit */
};

void grid_add_column(struct grid *grid, struct grid_column column);
/* One for each letter: 'l' or 'r'. */
void grid_add_columns(struct grid *grid, const char *alignments);
void grid_add(struct grid *grid, enum style style, const char *text);
/* Lengthens the last cell. */
void grid_append(struct grid *grid, const char *text);
/* Cuts the last cell, which then ends in an ellipsis. */
void grid_cut(struct grid *grid, size_t width);

size_t grid_row_count(const struct grid *grid);
/* An empty row prints nothing. */
void grid_print_row(const struct grid *grid, size_t row, struct grid_band band, bool color,
                    struct buffer *out);
void grid_print(const struct grid *grid, bool color, struct buffer *out);
void grid_free(struct grid *grid);

/* Wraps at PAGE_WIDTH. The first line is indented by `first`, and the others by `rest`. */
void paragraph_print(const char *text, size_t first, size_t rest, enum style style, bool color,
                     struct buffer *out);

#endif
