#include "core/machine.h"

#include "core/paths.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CPU_DIRECTORY "/sys/devices/system/cpu"

static bool under_root(char rooted[PATH_MAX], const char *path)
{
    return snprintf(rooted, PATH_MAX, "%s%s", or_empty(secure_getenv("PMUX_SYSROOT")), path) <
           PATH_MAX;
}

int machine_open_file(const struct pmux_host *host, const char *path)
{
    char rooted[PATH_MAX];
    int descriptor;

    (void)host;
    if (!under_root(rooted, path))
        return -ENAMETOOLONG;
    descriptor = open(rooted, O_RDONLY | O_CLOEXEC);
    return descriptor < 0 ? -errno : descriptor;
}

int machine_read_file(const struct pmux_host *host, const char *path, char *buffer, size_t size)
{
    int descriptor = size ? machine_open_file(host, path) : -EINVAL, rc = 0;
    size_t length = 0;

    if (descriptor < 0)
        return descriptor;
    for (ssize_t got = 1; got && rc == 0;) {
        got = read(descriptor, buffer + length, size - length);
        if (got < 0)
            rc = errno == EINTR ? 0 : -errno;
        else if ((length += (size_t)got) == size)
            rc = -EFBIG;
    }
    close(descriptor);
    if (length == size || (length && buffer[length - 1] == '\n'))
        length--;
    buffer[length] = '\0';
    return rc ? rc : (int)length;
}

int machine_list_directory(const struct pmux_host *host, const char *path, pmux_name_visitor *visit,
                           void *context)
{
    char rooted[PATH_MAX];

    (void)host;
    return under_root(rooted, path) ? paths_list(rooted, visit, context) : -ENAMETOOLONG;
}

static bool read_cpus(const struct pmux_host *host, int cpu, const char *name, struct cpulist *list)
{
    char path[128], text[4096];

    snprintf(path, sizeof path, CPU_DIRECTORY "/cpu%d/topology/%s", cpu, name);
    return host->read_file(host, path, text, sizeof text) > 0 && cpulist_parse(list, text);
}

/* How many groups of siblings cover the online CPUs, and the size of the largest. */
static unsigned count_groups(const struct pmux_host *host, const struct cpulist *online,
                             const char *name, unsigned *largest)
{
    struct cpulist left = *online, siblings;
    unsigned groups = 0;

    *largest = 0;
    for (int cpu = -1; (cpu = cpulist_next(&left, cpu)) >= 0; groups++) {
        if (!read_cpus(host, cpu, name, &siblings))
            return *largest = 0;
        if (cpulist_count(&siblings) > *largest)
            *largest = cpulist_count(&siblings);
        for (size_t i = 0; i < CPU_LIMIT / 64; i++)
            left.bits[i] &= ~siblings.bits[i];
    }
    return groups;
}

void machine_read(const struct pmux_host *host, struct machine *machine)
{
    char text[4096];
    unsigned per_socket;
    bool is_listed = host->read_file(host, CPU_DIRECTORY "/online", text, sizeof text) > 0;

    if (!is_listed || !cpulist_parse(&machine->online, text)) {
        machine->has_too_many_cpus = is_listed && !text[strspn(text, "0123456789,-")];
        snprintf(text, sizeof text, "0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
        cpulist_parse(&machine->online, text);
    }
    machine->cores =
        count_groups(host, &machine->online, "thread_siblings_list", &machine->threads_per_core);
    machine->sockets = count_groups(host, &machine->online, "core_siblings_list", &per_socket);
}

static bool read_id(const struct pmux_host *host, uint32_t cpu, const char *name, uint32_t *id)
{
    char path[128], text[32];
    uint64_t value;

    snprintf(path, sizeof path, CPU_DIRECTORY "/cpu%u/topology/%s", cpu, name);
    if (host->read_file(host, path, text, sizeof text) <= 0 || !number_parse_u64(text, &value))
        return false;
    *id = (uint32_t)value;
    return true;
}

void machine_locate(const struct pmux_host *host, struct pmux_row *row)
{
    if (read_id(host, row->cpu, "physical_package_id", &row->socket))
        row->flags |= PMUX_ROW_SOCKET;
    if (read_id(host, row->cpu, "core_id", &row->core))
        row->flags |= PMUX_ROW_CORE;
}
