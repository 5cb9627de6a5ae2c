/* msprof keeps perf script's text in PROF_x/device_N/data/ai_ctrl_cpu.data.N.slice_K. AI CPUs and
 * control CPUs share these files; device_N/info.json.N says which CPU is which. */
#ifndef PERF_SCRIPT_MSPROF_H
#define PERF_SCRIPT_MSPROF_H

#include "lib/formats/folder.h"
#include "plugins/importers/perf_script/tally.h"

struct slice {
    unsigned long device, number;
};

/* Appends the slices under `path`, in order. */
int msprof_find_slices(struct file_list *files, const char *path, struct pmux_error *error);

/* False if the file is not named as a slice. */
bool msprof_parse_name(const char *path, struct slice *slice);

/* Sets the tally's CPU model and clusters, whose names end in `suffix`. */
int msprof_describe(struct sample_tally *tally, const char *slice_path, unsigned long device,
                    const char *suffix, struct pmux_error *error);

#endif
