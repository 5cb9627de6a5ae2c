/* Dispatches and copies: the statistics of kernels, and the split of elapsed time. */
#include "tests/core/analysis/feed.h"

TestSuite(accelerators, .init = rig_open, .fini = feed_close);

static void work(uint32_t kind, const char *name, uint64_t begin_ns, uint64_t end_ns)
{
    static uint64_t number;

    feed_record(
        (struct pmux_record){
            .kind = kind, .name = name, .id = ++number, .begin_ns = begin_ns, .end_ns = end_ns},
        NULL);
}

Test(accelerators, overlapping_work_counts_once_in_any_order)
{
    feed_open(NULL);
    work(PMUX_RECORD_DISPATCH, "k", 500, 600);
    work(PMUX_RECORD_DISPATCH, "k", 100, 300);
    work(PMUX_RECORD_DISPATCH, "k", 200, 400);
    work(PMUX_RECORD_COPY, "in", 350, 450);
    feed_row((struct pmux_row){.duration_ns = 1000}, NULL, 0);
    feed_finish();
    cr_expect_eq(written_value("total", "", "accelerator_compute_ns"), 400);
    cr_expect_eq(written_value("total", "", "accelerator_copy_ns"), 50);
    cr_expect_eq(written_value("total", "", "accelerator_idle_ns"), 550);
    cr_expect_eq(written_value("total", "", "dispatch_ns"), 500);
}

Test(accelerators, kernels_are_ranked_by_time_also_within_a_rank)
{
    feed_open("rank/kernel");
    work(PMUX_RECORD_DISPATCH, "brief", 100, 110);
    work(PMUX_RECORD_DISPATCH, "long", 200, 220);
    sink->part(sink, NULL, NULL);
    work(PMUX_RECORD_DISPATCH, "long", 100, 170);
    feed_finish();
    cr_expect_str_eq(written_rows("kernel"), "long brief");
    cr_expect_eq(written_value("kernel", "long", "share"), 90);
    cr_expect_eq(written_value("kernel", "long", "min_ns"), 20);
    cr_expect_str_eq(written_rows("rank/kernel"), "0|long 0|brief 1|long");
    cr_expect_eq(written_value("rank/kernel", "1|long", "min_ns"), 70);
}

Test(accelerators, top_keeps_the_longest_dispatches)
{
    rig.session.request.top = 3;
    feed_open("dispatch");
    for (uint64_t i = 1; i <= 100; i++)
        work(PMUX_RECORD_DISPATCH, "k", 1000 * i, 1000 * i + i * 37 % 101);
    feed_finish();
    cr_expect_str_eq(written_rows("dispatch"), "30 60 90");
}

Test(accelerators, lost_records_make_estimates)
{
    feed_open(NULL);
    work(PMUX_RECORD_DISPATCH, "k", 100, 200);
    feed_record((struct pmux_record){.kind = PMUX_RECORD_LOST, .name = "dispatches", .id = 2},
                NULL);
    feed_finish();
    cr_expect_eq(written("kernel", "k", "calls")->cell.status, PMUX_ESTIMATED);
    cr_expect_eq(written_value("total", "", "lost_dispatches"), 2);
}
