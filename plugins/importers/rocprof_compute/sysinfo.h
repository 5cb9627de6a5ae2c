/* sysinfo.csv: one row about the GPU model that a workload ran on. */
#ifndef PLUGINS_IMPORTERS_ROCPROF_COMPUTE_SYSINFO_H
#define PLUGINS_IMPORTERS_ROCPROF_COMPUTE_SYSINFO_H

#include "lib/amd_capture/capture.h"

/* Fills `model`, whose constants the caller frees. They get the names of the current release and
 * of the KFD topology. */
int sysinfo_read(struct capture *capture, const char *path, struct agent *model,
                 struct pmux_error *error);

#endif
