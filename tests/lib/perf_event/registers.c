/* The real instructions. With no event mapped, rdpmc faults, and the handler stands in for it. */
#include "lib/perf_event/registers.h"
#include "tests/support/run.h"

#include <signal.h>
#include <ucontext.h>

Test(registers, the_clock_advances_and_index_0_is_no_counter)
{
    uint64_t value, first = register_clock();

    cr_assert_not(register_read(0, &value));
    run_ok("true");
    cr_assert(!REGISTERS_EXIST || register_clock() > first);
}

#ifdef __x86_64__

static volatile int faults;

/* No CPU has this counter, so reading it faults even where rdpmc is allowed. */
enum { ABSENT = 0x1234 };

static void emulate(int signal, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

    (void)signal, (void)info;
    faults++;
    if (memcmp((void *)registers[REG_RIP], "\x0f\x33", 2) == 0) {
        registers[REG_RAX] = registers[REG_RCX];
        registers[REG_RDX] = 0xabc;
        registers[REG_RIP] += 2;
    }
}

static void catch_faults(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = emulate, .sa_flags = SA_SIGINFO}, NULL);
}

Test(registers, rdpmc_takes_the_index_less_one_and_joins_the_halves)
{
    uint64_t value;

    catch_faults();
    cr_assert(register_read(ABSENT + 1, &value));
    cr_assert_eq(value, UINT64_C(0xabc00000000) + ABSENT);
}

/* The kernel treats the fault's signal as it does a migration. */
Test(registers, the_kernel_aborts_an_interrupted_guarded_read)
{
    uint32_t lock = 2;
    uint64_t value;

    if (!registers_can_guard())
        cr_skip_test("needs restartable sequences");
    catch_faults();
    cr_assert_not(register_read_guarded(ABSENT, &lock, 4, &value));
    cr_assert_eq(faults, 0);
    for (int i = 0; i < 100 && !faults; i++)
        cr_assert_not(register_read_guarded(ABSENT, &lock, 2, &value));
    cr_assert_eq(faults, 1);
}

#endif
