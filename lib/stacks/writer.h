/* The calls of a writer that needs only the tree of stacks. It adds its own `finish`. */
#ifndef LIB_STACKS_WRITER_H
#define LIB_STACKS_WRITER_H

#include "lib/stacks/tree.h"

#include <pmux/plugin.h>

/* What `self` points to. */
struct stack_writer {
    FILE *stream;
    struct stack_tree tree;
};

int stack_writer_open(const struct pmux_host *host, const struct pmux_output *output, void **self,
                      struct pmux_error *error);
int stack_writer_table(void *self, const struct pmux_report *report, const struct pmux_table *table,
                       struct pmux_error *error);
int stack_writer_record(void *self, const struct pmux_report *report,
                        const struct pmux_record *record, struct pmux_error *error);
void stack_writer_close(void *self);

#define STACK_WRITER_CALLS                                                                         \
    .flags = PMUX_WRITE_ALL_KINDS, .table = stack_writer_table, .record = stack_writer_record,     \
    .close = stack_writer_close

#endif
