/* Waits: who waited, for what, and which of them held the program up. */
#include "tests/core/analysis/feed.h"

static void set_up(void)
{
    rig_open();
    feed_open("wait");
}

TestSuite(waits, .init = set_up, .fini = feed_close);

static void wait_for(const char *reason, uint64_t duration_ns, struct pmux_record record,
                     const char *stack)
{
    record.kind = PMUX_RECORD_WAIT;
    record.name = reason;
    record.begin_ns = 1000;
    record.end_ns = 1000 + duration_ns;
    feed_record(record, stack);
}

Test(waits, belong_to_the_first_function_outside_the_runtime)
{
    wait_for("lock", 1, (struct pmux_record){0},
             "schedule@[kernel];futex@/lib/libc.so.6;+std::mutex::lock;void "
             "std::lock<a>;take@app:a.c:4;main");
    wait_for("sleep", 2, (struct pmux_record){0}, "__clock_nanosleep;usleep;nap;main");
    feed_finish();
    cr_expect_str_eq(written_rows("wait"), "nap take");
    cr_expect_str_eq(written("wait", "take", "calls")->label.reason, "lock");
    cr_expect_str_eq(written("wait", "take", "calls")->label.source, "a.c:4");
    cr_expect_str_eq(written("wait", "take", "calls")->label.callers, "main 100%");
}

Test(waits, add_up_and_name_what_took_longest)
{
    wait_for("disk", 30, (struct pmux_record){.id = 3, .detail = "/small"}, "load");
    wait_for("disk", 25, (struct pmux_record){.detail = "/large"}, "load");
    wait_for("disk", 25, (struct pmux_record){.detail = "/large"}, "load");
    feed_finish();
    cr_expect_eq(written_value("wait", "load", "calls"), 5);
    cr_expect_eq(written_value("wait", "load", "total_ns"), 80);
    cr_expect_str_eq(written("wait", "load", "calls")->label.object, "/large");
}

Test(waits, that_held_the_program_up_come_first_and_idle_threads_last)
{
    wait_for("lock", 8000, (struct pmux_record){.flags = PMUX_WAIT_IDLE}, "worker");
    wait_for("child", 750, (struct pmux_record){0}, "shell");
    wait_for("socket", 250, (struct pmux_record){.weight = 240}, "fetch");
    feed_finish();
    cr_expect_str_eq(written_rows("wait"), "fetch shell [idle]");
    cr_expect_eq(written_value("wait", "fetch", "critical_ns"), 240);
    cr_expect_eq(written_value("wait", "fetch", "share"), 25);
    cr_expect_null(written("wait", "[idle]", "share"));
}
