/* Converts the kernel's tools/perf/pmu-events, for x86 and arm64. */
#ifndef PMU_EVENTS_H
#define PMU_EVENTS_H

#include "lib/convert/database.h"
#include "lib/convert/sheet.h"
#include "lib/formats/json.h"

/* ---- mapfile.c ---- */

struct mapfile_row {
    const char *id, *version, *folder;
};

struct mapfile {
    struct mapfile_row *items;
    size_t count, capacity;
};

/* One folder of JSON files. */
struct model {
    const char *name, *version;
    ARRAY_OF(const char *) cpus; /* patterns, ended by a NULL that is not counted */
    bool is_arm;
    json_t *entries; /* of all its files */
    json_t *events;  /* those that are events, by their names in lower case */
};

int mapfile_read(struct database *database, const char *root, struct mapfile *mapfile);

/* Sets the model's CPUs and version, from the rows that name it. perf takes the first row that fits
 * a CPU and pmux every file that does, so a row loses the CPUs of those above it. */
int mapfile_match(struct database *database, const struct mapfile *mapfile, struct model *model);

/* The pattern of the cores of this MIDR's part, from its variant and revision up. */
const char *midr_pattern(struct arena *arena, uint64_t midr);

/* ---- formula.c ---- */

enum { REVISION_LIMIT = 64 };

/* The MIDRs that formulas ask strcmp_cpuid_str about. */
struct revisions {
    uint64_t midrs[REVISION_LIMIT];
    size_t count;
};

#define REVISION_CONSTANT "cpu_is_0x%08" PRIx64

struct scope {
    const struct model *model;
    struct sheet *sheet;
    const struct sheet_metric *self; /* NULL in a threshold */
    struct revisions *revisions;
};

struct dialect perf_dialect(struct scope *scope);

/* The key of an event in model.events, and of a standard definition. */
const char *lower_case(struct arena *arena, const char *name);

/* ---- metrics.c ---- */

/* The core PMU of a hybrid CPU that an entry is for, or NULL. */
const char *entry_pmu(const json_t *entry);

/* Writes the model's metrics for `pmu`, which is NULL unless the CPU is hybrid. */
int convert_metrics(struct database *database, const struct model *model, const char *pmu,
                    const char *file_name);

/* Adds the model's version, with a checksum, since a version can outlast changes to formulas. */
int save_versioned(struct database *database, const struct model *model, struct emit_file *file,
                   const char *name, const char *pmu, bool lazy);

#endif
