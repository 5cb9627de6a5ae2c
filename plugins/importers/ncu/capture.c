#include "plugins/importers/ncu/capture.h"

#include "lib/formats/numeral.h"
#include "lib/nvidia_metrics/behavior.h"
#include "lib/support/name.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool means_no_value(const char *text)
{
    static const char *const words[] = {"", "n/a", "nan", "-nan", "inf", "-inf", "no data"};

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (name_equal(text, words[i]))
            return true;
    return strncmp(text, "(!)", 3) == 0;
}

/* 1 for a number or ncu's lack of one, 0 for text. */
static int parse_value(struct capture *capture, const char *name, const char *text,
                       struct value *value, struct pmux_error *error)
{
    size_t length = strcspn(text, "({"); /* the values of instances follow their total */
    struct numeral numeral;

    value->number = NAN;
    if (means_no_value(text))
        return 1;
    while (length && text[length - 1] == ' ')
        length--;
    if (!numeral_parse(text, length, memchr(text, ',', length) ? ',' : '.', &numeral))
        return 0;
    value->number = numeral.value;
    if (numeral.decimal && capture->decimal && numeral.decimal != capture->decimal)
        return lines_fail(&capture->csv.lines, error,
                          "%s: \"%.80s\" has another decimal mark than earlier values", name, text);
    if (numeral.decimal)
        capture->decimal = numeral.decimal;
    if (numeral.ambiguous)
        value->mark = memchr(text, ',', length) ? ',' : '.';
    /* With commas between fields, "1,234" is as ncu writes it in English. */
    if (value->mark && value->mark != capture->csv.separator && !capture->doubt.message[0])
        lines_fail(&capture->csv.lines, &capture->doubt,
                   "%s: \"%.80s\" is ambiguous: its '%c' may mark decimals or thousands; run ncu "
                   "with LC_ALL=C",
                   name, text, value->mark);
    return 1;
}

static int number_metric(struct capture *capture, const char *name, const struct unit *unit,
                         struct pmux_error *error)
{
    int index = map_add_text(&capture->metric_names, name);

    if (index >= METRIC_LIMIT || strlen(name) > NAME_LIMIT)
        return lines_fail(&capture->csv.lines, error,
                          "past the limit of %d metrics, or %d bytes in a name", METRIC_LIMIT,
                          NAME_LIMIT);
    if (index < 0 || !ARRAY_EXTEND(capture->units, (size_t)index + 1))
        return fail_memory(error);
    if (!capture->units.items[index] && unit->base[0] &&
        !(capture->units.items[index] = map_intern(&capture->texts, unit->base)))
        return fail_memory(error);
    return index;
}

int capture_add_value(struct capture *capture, struct launch *launch, const char *name,
                      const struct unit *unit, const char *text, struct pmux_error *error)
{
    struct value value = {.earlier = launch->last_value};
    int rc = parse_value(capture, name, text, &value, error);

    if (rc == 0 && (unit->base[0] || behavior_of(name) != BEHAVIOR_LEVEL))
        return lines_fail(&capture->csv.lines, error, "%s: \"%.80s\" is not a number", name, text);
    if (rc <= 0 || (rc = number_metric(capture, name, unit, error)) < 0)
        return rc;
    if (capture->values.count >= READING_LIMIT ||
        capture->launches.count * capture->units.count > 4 * (size_t)READING_LIMIT)
        return lines_fail(&capture->csv.lines, error, "more than %d values", READING_LIMIT);
    value.metric = (uint32_t)rc;
    value.number *= unit->factor;
    if (!ARRAY_PUSH(capture->values, value))
        return fail_memory(error);
    launch->last_value = (uint32_t)capture->values.count;
    capture->rounded |= unit->rounded && behavior_of(name) <= BEHAVIOR_CLOCK;
    return 0;
}

/* ---- Giving it to the sink ---- */

static int declare_device(const struct capture *capture, const struct pmux_sink *sink,
                          const struct capture_device *device, const char *name,
                          struct pmux_reading *blank)
{
    int rc = sink->device(sink, &(struct pmux_device){.size = sizeof(struct pmux_device),
                                                      .kind = PMUX_DEVICE_GPU,
                                                      .name = name,
                                                      .id = device->id[0] ? device->id : "cuda",
                                                      .description = device->description});

    for (size_t i = 0; i < capture->units.count && rc >= 0; i++) {
        const char *metric = capture->metric_names.entries.items[i].key;
        struct pmux_counter counter = {.size = sizeof counter,
                                       .type = PMUX_TYPE_F64,
                                       .kind = behavior_kind(behavior_of(metric)),
                                       .scope = PMUX_SCOPE_DISPATCH,
                                       .name = metric,
                                       .encoding = metric,
                                       .unit = capture->units.items[i]};

        rc = sink->series(sink, &(struct pmux_series){.size = sizeof(struct pmux_series),
                                                      .group = 1,
                                                      .device = name,
                                                      .counter = &counter});
        blank[i] = (struct pmux_reading){.series = (uint32_t)rc,
                                         .reason = "ncu gave no value for this launch"};
    }
    return rc;
}

/* Scaling by a power of ten leaves noise in the last bits, which would make a count a fraction. */
static double number_of(const struct capture *capture, const struct value *value)
{
    double number = value->number * (value->mark && value->mark != capture->decimal ? 1000 : 1);

    return fabs(number - round(number)) < fabs(number) * 1e-14 ? round(number) : number;
}

static double reading_of(const struct capture *capture, const struct pmux_reading *readings,
                         const char *metric)
{
    int index = map_find_text(&capture->metric_names, metric);

    return index < 0 ? 0 : readings[index].value.f64;
}

/* Recipes for the roofline often collect cycles and their rate in place of the time. */
static double duration_of(const struct capture *capture, const struct pmux_reading *readings)
{
    static const struct pmux_pair clocks[] = {
        {"sm__cycles_elapsed.avg", "sm__cycles_elapsed.avg.per_second"},
        {"smsp__cycles_elapsed.avg", "smsp__cycles_elapsed.avg.per_second"},
        {"gpc__cycles_elapsed.max", "gpc__cycles_elapsed.avg.per_second"}};
    double duration_ns = reading_of(capture, readings, "gpu__time_duration.sum");

    for (size_t i = 0; i < COUNT_OF(clocks) && duration_ns <= 0; i++) {
        double rate = reading_of(capture, readings, clocks[i].value);

        if (rate > 0)
            duration_ns = 1e9 * reading_of(capture, readings, clocks[i].key) / rate;
    }
    return duration_ns;
}

static int emit_launch(const struct capture *capture, const struct launch *launch,
                       struct pmux_reading *readings, const struct pmux_sink *sink)
{
    struct pmux_record record = launch->record;
    double duration_ns;

    for (uint32_t at = launch->last_value; at; at = capture->values.items[at - 1].earlier) {
        const struct value *value = &capture->values.items[at - 1];
        double number = number_of(capture, value);

        if (isfinite(number) && !readings[value->metric].status)
            readings[value->metric] =
                (struct pmux_reading){.value.f64 = number,
                                      .status = PMUX_MEASURED,
                                      .series = readings[value->metric].series};
    }
    /* ncu says how long a launch took, but not when. */
    duration_ns = duration_of(capture, readings);
    if (duration_ns > 0 && duration_ns < 1e18)
        record.end_ns = (uint64_t)round(duration_ns);
    record.readings = readings;
    record.reading_count = (uint32_t)capture->units.count;
    record.reading_stride = sizeof *readings;
    return sink->record(sink, &record);
}

static int emit_all(struct capture *capture, const struct pmux_sink *sink, struct arena *memory)
{
    struct pmux_reading *blanks[DEVICE_LIMIT] = {0};
    struct pmux_reading *readings = ARENA_NEW(memory, struct pmux_reading, capture->units.count);
    const char *names[DEVICE_LIMIT] = {0};
    int rc = readings ? sink->fact(sink, "format", "ncu") : -ENOMEM;

    for (unsigned i = 0; i < DEVICE_LIMIT && rc >= 0; i++) {
        if (!capture->devices[i].used)
            continue;
        names[i] = arena_printf(memory, "cuda%u", i);
        blanks[i] = ARENA_NEW(memory, struct pmux_reading, capture->units.count);
        rc = memory->failed
                 ? -ENOMEM
                 : declare_device(capture, sink, &capture->devices[i], names[i], blanks[i]);
    }
    for (size_t i = 0; i < capture->launches.count && rc >= 0; i++) {
        struct launch *launch = &capture->launches.items[i];

        memcpy(readings, blanks[launch->device], capture->units.count * sizeof *readings);
        launch->record.device = names[launch->device];
        rc = emit_launch(capture, launch, readings, sink);
    }
    return rc;
}

int capture_emit(struct capture *capture, const struct pmux_sink *sink, struct pmux_error *error)
{
    const char *path = capture->csv.lines.input.path;
    struct arena memory = {0};
    int rc;

    if (!capture->values.count)
        return fail(error, -EINVAL, "%s: ncu's table holds no launch with a metric", path);
    if (!capture->decimal && capture->doubt.message[0])
        return fail(error, -EINVAL, "%s", capture->doubt.message);
    rc = emit_all(capture, sink, &memory);
    arena_free(&memory);
    if (rc >= 0 && capture->rounded)
        rc = sink_note(sink, PMUX_LEVEL_INFO,
                       "%s: ncu rounded some counts to two decimals of a larger unit; "
                       "--print-units base keeps them whole",
                       path);
    return rc == -ENOMEM ? fail_memory(error) : rc < 0 ? rc : 0;
}

void capture_free(struct capture *capture)
{
    csv_close(&capture->csv);
    map_free(&capture->texts);
    map_free(&capture->launch_keys);
    map_free(&capture->metric_names);
    free(capture->launches.items);
    free(capture->units.items);
    free(capture->values.items);
}
