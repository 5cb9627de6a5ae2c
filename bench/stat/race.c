/* bench_race ROUNDS COMMAND... [';' COMMAND...]...
 * Runs the commands in turn, ROUNDS times. Prints a line for each: the medians of its elapsed and
 * CPU milliseconds, and of its peak memory in MB. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ELAPSED, CPU, MEMORY, FIGURES, MOST_COMMANDS = 8, MOST_ROUNDS = 1001 };

static double figures[MOST_COMMANDS][FIGURES][MOST_ROUNDS];

static double now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void run(char **command, int index, long round)
{
    double began = now_ms();
    pid_t child = fork();
    struct rusage usage;
    int status;

    if (child == 0) {
        int null = open("/dev/null", O_WRONLY);

        dup2(null, STDOUT_FILENO);
        dup2(null, STDERR_FILENO);
        execvp(command[0], command);
        _exit(127);
    }
    if (wait4(child, &status, 0, &usage) < 0 || status != 0) {
        fprintf(stderr, "%s failed\n", command[0]);
        exit(1);
    }
    figures[index][ELAPSED][round] = now_ms() - began;
    figures[index][CPU][round] = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
                                 (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
    figures[index][MEMORY][round] = (double)usage.ru_maxrss * 1024 / 1e6;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    char **commands[MOST_COMMANDS] = {argv + 2};
    long rounds = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
    int count = 1;

    if (rounds < 1 || rounds > MOST_ROUNDS)
        return 2;
    for (int i = 2; i < argc - 1 && count < MOST_COMMANDS; i++) {
        if (strcmp(argv[i], ";") == 0) {
            argv[i] = NULL;
            commands[count++] = argv + i + 1;
        }
    }
    for (long round = 0; round < rounds; round++)
        for (int i = 0; i < count; i++)
            run(commands[i], i, round);
    for (int i = 0; i < count; i++) {
        for (int figure = 0; figure < FIGURES; figure++) {
            qsort(figures[i][figure], (size_t)rounds, sizeof(double), compare);
            printf("%.3f%c", figures[i][figure][rounds / 2], figure == MEMORY ? '\n' : ' ');
        }
    }
    return 0;
}
