/* Measures one workload, and keeps the few cells of the report that a check looks at. */
#include "cli/verify/verify.h"

#include "cli/verify/workload/protocol.h"
#include "core/collect.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

enum { STATUS_SIGNAL_BASE = 128 };

struct reader {
    struct verifier *verifier;
    const struct trial *trial;
    struct outcome *outcome;
};

static bool is_wanted(const struct trial *trial, const struct pmux_column *column)
{
    /* An event that no device knows is reported without one. */
    if (column->flags & PMUX_COLUMN_STATISTIC ||
        (*or_empty(column->device) && strcmp(column->device, trial->subject.device) != 0))
        return false;
    if (trial->metric)
        return column->kind == PMUX_COLUMN_METRIC;
    return column->kind == PMUX_COLUMN_COUNTER && column->flags & PMUX_COLUMN_SHOWN;
}

static void read_row(const struct reader *reader, const struct pmux_table *table, uint32_t row,
                     bool is_total)
{
    struct arena *memory = &reader->verifier->memory;
    struct outcome *outcome = reader->outcome;

    for (uint32_t i = 0; i < table->column_count; i++) {
        const struct pmux_column *column =
            PMUX_AT(const struct pmux_column, table->columns, table->column_stride, i);
        const struct pmux_cell *cell = PMUX_AT(const struct pmux_cell, table->cells,
                                               table->cell_stride, row * table->column_count + i);
        struct figure figure;

        if (cell->flags & PMUX_CELL_ABSENT || !is_wanted(reader->trial, column))
            continue;
        figure =
            (struct figure){arena_strdup(memory, column->name), arena_strdup(memory, column->unit),
                            cell->value, cell->status, arena_strdup(memory, cell->reason)};
        if (!is_total)
            outcome->region = figure;
        else if (outcome->total_count < FIGURE_LIMIT)
            outcome->totals[outcome->total_count++] = figure;
    }
}

static int read_table(void *self, const struct pmux_report *report, const struct pmux_table *table,
                      struct pmux_error *error)
{
    bool is_total = strcmp(table->scope, "total") == 0;

    (void)report, (void)error;
    for (uint32_t row = 0; row < table->row_count; row++) {
        const struct pmux_label *label =
            PMUX_AT(const struct pmux_label, table->labels, table->label_stride, row);

        if (is_total ||
            (strcmp(table->scope, "region") == 0 && strcmp(label->id, WORKLOAD_REGION) == 0))
            read_row(self, table, row, is_total);
    }
    return 0;
}

static int finish_reading(void *self, const struct pmux_report *report, struct pmux_error *error)
{
    (void)self, (void)report, (void)error;
    return 0;
}

static void leave_empty(struct outcome *outcome, const char *reason)
{
    outcome->totals[0] = outcome->region = (struct figure){.reason = reason};
    outcome->total_count = 0;
}

static int judge_status(struct verifier *verifier, int status, struct outcome *outcome)
{
    static const char *const refusals[WORKLOAD_REFUSAL_END] = {
        [WORKLOAD_NO_MEMORY] = "there is too little memory for the workload",
        [WORKLOAD_NO_CODE] = "this system does not let a program run code that it has written",
        [WORKLOAD_NO_USER_READS] = "the kernel does not let this process read its counters in "
                                   "user space; see `pmux doctor`",
        [WORKLOAD_NO_READ_COUNT] = "without /proc/self/io, nothing shows which way the counters "
                                   "were read",
    };
    int signal = status - STATUS_SIGNAL_BASE;

    if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT)
        return fail(verifier->error, -EINTR, "interrupted");
    if (signal == SIGKILL)
        leave_empty(outcome, "the workload was killed, perhaps for its memory");
    else if (status < WORKLOAD_REFUSAL_END && refusals[status])
        leave_empty(outcome, refusals[status]);
    else if (status)
        outcome->crash =
            arena_printf(&verifier->memory, "the workload ended with status %d", status);
    return 0;
}

static const struct pmux_sink *store_for(struct verifier *verifier, const struct trial *trial)
{
    const char *words;

    if (!verifier->record)
        return NULL;
    words = arena_printf(&verifier->memory, "-b %s %s %s -- %s %" PRIu64, trial->subject.backend,
                         trial->metric ? "-m" : "-e", trial->metric ? trial->metric : trial->events,
                         trial->workload, trial->amount);
    return record_trial(verifier->record, trial->check, or_empty(words));
}

static int measure(struct reader *reader, struct session *session, struct collect_result *result)
{
    struct verifier *verifier = reader->verifier;
    const struct writer writer = {
        {.size = sizeof writer.calls, .table = read_table, .finish = finish_reading}, reader};
    char amount[32];
    const char *words[] = {verifier->program, reader->trial->workload, amount};
    const struct collect_options options = {
        .kind = PMUX_TARGET_COMMAND, .command = {words, COUNT_OF(words), 0}, .runs = 1};
    const struct analysis_options wanted = {
        .writer = &writer, .store = store_for(verifier, reader->trial), .live = true};
    struct analysis *analysis = NULL;
    int rc = analysis_open(session, &wanted, &analysis, verifier->error);

    /* Equally long words put the stack at the same place, and start-up then does the same. */
    snprintf(amount, sizeof amount, "%012" PRIu64, reader->trial->amount);
    if (rc == 0)
        rc = collect(session, analysis, &options, result, verifier->error);
    if (rc == 0)
        rc = analysis_finish(analysis, verifier->error);
    analysis_close(analysis);
    return rc;
}

int trial_run(struct verifier *verifier, const struct trial *trial, struct outcome *outcome)
{
    const char *backend = trial->subject.backend, *events = trial->events, *metric = trial->metric;
    struct reader reader = {verifier, trial, outcome};
    struct request request = *verifier->request;
    struct collect_result result = {0};
    struct session *session = NULL;
    int rc;

    request.backends = (struct strings){&backend, 1, 1};
    request.events = (struct strings){&events, events != NULL, 1};
    request.metrics = (struct strings){&metric, metric != NULL, 1};
    *outcome = (struct outcome){0};
    leave_empty(outcome, "it was not counted");
    rc = session_open(&request, &session, verifier->error);
    if (rc == 0)
        rc = measure(&reader, session, &result);
    session_close(session);
    if (rc == 0) {
        rc = judge_status(verifier, result.status, outcome);
    } else if (rc == -EINVAL && !result.not_started) { /* a name that this CPU lacks */
        leave_empty(outcome, arena_strdup(&verifier->memory, verifier->error->message));
        rc = 0;
    }
    return rc == 0 && verifier->memory.failed ? fail_memory(verifier->error) : rc;
}
