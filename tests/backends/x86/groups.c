/* Holds the plans for every metric against Intel's own event lists, read here afresh. */
#include "tests/backends/x86/plan.h"

#include <jansson.h>
#include <stdlib.h>

enum { MEMBER_LIMIT = 40, FIRST_FIXED = 16, FIRST_METRIC = 24 };

struct member {
    uint64_t config, extra;
    uint32_t counters;
    unsigned long extra_register;
    bool is_alone;
};

struct processor {
    const char *options, *events;
    size_t toplev_groups;
    const char *counter_key;
};

static unsigned long number_in(const json_t *event, const char *key)
{
    return strtoul(json_string_value(json_object_get(event, key)) ?: "0", NULL, 0);
}

static uint32_t counters_in(const json_t *event, const char *key)
{
    const char *list = json_string_value(json_object_get(event, key));
    uint32_t mask = 0;

    if (strncmp(list, "Fixed counter ", 14) == 0)
        return 1U << (FIRST_FIXED + strtol(list + 14, NULL, 10));
    for (char *end; *list; list = end + (*end == ','))
        mask |= 1U << strtol(list, &end, 10);
    return mask;
}

/* The listed event that is most like it: a formula may change the masks of the one that it names.
 */
static const json_t *find_listed(const json_t *events, const struct member *member)
{
    const json_t *event, *best = NULL;
    int best_score = 0;
    size_t index;

    json_array_foreach (events, index, event) {
        int score = number_in(event, "EventCode") == (member->config & 0xff);

        if (score && number_in(event, "UMask") == (member->config >> 8 & 0xff))
            score += 4 + 2 * (number_in(event, "MSRValue") == member->extra) +
                     (number_in(event, "CounterMask") == (member->config >> 24 & 0xff));
        if (score > best_score) {
            best = event;
            best_score = score;
        }
    }
    return best;
}

static struct member member_for(const struct processor *processor, const json_t *events,
                                const char *encoding)
{
    static const char *const metrics[] = {"retiring",  "bad-spec",      "fe-bound",  "be-bound",
                                          "heavy-ops", "br-mispredict", "fetch-lat", "mem-bound"};
    struct member member = {0};
    const json_t *listed;

    if (strcmp(encoding, "cpu/slots/") == 0)
        return (struct member){.counters = 1U << (FIRST_FIXED + 3)};
    for (unsigned i = 0; i < COUNT_OF(metrics); i++)
        if (strstr(encoding, metrics[i]))
            return (struct member){.counters = 1U << (FIRST_METRIC + i)};
    member.config = config_of(encoding, &member.extra);
    listed = find_listed(events, &member);
    cr_assert(listed, "Intel lists nothing like %s", encoding);
    member.counters = counters_in(listed, processor->counter_key);
    member.extra_register = member.extra ? number_in(listed, "MSRIndex") : 0;
    member.is_alone = number_in(listed, "TakenAlone");
    if ((member.config & ~UINT64_C(0x200000)) == 0xc0 ||
        (member.config & ~UINT64_C(0x200000)) == 0x3c)
        member.counters |= 1U << (FIRST_FIXED + ((member.config & 0xff) == 0x3c));
    return member;
}

/* Tries every way to give out the counters. */
static bool can_place(const struct member *members, size_t count, uint32_t used)
{
    if (!count)
        return true;
    for (uint32_t counter = 1U << 31; counter; counter >>= 1)
        if (members->counters & counter & ~used &&
            can_place(members + 1, count - 1, used | counter))
            return true;
    return false;
}

static unsigned distinct_values(const struct member *members, size_t count, unsigned long address)
{
    unsigned distinct = 0;

    for (size_t i = 0; i < count; i++) {
        bool is_new = members[i].extra_register == address;

        for (size_t j = 0; j < i; j++)
            is_new &= members[j].extra_register != address || members[j].extra != members[i].extra;
        distinct += is_new;
    }
    return distinct;
}

static bool can_run(struct member *members, size_t count)
{
    size_t alone = 0;

    while (alone < count && !members[alone].is_alone)
        alone++;
    for (size_t i = 0; i < count && alone < count; i++)
        if (i != alone)
            members[i].counters &= ~0U << FIRST_FIXED;
    return distinct_values(members, count, 0x1a6) <= 2 &&
           distinct_values(members, count, 0x3f6) <= 1 &&
           distinct_values(members, count, 0x3f7) <= 1 && can_place(members, count, 0);
}

static void check_plan(const struct processor *processor)
{
    struct listed_plan plan = plan_of(text("%s -l 6 -m all", processor->options));
    json_t *file =
        json_load_file(test_data(text("x86/intel-perfmon/%s", processor->events)), 0, NULL);
    struct member members[MEMBER_LIMIT];
    size_t count = 0, groups = group_count(plan, "cpu");

    cr_assert(file);
    cr_expect(groups > 20 && groups <= processor->toplev_groups, "%s takes %zu groups",
              processor->options, groups);
    FOR_EACH (row, plan) {
        if (row->group && strncmp(row->encoding, "cpu/", 4) == 0) {
            cr_assert_lt(count, MEMBER_LIMIT);
            members[count++] =
                member_for(processor, json_object_get(file, "Events"), row->encoding);
        }
        if (row + 1 < plan.items + plan.count && row[1].group == row->group)
            continue;
        cr_expect(can_run(members, count), "group %u of %s cannot run", row->group,
                  processor->options);
        count = 0;
    }
    json_decref(file);
}

Test(x86_groups, for_every_metric_can_run_and_are_no_more_than_toplev_s)
{
    static const struct processor processors[] = {
        {"--cpu skx --smt off", "SKX/events/skylakex_core.json", 60, "CounterHTOff"},
        {"--cpu icx --smt off", "ICX/events/icelakex_core.json", 78, "Counter"},
        {"--cpu spr --smt off", "SPR/events/sapphirerapids_core.json", 73, "Counter"},
        /* There are no figures of toplev's for these. */
        {"--cpu skx --smt on", "SKX/events/skylakex_core.json", SIZE_MAX, "Counter"},
        {"--cpu gnr --smt on", "GNR/events/graniterapids_core.json", SIZE_MAX, "Counter"},
    };

    run_ok("pmux catalog add %s", test_data("x86/intel-perfmon"));
    for (size_t i = 0; i < COUNT_OF(processors); i++)
        check_plan(&processors[i]);
}

Test(x86_groups, checker_refuses_what_cannot_run)
{
    struct member crowded[] = {{.counters = 0x3}, {.counters = 0x1}, {.counters = 0x3}};
    struct member alone[] = {{.counters = 0xf, .is_alone = true}, {.counters = 0xf}};
    struct member frontend[] = {{.counters = 0xf, .extra_register = 0x3f7, .extra = 1},
                                {.counters = 0xf, .extra_register = 0x3f7, .extra = 2}};

    cr_assert(can_run(crowded, 2));
    cr_assert_not(can_run(crowded, 3));
    cr_assert_not(can_run(alone, 2));
    cr_assert_not(can_run(frontend, 2));
}
