/* Finds each cause's place among the samples or in the rows of a scope, and orders the sentences.
 */
#include "core/findings/findings.h"

#include "core/findings/culprit.h"
#include "lib/render/kernel_name.h"
#include "lib/render/readable.h"

#include <stdlib.h>
#include <string.h>

/* The rows of one scope, as one finding weighs them. */
struct ranking {
    const struct row *rows;
    size_t count;
    const char *reason;                      /* of the waits that count, or NULL */
    const struct copy *by;                   /* NULL: by the rows' own weights */
    bool only_computing, only_communicating; /* of kernels */
};

int findings_see_sample(struct findings *findings, const struct pmux_record *record,
                        struct pmux_error *error)
{
    findings->stacks.with_lines = true;
    return stack_tree_add(&findings->stacks, record, error);
}

static double weight_of(const struct ranking *ranking, const struct row *row)
{
    if (ranking->reason && strcmp(or_empty(row->label.reason), ranking->reason) != 0)
        return 0;
    if (row->subject &&
        (row->subject->communicates ? ranking->only_computing : ranking->only_communicating))
        return 0;
    if (ranking->by)
        return values_of_copy(&row->values, ranking->by).number;
    return row->weight;
}

static bool reads(const struct finding *finding, enum derived which)
{
    FOR_EACH (name, finding->inputs)
        if (*name && name_equal(*name, derivations[which].name))
            return true;
    return false;
}

/* The first of the finding's counters that these rows have. */
static const struct copy *choose_counter(const struct finding *finding,
                                         const struct manifest *manifest, struct ranking ranking)
{
    FOR_EACH (name, finding->inputs) {
        int counter = *name ? series_find_counter(&manifest->table, HOST_DEVICE, *name, true) : -1;

        if (counter < 0 || name_equal(*name, derivations[DERIVED_DURATION].name))
            continue;
        ranking.by = manifest->table.counters.items[counter].copies.items;
        for (size_t i = 0; i < ranking.count; i++)
            if (weight_of(&ranking, &ranking.rows[i]) > 0)
                return ranking.by;
    }
    return NULL;
}

/* `callers` is a label's list. */
static void add_main_caller(struct buffer *text, const char *callers, struct arena *memory)
{
    const char *percent = strchrnul(callers, '%'),
               *space = memrchr(callers, ' ', (size_t)(percent - callers));
    const char *caller = space ? arena_strndup(memory, callers, (size_t)(space - callers)) : NULL;

    if (!caller)
        return;
    buffer_printf(text, ", called from %s", brief_name(caller, memory));
    if (strcmp(space, " 100%") != 0)
        buffer_printf(text, " (%.*s)", (int)(percent - space), space + 1);
}

static const char *describe_row(struct findings *findings, const struct manifest *manifest,
                                enum scope_id scope, const struct row *row, double share)
{
    const struct pmux_label *label = &row->label;
    struct value calls =
        values_at(&row->values, derived_series(manifest, row->device, DERIVED_CALLS));
    struct buffer text = {0};
    const char *sentence;

    buffer_printf(&text, "%s%% of it is in ", readable_count((uint64_t)(100 * share + 0.5)).text);
    if (scope != SCOPE_WAIT)
        buffer_printf(&text, "the %s ", scope_rules[scope].name);
    buffer_puts(&text, label->demangled ? kernel_name_shorten(label->demangled).text
                                        : brief_name(label->id, &findings->memory));
    if (label->source)
        buffer_printf(&text, " (%s)", label->source);
    else if (*or_empty(label->module) && !strstr(label->id, "+0x"))
        buffer_printf(&text, " (%s)", basename(label->module));
    if (label->callers)
        add_main_caller(&text, label->callers, &findings->memory);
    if (calls.present && calls.number > 0)
        buffer_printf(&text, ": %s %s%s", readable_count((uint64_t)calls.number).text,
                      scope == SCOPE_WAIT ? "wait" : "call", calls.number > 1 ? "s" : "");
    if (label->object)
        buffer_printf(&text, " for %s", label->object);
    buffer_putc(&text, '.');
    sentence = arena_strdup(&findings->memory, buffer_text(&text));
    findings->memory.failed |= text.failed;
    buffer_free(&text);
    return sentence;
}

static void see_processes(struct findings *findings, const struct row *rows, size_t count)
{
    double whole = 0, named = 0;

    for (const struct row *row = rows; row < rows + count; row++) {
        whole += row->weight;
        if (rows->label.name && strcmp(or_empty(row->label.name), rows->label.name) == 0)
            named += row->weight;
    }
    if (count > 1 && named > 0)
        findings->busiest_process = arena_printf(
            &findings->memory, "The program %s has %s%% of the CPU time.", rows->label.name,
            readable_count((uint64_t)(100 * named / whole + 0.5)).text);
}

void findings_see_rows(struct findings *findings, const struct manifest *manifest,
                       enum scope_id scope, const struct row *rows, size_t count)
{
    const char *name = scope_rules[scope].name;
    size_t length = strlen(name);

    if (scope == SCOPE_PROCESS)
        see_processes(findings, rows, count);
    FOR_EACH (finding, findings->all) {
        const char *where = or_empty(finding->where);
        struct ranking ranking = {.rows = rows, .count = count};
        const struct row *best = rows;
        double whole = 0;

        /* The stacks say more of functions than their rows do. */
        if (scope == SCOPE_FUNCTION || strncmp(where, name, length) != 0 ||
            (where[length] && where[length] != '/'))
            continue;
        ranking.reason = where[length] ? where + length + 1 : NULL;
        if (scope == SCOPE_KERNEL) {
            ranking.only_communicating = reads(finding, DERIVED_COMMUNICATION_NS);
            ranking.only_computing =
                !ranking.only_communicating &&
                (reads(finding, DERIVED_COMPUTATION_NS) || reads(finding, DERIVED_OVERLAP_NS));
        }
        ranking.by = choose_counter(finding, manifest, ranking);
        for (const struct row *row = rows; row < rows + count; row++) {
            double weight = weight_of(&ranking, row);

            whole += weight > 0 ? weight : 0;
            if (weight > weight_of(&ranking, best))
                best = row;
        }
        if (whole > 0)
            finding->place =
                describe_row(findings, manifest, scope, best, weight_of(&ranking, best) / whole);
    }
}

static void add_line(struct findings *findings, const char *kind, const char *text)
{
    char *copy = arena_strdup(&findings->memory, text);

    if (!copy)
        return;
    /* The line ends of YAML's prose are only spaces. */
    for (char *at = copy; (at = strchr(at, '\n'));)
        *at = at[1] ? ' ' : '\0';
    FOR_EACH (line, findings->lines)
        if (strcmp(kind, "advice") == 0 && strcmp(line->value, copy) == 0)
            return;
    findings->memory.failed |= !ARRAY_PUSH(findings->lines, (struct pmux_pair){kind, copy});
}

static void place_in_code(struct findings *findings, struct finding *finding)
{
    bool by_caller = strcmp(or_empty(finding->where), "caller") == 0;

    if (!by_caller && strcmp(or_empty(finding->where), scope_rules[SCOPE_FUNCTION].name) != 0)
        return;
    finding->place = culprit_describe(&findings->stacks, finding->event,
                                      by_caller          ? CULPRIT_CALLER
                                      : finding->is_time ? CULPRIT_RUNNING
                                                         : CULPRIT_OF_ANY_EVENT,
                                      &findings->memory);
    if (finding->place && finding == findings->all.items && findings->busiest_process)
        finding->place =
            arena_printf(&findings->memory, "%s %s", finding->place, findings->busiest_process);
}

/* Places come before any advice, so that the first lines name the code. */
int findings_finish(struct findings *findings, struct pmux_error *error)
{
    findings->lines.count = 0;
    FOR_EACH (finding, findings->all) {
        place_in_code(findings, finding);
        add_line(findings, finding->kind, finding->sentence);
        add_line(findings, "place", finding->place);
    }
    FOR_EACH (finding, findings->all)
        add_line(findings, "advice", finding->advice);
    return findings->memory.failed ? fail_memory(error) : 0;
}

void findings_free(struct findings *findings)
{
    stack_tree_free(&findings->stacks);
    free(findings->all.items);
    free(findings->lines.items);
    arena_free(&findings->memory);
}
