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

int destination_open(struct destination *destination, const char *path, struct pmux_error *error)
{
    char absolute[PATH_MAX];
    struct stat status;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), rc = 0;

    if (descriptor >= 0)
        close(descriptor);
    if ((descriptor < 0 && errno != EEXIST) || stat(path, &status) < 0)
        rc = fail_errno(error, "cannot save to %s", path);
    else if (!S_ISREG(status.st_mode))
        rc = fail(error, -EINVAL, "cannot save to %s: a profile must be a regular file", path);
    else if (!realpath(path, absolute) || faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) < 0)
        rc = fail_errno(error, "cannot save to %s", path);
    else if (!(destination->name = arena_strdup(&destination->memory, path)) ||
             !(destination->working = arena_strdup(&destination->memory, absolute)))
        rc = fail_memory(error);
    else if (descriptor < 0 && status.st_size > 0)
        return open_beside(destination, status.st_mode, error);
    if (rc < 0 && descriptor >= 0)
        unlink(path);
    destination->created = rc == 0 && descriptor >= 0;
    return rc;
}

int destination_publish(struct destination *destination, struct pmux_error *error)
{
    int descriptor, rc = 0;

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
