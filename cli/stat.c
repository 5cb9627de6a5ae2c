#include "cli/stat.h"

#include "cli/heap.h"
#include "lib/support/number.h"
#include "lib/support/window.h"

#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RUN_LIMIT = 100000, MILLISECOND_LIMIT = 1000000000 };

int stat_take_pids(void *context, const char *text, struct pmux_error *error)
{
    struct stat_options *options = context;
    char *list = arena_strdup(&options->shared.memory, text), *word;

    if (!list)
        return fail_memory(error);
    while ((word = strsep(&list, ","))) {
        uint64_t pid;
        int rc = options_number(word, 1, INT32_MAX, &pid, error);

        FOR_EACH (known, options->collect.pids)
            if (rc == 0 && *known == (int32_t)pid)
                rc = fail(error, -EINVAL, "process %s is named twice", word);
        if (rc < 0)
            return rc;
        if (!ARRAY_PUSH(options->collect.pids, (int32_t)pid))
            return fail_memory(error);
    }
    return 0;
}

/* Takes a cgroup's folder, or its name as /proc/PID/cgroup gives it. */
static int take_cgroup(void *context, const char *text, struct pmux_error *error)
{
    struct stat_options *options = context;
    FILE *mounts = setmntent("/proc/mounts", "re");
    const struct mntent *mount;

    while (mounts && !options->collect.cgroup && (mount = getmntent(mounts))) {
        const char *folder = text;

        if (strcmp(mount->mnt_type, "cgroup2") != 0 && !hasmntopt(mount, "perf_event"))
            continue;
        if (strncmp(text, mount->mnt_dir, strlen(mount->mnt_dir)) != 0)
            folder = arena_printf(&options->shared.memory, "%s/%s", mount->mnt_dir,
                                  text + (*text == '/'));
        if (folder && access(folder, F_OK) == 0)
            options->collect.cgroup = folder;
    }
    if (mounts)
        endmntent(mounts);
    return options->collect.cgroup ? 0 : fail(error, -EINVAL, "there is no cgroup '%s'", text);
}

static int take_milliseconds(const char *text, uint64_t low, uint64_t *ns, struct pmux_error *error)
{
    int rc = options_number(text, low, MILLISECOND_LIMIT, ns, error);

    *ns *= 1000000;
    return rc;
}

static int take_interval(void *context, const char *text, struct pmux_error *error)
{
    return take_milliseconds(text, 1, &((struct stat_options *)context)->collect.interval_ns,
                             error);
}

static int take_delay(void *context, const char *text, struct pmux_error *error)
{
    return take_milliseconds(text, 0, &((struct stat_options *)context)->collect.delay_ns, error);
}

static int take_runs(void *context, const char *text, struct pmux_error *error)
{
    uint64_t runs = 0;
    int rc = options_number(text, 1, RUN_LIMIT, &runs, error);

    ((struct stat_options *)context)->collect.runs = (unsigned)runs;
    return rc;
}

int stat_take_children(void *context, const char *text, struct pmux_error *error)
{
    (void)text, (void)error;
    ((struct stat_options *)context)->collect.children = true;
    return 0;
}

OPTION_TAKER(take_all_cpus, stat_options, (options->all_cpus = true))
OPTION_TAKER(take_drill, stat_options, (options->drill = true))
OPTION_TAKER(take_stacks, stat_options, (options->collect.stacks = true))
OPTION_TAKER(take_no_multiplex, stat_options, (options->shared.request.no_multiplex = true))
OPTION_TAKER(take_spans, stat_options, options_set(&options->shared, "spans", "1"))

static const struct command_spec command = {
    .usage = "stat [OPTIONS] [--] [COMMAND...]",
    .about = "Measures a command with its threads and children, and reports to stderr. With -p, -a "
             "or\n--cgroup, it measures those until the command ends, or until Ctrl-C.",
    .examples = "  pmux stat -- gzip -k big.tar\n"
                "  pmux stat -r 5 -e page-faults,task-clock --save run.pmux -- ./app\n"
                "  pmux stat --drill --by function -- ./app\n"
                "  pmux stat -a -I 1000 --by socket -m dram\n"
                "  pmux stat -b opencl -o run.html -- ./app\n",
    .families =
        OPTIONS_HARDWARE | OPTIONS_SELECTION | OPTIONS_OUTPUT | OPTIONS_REPORT | OPTIONS_SAVE,
    .own =
        (const struct option_spec[]){
            STAT_PROCESS_OPTIONS,
            {'a', "all-cpus", NULL, "Measure everything on the machine", take_all_cpus},
            {'G', "cgroup", "NAME", "Measure a cgroup's tasks", take_cgroup},
            {'I', "interval", "MS", "Also report every MS milliseconds", take_interval},
            {'D', "delay", "MS", "Leave out the first MS milliseconds", take_delay},
            {'r', "repeat", "N", "Run N times, and give the mean and the spread", take_runs},
            {0, "no-multiplex", NULL, "Run again for events that do not fit together",
             take_no_multiplex},
            {0, "drill", NULL, "Run again for each level below the bottleneck, down to -l",
             take_drill},
            {'g', "stacks", NULL, "Record call stacks; without --by wait, implies --by function",
             take_stacks},
            {0, "spans", NULL, "Record each call of a region, for timelines", take_spans},
            {0}},
    .operands_end_options = true};

static int choose_target(struct stat_options *options, struct pmux_error *error)
{
    struct collect_options *collect = &options->collect;
    bool has_command = options->shared.operands.count;

    if ((collect->pids.count > 0) + options->all_cpus + (collect->cgroup != NULL) > 1)
        return fail(error, -EINVAL, "give only one of -p, -a and --cgroup");
    if (collect->children && !collect->pids.count)
        return fail(error, -EINVAL, "--children goes with -p; a command's children always count");
    collect->command = options->shared.operands;
    if (collect->pids.count)
        collect->kind = PMUX_TARGET_PROCESS;
    else if (collect->cgroup)
        collect->kind = PMUX_TARGET_CGROUP;
    else if (options->all_cpus ||
             (!has_command && request_option(&options->shared.request, "cpus")))
        collect->kind = PMUX_TARGET_CPU;
    else if (has_command)
        collect->kind = PMUX_TARGET_COMMAND;
    else
        return fail(error, -EINVAL, "give a command to measure, or -p%s",
                    options->shared.request.findings ? "" : ", -a or --cgroup");
    return 0;
}

static int check_reruns(const struct stat_options *options, struct pmux_error *error)
{
    const struct collect_options *collect = &options->collect;
    const char *flag = options->drill                         ? "--drill"
                       : options->shared.request.no_multiplex ? "--no-multiplex"
                                                              : NULL;

    if (collect->runs > 1 && !collect->command.count)
        return fail(error, -EINVAL, "-r needs a command to repeat");
    if (flag && (!collect->command.count || collect->pids.count))
        return fail(error, -EINVAL, "%s runs the program again, so pmux must start it", flag);
    if (flag && collect->interval_ns)
        return fail(error, -EINVAL, "%s cannot go with -I: two runs have no intervals in common",
                    flag);
    return 0;
}

/* A backend counts a window's seconds from its own start, and knows of no delay. */
static int check_window(const struct stat_options *options, struct pmux_error *error)
{
    if (options->collect.delay_ns && request_option(&options->shared.request, WINDOW_OPTION))
        return fail(error, -EINVAL, "--window cannot go with --delay");
    return 0;
}

static void show_progress(unsigned run, unsigned runs, unsigned pass)
{
    fprintf(stderr, "\033[Kpmux: run %u of %u, pass %u\r", run, runs, pass);
}

static int settle(struct stat_options *options, struct pmux_error *error)
{
    struct options *shared = &options->shared;
    struct launcher launcher = launcher_find();
    int rc;

    if ((rc = choose_target(options, error)) < 0 || (rc = check_reruns(options, error)) < 0 ||
        (rc = check_window(options, error)) < 0)
        return rc;
    if (options->collect.interval_ns) {
        shared->request.by |= BY_INTERVAL;
        shared->output.flags |= PMUX_OUTPUT_LIVE;
    } else if (isatty(STDERR_FILENO)) {
        options->collect.progress = show_progress;
    }
    if (options->collect.stacks && !(shared->request.by & BY_WAIT))
        shared->request.by |= BY_FUNCTION;
    if (options->drill) {
        options->collect.drill_level = shared->request.level ? shared->request.level : LEVEL_LIMIT;
        shared->request.level = 1;
    }
    options->collect.rank = launcher.rank;
    return launcher_name_file(launcher, &shared->save, &shared->memory) &&
                   launcher_name_file(launcher, &shared->output.path, &shared->memory)
               ? 0
               : fail_memory(error);
}

static int measure(struct stat_options *options, struct collect_result *result,
                   struct pmux_error *error)
{
    struct reporting reporting = {0};
    int rc = reporting_open(&reporting, &options->shared, true, error);

    if (rc == 0)
        rc = collect(reporting.session, reporting.analysis, &options->collect, result, error);
    if (options->collect.progress)
        fputs("\033[K", stderr);
    heap_prepare_for_report();
    return reporting_close(&reporting, rc, error);
}

int stat_run(const struct command_spec *spec, struct stat_options options, int argc, char **argv)
{
    struct collect_result result = {0};
    struct pmux_error error;
    int rc;

    options.shared.output.stream = stderr;
    options.collect.runs = 1;
    rc = options_parse(spec, &options, argc, argv, &options.shared, &error);
    if (rc == 0 && (rc = settle(&options, &error)) == 0)
        rc = measure(&options, &result, &error);
    options_free(&options.shared);
    free(options.collect.pids.items);
    exit_status(rc, &error);
    collect_die_with_command(&result);
    if (rc >= 0 || result.not_started)
        return result.status;
    return rc == -EINVAL ? EXIT_TROUBLE : EXIT_STAT_FAILED;
}

int command_stat(int argc, char **argv)
{
    return stat_run(&command, (struct stat_options){0}, argc, argv);
}
