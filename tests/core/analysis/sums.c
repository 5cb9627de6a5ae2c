/* Sums that are not plain: past 64 bits, of peaks, and of groups in several passes. */
#include "tests/core/analysis/feed.h"

#define WHOLE_RUN ((struct pmux_row){0})

TestSuite(sums, .init = rig_open, .fini = feed_close);

static uint32_t declare(const char *name, enum pmux_kind kind, uint32_t pass)
{
    struct pmux_counter counter = {.size = sizeof counter, .kind = kind, .name = name};
    struct pmux_series series = {
        .size = sizeof series, .group = 1, .pass = pass, .device = "", .counter = &counter};
    int id = sink->series(sink, &series);

    cr_assert_geq(id, 0);
    return (uint32_t)id;
}

Test(sums, do_not_wrap_around)
{
    feed_open(NULL);
    for (unsigned i = 0; i < 3; i++)
        FEED_ROW(WHOLE_RUN, count_of(declare("a", PMUX_KIND_CUMULATIVE, 0), UINT64_C(1) << 63));
    feed_finish();
    cr_expect_eq(written_value("total", "", "a"), 3 * 0x1p63);
}

Test(sums, over_ranks_take_the_largest_peak_and_the_mean_gauge)
{
    feed_open(NULL);
    for (unsigned rank = 0; rank < 3; rank++) {
        uint64_t value = rank == 1 ? 40 : 10;

        sink->part(sink, text("%u", rank), "host");
        FEED_ROW(WHOLE_RUN, count_of(declare("peak", PMUX_KIND_PEAK, 0), value),
                 count_of(declare("gauge", PMUX_KIND_GAUGE, 0), value));
    }
    feed_finish();
    cr_expect_eq(written_value("total", "", "peak"), 40);
    cr_expect_eq(written_value("total", "", "gauge"), 20);
}

Test(sums, of_one_group_number_in_two_passes_stay_apart)
{
    rig_define(RANK_BUILTIN, "builtin", "metrics: [{name: Ratio, expr: a / b, groups: [default]}]");
    feed_open(NULL);
    FEED_ROW(WHOLE_RUN, count_of(declare("a", PMUX_KIND_CUMULATIVE, 0), 999));
    FEED_ROW(WHOLE_RUN, count_of(declare("a", PMUX_KIND_CUMULATIVE, 1), 30),
             count_of(declare("b", PMUX_KIND_CUMULATIVE, 1), 10));
    feed_finish();
    cr_expect_eq(written_value("total", "", "Ratio"), 3);
    cr_expect_eq(written("total", "", "Ratio")->cell.status, PMUX_MEASURED);
}
