/* The kernel's own bookkeeping for a target, which needs no privilege and no PMU. */
#ifndef BACKENDS_LINUX_ACCOUNT_ACCOUNT_H
#define BACKENDS_LINUX_ACCOUNT_ACCOUNT_H

#include "backends/linux/account/figures.h"

#include <pmux/backend.h>

struct board;

struct account {
    /* Adds to zeroed figures. */
    void (*sample)(struct account *account, struct figures *figures);
    void (*destroy)(struct account *account);
    bool counts_from_exec; /* so there is nothing to subtract */
};

/* Each gives NULL if memory ran out. `wanted` is the set of figures that will be used. The account
 * of a command or process is in family.h. */

/* Thread 0 is the caller, which learns from the board, if there is one, what it waited for. */
struct account *account_of_thread(int tid, figure_set wanted, struct board *board);
struct account *account_of_cpu(const struct pmux_host *host, int number);
struct account *account_of_cgroup(const char *folder);

#endif
