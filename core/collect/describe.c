/* The facts that say what was measured, where and when. */
#include "core/collect/collector.h"

#include "lib/support/buffer.h"
#include "lib/support/number.h"

#include <string.h>
#include <sys/utsname.h>
#include <time.h>

static int describe(const struct collector *collector, const char *key, const char *value)
{
    return collector->sink->fact(collector->sink, key, value);
}

int describe_number(const struct collector *collector, const char *key, uint64_t number)
{
    char text[NUMBER_SIZE];

    text[number_print_u64(text, number)] = '\0';
    return describe(collector, key, text);
}

static void add_shell_word(struct buffer *line, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,/:@%";
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";

    buffer_printf(line, "%s%s", line->length ? " " : "", quote);
    for (; *word; word++)
        buffer_add(line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_puts(line, quote);
}

static int describe_target(const struct collector *collector)
{
    const struct collect_options *options = collector->options;
    const char *cpus = request_option(&collector->session->request, "cpus");
    struct buffer line = {0};
    int rc;

    if (options->kind == PMUX_TARGET_COMMAND)
        FOR_EACH (word, options->command)
            add_shell_word(&line, *word);
    FOR_EACH (pid, options->pids)
        buffer_printf(&line, "%s%d", line.length ? "," : "process ", *pid);
    if (options->kind == PMUX_TARGET_CGROUP)
        buffer_printf(&line, "cgroup %s", options->cgroup);
    if (options->kind == PMUX_TARGET_CPU)
        buffer_printf(&line, "%s%s", cpus ? "CPUs " : "all CPUs", or_empty(cpus));
    rc = line.failed
             ? fail_memory(collector->error)
             : describe(collector, options->kind == PMUX_TARGET_COMMAND ? "command" : "target",
                        buffer_text(&line));
    buffer_free(&line);
    return rc;
}

/* Where the kernel does not name the CPU, its backend does. */
static int describe_cpu(const struct collector *collector)
{
    const struct pmux_host *host = &collector->session->host;
    char text[512] = "", *name;

    host->read_file(host, "/proc/cpuinfo", text, sizeof text);
    if (!(name = strstr(text, "\nmodel name\t: ")))
        return 0;
    name = strchr(name, ':') + 2;
    return describe(collector, "cpu", strsep(&name, "\n"));
}

int describe_start(const struct collector *collector)
{
    const struct collect_options *options = collector->options;
    struct utsname system = {0};
    char machine[sizeof system], date[32];
    time_t now = time(NULL);
    int rc;

    uname(&system);
    snprintf(machine, sizeof machine, "%s %s %s", system.sysname, system.release, system.machine);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &(struct tm){0}));
    if ((rc = collector->sink->part(collector->sink, options->rank, system.nodename)) < 0 ||
        (rc = describe_target(collector)) < 0 ||
        (rc = describe(collector, "host", system.nodename)) < 0 ||
        (rc = describe(collector, "machine", machine)) < 0 || (rc = describe_cpu(collector)) < 0 ||
        (rc = describe(collector, "date", date)) < 0 ||
        (rc = describe(collector, "version", PMUX_VERSION)) < 0)
        return rc;
    return options->runs > 1 ? describe_number(collector, "runs", options->runs) : 0;
}

int describe_end(const struct collector *collector)
{
    unsigned runs = collector->whole_runs;
    int rc = describe_number(collector, "passes", collector->pass_base);

    if (rc == 0 && collector->options->runs > 1)
        rc = describe_number(collector, "runs", runs);
    if (rc == 0 && runs)
        rc = describe_number(collector, "elapsed_ns", collector->elapsed_ns / runs);
    if (rc == 0 && collector->options->command.count)
        rc = describe_number(collector, "exit_status", (uint64_t)collector->result->status);
    return rc;
}
