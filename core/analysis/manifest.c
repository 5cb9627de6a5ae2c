#include "core/analysis/manifest.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int manifest_open(struct manifest *manifest)
{
    int rc;

    manifest->generation = 1;
    manifest->was_live = manifest->live;
    pthread_mutex_init(&manifest->remarks.lock, NULL);
    if (!request_copy(&manifest->request, &manifest->session->request) ||
        !ARRAY_EXTEND(manifest->parts, 1))
        return manifest_no_memory(manifest);
    if ((rc = devices_find(manifest, "")) < 0 || (rc = recall_save_request(manifest)) < 0)
        return rc;
    return manifest->live ? declare_derived(manifest, HOST_DEVICE, DERIVED_DURATION) : 0;
}

void manifest_free(struct manifest *manifest)
{
    request_free(&manifest->request);
    saving_free(&manifest->saving);
    free(manifest->parts.items);
    map_free(&manifest->ranks);
    map_free(&manifest->fact_keys);
    free(manifest->facts.items);
    hardware_free(&manifest->hardware);
    free(manifest->devices.items);
    map_free(&manifest->variant_keys);
    free(manifest->variants.items);
    series_table_free(&manifest->table);
    map_free(&manifest->reasons.texts);
    notes_free(&manifest->remarks);
    arena_free(&manifest->memory);
}

int manifest_fail_limit(struct manifest *manifest, int rc, int limit, const char *what)
{
    if (rc == -E2BIG)
        return fail(&manifest->error, rc, "the input is past the limit of %d %s", limit, what);
    return manifest_no_memory(manifest);
}

void manifest_remark(struct manifest *manifest, enum pmux_level level, const char *format, ...)
{
    struct pmux_error line;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line.message, sizeof line.message, format, arguments);
    va_end(arguments);
    notes_add(&manifest->remarks, level, line.message);
}
