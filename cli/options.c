/* Parses a subcommand's words, and prints its help. */
#include "cli/cli.h"

#include "lib/support/number.h"
#include "lib/support/window.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_LIMIT = 48, FIRST_LONG_CODE = 256 };

int options_number(const char *text, uint64_t low, uint64_t high, uint64_t *value,
                   struct pmux_error *error)
{
    if (number_parse_u64(text, value) && *value >= low && *value <= high)
        return 0;
    return fail(error, -EINVAL, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text,
                low, high);
}

bool options_set(struct options *options, const char *key, const char *value)
{
    const char *option = arena_printf(&options->memory, "%s=%s", key, value);

    return option && ARRAY_PUSH(options->request.options, option);
}

OPTION_TAKER(take_config, options, ARRAY_PUSH(options->request.configs, text))
OPTION_TAKER(take_events, options, ARRAY_PUSH(options->request.events, text))
OPTION_TAKER(take_metrics, options, ARRAY_PUSH(options->request.metrics, text))
OPTION_TAKER(take_setting, options, ARRAY_PUSH(options->request.settings, text))
OPTION_TAKER(take_cpu, options, (options->request.cpu = text) != NULL)
OPTION_TAKER(take_gpu, options, (options->request.gpu = text) != NULL)
OPTION_TAKER(take_verbose, options, (options->request.verbose = true))
OPTION_TAKER(take_path, options, (options->output.path = text) != NULL)
OPTION_TAKER(take_format, options, (options->output.format = text) != NULL)
OPTION_TAKER(take_save, options, (options->save = text) != NULL)
OPTION_TAKER(take_unfold, options, (options->output.flags |= PMUX_OUTPUT_UNFOLD) != 0)
OPTION_TAKER(take_kernel, options, options_set(options, "kernel", text))
OPTION_TAKER(take_device, options, options_set(options, "device", text))

static int take_window(void *context, const char *text, struct pmux_error *error)
{
    struct window window;
    int rc = window_parse(&window, text, error);

    if (rc < 0)
        return rc;
    return options_set(context, WINDOW_OPTION, text) ? 0 : fail_memory(error);
}

static int take_backends(void *context, const char *text, struct pmux_error *error)
{
    struct options *options = context;
    char *list = arena_strdup(&options->memory, text), *name;

    if (!list)
        return fail_memory(error);
    while ((name = strsep(&list, ",")))
        if (*name && !ARRAY_PUSH(options->request.backends, name))
            return fail_memory(error);
    return 0;
}

static int take_option(void *context, const char *text, struct pmux_error *error)
{
    struct options *options = context;

    if (!strchr(text, '=') || *text == '=')
        return fail(error, -EINVAL, "'%s' is not KEY=VALUE", text);
    return ARRAY_PUSH(options->request.options, text) ? 0 : fail_memory(error);
}

static int take_cpus(void *context, const char *text, struct pmux_error *error)
{
    struct cpulist cpus;

    if (!cpulist_parse(&cpus, text) || !cpulist_count(&cpus))
        return fail(error, -EINVAL, "'%s' is not a list of CPUs such as 0-3,8", text);
    return options_set(context, "cpus", text) ? 0 : fail_memory(error);
}

static int take_smt(void *context, const char *text, struct pmux_error *error)
{
    if (!name_equal(text, "on") && !name_equal(text, "off"))
        return fail(error, -EINVAL, "'%s' is neither on nor off", text);
    ((struct options *)context)->request.smt = name_equal(text, "on") ? PMUX_SMT_ON : PMUX_SMT_OFF;
    return 0;
}

static int take_level(void *context, const char *text, struct pmux_error *error)
{
    uint64_t level = 0;
    int rc = options_number(text, 1, LEVEL_LIMIT, &level, error);

    ((struct options *)context)->request.level = (unsigned)level;
    return rc;
}

static int take_top(void *context, const char *text, struct pmux_error *error)
{
    uint64_t top = 0;
    int rc = options_number(text, 1, INT32_MAX, &top, error);

    ((struct options *)context)->request.top = (unsigned)top;
    return rc;
}

static int take_by(void *context, const char *text, struct pmux_error *error)
{
    struct request *request = &((struct options *)context)->request;

    return scopes_parse(text, &request->by, &request->crossings, error);
}

static const struct shared_option {
    enum option_family family;
    struct option_spec spec;
} shared_options[] = {
    {OPTIONS_SELECTION,
     {'m', "metrics", "NAMES", "Metrics, groups or trees; `all` for every one", take_metrics}},
    {OPTIONS_SELECTION, {'e', "events", "EVENTS", "Counters, in perf's syntax", take_events}},
    {OPTIONS_SELECTION, {'l', "level", "N", "How deep trees go", take_level}},
    {OPTIONS_REPORT,
     {0, "by", "SCOPES",
      "interval, cpu, core, socket, process, thread, rank, region, module, function, line, wait, "
      "operator, kernel, dispatch",
      take_by}},
    {OPTIONS_REPORT,
     {0, "top", "N", "Only the N largest functions, kernels or dispatches", take_top}},
    {OPTIONS_REPORT, {'C', "cpus", "LIST", "Only these CPUs, as 0-3,8", take_cpus}},
    {OPTIONS_REPORT, {0, "kernel", "REGEX", "Only kernels whose name fits", take_kernel}},
    {OPTIONS_REPORT, {0, "device", "REGEX", "Only accelerators whose name fits", take_device}},
    {OPTIONS_REPORT,
     {0, "window", "WHEN", "Only accelerators' work in the seconds FROM:TO, or of a named range",
      take_window}},
    {OPTIONS_REPORT,
     {0, "unfold", NULL, "Also show nodes under their threshold, and all counters", take_unfold}},
    {OPTIONS_OUTPUT, {'o', "output", "FILE", "Write the report to FILE", take_path}},
    {OPTIONS_OUTPUT,
     {0, "format", "FORMAT",
      "text, csv, json; reports also html, perfetto, prometheus, folded, svg, pprof", take_format}},
    {OPTIONS_SAVE,
     {0, "save", "FILE",
      "Keep the raw counts as a profile; %r is the rank, %h the host, %p the pid", take_save}},
    {OPTIONS_HARDWARE, {'c', "config", "FILE", "A configuration or metric file", take_config}},
    {OPTIONS_HARDWARE, {'b', "backend", "NAME", "Use this backend", take_backends}},
    {OPTIONS_HARDWARE,
     {0, "cpu", "ID", "The CPU model, as GenuineIntel-6-8F, 0x410fd490 or a name", take_cpu}},
    {OPTIONS_HARDWARE, {0, "gpu", "ARCH", "The GPU model, as gfx942", take_gpu}},
    {OPTIONS_HARDWARE, {0, "smt", "on|off", "Whether cores run several threads", take_smt}},
    {OPTIONS_HARDWARE,
     {0, "set", "NAME=VALUE", "Give a constant or counter a value", take_setting}},
    {OPTIONS_HARDWARE, {0, "option", "KEY=VALUE", "An option of a backend or plugin", take_option}},
    {OPTIONS_HARDWARE, {'v', "verbose", NULL, "Print what backends are doing", take_verbose}},
};

static const struct option_spec help_option = {'h', "help", NULL, "Show this help", NULL};

struct parser {
    const struct option_spec *specs[OPTION_LIMIT];
    struct option longs[OPTION_LIMIT + 1];
    char letters[2 * OPTION_LIMIT + 3];
    size_t count, own_count;
};

static void add_spec(struct parser *parser, const struct option_spec *spec)
{
    char *end = strchr(parser->letters, 0);

    parser->longs[parser->count] =
        (struct option){spec->name, spec->argument != NULL, NULL,
                        spec->letter ? spec->letter : FIRST_LONG_CODE + (int)parser->count};
    parser->specs[parser->count++] = spec;
    end[0] = spec->letter;
    end[1] = spec->letter && spec->argument ? ':' : '\0';
}

static void print_help(const struct command_spec *command, const struct parser *parser)
{
    printf("Usage: pmux %s\n\n%s\n\nOptions:\n", command->usage, command->about);
    for (size_t i = 0; i < parser->count; i++) {
        const struct option_spec *spec = parser->specs[i];
        char letter[] = {'-', spec->letter, ',', '\0'}, words[64];

        snprintf(words, sizeof words, "--%s %s", spec->name, or_empty(spec->argument));
        printf("  %3s %-20s %s\n", spec->letter ? letter : "", words, spec->help);
    }
    if (command->examples)
        printf("\nExamples:\n%s", command->examples);
}

static int fail_word(const struct parser *parser, char **argv, int code, struct pmux_error *error)
{
    char letter[] = {'-', (char)optopt, '\0'};
    const char *last = argv[optind - 1];
    const char *word = optopt && strncmp(last, "--", 2) != 0 ? letter : last;
    struct suggestion suggestion = {.wanted = word + strspn(word, "-")};

    if (code == ':')
        return fail(error, -EINVAL, "%s needs a value", word);
    for (size_t i = 0; i < parser->count && word != letter; i++)
        suggestion_offer(&suggestion, parser->specs[i]->name);
    if (suggestion.best[0])
        return fail(error, -EINVAL, "unknown option '%s'; did you mean '--%s'?", word,
                    suggestion.best);
    return fail(error, -EINVAL, "unknown option '%s'; see `pmux %s --help`", word, argv[0]);
}

int options_parse(const struct command_spec *command, void *context, int argc, char **argv,
                  struct options *options, struct pmux_error *error)
{
    struct parser parser = {0};
    int code;

    snprintf(parser.letters, sizeof parser.letters, command->operands_end_options ? "+:" : ":");
    for (const struct option_spec *spec = command->own; spec && spec->name; spec++)
        add_spec(&parser, spec);
    parser.own_count = parser.count;
    for (size_t i = 0; i < COUNT_OF(shared_options); i++)
        if (command->families & shared_options[i].family)
            add_spec(&parser, &shared_options[i].spec);
    add_spec(&parser, &help_option);
    optind = opterr = 0;
    while ((code = getopt_long(argc, argv, parser.letters, parser.longs, NULL)) >= 0) {
        size_t i = 0;
        int rc;

        while (i < parser.count && parser.longs[i].val != code)
            i++;
        if (i == parser.count)
            return fail_word(&parser, argv, code, error);
        if (parser.specs[i] == &help_option) {
            print_help(command, &parser);
            return 1;
        }
        if ((rc = parser.specs[i]->take(i < parser.own_count ? context : options, optarg, error)) <
            0)
            return fail(error, rc, "--%s: %s", parser.specs[i]->name, error->message);
    }
    for (int i = optind; i < argc; i++)
        if (!ARRAY_PUSH(options->operands, argv[i]))
            return fail_memory(error);
    if (options->output.path && strcmp(options->output.path, "-") == 0)
        options->output =
            (struct output_options){options->output.format, NULL, stdout, options->output.flags};
    return 0;
}

void options_free(struct options *options)
{
    request_free(&options->request);
    free(options->operands.items);
    arena_free(&options->memory);
}
