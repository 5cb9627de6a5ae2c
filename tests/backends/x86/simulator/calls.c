/* A library to preload, which answers the calls that reach a PMU. */
#include "tests/backends/x86/simulator/events.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* For workloads to read. */
atomic_ulong simulated_rdpmc_count;

static long with_errno(long result)
{
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

long syscall(long number, ...)
{
    struct attempt attempt;
    va_list arguments;
    void *first;
    long rest[5];

    va_start(arguments, number);
    first = va_arg(arguments, void *);
    for (int i = 0; i < 5; i++)
        rest[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_perf_event_open) {
        int result;

        attempt = (struct attempt){*(struct perf_event_attr *)first, (int)rest[0], (int)rest[1]};
        if ((result = event_open(&attempt, (int)rest[2])) != ASK_THE_KERNEL)
            return with_errno(result);
        first = &attempt.attr;
    }
    return REAL(syscall)(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}

ssize_t read(int descriptor, void *buffer, size_t size)
{
    return event_exists(descriptor) ? with_errno(event_read(descriptor, buffer, size))
                                    : REAL(read)(descriptor, buffer, size);
}

int close(int descriptor)
{
    if (event_exists(descriptor))
        event_close(descriptor);
    return REAL(close)(descriptor);
}

int ioctl(int descriptor, unsigned long request, ...)
{
    va_list arguments;
    void *argument;

    va_start(arguments, request);
    argument = va_arg(arguments, void *);
    va_end(arguments);
    if (!event_exists(descriptor))
        return REAL(ioctl)(descriptor, request, argument);
    if (request != PERF_EVENT_IOC_ENABLE && request != PERF_EVENT_IOC_DISABLE)
        return (int)with_errno(-ENOTTY);
    event_enable(descriptor, request == PERF_EVENT_IOC_ENABLE);
    return 0;
}

#ifdef __x86_64__

/* rdpmc faults in a process that has mapped no real event. */
static void emulate_rdpmc(int signal_number, siginfo_t *information, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP]; // NOLINT(*-int-to-ptr)
    uint64_t value;

    (void)information;
    if (code[0] != 0x0f || code[1] != 0x33 || !event_exists((int)registers[REG_RCX])) {
        signal(signal_number, SIG_DFL);
        return;
    }
    value = event_rdpmc((int)registers[REG_RCX]);
    registers[REG_RAX] = (greg_t)(value & UINT32_MAX);
    registers[REG_RDX] = (greg_t)(value >> 32);
    registers[REG_RIP] += 2;
    simulated_rdpmc_count++;
}

void *mmap(void *address, size_t length, int protection, int flags, int descriptor, off_t offset)
{
    struct sigaction action = {.sa_sigaction = emulate_rdpmc, .sa_flags = SA_SIGINFO};
    void *page;

    if (!event_exists(descriptor))
        return mmap64(address, length, protection, flags, descriptor, offset);
    page = mmap64(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED)
        event_describe(descriptor, page);
    sigaction(SIGSEGV, &action, NULL);
    return page;
}

#endif
