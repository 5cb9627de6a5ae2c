/* Finds the code behind a cause in the tree of stacks, and says where it is. */
#ifndef CORE_FINDINGS_CULPRIT_H
#define CORE_FINDINGS_CULPRIT_H

#include "lib/stacks/tree.h"

enum culprit_kind {
    CULPRIT_RUNNING, /* the function in which the samples of user mode fell, unless most are in the
                        kernel */
    CULPRIT_OF_ANY_EVENT, /* the same, by whatever was sampled if time was not */
    CULPRIT_CALLER        /* the program's own function that entered the kernel */
};

/* A sentence on the samples of `event`, or of time for NULL. NULL if there are none, or if memory
 * ran out, which the arena then shows. The tree must have lines. */
const char *culprit_describe(const struct stack_tree *tree, const char *event,
                             enum culprit_kind kind, struct arena *memory);

/* A function's name without its parameters, and shortened to a length that a sentence can bear. */
const char *brief_name(const char *function, struct arena *memory);

#endif
