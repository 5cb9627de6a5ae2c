/* Fits the stacks into the page. One that is too light keeps its outer callers and its innermost
 * function, and OTHER_CALLERS stands for those between, so that no function loses its own weight.
 */
#include "plugins/writers/html/code.h"

#include <stdlib.h>

/* The first share of its event under which a stack is too light; it is doubled until all fit. */
static const double FIRST_CUT = 1e-6;

struct branch {
    int parent, function; /* a root has its event's number for a function */
    uint64_t self, total;
    int root;
};

struct branches {
    struct map keys;
    ARRAY_OF(struct branch) all;
};

static int find_branch(struct branches *branches, int parent, int function)
{
    int key[] = {parent, function};
    int index = map_add(&branches->keys, key, sizeof key), root;

    if (index < 0 || (size_t)index < branches->all.count)
        return index;
    root = parent == NO_NODE ? index : branches->all.items[parent].root;
    return ARRAY_PUSH(branches->all, (struct branch){parent, function, .root = root}) ? index
                                                                                      : -ENOMEM;
}

static void branches_free(struct branches *branches)
{
    map_free(&branches->keys);
    free(branches->all.items);
    *branches = (struct branches){0};
}

/* Joins the nodes that differ only in their lines. `homes` has room for each node. */
static bool join_lines(const struct code *code, struct branches *joined, int *homes)
{
    for (size_t i = 0; i < code->tree->nodes.count; i++) {
        const struct stack_node *node = &code->tree->nodes.items[i];

        if (node->parent == NO_NODE)
            homes[i] = find_branch(joined, NO_NODE, code->roles[i].event);
        else
            homes[i] = find_branch(joined, homes[node->parent],
                                   code->functions.items[code->roles[i].function].number);
        if (homes[i] < 0)
            return false;
        joined->all.items[homes[i]].self += node->self;
        joined->all.items[homes[i]].total += node->total;
    }
    return true;
}

static bool is_light(const struct branches *joined, int index, double cut)
{
    const struct branch *branch = &joined->all.items[index];

    return branch->parent != NO_NODE &&
           (double)branch->total < cut * (double)joined->all.items[branch->root].total;
}

/* A light branch's home is that of its nearest caller that is kept. Past a cut of 1 only the
 * innermost functions are left, whose number is bounded, so then they may exceed the limit. */
static int prune(const struct branches *joined, double cut, struct branches *kept, int *homes)
{
    for (int i = 0; i < (int)joined->all.count; i++) {
        const struct branch *branch = &joined->all.items[i];
        int end = branch->parent == NO_NODE ? NO_NODE : homes[branch->parent];

        if (!is_light(joined, i, cut)) {
            end = homes[i] = find_branch(kept, end, branch->function);
        } else {
            homes[i] = end;
            if (!branch->self)
                continue;
            if (is_light(joined, branch->parent, cut))
                end = find_branch(kept, end, OTHER_CALLERS);
            if (end >= 0)
                end = find_branch(kept, end, branch->function);
        }
        if (end < 0)
            return -ENOMEM;
        kept->all.items[end].self += branch->self;
        if (kept->all.count > STACK_LIMIT && cut <= 1)
            return -E2BIG;
    }
    return 0;
}

/* A stack is its distance from its parent (0: a root), its function and its own weight. */
static void write_branches(const struct branches *kept, double cut, struct buffer *out)
{
    data_add_number(out, ",\"cut\":", cut);
    buffer_puts(out, ",\"stacks\":[");
    for (int i = 0; i < (int)kept->all.count; i++) {
        const struct branch *branch = &kept->all.items[i];

        data_add_u64(out, i ? "," : "",
                     branch->parent == NO_NODE ? 0 : (uint64_t)(i - branch->parent));
        data_add_u64(out, ",", (uint64_t)branch->function);
        data_add_u64(out, ",", branch->self);
    }
    buffer_putc(out, ']');
}

void code_write_stacks(const struct code *code, struct buffer *out)
{
    struct branches joined = {0}, kept = {0};
    int *homes = calloc(code->tree->nodes.count, sizeof *homes);
    double cut = 0;
    int rc = -ENOMEM;

    if (homes && join_lines(code, &joined, homes))
        while ((rc = prune(&joined, cut, &kept, homes)) == -E2BIG) {
            branches_free(&kept);
            cut = cut > 0 ? 2 * cut : FIRST_CUT;
        }
    if (rc == 0)
        write_branches(&kept, cut, out);
    out->failed |= rc < 0;
    branches_free(&joined);
    branches_free(&kept);
    free(homes);
}
