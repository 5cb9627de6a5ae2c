/* What a row's trees say: which nodes do not add up, which are worth showing, and the bottleneck.
 */
#include "core/analysis/layout.h"

#include <math.h>

/* Points of the tree by which children may miss their parent. */
static const double PARTITION_SLACK = 5;

/* The nodes from `first` to `end` that are not below one another. */
#define EACH_SIBLING(i, layout, first, end)                                                        \
    for (size_t i = (first); i < (end); i = (layout)->recipes.items[i].subtree_end)

static void check_partition(const struct layout *layout, struct pmux_cell *cells, size_t first,
                            size_t end, double whole)
{
    double sum = 0;

    EACH_SIBLING (i, layout, first, end) {
        if (cells[i].status == PMUX_UNAVAILABLE ||
            !layout->recipes.items[i].chosen->has_all_siblings)
            return;
        sum += cells[i].value;
    }
    if (first == end || fabs(sum - whole) <= PARTITION_SLACK)
        return;
    EACH_SIBLING (i, layout, first, end) {
        if (cells[i].status != PMUX_SUSPECT)
            cells[i].reason = quality_reason(NULL, QUALITY_SUSPECT | REASON_PARTITION);
        cells[i].status = PMUX_SUSPECT;
    }
}

static void unfold(const struct layout *layout, struct pmux_cell *cells, int column)
{
    for (; column >= 0; column = layout->recipes.items[column].parent)
        cells[column].flags &= (uint16_t)~PMUX_CELL_FOLDED;
}

static void fold(const struct layout *layout, struct pmux_cell *cells, size_t first, size_t end)
{
    const struct recipe *recipes = layout->recipes.items;
    const unsigned open = PMUX_CELL_OVER | PMUX_CELL_FOLDED;

    for (size_t i = first; i < end; i++)
        if (recipes[i].parent >= 0 && (!(cells[i].flags & PMUX_CELL_OVER) ||
                                       (cells[recipes[i].parent].flags & open) != PMUX_CELL_OVER))
            cells[i].flags |= PMUX_CELL_FOLDED;
    for (size_t i = first; i < end; i++) {
        for (size_t j = 0;
             j < recipes[i].sibling_count && (cells[i].flags & open) == PMUX_CELL_OVER; j++)
            unfold(layout, cells, (int)recipes[i].siblings[j]);
        if (recipes[i].chosen->unfolded)
            unfold(layout, cells, (int)i);
    }
}

/* The largest of these siblings that is over its threshold, or `end`. Beside a suspect one, none
 * can be trusted. Where they add up to `whole`, those without a value must not be able to outweigh
 * it. */
static size_t choose_sibling(const struct layout *layout, const struct pmux_cell *cells,
                             size_t first, size_t end, unsigned level, double whole)
{
    size_t best = end;
    bool has_unknown = false;

    EACH_SIBLING (i, layout, first, end) {
        const struct chosen *chosen = layout->recipes.items[i].chosen;

        if (chosen->level != level || !chosen->has_all_siblings)
            continue;
        if (cells[i].status == PMUX_SUSPECT)
            return end;
        has_unknown |= cells[i].status == PMUX_UNAVAILABLE;
        whole -= cells[i].value;
        if (cells[i].flags & PMUX_CELL_OVER && cells[i].value > 0 &&
            (best == end || cells[i].value > cells[best].value))
            best = i;
    }
    return best != end && has_unknown && whole > cells[best].value ? end : best;
}

static void mark_bottleneck(const struct layout *layout, struct pmux_cell *cells, size_t first,
                            size_t end, double whole)
{
    struct pmux_cell *last = NULL;

    for (unsigned level = 1;; level++) {
        size_t best = choose_sibling(layout, cells, first, end, level, whole);

        if (best == end)
            break;
        last = &cells[best];
        last->flags |= PMUX_CELL_ON_PATH;
        /* A reader must see what was passed over. */
        EACH_SIBLING (i, layout, first, end)
            if (cells[i].value > last->value)
                unfold(layout, cells, (int)i);
        first = best + 1;
        end = layout->recipes.items[best].subtree_end;
        whole = layout->recipes.items[best].chosen->instance.metric->partition ? last->value : 0;
    }
    if (last)
        last->flags |= PMUX_CELL_BOTTLENECK;
}

/* A node that was folded to a constant would otherwise stay where the rest of its tree is absent.
 */
static bool drop_if_absent(struct pmux_cell *cells, size_t first, size_t end)
{
    bool absent = false;

    for (size_t i = first; i < end; i++) {
        if (cells[i].status != PMUX_UNAVAILABLE)
            return false;
        absent |= cells[i].flags & PMUX_CELL_ABSENT;
    }
    for (size_t i = first; i < end && absent; i++)
        cells[i].flags |= PMUX_CELL_ABSENT;
    return absent;
}

static bool has_counted(const struct layout *layout, const struct pmux_cell *cells, size_t device)
{
    for (size_t i = 0; i < layout->recipes.count; i++)
        if (layout->recipes.items[i].device == device && !layout->recipes.items[i].chosen &&
            cells[i].value != 0)
            return true;
    return false;
}

/* On a CPU with several kinds of core, one kind's counts are all 0 where only the others ran. */
static void explain_idle_cores(const struct layout *layout, struct pmux_cell *cells)
{
    struct manifest *manifest = layout->metrics->manifest;
    const struct pmux_device *devices = manifest->hardware.devices.items;
    const char *division = quality_reason(NULL, QUALITY_FAILED | REASON_DIVISION);

    for (size_t i = 0; i < layout->recipes.count; i++) {
        size_t device = layout->recipes.items[i].device;
        bool ran_elsewhere = false;

        if (cells[i].reason != division || devices[device].kind != PMUX_DEVICE_CPU ||
            has_counted(layout, cells, device))
            continue;
        for (size_t other = 0; other < manifest->hardware.devices.count; other++)
            ran_elsewhere |=
                devices[other].kind == PMUX_DEVICE_CPU && has_counted(layout, cells, other);
        if (ran_elsewhere)
            cells[i].reason = quality_reason(
                &manifest->reasons,
                QUALITY_FAILED |
                    reason_printf(&manifest->reasons, "the program did not run on the cores of %s",
                                  devices[device].name));
    }
}

/* A rule that only `why` asked for, and that found nothing, is no evidence. */
static void fold_quiet_rules(const struct layout *layout, struct pmux_cell *cells)
{
    for (size_t i = 0; i < layout->recipes.count; i++) {
        const struct chosen *chosen = layout->recipes.items[i].chosen;

        if (chosen && !chosen->level && !chosen->named && chosen->instance.metric->finding &&
            !names_include(&chosen->instance.metric->groups, "default") &&
            !(cells[i].flags & PMUX_CELL_OVER))
            cells[i].flags |= PMUX_CELL_FOLDED;
    }
}

void marks_apply(const struct layout *layout, struct pmux_cell *cells)
{
    const struct recipe *recipes = layout->recipes.items;

    explain_idle_cores(layout, cells);
    if (layout->metrics->manifest->request.findings)
        fold_quiet_rules(layout, cells);
    for (size_t first = 0, end; first < layout->recipes.count; first = end) {
        const struct chosen *root = recipes[first].chosen;
        bool is_partition;

        end = recipes[first].tree_end;
        if (!layout->columns.items[first].level || drop_if_absent(cells, first, end))
            continue;
        is_partition = root->level == 1 && root->about_tree && root->about_tree->partition;
        if (is_partition)
            check_partition(layout, cells, first, end, 100);
        for (size_t i = first; i < end; i++)
            if (recipes[i].chosen->instance.metric->partition &&
                cells[i].status != PMUX_UNAVAILABLE)
                check_partition(layout, cells, i + 1, recipes[i].subtree_end, cells[i].value);
        fold(layout, cells, first, end);
        mark_bottleneck(layout, cells, first, end, is_partition ? 100 : 0);
    }
}
