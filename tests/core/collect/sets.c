/* From a backend's totals to the rows of changes that a sink gets. */
#include "core/collect/sets.h"
#include "tests/core/support/rig.h"

static struct sets sets;
static struct pmux_reading total; /* of every counter */
static const char *rows = "";

static int create(void *self, const struct pmux_group *group, const struct pmux_target *target,
                  void **set, struct pmux_error *error)
{
    (void)self, (void)group, (void)target, (void)error;
    *set = &total;
    return 0;
}

static int read_total(void *set, struct pmux_reading *readings, size_t stride,
                      struct pmux_error *error)
{
    (void)set, (void)stride, (void)error;
    *readings = total;
    return 0;
}

static int toggle(void *set, struct pmux_error *error)
{
    (void)set, (void)error;
    return 0;
}

static void destroy(void *set)
{
    (void)set;
}

static int take_row(const struct pmux_sink *sink, const struct pmux_row *row)
{
    const struct pmux_reading *reading = row->readings;
    bool is_real = rig.plan.groups.items->counters[0]->counter.type == PMUX_TYPE_F64;

    (void)sink;
    if (row->flags & PMUX_ROW_CPU)
        rows = text("%s<cpu %u>", rows, row->cpu);
    else if (reading->status == PMUX_UNAVAILABLE)
        rows = text("%s<%s>", rows, reading->reason);
    else
        rows = text("%s<%g in %g>", rows, is_real ? reading->value.f64 : (double)reading->value.u64,
                    (double)reading->running_ns);
    return 0;
}

static void open_on(const char *event, enum pmux_target_kind kind)
{
    struct pmux_backend *calls = &rig.backend.calls;
    struct pmux_target target = {.size = sizeof target, .kind = kind};

    calls->create = create;
    calls->read = read_total;
    calls->start = calls->stop = toggle;
    calls->destroy = destroy;
    rig.session.host.read_file = machine_read_file;
    sets.session = &rig.session;
    rig_ask(&rig.session.request.events, event);
    cr_assert_eq(plan_build(&rig.session, &rig.session.request, true, &rig.plan, &rig.error), 0);
    cr_assert_eq(sets_add(&sets, rig.plan.groups.items, &target, 1, &rig.error), 0);
}

static void read_as(struct pmux_reading reading)
{
    total = reading;
    cr_assert_eq(sets_read(&sets, &(struct pmux_row){0}, &rig.error), 0);
    cr_assert_eq(sets_emit(&sets, &(struct pmux_sink){.row = take_row}), 0);
}

static struct pmux_reading counted(uint64_t value, uint64_t ns)
{
    return (struct pmux_reading){
        .value.u64 = value, .enabled_ns = ns, .running_ns = ns, .status = PMUX_MEASURED};
}

static void close_all(void)
{
    sets_free(&sets);
    rig_close();
}

TestSuite(sets, .init = rig_open, .fini = close_all);

Test(sets, give_the_change_of_a_count_and_never_a_negative_one)
{
    open_on("e1", PMUX_TARGET_COMMAND);
    read_as(counted(5, 10));
    read_as(counted(12, 30));
    read_as(counted(2, 40));
    read_as(counted(3, 50));
    cr_expect_str_eq(rows, "<5 in 10><7 in 20><the counter went backwards><1 in 10>", "%s", rows);
}

Test(sets, give_the_change_of_a_real_total)
{
    open_on(RIG_REAL, PMUX_TARGET_COMMAND);
    read_as((struct pmux_reading){.value.f64 = 1.5, .status = PMUX_MEASURED});
    read_as((struct pmux_reading){.reason = "busy"});
    read_as((struct pmux_reading){.value.f64 = 4, .status = PMUX_MEASURED});
    cr_expect_str_eq(rows, "<1.5 in 0><busy><2.5 in 0>", "%s", rows);
}

Test(sets, are_opened_on_the_devices_own_cpus_that_are_online)
{
    rig.providers[0].device.cpus = "2-3,6";
    cr_assert(cpulist_parse(&rig.session.machine.online, "0-5"));
    open_on("e1", PMUX_TARGET_CPU);
    read_as(counted(1, 1));
    cr_expect_str_eq(rows, "<cpu 2><cpu 3>", "%s", rows);
}
