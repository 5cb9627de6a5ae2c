/* Preloaded, this stands in for the kernel's driver of two Arm PMUs, on any machine.
 *
 * The PMU of type FIRST_TYPE is on CPU $SIMULATED_LITTLE, and the next on $SIMULATED_BIG. An event
 * becomes a software event that is bound to that CPU, so the real kernel gives it enabled time but
 * no running time elsewhere, as on big.LITTLE. Cycles, instructions and operations count
 * nanoseconds; any other code opens and reads 0. A group cannot span PMUs. One that needs more than
 * $SIMULATED_COUNTERS opens, and never runs. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

enum { FIRST_TYPE = 1000, INST_RETIRED = 0x08, CPU_CYCLES = 0x11, DESCRIPTOR_LIMIT = 4096 };
enum { OP_RETIRED = 0x3a, OP_SPEC = 0x3b };

static struct event {
    unsigned type; /* 0: not ours */
    int leader;
    bool is_cycles, is_pinned;
} events[DESCRIPTOR_LIMIT];

static long setting(const char *name)
{
    const char *text = getenv(name);

    return text ? strtol(text, NULL, 10) : 0;
}

static bool is_ours(long descriptor)
{
    return descriptor >= 0 && descriptor < DESCRIPTOR_LIMIT && events[descriptor].type;
}

static bool can_run(int leader)
{
    bool has_cycles = false;
    long needed = 0;

    for (int i = 0; i < DESCRIPTOR_LIMIT; i++) {
        if (!is_ours(i) || events[i].leader != leader)
            continue;
        needed += has_cycles || !events[i].is_cycles;
        has_cycles |= events[i].is_cycles;
    }
    return needed <= setting("SIMULATED_COUNTERS");
}

static long open_event(long (*real)(long, ...), const struct perf_event_attr *wanted, int pid,
                       int cpu, int leader, long flags)
{
    long home = setting(wanted->type == FIRST_TYPE ? "SIMULATED_LITTLE" : "SIMULATED_BIG");
    bool counts = wanted->config == INST_RETIRED || wanted->config == CPU_CYCLES ||
                  wanted->config == OP_RETIRED || wanted->config == OP_SPEC;
    struct perf_event_attr attr = *wanted;
    long descriptor;

    if ((cpu >= 0 && cpu != home) || (is_ours(leader) && events[leader].type != wanted->type)) {
        errno = cpu >= 0 && cpu != home ? ENOENT : EINVAL;
        return -1;
    }
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = counts ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_DUMMY;
    descriptor = real(SYS_perf_event_open, &attr, (long)pid, home, (long)leader, flags);
    if (descriptor >= 0 && descriptor < DESCRIPTOR_LIMIT)
        events[descriptor] = (struct event){wanted->type, leader < 0 ? (int)descriptor : leader,
                                            wanted->config == CPU_CYCLES, wanted->pinned};
    return descriptor;
}

/* It reads six arguments whatever was passed, which the address sanitizer would object to. */
EXPORT __attribute__((no_sanitize_address)) long syscall(long sysno, ...)
{
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    const struct perf_event_attr *first;
    long rest[5];
    va_list list;

    va_start(list, sysno);
    first = va_arg(list, const struct perf_event_attr *);
    for (int i = 0; i < 5; i++)
        rest[i] = va_arg(list, long);
    va_end(list);
    if (sysno == SYS_perf_event_open &&
        (first->type == FIRST_TYPE || first->type == FIRST_TYPE + 1))
        return open_event(real, first, (int)rest[0], (int)rest[1], (int)rest[2], rest[3]);
    return real(sysno, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}

EXPORT ssize_t read(int fd, void *buf, size_t nbytes)
{
    ssize_t (*real)(int, void *, size_t) =
        (ssize_t(*)(int, void *, size_t))dlsym(RTLD_NEXT, "read");
    ssize_t length = real(fd, buf, nbytes);
    const ssize_t count_and_enabled = 16;

    if (!is_ours(fd) || can_run(events[fd].leader))
        return length;
    if (events[fd].is_pinned)
        return 0;
    if (length > count_and_enabled)
        memset((char *)buf + count_and_enabled, 0, (size_t)(length - count_and_enabled));
    return length;
}

EXPORT int close(int fd)
{
    int (*real)(int) = (int (*)(int))dlsym(RTLD_NEXT, "close");

    if (is_ours(fd))
        events[fd].type = 0;
    return real(fd);
}
