/* The CSV files of every ROCm profiler. They differ in the names of their columns, and in having
 * either a column or a row for each counter. */
#ifndef LIB_AMD_CAPTURE_TABLE_H
#define LIB_AMD_CAPTURE_TABLE_H

#include "lib/amd_capture/capture.h"

enum table_kind { TABLE_NONE, TABLE_TRACE, TABLE_COUNTERS, TABLE_COPIES };

/* Judges a file by its header. */
enum table_kind table_probe(const char *path);

/* Adds the file's dispatches or copies to the current run. */
int table_read(struct capture *capture, const char *path, struct pmux_error *error);

/* Adds the runs in rocprofv3's output folder, or the one file at `path` with its agents. It sets
 * `keep` if there are counters. */
int rocprofv3_read(struct capture *capture, const char *path, int pass, struct pmux_error *error);

/* Whether rocprofv3_read would find a table in this folder. */
bool rocprofv3_probe(const char *path);

#endif
