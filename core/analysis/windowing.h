/* --window. A range can be recorded after what it launched, so the records of accelerators and of
 * their host are held back until their part ends, and only then sorted into those inside and those
 * outside. The analysis owns it; set `activity`, and zero the rest. */
#ifndef CORE_ANALYSIS_WINDOWING_H
#define CORE_ANALYSIS_WINDOWING_H

#include "core/analysis/activity.h"
#include "lib/support/window.h"

struct held_record;

struct windowing {
    struct activity *activity;
    bool is_set;
    struct window window;
    ARRAY_OF(struct held_record) held;
    ARRAY_OF(struct pmux_reading) readings;
    struct map texts;
};

/* Reads the request, at the first data of each part. */
int windowing_prepare(struct windowing *windowing);

/* 1 if the record is now held, 0 if the window does not apply to it. */
int windowing_hold(struct windowing *windowing, const struct pmux_record *record);

/* `is_inside` is false for work from outside that kept an accelerator busy within the window. */
typedef int held_visitor(void *context, struct pmux_record *record, bool is_inside);

/* Gives each run its window, and visits the records that matter to it. */
int windowing_release(struct windowing *windowing, held_visitor *visit, void *context);

void windowing_free(struct windowing *windowing);

#endif
