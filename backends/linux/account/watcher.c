#include "backends/linux/account/family.h"

#include "lib/support/clock.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void *watch(void *context)
{
    struct watcher *watcher = context;
    int64_t rest_ns = WATCHER_FIRST_REST_NS;

    for (;;) {
        struct timespec rest = {rest_ns / SECOND, rest_ns % SECOND};

        if ((ppoll(watcher->waits, watcher->wait_count, &rest, NULL) < 0 && errno != EINTR) ||
            watcher->waits[0].revents)
            return NULL;
        /* A ring hangs up when its thread has ended, with all that it started. */
        if (watcher->is_for_one && watcher->waits[1].revents & POLLHUP)
            return NULL;
        for (size_t i = 1; i < watcher->wait_count; i++)
            if (watcher->waits[i].revents & ~POLLIN)
                watcher->waits[i].fd = -1;
        rest_ns = (int64_t)watcher->tick(watcher->context);
        rest_ns = greater(rest_ns - (int64_t)clock_now_ns(), 0);
    }
}

/* Without a watcher more is missed, and that is reported as such. */
void watcher_start(struct watcher *watcher, const struct switches *switches)
{
    struct pollfd *waits = calloc(switches->rings.count + 1, sizeof *waits);
    sigset_t all, former;

    if (!waits)
        return;
    waits[0] = (struct pollfd){.fd = eventfd(0, EFD_CLOEXEC), .events = POLLIN};
    for (size_t i = 0; i < switches->rings.count; i++)
        waits[i + 1] = (struct pollfd){switches->rings.items[i].mapped.descriptor, POLLIN, 0};
    watcher->waits = waits;
    watcher->wait_count = switches->rings.count + 1;
    watcher->is_for_one = switches->rings.count && !switches->further.count;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    if (waits[0].fd < 0 || pthread_create(&watcher->thread, NULL, watch, watcher) != 0) {
        if (waits[0].fd >= 0)
            close(waits[0].fd);
        free(waits);
        watcher->waits = NULL;
    }
    pthread_sigmask(SIG_SETMASK, &former, NULL);
}

void watcher_stop(struct watcher *watcher, bool is_owner)
{
    if (!watcher->waits)
        return;
    if (is_owner) {
        eventfd_write(watcher->waits[0].fd, 1);
        pthread_join(watcher->thread, NULL);
    }
    close(watcher->waits[0].fd);
    free(watcher->waits);
    watcher->waits = NULL;
}
