#include "pmu.h"

#include "lib/perf_event/registers.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST = 8, WIDTH = 48, SLOTS_INDEX = (1 << 30) + 4, SHARES_INDEX = (1 << 29) + 1 };

#define MASK ((UINT64_C(1) << WIDTH) - 1)

struct event {
    int descriptor;
    uint64_t config, total;
    uint64_t raw; /* in its register */
    struct perf_event_mmap_page *page;
};

struct sim sim;
static struct event events[MOST];
static int event_count, clock_descriptor = -1;
static enum sim_place place;
static bool is_enabled;
static uint64_t now_ns, enabled_ns, running_ns, resident_ns;
static uint64_t slots, parts[4]; /* since the kernel last reset them */

static bool is_share(const struct event *event)
{
    return event->config >= SIM_FIRST_SHARE;
}

static bool is_counting(void)
{
    return is_enabled && place == SIM_COUNTING;
}

/* As the kernel does whenever it schedules the group. A counter starts just short of wrapping, and
 * each time in another register. */
static void publish(void)
{
    static uint32_t turn;

    turn++;
    for (int i = 0; i < event_count; i++) {
        struct event *event = &events[i];
        struct perf_event_mmap_page *page = event->page;

        event->raw = -UINT64_C(1000) & MASK;
        if (!page)
            continue;
        page->lock += 2;
        page->index = !is_counting()               ? 0
                      : event->config == SIM_SLOTS ? SLOTS_INDEX
                      : is_share(event)            ? SHARES_INDEX
                                                   : (i + turn) % MOST + 1;
        page->offset = (int64_t)event->total + (page->index ? 1000 : 0);
        page->time_enabled = enabled_ns;
        page->time_running = running_ns;
        page->cap_user_rdpmc = page->cap_user_time = !sim.forbids_user_reads;
        page->pmc_width = WIDTH;
        page->time_shift = 10;
        page->time_mult = 256;
        page->time_offset = -now_ns;
    }
}

void sim_run(uint64_t ns)
{
    now_ns += ns;
    enabled_ns += is_enabled ? ns : 0;
    resident_ns += is_enabled && place != SIM_ELSEWHERE ? ns : 0;
    if (!is_counting())
        return;
    running_ns += ns;
    slots += ns * SIM_SLOTS_PER_NS;
    for (int i = 0; i < 4; i++)
        parts[i] += ns * SIM_SLOTS_PER_NS * sim.shares[i] / 255;
    for (struct event *event = events; event < events + event_count; event++) {
        uint64_t gain = event->config == SIM_SLOTS ? ns * SIM_SLOTS_PER_NS
                        : is_share(event)
                            ? ns * SIM_SLOTS_PER_NS * sim.shares[event->config >> 8 & 3] / 255
                            : ns * event->config;

        event->total += gain;
        event->raw = (event->raw + gain) & MASK;
    }
}

void sim_move(enum sim_place to)
{
    place = to;
    publish();
}

static void interrupt(void)
{
    if (sim.interrupt_in && --sim.interrupt_in == 0)
        sim_move(sim.interrupt_to);
}

static uint64_t register_value(uint32_t index)
{
    uint64_t packed = 0;

    if (place == SIM_ELSEWHERE || sim.forbids_user_reads)
        cr_assert_fail("the thread died reading register %#x", index);
    if (index == SLOTS_INDEX)
        return slots;
    for (int i = 0; i < 4 && slots; i++)
        packed |= (parts[i] * 255 + slots / 2) / slots << 8 * i;
    for (int i = 0; i < event_count; i++)
        if (events[i].page->index == index)
            return index == SHARES_INDEX ? packed : events[i].raw;
    return 0xbad;
}

bool register_read(uint32_t index, uint64_t *value)
{
    if (!index)
        return false;
    interrupt();
    *value = register_value(index);
    return true;
}

bool register_read_guarded(uint32_t index, const volatile uint32_t *lock, uint32_t sequence,
                           uint64_t *value)
{
    interrupt();
    if (!index || *lock != sequence)
        return false;
    *value = register_value(index);
    return true;
}

uint64_t register_clock(void)
{
    return now_ns * 4;
}

bool registers_can_guard(void)
{
    return true;
}

ssize_t __real_read(int descriptor, void *buffer, size_t size);
int __real_munmap(void *at, size_t size);
void *__real_mmap(void *at, size_t size, int access, int flags, int descriptor, off_t offset);

long __wrap_syscall(long number, ...)
{
    const struct perf_event_attr *attr;
    int descriptor = open("/dev/null", O_RDONLY);
    va_list arguments;

    cr_assert_eq(number, SYS_perf_event_open);
    va_start(arguments, number);
    attr = va_arg(arguments, struct perf_event_attr *);
    va_end(arguments);
    if (attr->type == PERF_TYPE_SOFTWARE)
        return clock_descriptor = descriptor;
    cr_assert(attr->config < SIM_FIRST_SHARE || events[0].config == SIM_SLOTS, "slots must lead");
    events[event_count++] = (struct event){.descriptor = descriptor, .config = attr->config};
    return descriptor;
}

int __wrap_ioctl(int descriptor, unsigned long request, ...)
{
    if (descriptor == events[0].descriptor) {
        is_enabled = request == PERF_EVENT_IOC_ENABLE;
        publish();
    }
    return 0;
}

void *__wrap_mmap(void *at, size_t size, int access, int flags, int descriptor, off_t offset)
{
    for (int i = 0; i < event_count; i++) {
        if (events[i].descriptor == descriptor) {
            events[i].page =
                __real_mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            publish();
            return events[i].page;
        }
    }
    return __real_mmap(at, size, access, flags, descriptor, offset);
}

int __wrap_munmap(void *at, size_t size)
{
    for (int i = 0; i < event_count; i++)
        if (events[i].page == at)
            events[i].page = NULL;
    return __real_munmap(at, size);
}

ssize_t __wrap_read(int descriptor, void *buffer, size_t size)
{
    uint64_t *word = buffer;

    if (descriptor == clock_descriptor) {
        word[0] = 0;
        word[1] = resident_ns;
        return 2 * sizeof *word;
    }
    if (!event_count || descriptor != events[0].descriptor)
        return __real_read(descriptor, buffer, size);
    sim.system_calls++;
    *word++ = (uint64_t)event_count;
    *word++ = enabled_ns;
    *word++ = running_ns;
    for (int i = 0; i < event_count; i++)
        *word++ = events[i].total;
    if (is_counting())
        slots = parts[0] = parts[1] = parts[2] = parts[3] = 0;
    return (char *)word - (char *)buffer;
}

ssize_t __wrap___read_chk(int descriptor, void *buffer, size_t size, size_t room)
{
    (void)room;
    return __wrap_read(descriptor, buffer, size);
}

int __wrap_sched_getcpu(void)
{
    return place == SIM_ELSEWHERE;
}
