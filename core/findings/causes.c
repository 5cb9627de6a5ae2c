/* Reads the causes off the total: the bottleneck of the leading tree, those of the trees that
 * explain it, and the rules that are over their thresholds. */
#include "core/findings/findings.h"

#include "lib/render/readable.h"

#include <ctype.h>
#include <string.h>

enum { NONE = -1, CHAIN_LIMIT = 4 };

/* A node with this much of the bottleneck's share leaves no single cause. */
static const double RIVAL = 2.0 / 3;

struct total {
    struct findings *findings;
    const struct layout *layout;
    const struct pmux_cell *cells;
    double elapsed_ns;
    double window_ns; /* what the tree `elapsed` covers; 0 for the whole run */
};

static const struct pmux_column *column_at(const struct total *total, int column)
{
    return &total->layout->columns.items[column];
}

static const struct recipe *recipe_at(const struct total *total, int column)
{
    return &total->layout->recipes.items[column];
}

static const struct metric *metric_at(const struct total *total, int column)
{
    return recipe_at(total, column)->chosen->instance.metric;
}

static struct readable value_at(const struct total *total, int column)
{
    return readable_number(total->cells[column].value, or_empty(column_at(total, column)->unit));
}

/* The next bottleneck from `column` on. */
static int next_bottleneck(const struct total *total, int column)
{
    for (; column < (int)total->layout->columns.count; column++)
        if (total->cells[column].flags & PMUX_CELL_BOTTLENECK)
            return column;
    return NONE;
}

#define EACH_BOTTLENECK(node, total)                                                               \
    for (int node = next_bottleneck(total, 0); node != NONE;                                       \
         node = next_bottleneck(total, node + 1))

static bool divides_elapsed_time(const struct total *total, int node)
{
    const char *tree = or_empty(column_at(total, node)->tree);

    return is_builtin_name(tree, "elapsed") || is_builtin_name(tree, "wall_time");
}

/* A node without a place of its own has its nearest ancestor's. */
static struct finding finding_of(const struct total *total, int node, const char *kind)
{
    const struct pmux_column *column = column_at(total, node);
    const struct names *events = &metric_at(total, node)->samples;
    struct arena *memory = &total->findings->memory;
    struct finding finding = {
        .kind = kind, .inputs = {ARENA_NEW(memory, const char *, column->input_count + 1), 0}};

    for (uint32_t i = 0; finding.inputs.items && i < column->input_count; i++)
        finding.inputs.items[finding.inputs.count++] = arena_strdup(memory, column->inputs[i]);
    if (!column->level && events->count)
        finding.event = events->items[0];
    for (int at = node; at != NONE && !finding.where; at = recipe_at(total, at)->parent)
        finding.where = metric_at(total, at)->where;
    finding.advice = recipe_at(total, node)->chosen->advice;
    return finding;
}

static void add(const struct total *total, struct finding finding)
{
    total->findings->memory.failed |= !ARRAY_PUSH(total->findings->all, finding);
}

/* ---- Sentences ---- */

static int find_column(const struct total *total, const char *name)
{
    for (int column = 0; column < (int)total->layout->columns.count; column++)
        if (recipe_at(total, column)->chosen && name_equal(metric_at(total, column)->name, name))
            return column;
    return NONE;
}

/* {NAME} stands for the value of a metric of the report, and {self} for the metric's own. */
static void add_template(struct buffer *text, const struct total *total, int self)
{
    const char *at = metric_at(total, self)->finding;

    for (const char *open, *close; (open = strchr(at, '{')) && (close = strchr(open, '}'));
         at = close + 1) {
        const char *name =
            or_empty(arena_strndup(&total->findings->memory, open + 1, (size_t)(close - open - 1)));
        int column = strcmp(name, "self") == 0 ? self : find_column(total, name);

        buffer_add(text, at, (size_t)(open - at));
        if (column != NONE && cell_has_value(&total->cells[column]))
            buffer_puts(text, value_at(total, column).text);
        else
            buffer_printf(text, "an unknown %s", name);
    }
    buffer_puts(text, at);
}

/* Ends the sentence with what the node means, and frees the buffer. */
static const char *end_sentence(struct buffer *text, const struct total *total, int node)
{
    const char *description = metric_at(total, node)->description, *sentence;
    size_t start = text->length + 2;

    if (metric_at(total, node)->finding) {
        buffer_puts(text, text->length ? ": " : "");
        add_template(text, total, node);
    } else if (description && *description) {
        const char *stop = strstr(description, ". ");

        buffer_printf(text, ": %.*s",
                      (int)(stop ? (size_t)(stop - description) : strlen(description)),
                      description);
    }
    if (start > 2 && text->length > start + 1 && !isupper((unsigned char)text->data[start + 1]) &&
        !isdigit((unsigned char)text->data[start + 1]))
        text->data[start] = (char)tolower((unsigned char)text->data[start]);
    while (text->length && strchr(". \n", text->data[text->length - 1]))
        text->length--;
    buffer_putc(text, '.');
    sentence = arena_strdup(&total->findings->memory, buffer_text(text));
    total->findings->memory.failed |= text->failed;
    buffer_free(text);
    return sentence;
}

static const char *say_share(const struct total *total, int node, const char *lead)
{
    bool is_windowed =
        total->window_ns > 0 && is_builtin_name(or_empty(column_at(total, node)->tree), "elapsed");
    double whole_ns = is_windowed ? total->window_ns : total->elapsed_ns;
    struct buffer text = {0};

    buffer_printf(&text, "%s%s", lead, column_at(total, node)->name);
    if (divides_elapsed_time(total, node) && whole_ns > 0)
        buffer_printf(&text, " took %s, %s of the %s %s",
                      readable_number(whole_ns * total->cells[node].value / 100, "ns").text,
                      value_at(total, node).text, readable_number(whole_ns, "ns").text,
                      is_windowed ? "covered" : "elapsed");
    else
        buffer_printf(&text, " is the bottleneck, at %s", value_at(total, node).text);
    return end_sentence(&text, total, node);
}

/* ---- Trees ---- */

static int leading_bottleneck(const struct total *total)
{
    int best = NONE;

    EACH_BOTTLENECK(node, total)
    {
        const struct tree *tree = recipe_at(total, node)->chosen->about_tree;

        if (divides_elapsed_time(total, node) && !(tree && tree->explains))
            return node;
        if (best == NONE || divides_elapsed_time(total, node))
            best = node;
    }
    return best;
}

/* The largest node of its tree that is as fine as the bottleneck, and not far behind it. */
static int find_rival(const struct total *total, int bottleneck)
{
    const struct recipe *own = recipe_at(total, bottleneck);
    unsigned level = column_at(total, bottleneck)->level;
    int best = NONE;

    for (int node = 0; node < (int)own->tree_end; node++) {
        const struct pmux_cell *cell = &total->cells[node];
        bool is_leaf = recipe_at(total, node)->subtree_end == (uint32_t)node + 1;

        if (recipe_at(total, node)->tree_end != own->tree_end || cell->flags & PMUX_CELL_ON_PATH ||
            !cell_has_value(cell) || cell->status == PMUX_SUSPECT)
            continue;
        if ((column_at(total, node)->level == level ||
             (is_leaf && column_at(total, node)->level < level)) &&
            cell->value >= RIVAL * total->cells[bottleneck].value &&
            (best == NONE || cell->value > total->cells[best].value))
            best = node;
    }
    return best;
}

/* A CPU's tree explains the time in functions, unless it says otherwise. */
static bool explains(const struct total *total, int other, int node, const struct finding *finding)
{
    const struct recipe *recipe = recipe_at(total, other);
    const struct tree *tree = recipe->chosen->about_tree;
    const struct hardware *hardware = &total->layout->metrics->manifest->hardware;

    if (recipe->tree_end == recipe_at(total, node)->tree_end)
        return false;
    if (!tree || !tree->explains)
        return hardware->devices.items[recipe->device].kind == PMUX_DEVICE_CPU && finding->where &&
               strcmp(finding->where, "function") == 0;
    for (; node != NONE; node = recipe_at(total, node)->parent)
        if (name_equal(metric_at(total, node)->name, tree->explains))
            return true;
    return false;
}

static void add_chain(const struct total *total, int node, const char *kind, const char *lead,
                      int depth)
{
    size_t index = total->findings->all.count;
    struct finding finding;

    /* Two causes can be explained by the same node. */
    FOR_EACH (earlier, total->findings->all)
        if (earlier->is_time && earlier->node == metric_at(total, node))
            return;
    finding = finding_of(total, node, kind);
    finding.node = metric_at(total, node);
    finding.is_time = divides_elapsed_time(total, node);
    finding.sentence = say_share(total, node, lead);
    /* Samples alone can still say where a capture's time went. */
    if (!finding.where && depth == 0 && !divides_elapsed_time(total, node))
        finding.where = "function";
    add(total, finding);
    if (depth + 1 == CHAIN_LIMIT || !divides_elapsed_time(total, node))
        return;
    EACH_BOTTLENECK(other, total)
    {
        const char *device = column_at(total, other)->device;

        if (!explains(total, other, node, &finding))
            continue;
        /* A finer tree has better advice, but the host's knows nothing of the accelerator. */
        if (!divides_elapsed_time(total, other) && recipe_at(total, other)->chosen->advice &&
            index < total->findings->all.count)
            total->findings->all.items[index].advice = NULL;
        add_chain(total, other, kind,
                  *device ? or_empty(arena_printf(&total->findings->memory, "On %s, ", device))
                          : "On the host, ",
                  depth + 1);
    }
}

static void add_trees(const struct total *total)
{
    int node = leading_bottleneck(total), rival;
    bool has_tree = false;

    FOR_EACH (column, total->layout->columns)
        has_tree |=
            column->level && cell_has_value(&total->cells[column - total->layout->columns.items]);
    if (node == NONE) {
        add(total,
            (struct finding){
                .kind = "cause",
                .sentence =
                    has_tree
                        ? "No cause stands out: no tree has a bottleneck."
                        : "No cause can be named, since nothing that was counted divides the time.",
                .where = "function"});
        return;
    }
    if (!divides_elapsed_time(total, node) || (rival = find_rival(total, node)) == NONE) {
        add_chain(total, node, "cause", "", 0);
        return;
    }
    add_chain(total, total->cells[rival].value > total->cells[node].value ? rival : node, "cause",
              "No single cause stands out. ", 0);
    add_chain(total, total->cells[rival].value > total->cells[node].value ? node : rival, "also",
              "", 0);
}

static void add_rules(const struct total *total)
{
    for (int column = 0; column < (int)total->layout->columns.count; column++) {
        const struct pmux_cell *cell = &total->cells[column];
        struct buffer text = {0};
        struct finding finding;

        if (!recipe_at(total, column)->chosen || column_at(total, column)->level ||
            !metric_at(total, column)->finding || !(cell->flags & PMUX_CELL_OVER) ||
            cell->status == PMUX_SUSPECT)
            continue;
        finding = finding_of(total, column, "also");
        finding.sentence = end_sentence(&text, total, column);
        add(total, finding);
    }
}

void findings_see_total(struct findings *findings, const struct layout *layout,
                        const struct pmux_cell *cells, double elapsed_ns, double window_ns)
{
    struct total total = {findings, layout, cells, elapsed_ns, window_ns};

    findings->all.count = 0;
    add_trees(&total);
    add_rules(&total);
}

void findings_see_kernel(struct findings *findings, const struct layout *layout,
                         const struct pmux_cell *cells)
{
    struct total total = {.findings = findings, .layout = layout, .cells = cells};
    int node = next_bottleneck(&total, 0);

    FOR_EACH (finding, findings->all) {
        const char *advice;

        if (node == NONE || !finding->place ||
            strcmp(finding->where, scope_rules[SCOPE_KERNEL].name) != 0)
            continue;
        finding->place = arena_printf(&findings->memory, "%s %s", finding->place,
                                      or_empty(say_share(&total, node, "There, ")));
        if ((advice = finding_of(&total, node, NULL).advice))
            finding->advice = advice;
    }
}
