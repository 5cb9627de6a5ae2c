#include "plugins/importers/profile/destination.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_beside(struct destination *destination, mode_t mode, struct pmux_error *error)
{
    char *name = arena_printf(&destination->memory, "%s.partial-XXXXXX", destination->working);
    int descriptor;

    destination->earlier = destination->working;
    destination->earlier_journal =
        arena_printf(&destination->memory, "%s-journal", destination->earlier);
    if (destination->memory.failed)
        return fail_memory(error);
    descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor < 0)
        return fail_errno(error, "cannot create a file beside %s", destination->name);
    /* On a file system without modes this fails, and nothing is lost. */
    (void)fchmod(descriptor, mode & 0777);
    close(descriptor);
    destination->working = name;
    destination->created = true;
    return 0;
}

/* The lock is on a byte that SQLite does not lock, and ends with the process, however that ends. */
static int lock_file(struct destination *destination, const char *path, struct stat *status,
                     struct pmux_error *error)
{
    struct flock first_byte = {.l_type = F_WRLCK, .l_len = 1};
    struct stat named;

    if (stat(path, status) == 0 && !S_ISREG(status->st_mode))
        return fail(error, -EINVAL, "cannot save to %s: a profile must be a regular file", path);
    destination->lock = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    destination->created = destination->lock >= 0;
    if (!destination->created && errno == EEXIST)
        destination->lock = open(path, O_WRONLY | O_CLOEXEC);
    if (destination->lock < 0)
        return fail_errno(error, "cannot save to %s", path);
    if (fcntl(destination->lock, F_OFD_SETLK, &first_byte) == 0 ||
        (errno != EAGAIN && errno != EACCES)) {
        if (fstat(destination->lock, status) < 0 || stat(path, &named) < 0)
            return fail_errno(error, "cannot save to %s", path);
        if (named.st_dev == status->st_dev && named.st_ino == status->st_ino)
            return 0;
    }
    destination->created = false;
    return fail(error, -EBUSY,
                "cannot save to %s: another run is saving to it; %%p in the name gives each run "
                "a file of its own",
                path);
}

int destination_open(struct destination *destination, const char *path, struct pmux_error *error)
{
    char absolute[PATH_MAX];
    struct stat status;
    int rc = lock_file(destination, path, &status, error);

    if (rc == 0 && status.st_size > 0)
        destination->created = false;
    if (rc == 0 && !realpath(path, absolute))
        rc = fail_errno(error, "cannot save to %s", path);
    if (rc == 0 && (!(destination->name = arena_strdup(&destination->memory, path)) ||
                    !(destination->working = arena_strdup(&destination->memory, absolute))))
        rc = fail_memory(error);
    if (rc == 0)
        return status.st_size > 0 ? open_beside(destination, status.st_mode, error) : 0;
    if (destination->created)
        unlink(path);
    destination->created = false;
    return rc;
}

bool destination_is_gone(const struct destination *destination)
{
    return access(destination->working, F_OK) < 0 && errno == ENOENT;
}

int destination_publish(struct destination *destination, struct pmux_error *error)
{
    int descriptor, rc = 0;

    if (destination_is_gone(destination))
        return fail(error, -ENOENT, "%s: the file was moved or deleted while it was saved",
                    destination->name);
    if (!destination->earlier)
        return 0;
    /* The successor must be on the disk before the earlier file goes. A journal that a killed run
     * left goes too, or SQLite would roll it back into the new file. */
    descriptor = open(destination->working, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || fsync(descriptor) < 0 ||
        (unlink(destination->earlier_journal) < 0 && errno != ENOENT) ||
        rename(destination->working, destination->earlier) < 0)
        rc = fail_errno(error, "cannot replace %s", destination->name);
    if (descriptor >= 0)
        close(descriptor);
    return rc;
}

void destination_discard(struct destination *destination)
{
    if (destination->created)
        unlink(destination->working);
}

void destination_close(struct destination *destination)
{
    if (destination->lock >= 0)
        close(destination->lock);
    arena_free(&destination->memory);
}
