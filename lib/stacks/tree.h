/* The stacks of samples and waits, merged into a tree for each event. The writers of flame graphs
 * and profiles own one each; zeroed, it is empty. */
#ifndef LIB_STACKS_TREE_H
#define LIB_STACKS_TREE_H

#include "lib/support/buffer.h"
#include "lib/support/map.h"

/* The event of waits. Its weights are nanoseconds, and its leaves are the reasons, as "[sleep]". */
#define STACKS_WAIT "wait"

/* The outermost frame of a stack that does not reach its thread's entry. */
#define STACKS_CUT "[cut]"

enum { NO_NODE = -1 };

/* Its texts are the tree's own. `function` is the module in brackets where there is no name. */
struct stack_frame {
    const char *function, *module, *source, *path;
    bool is_inlined;
};

/* A node comes after its parent. A root's frame is named after its event. */
struct stack_node {
    int parent;
    uint32_t frame;
    int recent;           /* the child that the last stack went on to; 0: none */
    uint64_t self, total; /* sums of periods */
    uint64_t count;       /* of the samples or waits that end here */
};

struct stack_tree {
    bool with_lines; /* tell frames apart by their source lines too */
    ARRAY_OF(struct stack_frame) frames;
    ARRAY_OF(struct stack_node) nodes;
    ARRAY_OF(int) roots;
    struct map frame_keys, node_keys;
    struct buffer key;
};

/* Takes a sample, or a wait of a thread that is not idle, and ignores other records. */
int stack_tree_add(struct stack_tree *tree, const struct pmux_record *record,
                   struct pmux_error *error);

/* Fails if it is empty, and says how to get stacks. */
int stack_tree_require(const struct stack_tree *tree, struct pmux_error *error);

static inline const struct stack_frame *stack_tree_frame(const struct stack_tree *tree, int node)
{
    return &tree->frames.items[tree->nodes.items[node].frame];
}

/* Whether the weights of this event are nanoseconds. */
bool stack_event_is_time(const char *event);

void stack_tree_free(struct stack_tree *tree);

#endif
