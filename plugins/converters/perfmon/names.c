/* What the events and constants of Intel's formulas are in pmux. */
#include "lib/support/name.h"
#include "lib/support/number.h"
#include "plugins/converters/perfmon/perfmon.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define LEGACY_PREFIX "metric_"

size_t measure_name(const char *text)
{
    size_t length = *text == '#';

    if (strncmp(text, LEGACY_PREFIX, strlen(LEGACY_PREFIX)) == 0)
        return strcspn(text, " <>&|");
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_.:", text[length])))
        length++;
    return length + (strncmp(text + length, "[0]", 3) == 0 ? 3 : 0);
}

term constant_term(struct sheet *sheet, const char *name)
{
    /* The formulas expect RAPL's own units, of 61 and 15.6 microjoules. */
    static const struct pmux_pair constants[] = {
        {"HYPERTHREADING_ON", "smt_on"},
        {"SOCKET_COUNT", "num_sockets"},
        {"CORES_PER_SOCKET", "num_cores / SOCKET_COUNT"},
        {"CHAS_PER_SOCKET", NULL},
        {"DURATIONTIMEINMILLISECONDS", "DURATIONTIMEINSECONDS * 1000"},
        {"FREERUN_PKG_ENERGY_STATUS", "`power/energy-pkg/` / 61e-6"},
        {"FREERUN_DRAM_ENERGY_STATUS", "`power/energy-ram/` / 15.6e-6"},
    };
    double number;

    if (number_parse(name, &number) && number >= 0)
        return term_number(&sheet->terms, number);
    if (name_equal(name, "#NA"))
        return term_verbatim(&sheet->terms, "none");
    if (name_equal(name, "THREADS_PER_CORE"))
        return term_name(&sheet->terms, "threads_per_core");
    if (name_equal(name, "system.sockets[0].cpus.count * system.socket_count"))
        return term_name(&sheet->terms, "num_cpus");
    if (name_equal(name, "SYSTEM_TSC_FREQ"))
        return sheet_tsc_frequency(sheet);
    if (name_equal(name, "DURATIONTIMEINSECONDS"))
        return sheet_seconds(sheet);
    if (name_equal(name, "DURATIONTIMEINMILLISECONDS"))
        sheet_seconds(sheet);
    if (name_equal(name, "CORES_PER_SOCKET"))
        constant_term(sheet, "SOCKET_COUNT");
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (name_equal(name, constants[i].key))
            return sheet_constant(sheet, constants[i].key, constants[i].value, false);
    return 0;
}

term event_term(struct sheet *sheet, const json_t *latencies, const char *name)
{
    term constant = constant_term(sheet, name);
    char event[NAME_LIMIT + 1];

    if (constant)
        return constant;
    /* The sum over a core's threads, in the row of one thread, is not something that is counted. */
    if (strcasestr(name, ":percore"))
        return sheet_constant(sheet, name, NULL, false);
    if (!strcasestr(name, ":retire_latency"))
        return term_name(&sheet->terms, name);
    snprintf(event, sizeof event, "%.*s", (int)strcspn(name, ":"), name);

    const json_t *mean = json_object_get(json_object_get(latencies, event), "MEAN");
    return sheet_retire_latency(sheet, event, json_is_number(mean) ? json_number_value(mean) : -1);
}

/* Users know it from perf, and perf's captures print it beside the group that serves the metric. */
void add_perf_name(struct sheet *sheet, struct sheet_metric *metric)
{
    char *name = arena_printf(&sheet->arena, "tma_%s", metric->text.name);

    for (char *at = name; at && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    sheet_words(sheet, &metric->aliases, name, "");
    if (metric->level)
        sheet_words(sheet, &metric->groups,
                    arena_printf(&sheet->arena, "TopdownL%u", metric->level), "");
}
