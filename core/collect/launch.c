#include "core/collect/launch.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_NOT_RUNNABLE = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNAL_BASE = 128 };

static const char **find_variable(const struct launch *launch, const char *name)
{
    size_t length = strlen(name);

    FOR_EACH (variable, launch->variables)
        if (strncmp(*variable, name, length) == 0 && (*variable)[length] == '=')
            return variable;
    return NULL;
}

static const char *get_variable(const struct pmux_launch *calls, const char *name)
{
    const char **variable = find_variable(calls->context, name);

    return variable ? *variable + strlen(name) + 1 : NULL;
}

static int set_variable(const struct pmux_launch *calls, const char *name, const char *value)
{
    struct launch *launch = calls->context;
    const char **known = find_variable(launch, name);
    const char *variable = arena_printf(&launch->memory, "%s=%s", name, or_empty(value));

    if (variable && known)
        *known = variable;
    return variable && (known || ARRAY_PUSH(launch->variables, variable)) ? 0 : -ENOMEM;
}

static int wrap(const struct pmux_launch *calls, const char *const *words)
{
    struct launch *launch = calls->context;
    struct strings *all = &launch->words;
    size_t count = 0;

    while (words[count])
        count++;
    if (!ARRAY_RESERVE(*all, all->count + count))
        return -ENOMEM;
    memmove(all->items + count, all->items, all->count * sizeof *all->items);
    all->count += count;
    for (size_t i = 0; i < count; i++)
        all->items[i] = arena_strdup(&launch->memory, words[i]);
    return launch->memory.failed ? -ENOMEM : 0;
}

int launch_open(struct launch *launch, const struct strings *command, struct pmux_error *error)
{
    bool complete = true;

    *launch = (struct launch){
        .calls = {sizeof launch->calls, launch, get_variable, set_variable, wrap}, .gate = -1};
    FOR_EACH (word, *command)
        complete &= ARRAY_PUSH(launch->words, *word);
    for (char **variable = environ; command->count && variable && *variable; variable++)
        complete &= ARRAY_PUSH(launch->variables, *variable);
    return complete ? 0 : fail_memory(error);
}

/* A search of PATH can take milliseconds, which are not the command's. Gives the name if no folder
 * has it. */
static const char *find_program(const char *name, char path[PATH_MAX])
{
    const char *folders = strchr(name, '/') ? "" : or_empty(getenv("PATH"));

    for (size_t length; *folders == '/'; folders += length + (folders[length] == ':')) {
        length = strcspn(folders, ":");
        if (length + strlen(name) + 2 > PATH_MAX)
            break;
        stpcpy(stpcpy(mempcpy(path, folders, length), "/"), name);
        if (access(path, F_OK) == 0)
            return path;
    }
    return name;
}

static _Noreturn void be_child(const struct launch *launch, const struct watch *watch, int gate)
{
    char *const *words = (char *const *)launch->words.items;
    char *const *variables = (char *const *)launch->variables.items;
    char path[PATH_MAX], go;
    const char *program = find_program(words[0], path);
    int cause;

    watch_restore_settings(watch);
    if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
        _exit(STATUS_NOT_RUNNABLE);
    watch_restore_mask();
    /* What cannot be run leaves the search to go on, as in a shell. */
    if (program != words[0])
        execve(program, words, variables);
    execvpe(words[0], words, variables);
    cause = errno;
    send(gate, &cause, sizeof cause, MSG_NOSIGNAL);
    _exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE);
}

int launch_fork(struct launch *launch, const struct watch *watch, struct pmux_error *error)
{
    int ends[2], rc = 0;
    pid_t child;

    if (launch->memory.failed || !ARRAY_PUSH(launch->words, NULL) ||
        !ARRAY_PUSH(launch->variables, NULL))
        return fail_memory(error);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(error, "cannot start the command");
    if ((child = fork()) == 0) {
        close(ends[0]);
        be_child(launch, watch, ends[1]);
    }
    if (child < 0)
        rc = fail_errno(error, "cannot start the command");
    else
        launch->child = child;
    launch->gate = ends[0];
    close(ends[1]);
    return rc;
}

int launch_release(struct launch *launch, struct pmux_error *error)
{
    int cause;

    if (send(launch->gate, "", 1, MSG_NOSIGNAL) == 1) {
        if (TEMP_FAILURE_RETRY(recv(launch->gate, &cause, sizeof cause, MSG_WAITALL)) !=
            sizeof cause)
            return 0;
        errno = cause;
    }
    return fail_errno(error, "cannot run %s", launch->words.items[0]);
}

int launch_close(struct launch *launch)
{
    int status = 0;

    if (launch->gate >= 0)
        close(launch->gate);
    if (launch->child)
        TEMP_FAILURE_RETRY(waitpid(launch->child, &status, 0));
    free(launch->words.items);
    free(launch->variables.items);
    arena_free(&launch->memory);
    launch->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return launch->signal ? STATUS_SIGNAL_BASE + launch->signal : WEXITSTATUS(status);
}
