/* Prometheus text for node_exporter's textfile collector. Users' names are label values under a
 * few fixed families, so that no name is mangled and no two collide. */
#include "lib/plugin/entry.h"
#include "lib/render/table.h"
#include "lib/support/escape.h"
#include "lib/support/map.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <fcntl.h>
#include <pmux/plugin.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum family { FAMILY_EVENTS, FAMILY_READING, FAMILY_METRIC, FAMILY_STATUS };

static const struct {
    const char *name, *type, *help;
} families[] = {
    [FAMILY_EVENTS] = {"pmux_events_total", "counter", "A counter's total since the run began."},
    [FAMILY_READING] = {"pmux_reading", "gauge", "A value that does not add up over time."},
    [FAMILY_METRIC] = {"pmux_metric", "gauge", "A metric of the last interval, or the whole run."},
    [FAMILY_STATUS] = {"pmux_status", "gauge", "1 for each value whose status is not measured."},
};

struct sample {
    struct pmux_cell cell;
    uint64_t interval; /* the last that had it, counting from 1 */
};

struct exporter {
    struct arena memory;
    FILE *stream;
    const char *path, *temporary, *source;
    bool live, finished;
    struct map keys; /* the family as a digit, then the labels */
    ARRAY_OF(struct sample) samples;
    struct buffer key, text, out;
    uint64_t interval, interval_end_ns;
};

/* The format can escape only a backslash, a quote and a newline. Other control characters, and
 * stray bytes, are spelled as in a terminal. */
static void add_label(struct exporter *exporter, struct buffer *out, const char *name,
                      const char *value)
{
    if (!value || !*value)
        return;
    exporter->text.length = 0;
    escape_terminal(&exporter->text, value);
    buffer_printf(out, "%s=\"", name);
    for (const char *at = buffer_text(&exporter->text); *at; at++) {
        if (*at == '"' || *at == '\\')
            buffer_putc(out, '\\');
        buffer_putc(out, *at);
    }
    buffer_puts(out, "\",");
}

static enum family family_of(const struct pmux_column *column)
{
    if (column->kind == PMUX_COLUMN_METRIC)
        return FAMILY_METRIC;
    return column->flags & PMUX_COLUMN_CUMULATIVE ? FAMILY_EVENTS : FAMILY_READING;
}

/* The intervals of the whole target continue the series of its total. */
static struct sample *find_sample(struct exporter *exporter, const struct pmux_table *table,
                                  const struct pmux_label *label, const struct pmux_column *column)
{
    bool whole = strcmp(table->scope, "interval") == 0 || strcmp(table->scope, "total") == 0;
    struct buffer *key = &exporter->key;
    int index;

    key->length = 0;
    buffer_putc(key, (char)('0' + family_of(column)));
    add_label(exporter, key, "name", column->name);
    add_label(exporter, key, "scope", whole ? "total" : table->scope);
    add_label(exporter, key, "id", whole ? NULL : label->id);
    add_label(exporter, key, "part", label->part);
    add_label(exporter, key, "host", label->host);
    add_label(exporter, key, "module", label->module);
    add_label(exporter, key, "reason", label->reason);
    add_label(exporter, key, "device", column->device);
    add_label(exporter, key, "unit", column->unit);
    add_label(exporter, key, "source", exporter->source);
    if (key->failed || exporter->text.failed)
        return NULL;
    index = map_add(&exporter->keys, key->data, key->length - 1);
    if (index < 0 || !ARRAY_EXTEND(exporter->samples, (size_t)index + 1))
        return NULL;
    return &exporter->samples.items[index];
}

/* An interval without a value adds nothing, and leaves a sum that is no longer exact. */
static void accumulate(struct pmux_cell *sum, const struct pmux_cell *cell)
{
    bool exact = sum->status == PMUX_MEASURED && cell->status == PMUX_MEASURED;

    if (sum->status == PMUX_UNAVAILABLE) {
        *sum = *cell;
    } else if (cell->status != PMUX_UNAVAILABLE) {
        sum->value += cell->value;
        if (!(cell->flags & PMUX_CELL_WHOLE) ||
            __builtin_add_overflow(sum->count, cell->count, &sum->count))
            sum->flags = 0;
    }
    if (!exact && sum->status != PMUX_UNAVAILABLE && sum->status != PMUX_SUSPECT)
        sum->status = cell->status == PMUX_SUSPECT ? PMUX_SUSPECT : PMUX_ESTIMATED;
}

static void add_family(struct exporter *exporter, enum family family)
{
    struct buffer *out = &exporter->out;
    const char *name = families[family].name;

    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, families[family].help, name,
                  families[family].type);
    for (size_t i = 0; i < exporter->samples.count; i++) {
        const struct sample *sample = &exporter->samples.items[i];
        const char *key = exporter->keys.entries.items[i].key;
        enum pmux_status status = cell_status(&sample->cell);

        /* A thread that has ended leaves the file. The newest interval may be still arriving. */
        if (sample->interval + 1 < exporter->interval)
            continue;
        if (family == FAMILY_STATUS && status != PMUX_MEASURED) {
            buffer_printf(out, "%s{%s,kind=\"%s\",status=\"%s\"} 1\n", name, key + 1,
                          *key == '0' + FAMILY_METRIC ? "metric" : "counter", status_name(status));
        } else if (*key == (char)('0' + family) && status != PMUX_UNAVAILABLE) {
            buffer_printf(out, "%s{%s} ", name, key + 1);
            cell_add_value(out, &sample->cell);
            buffer_putc(out, '\n');
        }
    }
}

static void add_gauge(struct exporter *exporter, const char *name, const char *help, long value)
{
    struct buffer *out = &exporter->out;

    buffer_printf(out, "# HELP %s %s\n# TYPE %s gauge\n%s", name, help, name, name);
    if (exporter->source && *exporter->source) {
        buffer_putc(out, '{');
        add_label(exporter, out, "source", exporter->source);
        out->length -= !out->failed;
        buffer_putc(out, '}');
    }
    buffer_printf(out, " %ld\n", value);
}

static int replace_file(struct exporter *exporter, struct pmux_error *error)
{
    const char *name = exporter->temporary ? exporter->temporary : exporter->path;
    FILE *file;
    bool written;
    int rc = 0;

    if (exporter->temporary)
        unlink(name);
    file = fopen(name, exporter->temporary ? "wxe" : "we");
    if (!file)
        return fail_errno(error, "cannot write %s", exporter->path);
    written = fwrite(exporter->out.data, 1, exporter->out.length, file) == exporter->out.length;
    if (fclose(file) != 0 || !written || (exporter->temporary && rename(name, exporter->path) < 0))
        rc = fail_errno(error, "cannot write %s", exporter->path);
    if (rc < 0 && exporter->temporary)
        unlink(name);
    return rc;
}

static int publish(struct exporter *exporter, struct pmux_error *error)
{
    exporter->out.length = 0;
    for (enum family family = 0; family < COUNT_OF(families); family++)
        add_family(exporter, family);
    add_gauge(exporter, "pmux_running", "1 while values cover the last interval, 0 at the end.",
              !exporter->finished);
    add_gauge(exporter, "pmux_updated_timestamp_seconds", "When pmux wrote these values.",
              time(NULL));
    if (exporter->out.failed || exporter->text.failed)
        return fail_memory(error);
    if (exporter->path)
        return replace_file(exporter, error);
    fwrite(exporter->out.data, 1, exporter->out.length, exporter->stream);
    return 0;
}

static int take_row(struct exporter *exporter, const struct pmux_table *table, size_t row,
                    struct pmux_error *error)
{
    const struct pmux_label *label = table_label(table, row);
    bool interval = table->flags & PMUX_TABLE_INTERVALS;

    if (interval && label->end_ns != exporter->interval_end_ns) {
        exporter->interval_end_ns = label->end_ns;
        exporter->interval++;
    }
    for (size_t c = 0; c < table->column_count; c++) {
        const struct pmux_column *column = table_column(table, c);
        const struct pmux_cell *cell = table_cell(table, row, c);
        struct sample *sample;

        if (cell->flags & PMUX_CELL_ABSENT)
            continue;
        sample = find_sample(exporter, table, label, column);
        if (!sample)
            return fail_memory(error);
        if (interval && sample->interval && family_of(column) == FAMILY_EVENTS)
            accumulate(&sample->cell, cell);
        else
            sample->cell = *cell;
        sample->interval = interval ? exporter->interval : UINT64_MAX - 1;
    }
    return 0;
}

static int write_table(void *self, const struct pmux_report *report, const struct pmux_table *table,
                       struct pmux_error *error)
{
    struct exporter *exporter = self;
    int rc = 0;

    (void)report;
    for (size_t row = 0; row < table->row_count && rc == 0; row++)
        rc = take_row(exporter, table, row, error);
    if (rc == 0 && exporter->live && exporter->temporary && (table->flags & PMUX_TABLE_INTERVALS))
        rc = publish(exporter, error);
    return rc;
}

static int finish(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    struct exporter *exporter = self;

    (void)report;
    exporter->finished = true;
    return publish(exporter, error);
}

static void close_exporter(void *self)
{
    struct exporter *exporter = self;

    arena_free(&exporter->memory);
    map_free(&exporter->keys);
    free(exporter->samples.items);
    buffer_free(&exporter->key);
    buffer_free(&exporter->text);
    buffer_free(&exporter->out);
    free(exporter);
}

/* node_exporter reads only *.prom, so it never sees the temporary file. The label `source` keeps
 * apart the series of several files in one folder. */
static int choose_file(struct exporter *exporter, const char *path, struct pmux_error *error)
{
    const char *name = basename(path), *suffix = strrchr(name, '.');
    struct arena *memory = &exporter->memory;
    struct stat status;
    char *target;
    int descriptor;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        exporter->path = arena_strdup(memory, path);
        return memory->failed ? fail_memory(error) : 0;
    }
    target = realpath(path, NULL);
    exporter->path = arena_strdup(memory, target ? target : path);
    exporter->temporary = arena_printf(memory, "%s.%d.new", target ? target : path, getpid());
    exporter->source = arena_strndup(memory, name, suffix ? (size_t)(suffix - name) : strlen(name));
    free(target);
    if (memory->failed)
        return fail_memory(error);
    /* Find out before the run, not after it. */
    unlink(exporter->temporary);
    descriptor = open(exporter->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return fail_errno(error, "cannot write %s", path);
    close(descriptor);
    unlink(exporter->temporary);
    return 0;
}

static int open_exporter(const struct pmux_host *host, const struct pmux_output *output,
                         void **self, struct pmux_error *error)
{
    struct exporter *exporter = calloc(1, sizeof *exporter);
    int rc;

    (void)host;
    if (!exporter)
        return fail_memory(error);
    exporter->stream = output->stream;
    exporter->live = output->flags & PMUX_OUTPUT_LIVE;
    rc = output->stream ? 0 : choose_file(exporter, output->path, error);
    if (rc < 0)
        close_exporter(exporter);
    else
        *self = exporter;
    return rc;
}

DEFINE_WRITER("prometheus", "Text for node_exporter's textfile collector",
              .flags = PMUX_WRITE_INTERVALS | PMUX_WRITE_OWN_FILE, .open = open_exporter,
              .table = write_table, .finish = finish, .close = close_exporter)
