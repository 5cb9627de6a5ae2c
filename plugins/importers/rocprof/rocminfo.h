/* The output of rocminfo, which rocprof keeps as NAME.sysinfo.txt. */
#ifndef PLUGINS_IMPORTERS_ROCPROF_ROCMINFO_H
#define PLUGINS_IMPORTERS_ROCPROF_ROCMINFO_H

#include "lib/amd_capture/capture.h"

/* Adds its GPUs, and makes their node numbers aliases for the current run. */
int rocminfo_read(struct capture *capture, const char *path, struct pmux_error *error);

#endif
