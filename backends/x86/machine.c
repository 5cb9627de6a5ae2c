#include "backends/x86/machine.h"

#include "lib/support/guest.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int add_core(struct x86_machine *machine, const struct pmux_host *host, const char *name,
                    struct perf_pmu *pmu, struct pmux_error *error)
{
    return core_init(&machine->cores[machine->core_count++], host, &machine->cpu, name, pmu, error);
}

static int find_present(struct x86_machine *machine, const struct pmux_host *host,
                        const char *model, struct pmux_error *error)
{
    static const char *const names[CORE_PMU_LIMIT] = {"cpu", "cpu_core", "cpu_atom",
                                                      "cpu_lowpower"};

    for (size_t i = 0; i < CORE_PMU_LIMIT; i++) {
        struct perf_pmu *pmu;
        int rc = perf_pmu_load(host, names[i], &pmu, error);

        if (rc == -ENOENT)
            continue;
        if (rc < 0)
            return rc;
        if (!machine->core_count && !cpu_read(host, &machine->cpu) && !model) {
            perf_pmu_free(pmu);
            return fail(error, -ENODEV, "this is not an x86 CPU");
        }
        if (model)
            cpu_parse(model, &machine->cpu);
        if ((rc = add_core(machine, host, names[i], pmu, error)) < 0)
            return rc;
    }
    return machine->core_count ? 0 : fail(error, -ENODEV, "this machine has no CPU counters");
}

static int find_absent(struct x86_machine *machine, const struct pmux_host *host,
                       struct pmux_error *error)
{
    const char *names = host->attribute(host, &machine->uncore.model, "core_pmus");
    int rc = 0;

    for (names = names ? names : "cpu"; rc == 0 && *(names += strspn(names, ", "));) {
        size_t length = strcspn(names, ", ");
        char name[64];

        if (machine->core_count == CORE_PMU_LIMIT)
            return fail(error, -EINVAL, "core_pmus names more than %d PMUs", CORE_PMU_LIMIT);
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        rc = add_core(machine, host, name, NULL, error);
        names += length;
    }
    return rc;
}

static int check_options(const struct pmux_host *host, struct pmux_error *error)
{
    const char *text = host->option(host, "x86.counters");
    uint64_t value;

    if (text && (!number_parse_u64(text, &value) || value < 1 || value > 32))
        return fail(error, -EINVAL, "x86.counters must be a number from 1 to 32, not '%s'", text);
    return 0;
}

static int set_up(struct x86_machine *machine, const struct pmux_host *host,
                  const struct pmux_open_request *request, struct pmux_error *error)
{
    bool is_counting = request->target_kind != PMUX_TARGET_NONE, is_known = false;
    bool is_present = is_counting || !request->cpu;
    int rc;

    guest_enter(request);
    if (request->cpu && !cpu_parse(request->cpu, &machine->cpu))
        return fail(error, -ENODEV, "'%s' is not the id of an x86 CPU", request->cpu);
    if ((rc = check_options(host, error)) < 0 ||
        (is_present && (rc = find_present(machine, host, request->cpu, error)) < 0) ||
        (rc = uncore_init(&machine->uncore, host, &machine->cpu, is_present, error)) < 0 ||
        (!is_present && (rc = find_absent(machine, host, error)) < 0))
        return rc;
    machine->uncore.is_counting = is_counting;
    machine->uncore.cores = &machine->cores[0].source;
    for (struct core *core = machine->cores; core < machine->cores + machine->core_count; core++) {
        core->target_kind = request->target_kind;
        core->source.next_core =
            &machine->cores[(size_t)(core + 1 - machine->cores) % machine->core_count].source;
        core->capacity.has_sibling_counters = request->smt == PMUX_SMT_OFF;
        is_known |= core_number(core, "counters") > 0 ||
                    host->attribute(host, &core->source.device, "catalog");
    }
    if (!is_known)
        host_log(host, PMUX_LEVEL_INFO,
                 "there are no definitions for the CPU %s, so it has only the events that its "
                 "kernel lists; "
                 "`pmux catalog add` reads its vendor's",
                 machine->cpu.id);
    return 0;
}

int x86_open(const struct pmux_host *host, const struct pmux_open_request *request, void **self,
             struct pmux_error *error)
{
    struct x86_machine *machine = calloc(1, sizeof *machine);
    int rc = machine ? set_up(machine, host, request, error) : fail_memory(error);

    if (rc < 0)
        x86_close(machine);
    else
        *self = machine;
    return rc;
}

void x86_close(void *self)
{
    struct x86_machine *machine = self;

    if (!machine)
        return;
    for (size_t i = 0; i < machine->core_count; i++)
        core_free(&machine->cores[i]);
    uncore_free(&machine->uncore);
    free(machine);
}
