/* Samples: shares, callers, metrics and verdicts for each function, and crossed scopes. */
#include "tests/core/analysis/feed.h"

static void set_up(void)
{
    rig_open();
    rig_define(RANK_BUILTIN, "builtin",
               "metrics:\n"
               "- {name: Rate, expr: faults / cpu_clock, groups: [default]}\n"
               "- {name: Slow, expr: 100 * stalls / cycles, tree: t, threshold: 20}\n"
               "- {name: Fast, expr: 100 - Slow, tree: t, threshold: 90}\n");
}

TestSuite(samples, .init = set_up, .fini = feed_close);

static void sample(unsigned count, struct pmux_record record, const char *event, const char *stack)
{
    struct pmux_reading period = count_of(feed_series("", event, 0), 10);

    record.kind = PMUX_RECORD_SAMPLE;
    record.readings = &period;
    record.reading_count = 1;
    while (count--)
        feed_record(record, stack);
}

static void ticks(unsigned count, const char *stack)
{
    sample(count, (struct pmux_record){.flags = PMUX_STACK_WHOLE}, "cpu-clock", stack);
}

Test(samples, callers_get_the_inclusive_share_once_even_through_recursion)
{
    feed_open("function");
    ticks(60, "leaf;big;big;big;main");
    ticks(20, "leaf;small;main");
    ticks(20, "big;main");
    feed_finish();
    cr_expect_str_eq(written_rows("function"), "leaf big main small");
    cr_expect_eq(written_value("function", "leaf", "share"), 80);
    cr_expect_eq(written_value("function", "big", "share"), 20);
    cr_expect_eq(written_value("function", "big", "inclusive_share"), 80);
    cr_expect_eq(written_value("function", "main", "inclusive_share"), 100);
    cr_expect_eq(written_value("function", "main", "samples"), 0);
    cr_expect_str_eq(written("function", "leaf", "share")->label.callers, "big 75%, small 25%");
    cr_expect_str_eq(written("function", "big", "share")->label.callers, "main 100%");
}

Test(samples, without_stacks_there_is_no_inclusive_share)
{
    feed_open("function");
    sample(3, (struct pmux_record){0}, "cpu-clock", "+helper;leaf");
    feed_finish();
    cr_expect_str_eq(written_rows("function"), "leaf");
    cr_expect_null(written("function", "leaf", "inclusive_share"));
    cr_expect_null(written("total", "", "whole_stacks"));
}

Test(samples, the_report_gives_the_share_of_whole_stacks)
{
    feed_open("function");
    ticks(1999, "leaf;main");
    sample(1, (struct pmux_record){.flags = PMUX_STACK_CUT}, "cpu-clock", "leaf");
    feed_finish();
    cr_expect_eq(written_value("total", "", "whole_stacks"), 1999);
    assert_contains(written_notes(), "99.9% of 2000 stacks are whole");
}

Test(samples, lines_account_for_all_and_inlined_code_keeps_its_line)
{
    feed_open("line,module");
    ticks(5, "+helper@app:h.h:3;leaf@app:a.c:9");
    ticks(1, "leaf@app:a.c:10");
    ticks(2, "memcpy@libc.so.6");
    ticks(2, "bare");
    feed_finish();
    cr_expect_str_eq(written_rows("line"), "h.h:3 [no line] a.c:10");
    cr_expect_eq(written_value("line", "[no line]", "share"), 40);
    cr_expect_str_eq(written("line", "h.h:3", "share")->label.source, "helper");
    cr_expect_str_eq(written("function", "leaf", "share")->label.source, "h.h:3");
    cr_expect_eq(written_value("module", "app", "share"), 80);
}

Test(samples, an_event_that_never_fired_is_0_only_where_the_clock_fired_often)
{
    feed_open("function");
    ticks(20, "computes");
    ticks(19, "hardly_ran");
    ticks(2, "faults");
    sample(8, (struct pmux_record){0}, "faults", "faults");
    feed_finish();
    cr_expect_eq(written_value("function", "faults", "Rate"), 4);
    cr_expect_eq(written_value("function", "computes", "Rate"), 0);
    cr_expect_eq(written("function", "computes", "faults")->cell.status, PMUX_ESTIMATED);
    cr_expect_null(written("function", "hardly_ran", "faults"));
    cr_expect_null(written("function", "hardly_ran", "Rate"));
}

static void read_group(unsigned count, uint64_t stalls, const char *function)
{
    struct pmux_reading group[] = {count_of(feed_series("", "cycles", 7), 100),
                                   count_of(feed_series("", "stalls", 7), stalls)};

    while (count--)
        feed_record(
            (struct pmux_record){.kind = PMUX_RECORD_SAMPLE, .readings = group, .reading_count = 2},
            function);
}

Test(samples, each_function_has_its_own_bottleneck_if_it_has_enough_samples)
{
    feed_open("function");
    read_group(20, 70, "stalls");
    read_group(20, 5, "flies");
    read_group(19, 70, "brief");
    feed_finish();
    cr_expect_eq(written_value("function", "stalls", "Slow"), 70);
    cr_expect(written("function", "stalls", "Slow")->cell.flags & PMUX_CELL_BOTTLENECK);
    cr_expect(written("function", "flies", "Fast")->cell.flags & PMUX_CELL_BOTTLENECK);
    cr_expect_eq(written_value("function", "brief", "Slow"), 70);
    cr_expect_not(written("function", "brief", "Slow")->cell.flags &
                  (PMUX_CELL_BOTTLENECK | PMUX_CELL_ON_PATH));
}

Test(samples, shares_are_of_the_event_that_the_run_names)
{
    feed_open("function");
    sink->fact(sink, FACT_LEADING, "faults");
    read_group(9, 1, "computes");
    sample(1, (struct pmux_record){0}, "faults", "faults");
    feed_finish();
    cr_expect_eq(written_value("function", "faults", "share"), 100);
}

Test(samples, crossed_shares_are_of_the_outer_row_and_threads_have_names)
{
    struct pmux_record first = {.pid = 7, .tid = 7}, second = {.pid = 7, .tid = 8};

    feed_open("thread/function,process");
    feed_record((struct pmux_record){.kind = PMUX_RECORD_NAME, .pid = 7, .tid = 7, .name = "app"},
                NULL);
    feed_record((struct pmux_record){.kind = PMUX_RECORD_NAME, .pid = 7, .tid = 8, .name = "pool"},
                NULL);
    sample(1, first, "cpu-clock", "a;main");
    sample(1, second, "cpu-clock", "a;work");
    sample(3, second, "cpu-clock", "b;work");
    feed_finish();
    cr_expect_str_eq(written_rows("thread/function"), "8|b 8|a 8|work 7|a 7|main");
    cr_expect_eq(written_value("thread/function", "8|a", "share"), 25);
    cr_expect_str_eq(written("thread/function", "7|a", "share")->label.callers, "main 100%");
    cr_expect_eq(written_value("thread", "8", "share"), 80);
    cr_expect_str_eq(written("thread", "8", "share")->label.name, "pool");
    cr_expect_str_eq(written("process", "7", "share")->label.name, "app");
    cr_expect_eq(written_value("process", "7", "cpu-clock"), 50);
}

Test(samples, a_threads_row_replaces_the_count_of_its_samples)
{
    struct pmux_record thread = {.pid = 7, .tid = 7};

    feed_open("thread");
    sample(2, thread, "cpu-clock", "a");
    FEED_ROW(((struct pmux_row){.flags = PMUX_ROW_THREAD, .pid = 7, .tid = 7}),
             count_of(feed_series("", "cpu-clock", 0), 33));
    sample(1, thread, "cpu-clock", "a");
    feed_finish();
    cr_expect_eq(written_value("thread", "7", "cpu-clock"), 33);
    cr_expect_eq(written_value("thread", "7", "samples"), 3);
}

Test(samples, the_frames_of_the_first_release_are_read_by_their_stride)
{
    struct {
        uint64_t address;
        const char *function, *module, *source;
    } frames[] = {{UINT64_MAX, "leaf", "app", NULL}, {UINT64_MAX, "main", "app", "a.c:1"}};
    struct pmux_reading period;

    feed_open("function");
    period = count_of(feed_series("", "cycles", 0), 1);
    cr_assert_eq(
        sink->record(sink, &(struct pmux_record){.size = offsetof(struct pmux_record, user),
                                                 .kind = PMUX_RECORD_SAMPLE,
                                                 .readings = &period,
                                                 .reading_count = 1,
                                                 .reading_stride = sizeof period,
                                                 .frames = (const void *)frames,
                                                 .frame_count = 2,
                                                 .frame_stride = sizeof *frames}),
        0);
    feed_finish();
    cr_expect_str_eq(written("function", "leaf", "share")->label.callers, "main 100%");
}
