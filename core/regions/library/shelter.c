#include "core/regions/library/shelter.h"

#include "lib/support/array.h"
#include "lib/support/error.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <sys/mman.h>

/* Of address space: only what is used takes memory. */
enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 64 << 10 };

static char *stack;
static bool is_running;
static const sigset_t *admitted_mask;

/* swapcontext would do, but it makes a program that is built with AddressSanitizer print warnings.
 */
#if defined(__x86_64__) || defined(__aarch64__)

__attribute__((visibility("hidden"))) int shelter_call_on(void *argument, struct pmux_error *error,
                                                          shelter_work *work, char *stack_top);

__asm__(".pushsection .text\n"
        ".p2align 4\n"
        ".globl shelter_call_on\n"
        ".hidden shelter_call_on\n"
        ".type shelter_call_on, %function\n"
        "shelter_call_on:\n"
        ".cfi_startproc\n"
#ifdef __x86_64__
        "push %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "mov %rcx, %rsp\n"
        "call *%rdx\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
#else
        "stp x29, x30, [sp, -16]!\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset x29, -16\n"
        ".cfi_offset x30, -8\n"
        "mov x29, sp\n"
        ".cfi_def_cfa_register x29\n"
        "mov sp, x3\n"
        "blr x2\n"
        "mov sp, x29\n"
        "ldp x29, x30, [sp], 16\n"
        ".cfi_def_cfa sp, 0\n"
        ".cfi_restore x29\n"
        ".cfi_restore x30\n"
#endif
        "ret\n"
        ".cfi_endproc\n"
        ".size shelter_call_on, . - shelter_call_on\n"
        ".popsection\n");

#else

static int shelter_call_on(void *argument, struct pmux_error *error, shelter_work *work,
                           char *stack_top)
{
    (void)stack_top;
    return work(argument, error);
}

#endif

void shelter_block_signals(sigset_t *program_mask)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;

    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, program_mask);
}

void shelter_admit(const sigset_t *program_mask)
{
    admitted_mask = program_mask;
}

/* A report may wait on a pipe for ever, and what would end the program must still do so. */
static void let_in_fatal_signals(sigset_t *earlier)
{
    static const int ending[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action;
    sigset_t fatal;

    sigemptyset(&fatal);
    for (size_t i = 0; i < COUNT_OF(ending); i++)
        if (!sigismember(admitted_mask, ending[i]) && sigaction(ending[i], NULL, &action) == 0 &&
            action.sa_handler == SIG_DFL)
            sigaddset(&fatal, ending[i]);
    pthread_sigmask(SIG_UNBLOCK, &fatal, earlier);
}

static void drop_signals_of_writes(const sigset_t *pending_before)
{
    static const int caused[] = {SIGPIPE, SIGXFSZ};
    sigset_t pending, one;

    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(caused); i++) {
        if (!sigismember(&pending, caused[i]) || sigismember(pending_before, caused[i]))
            continue;
        sigemptyset(&one);
        sigaddset(&one, caused[i]);
        sigtimedwait(&one, NULL, &(struct timespec){0});
    }
}

static bool make_stack(void)
{
    char *memory = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

    if (memory == MAP_FAILED)
        return false;
    madvise(memory, STACK_BYTES, MADV_NOHUGEPAGE);
    mprotect(memory, GUARD_BYTES, PROT_NONE);
    stack = memory;
    return true;
}

int shelter_run(shelter_work *work, void *argument, struct pmux_error *error)
{
    static locale_t plain_locale;
    sigset_t mask, pending;
    locale_t locale;
    fenv_t floats;
    int rc;

    if (is_running)
        return work(argument, error);
    if ((!stack && !make_stack()) ||
        (!plain_locale && !(plain_locale = newlocale(LC_ALL_MASK, "C", NULL))))
        return fail_memory(error);
    is_running = true;
    sigpending(&pending);
    let_in_fatal_signals(&mask);
    locale = uselocale(plain_locale);
    fegetenv(&floats);
    fesetenv(FE_DFL_ENV);

    rc = shelter_call_on(argument, error, work, stack + STACK_BYTES);

    fesetenv(&floats);
    uselocale(locale);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    drop_signals_of_writes(&pending);
    is_running = false;
    return rc;
}
