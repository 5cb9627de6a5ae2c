/* An address is "PID:DESCRIPTOR:INODE". */
#include "lib/support/shared_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SEALS = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL };

static int refuse(int cause)
{
    errno = cause;
    return -cause;
}

static int map(struct shared_memory *memory, int descriptor, size_t size)
{
    int flags = MAP_SHARED | MAP_NORESERVE | (descriptor < 0 ? MAP_ANONYMOUS : 0);
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, descriptor, 0);

    if (start == MAP_FAILED)
        return -errno;
    madvise(start, size, MADV_DONTDUMP);
    *memory = (struct shared_memory){start, size, 0};
    return 0;
}

int shared_memory_make(struct shared_memory *memory, size_t size)
{
    return map(memory, -1, size);
}

/* Where pmux was started without a standard stream, the command must not find this in its place. */
static int create(const struct memory_offer *offer)
{
    int low = memfd_create(offer->name, MFD_ALLOW_SEALING | MFD_CLOEXEC), descriptor;

    if (low < 0 || (low > STDERR_FILENO && !offer->is_inherited))
        return low;
    descriptor = fcntl(low, offer->is_inherited ? F_DUPFD : F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(low);
    return descriptor;
}

int shared_memory_offer(struct shared_memory *memory, const struct memory_offer *offer,
                        const struct pmux_launch *launch)
{
    int descriptor = create(offer), rc;
    struct stat status;
    char address[64];

    if (descriptor < 0)
        return -errno;
    if (ftruncate(descriptor, (off_t)offer->size) < 0 ||
        fcntl(descriptor, F_ADD_SEALS, SEALS) < 0 || fstat(descriptor, &status) < 0 ||
        map(memory, descriptor, offer->size) < 0) {
        rc = errno;
        close(descriptor);
        return refuse(rc);
    }
    memory->descriptor = descriptor;
    snprintf(address, sizeof address, "%d:%d:%llu", getpid(), descriptor,
             (unsigned long long)status.st_ino);
    if (launch->set_variable(launch, offer->variable, address) == 0)
        return 0;
    shared_memory_close(memory);
    return refuse(ENOMEM);
}

pid_t shared_memory_owner(const char *address)
{
    return (pid_t)strtol(address, NULL, 10);
}

/* The number may by now be that of any other file. */
static bool is_offered(const struct stat *status, unsigned long long inode, size_t size_limit)
{
    return S_ISREG(status->st_mode) && status->st_nlink == 0 && status->st_ino == inode &&
           (size_t)status->st_size <= size_limit;
}

static bool is_sealed(int descriptor)
{
    int seals = fcntl(descriptor, F_GET_SEALS);

    return seals >= 0 && (seals & SEALS) == SEALS;
}

/* Launchers such as Python's close inherited descriptors, so /proc serves in either case. */
int shared_memory_join(struct shared_memory *memory, const char *address, size_t size_limit)
{
    char *end, path[64];
    long pid = strtol(address, &end, 10);
    int descriptor = *end == ':' ? (int)strtol(end + 1, &end, 10) : -1, rc;
    unsigned long long inode = *end == ':' ? strtoull(end + 1, &end, 10) : 0;
    struct stat status;

    if (fstat(descriptor, &status) == 0 && is_offered(&status, inode, size_limit) &&
        is_sealed(descriptor))
        return map(memory, descriptor, (size_t)status.st_size);
    snprintf(path, sizeof path, "/proc/%ld/fd/%d", pid, descriptor);
    if (stat(path, &status) < 0 || !is_offered(&status, inode, size_limit) ||
        (descriptor = open(path, O_RDWR | O_CLOEXEC)) < 0)
        return refuse(ECONNREFUSED);
    rc = is_sealed(descriptor) ? map(memory, descriptor, (size_t)status.st_size)
                               : refuse(ECONNREFUSED);
    close(descriptor);
    return rc;
}

void shared_memory_close(struct shared_memory *memory)
{
    if (memory->start)
        munmap(memory->start, memory->size);
    if (memory->descriptor)
        close(memory->descriptor);
    *memory = (struct shared_memory){0};
}
