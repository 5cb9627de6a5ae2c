/* What `pmux doctor` says about perf events on this machine, for this user. */
#include "backends/linux/internal.h"
#include "lib/perf_event/access.h"
#include "lib/perf_event/syntax.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct exam {
    const struct pmux_host *host;
    struct perf_access access;
    bool has_core_pmu;
    pmux_finding_visitor *visit;
    void *context;
    int result;
};

static void tell(struct exam *exam, enum pmux_level level, const char *subject, const char *text,
                 const char *fix)
{
    struct pmux_finding finding = {sizeof finding, level, subject, text, fix};

    if (exam->result == 0)
        exam->result = exam->visit(exam->context, &finding);
}

static int try_event(uint32_t type, uint64_t config)
{
    struct perf_event_attr attr = {
        .type = type, .config = config, .disabled = 1, .exclude_kernel = 1, .exclude_hv = 1};
    int descriptor = perf_open(&attr, (struct perf_place){.pid = 0, .cpu = -1}, -1);

    if (descriptor >= 0)
        close(descriptor);
    return descriptor < 0 ? descriptor : 0;
}

static int find_core_pmu(void *context, const char *name)
{
    struct exam *exam = context;
    struct pmux_error error;
    struct perf_pmu *pmu;

    if (perf_pmu_load(exam->host, name, &pmu, &error) == 0) {
        exam->has_core_pmu = pmu->is_core;
        perf_pmu_free(pmu);
    }
    return exam->has_core_pmu;
}

static void check_pmu(struct exam *exam)
{
    perf_pmu_list(exam->host, find_core_pmu, exam);
    if (exam->has_core_pmu)
        tell(exam, PMUX_LEVEL_INFO, "PMU", "the kernel has a driver for the CPU's counters", NULL);
    else
        tell(exam, PMUX_LEVEL_WARNING, "PMU",
             "there is no CPU PMU, so cycles, cache misses and top-down cannot be counted; thread "
             "time and software events do not need one",
             "have the hypervisor pass the PMU through (QEMU: -cpu host), or use bare metal");
}

/* Whether the call reaches the kernel's own checks. */
static bool check_call(struct exam *exam)
{
    bool is_filtered = perf_is_filtered();

    if (is_filtered && exam->access.has_seccomp)
        tell(exam, PMUX_LEVEL_ERROR, "seccomp",
             "a seccomp filter refuses perf_event_open, so only what rusage and /proc give is "
             "counted",
             "allow that call; for Docker or Podman, add --cap-add PERFMON");
    else if (is_filtered || exam->access.paranoid == PERF_PARANOID_UNKNOWN)
        tell(exam, is_filtered ? PMUX_LEVEL_ERROR : PMUX_LEVEL_WARNING, "kernel",
             "the kernel shows no support for perf events",
             "use a kernel with CONFIG_PERF_EVENTS, and mount /proc");
    else
        tell(exam, PMUX_LEVEL_INFO, "seccomp", "no filter refuses perf_event_open", NULL);
    return !is_filtered;
}

static void check_paranoid(struct exam *exam)
{
    static const struct {
        enum pmux_level level;
        const char *effect, *fix;
    } levels[] = {
        {PMUX_LEVEL_INFO, "everything can be counted", NULL},
        {PMUX_LEVEL_WARNING, "whole CPUs (-a), cgroups and uncore PMUs cannot be counted",
         "sudo sysctl kernel.perf_event_paranoid=0"},
        {PMUX_LEVEL_WARNING, "events are counted in user mode only, and not on whole CPUs (-a)",
         "sudo sysctl kernel.perf_event_paranoid=1, or 0 for -a"},
        {PMUX_LEVEL_ERROR, "no perf event can be counted, only what rusage and /proc give",
         "sudo sysctl kernel.perf_event_paranoid=2"},
    };
    int paranoid = exam->access.paranoid;
    int index = exam->access.is_capable || paranoid < 0 ? 0 : paranoid > 3 ? 3 : paranoid;
    char text[160];

    if (paranoid == PERF_PARANOID_UNKNOWN)
        return;
    snprintf(text, sizeof text, "perf_event_paranoid is %d%s, so %s", paranoid,
             exam->access.is_capable ? " and does not apply" : "", levels[index].effect);
    tell(exam, levels[index].level, "paranoid", text, levels[index].fix);
    if (exam->access.is_capable)
        tell(exam, PMUX_LEVEL_INFO, "capability", "pmux has CAP_PERFMON or CAP_SYS_ADMIN", NULL);
    else if (index)
        tell(exam, PMUX_LEVEL_WARNING, "capability",
             "pmux lacks CAP_PERFMON, which lifts the paranoid level for one program",
             "run it with sudo; in a container, add --cap-add PERFMON");
}

/* What is still refused, where the settings allow it, is some other policy's doing. */
static void check_policy(struct exam *exam)
{
    int rc = try_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    char text[160];

    if (rc == 0 || (exam->access.paranoid > 2 && !exam->access.is_capable))
        return;
    snprintf(text, sizeof text, "even task-clock is refused: %s", strerror(-rc));
    tell(exam, PMUX_LEVEL_ERROR, "policy", text,
         "allow perf events in the SELinux or AppArmor policy");
}

static void check_watchdog(struct exam *exam)
{
    if (exam->access.has_watchdog && exam->has_core_pmu)
        tell(exam, PMUX_LEVEL_WARNING, "NMI watchdog",
             "the NMI watchdog holds one counter, so more events are multiplexed",
             "sudo sysctl kernel.nmi_watchdog=0");
    else
        tell(exam, PMUX_LEVEL_INFO, "NMI watchdog", "it holds no counter", NULL);
}

static void check_tracepoints(struct exam *exam)
{
    int cause;

    if (perf_tracepoint_folder(exam->host, &cause))
        tell(exam, PMUX_LEVEL_INFO, "tracepoints", "tracefs can be read", NULL);
    else if (cause == -EACCES)
        tell(exam, PMUX_LEVEL_WARNING, "tracepoints", "only root may read tracefs",
             PERF_TRACEFS_OPEN_FIX);
    else
        tell(exam, PMUX_LEVEL_WARNING, "tracepoints", "tracefs is not mounted",
             PERF_TRACEFS_MOUNT_FIX);
}

int diagnose(const struct pmux_host *host, pmux_finding_visitor *visit, void *context)
{
    struct exam exam = {
        .host = host, .access = perf_access_read(host), .visit = visit, .context = context};

    check_pmu(&exam);
    if (check_call(&exam))
        check_policy(&exam);
    check_paranoid(&exam);
    check_watchdog(&exam);
    check_tracepoints(&exam);
    return exam.result;
}
