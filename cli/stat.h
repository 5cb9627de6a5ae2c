/* What `stat` shares with the other commands that measure one target. */
#ifndef CLI_STAT_H
#define CLI_STAT_H

#include "cli/cli.h"
#include "core/collect.h"

struct stat_options {
    struct options shared;
    struct collect_options collect;
    bool all_cpus, drill;
};

int stat_take_pids(void *context, const char *text, struct pmux_error *error);
int stat_take_children(void *context, const char *text, struct pmux_error *error);

#define STAT_PROCESS_OPTIONS                                                                       \
    {'p', "pid", "PIDS", "Measure running processes", stat_take_pids},                             \
    {                                                                                              \
        0, "children", NULL, "With -p, also the processes that they have started",                 \
            stat_take_children                                                                     \
    }

/* Parses the words over the options that are given, measures, reports, and gives the exit status.
 */
int stat_run(const struct command_spec *spec, struct stat_options options, int argc, char **argv);

#endif
