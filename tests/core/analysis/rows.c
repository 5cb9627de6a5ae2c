/* Rows of counts: scaling, groups, runs, ranks, intervals, regions and commands. */
#include "tests/core/analysis/feed.h"

#define WHOLE_RUN ((struct pmux_row){0})

static void set_up(void)
{
    rig_open();
    rig_define(RANK_BUILTIN, "builtin", "metrics: [{name: Ratio, expr: a / b, groups: [default]}]");
}

TestSuite(rows, .init = set_up, .fini = feed_close);

Test(rows, a_multiplexed_count_is_scaled_and_its_metric_is_an_estimate)
{
    struct pmux_reading a;

    feed_open(NULL);
    a = count_of(feed_series("", "a", 0), 100);
    a.enabled_ns = 400, a.running_ns = 100;
    FEED_ROW(WHOLE_RUN, a, count_of(feed_series("", "b", 0), 200));
    feed_finish();
    cr_expect_eq(written_value("total", "", "Ratio"), 2);
    cr_expect_eq(written("total", "", "Ratio")->cell.status, PMUX_ESTIMATED);
    assert_near(written("total", "", "a")->cell.coverage, 0.25, 1e-4);
    cr_expect_eq(written("total", "", "b")->cell.status, PMUX_MEASURED);
}

Test(rows, what_never_ran_is_not_0)
{
    struct pmux_reading a;

    feed_open(NULL);
    a = count_of(feed_series("", "a", 0), 0);
    a.enabled_ns = 400;
    FEED_ROW(WHOLE_RUN, a, count_of(feed_series("", "b", 0), 200));
    feed_finish();
    cr_expect_eq(written("total", "", "a")->cell.status, PMUX_UNAVAILABLE);
    cr_expect_eq(written("total", "", "Ratio")->cell.status, PMUX_UNAVAILABLE);
}

Test(rows, a_metric_takes_its_inputs_from_one_group)
{
    feed_open(NULL);
    FEED_ROW(WHOLE_RUN, count_of(feed_series("", "a", 1), 999),
             count_of(feed_series("", "a", 2), 30), count_of(feed_series("", "b", 2), 10));
    feed_finish();
    cr_expect_eq(written_value("total", "", "Ratio"), 3);
}

Test(rows, readings_of_a_newer_module_are_read_by_their_stride)
{
    struct {
        struct pmux_reading known;
        uint64_t unknown;
    } readings[2];

    feed_open(NULL);
    readings[0].known = count_of(feed_series("", "a", 0), 6);
    readings[1].known = count_of(feed_series("", "b", 0), 3);
    readings[0].unknown = readings[1].unknown = UINT64_MAX;
    cr_assert_eq(sink->row(sink, &(struct pmux_row){.size = sizeof(struct pmux_row),
                                                    .readings = &readings[0].known,
                                                    .reading_count = 2,
                                                    .reading_stride = sizeof *readings}),
                 0);
    feed_finish();
    cr_expect_eq(written_value("total", "", "Ratio"), 2);
}

Test(rows, runs_give_a_mean_and_a_spread)
{
    feed_open(NULL);
    for (uint32_t run = 0; run < 3; run++)
        FEED_ROW((struct pmux_row){.run = run}, count_of(feed_series("", "a", 0), 10 + 10 * run));
    feed_finish();
    cr_expect_eq(written_value("total", "", "a"), 20);
    cr_expect_eq(written("total", "", "a")->spread.deviation, 10);
    cr_expect(written("total", "", "a")->spread.min == 10 &&
              written("total", "", "a")->spread.max == 30);
}

Test(rows, ranks_add_up_and_the_longest_gives_the_elapsed_time)
{
    feed_open("rank/region");
    for (unsigned rank = 0; rank < 2; rank++) {
        struct pmux_reading a = count_of(feed_series("", "a", 0), 10 + rank);

        sink->part(sink, text("%u", 10 - 8 * rank), "host");
        FEED_ROW((struct pmux_row){.duration_ns = 500 - 100 * rank}, a);
        FEED_ROW((struct pmux_row){.region = "solve"}, a);
    }
    feed_finish();
    cr_expect_eq(written_value("total", "", "a"), 21);
    cr_expect_eq(written_value("total", "", "duration_time"), 500);
    cr_expect_str_eq(written_rows("rank"), "2 10");
    cr_expect_str_eq(written_rows("rank/region"), "2|solve 10|solve");
    cr_expect_eq(written_value("rank/region", "2|solve", "a"), 11);
}

Test(rows, intervals_join_their_cpus_and_add_up_to_the_total)
{
    feed_open("interval");
    for (uint64_t second = 1; second <= 100; second++)
        for (uint32_t cpu = 0; cpu < 2; cpu++)
            FEED_ROW(((struct pmux_row){.flags = PMUX_ROW_INTERVAL | PMUX_ROW_CPU,
                                        .cpu = cpu,
                                        .time_ns = second * 1000000000,
                                        .duration_ns = 1000000000}),
                     count_of(feed_series("", "a", 0), second));
    feed_finish();
    for (unsigned second = 1; second <= 100; second++)
        cr_expect_eq(written_value("interval", text("%u.000000000", second), "a"), 2 * second);
    cr_expect_eq(written_value("total", "", "a"), 10100);
    cr_expect_eq(written_value("total", "", "duration_time"), 100e9);
}

Test(rows, a_region_is_also_given_without_those_inside_it)
{
    feed_open(NULL);
    FEED_ROW((struct pmux_row){.region = "outer/inner"}, count_of(feed_series("", "a", 0), 30));
    FEED_ROW((struct pmux_row){.region = "outer-most"}, count_of(feed_series("", "a", 0), 5));
    FEED_ROW((struct pmux_row){.region = "outer"}, count_of(feed_series("", "a", 0), 100));
    feed_finish();
    cr_expect_str_eq(written_rows("region"), "outer outer/inner outer-most");
    cr_expect_eq(written("region", "outer", "a")->exclusive.value, 70);
    cr_expect_null(written("total", "", "a"));
}

Test(rows, commands_have_no_ratio_in_common)
{
    feed_open("cpu");
    for (uint64_t i = 1; i <= 2; i++)
        FEED_ROW(((struct pmux_row){.flags = PMUX_ROW_CPU, .command = i == 1 ? "zip" : "cat"}),
                 count_of(feed_series("", "a", 0), 10 * i), count_of(feed_series("", "b", 0), 10));
    feed_finish();
    cr_expect_str_eq(written_rows("command"), "zip cat");
    cr_expect_eq(written_value("command", "cat", "Ratio"), 2);
    cr_expect_eq(written_value("cpu", "zip|0", "Ratio"), 1);
    cr_expect_null(written("total", "", "Ratio"));
}

Test(rows, scopes_are_printed_as_they_are_parsed_and_only_some_cross)
{
    struct request *request = &rig.session.request;
    struct buffer list = {0};

    feed_open("Thread/Function,wait");
    scopes_print(&list, request->by, &request->crossings);
    cr_expect_str_eq(buffer_text(&list), "total,thread,function,thread/function,wait");
    buffer_free(&list);
    cr_expect_eq(scopes_parse("function/thread", &request->by, &request->crossings, &rig.error),
                 -EINVAL);
    assert_contains(rig.error.message, "cannot stand before '/'; choose from rank, cpu");
    cr_expect_eq(scopes_parse("thread/cpu", &request->by, &request->crossings, &rig.error),
                 -EINVAL);
    assert_contains(rig.error.message, "'cpu' cannot follow 'thread/'");
}
