/* The simulated kernel has to refuse things, or the tests on it prove nothing. */
#include "tests/backends/x86/simulator/rules.h"

#include <criterion/criterion.h>
#include <errno.h>

struct code {
    uint64_t config, config1;
};

/* The answer to the first event that is refused, or 0. */
static int open_group(const char *machine, bool is_privileged, const struct code *codes)
{
    struct attempt group[GROUP_LIMIT];
    int rc = 0;

    for (size_t i = 0; codes[i].config && rc == 0; i++) {
        group[i] = (struct attempt){
            {.config = codes[i].config, .config1 = codes[i].config1, .exclude_kernel = 1}, 1, -1};
        rc = kernel_admit(machine_named(machine)->pmus, group, i + 1, is_privileged);
    }
    return rc;
}

#define CODE(config)                                                                               \
    {                                                                                              \
        config, 0                                                                                  \
    }
#define OPEN(machine, ...) open_group(machine, true, (const struct code[]){__VA_ARGS__, CODE(0)})

Test(simulated_kernel, wants_slots_to_lead_the_top_down_events)
{
    cr_assert_eq(OPEN("icelake", CODE(0x400), CODE(0x8000)), 0);
    cr_assert_eq(OPEN("icelake", CODE(0x8000)), -EINVAL);
    cr_assert_eq(OPEN("icelake", CODE(0x3c), CODE(0x400), CODE(0x8000)), -EINVAL);
    cr_assert_eq(OPEN("icelake", CODE(0x400), CODE(0x1008000)), -EINVAL);
    cr_assert_eq(OPEN("icelake", CODE(0x400), CODE(0x8400)), -EINVAL);
    cr_assert_eq(OPEN("guest", CODE(0x400)), -EINVAL);
}

Test(simulated_kernel, refuses_a_group_that_cannot_be_placed)
{
    const char *intel = "sapphire-rapids";

    cr_assert_eq(OPEN(intel, CODE(0x1d1), CODE(0x2d1), CODE(0x4d1), CODE(0x8d1), CODE(0xc4)), 0);
    cr_assert_eq(OPEN(intel, CODE(0x1d1), CODE(0x2d1), CODE(0x4d1), CODE(0x8d1), CODE(0x8a4)),
                 -EINVAL);
    cr_assert_eq(OPEN(intel, {0x12a, 1}, {0x12a, 2}, {0x12a, 1}), 0);
    cr_assert_eq(OPEN(intel, {0x12a, 1}, {0x12a, 2}, {0x12a, 3}), -EINVAL);
    cr_assert_eq(OPEN(intel, {0x1c6, 0x12}, {0x4c2, 8}), -EINVAL);
    cr_assert_eq(OPEN("zen4", CODE(0x103), CODE(0x203), CODE(0x403)), 0);
    cr_assert_eq(OPEN("zen4", CODE(0x103), CODE(0x203), CODE(0x403), CODE(0xc0)), -EINVAL);
}

Test(simulated_kernel, keeps_the_other_thread_from_the_unprivileged)
{
    const struct code any_thread[] = {CODE(0x20003c), CODE(0)};

    cr_assert_eq(open_group("skylake", true, any_thread), 0);
    cr_assert_eq(open_group("skylake", false, any_thread), -EACCES);
}
