/* pmux diff: fills a comparison from two files. */
#include "cli/diff/steps.h"

static const struct command_spec command = {
    .usage = "diff [OPTIONS] A B",
    .about =
        "Compares two profiles or captures; A is the baseline. Where they hold repeated runs\n"
        "(stat -r), it tells change from noise. It exits 1 if a gate fails, and 2 on an error.\n"
        "It also writes html and markdown.",
    .examples = "  pmux diff before.pmux after.pmux\n"
                "  pmux diff --by function --top 10 before.pmux after.pmux\n"
                "  pmux diff before.pmux after.pmux -o comment.md\n"
                "  pmux diff before.pmux after.pmux --fail-if 'page_faults > 10%'      a rise\n"
                "  pmux diff before.pmux after.pmux --fail-if 'IPC < -5%'              a fall\n"
                "  pmux diff before.pmux after.pmux --fail-if 'page_faults > 5000'     a bound\n"
                "  pmux diff before.pmux after.pmux --fail-if 'total_ns in region solve > 5%'\n",
    .families = DIFF_FAMILIES,
    .own = (const struct option_spec[]){DIFF_GATE_OPTION, {0}},
};

static int import(void *path, struct session *session, struct analysis *analysis,
                  struct pmux_error *error)
{
    (void)session;
    return analysis_import(analysis, path, 1, error);
}

static int load(struct comparison *comparison, const struct request *request, enum side side,
                struct pmux_error *error)
{
    struct source source = {.side = side, .feed = import, .context = &comparison->paths[side]};

    return diff_load(comparison, request, source, error);
}

/* A gate can name a metric that neither run reported, as long as their counts give it. */
static void load_gated_metric(struct comparison *comparison, struct request request,
                              struct gate *gate)
{
    struct pmux_error error;

    request.metrics = (struct strings){&gate->name, 1, 1};
    request.events = (struct strings){0};
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (load(comparison, &request, side, &error) < 0)
            gate->missing = arena_strdup(&comparison->memory, error.message);
}

static int run(struct diff_job *job, struct pmux_error *error)
{
    struct comparison *comparison = &job->comparison;
    const struct options *options = &job->options;
    int rc = 0;

    if (options->operands.count != SIDE_COUNT)
        return fail(error, -EINVAL, "diff needs two inputs, A and B; `pmux merge` joins ranks");
    FOR_EACH (input, options->operands)
        if (rc == 0)
            rc = check_distinct(options->output.path, *input, "an input", error);
    if (rc == 0)
        rc = diff_begin(job, error);
    for (enum side side = 0; side < SIDE_COUNT && rc == 0; side++)
        rc = load(comparison, &options->request, side, error);
    if (rc < 0)
        return rc;
    comparison->keeps_stacks = false;
    diff_match_renamed(comparison);
    FOR_EACH (gate, comparison->gates)
        if (!gate_finds_both(comparison, gate))
            load_gated_metric(comparison, options->request, gate);
    return diff_conclude(job, error);
}

int command_diff(int argc, char **argv)
{
    struct diff_job job = {0};
    struct pmux_error error;
    int rc = options_parse(&command, &job, argc, argv, &job.options, &error);

    if (rc == 0)
        rc = run(&job, &error);
    return diff_end(&job, rc, &error);
}
