#include "core/analysis/intake.h"

#include "core/loader.h"
#include "lib/support/error.h"
#include "lib/support/stride.h"

#include <stdlib.h>

static int take_readings(struct intake *intake, const struct pmux_reading **readings,
                         uint32_t count, uint32_t *stride, struct pmux_error *error)
{
    if (!count || (*readings && *stride == sizeof **readings))
        return 0;
    if (!*readings || *stride < STRIDE_THROUGH(struct pmux_reading, reason))
        return fail(error, -EPROTO, "readings came with a stride that is too short");
    if (!ARRAY_RESERVE(intake->readings, count))
        return fail_memory(error);
    for (uint32_t i = 0; i < count; i++)
        stride_copy(&intake->readings.items[i], sizeof **readings, *readings, *stride, i);
    *readings = intake->readings.items;
    *stride = sizeof **readings;
    return 0;
}

static int take_frames(struct intake *intake, struct pmux_record *record, struct pmux_error *error)
{
    const size_t size = sizeof *record->frames;

    if (!record->frame_count || (record->frames && record->frame_stride == size))
        return 0;
    if (!record->frames || record->frame_stride < STRIDE_THROUGH(struct pmux_frame, source))
        return fail(error, -EPROTO, "frames came with a stride that is too short");
    if (!ARRAY_RESERVE(intake->frames, record->frame_count))
        return fail_memory(error);
    for (uint32_t i = 0; i < record->frame_count; i++)
        stride_copy(&intake->frames.items[i], size, record->frames, record->frame_stride, i);
    record->frames = intake->frames.items;
    record->frame_stride = sizeof *record->frames;
    return 0;
}

int intake_row(struct intake *intake, const struct pmux_row *given, struct pmux_row *row,
               struct pmux_error *error)
{
    adopt(row, sizeof *row, given);
    row->size = sizeof *row;
    return take_readings(intake, &row->readings, row->reading_count, &row->reading_stride, error);
}

int intake_record(struct intake *intake, const struct pmux_record *given,
                  struct pmux_record *record, struct pmux_error *error)
{
    int rc;

    if (given->size == sizeof *record)
        *record = *given;
    else
        adopt(record, sizeof *record, given);
    record->size = sizeof *record;
    rc = take_readings(intake, &record->readings, record->reading_count, &record->reading_stride,
                       error);
    return rc < 0 ? rc : take_frames(intake, record, error);
}

void intake_free(struct intake *intake)
{
    free(intake->readings.items);
    free(intake->frames.items);
}
