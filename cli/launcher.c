/* The rank that an MPI or Slurm launcher gave this process, and file names that differ by it. */
#include "cli/cli.h"

#include "core/paths.h"
#include "lib/support/buffer.h"
#include "lib/support/number.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Slurm's come last, since mpirun inside a job leaves them as they are for all its ranks. */
static const struct {
    const char *rank, *size;
} variables[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
    {"PALS_RANKID", "PMI_SIZE"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

struct launcher launcher_find(void)
{
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *rank = getenv(variables[i].rank);
        uint64_t number, size = 0;

        if (!rank || !number_parse_u64(rank, &number))
            continue;
        number_parse_u64(or_empty(getenv(variables[i].size)), &size);
        return (struct launcher){rank, number > 0 || size > 1};
    }
    return (struct launcher){0};
}

static void add_expanded(struct buffer *name, const char *pattern, size_t length, const char *rank)
{
    struct utsname system = {0};

    for (size_t i = 0; i < length; i++) {
        switch (pattern[i] == '%' && i + 1 < length ? pattern[i + 1] : 0) {
        case 'r':
            buffer_puts(name, rank ? rank : "0");
            break;
        case 'h':
            uname(&system);
            buffer_puts(name, system.nodename);
            break;
        case 'p':
            buffer_printf(name, "%d", getpid());
            break;
        case '%':
            buffer_putc(name, '%');
            break;
        default:
            buffer_putc(name, pattern[i]);
            continue;
        }
        i++;
    }
}

bool launcher_name_file(struct launcher launcher, const char **path, struct arena *memory)
{
    const char *pattern = *path, *ending;
    struct buffer name = {0};

    if (!pattern)
        return true;
    ending = strrchr(basename(pattern), '.');
    ending = ending ? ending : strchr(pattern, 0);
    if (paths_ends_with(pattern, ".pb.gz"))
        ending -= strlen(".pb");
    add_expanded(&name, pattern, (size_t)(ending - pattern), launcher.rank);
    if (launcher.has_peers && !strstr(pattern, "%r") && !strstr(pattern, "%p") &&
        strncmp(pattern, "/dev/", strlen("/dev/")) != 0)
        buffer_printf(&name, ".%s", launcher.rank);
    add_expanded(&name, ending, strlen(ending), launcher.rank);
    *path = name.failed ? NULL : arena_strdup(memory, buffer_text(&name));
    buffer_free(&name);
    return *path;
}
