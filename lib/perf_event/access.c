#include "lib/perf_event/access.h"

#include "lib/support/cpulist.h"
#include "lib/support/name.h"

#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CAPABILITY_PERFMON = 38 };

static int open_exactly(struct perf_event_attr *attr, struct perf_place place, int leader)
{
    unsigned long flags = PERF_FLAG_FD_CLOEXEC | (place.is_cgroup ? PERF_FLAG_PID_CGROUP : 0);
    long descriptor;

    attr->size = sizeof *attr;
    descriptor =
        syscall(SYS_perf_event_open, attr, (long)place.pid, (long)place.cpu, (long)leader, flags);
    return descriptor < 0 ? -errno : (int)descriptor;
}

int perf_open(struct perf_event_attr *attr, struct perf_place place, int leader)
{
    int result = open_exactly(attr, place, leader);

    if (result != -EOPNOTSUPP || attr->exclude_guest || attr->exclude_host)
        return result;
    attr->exclude_guest = 1;
    result = open_exactly(attr, place, leader);
    attr->exclude_guest = result >= 0;
    return result;
}

static bool is_denial(int code)
{
    return code == -EACCES || code == -EPERM;
}

static int open_or_fall_back(const struct perf_counter *counter, struct perf_event_attr *attr,
                             struct perf_place place, int leader)
{
    struct perf_event_attr user = *attr;
    int refusal = perf_open(attr, place, leader), result;

    if (!is_denial(refusal) || attr->exclude_kernel || attr->exclude_user || place.pid < 0 ||
        place.is_cgroup || counter->flags & PERF_COUNTER_KERNEL_ONLY)
        return refusal;
    user.exclude_kernel = user.exclude_hv = 1;
    result = perf_open(&user, place, leader);
    /* A PMU that cannot tell the modes apart, such as msr, needs the privilege after all. */
    if (leader < 0 && attr->type >= PERF_TYPE_MAX && (result == -EINVAL || result == -EOPNOTSUPP))
        return refusal;
    *attr = user;
    return result;
}

int perf_open_counter(const struct perf_counter *counter, struct perf_event_attr *attr,
                      struct perf_place place, int leader)
{
    struct perf_source *source = counter->source;
    int result = open_or_fall_back(counter, attr, place, leader);

    if (result >= 0 && attr->exclude_kernel && !counter->attr.exclude_kernel &&
        !(counter->flags & PERF_COUNTER_ANY_MODE) &&
        !__atomic_exchange_n(&source->noted_user_only, true, __ATOMIC_RELAXED))
        host_log(source->host, PMUX_LEVEL_INFO,
                 "%s events count user mode only; to include the kernel, run: "
                 "sudo sysctl kernel.perf_event_paranoid=1",
                 source->device.name[0] ? source->device.name : "software");
    return result;
}

static uint64_t status_field(const char *status, const char *key, int base)
{
    const char *line = strstr(status, key);

    return line ? strtoull(line + strlen(key), NULL, base) : 0;
}

struct perf_access perf_access_read(const struct pmux_host *host)
{
    const uint64_t wanted = UINT64_C(1) << CAP_SYS_ADMIN | UINT64_C(1) << CAPABILITY_PERFMON;
    struct perf_access access = {.paranoid = PERF_PARANOID_UNKNOWN};
    char text[8192];

    if (host->read_file(host, "/proc/sys/kernel/perf_event_paranoid", text, sizeof text) > 0)
        access.paranoid = (int)strtol(text, NULL, 10);
    if (host->read_file(host, "/proc/sys/kernel/nmi_watchdog", text, sizeof text) > 0)
        access.has_watchdog = text[0] == '1';
    if (host->read_file(host, "/proc/self/status", text, sizeof text) > 0) {
        access.is_capable = status_field(text, "\nCapEff:", 16) & wanted;
        access.has_seccomp = status_field(text, "\nSeccomp:", 10);
    }
    if (host->read_file(host, "/proc/self/uid_map", text, sizeof text) > 0)
        access.is_capable &= strstr(text, " 4294967295") != NULL;
    return access;
}

/* The kernel rejects unknown flags before it looks at anything else, permission included. */
bool perf_is_filtered(void)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .exclude_kernel = 1};
    long descriptor = syscall(SYS_perf_event_open, &attr, 0L, -1L, -1L, 1UL << 30);

    if (descriptor < 0)
        return errno != EINVAL;
    close((int)descriptor);
    return false;
}

static int explain_denial(const struct pmux_host *host, const struct perf_event_attr *attr,
                          struct perf_place place, int code, struct pmux_error *error)
{
    struct perf_access access = perf_access_read(host);
    bool is_wide = place.pid < 0 || place.is_cgroup;
    int needed = is_wide ? 0 : attr->exclude_kernel ? 2 : 1;

    if (access.has_seccomp && perf_is_filtered())
        return fail(error, code,
                    "a seccomp filter refuses perf_event_open; allow that call (for Docker or "
                    "Podman, add --cap-add PERFMON)");
    if (code == -ENOSYS)
        return fail(error, code, "this kernel has no perf events; use one with CONFIG_PERF_EVENTS");
    if (!access.is_capable && access.paranoid > needed)
        return fail(error, code,
                    "perf_event_paranoid is %d, which forbids counting %s; run: "
                    "sudo sysctl kernel.perf_event_paranoid=%d",
                    access.paranoid,
                    is_wide       ? "whole CPUs"
                    : needed == 1 ? "in the kernel"
                                  : "anything",
                    needed);
    if (!access.is_capable)
        return fail(error, code, "%s needs CAP_PERFMON; run as root%s",
                    !is_wide && place.pid > 0 ? "counting this event in this process"
                                              : "this event",
                    !is_wide && place.pid > 0 ? ", or as the process's owner" : "");
    return fail(error, code,
                "the kernel refuses it even with CAP_PERFMON; check for a security module's "
                "policy or a kernel lockdown");
}

static int explain_descriptors(int code, struct pmux_error *error)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    return fail(error, code,
                "too few file descriptors (the limit is %llu); raise it with ulimit -n, or count "
                "fewer events",
                (unsigned long long)limit.rlim_cur);
}

int perf_explain(const struct pmux_host *host, const struct perf_event_attr *attr,
                 struct perf_place place, int code, struct pmux_error *error)
{
    bool is_breakpoint = attr->type == PERF_TYPE_BREAKPOINT;

    switch (-code) {
    case EACCES:
    case EPERM:
    case ENOSYS:
        return explain_denial(host, attr, place, code, error);
    case EMFILE:
    case ENFILE:
        return explain_descriptors(code, error);
    case ENOENT:
        return fail(error, code,
                    place.is_cgroup && attr->type == PERF_TYPE_SOFTWARE
                        ? "that cgroup has no perf_event controller; name one of cgroup v2"
                        : "this machine's PMU does not count this event");
    case ENODEV:
    case ENXIO:
        return fail(error, code, "the PMU does not offer this event on this CPU, or it is offline");
    case EOPNOTSUPP:
        return fail(error, code, "the PMU lacks a feature that this event or a modifier needs");
    case ENOSPC:
        return fail(error, code, "every %s is in use; count fewer, or use --no-multiplex",
                    is_breakpoint ? "debug register" : "counter");
    case EBUSY:
        return fail(error, code, "another program has the PMU to itself");
    case ESRCH:
        return fail(error, code, "the process has ended");
    case EBADF:
        return fail(error, code, "that folder is not a cgroup");
    case EINVAL:
        return fail(error, code,
                    is_breakpoint ? "the CPU cannot watch this: align the address to the length, "
                                    "and on x86 use rw in place of r"
                                  : "the kernel rejects this event, its modifiers or its group");
    default:
        return fail(error, code, "perf_event_open failed: %s", strerror(-code));
    }
}

struct perf_place perf_trial_place(const struct perf_source *source)
{
    struct cpulist cpus;

    if (source->pmu && source->pmu->is_uncore && cpulist_parse(&cpus, or_empty(source->pmu->cpus)))
        return (struct perf_place){.pid = -1, .cpu = cpulist_next(&cpus, -1)};
    return (struct perf_place){.pid = 0, .cpu = -1};
}

void perf_counter_probe(struct perf_counter *counter)
{
    struct perf_source *source = counter->source;
    struct perf_place place = perf_trial_place(source);
    struct perf_event_attr attr = counter->attr;
    struct pmux_error error;
    int result;

    /* Alone it would be refused, and its leader speaks for it. */
    if (counter->leader && counter->leader != counter) {
        counter->base.unavailable = counter->leader->base.unavailable;
        return;
    }
    attr.disabled = 1;
    attr.sample_period = attr.precise_ip = 0;
    result = open_or_fall_back(counter, &attr, place, -1);
    if (result >= 0) {
        close(result);
        return;
    }
    perf_explain(source->host, &attr, place, result, &error);
    counter->base.unavailable = arena_strdup(&source->arena, error.message);
}
