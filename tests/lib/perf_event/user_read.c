/* A thread's reads of its own counters, on the simulated PMU. */
#include "lib/perf_event/set.h"
#include "pmu.h"
#include "tests/support/run.h"

#include <stdlib.h>

static const struct pmux_host host = {.size = sizeof host};
static struct perf_source source;
static struct pmux_error error;
static struct pmux_reading readings[4];
static void *set;

static int finish(struct perf_source *own, struct perf_counter *counter, struct pmux_error *failure)
{
    const struct pmux_counter *slots;

    if (counter->attr.config < SIM_FIRST_SHARE)
        return 0;
    cr_assert_eq(perf_source_describe(own, "r400", &slots, failure), 0);
    counter->flags |= PERF_COUNTER_TOPDOWN;
    counter->leader = perf_counter_of(slots);
    return 0;
}

static void start(bool is_hybrid, const char *first, const char *second)
{
    const struct pmux_counter *counters[2];
    struct pmux_group group = {sizeof group, 2, &source.device, counters};
    struct pmux_target target = {.size = sizeof target, .kind = PMUX_TARGET_THREAD};

    source = (struct perf_source){.device.name = "cpu", .host = &host, .finish = finish};
    cr_assert_eq(perf_pmu_from_text("cpu", "event=config:0-7", NULL, &source.pmu, &error), 0);
    source.pmu->is_partial = is_hybrid;
    source.pmu->cpus = "0";
    cr_assert_eq(perf_source_describe(&source, first, &counters[0], &error), 0);
    cr_assert_eq(perf_source_describe(&source, second, &counters[1], &error), 0);
    cr_assert_eq(perf_set_create(NULL, &group, &target, &set, &error), 0, "%s", error.message);
    cr_assert_eq(perf_set_start(set, &error), 0);
}

static void end(void)
{
    perf_set_destroy(set);
    perf_source_free(&source);
}

TestSuite(user_read, .fini = end);

static void take(void)
{
    cr_assert_eq(perf_set_read(set, readings, sizeof *readings, &error), 0);
    cr_assert(readings[0].status == PMUX_MEASURED && readings[1].status == PMUX_MEASURED);
}

/* For the events r2 and r3. */
static void expect(uint64_t counted_ns, uint64_t lost_ns)
{
    take();
    assert_near(readings[0].value.u64, 2 * counted_ns, 0);
    assert_near(readings[1].value.u64, 3 * counted_ns, 0);
    assert_near(readings[0].enabled_ns - readings[0].running_ns, lost_ns, 0);
    if (lost_ns)
        assert_near(readings[0].running_ns, counted_ns, 0);
}

Test(user_read, needs_no_system_call_even_as_a_counter_wraps)
{
    start(false, "r2", "r3");
    for (uint64_t ns = 100; ns <= 1000; ns += 100) {
        sim_run(100);
        expect(ns, 0);
    }
    cr_assert_eq(sim.system_calls, 0);
}

Test(user_read, asks_the_kernel_where_it_is_forbidden)
{
    sim.forbids_user_reads = true;
    start(false, "r2", "r3");
    sim_run(700);
    expect(700, 0);
    cr_assert_eq(sim.system_calls, 1);
}

Test(user_read, a_stopped_set_keeps_its_counts)
{
    start(false, "r2", "r3");
    sim_run(700);
    perf_set_stop(set, &error);
    sim_run(700);
    expect(700, 0);
}

Test(user_read, multiplexing_shows_in_the_times)
{
    start(false, "r2", "r3");
    sim_run(1000);
    sim_move(SIM_CROWDED);
    sim_run(3000);
    expect(1000, 3000);
    sim_move(SIM_COUNTING);
    sim_run(500);
    expect(1500, 3000);
    cr_assert_eq(sim.system_calls, 1);
}

Test(user_read, time_on_another_type_of_core_is_not_multiplexing)
{
    start(true, "r2", "r3");
    sim_run(1000);
    sim_move(SIM_ELSEWHERE);
    sim_run(5000);
    expect(1000, 0);
    sim_run(5000);
    expect(1000, 0);
    cr_assert_eq(sim.system_calls, 1);
    sim_move(SIM_CROWDED);
    sim_run(400);
    sim_move(SIM_COUNTING);
    sim_run(200);
    expect(1200, 400);
}

Test(user_read, packed_shares_become_slots_behind_a_hidden_leader)
{
    double first = 0, second = 0;

    start(false, "r8000", "r8200");
    for (int i = 0; i < 400; i++) {
        sim.shares[0] = i < 200 ? 51 : 204;
        sim.shares[2] = 255 - sim.shares[0];
        sim_run(1000);
        first += 1000.0 * SIM_SLOTS_PER_NS * sim.shares[0] / 255;
        second += 1000.0 * SIM_SLOTS_PER_NS * sim.shares[2] / 255;
        take();
        assert_near(readings[0].value.u64, first, 2100);
        assert_near(readings[1].value.u64, second, 2100);
    }
    cr_assert_lt(sim.system_calls, 20);
}

/* The thread is moved at random, also in the middle of reads. */
static void wander(bool is_hybrid)
{
    uint64_t counted_ns = 0, last_running_ns = 0;
    enum sim_place place = SIM_COUNTING;
    unsigned seed = 1;

    start(is_hybrid, "r2", "r3");
    for (int i = 0; i < 5000; i++) {
        uint64_t ns = (uint64_t)rand_r(&seed) % 2000;
        enum sim_place next = i < 1000 ? SIM_COUNTING : rand_r(&seed) % (is_hybrid ? 3 : 2);

        sim_run(ns);
        counted_ns += place == SIM_COUNTING ? ns : 0;
        sim.interrupt_in = rand_r(&seed) % 4;
        sim.interrupt_to = next;
        if (sim.interrupt_in)
            place = next;
        take();
        if (sim.interrupt_in)
            sim_move(next);
        assert_near(readings[0].value.u64, 2 * counted_ns, 0);
        assert_near(readings[1].value.u64, 3 * counted_ns, 0);
        cr_assert_geq(readings[0].running_ns, last_running_ns);
        cr_assert_geq(readings[0].enabled_ns, readings[0].running_ns);
        last_running_ns = readings[0].running_ns;
    }
}

Test(user_read, preemption_never_gives_a_wrong_count)
{
    wander(false);
}

Test(user_read, migration_never_reads_a_register_that_is_not_there)
{
    wander(true);
}
