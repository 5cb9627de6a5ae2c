#include "cli/cli.h"
#include "core/paths.h"

#include <string.h>

static const struct command_spec command = {
    .usage = "merge [-o OUT.pmux] [OPTIONS] INPUT...",
    .about =
        "Joins the profiles or captures of ranks and hosts into one profile. Without an output\n"
        "profile, it reports on them: each rank, and min, mean, max and imbalance.",
    .examples = "  mpirun -n 4 pmux stat --save run.%r.pmux -- ./app\n"
                "  pmux merge -o run.pmux run.*.pmux\n"
                "  pmux merge --format csv run.*.pmux\n",
    .families =
        OPTIONS_HARDWARE | OPTIONS_SELECTION | OPTIONS_OUTPUT | OPTIONS_REPORT | OPTIONS_SAVE,
};

/* -o names the profile, unless --save does, or --format or its own ending asks for a report. */
static bool output_is_profile(const struct options *options)
{
    const char *path = options->output.path;

    return path && !options->save && !options->output.format && !paths_ends_with(path, ".txt") &&
           strcmp(output_format_for(NULL, path), "text") == 0;
}

int command_merge(int argc, char **argv)
{
    struct options options = {0};
    struct pmux_error error;
    int rc = options_parse(&command, NULL, argc, argv, &options, &error);

    if (rc == 0 && !options.operands.count)
        rc = fail(&error, -EINVAL, "merge needs profiles or captures to join");
    if (rc == 0 && output_is_profile(&options)) {
        options.save = options.output.path;
        options.output.path = NULL;
    }
    if (rc == 0) {
        options.output.stream = !options.save || options.output.format ? stdout : NULL;
        rc = report_inputs(&options, &error);
    }
    options_free(&options);
    return exit_status(rc, &error);
}
