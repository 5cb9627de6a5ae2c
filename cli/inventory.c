#include "cli/inventory.h"

static const char *const columns[ITEM_COLUMN_COUNT] = {
    "kind",   "device",  "name",        "status",    "reason", "unit",   "type",
    "source", "version", "id",          "encoding",  "shape",  "groups", "tree",
    "#level", "parent",  "formula",     "threshold", "sample", "domain", "area",
    "usage",  "guid",    "description", "advice"};

int inventory_open(struct inventory *inventory, struct options *options, struct pmux_error *error)
{
    int rc = listing_open_session(options, PMUX_TARGET_COMMAND, &inventory->session, error);

    inventory->listing.columns = columns;
    inventory->listing.column_count = ITEM_COLUMN_COUNT;
    return rc < 0
               ? rc
               : survey_make(&inventory->survey, inventory->session, &inventory->session->request,
                             SELECT_EVERYTHING, &inventory->memory, error);
}

int inventory_finish(struct inventory *inventory, const struct options *options, int rc,
                     struct pmux_error *error)
{
    rc = listing_finish(&inventory->listing, options, rc, error);
    if (rc != -EPIPE)
        say_notes(inventory->session, rc < 0 ? PMUX_LEVEL_WARNING : PMUX_LEVEL_INFO);
    survey_free(&inventory->survey);
    arena_free(&inventory->memory);
    session_close(inventory->session);
    return rc;
}

static void add_item(struct inventory *inventory, const char **cells)
{
    cells[ITEM_STATUS] = cells[ITEM_REASON] ? "unavailable" : "available";
    listing_add(&inventory->listing, cells);
}

void inventory_add_device(struct inventory *inventory, const struct provider *provider)
{
    add_item(inventory,
             (const char *[ITEM_COLUMN_COUNT]){[ITEM_KIND] = "device",
                                               [ITEM_DEVICE] = provider->device.name,
                                               [ITEM_NAME] = provider->device.name,
                                               [ITEM_SOURCE] = provider->backend->name,
                                               [ITEM_ID] = provider->device.id,
                                               [ITEM_DESCRIPTION] = provider->device.description});
}

static const char *join(struct arena *memory, const struct names *names)
{
    const char *all = NULL;

    FOR_EACH (name, *names)
        all = all ? arena_printf(memory, "%s, %s", all, *name) : *name;
    return all;
}

static const char *why_unavailable(const struct survey *survey, const struct vector *value)
{
    const struct node *node =
        graph_node(&survey->model.graph, value->items ? value->items[0] : value->sum);

    return node->op == OP_CONSTANT && !quality_has_value(node->tag)
               ? or_empty(quality_reason(&survey->reasons, node->tag))
               : NULL;
}

void inventory_add_metric(struct inventory *inventory, const struct chosen *chosen)
{
    const struct survey *survey = &inventory->survey;
    const struct metric *metric = chosen->instance.metric;
    const struct metric *definition = instance_definition(&chosen->instance);
    struct arena *memory = &inventory->listing.memory;

    add_item(inventory,
             (const char *[ITEM_COLUMN_COUNT]){
                 [ITEM_KIND] = "metric",
                 [ITEM_DEVICE] = survey->hardware.devices.items[chosen->instance.device].name,
                 [ITEM_NAME] = chosen->name ? chosen->name : metric->name,
                 [ITEM_REASON] = why_unavailable(survey, &chosen->instance.value),
                 [ITEM_UNIT] = metric->unit || !chosen->tree ? metric->unit : "%",
                 [ITEM_TYPE] = metric->whole ? "uint64" : "float64",
                 [ITEM_SOURCE] = definition->file->source,
                 [ITEM_VERSION] = definition->file->version,
                 [ITEM_GROUPS] = join(memory, &metric->groups),
                 [ITEM_TREE] = chosen->tree,
                 [ITEM_LEVEL] = chosen->level ? arena_printf(memory, "%u", chosen->level) : NULL,
                 [ITEM_PARENT] = chosen->parent_name,
                 [ITEM_FORMULA] = definition->expr ? definition->expr->text : NULL,
                 [ITEM_THRESHOLD] = metric->threshold ? metric->threshold->text : NULL,
                 [ITEM_SAMPLE] = join(memory, &metric->samples),
                 [ITEM_DOMAIN] = metric->domain,
                 [ITEM_AREA] = metric->area,
                 [ITEM_USAGE] = metric->usage,
                 [ITEM_GUID] = metric->guid,
                 [ITEM_DESCRIPTION] = metric->description,
                 [ITEM_ADVICE] = chosen->advice ? chosen->advice : metric->advice});
}

void inventory_add_counter(struct inventory *inventory, const struct provider *provider,
                           const struct pmux_counter *counter)
{
    add_item(inventory, (const char *[ITEM_COLUMN_COUNT]){
                            [ITEM_KIND] = "counter",
                            [ITEM_DEVICE] = provider ? provider->device.name : "",
                            [ITEM_NAME] = or_empty(counter->name),
                            [ITEM_REASON] = counter->unavailable,
                            [ITEM_UNIT] = counter->unit,
                            [ITEM_TYPE] = counter->type == PMUX_TYPE_F64 ? "float64" : "uint64",
                            [ITEM_SOURCE] = provider ? provider->backend->name : NULL,
                            [ITEM_ENCODING] = counter->encoding,
                            [ITEM_SHAPE] = counter->shape,
                            [ITEM_DESCRIPTION] = counter->description});
}
