/* Call stacks as the "outer;inner COUNT" lines that flame graph tools read. */
#include "lib/plugin/entry.h"
#include "lib/stacks/writer.h"
#include "lib/support/escape.h"

#include <inttypes.h>
#include <stdlib.h>

/* Functions of one name in two modules make one line. */
struct lines {
    struct map texts;
    ARRAY_OF(uint64_t) weights;
    ARRAY_OF(int) path;
    struct buffer text;
};

static void add_name(struct buffer *line, const char *name)
{
    size_t start = line->length;

    escape_terminal(line, name);
    for (size_t i = start; i < line->length; i++)
        if (line->data[i] == ';')
            line->data[i] = ':';
}

static bool add_line(struct lines *lines, const struct stack_tree *tree, int leaf)
{
    int index;

    lines->path.count = lines->text.length = 0;
    for (int node = leaf; node != NO_NODE; node = tree->nodes.items[node].parent)
        if (!ARRAY_PUSH(lines->path, node))
            return false;
    /* Events have different units, so several are kept apart. */
    for (size_t i = lines->path.count - (tree->roots.count == 1); i--;) {
        add_name(&lines->text, stack_tree_frame(tree, lines->path.items[i])->function);
        if (i)
            buffer_putc(&lines->text, ';');
    }
    index = lines->text.failed ? -ENOMEM : map_add_text(&lines->texts, buffer_text(&lines->text));
    if (index < 0 || !ARRAY_EXTEND(lines->weights, (size_t)index + 1))
        return false;
    lines->weights.items[index] += tree->nodes.items[leaf].self;
    return true;
}

static int by_text(const void *left, const void *right, void *context)
{
    const struct map_entry *texts = ((const struct lines *)context)->texts.entries.items;

    return strcmp(texts[*(const int *)left].key, texts[*(const int *)right].key);
}

static bool print_lines(struct lines *lines, FILE *stream)
{
    size_t count = lines->weights.count;
    int *order = calloc(count + 1, sizeof *order);

    if (!order)
        return false;
    for (size_t i = 0; i < count; i++)
        order[i] = (int)i;
    qsort_r(order, count, sizeof *order, by_text, lines);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s %" PRIu64 "\n", lines->texts.entries.items[order[i]].key,
                lines->weights.items[order[i]]);
    free(order);
    return true;
}

static int finish(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    const struct stack_writer *writer = self;
    const struct stack_tree *tree = &writer->tree;
    struct lines lines = {0};
    int rc = stack_tree_require(tree, error);

    (void)report;
    for (int node = 0; node < (int)tree->nodes.count && rc == 0; node++)
        if (tree->nodes.items[node].count && !add_line(&lines, tree, node))
            rc = fail_memory(error);
    if (rc == 0 && !print_lines(&lines, writer->stream))
        rc = fail_memory(error);
    map_free(&lines.texts);
    free(lines.weights.items);
    free(lines.path.items);
    buffer_free(&lines.text);
    return rc;
}

DEFINE_WRITER("folded", "Call stacks for flame graph tools", .open = stack_writer_open,
              .finish = finish, STACK_WRITER_CALLS)
