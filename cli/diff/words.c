/* How the formats for people and the gates' messages spell a comparison. */
#include "cli/diff/diff.h"
#include "lib/render/kernel_name.h"
#include "lib/render/readable.h"

#include <string.h>

const char *diff_verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"unavailable", "removed", "added",  "same",
                                        "untested",    "noise",   "higher", "lower"};

    return names[verdict];
}

const char *diff_unit(const struct entry *entry)
{
    return or_empty(entry->sides[entry->sides[SIDE_B].present ? SIDE_B : SIDE_A].unit);
}

static void add_amount(struct buffer *out, const struct entry *entry, double change)
{
    buffer_printf(out, "%s%s", change > 0 ? "+" : "",
                  readable_number(change, diff_unit(entry)).text);
}

/* In percent, unless A is 0. */
void diff_add_percent(struct buffer *out, const struct entry *entry, double change)
{
    double percent = diff_percent(entry, change);

    if (!isfinite(percent))
        add_amount(out, entry, change);
    else if (percent == 0)
        buffer_puts(out, "0%");
    else if (fabs(percent) < 0.1 || fabs(percent) >= 1e9)
        buffer_printf(out, "%+.2g%%", percent);
    else
        buffer_printf(out, "%+.1f%%", percent);
}

/* Causes are amounts, to be set against the whole change. A percentage of a percentage misleads. */
static void add_change(struct buffer *out, const struct entry *entry, double change)
{
    if (entry->is_cause)
        add_amount(out, entry, change);
    else if (strcmp(diff_unit(entry), "%") != 0)
        diff_add_percent(out, entry, change);
    else if (change == 0)
        buffer_puts(out, "0 pt");
    else
        buffer_printf(out, fabs(change) < 0.1 ? "%+.1g pt" : "%+.1f pt", change);
}

static const char *verdict_for_people(const struct entry *entry)
{
    enum effect effect = diff_effect(entry);

    if (entry->verdict == VERDICT_UNTESTED)
        return "";
    if (effect == EFFECT_NONE)
        return diff_verdict_name(entry->verdict);
    return effect == EFFECT_BETTER ? "better" : "worse";
}

void diff_add_field(struct buffer *out, const struct entry *entry, enum diff_field field)
{
    if (field == DIFF_A || field == DIFF_B) {
        const struct measurement *side = &entry->sides[field == DIFF_A ? SIDE_A : SIDE_B];

        buffer_puts(out, readable_cell(&side->cell, side->unit).text);
    } else if (field == DIFF_UNIT) {
        const char *unit = readable_unit(diff_unit(entry));

        /* A cause's line does not name its counter. */
        buffer_puts(out, entry->is_cause && !*diff_unit(entry) ? entry->name : unit);
    } else if (field == DIFF_CHANGE && diff_is_compared(entry)) {
        add_change(out, entry, entry->change);
    } else if (field == DIFF_INTERVAL && isfinite(entry->margin) && entry->margin > 0) {
        add_change(out, entry, diff_lowest(entry));
        buffer_puts(out, " to ");
        add_change(out, entry, diff_highest(entry));
    } else if (field == DIFF_VERDICT) {
        buffer_puts(out, verdict_for_people(entry));
    }
}

void diff_add_name(struct buffer *out, const struct entry *entry)
{
    buffer_puts(out, entry->name);
    if (*entry->device && strcmp(entry->device, "cpu") != 0)
        buffer_printf(out, " [%s]", entry->device);
}

void diff_add_subject(struct buffer *out, const struct entry *entry)
{
    if (*entry->part)
        buffer_printf(out, "%s / ", entry->part);
    buffer_puts(out, *entry->demangled ? kernel_name_shorten(entry->demangled).text : entry->id);
    if (*entry->module && *entry->reason)
        buffer_printf(out, " (%s, %s)", entry->module, entry->reason);
    else if (*entry->module || *entry->reason)
        buffer_printf(out, " (%s%s)", entry->module, entry->reason);
}

void diff_add_place(struct buffer *out, const struct entry *entry)
{
    buffer_printf(out, "%s%s", entry->scope, *entry->id ? " " : "");
    diff_add_subject(out, entry);
}

void diff_add_reason(struct buffer *out, const struct entry *entry)
{
    const struct measurement *a = &entry->sides[SIDE_A], *b = &entry->sides[SIDE_B];

    if (diff_is_compared(entry))
        return;
    for (int side = SIDE_B; side >= SIDE_A; side--) {
        const struct measurement *own = &entry->sides[side];
        enum pmux_status status = cell_status(&own->cell);

        if (status == PMUX_MEASURED || status == PMUX_ESTIMATED)
            continue;
        buffer_printf(out, "%s in %c", status_name(status), "AB"[side]);
        if (!own->present)
            buffer_puts(out, ", which does not have it");
        else if (*own->cell.reason)
            buffer_printf(out, ": %s", own->cell.reason);
        return;
    }
    buffer_printf(out, "A is in %s, and B is in %s", a->unit, b->unit);
}

void diff_add_circumstances(struct buffer *out, const struct comparison *comparison, enum side side)
{
    static const char *const keys[] = {"command", "host", "date"};
    uint64_t runs = 1;

    FOR_EACH (entry, comparison->entries)
        if (entry->sides[side].runs > runs && entry->pairs != &comparison->profiled)
            runs = entry->sides[side].runs;
    if (runs > 1)
        buffer_printf(out, ", %llu runs", (unsigned long long)runs);
    if (comparison->profiled.weights.count)
        buffer_printf(out, ", and %zu more with sampling", comparison->profiled.weights.count);
    for (size_t i = 0; i < COUNT_OF(keys) && !comparison->timed.weights.count; i++)
        if (*diff_fact(comparison, side, keys[i]))
            buffer_printf(out, ", %s", diff_fact(comparison, side, keys[i]));
}

static const char *lead_in(const struct entry *elapsed)
{
    switch (elapsed->verdict) {
    case VERDICT_HIGHER:
        return "B is slower: elapsed time ";
    case VERDICT_LOWER:
        return "B is faster: elapsed time ";
    case VERDICT_NOISE:
        return "No change beyond noise: elapsed time ";
    default:
        return "Elapsed time ";
    }
}

/* Other load can drown a change that the program's own time shows well. */
static void add_moved_node(struct buffer *out, const struct comparison *comparison)
{
    const struct entry *first = comparison->causes.items;

    if (!comparison->causes.count || !first->is_node || first->verdict < VERDICT_HIGHER)
        return;
    buffer_printf(out, ". But %s changed by ", first->id);
    diff_add_field(out, first, DIFF_CHANGE);
}

void diff_add_headline(struct buffer *out, const struct comparison *comparison)
{
    const struct entry *elapsed = diff_elapsed(comparison);
    const char *status = diff_new_failure(comparison);

    if (!elapsed || !diff_is_listed(elapsed, &(struct pmux_output){0}))
        return;
    if (status)
        buffer_printf(out, "B failed with status %s. ", status);
    if (!diff_is_compared(elapsed)) {
        buffer_puts(out, "Elapsed time is ");
        diff_add_reason(out, elapsed);
        return;
    }
    buffer_puts(out, lead_in(elapsed));
    diff_add_field(out, elapsed, DIFF_CHANGE);
    if (elapsed->margin > 0) {
        buffer_puts(out, " (95% interval ");
        diff_add_field(out, elapsed, DIFF_INTERVAL);
        buffer_putc(out, ')');
    }
    buffer_puts(out, ", from ");
    diff_add_field(out, elapsed, DIFF_A);
    buffer_puts(out, " to ");
    diff_add_field(out, elapsed, DIFF_B);
    if (elapsed->verdict == VERDICT_UNTESTED)
        buffer_puts(out, ", in one run of each");
    if (elapsed->verdict == VERDICT_NOISE)
        add_moved_node(out, comparison);
}

const char *diff_causes_title(const struct comparison *comparison)
{
    const struct entry *elapsed = diff_elapsed(comparison);

    return elapsed && diff_has_changed(elapsed) ? "What accounts for it" : "Where time moved";
}

void diff_add_summary(struct buffer *out, const struct comparison *comparison,
                      const struct pmux_output *output)
{
    size_t listed = 0, changed = 0, compared = 0, same = 0, tested = 0;

    FOR_EACH (at, comparison->order) {
        if (!diff_is_listed(*at, output))
            continue;
        listed++;
        changed += diff_has_changed(*at);
        compared += diff_is_compared(*at);
        same += (*at)->verdict == VERDICT_SAME;
        tested += isnan((*at)->margin) ? 0 : 1;
    }
    if (!compared)
        buffer_puts(out, "The runs have no value in common.");
    else if (!changed && compared == same)
        buffer_printf(out, "No change in the %zu values that both runs have.", compared);
    else if (!tested)
        buffer_printf(out,
                      "%zu of %zu values differ by %d%% or more. To tell change from noise, repeat "
                      "the runs with -r.",
                      changed, listed, LEAST_UNTESTED_PERCENT);
    else if (!changed)
        buffer_printf(out, "No change beyond noise in %zu values, with 95%% confidence.", listed);
    else
        buffer_printf(out, "%zu of %zu values changed beyond noise, with 95%% confidence.", changed,
                      listed);
}
