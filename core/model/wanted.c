#include "core/model/wanted.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LEVEL = 2 };

/* An entry in a group or a tree. */
struct member {
    struct entry *entry;
    size_t device;
    bool by_tree;
    const struct member *next;
};

struct selector {
    struct model *model;
    enum selection_mode mode;
    struct selection *selection;
    struct outline *outlines; /* by device */
    size_t device_count;
    unsigned level; /* how deep whole trees go */
    /* Groups and trees by their folded names; made for the first term of -m. */
    struct map group_names;
    ARRAY_OF(const struct member *) groups;
    bool has_groups;
    struct pmux_error *error;
};

/* The groups and trees of the first release, which a user's metrics join. The name of any other
 * is the user's if they define it, so this list never grows. */
static bool is_open_group(const char *name)
{
    static const char *const names[] = {"accelerator",
                                        "branch",
                                        "branch_effectiveness",
                                        "branch_mix",
                                        "cache",
                                        "cpu_time",
                                        "cycle_accounting",
                                        "default",
                                        "dram",
                                        "dtlb_effectiveness",
                                        "elapsed",
                                        "flop_counts",
                                        "flops",
                                        "fp_arithmetic_intensity",
                                        "fp_precision_mix",
                                        "frontend",
                                        "general",
                                        "generic",
                                        "instruction_mix",
                                        "io",
                                        "itlb_effectiveness",
                                        "kernel",
                                        "l1d_cache_effectiveness",
                                        "l1i_cache_effectiveness",
                                        "l2_cache_effectiveness",
                                        "l3d_cache_effectiveness",
                                        "latency",
                                        "lds",
                                        "ll_cache_effectiveness",
                                        "matrix",
                                        "memory",
                                        "miss_rate",
                                        "miss_ratio",
                                        "mpki",
                                        "occupancy",
                                        "operation_mix",
                                        "pipeline",
                                        "power",
                                        "roofline",
                                        "salu",
                                        "sbsa",
                                        "sensors",
                                        "sve_effectiveness",
                                        "system",
                                        "thread_time",
                                        "tlb",
                                        "topdown",
                                        "topdown_l1",
                                        "units",
                                        "valu",
                                        "waves"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (name_equal(names[i], name))
            return true;
    return false;
}

static enum author author_of(const struct entry *entry)
{
    return entry->metric->file->author;
}

/* A tree comes whole from the best source, but a newer built-in one stands beside a user's. */
static bool is_outdone(const struct outline_tree *tree)
{
    if (tree->file->author == AUTHOR_PMUX && tree->best->file->author == AUTHOR_USER)
        return is_open_group(tree->name);
    return tree != tree->best;
}

/* Wants the entry if its bare name leads to it. If that leads to a catalog's, it is wanted unless
 * that one is, since the catalog may lack the group that is asked for. */
static bool want_if_foremost(const struct selector *selector, size_t device, struct entry *entry)
{
    struct pmux_error ignored;
    struct found_metric found;

    view_find_metric(selector->model->views[device], entry->metric->name, NULL, &found, &ignored);
    if (found.metric == entry->metric)
        return entry->wanted = true;
    if (!found.metric || found.metric->file->author != AUTHOR_VENDOR ||
        same_source(found.metric->file, entry->metric->file))
        return false;
    entry->yields_to = outline_find(&selector->outlines[device], found.metric);
    return true;
}

static bool is_within_level(const struct selector *selector, const struct entry *entry)
{
    return !selector->model->request->level || entry->level <= selector->model->request->level;
}

static void want_subtree(struct entry *entry, unsigned level)
{
    for (struct entry *child = entry->first_child; child; child = child->next_sibling)
        if (child->level <= level && !child->metric->hidden) {
            child->wanted = true;
            want_subtree(child, level);
        }
}

/* The names are as the report has them, so one may have its source in front. */
static bool is_drilled(const struct selector *selector, const struct entry *entry)
{
    const struct metric *parent = entry->parent ? entry->parent->metric : NULL;

    FOR_EACH (name, selector->model->request->drilled)
        if (parent && (strcmp(*name, parent->name) == 0 ||
                       (is_named_source(parent->file, *name) &&
                        strcmp(strchr(*name, ':') + 1, parent->name) == 0)))
            return true;
    return false;
}

static bool is_within_tree_level(const struct selector *selector, const struct entry *entry)
{
    return entry->level <= selector->level || is_drilled(selector, entry);
}

static void want_defaults(struct selector *selector, bool only_trees)
{
    for (size_t device = 0; device < selector->device_count; device++)
        FOR_EACH (entry, selector->outlines[device]) {
            const struct metric *metric = entry->metric;
            bool is_rule = metric->finding && !entry->tree && selector->model->request->findings;
            bool is_default = !only_trees && (is_rule || names_include(&metric->groups, "default"));

            if (metric->hidden ||
                !catalog_is_primary(selector->model->session->catalog, metric->file))
                continue;
            if (selector->mode == SELECT_EVERYTHING)
                entry->wanted = is_within_level(selector, entry) && !entry->is_graft;
            else if (entry->tree && (is_default || is_within_tree_level(selector, entry)))
                entry->wanted |= !is_outdone(entry->tree);
            else if (is_default)
                want_if_foremost(selector, device, entry);
        }
}

/* ---- Groups ---- */

static bool join(struct selector *selector, const char *group, struct member member)
{
    char folded[NAME_LIMIT + 1];
    int index = map_add(&selector->group_names, folded, name_fold(folded, group));

    if (index < 0 || !ARRAY_EXTEND(selector->groups, (size_t)index + 1))
        return false;
    member.next = selector->groups.items[index];
    selector->groups.items[index] = arena_copy(&selector->model->memory, &member, 1, sizeof member);
    return selector->groups.items[index];
}

static int index_groups(struct selector *selector)
{
    bool complete = true;

    for (size_t device = 0; device < selector->device_count && !selector->has_groups; device++)
        FOR_EACH (entry, selector->outlines[device]) {
            struct member member = {.entry = entry, .device = device};

            if (entry->metric->hidden)
                continue;
            complete &= join(selector, "all", member);
            FOR_EACH (group, entry->metric->groups)
                if (!entry->tree || !name_equal(*group, entry->tree->name))
                    complete &= join(selector, *group, member);
            member.by_tree = true;
            if (entry->tree)
                complete &= join(selector, entry->tree->name, member);
        }
    selector->has_groups = true;
    return complete ? 0 : fail_memory(selector->error);
}

static const struct member *members_of(const struct selector *selector, const char *group)
{
    char folded[NAME_LIMIT + 1];
    int index = map_find(&selector->group_names, folded, name_fold(folded, group));

    return index < 0 ? NULL : selector->groups.items[index];
}

static bool want_unqualified(const struct selector *selector, const struct member *member,
                             bool by_all)
{
    const struct outline_tree *tree = member->entry->tree;

    if (tree && !is_outdone(tree))
        return member->entry->wanted = true;
    if (tree && (member->by_tree || by_all || member->entry->graft ||
                 tree->best->file->author != AUTHOR_VENDOR))
        return false;
    return want_if_foremost(selector, member->device, member->entry);
}

static void want_member(struct selector *selector, const struct member *member, bool by_all,
                        bool qualified)
{
    struct entry *entry = member->entry;

    if (member->by_tree ? !is_within_tree_level(selector, entry)
                        : !is_within_level(selector, entry))
        return;
    if (!qualified && !want_unqualified(selector, member, by_all))
        return;
    entry->wanted |= qualified;
    entry->named |= member->by_tree ? entry->level == 1 : !by_all || entry->matched;
    entry->unfolded |= !member->by_tree;
}

/* The term is "all", a tree or a group, and can start with "source:". True if one of the authors
 * has it on this device. */
static bool want_group(struct selector *selector, size_t device, const char *term, unsigned authors)
{
    const char *colon = strchr(term, ':');
    bool any = false;

    for (const struct member *member = members_of(selector, term); member; member = member->next)
        if (member->device == device && author_of(member->entry) & authors) {
            want_member(selector, member, name_equal(term, "all"), false);
            any = true;
        }
    for (const struct member *member = colon ? members_of(selector, colon + 1) : NULL; member;
         member = member->next)
        if (member->device == device && !member->entry->is_graft &&
            is_named_source(member->entry->metric->file, term)) {
            want_member(selector, member, name_equal(colon + 1, "all"), true);
            any = true;
        }
    return any;
}

/* ---- Terms ---- */

static bool is_users_group(const struct selector *selector, size_t device, const char *term)
{
    for (const struct member *member = members_of(selector, term); member; member = member->next)
        if (author_of(member->entry) == AUTHOR_USER &&
            (member->device == device || device == HOST_DEVICE) &&
            (!member->by_tree || member->entry->tree->file->author == AUTHOR_USER))
            return true;
    return false;
}

/* Whose metrics and groups the term can mean. What is built in never captures a user's name. */
static unsigned authors_for(const struct selector *selector, size_t device, const char *term)
{
    size_t home;

    if (name_equal(term, "all") || is_open_group(term) ||
        (!model_users_metric(selector->model, device, term, &home) &&
         !is_users_group(selector, device, term)))
        return AUTHOR_ANY;
    return AUTHOR_USER | AUTHOR_VENDOR;
}

static void want_metric(struct selector *selector, size_t device, const struct metric *metric,
                        const char *term)
{
    struct entry *entry = outline_find(&selector->outlines[device], metric);

    if (is_named_source(metric->file, term))
        entry->prefix = after_builtin_prefix(term) ? "builtin" : metric->file->source;
    else if (entry->graft)
        entry = entry->graft;
    entry->wanted = entry->named = entry->unfolded = true;
    want_subtree(entry, selector->model->request->level);
}

/* 1 if the term means something on some device, 0 if not, or a failure. */
static int want_term(struct selector *selector, const char *term)
{
    bool any = false;
    int rc = index_groups(selector);

    for (size_t device = 0; device < selector->device_count && rc == 0; device++) {
        unsigned authors = authors_for(selector, device, term);
        struct found_metric found;

        rc = view_find_metric_by(selector->model->views[device], term, authors, &found,
                                 selector->error);
        if (rc == 0 && !found.exact && want_group(selector, device, term, authors)) {
            any = true;
        } else if (rc == 0 && found.metric) {
            want_metric(selector, device, found.metric, term);
            any = true;
        }
    }
    return rc < 0 ? rc : any;
}

static int fail_unknown_term(struct selector *selector, const char *term)
{
    struct suggestion suggestion = {.wanted = term};

    model_suggest(selector->model, false, &suggestion);
    for (size_t device = 0; device < selector->device_count; device++)
        FOR_EACH (entry, selector->outlines[device]) {
            suggestion_offer(&suggestion, entry->tree ? entry->tree->name : "");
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

/* ---- Configurations ---- */

/* A configuration given now replaces those that a profile holds. */
static bool is_active_config(const struct selector *selector, const struct definitions *file)
{
    return file->root->rank == RANK_CONFIG &&
           file->root->stored == !selector->model->request->configs.count;
}

static int want_item(struct selector *selector, const struct definitions *file,
                     const struct yaml_node *item)
{
    int rc = item->kind == YAML_TEXT ? want_list(selector, item->text) : 0;

    if (rc == -EINVAL)
        return yaml_fail(selector->error, &file->yaml, item, 0, "%s", selector->error->message);
    return rc;
}

static int want_listed(struct selector *selector, const struct definitions *file)
{
    const struct yaml_node *item;

    if (!file->reported.count)
        return 0;
    /* One value stands for a list of one. */
    item = yaml_get(file->yaml.root, "metrics");
    if (item->kind != YAML_LIST)
        return want_item(selector, file, item);
    for (item = item->first; item; item = item->next) {
        int rc = want_item(selector, file, item);

        if (rc < 0)
            return rc;
    }
    return 0;
}

/* Several profiles can each bring their copy of one configuration. */
static bool is_repeated(const struct selector *selector, size_t device, const struct metric *metric)
{
    struct found_metric found = {metric, true, false};
    struct pmux_error ignored;

    if (metric->file->root->copy)
        view_find_metric(selector->model->views[device], metric->name, NULL, &found, &ignored);
    return found.metric != metric;
}

/* 1 if the configurations ask for anything, 0 if not, or a failure. */
static int want_configured(struct selector *selector, bool with_metrics)
{
    struct strings *events = &selector->selection->events;
    int any = 0, rc;

    for (size_t device = 0; device < selector->device_count; device++) {
        FOR_EACH (entry, selector->outlines[device])
            if (with_metrics && is_active_config(selector, entry->metric->file) &&
                !entry->metric->hidden && !is_repeated(selector, device, entry->metric)) {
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
    if (request->findings ||
        (!request->metrics.count && !configured && (!request->events.count || request->level)))
        want_defaults(selector, request->events.count);
    return 0;
}

int wanted_mark(struct model *model, enum selection_mode mode, struct selection *selection,
                struct pmux_error *error)
{
    struct selector selector = {.model = model,
                                .mode = mode,
                                .selection = selection,
                                .outlines = selection->outlines,
                                .device_count = model->hardware->devices.count,
                                .level = model->request->level,
                                .error = error};
    int rc;

    if (!selector.level)
        selector.level = mode == SELECT_FOR_RUN ? DEFAULT_LEVEL : LEVEL_LIMIT;
    rc = want_requested(&selector);
    map_free(&selector.group_names);
    free((void *)selector.groups.items);
    return rc;
}
