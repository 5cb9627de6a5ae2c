#include "cli/inventory.h"

#include "core/model/outline.h"

#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 13 };

static const struct command_spec command = {
    .usage = "explain [OPTIONS] METRIC",
    .about = "Shows a metric's formula, threshold and advice, with the metrics and counters behind "
             "it.",
    .examples = "  pmux explain Blocked\n"
                "  pmux explain --cpu GenuineIntel-6-8F Memory_Bound\n",
    .families = OPTIONS_HARDWARE | OPTIONS_OUTPUT};

/* ---- Text ---- */

static void print_field(const char *label, const char *text, bool color, struct buffer *out)
{
    struct buffer lines = {0};

    if (!text)
        return;
    paragraph_print(text, LABEL_WIDTH, LABEL_WIDTH, STYLE_PLAIN, color, &lines);
    out->failed |= lines.failed;
    if (lines.length > LABEL_WIDTH)
        buffer_printf(out, "  %-*s%s", LABEL_WIDTH - 2, label, buffer_text(&lines) + LABEL_WIDTH);
    buffer_free(&lines);
}

static void print_metric(const char *const *cells, bool color, struct buffer *out)
{
    static const struct {
        enum item_column column;
        const char *label;
    } fields[] = {
        {ITEM_DESCRIPTION, "Meaning"}, {ITEM_DEVICE, "Device"},       {ITEM_FORMULA, "Formula"},
        {ITEM_UNIT, "Unit"},           {ITEM_TREE, "Tree"},           {ITEM_LEVEL, "Level"},
        {ITEM_PARENT, "Parent"},       {ITEM_THRESHOLD, "Threshold"}, {ITEM_ADVICE, "Advice"},
        {ITEM_SAMPLE, "Sample"},       {ITEM_GROUPS, "Groups"},       {ITEM_DOMAIN, "Domain"},
        {ITEM_AREA, "Area"},           {ITEM_USAGE, "Usage"},         {ITEM_GUID, "GUID"},
        {ITEM_SOURCE, "Source"},       {ITEM_VERSION, "Version"},     {ITEM_REASON, "No value"}};

    buffer_puts(out, out->length ? "\n" : "");
    paragraph_print(cells[ITEM_NAME], 0, 0, STYLE_STRONG, color, out);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        print_field(fields[i].label, cells[fields[i].column], color, out);
}

/* The rows of one explanation are the metric, the helpers and counters behind it, and its
 * children. Only the metric has a status that is its own. */
static void print_text(const struct listing *listing, bool color, struct buffer *out)
{
    const char *previous = "";

    for (size_t row = 0; row < listing_row_count(listing); row++) {
        const char *const *cells = listing_row(listing, row);
        const char *kind = cells[ITEM_KIND], *label = strcmp(kind, "counter") == 0 ? "Counters"
                                                      : strcmp(kind, "child") == 0 ? "Children"
                                                                                   : "Where";
        const char *detail = *label == 'W'                  ? cells[ITEM_FORMULA]
                             : cells[ITEM_REASON]           ? cells[ITEM_REASON]
                             : strcmp(kind, "counter") == 0 ? cells[ITEM_ENCODING]
                                                            : cells[ITEM_DESCRIPTION];
        struct buffer line = {0};

        buffer_printf(&line, "%s%s%s", cells[ITEM_NAME],
                      !detail         ? ""
                      : *label == 'W' ? " = "
                                      : ": ",
                      or_empty(detail));
        if (strcmp(kind, "metric") == 0)
            print_metric(cells, color, out);
        else
            print_field(strcmp(kind, previous) ? label : "", buffer_text(&line), color, out);
        out->failed |= line.failed;
        buffer_free(&line);
        previous = kind;
    }
}

/* ---- Rows ---- */

static void add_relative(struct inventory *inventory, const char *kind, const struct chosen *chosen)
{
    struct strings *cells = &inventory->listing.cells;

    inventory_add_metric(inventory, chosen);
    if (!inventory->listing.memory.failed)
        cells->items[cells->count - ITEM_COLUMN_COUNT + ITEM_KIND] = kind;
}

static bool add_inputs(struct inventory *inventory, const struct instance *explained)
{
    struct survey *survey = &inventory->survey;
    const struct vector *value = &explained->value;
    bool *added = ARENA_NEW(&inventory->memory, bool,
                            survey->model.instances.count + survey->counters.count + 1);
    struct node_list reached = {0};
    bool complete =
        added && graph_reach(&survey->model.graph, value->items ? value->items : &value->sum,
                             value->items ? value->count : 1, false, &reached);

    for (size_t i = reached.count; complete && i--;) {
        const struct node *node = graph_node(&survey->model.graph, reached.items[i]);
        const struct instance *helper =
            node->op == OP_METRIC ? &survey->model.instances.items[node->tag] : NULL;

        if (!helper || helper->metric == explained->metric ||
            helper->metric == explained->stand_in || added[node->tag])
            continue;
        added[node->tag] = true;
        add_relative(inventory, "helper", &(struct chosen){.instance = *helper});
    }
    for (size_t i = 0; complete && i < reached.count; i++) {
        const struct node *node = graph_node(&survey->model.graph, reached.items[i]);
        const struct plan_counter *counter =
            node->op == OP_INPUT ? survey->counters.items[node->tag].counter : NULL;

        if (!counter || added[survey->model.instances.count + node->tag])
            continue;
        added[survey->model.instances.count + node->tag] = true;
        inventory_add_counter(inventory, counter->provider, &counter->counter);
    }
    free(reached.items);
    return complete;
}

static int add_children(struct inventory *inventory, const struct chosen *parent,
                        struct pmux_error *error)
{
    struct model *model = &inventory->survey.model;
    size_t device = parent->instance.device;
    const struct outline *outline = &inventory->survey.selection.outlines[device];
    int rc = 0;

    for (const struct entry *child = outline_find(outline, parent->instance.metric)->first_child;
         child && rc == 0; child = child->next_sibling) {
        struct chosen chosen = {
            .tree = parent->tree, .level = child->level, .parent_name = parent->name};

        if ((rc = model_instance(model, child->metric, device, &chosen.instance, error)) == 0)
            add_relative(inventory, "child", &chosen);
    }
    return rc;
}

/* A trace brings the tree elapsed to a machine without an accelerator. */
static int survey_with_accelerators(struct inventory *inventory, struct pmux_error *error)
{
    struct session *session = inventory->session;
    int rc = session_add_definitions(session, "accelerator", NULL, error);

    if (rc < 0)
        return rc;
    survey_free(&inventory->survey);
    return survey_make(&inventory->survey, session, &session->request, SELECT_EVERYTHING,
                       &inventory->memory, error);
}

static int explain(struct inventory *inventory, struct options *options, struct pmux_error *error)
{
    int rc;

    if (!options->operands.count)
        return fail(error, -EINVAL, "give a metric; `pmux list` shows them");
    FOR_EACH (name, options->operands)
        if (!ARRAY_PUSH(options->request.metrics, *name))
            return fail_memory(error);
    rc = inventory_open(inventory, options, error);
    if (rc == -EINVAL && inventory->survey.session)
        rc = survey_with_accelerators(inventory, error);
    if (rc < 0)
        return rc;
    FOR_EACH (chosen, inventory->survey.selection.metrics) {
        inventory_add_metric(inventory, chosen);
        if (!add_inputs(inventory, &chosen->instance))
            return fail_memory(error);
        if (chosen->tree && (rc = add_children(inventory, chosen, error)) < 0)
            return rc;
    }
    return inventory->survey.selection.metrics.count
               ? 0
               : fail(error, -EINVAL, "no device here has '%s'; give --cpu or --gpu",
                      options->operands.items[0]);
}

int command_explain(int argc, char **argv)
{
    struct inventory inventory = {.listing = {.print_text = print_text}};
    struct options options = {0};
    struct pmux_error error;
    int rc = options_parse(&command, NULL, argc, argv, &options, &error);

    if (rc == 0)
        rc = explain(&inventory, &options, &error);
    rc = inventory_finish(&inventory, &options, rc, &error);
    options_free(&options);
    return exit_status(rc, &error);
}
