/* What pmux doctor says about AMD GPUs. */
#include "backends/amdgpu/amdgpu.h"

#include <string.h>
#include <unistd.h>

struct doctor {
    struct amdgpu machine;
    pmux_finding_visitor *visit;
    void *context;
    int rc;
};

static void tell(struct doctor *doctor, enum pmux_level level, const char *subject,
                 const char *text, const char *fix)
{
    struct pmux_finding finding = {sizeof finding, level, subject, text, fix};

    if (doctor->rc == 0)
        doctor->rc = text ? doctor->visit(doctor->context, &finding) : -ENOMEM;
}

static void check_gpus(struct doctor *doctor)
{
    struct amdgpu *machine = &doctor->machine;
    int kfd = machine->host->open_file(machine->host, "/dev/kfd");

    FOR_EACH (gpu, machine->gpus) {
        const struct pmux_device *device = &(*gpu)->device;

        tell(doctor, PMUX_LEVEL_INFO, "GPU",
             arena_printf(&machine->arena, "%s is a %s", device->name, device->id), NULL);
        if (gpu_power_state(machine, *gpu) == POWER_WRONG)
            tell(doctor, PMUX_LEVEL_WARNING, "power state",
                 arena_printf(&machine->arena,
                              "most counters of %s read 0 unless power_dpm_force_performance_level "
                              "is profile_standard",
                              device->name),
                 POWER_FIX);
    }
    if (kfd >= 0)
        close(kfd);
    else
        tell(doctor, PMUX_LEVEL_ERROR, "/dev/kfd",
             arena_printf(&machine->arena, "programs cannot reach the GPU: %s", strerror(-kfd)),
             kfd == -ENOENT ? "start the container with --device /dev/kfd --device /dev/dri"
                            : "sudo usermod -aG render,video $USER, and log in again");
}

static int diagnose(const struct pmux_host *host, pmux_finding_visitor *visit, void *context)
{
    struct doctor doctor = {.machine.host = host, .visit = visit, .context = context};
    struct pmux_error error;
    char path[PATH_MAX];

    if (topology_read(&doctor.machine, &error) == 0)
        check_gpus(&doctor);
    else
        tell(&doctor, PMUX_LEVEL_ERROR, "GPU", error.message,
             "if the machine has one: sudo modprobe amdgpu");
    if (find_tool(path))
        tell(&doctor, PMUX_LEVEL_INFO, "ROCm",
             arena_printf(&doctor.machine.arena, "found %s", path), NULL);
    else
        tell(&doctor, PMUX_LEVEL_ERROR, "ROCm", "no ROCm: " TOOL_MISSING, TOOL_FIX);
    amdgpu_free(&doctor.machine);
    return doctor.rc;
}

const struct pmux_diagnose_extension diagnose_extension = {sizeof diagnose_extension, diagnose};
