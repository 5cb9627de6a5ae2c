/* pmux diff: its options, and the order of its steps. */
#include "cli/cli.h"
#include "cli/diff/diff.h"

#include <stdlib.h>
#include <string.h>

static int take_gate(void *comparison, const char *text, struct pmux_error *error)
{
    return gate_parse(comparison, text, error);
}

static const struct command_spec command = {
    .usage = "diff [OPTIONS] A B",
    .about =
        "Compares two profiles or captures; A is the baseline. Where they hold repeated runs\n"
        "(stat -r), it tells change from noise. It exits 1 if a gate fails, and 2 on an error.",
    .examples = "  pmux diff before.pmux after.pmux\n"
                "  pmux diff --by function --top 10 before.pmux after.pmux\n"
                "  pmux diff before.pmux after.pmux --fail-if 'page_faults > 10%'      a rise\n"
                "  pmux diff before.pmux after.pmux --fail-if 'IPC < -5%'              a fall\n"
                "  pmux diff before.pmux after.pmux --fail-if 'page_faults > 5000'     a bound\n"
                "  pmux diff before.pmux after.pmux --fail-if 'total_ns in region solve > 5%'\n",
    .families = OPTIONS_HARDWARE | OPTIONS_SELECTION | OPTIONS_OUTPUT | OPTIONS_REPORT,
    .own =
        (const struct option_spec[]){
            {0, "fail-if", "GATE", "Exit 1 if this holds or cannot be tested; repeats", take_gate},
            {0}},
};

static int choose_writer(const char *format, diff_writer **writer, struct pmux_error *error)
{
    static const struct {
        const char *format;
        diff_writer *write;
    } writers[] = {{"text", diff_write_text},
                   {"csv", diff_write_csv},
                   {"json", diff_write_json},
                   {"html", diff_write_html}};

    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (strcmp(writers[i].format, format) == 0) {
            *writer = writers[i].write;
            return 0;
        }
    return fail(error, -EINVAL, "diff writes text, csv, json or html, but not %s", format);
}

/* A gate can name a metric that neither run reported, as long as their counts give it. */
static void load_gated_metric(struct comparison *comparison, struct request request,
                              struct gate *gate)
{
    struct pmux_error error;

    request.metrics = (struct strings){&gate->name, 1, 1};
    request.events = (struct strings){0};
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (diff_load(comparison, &request, side, &error) < 0)
            gate->missing = arena_strdup(&comparison->memory, error.message);
}

static int compare(struct comparison *comparison, struct request request, struct pmux_error *error)
{
    int rc = 0;

    comparison->by = request.by;
    /* Rows are cut by how much they changed, which neither side knows alone. */
    comparison->top = request.top;
    request.top = 0;
    FOR_EACH (gate, comparison->gates)
        if (rc == 0 && gate->scope && strcmp(gate->scope, "total") != 0)
            rc = request_parse_by(gate->scope, &request.by, error);
    for (enum side side = 0; side < SIDE_COUNT && rc == 0; side++)
        rc = diff_load(comparison, &request, side, error);
    if (rc < 0)
        return rc;
    FOR_EACH (gate, comparison->gates)
        if (!gate_finds_both(comparison, gate))
            load_gated_metric(comparison, request, gate);
    FOR_EACH (gate, comparison->gates)
        gate_mark(comparison, gate);
    diff_check_alike(comparison);
    diff_judge(comparison);
    FOR_EACH (gate, comparison->gates)
        gate_check(comparison, gate);
    return comparison->memory.failed ? fail_memory(error) : 0;
}

/* Whoever reads a CI job's log must see why it failed, wherever the comparison went. */
static int write_comparison(const struct comparison *comparison, diff_writer *write,
                            const struct output_options *options, struct pmux_error *error)
{
    struct output output = {.settings = {.flags = options->flags, .stream = stdout}};
    int rc = options->path ? output_open_file(&output, options->path, false, error) : 0;

    if (output_wants_color(output.settings.stream))
        output.settings.flags |= PMUX_OUTPUT_COLOR;
    if (rc == 0 && !write(comparison, &output.settings))
        rc = fail_memory(error);
    rc = output_close(&output, rc, error);
    if (rc == 0 && (options->path || write != diff_write_text) &&
        !diff_write_findings(comparison, &(struct pmux_output){.stream = stderr}))
        rc = fail_memory(error);
    return rc;
}

static int run(struct comparison *comparison, const struct options *options,
               struct pmux_error *error)
{
    const struct output_options *output = &options->output;
    const char *format = output_format_for(output->format, output->path);
    diff_writer *write = NULL;
    int rc;

    if (options->operands.count != SIDE_COUNT)
        return fail(error, -EINVAL, "diff needs two inputs, A and B; `pmux merge` joins ranks");
    if (options->request.by & (BY_INTERVAL | BY_DISPATCH))
        return fail(error, -EINVAL, "intervals and dispatches of two runs cannot be paired");
    if (!output->format && strcmp(format, "markdown") == 0)
        format = "text";
    comparison->paths[SIDE_A] = options->operands.items[SIDE_A];
    comparison->paths[SIDE_B] = options->operands.items[SIDE_B];
    if ((rc = output_check_ending(output->format, output->path, error)) < 0 ||
        (rc = choose_writer(format, &write, error)) < 0 ||
        (rc = compare(comparison, options->request, error)) < 0)
        return rc;
    return write_comparison(comparison, write, output, error);
}

static void comparison_free(struct comparison *comparison)
{
    arena_free(&comparison->memory);
    map_free(&comparison->texts);
    map_free(&comparison->keys);
    map_free(&comparison->rows);
    free(comparison->entries.items);
    free(comparison->order.items);
    free(comparison->facts[SIDE_A].items);
    free(comparison->facts[SIDE_B].items);
    free(comparison->warnings.items);
    free(comparison->gates.items);
    free(comparison->findings.items);
}

int command_diff(int argc, char **argv)
{
    struct comparison comparison = {0};
    struct options options = {0};
    struct pmux_error error;
    int rc = options_parse(&command, &comparison, argc, argv, &options, &error);
    bool failed;

    if (rc == 0)
        rc = run(&comparison, &options, &error);
    failed = comparison.failed;
    comparison_free(&comparison);
    options_free(&options);
    return rc >= 0 && failed ? EXIT_CHECK_FAILED : exit_status(rc, &error);
}
