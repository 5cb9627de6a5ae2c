#include "lib/support/descriptor.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Past what select(2) can name, and no further, since each fork copies the table up to here. */
enum { FAR_NUMBER = 1024 };
/* This part of the numbers, the lowest, is always left to the program. */
enum { RESERVE_DIVISOR = 8 };

struct file_identity descriptor_identity(int descriptor)
{
    struct stat status;

    /* Some versions of glibc take a slower way, by an empty path, and regions do this at edges. */
    if (syscall(SYS_fstat, descriptor, &status) < 0)
        return (struct file_identity){0};
    return (struct file_identity){status.st_dev, status.st_ino};
}

struct file_identity path_identity(const char *path)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return (struct file_identity){0};
    return (struct file_identity){status.st_dev, status.st_ino};
}

bool identity_equal(struct file_identity a, struct file_identity b)
{
    return a.device == b.device && a.inode == b.inode;
}

bool descriptor_is(int descriptor, struct file_identity file)
{
    return (file.device || file.inode) && identity_equal(descriptor_identity(descriptor), file);
}

static int copy_from(int descriptor, int lowest, bool (*is_taken)(int))
{
    for (;; lowest++) {
        int copy;

        if (is_taken && is_taken(lowest))
            continue;
        copy = fcntl(descriptor, F_DUPFD_CLOEXEC, lowest);
        if (copy < 0 || !is_taken || !is_taken(copy))
            return copy;
        close(copy);
        lowest = copy;
    }
}

static int copy_past_limit(int descriptor, int lowest, bool (*is_taken)(int), rlim_t hard)
{
    struct rlimit raised = {hard, hard}, before, meanwhile;
    int copy;

    if (prlimit(0, RLIMIT_NOFILE, &raised, &before) < 0)
        return -1;
    copy = copy_from(descriptor, lowest, is_taken);
    /* What another thread has set meanwhile stands. */
    if (prlimit(0, RLIMIT_NOFILE, &before, &meanwhile) == 0 && meanwhile.rlim_cur != hard)
        setrlimit(RLIMIT_NOFILE, &meanwhile);
    return copy;
}

int descriptor_move_aside(int descriptor, bool (*is_taken)(int number))
{
    struct rlimit limit;
    int lowest, reserve, copy;

    if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
        return -1;
    lowest = limit.rlim_max / 2 < FAR_NUMBER ? (int)(limit.rlim_max / 2) : FAR_NUMBER;
    copy = copy_from(descriptor, lowest, is_taken);
    if (copy < 0 && limit.rlim_cur < limit.rlim_max)
        copy = copy_past_limit(descriptor, lowest, is_taken, limit.rlim_max);
    reserve = STDERR_FILENO + 1 + (int)(limit.rlim_cur / RESERVE_DIVISOR);
    if (copy < 0)
        copy = copy_from(descriptor, reserve, is_taken);
    if (copy >= 0)
        close(descriptor);
    return copy;
}
