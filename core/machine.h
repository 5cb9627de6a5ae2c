/* This machine, or the one recorded under $PMUX_SYSROOT. */
#ifndef CORE_MACHINE_H
#define CORE_MACHINE_H

#include "lib/support/cpulist.h"

#include <pmux/data.h>

struct machine {
    struct cpulist online;
    unsigned threads_per_core; /* these are 0 where the machine does not tell */
    unsigned cores, sockets;
    bool has_too_many_cpus; /* so `online` is only a guess */
};

void machine_read(const struct pmux_host *host, struct machine *machine);

/* Fills the row's core and socket from its CPU, with their flags, where the machine tells. */
void machine_locate(const struct pmux_host *host, struct pmux_row *row);

/* The file calls of struct pmux_host. */
int machine_read_file(const struct pmux_host *host, const char *path, char *buffer, size_t size);
int machine_open_file(const struct pmux_host *host, const char *path);
int machine_list_directory(const struct pmux_host *host, const char *path, pmux_name_visitor *visit,
                           void *context);

#endif
