/* region_pair cost      prints the instructions of one pair, by a counter of its own
 * region_pair confined  makes pairs while any system call is fatal
 * region_pair loops     marks two loops that differ by 2,000,000 instructions */
#include "spin.h"

#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pmux/pmux.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAIRS = 10000, INST_RETIRED = 0x08 };

static int make_pairs(int count)
{
    int failures = 0;

    while (count--) {
        failures |= pmux_begin("pair");
        failures |= pmux_end("pair");
    }
    return failures != 0;
}

static int print_cost(void)
{
    struct perf_event_attr attr = {
        .size = sizeof attr, .type = PERF_TYPE_RAW, .config = INST_RETIRED, .pinned = 1};
    int counter = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    unsigned long before, after;

    if (read(counter, &before, sizeof before) != sizeof before || make_pairs(PAIRS) ||
        read(counter, &after, sizeof after) != sizeof after)
        return 1;
    printf("%lu\n", (after - before) / PAIRS);
    return 0;
}

static int confine(void)
{
    struct sock_filter only_exit[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog program = {sizeof only_exit / sizeof *only_exit, only_exit};

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
        return 1;
    _exit(make_pairs(PAIRS));
}

static __attribute__((noipa)) int mark_loop(const struct pmux_handle *region, unsigned long turns)
{
    int failed = pmux_begin_handle(region);

    spin(turns);
    return pmux_end_handle(region) || failed;
}

int main(int argc, char **argv)
{
    if (argc != 2 || make_pairs(2))
        return 2;
    if (strcmp(argv[1], "cost") == 0)
        return print_cost();
    if (strcmp(argv[1], "confined") == 0)
        return confine();
    return mark_loop(pmux_register("short"), 1000000) || mark_loop(pmux_register("long"), 2000000);
}
