/* How text, HTML and the gates' messages spell a comparison. */
#include "cli/diff/diff.h"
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
    return entry->sides[entry->sides[SIDE_B].present ? SIDE_B : SIDE_A].unit;
}

/* In percent, unless A is 0. */
static void add_change(struct buffer *out, const struct entry *entry, double change)
{
    double percent = diff_percent(entry, change);

    if (!isfinite(percent))
        buffer_printf(out, "%+.4g", change);
    else if (percent == 0)
        buffer_puts(out, "0%");
    else if (fabs(percent) < 0.1 || fabs(percent) >= 1e9)
        buffer_printf(out, "%+.2g%%", percent);
    else
        buffer_printf(out, "%+.1f%%", percent);
}

void diff_add_field(struct buffer *out, const struct entry *entry, enum diff_field field)
{
    if (field == DIFF_A || field == DIFF_B) {
        const struct measurement *side = &entry->sides[field == DIFF_A ? SIDE_A : SIDE_B];

        buffer_puts(out, readable_cell(&side->cell, side->unit).text);
    } else if (field == DIFF_UNIT) {
        buffer_puts(out, readable_unit(diff_unit(entry)));
    } else if (field == DIFF_CHANGE && diff_is_compared(entry)) {
        add_change(out, entry, entry->change);
    } else if (field == DIFF_INTERVAL && isfinite(entry->margin) && entry->margin > 0) {
        add_change(out, entry, entry->change - entry->margin);
        buffer_puts(out, " to ");
        add_change(out, entry, entry->change + entry->margin);
    } else if (field == DIFF_VERDICT && entry->verdict != VERDICT_UNTESTED) {
        buffer_puts(out, diff_verdict_name(entry->verdict));
    }
}

void diff_add_name(struct buffer *out, const struct entry *entry)
{
    buffer_puts(out, entry->name);
    if (*entry->device && strcmp(entry->device, "cpu") != 0)
        buffer_printf(out, " [%s]", entry->device);
}

void diff_add_place(struct buffer *out, const struct entry *entry)
{
    buffer_printf(out, "%s%s%s", entry->scope, *entry->id ? " " : "", entry->id);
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

void diff_add_side(struct buffer *out, const struct comparison *comparison, enum side side)
{
    static const char *const keys[] = {"command", "host", "date"};
    uint64_t runs = 1;

    buffer_puts(out, comparison->paths[side]);
    FOR_EACH (entry, comparison->entries)
        if (entry->sides[side].runs > runs)
            runs = entry->sides[side].runs;
    if (runs > 1)
        buffer_printf(out, ", %llu runs", (unsigned long long)runs);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (*diff_fact(comparison, side, keys[i]))
            buffer_printf(out, ", %s", diff_fact(comparison, side, keys[i]));
}

void diff_add_summary(struct buffer *out, const struct comparison *comparison)
{
    size_t counts[VERDICT_LOWER + 1] = {0}, compared = 0, tested = 0;

    FOR_EACH (entry, comparison->entries) {
        counts[entry->verdict]++;
        compared += diff_is_compared(entry);
        tested += isnan(entry->margin) ? 0 : 1;
    }
    if (!compared)
        buffer_puts(out, "The runs have no value in common.");
    else if (compared == counts[VERDICT_SAME])
        buffer_printf(out, "No change in the %zu values that both runs have.", compared);
    else if (!tested)
        buffer_printf(
            out, "%zu of %zu values differ. To tell change from noise, repeat the runs with -r.",
            counts[VERDICT_UNTESTED], compared);
    else if (counts[VERDICT_HIGHER] + counts[VERDICT_LOWER] == 0)
        buffer_printf(out, "No change beyond noise in %zu values, with 95%% confidence.", tested);
    else
        buffer_printf(out, "%zu of %zu values changed beyond noise, with 95%% confidence.",
                      counts[VERDICT_HIGHER] + counts[VERDICT_LOWER], tested);
}
