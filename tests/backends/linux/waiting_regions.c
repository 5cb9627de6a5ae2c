/* Regions that each wait for known things. The other end of the socket is a child. */
#include <pmux/pmux.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define REGION(name, times, statement)                                                             \
    for (int round = 0; round < (times); round++) {                                                \
        pmux_begin(name);                                                                          \
        statement;                                                                                 \
        pmux_end(name);                                                                            \
    }

static int ends[2];

static void serve(void)
{
    useconds_t delay;

    close(ends[0]);
    while (read(ends[1], &delay, sizeof delay) > 0 && usleep(delay) == 0 &&
           write(ends[1], "", 1) == 1)
        continue;
}

static void ask(useconds_t delay, int times)
{
    char answer;

    while (times--)
        if (write(ends[0], &delay, sizeof delay) < 0 || read(ends[0], &answer, 1) != 1)
            _exit(1);
}

static void *wait_for_lock(void *lock)
{
    REGION("lock", 1, pthread_mutex_lock(lock));
    return NULL;
}

int main(void)
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
        return 1;
    if (fork() == 0) {
        serve();
        return 0;
    }
    pmux_begin("all");
    pthread_mutex_lock(&lock);
    pthread_create(&thread, NULL, wait_for_lock, &lock);
    REGION("sleep", 3, usleep(40000));
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
    REGION("socket", 3, ask(40000, 1));
    REGION("timeout", 3, poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 40));
    REGION("both", 3, (usleep(60000), ask(20000, 1)));
    REGION("long_and_short", 1, (usleep(100000), ask(200, 400)));
    for (int i = 0; i < 400; i++) {
        REGION("short_sleep", 1, usleep(300));
        REGION("short_socket", 1, ask(300, 1));
    }
    pmux_end("all");
    close(ends[0]);
    return wait(NULL) < 0;
}
