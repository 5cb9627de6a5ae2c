#include "core/model/selection.h"

#include "core/model/outline.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LEVEL = 2 };

struct selector {
    struct model *model;
    enum selection_mode mode;
    struct selection *selection;
    struct outline *outlines; /* by device */
    size_t device_count;
    unsigned level; /* how deep whole trees go */
    struct pmux_error *error;
};

/* Nothing here knows its inputs, or it is a node that says with `none` that it does not apply. */
static bool instance_is_missing(const struct model *model, const struct instance *instance)
{
    const struct node *node = graph_node(&model->graph, instance->value.sum);

    return !instance->value.items && node->op == OP_CONSTANT &&
           (node->tag >> 16 == QUALITY_MISSING >> 16 ||
            (instance->metric->tree && node->tag == (QUALITY_FAILED | REASON_NONE)));
}

static bool names_include(const struct names *names, const char *name)
{
    FOR_EACH (item, *names)
        if (name_equal(*item, name))
            return true;
    return false;
}

/* Whether a bare name leads to this entry, rather than to a better source's. */
static bool is_foremost(const struct selector *selector, size_t device, const struct entry *entry)
{
    struct pmux_error ignored;
    struct found_metric found;

    if (entry->tree)
        return !entry->outdone;
    view_find_metric(selector->model->views[device], entry->metric->name, NULL, &found, &ignored);
    return found.metric == entry->metric;
}

static bool is_within_level(const struct selector *selector, const struct entry *entry)
{
    return !selector->model->request->level || entry->level <= selector->model->request->level;
}

/* ---- What is wanted ---- */

static void want_subtree(struct entry *entry, unsigned level)
{
    for (struct entry *child = entry->first_child; child; child = child->next_sibling)
        if (child->level <= level && !child->metric->hidden) {
            child->wanted = true;
            want_subtree(child, level);
        }
}

static bool is_drilled(const struct selector *selector, const struct entry *entry)
{
    FOR_EACH (name, selector->model->request->drilled)
        if (entry->parent && strcmp(*name, entry->parent->metric->name) == 0)
            return true;
    return false;
}

static void want_defaults(struct selector *selector, bool only_trees)
{
    for (size_t device = 0; device < selector->device_count; device++)
        FOR_EACH (entry, selector->outlines[device]) {
            const struct metric *metric = entry->metric;
            bool in_tree =
                entry->tree && (entry->level <= selector->level || is_drilled(selector, entry));

            if (metric->hidden ||
                !catalog_is_primary(selector->model->session->catalog, metric->file))
                continue;
            if (selector->mode == SELECT_EVERYTHING)
                entry->wanted = is_within_level(selector, entry);
            else if (in_tree || (!only_trees && names_include(&metric->groups, "default")))
                entry->wanted |= is_foremost(selector, device, entry);
        }
}

/* A vendor's database replaces all that is built in for its device. */
static bool has_better_than_builtin(const struct outline *outline)
{
    FOR_EACH (entry, *outline)
        if (entry->matched && entry->tree && entry->metric->file->root->rank < RANK_BUILTIN)
            return true;
    return false;
}

static bool is_in_source(const struct entry *entry, const char *term, const char *colon)
{
    const char *source = entry->metric->file->source;

    return strncasecmp(source, term, (size_t)(colon - term)) == 0 && !source[colon - term];
}

/* The term is "all", a tree or a group, and can start with "source:". */
static bool want_group(struct selector *selector, size_t device, const char *term)
{
    const struct outline *outline = &selector->outlines[device];
    bool replaced = has_better_than_builtin(outline), any = false;
    const char *colon = strchr(term, ':');

    FOR_EACH (entry, *outline) {
        const struct metric *metric = entry->metric;
        bool qualified = colon && is_in_source(entry, term, colon);
        const char *name = qualified ? colon + 1 : term;
        bool by_all = name_equal(name, "all"),
             by_tree = entry->tree && name_equal(name, entry->tree);

        if (metric->hidden || !(by_all || by_tree || names_include(&metric->groups, name)))
            continue;
        any = true;
        if (!qualified && (!is_foremost(selector, device, entry) ||
                           (by_all && replaced && metric->file->root->rank >= RANK_BUILTIN)))
            continue;
        if (by_tree ? entry->level > selector->level && !is_drilled(selector, entry)
                    : !is_within_level(selector, entry))
            continue;
        entry->wanted = true;
        entry->named |= by_tree ? entry->level == 1 : !by_all || entry->matched;
        entry->unfolded |= !by_tree;
    }
    return any;
}

/* 1 if the term means something on some device, 0 if not, or a failure. */
static int want_term(struct selector *selector, const char *term)
{
    bool any = false;

    for (size_t device = 0; device < selector->device_count; device++) {
        struct found_metric found;
        struct entry *entry;
        int rc =
            view_find_metric(selector->model->views[device], term, NULL, &found, selector->error);

        if (rc < 0)
            return rc;
        if ((!found.metric || !found.exact) && want_group(selector, device, term)) {
            any = true;
        } else if (found.metric) {
            entry = outline_find(&selector->outlines[device], found.metric);
            any = entry->wanted = entry->named = entry->unfolded = true;
            want_subtree(entry, selector->model->request->level);
        }
    }
    return any;
}

static int fail_unknown_term(struct selector *selector, const char *term)
{
    struct suggestion suggestion = {.wanted = term};

    model_suggest(selector->model, false, &suggestion);
    for (size_t device = 0; device < selector->device_count; device++)
        FOR_EACH (entry, selector->outlines[device]) {
            suggestion_offer(&suggestion, or_empty(entry->tree));
            FOR_EACH (group, entry->metric->groups)
                suggestion_offer(&suggestion, *group);
        }
    if (suggestion.best[0])
        return fail(selector->error, -EINVAL, "unknown metric or group '%s'; did you mean '%s'?",
                    term, suggestion.best);
    return fail(
        selector->error, -EINVAL,
        "unknown metric or group '%s' for this hardware; see `pmux list`, or give --cpu or --gpu",
        term);
}

static int want_list(struct selector *selector, const char *list)
{
    int rc = want_term(selector, list);
    char *copy = rc ? NULL : arena_strdup(&selector->model->memory, list), *term;

    if (rc)
        return rc < 0 ? rc : 0;
    if (!copy)
        return fail_memory(selector->error);
    while (rc >= 0 && (term = strsep(&copy, ","))) {
        term += strspn(term, " ");
        if (*term && (rc = want_term(selector, term)) == 0)
            rc = fail_unknown_term(selector, term);
    }
    return rc < 0 ? rc : 0;
}

/* A configuration given now replaces those that a profile holds. */
static bool is_active_config(const struct selector *selector, const struct definitions *file)
{
    return file->root->rank == RANK_CONFIG &&
           file->root->stored == !selector->model->request->configs.count;
}

static int want_listed(struct selector *selector, const struct definitions *file)
{
    const struct yaml_node *list =
        file->reported.count ? yaml_get(file->yaml.root, "metrics") : NULL;

    for (const struct yaml_node *item = list && list->first ? list->first : list; item;
         item = list->first ? item->next : NULL) {
        int rc = item->kind == YAML_TEXT ? want_list(selector, item->text) : 0;

        if (rc == -EINVAL)
            return yaml_fail(selector->error, &file->yaml, item, 0, "%s", selector->error->message);
        if (rc < 0)
            return rc;
    }
    return 0;
}

/* 1 if the configurations ask for anything, 0 if not, or a failure. */
static int want_configured(struct selector *selector, bool with_metrics)
{
    struct strings *events = &selector->selection->events;
    int any = 0, rc;

    for (size_t device = 0; device < selector->device_count; device++) {
        FOR_EACH (entry, selector->outlines[device])
            if (with_metrics && is_active_config(selector, entry->metric->file) &&
                !entry->metric->hidden) {
                entry->wanted = entry->named = is_within_level(selector, entry);
                any = 1;
            }
    }
    for (size_t device = 0; device < selector->device_count; device++)
        FOR_EACH (seen, selector->model->views[device]->files) {
            if (!is_active_config(selector, seen->file) ||
                (device != HOST_DEVICE && !seen->matched))
                continue;
            any |= seen->file->reported.count || seen->file->counted.count;
            if (with_metrics && (rc = want_listed(selector, seen->file)) < 0)
                return rc;
            FOR_EACH (event, seen->file->counted)
                if (!ARRAY_PUSH(*events, *event))
                    return fail_memory(selector->error);
        }
    return any;
}

static int want_requested(struct selector *selector)
{
    const struct request *request = selector->model->request;
    int configured = want_configured(selector, !request->metrics.count), rc;

    if (configured < 0)
        return configured;
    FOR_EACH (list, request->events)
        if (!ARRAY_PUSH(selector->selection->events, *list))
            return fail_memory(selector->error);
    FOR_EACH (list, request->metrics)
        if ((rc = want_list(selector, *list)) < 0)
            return rc;
    if (!request->metrics.count && !configured && (!request->events.count || request->level))
        want_defaults(selector, request->events.count);
    return 0;
}

/* ---- What is kept ---- */

/* A metric without a match belongs to the kind of device that has its first hardware input, and a
 * tree to the kind that its first level needs. 1 if that is this device, 0 if not, or a failure. */
static int belongs_here(struct selector *selector, size_t device, const struct entry *entry)
{
    const struct pmux_device *devices = selector->model->hardware->devices.items;
    struct instance instance = {0};

    if (entry->matched || entry->root->matched)
        return true;
    if (entry->orphan)
        return false;
    FOR_EACH (other, selector->outlines[device]) {
        bool counts = entry->tree ? other->level == 1 && !other->matched &&
                                        name_equal(other->tree, entry->tree) &&
                                        same_source(other->metric->file, entry->root->metric->file)
                                  : other == entry;
        int rc = counts && instance.anchor == HOST_DEVICE
                     ? model_instance(selector->model, other->metric, HOST_DEVICE, &instance,
                                      selector->error)
                     : 0;

        if (rc < 0)
            return rc;
    }
    return instance.anchor == HOST_DEVICE ? device == HOST_DEVICE
                                          : devices[device].kind == devices[instance.anchor].kind;
}

static bool in_same_tree(const struct entry *a, const struct entry *b)
{
    return a->tree && b->tree && name_equal(a->tree, b->tree) &&
           same_source(a->root->metric->file, b->root->metric->file);
}

/* Without being named, a metric is left out where nothing knows its inputs. A CPU's own tree stays,
 * so that the report says why it has no values. */
static int find_kept(struct selector *selector, size_t device)
{
    const struct outline *outline = &selector->outlines[device];
    struct model *model = selector->model;
    bool is_cpu = model->hardware->devices.items[device].kind == PMUX_DEVICE_CPU;
    bool keeps_depth = selector->mode != SELECT_FOR_CAPTURE || model->request->level;

    FOR_EACH (entry, *outline) {
        struct instance instance;
        int rc = entry->wanted ? belongs_here(selector, device, entry) : 0;

        if (!(entry->wanted = rc > 0) && rc == 0)
            continue;
        if (rc < 0 ||
            (rc = model_instance(model, entry->metric, device, &instance, selector->error)) < 0)
            return rc;
        if (entry->named || selector->mode == SELECT_EVERYTHING ||
            (is_cpu && entry->matched && entry->level == 1) ||
            !instance_is_missing(model, &instance))
            for (struct entry *up = entry; up; up = up->parent)
                up->kept = true;
    }
    FOR_EACH (root, *outline)
        if (root->level == 1 && root->kept)
            FOR_EACH (entry, *outline)
                if ((keeps_depth || entry->level == 1) && !entry->kept && entry->wanted)
                    entry->kept = in_same_tree(root, entry);
    return 0;
}

static bool has_all_siblings(const struct outline *outline, const struct entry *entry)
{
    if (entry->parent) {
        for (const struct entry *other = entry->parent->first_child; other;
             other = other->next_sibling)
            if (!other->metric->hidden && other->chosen < 0 && !(other->wanted && other->kept))
                return false;
        return true;
    }
    FOR_EACH (other, *outline)
        if (other->level == 1 && !other->metric->hidden && !other->wanted &&
            in_same_tree(entry, other))
            return false;
    return true;
}

static int choose(struct selector *selector, size_t device, struct entry *entry)
{
    struct chosen chosen = {.tree = entry->tree,
                            .level = entry->level,
                            .parent = -1,
                            .named = entry->named,
                            .unfolded = entry->unfolded};
    int rc = 0;

    if (entry->wanted && entry->kept) {
        if (entry->parent) {
            chosen.parent = entry->parent->chosen;
            chosen.parent_metric = entry->parent->metric;
        }
        if (entry->tree) {
            chosen.about_tree = view_find_tree(selector->model->views[device],
                                               entry->root->metric->file, entry->tree);
            chosen.has_all_siblings = has_all_siblings(&selector->outlines[device], entry);
        }
        entry->chosen = (int)selector->selection->metrics.count;
        rc = model_instance(selector->model, entry->metric, device, &chosen.instance,
                            selector->error);
        if (rc == 0 && !ARRAY_PUSH(selector->selection->metrics, chosen))
            rc = fail_memory(selector->error);
    }
    entry->kept = false;
    for (struct entry *child = entry->first_child; child && rc == 0; child = child->next_sibling)
        rc = choose(selector, device, child);
    return rc;
}

static int choose_in_order(struct selector *selector, size_t device)
{
    const struct outline *outline = &selector->outlines[device];
    int rc = find_kept(selector, device);

    FOR_EACH (first, *outline) {
        if (first->level != 1 || !first->kept)
            continue;
        for (struct entry *root = first; root < outline->items + outline->count && rc == 0; root++)
            if (root->level == 1 && in_same_tree(first, root))
                rc = choose(selector, device, root);
    }
    FOR_EACH (entry, *outline)
        if (rc == 0 && !entry->parent && entry->kept)
            rc = choose(selector, device, entry);
    return rc;
}

static int check_siblings(struct selector *selector, size_t device, const struct metric *metric)
{
    FOR_EACH (name, metric->siblings) {
        struct suggestion suggestion = {.wanted = *name};
        struct found_metric found;
        int rc =
            view_find_metric(selector->model->views[device], *name, NULL, &found, selector->error);

        if (rc == 0 && found.metric)
            continue;
        model_suggest(selector->model, false, &suggestion);
        return yaml_fail(selector->error, &metric->file->yaml, yaml_get(metric->node, "sibling"), 0,
                         "unknown sibling '%s'%s%s%s", *name,
                         suggestion.best[0] ? "; did you mean '" : "", suggestion.best,
                         suggestion.best[0] ? "'?" : "");
    }
    return 0;
}

/* A mistake in a configuration is reported whether or not its metric is asked for. */
static int check_configurations(struct selector *selector, size_t device)
{
    struct model *model = selector->model;

    FOR_EACH (entry, selector->outlines[device]) {
        struct instance instance;
        node_id condition;
        int rc =
            model_is_strict(model, entry->metric->file) ? belongs_here(selector, device, entry) : 0;

        if (rc > 0 &&
            (rc = model_instance(model, entry->metric, device, &instance, selector->error)) == 0 &&
            (rc = check_siblings(selector, device, entry->metric)) == 0)
            rc = model_threshold(model, &instance, entry->parent ? entry->parent->metric : NULL,
                                 &condition, selector->error);
        if (rc < 0)
            return rc;
    }
    return 0;
}

int selection_make(struct model *model, enum selection_mode mode, struct selection *selection,
                   struct pmux_error *error)
{
    size_t count = model->hardware->devices.count;
    struct selector selector = {model,     mode,
                                selection, ARENA_NEW(&model->memory, struct outline, count),
                                count,     model->request->level,
                                error};
    int rc = selector.outlines ? 0 : fail_memory(error);

    if (!selector.level)
        selector.level = mode == SELECT_FOR_RUN ? DEFAULT_LEVEL : LEVEL_LIMIT;
    for (size_t device = 0; device < count && rc == 0; device++)
        rc = outline_build(model, device, &selector.outlines[device], error);
    for (size_t device = 0; device < count && rc == 0; device++)
        rc = check_configurations(&selector, device);
    if (rc == 0)
        rc = want_requested(&selector);
    for (size_t device = 0; device < count && rc == 0; device++)
        rc = choose_in_order(&selector, device);
    return rc < 0 ? rc : model_check_settings(model, error);
}

void selection_free(struct selection *selection)
{
    free(selection->metrics.items);
    free(selection->events.items);
    *selection = (struct selection){0};
}
