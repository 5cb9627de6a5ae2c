#include "lib/stacks/writer.h"

#include <stdlib.h>

int stack_writer_open(const struct pmux_host *host, const struct pmux_output *output, void **self,
                      struct pmux_error *error)
{
    struct stack_writer *writer = calloc(1, sizeof *writer);

    (void)host;
    if (!writer)
        return fail_memory(error);
    writer->stream = output->stream;
    *self = writer;
    return 0;
}

int stack_writer_table(void *self, const struct pmux_report *report, const struct pmux_table *table,
                       struct pmux_error *error)
{
    (void)self, (void)report, (void)table, (void)error;
    return 0;
}

int stack_writer_record(void *self, const struct pmux_report *report,
                        const struct pmux_record *record, struct pmux_error *error)
{
    (void)report;
    return stack_tree_add(&((struct stack_writer *)self)->tree, record, error);
}

void stack_writer_close(void *self)
{
    stack_tree_free(&((struct stack_writer *)self)->tree);
    free(self);
}
