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

static void mark_bottleneck(const struct layout *layout, struct pmux_cell *cells, size_t first,
                            size_t end)
{
    struct pmux_cell *last = NULL;

    for (unsigned level = 1;; level++) {
        size_t best = end;

        EACH_SIBLING (i, layout, first, end) {
            const struct chosen *chosen = layout->recipes.items[i].chosen;

            if (chosen->level == level && chosen->has_all_siblings &&
                cells[i].flags & PMUX_CELL_OVER && cells[i].status != PMUX_SUSPECT &&
                cells[i].value > 0 && (best == end || cells[i].value > cells[best].value))
                best = i;
        }
        if (best == end)
            break;
        last = &cells[best];
        last->flags |= PMUX_CELL_ON_PATH;
        first = best + 1;
        end = layout->recipes.items[best].subtree_end;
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

void marks_apply(const struct layout *layout, struct pmux_cell *cells)
{
    const struct recipe *recipes = layout->recipes.items;

    for (size_t first = 0, end; first < layout->recipes.count; first = end) {
        const struct chosen *root = recipes[first].chosen;

        end = recipes[first].tree_end;
        if (!layout->columns.items[first].level || drop_if_absent(cells, first, end))
            continue;
        if (root->level == 1 && root->about_tree && root->about_tree->partition)
            check_partition(layout, cells, first, end, 100);
        for (size_t i = first; i < end; i++)
            if (recipes[i].chosen->instance.metric->partition &&
                cells[i].status != PMUX_UNAVAILABLE)
                check_partition(layout, cells, i + 1, recipes[i].subtree_end, cells[i].value);
        fold(layout, cells, first, end);
        mark_bottleneck(layout, cells, first, end);
    }
}
