#include "lib/support/guest.h"

#include "lib/support/descriptor.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE_ENTRIES = 64, PAGE_COUNT = 4096 };
/* One descriptor in so many may be a spare. */
enum { SPARE_DIVISOR = 32 };

enum kind { NOT_KEPT, EVENT, FILE_WITH_INODE };

struct entry {
    _Atomic enum kind kind;
    bool is_spare;
    uint64_t event_id;
    struct file_identity file;
    ssize_t length; /* of the first read */
};

static bool is_guest;
static atomic_uint spare_count;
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
    size_t index = (size_t)descriptor / PAGE_ENTRIES;
    struct entry *page;

    if (index >= PAGE_COUNT)
        return -EMFILE;
    if (!(page = pages[index]) && !(page = calloc(PAGE_ENTRIES, sizeof *page)))
        return -ENOMEM;
    page[descriptor % PAGE_ENTRIES] = *entry;
    pages[index] = page;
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
    struct entry entry = {.kind = EVENT};

    if (!is_guest || descriptor < 0 || !(entry.event_id = guest_event_id(descriptor)))
        return descriptor;
    return keep(descriptor, &entry);
}

int guest_keep_spare_event(int descriptor)
{
    struct rlimit limit;
    struct entry *entry;

    if (descriptor >= 0 &&
        (getrlimit(RLIMIT_NOFILE, &limit) < 0 || spare_count >= limit.rlim_max / SPARE_DIVISOR)) {
        close(descriptor);
        return -EMFILE;
    }
    descriptor = guest_keep_event(descriptor);
    if ((entry = find(descriptor))) {
        entry->is_spare = true;
        spare_count++;
    }
    return descriptor;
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

ssize_t guest_read(int descriptor, void *values, size_t size)
{
    struct entry *entry = find(descriptor);
    ssize_t length;

    if (!entry)
        return read(descriptor, values, size);
    if (is_own(descriptor, entry)) {
        length = syscall(SYS_read, descriptor, values, size);
        if (length > 0 && !entry->length)
            entry->length = length;
        if (length <= 0 || length == entry->length)
            return length;
    }
    errno = EBADF;
    return -1;
}

void guest_close(int descriptor)
{
    struct entry *entry = find(descriptor);

    if (!entry || is_own(descriptor, entry))
        close(descriptor);
    if (entry) {
        spare_count -= entry->is_spare;
        entry->kind = NOT_KEPT;
    }
}
