/* A flame graph for each event, as one picture without scripts. Events that are times share one. */
#include "lib/plugin/entry.h"
#include "lib/render/readable.h"
#include "lib/stacks/writer.h"
#include "lib/support/escape.h"

#include <stdlib.h>

/* In pixels. Horizontal positions are kept in tenths, so that no locale can touch them. */
enum {
    WIDTH = 1200,
    MARGIN = 10,
    ROW_HEIGHT = 17,
    TITLE_HEIGHT = 34,
    CHARACTER_WIDTH = 7,
    LEAST_TENTHS = 2
};

struct box {
    uint64_t start, next_child; /* as weights, from its graph's left edge */
    uint32_t depth;
    int graph; /* the first root of its graph */
    bool is_wait;
};

struct picture {
    const struct stack_tree *tree;
    struct box *boxes; /* by node */
    struct buffer out;
};

/* The numbers of one graph. */
struct graph {
    int root;
    uint64_t weight;
    uint32_t depth;
    const char *unit;
};

static const char *name_of(const struct stack_tree *tree, int node)
{
    return stack_tree_frame(tree, node)->function;
}

/* Parents come before their children, and siblings by name. */
static int by_parent_and_name(const void *left, const void *right, void *context)
{
    const struct stack_tree *tree = context;
    int a = *(const int *)left, b = *(const int *)right, order;

    if (tree->nodes.items[a].parent != tree->nodes.items[b].parent)
        return tree->nodes.items[a].parent - tree->nodes.items[b].parent;
    order = strcmp(name_of(tree, a), name_of(tree, b));
    return order ? order : a - b;
}

static void place_roots(struct picture *picture)
{
    const struct stack_tree *tree = picture->tree;
    int first_time = NO_NODE;
    uint64_t time_ns = 0;

    FOR_EACH (root, tree->roots) {
        struct box *box = &picture->boxes[*root];

        box->graph = *root;
        box->is_wait = strcmp(name_of(tree, *root), STACKS_WAIT) == 0;
        if (!stack_event_is_time(name_of(tree, *root)))
            continue;
        if (first_time == NO_NODE)
            first_time = *root;
        /* Two clocks are the same time twice. */
        if (box->is_wait || picture->boxes[first_time].is_wait || first_time == *root) {
            box->graph = first_time;
            box->start = box->next_child = time_ns;
            time_ns += tree->nodes.items[*root].total;
        }
    }
}

static bool place(struct picture *picture)
{
    const struct stack_tree *tree = picture->tree;
    int *order = calloc(tree->nodes.count, sizeof *order);

    if (!order)
        return false;
    for (size_t i = 0; i < tree->nodes.count; i++)
        order[i] = (int)i;
    qsort_r(order, tree->nodes.count, sizeof *order, by_parent_and_name, (void *)tree);
    place_roots(picture);
    for (size_t i = tree->roots.count; i < tree->nodes.count; i++) {
        const struct stack_node *node = &tree->nodes.items[order[i]];
        struct box *parent = &picture->boxes[node->parent];

        picture->boxes[order[i]] = (struct box){parent->next_child, parent->next_child,
                                                parent->depth + 1, parent->graph, parent->is_wait};
        parent->next_child += node->total;
    }
    free(order);
    return true;
}

static unsigned tenths_of(const struct graph *graph, uint64_t weight)
{
    return graph->weight
               ? (unsigned)(10.0 * (WIDTH - 2 * MARGIN) * (double)weight / (double)graph->weight)
               : 0;
}

static bool is_drawn(const struct picture *picture, const struct graph *graph, size_t node)
{
    return picture->boxes[node].graph == graph->root &&
           tenths_of(graph, picture->tree->nodes.items[node].total) >= LEAST_TENTHS;
}

static struct graph measure(const struct picture *picture, int root)
{
    const struct stack_tree *tree = picture->tree;
    struct graph graph = {root, .unit = stack_event_is_time(name_of(tree, root)) ? "ns" : ""};

    FOR_EACH (other, tree->roots)
        if (picture->boxes[*other].graph == root)
            graph.weight += tree->nodes.items[*other].total;
    for (size_t node = 0; node < tree->nodes.count; node++)
        if (is_drawn(picture, &graph, node) && picture->boxes[node].depth >= graph.depth)
            graph.depth = picture->boxes[node].depth + 1;
    return graph;
}

/* At most `limit` characters, ending in an ellipsis if it is cut. */
static void add_text(struct buffer *out, const char *text, size_t limit)
{
    struct buffer plain = {0};
    size_t width = escape_terminal(&plain, text), kept = width > limit ? limit - 1 : width;
    const char *at = buffer_text(&plain);

    for (size_t length; kept-- && (length = utf8_length(at)) && *at; at += length) {
        if (*at == '<' || *at == '>' || *at == '&')
            buffer_printf(out, "&#%d;", *at);
        else if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0)
            buffer_puts(out, "\xef\xbf\xbd"); /* XML has no place for these two */
        else
            buffer_add(out, at, length);
    }
    if (width > limit)
        buffer_puts(out, "…");
    out->failed |= plain.failed;
    buffer_free(&plain);
}

/* Waits are blue, the kernel is orange and the program red to yellow. A name keeps its shade. */
static void add_colour(struct buffer *out, const struct stack_frame *frame, bool is_wait)
{
    unsigned hash = 0, hue;

    for (const char *at = frame->function; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    if (is_wait)
        hue = 195 + hash % 30;
    else if (strcmp(frame->module, PMUX_MODULE_KERNEL) == 0)
        hue = 28 + hash % 8;
    else
        hue = hash % 2 ? hash / 2 % 18 : 42 + hash / 2 % 12;
    buffer_printf(out, "hsl(%u,%u%%,%u%%)", hue, frame->function[0] == '[' ? 12 : 85,
                  frame->is_inlined ? 80 : 64 + hash / 64 % 8);
}

static void draw_box(struct picture *picture, const struct graph *graph, int node, unsigned bottom)
{
    const struct stack_frame *frame = stack_tree_frame(picture->tree, node);
    const struct box *box = &picture->boxes[node];
    uint64_t weight = picture->tree->nodes.items[node].total;
    unsigned x = 10 * MARGIN + tenths_of(graph, box->start), width = tenths_of(graph, weight);
    unsigned y = bottom - (box->depth + 1) * ROW_HEIGHT, characters = width / 10 / CHARACTER_WIDTH;
    struct buffer *out = &picture->out;

    buffer_puts(out, "<g><title>");
    add_text(out, frame->function, SIZE_MAX);
    buffer_printf(out, " (%s, %s%s)", readable_number((double)weight, graph->unit).text,
                  readable_number(100 * (double)weight / (double)graph->weight, "%").text,
                  frame->is_inlined ? ", inlined" : "");
    buffer_printf(
        out, "</title><rect x=\"%u.%u\" y=\"%u\" width=\"%u.%u\" height=\"%d\" rx=\"2\" fill=\"",
        x / 10, x % 10, y, width / 10, width % 10, ROW_HEIGHT - 1);
    add_colour(out, frame, box->is_wait);
    buffer_puts(out, "\"/>");
    if (characters > 3) {
        buffer_printf(out, "<text x=\"%u\" y=\"%u\">", x / 10 + 3, y + ROW_HEIGHT - 5);
        add_text(out, frame->function, characters - 1);
        buffer_puts(out, "</text>");
    }
    buffer_puts(out, "</g>\n");
}

static const char *subject_of(const struct pmux_report *report)
{
    static const char *const keys[] = {"command", "target", "inputs"};

    for (size_t k = 0; k < COUNT_OF(keys); k++)
        for (size_t i = 0; i < report->fact_count; i++)
            if (strcmp(report->facts[i].key, keys[k]) == 0)
                return report->facts[i].value;
    return "pmux";
}

/* Gives the height. */
static unsigned draw(struct picture *picture, const struct pmux_report *report)
{
    const struct stack_tree *tree = picture->tree;
    unsigned bottom = 0;

    FOR_EACH (root, tree->roots) {
        struct graph graph;

        if (picture->boxes[*root].graph != *root)
            continue;
        graph = measure(picture, *root);
        buffer_printf(&picture->out,
                      "<text x=\"%d\" y=\"%u\" font-size=\"14\" font-weight=\"bold\">", MARGIN,
                      bottom + TITLE_HEIGHT - 12);
        add_text(&picture->out, subject_of(report), 100);
        buffer_printf(&picture->out, ": %s</text>\n",
                      readable_number((double)graph.weight, graph.unit).text);
        bottom += TITLE_HEIGHT + graph.depth * ROW_HEIGHT;
        for (size_t node = 0; node < tree->nodes.count; node++)
            if (is_drawn(picture, &graph, node))
                draw_box(picture, &graph, (int)node, bottom);
    }
    return bottom + MARGIN;
}

static int finish(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    const struct stack_writer *writer = self;
    struct picture picture = {&writer->tree, NULL, {0}};
    int rc = stack_tree_require(picture.tree, error);
    unsigned height = 0;

    if (rc < 0)
        return rc;
    picture.boxes = calloc(picture.tree->nodes.count, sizeof *picture.boxes);
    if (picture.boxes && place(&picture))
        height = draw(&picture, report);
    if (!height || picture.out.failed)
        rc = fail_memory(error);
    else
        fprintf(writer->stream,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 "
                "0 %d %u\" font-family=\"monospace\" font-size=\"11.5\">\n"
                "<style>g:hover rect{stroke:#000;stroke-width:.6}</style>\n"
                "<rect width=\"100%%\" height=\"100%%\" fill=\"#fdfcf8\"/>\n%s</svg>\n",
                WIDTH, height, WIDTH, height, buffer_text(&picture.out));
    free(picture.boxes);
    buffer_free(&picture.out);
    return rc;
}

DEFINE_WRITER("svg", "A flame graph", .open = stack_writer_open, .finish = finish,
              STACK_WRITER_CALLS)
