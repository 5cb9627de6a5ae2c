/* What `pmux doctor` says about Arm PMUs. Permissions are the linux backend's subject. */
#include "backends/arm64/internal.h"

#include "lib/perf_event/silence.h"

#include <stdio.h>

struct report {
    pmux_finding_visitor *visit;
    void *context;
};

static int tell(const struct report *report, enum pmux_level level, const char *subject,
                const char *text, const char *fix)
{
    struct pmux_finding finding = {sizeof finding, level, subject, text, fix};

    return report->visit(report->context, &finding);
}

static int check_core(const struct report *report, struct core *core)
{
    const struct pmux_device *device = &core->source.device;
    const struct capacity *capacity = core_capacity(core);
    struct pmux_error error;
    char text[512];
    int support = support_judge(core, EVENT_L1D_CACHE, true, &error), rc;

    if (support < 0)
        return tell(report, PMUX_LEVEL_ERROR, "PMU", error.message, NULL);
    snprintf(text, sizeof text, "%s on CPUs %s is a %s (%s) with %u counters%s",
             core->source.pmu->name, core->source.pmu->cpus, device->description, device->id,
             capacity->counters, capacity->has_cycle_counter ? " and the cycle counter" : "");
    rc = tell(report, PMUX_LEVEL_INFO, "PMU", text, NULL);
    if (rc == 0 && perf_source_is_dead(&core->source))
        return tell(report, PMUX_LEVEL_ERROR, "counters", PERF_DEAD_PMU, PERF_SILENCE_FIX);
    if (rc == 0 && support == SUPPORT_NOT_IN_SYSFS)
        rc = tell(report, PMUX_LEVEL_WARNING, "events",
                  "the PMU has no cache events, so an emulator or a hypervisor's filter is likely",
                  "use a bare-metal machine, or an instance that has a whole socket");
    return rc;
}

static int check_user_access(const struct report *report, const struct pmux_host *host)
{
    char value[16];

    if (host->read_file(host, "/proc/sys/kernel/perf_user_access", value, sizeof value) <= 0)
        return tell(report, PMUX_LEVEL_WARNING, "user reads",
                    "this kernel makes regions read counters by system calls",
                    "use Linux 5.17 or later");
    if (value[0] == '0')
        return tell(report, PMUX_LEVEL_WARNING, "user reads",
                    "regions read counters by system calls, which is slower",
                    "sysctl kernel.perf_user_access=1");
    return tell(report, PMUX_LEVEL_INFO, "user reads", "regions read counters in user space", NULL);
}

int diagnose(const struct pmux_host *host, pmux_finding_visitor *visit, void *context)
{
    struct report report = {visit, context};
    core_array cores = {0};
    struct pmux_error error;
    int rc = cores_find(host, NULL, &cores, &error);

    if (rc == -ENODEV) {
        rc = tell(&report, PMUX_LEVEL_ERROR, "PMU", "the kernel shows no Arm core PMU",
                  "in a virtual machine, have the host pass it through (QEMU: -cpu host,pmu=on)");
    } else {
        for (size_t i = 0; i < cores.count && rc == 0; i++)
            rc = check_core(&report, cores.items[i]);
        if (rc == 0)
            rc = check_user_access(&report, host);
    }
    cores_free(&cores);
    return rc;
}
