/* Values over time, in bounded memory: past the budget, neighbouring points are joined, and keep
 * their mean, least and greatest value, so that no spike is lost. */
#include "plugins/writers/html/data.h"

#include "lib/support/name.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct point {
    uint64_t begin_ns, end_ns;
    double weight; /* the time that had a value; 0: none */
    double mean, min, max;
    uint16_t status;
};

struct series {
    struct buffer heading;
    ARRAY_OF(struct point) points;
    size_t span, in_last; /* intervals in a full point, and in the last one */
    unsigned repeat;
};

static void join(struct point *into, const struct point *next)
{
    struct point first = *into;

    if (!first.weight) {
        *into = *next;
    } else if (next->weight) {
        into->weight += next->weight;
        into->mean += (next->mean - first.mean) * (next->weight / into->weight);
        into->min = fmin(first.min, next->min);
        into->max = fmax(first.max, next->max);
        into->status = first.status > next->status ? first.status : next->status;
    }
    if (!first.weight != !next->weight && into->status == PMUX_MEASURED)
        into->status = PMUX_ESTIMATED;
    into->begin_ns = first.begin_ns;
    into->end_ns = next->end_ns;
}

static void halve(struct series_set *set, struct series *series)
{
    struct point *points = series->points.items;
    size_t count = series->points.count;

    for (size_t i = 0; i < count; i++) {
        if (i % 2)
            join(&points[i / 2], &points[i]);
        else
            points[i / 2] = points[i];
    }
    series->in_last += count % 2 ? 0 : series->span;
    series->span *= 2;
    series->points.count -= count / 2;
    set->point_count -= count / 2;
}

/* Halves the long series, which are those above half the mean length. */
static void shrink(struct series_set *set)
{
    size_t least = set->point_count / set->all.count / 2;

    FOR_EACH (series, set->all)
        if (series->points.count > least)
            halve(set, series);
}

static struct point make_point(const struct pmux_label *label, const struct pmux_column *column,
                               const struct pmux_cell *cell)
{
    struct point point = {.begin_ns = label->begin_ns, .end_ns = label->end_ns};

    if (point.end_ns <= point.begin_ns)
        point.end_ns = point.begin_ns + 1;
    if (cell_status(cell) == PMUX_UNAVAILABLE)
        return point;
    point.weight = (double)(point.end_ns - point.begin_ns);
    point.mean = cell->value;
    /* Intervals differ in length, so what adds up is drawn as a rate. */
    if (column->flags & PMUX_COLUMN_CUMULATIVE)
        point.mean *= 1e9 / point.weight;
    point.min = point.max = point.mean;
    point.status = cell->status;
    return point;
}

static bool begin_series(struct series_set *set, struct texts *texts, const char *place,
                         const struct pmux_column *column, unsigned repeat)
{
    struct buffer *heading;

    if (!ARRAY_PUSH(set->all, (struct series){.span = 1, .in_last = 1, .repeat = repeat}))
        return false;
    heading = &set->all.items[set->all.count - 1].heading;
    data_add_text(heading, "{\"name\":", texts, column->name);
    data_add_text(heading, ",\"device\":", texts, column->device);
    data_add_text(heading, ",\"unit\":", texts, column->unit);
    data_add_text(heading, ",\"tree\":", texts, column->tree);
    data_add_text(heading, ",\"place\":", texts, place);
    data_add_u64(heading, ",\"kind\":", column->kind);
    data_add_u64(heading, ",\"flags\":", column->flags);
    data_add_u64(heading, ",\"level\":", column->level);
    data_add_u64(heading, ",\"repeat\":", repeat);
    return !heading->failed;
}

static bool add_point(struct series_set *set, struct series *series, const struct point *point)
{
    if (!set->point_count || point->begin_ns < set->first_ns)
        set->first_ns = point->begin_ns;
    if (series->in_last < series->span) {
        join(&series->points.items[series->points.count - 1], point);
        series->in_last++;
        return true;
    }
    if (!ARRAY_PUSH(series->points, *point))
        return false;
    series->in_last = 1;
    if (++set->point_count > POINT_LIMIT)
        shrink(set);
    return true;
}

/* Where time starts again, as with a repeated run, so does the series. */
static bool add_cell(struct series_set *set, struct texts *texts, const char *place,
                     const struct pmux_column *column, const struct point *point)
{
    const char *const parts[] = {place, or_empty(column->device), column->name};
    struct series *series = NULL;
    int index;

    set->key.length = 0;
    buffer_putc(&set->key, (char)column->kind);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_add(&set->key, parts[i], strlen(parts[i]) + 1);
    if (set->key.failed)
        return false;
    index = map_find(&set->keys, set->key.data, set->key.length);
    if (index >= 0)
        series = &set->all.items[set->newest.items[index]];
    if (series && point->end_ns > series->points.items[series->points.count - 1].end_ns)
        return add_point(set, series, point);
    if (set->all.count == SERIES_LIMIT)
        return set->cut = true;
    index = map_add(&set->keys, set->key.data, set->key.length);
    if (index < 0 || !ARRAY_EXTEND(set->newest, (size_t)index + 1) ||
        !begin_series(set, texts, place, column, series ? series->repeat + 1 : 0))
        return false;
    set->newest.items[index] = set->all.count - 1;
    return add_point(set, &set->all.items[set->all.count - 1], point);
}

bool series_add(struct series_set *set, struct texts *texts, const struct pmux_table *table)
{
    for (size_t r = 0; r < table->row_count; r++) {
        const struct pmux_label *label = table_label(table, r);
        char place[256];

        if (strcmp(table->scope, "interval") != 0)
            snprintf(place, sizeof place, "%s %s %s", table->scope, or_empty(label->id),
                     or_empty(label->part));
        else
            snprintf(place, sizeof place, "%s", or_empty(label->part));
        for (size_t c = 0; c < table->column_count; c++) {
            const struct pmux_cell *cell = table_cell(table, r, c);
            struct point point = make_point(label, table_column(table, c), cell);

            if (!(cell->flags & PMUX_CELL_ABSENT) &&
                !add_cell(set, texts, place, table_column(table, c), &point))
                return false;
        }
    }
    return true;
}

/* A point is its distance from the last, its length, its status and its value; a joined one also
 * has its least and greatest value. */
static void write_points(const struct series *series, uint64_t origin_ns, struct buffer *out)
{
    uint64_t last_ns = origin_ns;

    FOR_EACH (point, series->points) {
        data_add_number(out, point == series->points.items ? "" : ",",
                        (double)(int64_t)(point->begin_ns - last_ns));
        data_add_u64(out, ",", point->end_ns - point->begin_ns);
        data_add_u64(out, ",", point->status);
        data_add_number(out, ",", point->mean);
        if (series->span > 1) {
            data_add_number(out, ",", point->min);
            data_add_number(out, ",", point->max);
        }
        last_ns = point->end_ns;
    }
}

void series_write(const struct series_set *set, uint64_t origin_ns, struct buffer *out)
{
    data_add_u64(out, ",\"seriesCut\":", set->cut);
    buffer_puts(out, ",\"series\":[");
    FOR_EACH (series, set->all) {
        buffer_puts(out, series == set->all.items ? "" : ",");
        buffer_add(out, series->heading.data, series->heading.length);
        data_add_u64(out, ",\"span\":", series->span);
        buffer_puts(out, ",\"points\":[");
        write_points(series, origin_ns, out);
        buffer_puts(out, "]}");
    }
    buffer_putc(out, ']');
}

void series_free(struct series_set *set)
{
    FOR_EACH (series, set->all) {
        buffer_free(&series->heading);
        free(series->points.items);
    }
    free(set->all.items);
    free(set->newest.items);
    map_free(&set->keys);
    buffer_free(&set->key);
}
