/* What to try for the deeper nodes of Intel's top-down tree, whose files only describe them. */
#ifndef LIB_CONVERT_ADVICE_H
#define LIB_CONVERT_ADVICE_H

/* Takes the name in any spelling, also with perf's "tma_". NULL: its ancestor's will do. */
const char *advice_for_node(const char *name);

#endif
