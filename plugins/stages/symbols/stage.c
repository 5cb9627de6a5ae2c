/* Follows each process's mappings, and names the frames of samples as they pass. */
#include "lib/plugin/entry.h"
#include "lib/support/stride.h"
#include "plugins/stages/symbols/module.h"

#include <limits.h>
#include <pmux/plugin.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A sampler marks the kernel's frames with this module. */
static const char KERNEL[] = "[kernel]";
static const char UNKNOWN[] = "[unknown]";

struct mapping {
    uint64_t begin, end, offset;
    size_t module;
};

/* Where mappings overlap, the later one holds. */
struct process {
    ARRAY_OF(struct mapping) mappings;
};

struct stage {
    struct pmux_sink sink;
    const struct pmux_sink *next;
    const struct pmux_host *host;
    pthread_mutex_t lock;
    bool out_of_memory;
    struct map pids;
    ARRAY_OF(struct process) processes;
    struct map files;
    ARRAY_OF(struct module) modules;
    bool kernel_read;
    struct functions kernel;
    ARRAY_OF(struct pmux_frame) frames;
};

/* The result is valid until the next call. */
static struct process *find_process(struct stage *stage, uint32_t pid)
{
    int number = map_add(&stage->pids, &pid, sizeof pid);

    return number >= 0 && ARRAY_EXTEND(stage->processes, (size_t)number + 1)
               ? &stage->processes.items[number]
               : NULL;
}

/* A mapping's `id` is the file's inode, where the sampler knows it. */
static int find_module(struct stage *stage, const struct pmux_record *record)
{
    char key[PATH_MAX + 32];
    int start = snprintf(key, sizeof key, "%llu ", (unsigned long long)record->id), number;
    struct module *module;

    snprintf(key + start, sizeof key - (size_t)start, "%s", record->name ? record->name : UNKNOWN);
    number = map_add_text(&stage->files, key);
    if (number < 0 || !ARRAY_EXTEND(stage->modules, (size_t)number + 1))
        return -ENOMEM;
    module = &stage->modules.items[number];
    module->inode = record->id;
    module->path = stage->files.entries.items[number].key + start;
    module->name = strcmp(module->path, "//anon") == 0 ? "[anonymous]" : basename(module->path);
    return number;
}

static bool add_mapping(struct stage *stage, const struct pmux_record *record)
{
    int module = find_module(stage, record);
    struct process *process = find_process(stage, record->pid);
    struct mapping added = {record->address, record->address + record->bytes, record->offset,
                            (size_t)module};
    size_t kept = 0;

    if (module < 0 || !process)
        return false;
    FOR_EACH (old, process->mappings)
        if (old->begin < added.begin || old->end > added.end)
            process->mappings.items[kept++] = *old;
    process->mappings.count = kept;
    return ARRAY_PUSH(process->mappings, added);
}

static bool copy_mappings(struct stage *stage, uint32_t parent_pid, uint32_t child_pid)
{
    const struct process *found = find_process(stage, parent_pid);
    struct process parent = found ? *found : (struct process){0};
    struct process *child = find_process(stage, child_pid);

    if (!found || !child)
        return false;
    if (parent_pid == child_pid)
        return true;
    child->mappings.count = 0;
    FOR_EACH (mapping, parent.mappings)
        if (!ARRAY_PUSH(child->mappings, *mapping))
            return false;
    return true;
}

static bool drop_mappings(struct stage *stage, uint32_t pid)
{
    struct process *process = find_process(stage, pid);

    if (process)
        process->mappings.count = 0;
    return process != NULL;
}

static bool name_kernel_frame(struct stage *stage, uint64_t address, struct pmux_frame *frame)
{
    if (!stage->kernel_read) {
        stage->kernel_read = true;
        if (!functions_read_kernel(&stage->kernel, stage->host))
            return false;
    }
    return functions_find(&stage->kernel, address, &frame->function);
}

static bool name_user_frame(struct stage *stage, uint32_t pid, uint64_t address, bool with_source,
                            struct pmux_frame *frame)
{
    const struct process *process = find_process(stage, pid);

    for (size_t i = process ? process->mappings.count : 0; i--;) {
        const struct mapping *mapping = &process->mappings.items[i];
        struct module *module = &stage->modules.items[mapping->module];

        if (address < mapping->begin || address >= mapping->end)
            continue;
        if (!module_describe(module, pid, address - mapping->begin + mapping->offset, with_source,
                             frame))
            return false;
        if (module->problem)
            sink_note(stage->next, PMUX_LEVEL_INFO, "%s has no function names: %s", module->path,
                      module->problem);
        module->problem = NULL;
        break;
    }
    return process != NULL;
}

static bool in_kernel(const struct pmux_frame *frame)
{
    return frame->module && strcmp(frame->module, KERNEL) == 0;
}

static bool name_frames(struct stage *stage, const struct pmux_record *record)
{
    if (!ARRAY_RESERVE(stage->frames, record->frame_count))
        return false;
    for (uint32_t i = 0; i < record->frame_count; i++) {
        struct pmux_frame *frame = &stage->frames.items[i];
        bool is_return;

        stride_copy(frame, sizeof *frame, record->frames, record->frame_stride, i);
        if (frame->function)
            continue;
        /* A return address can lie past the end of the function that made the call. */
        is_return = i > 0 && in_kernel(frame) == in_kernel(frame - 1);
        if (in_kernel(frame)
                ? !name_kernel_frame(stage, frame->address - is_return, frame)
                : !name_user_frame(stage, record->pid, frame->address - is_return, i == 0, frame))
            return false;
        frame->function = frame->function ? frame->function : UNKNOWN;
        frame->module = frame->module ? frame->module : UNKNOWN;
    }
    return true;
}

static int pass_sample(struct stage *stage, const struct pmux_record *record, bool *complete)
{
    struct pmux_record named = {0};

    *complete = name_frames(stage, record);
    memcpy(&named, record, record->size < sizeof named ? record->size : sizeof named);
    named.size = sizeof named;
    named.frames = stage->frames.items;
    named.frame_stride = sizeof *named.frames;
    return *complete ? stage->next->record(stage->next, &named) : 0;
}

static int take_record(const struct pmux_sink *sink, const struct pmux_record *record)
{
    struct stage *stage = sink->context;
    bool complete = true;
    int rc = 0;

    pthread_mutex_lock(&stage->lock);
    if (record->kind == PMUX_RECORD_MAPPING)
        complete = add_mapping(stage, record);
    else if (record->kind == PMUX_RECORD_FORK)
        complete = copy_mappings(stage, (uint32_t)record->id, record->pid);
    else if (record->kind == PMUX_RECORD_EXEC)
        complete = drop_mappings(stage, record->pid);
    else if (record->kind == PMUX_RECORD_SAMPLE)
        rc = pass_sample(stage, record, &complete);
    else
        rc = stage->next->record(stage->next, record);
    stage->out_of_memory |= !complete;
    pthread_mutex_unlock(&stage->lock);
    return complete ? rc : -ENOMEM;
}

static const struct pmux_sink *next_of(const struct pmux_sink *sink)
{
    return ((const struct stage *)sink->context)->next;
}

static int pass_part(const struct pmux_sink *sink, const char *rank, const char *host)
{
    return next_of(sink)->part(next_of(sink), rank, host);
}

static int pass_fact(const struct pmux_sink *sink, const char *key, const char *value)
{
    return next_of(sink)->fact(next_of(sink), key, value);
}

static int pass_note(const struct pmux_sink *sink, uint32_t level, const char *text)
{
    return next_of(sink)->note(next_of(sink), level, text);
}

static int pass_device(const struct pmux_sink *sink, const struct pmux_device *device)
{
    return next_of(sink)->device(next_of(sink), device);
}

static int pass_constant(const struct pmux_sink *sink, const char *device, const char *name,
                         double value)
{
    return next_of(sink)->constant(next_of(sink), device, name, value);
}

static int pass_definitions(const struct pmux_sink *sink, const char *name, const char *text)
{
    return next_of(sink)->definitions(next_of(sink), name, text);
}

static int pass_series(const struct pmux_sink *sink, const struct pmux_series *series)
{
    return next_of(sink)->series(next_of(sink), series);
}

static int pass_row(const struct pmux_sink *sink, const struct pmux_row *row)
{
    return next_of(sink)->row(next_of(sink), row);
}

static int open_stage(const struct pmux_host *host, const struct pmux_sink *next,
                      const struct pmux_sink **sink, struct pmux_error *error)
{
    struct stage *stage = calloc(1, sizeof *stage);

    if (!stage)
        return fail_memory(error);
    stage->sink = (struct pmux_sink){
        .size = sizeof stage->sink,
        .context = stage,
        .part = pass_part,
        .fact = pass_fact,
        .note = pass_note,
        .device = pass_device,
        .constant = pass_constant,
        .definitions = pass_definitions,
        .series = pass_series,
        .row = pass_row,
        .record = take_record,
    };
    stage->next = next;
    stage->host = host;
    pthread_mutex_init(&stage->lock, NULL);
    *sink = &stage->sink;
    return 0;
}

static int close_stage(const struct pmux_sink *sink, struct pmux_error *error)
{
    struct stage *stage = sink->context;
    int rc = stage->out_of_memory ? fail_memory(error) : 0;

    FOR_EACH (process, stage->processes)
        free(process->mappings.items);
    FOR_EACH (module, stage->modules)
        module_free(module);
    free(stage->processes.items);
    free(stage->modules.items);
    free(stage->frames.items);
    functions_free(&stage->kernel);
    map_free(&stage->pids);
    map_free(&stage->files);
    pthread_mutex_destroy(&stage->lock);
    free(stage);
    return rc;
}

DEFINE_PLUGIN("symbols", "Functions and source lines of samples",
              EXTENSION(PMUX_EXTENSION_SYMBOLS, struct pmux_symbols_extension, open_stage,
                        close_stage))
