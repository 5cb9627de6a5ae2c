/* What `pmux doctor` says about NVIDIA GPUs. */
#include "backends/nvidia/nvidia.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int diagnose_gpu(int ordinal, pmux_finding_visitor *visit, void *context)
{
    struct gpu_identity identity = {0};
    uint8_t *availability = NULL;
    struct pmux_error error;
    const char *chip;
    char subject[32];
    int rc = driver_identify(ordinal, &identity, &error);

    snprintf(subject, sizeof subject, "cuda%d", ordinal);
    if (rc < 0)
        return helper_finding(visit, context, PMUX_LEVEL_ERROR, subject, error.message, NULL);
    if (cupti_load(&error) < 0)
        return helper_finding(visit, context, PMUX_LEVEL_ERROR, subject, error.message,
                              "install the CUDA toolkit's CUPTI");
    if ((rc = cupti_chip_of((size_t)ordinal, &chip, &error)) == 0)
        rc = cupti_availability((size_t)ordinal, &availability, &error);
    free(availability);
    fail(&error, 0, "%s (%s) gives timings%s%s", identity.name, identity.id,
         rc < 0 ? " only: " : " and counters",
         rc == -EACCES ? "its counters are restricted to administrators"
         : rc < 0      ? error.message
                       : "");
    return helper_finding(visit, context, rc < 0 ? PMUX_LEVEL_WARNING : PMUX_LEVEL_INFO, subject,
                          error.message, rc == -EACCES ? PERMISSION_FIX : NULL);
}

static int diagnose(const struct pmux_host *host, pmux_finding_visitor *visit, void *context)
{
    int descriptor = host->open_file(host, "/dev/nvidiactl"), count, rc = 0;
    struct pmux_error error;
    char path[PATH_MAX];

    if (descriptor >= 0)
        close(descriptor);
    if (descriptor == -EACCES)
        return helper_finding(visit, context, PMUX_LEVEL_ERROR, "nvidia",
                              "this user may not open /dev/nvidiactl",
                              "join the group that owns it");
    count = driver_start(&error);
    if (count <= 0 && descriptor < 0)
        return helper_finding(visit, context, PMUX_LEVEL_ERROR, "nvidia", "no NVIDIA GPU here",
                              NULL);
    if (count <= 0)
        return helper_finding(visit, context, PMUX_LEVEL_ERROR, "nvidia",
                              count ? error.message : "CUDA sees no GPU",
                              "check that nvidia-smi works, and what CUDA_VISIBLE_DEVICES hides");
    if (helper_path(host, "nvidia", path, &error) < 0)
        return helper_finding(visit, context, PMUX_LEVEL_ERROR, "nvidia", error.message,
                              "install pmux again");
    for (int ordinal = 0; ordinal < count && rc == 0; ordinal++)
        rc = diagnose_gpu(ordinal, visit, context);
    return rc;
}

const struct pmux_diagnose_extension diagnose_extension = {sizeof diagnose_extension, diagnose};
