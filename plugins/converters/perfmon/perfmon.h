/* Converts Intel's perfmon repository. */
#ifndef PERFMON_H
#define PERFMON_H

#include "lib/convert/database.h"
#include "lib/convert/sheet.h"
#include "lib/formats/json.h"

enum file_kind { FILE_CORE, FILE_UNCORE, FILE_METRICS, FILE_LATENCIES };

/* One JSON file, as one kind of core uses it. */
struct source_file {
    enum file_kind kind;
    const char *path;
    const char *pmu; /* of a hybrid CPU, else NULL */
    const char *version;
    ARRAY_OF(const char *) cpus; /* patterns, ended by a NULL that is counted */
};

struct source_files {
    struct source_file *items;
    size_t count, capacity;
    const char *root; /* the folder of the mapfile, or NULL */
};

/* ---- files.c ---- */

/* The JSON files at or below `path` that are in perfmon's form. */
int find_json(struct file_list *list, const char *path, struct pmux_error *error);
int source_files_find(struct database *database, struct source_files *files);
bool source_file_serves(const struct source_file *file, const char *cpu);
void source_files_free(struct source_files *files);

/* ---- names.c ---- */

/* A name in any of Intel's formulas. */
size_t measure_name(const char *text);
/* `latencies` is the Data of a file of retire latencies, or NULL. */
term event_term(struct sheet *sheet, const json_t *latencies, const char *name);
/* 0 if Intel has no constant of this name. */
term constant_term(struct sheet *sheet, const char *name);
void add_perf_name(struct sheet *sheet, struct sheet_metric *metric);

/* ---- metrics.c and spreadsheet.c ---- */

/* The JSON must outlive the sheet. */
int read_metrics(struct sheet *sheet, const json_t *metrics, const json_t *latencies,
                 struct pmux_error *error);

/* Reads the formulas of E-core_TMA_Metrics.csv for the core whose events are in the file `events`.
 * A core that it does not cover leaves the sheet empty. */
int read_spreadsheet(struct sheet *sheet, const char *path, const char *events,
                     struct pmux_error *error);

#endif
