#include "cli/listing.h"

#include "core/plan.h"

#include <string.h>

enum { PASS, GROUP, DEVICE, NAME, ENCODING, COLUMN_COUNT };

struct plan_options {
    struct options shared;
    bool all_cpus;
};

OPTION_TAKER(take_all_cpus, plan_options, (options->all_cpus = true))
OPTION_TAKER(take_no_multiplex, plan_options, (options->shared.request.no_multiplex = true))

static const struct command_spec command = {
    .usage = "plan [OPTIONS]",
    .about = "Shows the passes and groups that `pmux stat` would use, with each event's encoding. "
             "With\n--cpu or --gpu, the hardware need not be here.",
    .examples = "  pmux plan --cpu GenuineIntel-6-8F -l 3\n"
                "  pmux plan --gpu gfx942 -m all --format csv\n",
    .families = OPTIONS_HARDWARE | OPTIONS_SELECTION | OPTIONS_OUTPUT,
    .own = (const struct option_spec[]){
        {'a', "all-cpus", NULL, "Plan for everything on the machine", take_all_cpus},
        {0, "no-multiplex", NULL, "Give groups that compete a pass each", take_no_multiplex},
        {0}}};

static void print_text(const struct listing *listing, bool color, struct buffer *out)
{
    static const char *const heads[] = {"pass", "group", "device", "event", "encoding"};
    struct grid grid = {0};

    grid_add_columns(&grid, "rrlll");
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        grid_add(&grid, STYLE_FAINT, heads[i]);
    for (size_t row = 0; row < listing_row_count(listing); row++) {
        const char *const *cells = listing_row(listing, row);
        bool continues = row && strcmp(cells[GROUP], listing_row(listing, row - 1)[GROUP]) == 0;

        for (size_t i = 0; i < COLUMN_COUNT; i++)
            grid_add(&grid, STYLE_PLAIN, continues && i < NAME ? "" : or_empty(cells[i]));
    }
    grid_print(&grid, color, out);
    grid_free(&grid);
}

static void list_plan(const struct plan *plan, const struct session *session,
                      struct listing *listing)
{
    for (uint32_t pass = 0; pass < plan->pass_count; pass++)
        FOR_EACH (group, plan->groups)
            for (uint32_t i = 0; i < group->group.counter_count && group->pass == pass; i++) {
                const struct pmux_counter *counter = &group->counters[i]->counter;

                listing_add(listing,
                            (const char *[]){arena_printf(&listing->memory, "%u", pass + 1),
                                             arena_printf(&listing->memory, "%u", group->number),
                                             group->provider->device.name, counter->name,
                                             counter->encoding});
            }
    FOR_EACH (left_out, plan->unavailable)
        host_log(&session->host, PMUX_LEVEL_WARNING, "%s is not counted: %s",
                 (*left_out)->counter.name, (*left_out)->counter.unavailable);
}

int command_plan(int argc, char **argv)
{
    static const char *const columns[] = {"#pass", "#group", "device", "name", "encoding"};
    struct listing listing = {columns, COLUMN_COUNT, .print_text = print_text};
    struct plan_options options = {0};
    struct session *session = NULL;
    struct plan plan = {0};
    struct pmux_error error;
    int rc = options_parse(&command, &options, argc, argv, &options.shared, &error);

    if (rc == 0 && options.shared.operands.count)
        rc = fail(&error, -EINVAL, "plan runs nothing, so '%s' has no place here",
                  options.shared.operands.items[0]);
    if (rc == 0)
        rc = listing_open_session(&options.shared,
                                  options.all_cpus ? PMUX_TARGET_CPU : PMUX_TARGET_COMMAND,
                                  &session, &error);
    if (rc == 0) {
        session->target_kind = options.all_cpus ? PMUX_TARGET_CPU : session->target_kind;
        rc = plan_build(session, &session->request, true, &plan, &error);
    }
    if (rc == 0)
        list_plan(&plan, session, &listing);
    rc = listing_finish(&listing, &options.shared, rc, &error);
    say_notes(session, PMUX_LEVEL_WARNING);
    plan_free(&plan);
    session_close(session);
    options_free(&options.shared);
    return exit_status(rc, &error);
}
