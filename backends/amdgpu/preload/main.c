/* Notes when the program's own main begins and ends. rocprofv3's library wraps main, to start
 * before it and to write its files after it. This one is preloaded first, so its wrapper is the
 * inner. */
#include "backends/amdgpu/protocol.h"
#include "lib/support/clock.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pmux/data.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef int main_function(int count, char **arguments, char **environment);
typedef int starter(main_function *program, int count, char **arguments, void *initialize,
                    void *finish, void *finish_loader, void *stack_end);

static main_function *own_main;
static struct main_times times;
static char folder[PATH_MAX - 32]; /* a copy, since programs clear their environment */

/* Without the file, pmux goes by the program's first and last calls. */
static void save_times(void)
{
    int saved = errno, descriptor;
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%d" MAIN_SUFFIX, folder, getpid());
    descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor >= 0) {
        if (write(descriptor, &times, sizeof times) != sizeof times)
            unlink(path);
        close(descriptor);
    }
    errno = saved;
}

static void note_end(void)
{
    if (times.end_ns)
        return;
    times.end_ns = clock_now_ns();
    save_times();
}

/* Exit handlers run last first, so this one comes before the tool's. */
static int timed_main(int count, char **arguments, char **environment)
{
    int status;

    times.begin_ns = clock_now_ns();
    save_times();
    atexit(note_end);
    status = own_main(count, arguments, environment);
    note_end();
    return status;
}

PMUX_EXPORT starter __libc_start_main;
int __libc_start_main(main_function *program, int count, char **arguments, void *initialize,
                      void *finish, void *finish_loader, void *stack_end)
{
    starter *next = (starter *)dlsym(RTLD_NEXT, "__libc_start_main");
    const char *given = secure_getenv(AMDGPU_FOLDER);

    own_main = program;
    if (given && snprintf(folder, sizeof folder, "%s", given) < (int)sizeof folder)
        program = timed_main;
    return next(program, count, arguments, initialize, finish, finish_loader, stack_end);
}
