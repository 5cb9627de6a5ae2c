/* `pmux verify --save`: a profile that can be attached to a public bug report. It has a rank for
 * each trial, and the files that describe the PMU as facts. Only what is listed here gets in, since
 * notes, records and the names of definitions can hold paths, and so the names of users. */
#include "cli/verify/verify.h"

#include "lib/support/buffer.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define PMUS "/sys/bus/event_source/devices"
#define CPUS "/sys/devices/system/cpu"

enum { FILE_BYTES = 8192 };

struct record {
    struct pmux_sink filter; /* first, so that its address is the record's */
    const struct pmux_host *host;
    struct pmux_store_extension store;
    const struct pmux_sink *saved;
    unsigned trial_count;
    char rank[64];
    const char *words;
    /* An analysis numbers its series from 0, and the profile goes on from the last trial's. */
    uint32_t series_base, series_count;
    ARRAY_OF(struct pmux_reading) readings;
    bool has_machine;
};

static struct record *record_of(const struct pmux_sink *filter)
{
    return (struct record *)filter;
}

static bool starts_with_any(const char *text, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(text, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

void record_fact(struct record *record, const char *key, const char *value)
{
    record->saved->fact(record->saved, key, value);
}

/* ---- The machine ---- */

static void keep_text(struct record *record, const char *path, const char *text)
{
    char key[PATH_MAX + sizeof "file:"];

    snprintf(key, sizeof key, "file:%s", path);
    record_fact(record, key, text);
}

struct folder {
    struct record *record;
    const char *path;
};

static int keep_file(void *context, const char *name)
{
    const struct folder *folder = context;
    const struct pmux_host *host = folder->record->host;
    char path[PATH_MAX], text[FILE_BYTES];

    snprintf(path, sizeof path, "%s/%s", folder->path, name);
    if (host->read_file(host, path, text, sizeof text) >= 0)
        keep_text(folder->record, path, text);
    return 0;
}

static int keep_pmu(void *context, const char *name)
{
    static const char *const files[] = {"type", "cpus", "cpumask", "rdpmc",
                                        "perf_event_mux_interval_ms"};
    static const char *const folders[] = {"format", "events", "caps"};
    struct record *record = context;
    char path[PATH_MAX];
    struct folder folder = {record, path};

    snprintf(path, sizeof path, PMUS "/%s", name);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        keep_file(&folder, files[i]);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        snprintf(path, sizeof path, PMUS "/%s/%s", name, folders[i]);
        if (record->host->list_directory(record->host, path, keep_file, &folder) == -ENOMEM)
            return -ENOMEM;
    }
    return 0;
}

static void keep_cpus(struct record *record, const struct cpulist *online)
{
    static const char *const files[] = {
        "topology/core_id", "topology/physical_package_id", "topology/thread_siblings_list",
        "topology/core_siblings_list", "regs/identification/midr_el1"};
    char path[64];

    for (int cpu = -1; (cpu = cpulist_next(online, cpu)) >= 0;) {
        snprintf(path, sizeof path, CPUS "/cpu%d", cpu);
        for (size_t i = 0; i < COUNT_OF(files); i++)
            keep_file(&(struct folder){record, path}, files[i]);
    }
}

/* The first CPU's model, without the serial number that some boards add. */
static int keep_cpuinfo(struct record *record)
{
    static const char *const keys[] = {"processor", "vendor_id", "cpu family", "model",
                                       "stepping",  "microcode", "flags",      "bogomips",
                                       "Features",  "CPU "};
    char text[FILE_BYTES] = "", *rest = text, *line;
    struct buffer kept = {0};
    int rc;

    record->host->read_file(record->host, "/proc/cpuinfo", text, sizeof text);
    while ((line = strsep(&rest, "\n")) && *line)
        if (starts_with_any(line, keys, COUNT_OF(keys)))
            buffer_printf(&kept, "%s%s", kept.length ? "\n" : "", line);
    keep_text(record, "/proc/cpuinfo", buffer_text(&kept));
    rc = kept.failed ? -ENOMEM : 0;
    buffer_free(&kept);
    return rc;
}

static int keep_machine(struct record *record)
{
    static const char *const files[] = {
        "sys/devices/system/cpu/online", "sys/devices/system/cpu/smt/active",
        "proc/sys/kernel/perf_event_paranoid", "proc/sys/kernel/nmi_watchdog",
        "proc/sys/kernel/perf_user_access"};
    struct machine machine = {0};

    for (size_t i = 0; i < COUNT_OF(files); i++)
        keep_file(&(struct folder){record, ""}, files[i]);
    machine_read(record->host, &machine);
    keep_cpus(record, &machine.online);
    if (record->host->list_directory(record->host, PMUS, keep_pmu, record) == -ENOMEM)
        return -ENOMEM;
    return keep_cpuinfo(record);
}

/* ---- The trials ---- */

static int pass_part(const struct pmux_sink *filter, const char *rank, const char *host)
{
    struct record *record = record_of(filter);
    int rc = record->saved->part(record->saved, record->rank, NULL);

    (void)rank, (void)host;
    if (rc == 0 && !record->has_machine)
        rc = keep_machine(record);
    record->has_machine = true;
    return rc < 0 ? rc : record->saved->fact(record->saved, "verify.trial", record->words);
}

static int pass_fact(const struct pmux_sink *filter, const char *key, const char *value)
{
    static const char *const keys[] = {"machine",     "cpu",           "version",      "elapsed_ns",
                                       "exit_status", "request.shown", "request.alias"};
    const struct pmux_sink *saved = record_of(filter)->saved;

    return starts_with_any(key, keys, COUNT_OF(keys)) ? saved->fact(saved, key, value) : 0;
}

static int pass_device(const struct pmux_sink *filter, const struct pmux_device *device)
{
    return record_of(filter)->saved->device(record_of(filter)->saved, device);
}

static int pass_constant(const struct pmux_sink *filter, const char *device, const char *name,
                         double value)
{
    return record_of(filter)->saved->constant(record_of(filter)->saved, device, name, value);
}

static int pass_series(const struct pmux_sink *filter, const struct pmux_series *series)
{
    struct record *record = record_of(filter);
    int id = record->saved->series(record->saved, series);

    return id < 0 ? id : (int)(record->series_count++ - record->series_base);
}

static int pass_row(const struct pmux_sink *filter, const struct pmux_row *given)
{
    struct record *record = record_of(filter);
    struct pmux_row row;

    adopt(&row, sizeof row, given);
    if (!ARRAY_RESERVE(record->readings, row.reading_count))
        return -ENOMEM;
    for (uint32_t i = 0; i < row.reading_count; i++) {
        record->readings.items[i] =
            *PMUX_AT(const struct pmux_reading, row.readings, row.reading_stride, i);
        record->readings.items[i].series += record->series_base;
    }
    row.readings = record->readings.items;
    row.reading_stride = sizeof *row.readings;
    return record->saved->row(record->saved, &row);
}

static int drop_note(const struct pmux_sink *filter, uint32_t level, const char *text)
{
    (void)filter, (void)level, (void)text;
    return 0;
}

static int drop_definitions(const struct pmux_sink *filter, const char *name, const char *text)
{
    (void)filter, (void)name, (void)text;
    return 0;
}

static int drop_record(const struct pmux_sink *filter, const struct pmux_record *dropped)
{
    (void)filter, (void)dropped;
    return 0;
}

const struct pmux_sink *record_trial(struct record *record, const char *check, const char *words)
{
    snprintf(record->rank, sizeof record->rank, "%u-%s", ++record->trial_count, check);
    record->words = words;
    record->series_base = record->series_count;
    return &record->filter;
}

int record_open(struct session *session, const char *path, struct record **out,
                struct pmux_error *error)
{
    struct record *record = calloc(1, sizeof *record);
    int rc;

    if (!record)
        return fail_memory(error);
    record->host = &session->host;
    record->filter = (struct pmux_sink){.size = sizeof record->filter,
                                        .part = pass_part,
                                        .fact = pass_fact,
                                        .note = drop_note,
                                        .device = pass_device,
                                        .constant = pass_constant,
                                        .definitions = drop_definitions,
                                        .series = pass_series,
                                        .row = pass_row,
                                        .record = drop_record};
    rc = loader_open_plugin(&session->modules, "importers", "profile", PMUX_EXTENSION_STORE,
                            &record->store, sizeof record->store, error);
    if (rc == 0)
        rc = record->store.open(record->host, path, &record->saved, error);
    if (rc < 0)
        free(record);
    else
        *out = record;
    return rc;
}

int record_close(struct record *record, int rc, struct pmux_error *error)
{
    struct pmux_error unsaved;
    int saving;

    if (!record)
        return rc;
    if (rc >= 0 && !record->has_machine && keep_machine(record) < 0)
        rc = fail_memory(error);
    saving = record->store.close(record->saved, rc >= 0, &unsaved);
    if (saving < 0 && (rc >= 0 || rc == saving)) {
        *error = unsaved;
        rc = saving;
    }
    free(record->readings.items);
    free(record);
    return rc;
}
