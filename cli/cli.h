/* What the subcommands share. Each takes its own name as argv[0], and returns the exit status. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "core/analysis.h"

/* As with diff(1), a script can tell a check that failed from trouble. */
enum { EXIT_CHECK_FAILED = 1, EXIT_TROUBLE = 2, EXIT_STAT_FAILED = 125 };

int command_why(int argc, char **argv);
int command_stat(int argc, char **argv);
int command_report(int argc, char **argv);
int command_merge(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_list(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_plan(int argc, char **argv);
int command_catalog(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_verify(int argc, char **argv);
int command_check_backend(int argc, char **argv);

/* ---- commands.c ---- */

/* Runs the subcommand that argv[0] names. */
int command_run(int argc, char **argv);
void commands_print_help(FILE *stream);

/* ---- options.c ---- */

/* The options that mean the same everywhere come in these families. */
enum option_family {
    OPTIONS_HARDWARE = 1,  /* -c -b --cpu --gpu --smt --set --option --verbose */
    OPTIONS_SELECTION = 2, /* -e -m -l */
    OPTIONS_OUTPUT = 4,    /* -o --format */
    OPTIONS_REPORT = 8,    /* --by --top --kernel --device -C --unfold */
    OPTIONS_SAVE = 16      /* --save */
};

struct options {
    struct request request;
    struct output_options output;
    const char *save;
    struct strings operands;
    struct arena memory;
};

/* An option of one subcommand. A list of them ends with a zeroed one. */
struct option_spec {
    char letter; /* or 0 */
    const char *name;
    const char *argument; /* as the help shows it; NULL for a flag */
    const char *help;
    int (*take)(void *context, const char *argument, struct pmux_error *error);
};

/* Defines a `take` that is one expression, which is false if memory ran out. */
#define OPTION_TAKER(name, context_type, ...)                                                      \
    static int name(void *context, const char *text, struct pmux_error *error)                     \
    {                                                                                              \
        struct context_type *options = context;                                                    \
        (void)text;                                                                                \
        return (__VA_ARGS__) ? 0 : fail_memory(error);                                             \
    }

struct command_spec {
    const char *usage; /* what follows "pmux " */
    const char *about;
    const char *examples; /* whole lines */
    unsigned families;
    const struct option_spec *own;
    bool operands_end_options; /* the first operand starts a command */
};

/* 0; 1 after --help was printed; or a failure. A zeroed `options` is empty. Free it either way. */
int options_parse(const struct command_spec *command, void *context, int argc, char **argv,
                  struct options *options, struct pmux_error *error);
void options_free(struct options *options);

bool options_set(struct options *options, const char *key, const char *value);

/* A whole number from `low` to `high`. */
int options_number(const char *text, uint64_t low, uint64_t high, uint64_t *value,
                   struct pmux_error *error);

/* ---- launcher.c ---- */

struct launcher {
    const char *rank; /* NULL without a launcher */
    bool has_peers;
};

struct launcher launcher_find(void);

/* Fills in %r, %h and %p, and adds the rank to a name that all the ranks would share. Accepts a
 * NULL *path. False if memory ran out. */
bool launcher_name_file(struct launcher launcher, const char **path, struct arena *memory);

/* ---- messages.c ---- */

/* Prints the message of a failure, and gives the exit status. */
int exit_status(int rc, const struct pmux_error *error);

/* Prints "pmux: " and a line to stderr, with control characters spelled out. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Says the session's notes from level `lowest` up. Accepts NULL. */
void say_notes(struct session *session, enum pmux_level lowest);

/* ---- reporting.c ---- */

/* Fails if the file `written` is also `other`, which has this `role`. Either can be NULL. */
int check_distinct(const char *written, const char *other, const char *role,
                   struct pmux_error *error);

/* An analysis with its report and, after --save, its profile. A zeroed one can be closed. */
struct reporting {
    struct session *session;
    struct output output;
    struct analysis *analysis;
    struct pmux_store_extension store;
    const struct pmux_sink *saved;
    const char *format;
    const char *converted; /* a new profile that is of no use unless it is whole */
};

/* With no `options->output.stream` and no path, there is no report. */
int reporting_open(struct reporting *reporting, struct options *options, bool live,
                   struct pmux_error *error);

/* Unless `rc` is a failure, writes the rest of the report. Returns the first failure. */
int reporting_close(struct reporting *reporting, int rc, struct pmux_error *error);

/* All of `pmux report`, on options->operands. */
int report_inputs(struct options *options, struct pmux_error *error);

#endif
