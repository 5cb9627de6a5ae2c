/* Loads a library that has pmux's calls, has a thread mark a region, and unloads the library before
 * that thread ends and before a fork. */
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int marker(const char *name);

static pthread_barrier_t barrier;

static void *mark(void *library)
{
    ((marker *)dlsym(library, "pmux_begin"))("loaded");
    ((marker *)dlsym(library, "pmux_end"))("loaded");
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return NULL;
}

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    pthread_t thread;
    int status;

    pthread_barrier_init(&barrier, NULL, 2);
    if (!library || pthread_create(&thread, NULL, mark, library) != 0)
        return 1;
    pthread_barrier_wait(&barrier);
    dlclose(library);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    if (fork() == 0)
        _exit(0);
    return wait(&status) < 0 || status != 0;
}
