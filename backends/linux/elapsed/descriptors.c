/* Tells a socket from a pipe from a file, and names it. */
#include "backends/linux/elapsed/site.h"

#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { LINK_LIMIT = 512, PIPE_LIMIT = 1 << 14, EPOLL_TEXT_SIZE = 4096 };

static const struct kind {
    const char *prefix;
    enum wait_reason reason;
    bool is_internal;
} kinds[] = {
    {"socket:", WAIT_SOCKET, false},
    {"pipe:", WAIT_PIPE, false},
    {"anon_inode:[timerfd]", WAIT_SLEEP, false},
    {"anon_inode:[eventfd]", WAIT_LOCK, true},
    {"anon_inode:[signalfd]", WAIT_OTHER, true},
    {"anon_inode:[eventpoll]", WAIT_OTHER, true},
    {"anon_inode:[io_uring]", WAIT_OTHER, true},
    {"anon_inode:[pidfd]", WAIT_CHILD, true},
    {"anon_inode:sync_file", WAIT_ACCELERATOR, false},
    {"/dev/nvidia", WAIT_ACCELERATOR, false},
    {"/dev/kfd", WAIT_ACCELERATOR, false},
    {"/dev/dri/", WAIT_ACCELERATOR, false},
    {"/dev/accel/", WAIT_ACCELERATOR, false},
    {"/dev/dxg", WAIT_ACCELERATOR, false},
};

static void link_path(char path[PROC_PATH_SIZE], int pid, int descriptor)
{
    snprintf(path, PROC_PATH_SIZE, "/proc/%d/fd/%d", pid, descriptor);
}

static bool read_link(const char *path, char target[DETAIL_SIZE])
{
    ssize_t length = readlink(path, target, DETAIL_SIZE - 1);

    target[greater(length, 0)] = '\0';
    return length > 0;
}

/* A link's permissions say which way its descriptor is open. */
static bool find_pipe_end(const struct processes *processes, const char *name, mode_t way)
{
    char path[PROC_PATH_SIZE], target[DETAIL_SIZE];
    id_array descriptors = {0};
    size_t budget = LINK_LIMIT;
    bool is_found = false;
    struct stat link;

    for (size_t i = processes->members.count; i-- > 0 && budget && !is_found;) {
        int pid = processes->members.items[i].pid;

        if (processes->members.items[i].is_outsider)
            continue;
        snprintf(path, sizeof path, "/proc/%d/fd", pid);
        proc_list_ids(path, &descriptors);
        for (size_t j = 0; j < descriptors.count && budget && !is_found; j++, budget--) {
            link_path(path, pid, descriptors.items[j]);
            is_found = read_link(path, target) && strcmp(target, name) == 0 &&
                       lstat(path, &link) == 0 && link.st_mode & way;
        }
    }
    free(descriptors.items);
    return is_found;
}

static bool holds_other_end(struct inspector *inspector, const char *name, bool is_writing)
{
    char key[DETAIL_SIZE + 1];
    bool is_held;
    int index;

    snprintf(key, sizeof key, "%c%s", is_writing ? 'w' : 'r', name);
    if ((index = map_find_text(&inspector->pipes, key)) >= 0)
        return inspector->is_held.items[index];
    is_held = find_pipe_end(inspector->processes, name, is_writing ? S_IRUSR : S_IWUSR);
    if (inspector->is_held.count == PIPE_LIMIT) {
        map_free(&inspector->pipes);
        inspector->pipes = (struct map){0};
        inspector->is_held.count = 0;
    }
    if (ARRAY_RESERVE(inspector->is_held, inspector->is_held.count + 1) &&
        map_add_text(&inspector->pipes, key) >= 0)
        inspector->is_held.items[inspector->is_held.count++] = is_held;
    return is_held;
}

union address {
    struct sockaddr any;
    struct sockaddr_un local;
    struct sockaddr_storage room;
};

static void name_address(const union address *address, socklen_t length, const char *lead,
                         char detail[DETAIL_SIZE])
{
    const char *path = address->local.sun_path;
    char host[INET6_ADDRSTRLEN * 2], port[8];

    if (address->any.sa_family == AF_UNIX && (path[0] || path[1]))
        snprintf(detail, DETAIL_SIZE, "%s%s%.107s", lead, *path ? "" : "@", path + !*path);
    else if (address->any.sa_family != AF_UNIX &&
             getnameinfo(&address->any, length, host, sizeof host, port, sizeof port,
                         NI_NUMERICHOST | NI_NUMERICSERV) == 0)
        snprintf(detail, DETAIL_SIZE, strchr(host, ':') ? "%s[%s]:%s" : "%s%s:%s", lead, host,
                 port);
}

/* A descriptor of the caller's own for the same file, or -1. */
static int copy_descriptor(int pid, int descriptor)
{
    int process = (int)syscall(SYS_pidfd_open, pid, 0), copy;

    if (process < 0)
        return -1;
    copy = (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
    close(process);
    return copy;
}

/* /proc/net has the addresses too, but in tables that take milliseconds to read. */
static void name_socket(int socket, char detail[DETAIL_SIZE])
{
    union address address = {.room = {0}};
    socklen_t length = sizeof address;

    if (getpeername(socket, &address.any, &length) == 0)
        name_address(&address, length, "", detail);
    else if (getsockname(socket, &address.any, &length) == 0)
        name_address(&address, length, "local ", detail);
}

/* Whether the program made the other end too, as runtimes do in place of a pipe to a child. A
 * socket that listens has no peer, but gives its own credentials. */
static bool has_peer_within(const struct processes *processes, int socket)
{
    union address address;
    struct ucred peer;
    socklen_t length = sizeof address, size = sizeof peer;
    const struct process *process;

    return getpeername(socket, &address.any, &length) == 0 &&
           getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (process = processes_find(processes, peer.pid)) && !process->is_outsider;
}

static bool is_listening(int pid, int descriptor)
{
    int copy = copy_descriptor(pid, descriptor), listens = 0;

    if (copy < 0)
        return false;
    getsockopt(copy, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens});
    close(copy);
    return listens;
}

static bool is_local_socket(const char *path)
{
    char protocol[32] = "";

    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    return strncmp(protocol, "UNIX", 4) == 0 || strcmp(protocol, "NETLINK") == 0;
}

static void inspect_socket(const struct inspector *inspector, int pid, int descriptor,
                           bool is_local, struct blocker *blocker)
{
    int copy = is_local || inspector->wants_details ? copy_descriptor(pid, descriptor) : -1;

    if (copy < 0)
        return;
    blocker->is_internal = is_local && has_peer_within(inspector->processes, copy);
    if (inspector->wants_details)
        name_socket(copy, blocker->detail);
    close(copy);
}

/* A remote file system must not be asked, since it may be what hangs. */
static enum wait_reason reason_of_file(const char *path)
{
    struct statx file;

    if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE, &file) < 0)
        return WAIT_OTHER;
    if (S_ISFIFO(file.stx_mode))
        return WAIT_PIPE;
    return S_ISCHR(file.stx_mode) ? WAIT_OTHER : WAIT_DISK;
}

struct blocker blocker_of_descriptor(struct inspector *inspector, struct task task, int descriptor,
                                     bool is_writing)
{
    struct blocker blocker = {.reason = WAIT_OTHER};
    const struct kind *kind = kinds;
    char path[PROC_PATH_SIZE];

    link_path(path, task.tid, descriptor);
    if (!read_link(path, blocker.detail))
        return blocker;
    while (kind < kinds + COUNT_OF(kinds) &&
           strncmp(blocker.detail, kind->prefix, strlen(kind->prefix)) != 0)
        kind++;
    if (kind == kinds + COUNT_OF(kinds)) {
        if (blocker.detail[0] == '/')
            blocker.reason = reason_of_file(path);
    } else if (kind->reason == WAIT_PIPE) {
        blocker.reason = WAIT_PIPE;
        blocker.is_internal = holds_other_end(inspector, blocker.detail, is_writing);
    } else {
        blocker.reason = kind->reason;
        blocker.is_internal = kind->is_internal;
    }
    /* An event loop wakes itself through a pair of local sockets, or the like. */
    blocker.is_sleep_if_due = blocker.is_internal || blocker.reason == WAIT_OTHER ||
                              (blocker.reason == WAIT_SOCKET && is_local_socket(path));
    if (blocker.reason == WAIT_SOCKET)
        inspect_socket(inspector, task.pid, descriptor, blocker.is_sleep_if_due, &blocker);
    return blocker;
}

struct blocker blocker_of_empty_set(void)
{
    return (struct blocker){.reason = WAIT_OTHER, .is_internal = true, .is_sleep_if_due = true};
}

/* How likely it is that a member is what its set was waited on for. */
enum promise {
    NONE,
    OF_PROGRAM,
    OF_UNKNOWN,
    OF_LOCAL_SOCKET,
    OF_TIMER,
    OF_LISTENER,
    OF_PIPE,
    OF_PEER
};

static enum promise promise_of(const struct blocker *blocker)
{
    if (blocker->is_internal)
        return blocker->reason == WAIT_OTHER ? NONE : OF_PROGRAM;
    if (blocker->reason == WAIT_OTHER || blocker->reason == WAIT_SLEEP)
        return blocker->reason == WAIT_OTHER ? OF_UNKNOWN : OF_TIMER;
    if (blocker->is_sleep_if_due)
        return blocker->is_listener ? OF_LISTENER : OF_LOCAL_SOCKET;
    return blocker->reason == WAIT_PIPE ? OF_PIPE : OF_PEER;
}

void blocker_offer(struct blocker *best, struct inspector *inspector, struct task task,
                   int descriptor, bool is_writing)
{
    struct blocker member;

    if (promise_of(best) == OF_PEER)
        return;
    member = blocker_of_descriptor(inspector, task, descriptor, is_writing);
    /* An event loop's timers run out beside a listener that nobody calls. */
    if (member.reason == WAIT_SOCKET && !member.is_sleep_if_due &&
        is_listening(task.pid, descriptor))
        member.is_listener = member.is_sleep_if_due = true;
    if (promise_of(&member) > promise_of(best))
        *best = member;
}

/* Each member has a line "tfd: 5 events: 19 ...". */
struct blocker blocker_of_epoll(struct inspector *inspector, struct task task, int descriptor)
{
    struct blocker best = blocker_of_empty_set();
    char name[32], text[EPOLL_TEXT_SIZE], *at = text;

    snprintf(name, sizeof name, "fdinfo/%d", descriptor);
    if (proc_read_file(task, name, text, sizeof text) < 0)
        return best;
    for (int i = 0; i < POLLED_LIMIT && (at = strstr(at, "\ntfd:")); i++) {
        int member = (int)strtol(at + strlen("\ntfd:"), &at, 10);

        if (!(at = strchr(at, ':')))
            break;
        blocker_offer(&best, inspector, task, member, !(strtoul(at + 1, &at, 16) & EPOLLIN));
    }
    return best;
}
