/* What a change means to people: whether it is worth showing, and whether it is for the better. */
#include "cli/diff/diff.h"

#include <string.h>

enum direction { EITHER, LOWER_IS_BETTER, HIGHER_IS_BETTER };

bool diff_is_listed(const struct entry *entry, const struct pmux_output *output)
{
    bool has_value = entry->sides[SIDE_A].cell.status != PMUX_UNAVAILABLE ||
                     entry->sides[SIDE_B].cell.status != PMUX_UNAVAILABLE;

    if (entry->gated || output->flags & PMUX_OUTPUT_UNFOLD)
        return true;
    return has_value && !entry->minor && (!entry->is_slight || diff_has_changed(entry));
}

bool diff_has_changed(const struct entry *entry)
{
    double size = diff_percent(entry, entry->change);

    if (entry->verdict >= VERDICT_HIGHER)
        return true;
    if (entry->is_slight)
        return false;
    if (strcmp(diff_unit(entry), "%") == 0)
        size = entry->change;
    if (entry->verdict == VERDICT_UNTESTED)
        return fabs(size) >= LEAST_UNTESTED_PERCENT;
    return entry->verdict == VERDICT_ADDED || entry->verdict == VERDICT_REMOVED;
}

/* Whether one of the name's words begins with one of these. */
static bool mentions(const char *name, const char *const *stems)
{
    static const char separators[] = "_-.:/ ";

    for (; *name; name += strcspn(name, separators), name += strspn(name, separators))
        for (const char *const *stem = stems; *stem; stem++)
            if (strncasecmp(name, *stem, strlen(*stem)) == 0)
                return true;
    return false;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A share of time rises when the rest gets quicker. A top-down tree divides what is lost. */
static enum direction direction_of_node(const struct entry *entry)
{
    if (mentions(entry->tree, WORDS("time", "elapsed")))
        return EITHER;
    if (mentions(entry->name, WORDS("retiring")))
        return HIGHER_IS_BETTER;
    if (mentions(entry->name, WORDS("bound", "speculation", "mispredict", "stall", "latency")))
        return LOWER_IS_BETTER;
    return EITHER;
}

/* Definitions do not say which way is better, so this goes by units and by the usual words. */
static enum direction direction_of(const struct entry *entry)
{
    const char *unit = diff_unit(entry);

    if (entry->is_cost || entry->is_elapsed || strcmp(unit, "ns") == 0)
        return LOWER_IS_BETTER;
    if (*entry->tree)
        return direction_of_node(entry);
    if (strcmp(unit, "bytes/s") == 0 || strcmp(unit, "FLOP/s") == 0 ||
        mentions(entry->name, WORDS("ipc", "throughput", "efficiency")) ||
        (strcmp(unit, "%") == 0 && mentions(entry->name, WORDS("hit"))))
        return HIGHER_IS_BETTER;
    /* More of something in a second may only mean that the program is quicker. */
    if (strchr(unit, '/') || mentions(entry->name, WORDS("per", "share")))
        return EITHER;
    if (mentions(entry->name, WORDS("miss", "mispredict", "mpki", "cpi", "fault", "switch", "stall",
                                    "migration", "cycles", "clock", "peak_rss", "peak_memory")) ||
        (entry->kind == PMUX_COLUMN_COUNTER && name_equal(entry->name, "instructions")))
        return LOWER_IS_BETTER;
    return EITHER;
}

enum effect diff_effect(const struct entry *entry)
{
    enum direction direction = direction_of(entry);

    if (!diff_is_compared(entry) || !diff_has_changed(entry) || direction == EITHER)
        return EFFECT_NONE;
    return (entry->change > 0) == (direction == HIGHER_IS_BETTER) ? EFFECT_BETTER : EFFECT_WORSE;
}
