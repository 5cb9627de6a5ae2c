/* Keeps those of the wanted metrics that belong in the report, and orders and names them. */
#include "core/model/selection.h"

#include "core/model/wanted.h"

#include <stdio.h>
#include <stdlib.h>

/* The work on one device. */
struct chooser {
    struct model *model;
    enum selection_mode mode;
    struct selection *selection;
    size_t device;
    const struct outline *outline;
    /* A catalog's metrics that another source stands in for. */
    struct instance first_replaced;
    size_t replaced_count;
    struct pmux_error *error;
};

/* ---- What is kept ---- */

static bool is_none(const struct model *model, const struct instance *instance)
{
    const struct node *node = graph_node(&model->graph, instance->value.sum);

    return !instance->value.items && node->op == OP_CONSTANT &&
           node->tag == (QUALITY_FAILED | REASON_NONE);
}

/* Nothing here knows its inputs, or it is a node that says with `none` that it does not apply. */
static bool instance_is_missing(const struct model *model, const struct instance *instance)
{
    const struct node *node = graph_node(&model->graph, instance->value.sum);

    return (!instance->value.items && node->op == OP_CONSTANT && quality_is_missing(node->tag)) ||
           (instance->metric->tree && is_none(model, instance));
}

static int find_anchor(struct chooser *chooser, const struct entry *entry, size_t *anchor)
{
    struct instance instance;
    int rc = model_instance(chooser->model, entry->metric, HOST_DEVICE, &instance, chooser->error);

    *anchor = instance.anchor;
    return rc;
}

static int find_tree_anchor(struct chooser *chooser, struct outline_tree *tree, size_t *anchor)
{
    int rc = 0;

    for (const struct entry *root = tree->has_anchor ? NULL : tree->first_root;
         root && rc == 0 && tree->anchor == HOST_DEVICE; root = root->next_sibling)
        if (!root->matched)
            rc = find_anchor(chooser, root, &tree->anchor);
    tree->has_anchor = true;
    *anchor = tree->anchor;
    return rc;
}

/* A metric without a match belongs to the kind of device that has its first hardware input, and a
 * tree to the kind that its first level needs. 1 if that is this device, 0 if not, or a failure. */
static int belongs_here(struct chooser *chooser, const struct entry *entry)
{
    const struct pmux_device *devices = chooser->model->hardware->devices.items;
    size_t anchor;
    int rc;

    if (entry->matched || entry->root->matched)
        return true;
    if (entry->orphan)
        return false;
    rc = entry->tree ? find_tree_anchor(chooser, entry->tree, &anchor)
                     : find_anchor(chooser, entry, &anchor);
    if (rc < 0)
        return rc;
    if (anchor == HOST_DEVICE)
        return chooser->device == HOST_DEVICE;
    return devices[chooser->device].kind == devices[anchor].kind;
}

static void count_replaced(struct chooser *chooser, const struct instance *instance)
{
    if (!chooser->replaced_count++)
        chooser->first_replaced = *instance;
}

/* Outside trees, metrics of one name can differ in their unit, so the stand-in is reported itself.
 * It comes later in the outline. */
static int give_way(struct chooser *chooser, struct entry *entry, struct instance instance)
{
    struct found_metric found;
    struct entry *other;
    int rc;

    if (entry->tree || entry->prefix || (chooser->mode == SELECT_EVERYTHING && !entry->named))
        return 0;
    rc = model_find_stand_in(chooser->model, &instance, &found, chooser->error);
    if (rc < 0 || !found.metric)
        return rc;
    other = outline_find(chooser->outline, found.metric);
    other->wanted = true;
    other->named |= entry->named;
    other->unfolded |= entry->unfolded;
    entry->wanted = false;
    instance.stand_in = found.metric;
    instance.own_lack = model_lack(chooser->model, &instance);
    count_replaced(chooser, &instance);
    return 0;
}

/* Without being named, a metric is left out where nothing knows its inputs. A CPU's own tree stays,
 * so that the report says why it has no values. */
static int keep_if_useful(struct chooser *chooser, struct entry *entry)
{
    struct model *model = chooser->model;
    bool is_cpu = model->hardware->devices.items[chooser->device].kind == PMUX_DEVICE_CPU;
    struct instance instance;
    int rc = belongs_here(chooser, entry);

    entry->wanted = rc > 0;
    if (rc <= 0 ||
        (rc = model_instance(model, entry->metric, chooser->device, &instance, chooser->error)) <
            0 ||
        (rc = give_way(chooser, entry, instance)) < 0 || !entry->wanted)
        return rc;
    if (!entry->named && chooser->mode != SELECT_EVERYTHING &&
        !(is_cpu && entry->matched && entry->level == 1) && instance_is_missing(model, &instance))
        return 0;
    /* Such a node is shown with its tree, but is no reason to show the tree. */
    if (!entry->named && chooser->mode != SELECT_EVERYTHING && entry->parent && !entry->matched &&
        is_none(model, &instance))
        return 0;
    for (struct entry *up = entry; up; up = up->parent)
        up->kept = true;
    if (entry->tree)
        entry->tree->kept = true;
    return 0;
}

static bool is_no_partition(const struct outline_tree *tree)
{
    return tree->about && !tree->about->partition;
}

/* A root of a tree that is no partition, such as one of stall cycles, is a share of something else
 * than slots. So where it stands in, its tree is reported in place of the root's own. */
static int change_trees(struct chooser *chooser, struct entry *root)
{
    struct instance instance;
    struct entry *other;
    int rc =
        model_instance(chooser->model, root->metric, chooser->device, &instance, chooser->error);

    if (rc < 0 || !instance.stand_in)
        return rc;
    other = outline_find(chooser->outline, instance.stand_in);
    if (other->level != 1 || !is_no_partition(other->tree))
        return 0;
    outline_hand_over(root, other);
    root->tree->is_replaced = true;
    return 0;
}

static int find_kept(struct chooser *chooser)
{
    bool keeps_depth = chooser->mode != SELECT_FOR_CAPTURE || chooser->model->request->level;

    FOR_EACH (entry, *chooser->outline) {
        bool is_root = entry->level == 1 && entry->wanted && entry->matched && !entry->prefix;
        int rc = is_root ? change_trees(chooser, entry) : 0;

        if (rc < 0)
            return rc;
    }
    FOR_EACH (entry, *chooser->outline) {
        int rc;

        entry->wanted |= entry->yields_to && !entry->yields_to->wanted;
        if (entry->tree && entry->tree->is_replaced && !entry->unfolded)
            entry->wanted = false;
        if (entry->wanted && (rc = keep_if_useful(chooser, entry)) < 0)
            return rc;
    }
    FOR_EACH (entry, *chooser->outline)
        if (entry->tree && entry->tree->kept && (keeps_depth || entry->level == 1))
            entry->kept |= entry->wanted;
    return 0;
}

/* ---- Names ---- */

/* A user's helper or constant is in the report, and so takes the name, only when it is named. */
static bool has_lost_its_name(const struct chooser *chooser, const struct metric *metric)
{
    const struct model *model = chooser->model;
    const struct metric *users;
    size_t home;

    if (metric->file->author != AUTHOR_PMUX ||
        !(users = model_users_metric(model, chooser->device, metric->name, &home)))
        return false;
    return (!users->hidden && catalog_is_primary(model->session->catalog, users->file)) ||
           outline_find(&chooser->selection->outlines[home], users)->named;
}

static const char *name_of(const struct chooser *chooser, const struct entry *entry)
{
    const struct metric *metric = entry->metric;

    if (!has_lost_its_name(chooser, metric))
        return metric->name;
    return arena_printf(&chooser->model->memory, "%s:%s",
                        entry->prefix ? entry->prefix : metric->file->source, metric->name);
}

static const char *name_of_tree(const struct chooser *chooser, struct outline_tree *tree)
{
    if (tree->best->name_is_used)
        return arena_printf(&chooser->model->memory, "%s:%s", tree->file->source, tree->name);
    tree->best->name_is_used = true;
    return tree->name;
}

/* ---- The order ---- */

static bool are_all_chosen(const struct entry *first)
{
    for (const struct entry *entry = first; entry; entry = entry->next_sibling)
        if (!entry->metric->hidden && !(entry->wanted && entry->kept))
            return false;
    return true;
}

/* A catalog's node without advice has that of the node that it replaces. */
static const char *advice_of(const struct chooser *chooser, const struct entry *entry,
                             const char *of_parent)
{
    struct found_metric found = {.metric = entry->metric};

    while (entry->tree && found.metric && !found.metric->advice &&
           found.metric->file->author == AUTHOR_VENDOR)
        view_find_outranked(chooser->model->views[chooser->device], found.metric, &found);
    return found.metric && found.metric->advice ? found.metric->advice : of_parent;
}

static int choose_siblings(struct chooser *chooser, const struct entry *first, struct chosen place);

/* `place` has what the entry shares with its siblings. */
static int choose(struct chooser *chooser, const struct entry *entry, struct chosen place)
{
    struct chosen chosen = place;
    int index = -1, rc;

    chosen.name = name_of(chooser, entry);
    chosen.advice = place.advice = advice_of(chooser, entry, place.advice);
    if (entry->wanted && entry->kept) {
        chosen.level = entry->level;
        chosen.named = entry->named;
        chosen.unfolded = entry->unfolded;
        index = (int)chooser->selection->metrics.count;
        rc = model_instance(chooser->model, entry->metric, chooser->device, &chosen.instance,
                            chooser->error);
        if (rc < 0)
            return rc;
        if (!ARRAY_PUSH(chooser->selection->metrics, chosen))
            return fail_memory(chooser->error);
        if (chosen.instance.stand_in)
            count_replaced(chooser, &chosen.instance);
    }
    place.parent = index;
    place.parent_metric = entry->metric;
    place.parent_name = chosen.name;
    return choose_siblings(chooser, entry->first_child, place);
}

static int choose_siblings(struct chooser *chooser, const struct entry *first, struct chosen place)
{
    int rc = 0;

    place.has_all_siblings = place.tree && are_all_chosen(first);
    for (const struct entry *entry = first; entry && rc == 0; entry = entry->next_sibling)
        rc = choose(chooser, entry, place);
    return rc;
}

static void tell_replaced(const struct chooser *chooser)
{
    const struct instance *first = &chooser->first_replaced;
    const struct model *model = chooser->model;
    char more[64] = "";

    /* The plan of a live run has said it. */
    if (!chooser->replaced_count || (chooser->mode == SELECT_FOR_RUN && !model->planning))
        return;
    if (chooser->replaced_count > 1)
        snprintf(more, sizeof more, " and %zu more", chooser->replaced_count - 1);
    host_log(&model->session->host, PMUX_LEVEL_INFO,
             "%s%s of %s come%s from %s, since the formula in %s has no value here: %s",
             first->metric->name, more, model->hardware->devices.items[chooser->device].name,
             *more ? "" : "s", first->stand_in->file->source, first->metric->file->source,
             quality_reason(model->reasons, first->own_lack));
}

static int choose_in_order(struct chooser *chooser)
{
    int rc = find_kept(chooser);

    FOR_EACH (entry, *chooser->outline) {
        struct outline_tree *tree = entry->tree;

        if (rc < 0 || entry->level != 1 || !entry->kept || !tree->kept)
            continue;
        tree->kept = false;
        rc = choose_siblings(chooser, tree->first_root,
                             (struct chosen){.tree = name_of_tree(chooser, tree),
                                             .about_tree = tree->about,
                                             .parent = -1});
    }
    FOR_EACH (entry, *chooser->outline)
        if (rc == 0 && !entry->tree && !entry->parent && entry->kept)
            rc = choose(chooser, entry, (struct chosen){.parent = -1});
    if (rc == 0)
        tell_replaced(chooser);
    return rc == 0 && chooser->model->memory.failed ? fail_memory(chooser->error) : rc;
}

/* ---- Mistakes ---- */

static int check_siblings(struct chooser *chooser, const struct metric *metric)
{
    FOR_EACH (name, metric->siblings) {
        struct suggestion suggestion = {.wanted = *name};
        struct found_metric found;
        int rc = view_find_metric(chooser->model->views[chooser->device], *name, NULL, &found,
                                  chooser->error);

        if (rc == 0 && found.metric)
            continue;
        model_suggest(chooser->model, false, &suggestion);
        return yaml_fail(chooser->error, &metric->file->yaml, yaml_get(metric->node, "sibling"), 0,
                         "unknown sibling '%s'%s%s%s", *name,
                         suggestion.best[0] ? "; did you mean '" : "", suggestion.best,
                         suggestion.best[0] ? "'?" : "");
    }
    return 0;
}

/* A mistake in a configuration is reported whether or not its metric is asked for. */
static int check_configurations(struct chooser *chooser)
{
    struct model *model = chooser->model;

    FOR_EACH (entry, *chooser->outline) {
        struct instance instance;
        node_id condition;
        int rc = model_is_strict(model, entry->metric->file) ? belongs_here(chooser, entry) : 0;

        if (rc > 0 &&
            (rc = model_instance(model, entry->metric, chooser->device, &instance,
                                 chooser->error)) == 0 &&
            (rc = check_siblings(chooser, entry->metric)) == 0)
            rc = model_threshold(model, &instance, entry->parent ? entry->parent->metric : NULL,
                                 &condition, chooser->error);
        if (rc < 0)
            return rc;
    }
    return 0;
}

static int on_each_device(struct chooser all, int (*step)(struct chooser *))
{
    int rc = 0;

    for (; all.device < all.model->hardware->devices.count && rc == 0; all.device++) {
        struct chooser chooser = all;

        chooser.outline = &all.selection->outlines[all.device];
        rc = step(&chooser);
    }
    return rc;
}

int selection_make(struct model *model, enum selection_mode mode, struct selection *selection,
                   struct pmux_error *error)
{
    struct chooser all = {.model = model, .mode = mode, .selection = selection, .error = error};
    size_t count = model->hardware->devices.count;
    int rc = 0;

    if (!(selection->outlines = ARENA_NEW(&model->memory, struct outline, count)))
        return fail_memory(error);
    for (size_t device = 0; device < count && rc == 0; device++)
        rc = outline_build(model, device, &selection->outlines[device], error);
    if (rc < 0 || (rc = on_each_device(all, check_configurations)) < 0 ||
        (rc = wanted_mark(model, mode, selection, error)) < 0 ||
        (rc = on_each_device(all, choose_in_order)) < 0)
        return rc;
    return model_check_settings(model, error);
}

void selection_free(struct selection *selection)
{
    free(selection->metrics.items);
    free(selection->events.items);
    *selection = (struct selection){0};
}
