/* Finds rocprofv3, and asks it what it can do. Each release of ROCm has other options and other
 * counters, and a pass fails on one that it lacks. */
#include "backends/amdgpu/amdgpu.h"

#include "lib/channel/inject.h"
#include "lib/support/buffer.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000, ANSWER_LIMIT = 64 << 20 };

/* Stands for the architecture where the list does not say whose counters follow. */
#define ANY_GPU "*"
#define AGENT_LABEL "gpu-agent"

static bool has_tool(char path[PATH_MAX], const char *folder, size_t length, const char *below)
{
    return *folder == '/' &&
           snprintf(path, PATH_MAX, "%.*s%s/rocprofv3", (int)length, folder, below) < PATH_MAX &&
           access(path, X_OK) == 0;
}

bool find_tool(char path[PATH_MAX])
{
    const char *rocm = secure_getenv("ROCM_PATH");

    for (const char *at = secure_getenv("PATH"); at && *at; at += *at == ':') {
        size_t length = strcspn(at, ":");

        if (has_tool(path, at, length, ""))
            return true;
        at += length;
    }
    return (rocm && has_tool(path, rocm, strlen(rocm), "/bin")) ||
           has_tool(path, "/opt/rocm", strlen("/opt/rocm"), "/bin");
}

#define PRELOAD "ROCPROF_PRELOAD"

int tool_preload(const struct pmux_host *host, const struct pmux_launch *launch, const char *helper)
{
    const char *others = or_empty(launch->get_variable(launch, PRELOAD));
    struct buffer list = {0};
    struct pmux_error ignored;
    char library[PATH_MAX];
    bool is_set;

    if (helper_path(host, helper, library, &ignored) < 0 || strpbrk(library, ": "))
        return -ENOENT;
    buffer_printf(&list, "%s%s%s", others, others[0] ? ":" : "", library);
    is_set = !list.failed && launch->set_variable(launch, PRELOAD, buffer_text(&list)) == 0;
    buffer_free(&list);
    return is_set ? 0 : -ENOMEM;
}

/* ---- Asking ---- */

static int spawn(const char *tool, const char *option, int output, pid_t *child)
{
    char *const words[] = {(char *)tool, (char *)option, NULL};
    posix_spawn_file_actions_t actions;
    int rc = posix_spawn_file_actions_init(&actions);

    if (rc)
        return -rc;
    if (!(rc = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO)) &&
        !(rc =
              posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)) &&
        !(rc = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0)))
        rc = posix_spawn(child, tool, &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return -rc;
}

/* Whether the answer came to its end. */
static bool read_answer(int descriptor, struct buffer *answer)
{
    char block[16384];
    ssize_t length = 1;

    while (length > 0 && answer->length < ANSWER_LIMIT &&
           TEMP_FAILURE_RETRY(poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, PATIENCE_MS)) > 0)
        if ((length = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof block))) > 0)
            buffer_add(answer, block, (size_t)length);
    return length == 0;
}

/* What the tool prints for this option. It is empty if the tool does not start. */
static void ask(const char *tool, const char *option, struct buffer *answer)
{
    int ends[2], rc;
    pid_t child;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return;
    rc = spawn(tool, option, ends[1], &child);
    close(ends[1]);
    if (rc == 0 && !read_answer(ends[0], answer))
        kill(child, SIGKILL);
    close(ends[0]);
    if (rc == 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

/* Only from ROCm 7.0 on does it have --version, so its help must tell its age. The format rocpd
 * came with the release whose extra counters pmux can write. */
int tool_ask_options(struct tool *tool)
{
    struct buffer answer = {0};
    const char *help;
    int rc;

    ask(tool->path, "--help", &answer);
    help = buffer_text(&answer);
    tool->answers = strstr(help, "--kernel-trace");
    tool->lacks_counting = tool->answers && !strstr(help, "--pmc");
    tool->lacks_extra_counters =
        tool->answers && !(strstr(help, "--extra-counters") && strstr(help, "rocpd"));
    tool->traces_host = strstr(help, "--hip-runtime-trace") && strstr(help, "--marker-trace");
    tool->traces_allocations = strstr(help, "--memory-allocation-trace");
    rc = answer.failed ? -ENOMEM : 0;
    buffer_free(&answer);
    return rc;
}

/* ---- Its counters ---- */

static const char *key_of(char key[2 * NAME_LIMIT], const char *architecture, const char *counter)
{
    snprintf(key, 2 * NAME_LIMIT, "%.64s %.256s", architecture, counter);
    return key;
}

static const char *architecture_of_node(const struct amdgpu *self, uint64_t node)
{
    FOR_EACH (gpu, self->gpus)
        if ((*gpu)->node == node)
            return (*gpu)->device.id;
    return ANY_GPU;
}

/* ROCm 6.3 writes "gpu-agent2: SQ_WAVES", and 6.4 "gpu-agent:2" before "Name: SQ_WAVES". 7.0 begins
 * each GPU with "GPU:0" and "NAME:gfx942", and writes "counter_name : SQ_WAVES". Later releases
 * change the letter case. */
static int read_list(struct amdgpu *self, char *text)
{
    char architecture[64] = ANY_GPU, label[64], word[64 + NAME_LIMIT], key[2 * NAME_LIMIT];
    int rc = 0;

    for (char *line; rc >= 0 && (line = strsep(&text, "\n"));) {
        if (sscanf(line, " %63[^: \t] : %255s", label, word) != 2)
            continue;

        const char *node =
            strncmp(label, AGENT_LABEL, strlen(AGENT_LABEL)) ? NULL : label + strlen(AGENT_LABEL);
        bool is_name = !strcasecmp(label, "Name");

        if (node)
            snprintf(architecture, sizeof architecture, "%s",
                     architecture_of_node(self, strtoull(*node ? node : word, NULL, 10)));
        if (!strcmp(label, "GPU"))
            snprintf(architecture, sizeof architecture, ANY_GPU);
        else if (is_name && !strncmp(word, "gfx", strlen("gfx")))
            snprintf(architecture, sizeof architecture, "%.63s", word);
        else if (is_name || (node && *node) || !strcasecmp(label, "Counter_Name"))
            rc = map_add_text(&self->tool.counters, key_of(key, architecture, word));
    }
    return rc;
}

static bool is_listed(const struct tool *tool, const struct gpu *gpu, const char *counter)
{
    char key[2 * NAME_LIMIT];

    return map_find_text(&tool->counters, key_of(key, gpu->device.id, counter)) >= 0 ||
           map_find_text(&tool->counters, key_of(key, ANY_GPU, counter)) >= 0;
}

/* Listing starts the GPU's runtime, so it waits until a counter is wanted. */
const char *tool_lacks(struct amdgpu *self, const struct gpu *gpu, const char *counter)
{
    struct tool *tool = &self->tool;

    if (self->no_dispatches || !tool->answers)
        return self->no_dispatches;
    if (tool->lacks_counting)
        return "this rocprofv3 has no --pmc: " TOOL_FIX;
    if (!tool->has_listed) {
        struct buffer answer = {0};

        tool->has_listed = true;
        ask(tool->path, "-L", &answer);
        buffer_putc(&answer, '\0');
        self->arena.failed |= answer.failed || read_list(self, answer.data) < 0;
        buffer_free(&answer);
    }
    if (is_listed(tool, gpu, counter))
        return NULL;
    if (!is_listed(tool, gpu, "SQ_WAVES"))
        return arena_printf(&self->arena,
                            "`rocprofv3 -L` lists no counters for %s in this release of ROCm",
                            gpu->device.id);
    return arena_printf(&self->arena, "this release of ROCm has no %s for %s", counter,
                        gpu->device.id);
}
