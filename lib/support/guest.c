#include "lib/support/guest.h"

#include "lib/support/clock.h"
#include "lib/support/descriptor.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE_ENTRIES = 64, PAGE_COUNT = 4096, CACHE_LINE = 64 };
/* The first reads are all checked, to learn how long that takes, and so is one in so many later. */
enum { FIRST_CHECKED_READS = 4, CHECK_PERIOD = 256 };

enum kind { NOT_KEPT, EVENT, FILE_WITH_INODE };

struct entry {
    _Alignas(CACHE_LINE) _Atomic enum kind kind;
    uint64_t event_id;
    struct file_identity file;
    uint64_t reads;
    uint64_t last_read;      /* when it began, in ticks */
    uint64_t quickest_check; /* with its read, in ticks */
    ssize_t length;          /* of the first read */
};

static bool is_guest;
static struct entry *_Atomic pages[PAGE_COUNT];

void guest_enter(const struct pmux_open_request *request)
{
    is_guest |= request->target_kind == PMUX_TARGET_THREAD;
}

/* NULL unless the descriptor is kept. */
static struct entry *find(int descriptor)
{
    unsigned number = (unsigned)descriptor;
    struct entry *page;

    if (!is_guest || number / PAGE_ENTRIES >= PAGE_COUNT)
        return NULL;
    page = pages[number / PAGE_ENTRIES];
    return page && page[number % PAGE_ENTRIES].kind ? &page[number % PAGE_ENTRIES] : NULL;
}

bool guest_keeps(int descriptor)
{
    return find(descriptor) != NULL;
}

static int add(int descriptor, const struct entry *entry)
{
    size_t index = (size_t)descriptor / PAGE_ENTRIES, size = PAGE_ENTRIES * sizeof *entry;

    if (index >= PAGE_COUNT)
        return -EMFILE;
    if (!pages[index]) {
        struct entry *page = aligned_alloc(CACHE_LINE, size);

        if (!page)
            return -ENOMEM;
        pages[index] = memset(page, 0, size);
    }
    pages[index][descriptor % PAGE_ENTRIES] = *entry;
    return 0;
}

/* A number that the program has closed stays taken until its owner here gives it up. */
static int keep(int descriptor, const struct entry *entry)
{
    int moved = descriptor_move_aside(descriptor, guest_keeps);
    int rc = moved < 0 ? -EMFILE : add(moved, entry);

    if (rc < 0)
        close(moved < 0 ? descriptor : moved);
    return rc < 0 ? rc : moved;
}

/* All perf events share one inode, but no other kind of file knows this request. */
uint64_t guest_event_id(int descriptor)
{
    uint64_t id = 0;

    return ioctl(descriptor, PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
}

int guest_keep_event(int descriptor)
{
    struct entry entry = {.kind = EVENT, .quickest_check = UINT64_MAX};

    if (!is_guest || descriptor < 0 || !(entry.event_id = guest_event_id(descriptor)))
        return descriptor;
    return keep(descriptor, &entry);
}

int guest_keep_file(int descriptor)
{
    struct entry entry = {.kind = FILE_WITH_INODE};

    if (!is_guest || descriptor < 0)
        return descriptor;
    entry.file = descriptor_identity(descriptor);
    return keep(descriptor, &entry);
}

static bool is_own(int descriptor, const struct entry *entry)
{
    if (entry->kind == EVENT)
        return guest_event_id(descriptor) == entry->event_id;
    return descriptor_is(descriptor, entry->file);
}

int guest_checked(int descriptor)
{
    const struct entry *entry = find(descriptor);

    return !entry || is_own(descriptor, entry) ? descriptor : -EBADF;
}

/* In any unit, since they are only compared with each other. */
static inline uint64_t ticks(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return clock_now_ns();
#endif
}

/* Inline where it can be, since the first returns after a system call are mispredicted. */
static inline ssize_t read_directly(int descriptor, void *values, size_t size)
{
#ifdef __x86_64__
    long result = SYS_read;

    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"((long)descriptor), "S"(values), "d"(size)
                     : "rcx", "r11", "memory");
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
#else
    return syscall(SYS_read, descriptor, values, size);
#endif
}

static ssize_t lose(struct entry *entry)
{
    entry->reads = 0;
    errno = EBADF;
    return -1;
}

static __attribute__((noinline)) ssize_t check_and_read(int descriptor, struct entry *entry,
                                                        void *values, size_t size)
{
    uint64_t begun = ticks(), spent;
    ssize_t length;

    if (!is_own(descriptor, entry))
        return lose(entry);
    entry->last_read = ticks();
    length = read_directly(descriptor, values, size);
    spent = ticks() - begun;
    if (length > 0 && spent < entry->quickest_check)
        entry->quickest_check = spent;
    if (length > 0 && !entry->length)
        entry->length = length;
    return length;
}

/* Putting another file in an event's place takes longer than checking it. So a read needs no check
 * of its own if less than a read and a check have passed since the last one began. */
ssize_t guest_read(int descriptor, void *values, size_t size)
{
    struct entry *entry = find(descriptor);
    ssize_t length;
    uint64_t now;

    if (!entry)
        return read(descriptor, values, size);
    now = ticks();
    if (++entry->reads > FIRST_CHECKED_READS && entry->reads % CHECK_PERIOD &&
        now - entry->last_read < entry->quickest_check) {
        entry->last_read = now;
        length = read_directly(descriptor, values, size);
    } else {
        length = check_and_read(descriptor, entry, values, size);
    }
    if (length <= 0)
        entry->reads = 0;
    return length > 0 && length != entry->length ? lose(entry) : length;
}

void guest_close(int descriptor)
{
    struct entry *entry = find(descriptor);

    if (!entry || is_own(descriptor, entry))
        close(descriptor);
    if (entry)
        entry->kind = NOT_KEPT;
}
