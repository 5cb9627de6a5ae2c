/* The kernel section of an HSA trace from the Radeon Compute Profiler or CodeXL. */
#include "lib/amd_capture/capture.h"
#include "lib/formats/ledger.h"
#include "lib/plugin/entry.h"
#include "lib/support/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#define KERNEL_SECTION "hsa Kernel Timestamp Output"

enum word { NAME, HANDLE, BEGIN, END, AGENT_NAME, AGENT_HANDLE, QUEUE, WORD_COUNT };

struct trace {
    struct capture capture;
    struct lines lines;
    struct map agents, agent_names;
    ARRAY_OF(int) names; /* by agent */
    struct ledger unread;
    bool in_header;
    bool has_queues; /* from version 3.2 of the file */
    bool in_section, counted, found;
    uint64_t promised, seen, dispatches;
};

static int probe(const char *path)
{
    char head[4096];

    input_head(path, head, sizeof head);
    return strcasestr(head, "TraceFileVersion") || strcasestr(head, KERNEL_SECTION) ? 90 : 0;
}

static void unescape(char *name)
{
    static const struct pmux_pair escapes[] = {{"&nbsp;", " "}, {"&comma;", ","}};
    char *out = name;

    while (*name) {
        size_t i = *name == '&' ? 0 : COUNT_OF(escapes);

        while (i < COUNT_OF(escapes) && strncmp(name, escapes[i].key, strlen(escapes[i].key)) != 0)
            i++;
        *out++ = *(i < COUNT_OF(escapes) ? escapes[i].value : name);
        name += i < COUNT_OF(escapes) ? strlen(escapes[i].key) : 1;
    }
    *out = '\0';
}

static int find_agent(struct trace *trace, char *const *words, struct pmux_error *error)
{
    uint64_t handle;
    int node = map_add_text(&trace->agents, words[AGENT_HANDLE]);
    int name = map_add_text(&trace->agent_names, words[AGENT_NAME]);

    if (node < 0 || name < 0 ||
        ((size_t)node == trace->names.count && !ARRAY_PUSH(trace->names, name)))
        return fail_memory(error);
    if (!number_parse_u64(words[AGENT_HANDLE], &handle) &&
        words[AGENT_HANDLE][strspn(words[AGENT_HANDLE], "0123456789abcdefABCDEF{}")])
        return lines_fail(&trace->lines, error, "\"%.80s\" is not an agent's handle",
                          words[AGENT_HANDLE]);
    if (trace->names.items[node] != name)
        return lines_fail(&trace->lines, error, "agent %.40s had another name above",
                          words[AGENT_HANDLE]);
    unescape(words[AGENT_NAME]);
    return capture_agent(&trace->capture, (uint64_t)node, words[AGENT_NAME], NULL, error);
}

/* A barrier's line leaves the kernel's four columns blank, so a packet's type or number stands
 * where a dispatch has the name of its agent. */
static bool is_other_packet(const char *line, char *const *words, size_t count)
{
    return words[0] != line && count > AGENT_NAME &&
           (isdigit((unsigned char)*words[AGENT_NAME]) || strchr(words[AGENT_NAME], '{') ||
            !strncmp(words[AGENT_NAME], "HSA_PACKET", strlen("HSA_PACKET")));
}

static int read_packet(struct trace *trace, struct pmux_error *error)
{
    char *line = trace->lines.text, *words[WORD_COUNT], *rest;
    struct dispatch dispatch = {0};
    size_t count = 0;

    while (count < WORD_COUNT && (words[count] = strtok_r(count ? NULL : line, " \t", &rest)))
        count++;
    trace->seen++;
    if (is_other_packet(line, words, count))
        return 0;
    if (count < QUEUE)
        return lines_fail(&trace->lines, error, "%zu fields, but a dispatch has at least %d", count,
                          QUEUE);
    for (enum word word = BEGIN; word <= END; word++)
        if (!number_parse_u64(words[word], word == BEGIN ? &dispatch.begin_ns : &dispatch.end_ns))
            return lines_fail(&trace->lines, error, "\"%.80s\" is not a timestamp", words[word]);
    if (trace->has_queues && count > QUEUE && !number_parse_u64(words[QUEUE], &dispatch.queue))
        return lines_fail(&trace->lines, error, "\"%.80s\" is not a queue", words[QUEUE]);

    int agent = find_agent(trace, words, error);
    if (agent < 0)
        return agent;
    dispatch.agent = (uint32_t)agent;
    dispatch.id = trace->dispatches++;
    unescape(words[NAME]);
    return capture_add(&trace->capture, &dispatch, words[NAME], false, error);
}

static int end_section(struct trace *trace, struct pmux_error *error)
{
    if (trace->in_section && trace->seen != trace->promised)
        return lines_fail(&trace->lines, error,
                          "the kernel section has %" PRIu64 " lines, but its count is %" PRIu64,
                          trace->seen, trace->promised);
    trace->in_section = trace->counted = false;
    trace->seen = trace->promised = 0;
    return 0;
}

static int read_header(struct trace *trace, char *line)
{
    char *equals = strchr(line, '=');

    if (!equals)
        return ledger_add(&trace->unread, &trace->lines);
    *equals = '\0';

    const char *key = trim(line), *value = trim(equals + 1);
    if (name_equal(key, "TraceFileVersion"))
        trace->has_queues = strverscmp(value, "3.2") >= 0;
    return name_equal(key, "Application") && *value
               ? trace->capture.sink->fact(trace->capture.sink, "command", value)
               : 0;
}

static int read_line(struct trace *trace, struct pmux_error *error)
{
    char *line = trace->lines.text;

    unwrap_cell(line, trace->lines.length);
    if (!line[strspn(line, " \t")])
        return 0;
    if (strstr(line, "=====")) {
        int rc = end_section(trace, error);

        trace->in_header = false;
        trace->found |= trace->in_section = strcasestr(line, KERNEL_SECTION) != NULL;
        return rc < 0 || trace->in_section ? rc : ledger_add(&trace->unread, &trace->lines);
    }
    if (!trace->in_section)
        return trace->in_header ? read_header(trace, line) : 0;
    if (trace->counted)
        return read_packet(trace, error);
    trace->counted = true;
    return number_parse_u64(trim(line), &trace->promised)
               ? 0
               : lines_fail(&trace->lines, error, "expected the number of dispatches");
}

static int read_capture(const struct pmux_host *host, const char *path,
                        const struct pmux_sink *sink, struct pmux_error *error)
{
    struct trace trace = {.in_header = true};
    int rc = capture_open(&trace.capture, host, sink, "RCP trace");

    if (rc >= 0)
        rc = lines_open(&trace.lines, path, error);
    while (rc >= 0 && (rc = lines_next(&trace.lines, error)) > 0)
        rc = read_line(&trace, error);
    if (rc >= 0)
        rc = trace.found
                 ? end_section(&trace, error)
                 : fail(error, -EINVAL, "%s: there is no section \"" KERNEL_SECTION "\"", path);
    if (rc >= 0 && (rc = ledger_report(&trace.unread, sink, PMUX_LEVEL_INFO,
                                       "skipped a line, or a section without kernels")) == -ENOMEM)
        fail_memory(error);
    lines_close(&trace.lines);
    map_free(&trace.agents);
    map_free(&trace.agent_names);
    free(trace.names.items);
    return capture_close(&trace.capture, rc, path, error);
}

DEFINE_IMPORTER("atp", "HSA traces of the Radeon Compute Profiler and CodeXL", probe, read_capture)
