/* Finds what there is to check, makes each check on each device, and lists the verdicts. */
#include "cli/verify/verify.h"

#include "cli/listing.h"
#include "lib/support/number.h"

#include <math.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

enum {
    CHECK,
    BACKEND,
    DEVICE,
    EXPECTED,
    GOT,
    VERDICT,
    TOLERANCE,
    NAME,
    UNIT,
    REASON,
    COLUMN_COUNT
};

static const char *const verdicts[VERDICT_COUNT] = {"skip", "pass", "fail"};
static const char gpu_check[] = "gpu";

struct verification {
    struct options options;
    struct session *session; /* it counts nothing, and only shows the devices */
    struct verifier verifier;
    struct listing listing;
    bool has_failure;
};

OPTION_TAKER(take_save, options, (options->save = text) != NULL)

static const struct command_spec command = {
    .usage = "verify [OPTIONS] [CHECK...]",
    .about = "Measures workloads with known answers on this machine's counters, as `pmux stat` "
             "would, and\nexits 1 if one comes out wrong. All the checks take about ten seconds.",
    .examples = "  pmux verify\n"
                "  pmux verify instructions multiplexing\n"
                "  pmux verify --save machine.pmux\n",
    .families = OPTIONS_HARDWARE | OPTIONS_OUTPUT,
    .own = (const struct option_spec[]){
        {0, "save", "FILE", "Keep the PMU's description and the raw counts, for a bug report",
         take_save},
        {0}}};

/* ---- The listing ---- */

static void add_text_row(struct grid *grid, const char *const *cells)
{
    const char *tolerance = or_empty(cells[TOLERANCE]);
    enum style style = STYLE_FAINT;

    if (strcmp(cells[VERDICT], verdicts[VERDICT_PASS]) == 0)
        style = STYLE_CALM;
    if (strcmp(cells[VERDICT], verdicts[VERDICT_FAIL]) == 0)
        style = STYLE_ALERT;
    grid_add(grid, style, cells[VERDICT]);
    grid_add(grid, STYLE_PLAIN, cells[CHECK]);
    grid_add(grid, STYLE_PLAIN,
             *or_empty(cells[DEVICE]) ? cells[DEVICE] : or_empty(cells[BACKEND]));
    grid_add(grid, STYLE_PLAIN, or_empty(cells[GOT]));
    grid_add(grid, STYLE_PLAIN, or_empty(cells[EXPECTED]));
    grid_add(grid, STYLE_PLAIN, "");
    if (strcmp(tolerance, "0%") == 0)
        tolerance = "exactly";
    if (strchr(tolerance, '%'))
        grid_append(grid, "within ");
    grid_append(grid, tolerance);
    grid_add(grid, STYLE_PLAIN, or_empty(cells[NAME]));
    if (*or_empty(cells[UNIT])) {
        grid_append(grid, ", in ");
        grid_append(grid, cells[UNIT]);
    }
}

static bool share_reason(const char *const *a, const char *const *b)
{
    return a[REASON] && b[REASON] && strcmp(a[REASON], b[REASON]) == 0;
}

/* Each reason once, after the checks that it is about. */
static void print_reasons(const struct listing *listing, bool color, struct buffer *out)
{
    size_t count = listing_row_count(listing);

    for (size_t row = 0; row < count; row++) {
        const char *const *cells = listing_row(listing, row);
        struct buffer line = {0};
        size_t first = 0;

        while (first < row && !share_reason(cells, listing_row(listing, first)))
            first++;
        if (!cells[REASON] || first < row)
            continue;
        for (size_t other = row; other < count; other++)
            if (share_reason(cells, listing_row(listing, other)))
                buffer_printf(&line, "%s%s", line.length ? ", " : "",
                              listing_row(listing, other)[CHECK]);
        buffer_printf(&line, ": %s", cells[REASON]);
        paragraph_print(buffer_text(&line), 0, 2, STYLE_PLAIN, color, out);
        out->failed |= line.failed;
        buffer_free(&line);
    }
}

static void print_text(const struct listing *listing, bool color, struct buffer *out)
{
    static const char *const heads[] = {"", "check", "on", "got", "expected", "", "of"};
    size_t counts[VERDICT_COUNT] = {0};
    struct grid grid = {0};

    grid_add_columns(&grid, "lllrrll");
    for (size_t i = 0; i < COUNT_OF(heads); i++)
        grid_add(&grid, STYLE_FAINT, heads[i]);
    for (size_t row = 0; row < listing_row_count(listing); row++) {
        add_text_row(&grid, listing_row(listing, row));
        for (size_t i = 0; i < VERDICT_COUNT; i++)
            counts[i] += strcmp(listing_row(listing, row)[VERDICT], verdicts[i]) == 0;
    }
    grid_print(&grid, color, out);
    grid_free(&grid);
    buffer_putc(out, '\n');
    print_reasons(listing, color, out);
    buffer_printf(out, "%zu passed, %zu failed, %zu skipped\n", counts[VERDICT_PASS],
                  counts[VERDICT_FAIL], counts[VERDICT_SKIP]);
    if (counts[VERDICT_FAIL])
        buffer_puts(out, "`pmux verify --save FILE` keeps what a bug report needs.\n");
}

static const char *print_value(char text[NUMBER_SIZE], double value)
{
    text[number_print(text, fabs(value) < 1000 ? round(value * 100) / 100 : round(value))] = '\0';
    return text;
}

static void add_result(struct verification *verification, const char *check, struct subject subject,
                       const struct result *result)
{
    const char *cells[COLUMN_COUNT] = {[CHECK] = check,
                                       [BACKEND] = subject.backend,
                                       [DEVICE] = subject.device,
                                       [VERDICT] = verdicts[result->verdict],
                                       [REASON] = result->reason};
    char expected[NUMBER_SIZE] = "", got[NUMBER_SIZE] = "", number[NUMBER_SIZE];
    char tolerance[NUMBER_SIZE + 1], key[128], line[128];

    if (result->has_values) {
        snprintf(tolerance, sizeof tolerance, "%s%%", print_value(number, result->tolerance));
        cells[EXPECTED] = print_value(expected, result->expected);
        cells[GOT] = print_value(got, result->got);
        cells[TOLERANCE] = result->is_floor ? "or more" : tolerance;
        cells[NAME] = result->name;
        cells[UNIT] = result->unit;
    }
    listing_add(&verification->listing, cells);
    verification->has_failure |= result->verdict == VERDICT_FAIL;
    if (verification->verifier.record) {
        snprintf(key, sizeof key, "verify.%s/%s", check, or_empty(subject.device));
        snprintf(line, sizeof line, "%s,%s,%s", expected, got, cells[VERDICT]);
        record_fact(verification->verifier.record, key, line);
    }
}

static void add_skip(struct verification *verification, const char *check, struct subject subject,
                     const char *reason)
{
    add_result(verification, check, subject, &(struct result){.reason = reason});
}

/* ---- The checks ---- */

static bool is_chosen(const struct options *options, const char *check)
{
    FOR_EACH (name, options->operands)
        if (name_equal(*name, check))
            return true;
    return !options->operands.count;
}

static int check_name(const char *name, struct pmux_error *error)
{
    struct suggestion suggestion = {.wanted = name};
    const struct check *check;

    if (name_equal(name, gpu_check))
        return 0;
    for (size_t i = 0; (check = check_at(i)); i++) {
        if (name_equal(name, check->name))
            return 0;
        suggestion_offer(&suggestion, check->name);
    }
    if (suggestion.best[0])
        return fail(error, -EINVAL, "unknown check '%s'; did you mean '%s'?", name,
                    suggestion.best);
    return fail(error, -EINVAL, "unknown check '%s'; `pmux verify` alone shows them all", name);
}

static int make_check(struct verification *verification, const struct check *check,
                      struct subject subject)
{
    bool shows_progress = isatty(STDERR_FILENO);
    struct result result;
    int rc;

    if (shows_progress)
        fprintf(stderr, "pmux: checking %s\r", check->name);
    if ((rc = check_run(&verification->verifier, check, subject, &result)) == 0)
        add_result(verification, check->name, subject, &result);
    if (shows_progress)
        fputs("\033[K", stderr);
    return rc;
}

/* The workloads inherit the affinity, and so stay on this kind of core. */
static int make_check_on_core(struct verification *verification, const struct check *check,
                              const struct provider *core)
{
    struct subject subject = {core->backend->name, core->device.name};
    cpu_set_t allowed[CPU_LIMIT / CPU_SETSIZE], wanted[CPU_LIMIT / CPU_SETSIZE] = {0};
    struct cpulist cpus;
    int rc;

    if (!core->device.cpus || !cpulist_parse(&cpus, core->device.cpus))
        return make_check(verification, check, subject);
    if (sched_getaffinity(0, sizeof allowed, allowed) < 0)
        return fail_errno(verification->verifier.error, "cannot read the CPU affinity");
    for (int cpu = -1; (cpu = cpulist_next(&cpus, cpu)) >= 0;)
        if (CPU_ISSET_S((size_t)cpu, sizeof allowed, allowed))
            CPU_SET_S((size_t)cpu, sizeof wanted, wanted);
    if (sched_setaffinity(0, sizeof wanted, wanted) < 0) {
        add_skip(verification, check->name, subject,
                 "this process may not run on any core of that kind");
        return 0;
    }
    rc = make_check(verification, check, subject);
    if (sched_setaffinity(0, sizeof allowed, allowed) < 0 && rc == 0)
        rc = fail_errno(verification->verifier.error, "cannot restore the CPU affinity");
    return rc;
}

static const char *why_no_pmu(const struct verification *verification)
{
    if (verification->options.request.backends.count)
        return "none of the chosen backends has CPU counters here; see `pmux doctor`";
    return "this machine has no CPU counters; see `pmux doctor`";
}

static int make_check_on_cores(struct verification *verification, const struct check *check)
{
    size_t core_count = 0;
    int rc = 0;

    FOR_EACH (provider, verification->session->providers)
        if (rc == 0 && (*provider)->device.kind == PMUX_DEVICE_CPU) {
            rc = make_check_on_core(verification, check, *provider);
            core_count++;
        }
    if (!core_count)
        add_skip(verification, check->name, (struct subject){0}, why_no_pmu(verification));
    return rc;
}

static bool is_open(const struct session *session, const char *name)
{
    FOR_EACH (backend, session->backends)
        if (strcmp((*backend)->name, name) == 0 && !(*backend)->failure)
            return true;
    return false;
}

/* A kernel with a known answer takes the vendor's compiler, so those checks are scripts. */
static void point_to_gpu_checks(struct verification *verification)
{
    static const struct {
        const char *backend, *device_file, *advice;
    } gpus[] = {
        {"nvidia", "/dev/nvidiactl",
         "an NVIDIA GPU has a check of its own, in pmux's source: scripts/check-nvidia"},
        {"amdgpu", "/dev/kfd",
         "an AMD GPU has a check of its own, in pmux's source: scripts/check-amdgpu PROGRAM"},
    };
    const struct pmux_host *host = &verification->session->host;
    bool has_gpu = false;

    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        int descriptor = host->open_file(host, gpus[i].device_file);

        if (descriptor >= 0)
            close(descriptor);
        else if (descriptor != -EACCES)
            continue;
        add_skip(verification, gpu_check, (struct subject){.backend = gpus[i].backend},
                 gpus[i].advice);
        has_gpu = true;
    }
    if (!has_gpu && verification->options.operands.count)
        add_skip(verification, gpu_check, (struct subject){0}, "this machine has no GPU driver");
}

static int make_checks(struct verification *verification)
{
    const struct check *check;
    int rc = 0;

    for (size_t i = 0; rc == 0 && (check = check_at(i)); i++) {
        struct subject kernel = {"linux", check->device};

        if (!is_chosen(&verification->options, check->name))
            continue;
        if (check->needs_pmu)
            rc = make_check_on_cores(verification, check);
        else if (is_open(verification->session, kernel.backend))
            rc = make_check(verification, check, kernel);
        else
            add_skip(verification, check->name, kernel, "the linux backend is not in use");
    }
    if (rc == 0 && is_chosen(&verification->options, gpu_check))
        point_to_gpu_checks(verification);
    return rc;
}

static int prepare(struct verification *verification, struct pmux_error *error)
{
    const struct options *options = &verification->options;
    struct verifier *verifier = &verification->verifier;
    int rc;

    FOR_EACH (name, options->operands)
        if ((rc = check_name(*name, error)) < 0)
            return rc;
    if ((rc = check_distinct(options->output.path, options->save, "the profile", error)) < 0 ||
        (rc = session_open(&options->request, &verification->session, error)) < 0 ||
        (rc = session_open_backends(verification->session, PMUX_TARGET_COMMAND, error)) < 0)
        return rc;
    *verifier = (struct verifier){.request = &options->request, .error = error};
    verifier->program = arena_printf(&verifier->memory, "%s/helpers/workload",
                                     verification->session->host.library_directory);
    if (!verifier->program)
        return fail_memory(error);
    if (!options->save)
        return 0;
    return record_open(verification->session, options->save, &verifier->record, error);
}

int command_verify(int argc, char **argv)
{
    static const char *const columns[] = {"check",   "backend",   "device", "#expected", "#got",
                                          "verdict", "tolerance", "name",   "unit",      "reason"};
    struct verification verification = {
        .listing = {columns, COLUMN_COUNT, .print_text = print_text}};
    struct options *options = &verification.options;
    struct pmux_error error;
    int rc = options_parse(&command, options, argc, argv, options, &error);

    if (rc == 0 && (rc = prepare(&verification, &error)) == 0)
        rc = make_checks(&verification);
    rc = listing_finish(&verification.listing, options, rc, &error);
    rc = record_close(verification.verifier.record, rc, &error);
    say_notes(verification.session, PMUX_LEVEL_WARNING);
    session_close(verification.session);
    arena_free(&verification.verifier.memory);
    options_free(options);
    return rc == 0 && verification.has_failure ? EXIT_CHECK_FAILED : exit_status(rc, &error);
}
