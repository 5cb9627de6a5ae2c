/* What limits counting on this x86 machine. Permissions, the watchdog and a missing PMU are the
 * linux backend's to report. */
#include "backends/x86/machine.h"
#include "backends/x86/matching.h"
#include "lib/perf_event/access.h"
#include "lib/perf_event/silence.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct findings {
    pmux_finding_visitor *visit;
    void *context;
    int result;
};

PRINTF_LIKE(5, 6)
static void report(struct findings *findings, enum pmux_level level, const char *subject,
                   const char *fix, const char *format, ...)
{
    char text[512];
    struct pmux_finding finding = {sizeof finding, level, subject, text, fix};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (findings->result == 0)
        findings->result = findings->visit(findings->context, &finding);
}

static void check_counters(struct findings *findings, struct core *core)
{
    const struct capacity *capacity = core_capacity(core);
    const char *name = core->source.device.name;

    if (capacity->general < capacity->expected_general)
        report(findings, PMUX_LEVEL_WARNING, "counters", "give the virtual machine the whole PMU",
               "%s offers %u of its %u general counters, so more events are multiplexed", name,
               capacity->general, capacity->expected_general);
    else
        report(findings, PMUX_LEVEL_INFO, "counters", NULL, "%s of %s has %u general counters",
               name, core->cpu->id, capacity->general);
    if (capacity->held)
        report(findings, PMUX_LEVEL_WARNING, "in use", HELD_FIX,
               "other programs hold %u of the counters of %s", capacity->held, name);
    if (core_is_filtered(core))
        report(findings, PMUX_LEVEL_WARNING, "filter", PERF_SILENCE_FIX,
               "the hypervisor lets some events of %s open and keeps them at 0, so metrics that "
               "need them are unavailable",
               name);
    if (capacity->slots_are_held)
        report(findings, PMUX_LEVEL_WARNING, "top-down", HELD_FIX,
               "another program holds the top-down counters of %s; the built-in tree uses general "
               "ones instead",
               name);
    else if (core_has_slots(core) && !(capacity->counters & METRIC_COUNTER(0)))
        report(findings, PMUX_LEVEL_WARNING, "top-down", "run on bare metal",
               "%s lacks its top-down counters; the built-in tree needs general ones instead",
               name);
}

static void check_core(struct findings *findings, struct core *core)
{
    const struct pmux_host *host = core->source.host;
    const char *name = core->source.device.name;
    struct perf_access access = perf_access_read(host);
    char path[128], text[16], fix[192];

    if (core_is_mixed(core))
        report(findings, PMUX_LEVEL_WARNING, "kernel", "use a newer kernel",
               MIXED_CORES ", so only architectural events count, and there is no top-down tree");
    else
        check_counters(findings, core);
    if (perf_pmu_field(core->source.pmu, "any") && !core_has_slots(core) && access.paranoid > 0 &&
        !access.is_capable)
        report(findings, PMUX_LEVEL_WARNING, "any-thread", "sysctl kernel.perf_event_paranoid=0",
               "events that count both threads of a core are refused, so with SMT on parts of the "
               "tree are estimates");
    snprintf(path, sizeof path, PERF_PMU_FOLDER "/%s/rdpmc", name);
    snprintf(fix, sizeof fix, "echo 1 > %s", path);
    if (host->read_file(host, path, text, sizeof text) > 0 && strcmp(text, "0") == 0)
        report(findings, PMUX_LEVEL_WARNING, "rdpmc", fix,
               "regions read %s with a system call, which is slower", name);
}

static void check_uncore(struct findings *findings, const struct x86_machine *machine)
{
    const char *fix = machine->cpu.is_amd ? "modprobe amd_uncore" : "modprobe intel_uncore";

    if (machine->uncore.boxes.count)
        report(findings, PMUX_LEVEL_INFO, "uncore", NULL, "there are %zu uncore PMUs",
               machine->uncore.boxes.count);
    else
        report(findings, PMUX_LEVEL_WARNING, "uncore",
               machine->cpu.is_virtual ? "run on bare metal" : fix,
               "there is no uncore PMU, so DRAM bandwidth cannot be measured");
}

int x86_diagnose(const struct pmux_host *host, pmux_finding_visitor *visit, void *context)
{
    struct pmux_open_request request = {.size = sizeof request};
    struct findings findings = {visit, context, 0};
    struct x86_machine *machine;
    struct pmux_error error;
    void *self;
    int rc = x86_open(host, &request, &self, &error);

    if (rc < 0)
        return rc == -ENOMEM ? rc : 0;
    machine = self;
    if (perf_source_is_dead(&machine->cores[0].source)) {
        report(&findings, PMUX_LEVEL_ERROR, "counters", PERF_SILENCE_FIX, PERF_DEAD_PMU);
    } else {
        for (size_t i = 0; i < machine->core_count; i++)
            check_core(&findings, &machine->cores[i]);
        check_uncore(&findings, machine);
    }
    x86_close(machine);
    return findings.result;
}
