/* Sampled call stacks as the "outer;inner COUNT" lines that flame graph tools read. */
#include "lib/plugin/entry.h"
#include "lib/support/escape.h"
#include "lib/support/map.h"
#include "lib/support/name.h"

#include <inttypes.h>
#include <pmux/plugin.h>
#include <stdlib.h>
#include <string.h>

struct folded {
    FILE *stream;
    struct map events;
    struct map stacks; /* each starts with its event, as the outermost frame */
    ARRAY_OF(uint64_t) weights;
    struct buffer line;
};

static int folded_open(const struct pmux_host *host, const struct pmux_output *output, void **self,
                       struct pmux_error *error)
{
    struct folded *folded = calloc(1, sizeof *folded);

    (void)host;
    if (!folded)
        return fail_memory(error);
    folded->stream = output->stream;
    *self = folded;
    return 0;
}

static int folded_table(void *self, const struct pmux_report *report,
                        const struct pmux_table *table, struct pmux_error *error)
{
    (void)self, (void)report, (void)table, (void)error;
    return 0;
}

static void add_name(struct buffer *line, const char *name)
{
    size_t start = line->length;

    escape_terminal(line, name);
    for (size_t i = start; i < line->length; i++)
        if (line->data[i] == ';')
            line->data[i] = ':';
}

static void add_frame(struct buffer *line, const struct pmux_frame *frame)
{
    bool named = frame->function && strcmp(frame->function, "[unknown]") != 0;
    const char *module = frame->module ? frame->module : "unknown";

    buffer_puts(line, named || module[0] == '[' ? ";" : ";[");
    add_name(line, named ? frame->function : module);
    buffer_puts(line, named || module[0] == '[' ? "" : "]");
}

static int folded_record(void *self, const struct pmux_report *report,
                         const struct pmux_record *record, struct pmux_error *error)
{
    struct folded *folded = self;
    struct buffer *line = &folded->line;
    int stack;

    (void)report;
    if (record->kind != PMUX_RECORD_SAMPLE)
        return 0;
    line->length = 0;
    add_name(line, or_empty(record->name));
    if (record->frame_count == 0)
        add_frame(line, &(struct pmux_frame){0});
    for (uint32_t i = record->frame_count; i--;)
        add_frame(line, PMUX_AT(const struct pmux_frame, record->frames, record->frame_stride, i));
    stack = line->failed ? -ENOMEM : map_add(&folded->stacks, line->data, line->length);
    if (stack < 0 || !ARRAY_EXTEND(folded->weights, (size_t)stack + 1) ||
        map_add_text(&folded->events, or_empty(record->name)) < 0)
        return fail_memory(error);
    folded->weights.items[stack] += record->reading_count ? record->readings->value.u64 : 1;
    return 0;
}

struct stack {
    const char *text;
    uint64_t weight;
};

static int by_text(const void *left, const void *right)
{
    return strcmp(((const struct stack *)left)->text, ((const struct stack *)right)->text);
}

static int folded_finish(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    const struct folded *folded = self;
    size_t count = folded->weights.count;
    struct stack *stacks;

    (void)report;
    if (count == 0)
        return fail(error, -ENODATA,
                    "there are no samples to fold; measure with --by function -g, for long enough");
    stacks = calloc(count, sizeof *stacks);
    if (!stacks)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        const char *text = folded->stacks.entries.items[i].key;

        /* Events have different units, so several are kept apart. */
        stacks[i] = (struct stack){folded->events.entries.count > 1 ? text : strchr(text, ';') + 1,
                                   folded->weights.items[i]};
    }
    qsort(stacks, count, sizeof *stacks, by_text);
    for (size_t i = 0; i < count; i++)
        fprintf(folded->stream, "%s %" PRIu64 "\n", stacks[i].text, stacks[i].weight);
    free(stacks);
    return 0;
}

static void folded_close(void *self)
{
    struct folded *folded = self;

    map_free(&folded->events);
    map_free(&folded->stacks);
    free(folded->weights.items);
    buffer_free(&folded->line);
    free(folded);
}

DEFINE_WRITER("folded", "Call stacks for flame graph tools", .open = folded_open,
              .table = folded_table, .record = folded_record, .finish = folded_finish,
              .close = folded_close)
