#include "cli/diff/steps.h"

#include <string.h>

int diff_take_gate(void *job, const char *text, struct pmux_error *error)
{
    return gate_parse(&((struct diff_job *)job)->comparison, text, error);
}

static int choose_writer(const char *format, diff_writer **writer, struct pmux_error *error)
{
    static const struct {
        const char *format;
        diff_writer *write;
    } writers[] = {{"text", diff_write_text},
                   {"csv", diff_write_csv},
                   {"json", diff_write_json},
                   {"html", diff_write_html},
                   {"markdown", diff_write_markdown}};

    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (strcmp(writers[i].format, format) == 0) {
            *writer = writers[i].write;
            return 0;
        }
    return fail(error, -EINVAL, "a comparison is text, csv, json, html or markdown, but not %s",
                format);
}

int diff_begin(struct diff_job *job, struct pmux_error *error)
{
    struct comparison *comparison = &job->comparison;
    struct request *request = &job->options.request;
    const struct output_options *output = &job->options.output;
    int rc;

    if (request->by & (BY_INTERVAL | BY_DISPATCH))
        return fail(error, -EINVAL, "intervals and dispatches of two runs cannot be paired");
    if ((rc = output_check_ending(output->format, output->path, error)) < 0 ||
        (rc = choose_writer(output_format_for(output->format, output->path), &job->write, error)) <
            0)
        return rc;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        comparison->paths[side] = job->options.operands.items[side];
    comparison->keeps_stacks = job->write == diff_write_html;
    comparison->by = request->by;
    /* Rows are cut by how much they changed, which neither side knows alone. */
    comparison->top = request->top;
    request->top = 0;
    request->by_name = BY_PROCESS;
    FOR_EACH (gate, comparison->gates)
        if (rc == 0 && gate->scope)
            rc = scopes_parse(gate->scope, &request->by, &request->crossings, error);
    job->output.settings = (struct pmux_output){.flags = output->flags, .stream = stdout};
    if (rc == 0 && output->path)
        rc = output_open_file(&job->output, output->path, false, error);
    return rc;
}

void diff_assess(struct comparison *comparison)
{
    diff_match_renamed(comparison);
    FOR_EACH (entry, comparison->entries)
        if (entry->pairs)
            pairs_settle(entry);
    FOR_EACH (gate, comparison->gates)
        gate_mark(comparison, gate);
    causes_gather(comparison);
    diff_judge(comparison);
    causes_choose(comparison);
}

int diff_conclude(struct diff_job *job, struct pmux_error *error)
{
    struct comparison *comparison = &job->comparison;
    struct pmux_output *settings = &job->output.settings;
    int rc = 0;

    diff_assess(comparison);
    diff_check_alike(comparison);
    FOR_EACH (gate, comparison->gates)
        gate_check(comparison, gate);
    if (output_wants_color(settings->stream))
        settings->flags |= PMUX_OUTPUT_COLOR;
    if (comparison->memory.failed || !job->write(comparison, settings))
        rc = fail_memory(error);
    rc = output_close(&job->output, rc, error);
    /* Whoever reads a CI job's log must see why it failed, wherever the comparison went. */
    if (rc == 0 && (job->options.output.path || job->write != diff_write_text) &&
        !diff_write_findings(comparison, &(struct pmux_output){.stream = stderr}))
        rc = fail_memory(error);
    return rc;
}

int diff_end(struct diff_job *job, int rc, struct pmux_error *error)
{
    bool failed = job->comparison.failed;

    rc = output_close(&job->output, rc, error);
    comparison_free(&job->comparison);
    options_free(&job->options);
    return rc >= 0 && failed ? EXIT_CHECK_FAILED : exit_status(rc, error);
}
