/* The accounts of a whole CPU and of a cgroup. */
#include "backends/linux/account/proc.h"
#include "lib/support/buffer.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CPU_LINE_LIMIT = 256, CGROUP_FILE_LIMIT = 1 << 20 };

/* The columns of /proc/stat. */
enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, INTERRUPT, SOFT_INTERRUPT, COLUMN_COUNT };

struct cpu {
    struct account account;
    const struct pmux_host *host;
    int number;
    size_t size;
    char text[]; /* enough of the file to reach this CPU's line */
};

struct cgroup {
    struct account account;
    struct buffer text;
    char folder[];
};

static void sample_cpu(struct account *account, struct figures *figures)
{
    struct cpu *cpu = (struct cpu *)account;
    int rc = cpu->host->read_file(cpu->host, "/proc/stat", cpu->text, cpu->size);
    int64_t column[COLUMN_COUNT], tick_ns = proc_tick_ns(), *value = figures->value;
    char key[24], *at;

    snprintf(key, sizeof key, "\ncpu%d ", cpu->number);
    if ((rc < 0 && rc != -EFBIG) || !(at = strstr(cpu->text, key))) {
        figures_miss(figures, FIGURES_ALL, "/proc/stat does not show this CPU");
        return;
    }
    at += strlen(key);
    for (int i = 0; i < COLUMN_COUNT; i++)
        column[i] = strtoll(at, &at, 10) * tick_ns;
    value[FIGURE_USER_NS] = column[USER] + column[NICE];
    value[FIGURE_SYSTEM_NS] = column[SYSTEM] + column[INTERRUPT] + column[SOFT_INTERRUPT];
    value[FIGURE_CPU_NS] = value[FIGURE_USER_NS] + value[FIGURE_SYSTEM_NS];
    value[FIGURE_IDLE_NS] = column[IDLE] + column[IO_WAIT];
}

static void destroy_cpu(struct account *account)
{
    free(account);
}

struct account *account_of_cpu(const struct pmux_host *host, int number)
{
    size_t size = (size_t)(number + 2) * CPU_LINE_LIMIT;
    struct cpu *cpu = calloc(1, sizeof *cpu + size);

    if (!cpu)
        return NULL;
    *cpu = (struct cpu){{.sample = sample_cpu, .destroy = destroy_cpu}, host, number, size};
    return &cpu->account;
}

/* The text of one of the cgroup's files, or NULL. */
static const char *read_control(struct cgroup *cgroup, const char *name)
{
    struct pmux_error error;
    char path[PATH_MAX];

    cgroup->text.length = 0;
    snprintf(path, sizeof path, "%s/%s", cgroup->folder, name);
    return buffer_read_file(&cgroup->text, path, CGROUP_FILE_LIMIT, &error) < 0
               ? NULL
               : buffer_text(&cgroup->text);
}

static int64_t sum_over_devices(const char *text, const char *key)
{
    int64_t sum = 0;

    while ((text = strstr(text, key)))
        sum += strtoll(text += strlen(key), NULL, 10);
    return sum;
}

static void sample_cgroup(struct account *account, struct figures *figures)
{
    struct cgroup *cgroup = (struct cgroup *)account;
    const char *text = read_control(cgroup, "cpu.stat");

    if (text && strstr(text, "usage_usec ")) {
        figures->value[FIGURE_CPU_NS] = proc_field(text, "usage_usec ") * 1000;
        figures->value[FIGURE_USER_NS] = proc_field(text, "user_usec ") * 1000;
        figures->value[FIGURE_SYSTEM_NS] = proc_field(text, "system_usec ") * 1000;
    } else {
        figures_miss(figures, FIGURES_CPU, "only a folder of cgroup v2 has its CPU times");
    }
    if ((text = read_control(cgroup, "io.stat"))) {
        figures->value[FIGURE_STORAGE_READ_BYTES] = sum_over_devices(text, " rbytes=");
        figures->value[FIGURE_STORAGE_WRITTEN_BYTES] = sum_over_devices(text, " wbytes=");
    } else {
        figures_miss(figures, FIGURES_STORAGE, "the cgroup has no io controller");
    }
}

static void destroy_cgroup(struct account *account)
{
    buffer_free(&((struct cgroup *)account)->text);
    free(account);
}

struct account *account_of_cgroup(const char *folder)
{
    size_t size = strlen(folder) + 1;
    struct cgroup *cgroup = calloc(1, sizeof *cgroup + size);

    if (!cgroup)
        return NULL;
    cgroup->account = (struct account){.sample = sample_cgroup, .destroy = destroy_cgroup};
    memcpy(cgroup->folder, folder, size);
    return &cgroup->account;
}
