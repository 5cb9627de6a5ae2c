/* --fail-if: reading a gate, and testing the comparison against it. */
#include "cli/diff/diff.h"
#include "lib/support/name.h"

#include <ctype.h>
#include <string.h>

static const char examples[] = "write it as \"page_faults > 10%\" (a rise), \"IPC < -5%\" (a fall) "
                               "or \"page_faults > 5000\" (a bound)";

static char *trim(char *text)
{
    size_t length;

    while (isspace((unsigned char)*text))
        text++;
    for (length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    if (length > 1 && strchr("`\"'", *text) && text[length - 1] == *text) {
        text[length - 1] = '\0';
        text++;
    }
    return text;
}

/* Returns NULL, or what is wrong with the limit. */
static const char *parse_limit(struct gate *gate, char *text)
{
    char *percent = strchr(text, '%'), *comma;
    bool has_sign = *text == '+' || *text == '-';

    if (percent && !percent[1]) {
        *percent = '\0';
        text = trim(text);
    }
    comma = strchr(text, ',');
    if (comma && strspn(comma + 1, "0123456789") == 3 && strncmp(text + has_sign, "0,", 2) != 0)
        return "its comma could part thousands or decimals: use no separator, and a decimal point";
    if (comma)
        *comma = '.';
    if (!number_parse(text, &gate->limit))
        return "its limit is not a number";
    gate->kind = percent ? GATE_RELATIVE : has_sign ? GATE_CHANGE : GATE_BOUND;
    /* "< 10%" can only mean a fall: nobody wants to fail because a value failed to rise. */
    if (gate->kind == GATE_RELATIVE && gate->below && !has_sign)
        gate->limit = -gate->limit;
    if (gate->kind == GATE_RELATIVE && (gate->below ? gate->limit > 0 : gate->limit < 0))
        return "it would fail when nothing has changed";
    return NULL;
}

/* Whether these characters name a scope, plain or crossed, whose rows can be paired. */
static bool is_scope(const char *word, size_t length)
{
    struct crossings crossings = {0};
    struct pmux_error ignored;
    unsigned by = 0;
    char name[64];

    snprintf(name, sizeof name, "%.*s", (int)length, word);
    return !strchr(name, ',') && scopes_parse(name, &by, &crossings, &ignored) == 0 &&
           !(by & (BY_INTERVAL | BY_DISPATCH));
}

/* Splits "NAME in SCOPE ID". An " in " that no scope follows is part of the name. */
static void parse_subject(struct gate *gate, char *text)
{
    for (char *in = text; !gate->scope && (in = strcasestr(in, " in ")); in++) {
        char *word = in + 3 + strspn(in + 3, " "), *end = word + strcspn(word, " ");

        if (!is_scope(word, (size_t)(end - word)))
            continue;
        gate->scope = word;
        gate->id = trim(end);
        gate->id = *gate->id ? gate->id : NULL;
        *in = *end = '\0';
    }
    gate->name = trim(text);
}

int gate_parse(struct comparison *comparison, const char *text, struct pmux_error *error)
{
    char *copy = arena_strdup(&comparison->memory, text), *sign = NULL;
    struct gate gate = {.text = text};
    const char *fault = "it has no < or >";

    if (!copy)
        return fail_memory(error);
    /* The last one, since a kernel's name can hold both. */
    for (char *at = copy; (at = strpbrk(at, "<>")); at++)
        sign = at;
    if (sign) {
        gate.below = *sign == '<';
        gate.inclusive = sign[1] == '=';
        *sign = '\0';
        fault = parse_limit(&gate, trim(sign + 1 + gate.inclusive));
        parse_subject(&gate, copy);
    }
    if (!fault && !*gate.name)
        fault = "it names no counter or metric";
    if (!fault && strpbrk(gate.name, "<>"))
        fault = "it has more than one comparison";
    if (fault)
        return fail(error, -EINVAL, "--fail-if \"%s\": %s; %s", text, fault, examples);
    return ARRAY_PUSH(comparison->gates, gate) ? 0 : fail_memory(error);
}

/* "elapsed" is the run's time, unless some value has that name. */
static bool is_named(const struct comparison *comparison, const struct gate *gate,
                     const struct entry *entry)
{
    if (!diff_is_reported(entry))
        return false;
    if (!entry->is_elapsed || !name_equal(gate->name, "elapsed"))
        return name_equal(gate->name, entry->name);
    FOR_EACH (other, comparison->entries)
        if (name_equal(gate->name, other->name))
            return false;
    return true;
}

/* Without a scope of its own, a gate covers the total and the scopes of --by. */
static bool covers(const struct comparison *comparison, const struct gate *gate,
                   const struct entry *entry)
{
    struct crossings crossings = {0};
    struct pmux_error ignored;
    unsigned by = 0;

    if (!is_named(comparison, gate, entry))
        return false;
    if (gate->scope)
        return name_equal(gate->scope, entry->scope) &&
               (!gate->id || strcmp(gate->id, entry->id) == 0);
    return scopes_parse(entry->scope, &by, &crossings, &ignored) == 0 && !(by & ~comparison->by);
}

bool gate_finds_both(const struct comparison *comparison, const struct gate *gate)
{
    FOR_EACH (entry, comparison->entries)
        if (entry->sides[SIDE_A].present && entry->sides[SIDE_B].present &&
            is_named(comparison, gate, entry))
            return true;
    return false;
}

void gate_mark(struct comparison *comparison, const struct gate *gate)
{
    FOR_EACH (entry, comparison->entries)
        entry->gated |= covers(comparison, gate, entry);
}

static void add_finding(struct comparison *comparison, const struct gate *gate, bool failed,
                        struct buffer *text)
{
    struct finding finding = {gate, failed, arena_strdup(&comparison->memory, buffer_text(text))};

    comparison->failed |= failed;
    if (text->failed || !ARRAY_PUSH(comparison->findings, finding))
        comparison->memory.failed = true;
}

static bool is_past(const struct gate *gate, const struct entry *entry)
{
    double value = gate->kind == GATE_BOUND    ? entry->sides[SIDE_B].cell.value
                   : gate->kind == GATE_CHANGE ? entry->change
                                               : diff_percent(entry, entry->change);

    /* 1.1 is not exactly 10% above 1 in binary. */
    if (fabs(value - gate->limit) <= (gate->kind == GATE_RELATIVE ? 1e-12 * fabs(gate->limit) : 0))
        return gate->inclusive;
    return gate->below ? value < gate->limit : value > gate->limit;
}

bool gate_is_open(const struct comparison *comparison, const struct gate *gate,
                  const struct entry *entry, double margin)
{
    struct entry low = *entry, high = *entry;

    low.change -= margin;
    low.sides[SIDE_B].cell.value -= margin;
    high.change += margin;
    high.sides[SIDE_B].cell.value += margin;
    return covers(comparison, gate, entry) && is_past(gate, &low) != is_past(gate, &high);
}

static void describe(struct buffer *out, const struct gate *gate, const struct entry *entry)
{
    if (gate->kind == GATE_BOUND) {
        buffer_puts(out, " is ");
        diff_add_field(out, entry, DIFF_B);
        return;
    }
    buffer_puts(out, " went from ");
    diff_add_field(out, entry, DIFF_A);
    buffer_puts(out, " to ");
    diff_add_field(out, entry, DIFF_B);
    buffer_puts(out, " (");
    diff_add_percent(out, entry, entry->change);
    buffer_putc(out, ')');
}

enum outcome { OUTCOME_PASSED, OUTCOME_DOUBTFUL, OUTCOME_FAILED, OUTCOME_SKIPPED };

/* A bound needs only B. */
static bool is_testable(const struct gate *gate, const struct entry *entry)
{
    if (gate->kind != GATE_BOUND)
        return diff_is_compared(entry);
    return diff_is_trusted(&entry->sides[SIDE_B].cell);
}

static enum outcome check_entry(const struct gate *gate, const struct entry *entry,
                                struct buffer *out)
{
    bool total = strcmp(entry->scope, "total") == 0;

    out->length = 0;
    diff_add_name(out, entry);
    if (!total) {
        buffer_puts(out, " in ");
        diff_add_place(out, entry);
    }
    if (!is_testable(gate, entry)) {
        buffer_puts(out, " cannot be tested: ");
        diff_add_reason(out, entry);
        /* Functions and kernels come and go. One that the gate names must not. */
        return total || gate->id || entry->verdict == VERDICT_UNAVAILABLE ||
                       (gate->kind == GATE_BOUND && entry->verdict == VERDICT_ADDED)
                   ? OUTCOME_FAILED
                   : OUTCOME_SKIPPED;
    }
    describe(out, gate, entry);
    if (!is_past(gate, entry))
        return OUTCOME_PASSED;
    if (gate->kind == GATE_BOUND || entry->verdict != VERDICT_NOISE)
        return OUTCOME_FAILED;
    buffer_puts(out, ", which is past the limit but within the noise; more runs (-r) would tell");
    return OUTCOME_DOUBTFUL;
}

static void explain_missing(const struct comparison *comparison, const struct gate *gate,
                            struct buffer *out)
{
    struct suggestion suggestion = {.wanted = gate->name};
    const char *elsewhere = NULL;

    FOR_EACH (entry, comparison->entries) {
        if (is_named(comparison, gate, entry))
            elsewhere = entry->scope;
        else if (entry->row == comparison->entries.items->row)
            suggestion_offer(&suggestion, entry->name);
    }
    buffer_printf(out, "%s is unavailable: ", gate->name);
    if (elsewhere && gate->scope)
        buffer_printf(out, "neither run has it in %s %s", gate->scope,
                      gate->id ? gate->id : "rows");
    else if (elsewhere)
        buffer_printf(out, "it has no total; write \"%s in %s\"", gate->name, elsewhere);
    else if (*suggestion.best)
        buffer_printf(out, "neither run has it; did you mean %s?", suggestion.best);
    else
        buffer_puts(out, gate->missing ? gate->missing : "neither run has it");
}

void gate_check(struct comparison *comparison, const struct gate *gate)
{
    size_t counts[OUTCOME_SKIPPED + 1] = {0}, covered = 0;
    const char *status = diff_new_failure(comparison);
    struct buffer text = {0};

    /* A program that crashes early beats every limit. */
    if (status) {
        buffer_printf(&text, "B exited with status %s, so it may not have done A's work", status);
        add_finding(comparison, gate, true, &text);
        buffer_free(&text);
        return;
    }
    FOR_EACH (entry, comparison->entries) {
        enum outcome outcome;

        if (!covers(comparison, gate, entry))
            continue;
        outcome = check_entry(gate, entry, &text);
        counts[outcome]++;
        covered++;
        if (outcome == OUTCOME_FAILED || outcome == OUTCOME_DOUBTFUL)
            add_finding(comparison, gate, outcome == OUTCOME_FAILED, &text);
    }
    if (covered != 1)
        text.length = 0;
    if (!covered)
        explain_missing(comparison, gate, &text);
    if (covered > 1)
        buffer_printf(&text, "%zu values are within the limit", counts[OUTCOME_PASSED]);
    if (covered > 1 && counts[OUTCOME_SKIPPED])
        buffer_printf(&text, ", and %zu that only one run has were not tested",
                      counts[OUTCOME_SKIPPED]);
    if (!counts[OUTCOME_FAILED] && !counts[OUTCOME_DOUBTFUL])
        add_finding(comparison, gate, !counts[OUTCOME_PASSED], &text);
    buffer_free(&text);
}
