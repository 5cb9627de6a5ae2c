#include "cli/inventory.h"

#include <stdlib.h>
#include <string.h>

enum { DESCRIPTION_WIDTH = 72, NAME_WIDTH = 48 };

struct list_options {
    struct options shared;
    bool referenced;
};

OPTION_TAKER(take_referenced, list_options, (options->referenced = true))

static const struct command_spec command = {
    .usage = "list [OPTIONS] [WORD...]",
    .about = "Shows the devices, metrics and counters, and why some do not work here. With words, "
             "only\nthose that have one in their name, group or tree.",
    .examples = "  pmux list\n"
                "  pmux list --cpu zen4 cache\n"
                "  pmux list --gpu gfx942 -m topdown --referenced --format json\n",
    .families = OPTIONS_HARDWARE | OPTIONS_SELECTION | OPTIONS_OUTPUT,
    .own = (const struct option_spec[]){{0, "referenced", NULL,
                                         "Only the counters that the metrics use, as -m implies",
                                         take_referenced},
                                        {0}}};

/* ---- Text ---- */

static bool same_section(const char *const *a, const char *const *b)
{
    return strcmp(a[ITEM_KIND], b[ITEM_KIND]) == 0 &&
           (strcmp(a[ITEM_KIND], "device") == 0 || strcmp(a[ITEM_DEVICE], b[ITEM_DEVICE]) == 0);
}

static void add_line(struct grid *grid, const char *const *cells)
{
    int depth = cells[ITEM_LEVEL] ? (int)strtol(cells[ITEM_LEVEL], NULL, 10) : 1;
    const char *detail = cells[ITEM_ID] ? cells[ITEM_ID] : cells[ITEM_SHAPE];
    char indent[2 * LEVEL_LIMIT + 1];

    snprintf(indent, sizeof indent, "%*s", 2 * depth, "");
    grid_add(grid, STYLE_PLAIN, indent);
    grid_append(grid, *cells[ITEM_NAME] ? cells[ITEM_NAME] : "(host)");
    grid_add(grid, STYLE_FAINT,
             strcmp(cells[ITEM_KIND], "device") == 0 ? cells[ITEM_SOURCE]
             : cells[ITEM_TREE]                      ? cells[ITEM_TREE]
                                                     : or_empty(cells[ITEM_GROUPS]));
    grid_cut(grid, NAME_WIDTH / 2);
    grid_add(grid, STYLE_FAINT, or_empty(detail));
    if (cells[ITEM_REASON]) {
        grid_add(grid, STYLE_CAUTION, "unavailable: ");
        grid_append(grid, cells[ITEM_REASON]);
    } else {
        grid_add(grid, STYLE_PLAIN, or_empty(cells[ITEM_DESCRIPTION]));
        grid_cut(grid, DESCRIPTION_WIDTH);
    }
}

static void print_text(const struct listing *listing, bool color, struct buffer *out)
{
    for (size_t row = 0, count = listing_row_count(listing); row < count;) {
        const char *const *first = listing_row(listing, row);
        bool has_device = *first[ITEM_DEVICE] && strcmp(first[ITEM_KIND], "device") != 0;
        struct grid grid = {0};
        char title[256];

        snprintf(title, sizeof title, "%c%ss%s%s", first[ITEM_KIND][0] - 'a' + 'A',
                 first[ITEM_KIND] + 1, has_device ? " of " : "",
                 has_device ? first[ITEM_DEVICE] : "");
        buffer_puts(out, row ? "\n" : "");
        paragraph_print(title, 0, 0, STYLE_STRONG, color, out);
        grid_add_column(&grid, (struct grid_column){.limit = NAME_WIDTH});
        grid_add_columns(&grid, "lll");
        for (; row < count && same_section(first, listing_row(listing, row)); row++)
            add_line(&grid, listing_row(listing, row));
        grid_print(&grid, color, out);
        grid_free(&grid);
    }
}

/* ---- Rows ---- */

struct lister {
    struct inventory inventory;
    const struct strings *words;
    const struct provider *provider;
};

static bool is_wanted(const struct lister *lister, const char *name)
{
    char folded[NAME_LIMIT + 1], word[NAME_LIMIT + 1];

    name_fold(folded, or_empty(name));
    FOR_EACH (given, *lister->words) {
        name_fold(word, *given);
        if (strstr(folded, word))
            return true;
    }
    return !lister->words->count;
}

static void list_metrics(struct lister *lister)
{
    FOR_EACH (chosen, lister->inventory.survey.selection.metrics) {
        const struct metric *metric = chosen->instance.metric;
        bool wanted = is_wanted(lister, metric->name) || is_wanted(lister, chosen->tree);

        FOR_EACH (group, metric->groups)
            wanted |= is_wanted(lister, *group);
        if (wanted)
            inventory_add_metric(&lister->inventory, chosen);
    }
}

static int list_counter(void *context, const struct pmux_counter *given)
{
    struct lister *lister = context;
    struct pmux_counter counter;

    if (adopt(&counter, sizeof counter, given) && is_wanted(lister, counter.name))
        inventory_add_counter(&lister->inventory, lister->provider, &counter);
    return 0;
}

static int list_counters(struct lister *lister, bool referenced, struct pmux_error *error)
{
    const struct provider *provider = lister->provider;
    const struct backend *backend = provider->backend;
    int rc;

    if (referenced) {
        FOR_EACH (surveyed, lister->inventory.survey.counters)
            if (surveyed->counter && surveyed->counter->provider == provider)
                list_counter(lister, &surveyed->counter->counter);
        return 0;
    }
    rc = backend->calls.list(backend->self, provider->handle, list_counter, lister);
    if (backend->session->catalog->failure)
        return fail(error, backend->session->catalog->failure, "%s",
                    backend->session->catalog->failure_text.message);
    if (rc < 0)
        host_log(&lister->inventory.session->host, PMUX_LEVEL_WARNING,
                 "backend %s cannot list its counters: %s", backend->name, strerror(-rc));
    return 0;
}

static int list_all(struct lister *lister, bool referenced, struct pmux_error *error)
{
    const struct session *session = lister->inventory.session;
    int rc = 0;

    FOR_EACH (provider, session->providers)
        if (!lister->words->count)
            inventory_add_device(&lister->inventory, *provider);
    list_metrics(lister);
    for (size_t i = 0; i < session->providers.count && rc == 0; i++) {
        lister->provider = session->providers.items[i];
        rc = list_counters(lister, referenced, error);
    }
    if (rc == 0 && !lister->inventory.listing.cells.count)
        host_log(&session->host, PMUX_LEVEL_WARNING, "nothing has such a name");
    return rc;
}

int command_list(int argc, char **argv)
{
    struct list_options options = {0};
    const struct request *request = &options.shared.request;
    struct lister lister = {
        {.listing = {.print_text = print_text}}, &options.shared.operands, NULL};
    struct pmux_error error;
    int rc = options_parse(&command, &options, argc, argv, &options.shared, &error);

    if (rc == 0 && (rc = inventory_open(&lister.inventory, &options.shared, &error)) == 0)
        rc = list_all(
            &lister, options.referenced || request->metrics.count || request->events.count, &error);
    rc = inventory_finish(&lister.inventory, &options.shared, rc, &error);
    options_free(&options.shared);
    return exit_status(rc, &error);
}
