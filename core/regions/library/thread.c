#include "core/regions/library/thread.h"

#include "core/regions/library/literal.h"
#include "core/regions/library/precedence.h"
#include "core/regions/library/ticks.h"

#include "lib/support/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Past this many, a new thread takes over the rows of one that has ended, so that a program that
 * keeps starting threads needs no more memory. */
enum { SEPARATE_THREADS = 4096 };

LIST_HEAD(thread_list, thread);
static struct thread_list running, spare, inherited;
static bool *fork_mark;
static size_t threads_opened;

struct child_key {
    const struct node *parent;
    const char *handle;
};

/* An arena writes to what it gives, so no page of it can fault inside a region. */
static struct snapshot *make_snapshot(struct thread *thread)
{
    return arena_alloc(&thread->memory, 1,
                       sizeof(struct snapshot) + thread->count * sizeof(struct pmux_reading));
}

static void free_thread(struct thread *thread)
{
    lanes_close(thread);
    map_free(&thread->names);
    map_free(&thread->children);
    free(thread->handles.items);
    free(thread->nodes.items);
    arena_free(&thread->memory);
    free(thread);
}

static bool claim_machine(uint32_t tid)
{
    uint32_t nobody = 0;

    if (process.groups.count == process.thread_group_count)
        return false;
    if (atomic_compare_exchange_strong(&process.store.header->machine_reader, &nobody, tid))
        return true;
    process_note(PMUX_LEVEL_INFO, "counters of a whole socket or device are given only to the "
                                  "regions of the first thread that began one");
    return false;
}

static bool open_counters(struct thread *thread)
{
    size_t group_count = thread->reads_machine ? process.groups.count : process.thread_group_count;

    precedence_take(thread, group_count);
    if (!lanes_open(thread, group_count))
        return false;
    if (thread->paused_at)
        return true;
    for (size_t i = 0; i < thread->count; i++)
        thread->has_special |= process.columns.items[i]->type != PMUX_TYPE_U64 ||
                               process.columns.items[i]->kind != PMUX_KIND_CUMULATIVE;
    if (!thread->now)
        thread->now = make_snapshot(thread);
    thread->paused_at = make_snapshot(thread);
    thread->reasons = ARENA_NEW(&thread->memory, struct known_reason, thread->count + 1);
    return !thread->memory.failed;
}

/* Kernels before 4.14 do not wipe it, and then only the C library's fork is noticed. */
static bool make_fork_mark(void)
{
    bool *mark =
        mmap(NULL, sizeof *mark, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (mark == MAP_FAILED)
        return false;
    madvise(mark, sizeof *mark, MADV_WIPEONFORK);
    *mark = true;
    fork_mark = mark;
    return true;
}

int thread_open(struct thread **out, struct pmux_error *error)
{
    struct thread *thread = LIST_FIRST(&spare);

    if (!fork_mark && !make_fork_mark())
        return fail_memory(error);
    if (thread) {
        LIST_REMOVE(thread, link);
        process_note(PMUX_LEVEL_INFO, "after the first 4096 threads of a process, one that starts "
                                      "shares the rows of one that has ended");
    } else if ((thread = calloc(1, sizeof *thread))) {
        thread->pid = (uint32_t)getpid();
        thread->tid = (uint32_t)gettid();
        thread->is_shared = ++threads_opened > SEPARATE_THREADS;
        thread->reads_machine = !thread->is_shared && claim_machine(thread->tid);
    } else {
        return fail_memory(error);
    }
    thread->current = &thread->root;
    thread->is_of_this_process = fork_mark;
    thread->errno_address = &errno;
    thread->wants_spans = process.wants_spans;
    thread->pauses = 0;
    thread->refused = 0;
    LIST_INSERT_HEAD(&running, thread, link);
    if (!open_counters(thread)) {
        thread->is_shared = false;
        thread_close(thread);
        return fail_memory(error);
    }
    process_keep_session_notes();
    *out = thread;
    return 0;
}

void thread_close(struct thread *thread)
{
    LIST_REMOVE(thread, link);
    if (thread->reads_machine)
        atomic_store(&process.store.header->machine_reader, 0);
    lanes_close(thread);
    if (thread->is_shared)
        LIST_INSERT_HEAD(&spare, thread, link);
    else
        free_thread(thread);
}

/* Another thread may have been in the middle of a region, but changes nothing else without the
 * lock. They are not freed, since the one that forked may still look at its own. */
void threads_forget(void)
{
    struct thread *thread;

    while ((thread = LIST_FIRST(&running)) || (thread = LIST_FIRST(&spare))) {
        LIST_REMOVE(thread, link);
        lanes_close(thread);
        LIST_INSERT_HEAD(&inherited, thread, link);
    }
    threads_opened = 0;
    fork_mark = NULL;
}

bool threads_are_inherited(void)
{
    return fork_mark && !*fork_mark;
}

bool threads_have_counted(void)
{
    return threads_opened > 0;
}

struct node *thread_find_by_handle(const struct thread *thread, const char *handle)
{
    struct child_key key = {thread->current, handle};
    int number = map_find(&thread->children, &key, sizeof key);

    return number < 0 ? NULL : thread->nodes.items[number];
}

struct node *thread_find_by_name(const struct thread *thread, const char *name)
{
    int number = map_find_text(&thread->names, name);

    return number < 0 ? NULL : thread_find_by_handle(thread, thread->handles.items[number]);
}

static size_t tally_size(const struct thread *thread)
{
    return sizeof(struct tally_block) + thread->count * sizeof(struct sum) +
           sizeof(struct tally_span);
}

static struct node *make_node(struct thread *thread, const char *name, struct tally_block *tally)
{
    struct node *node = ARENA_NEW(&thread->memory, struct node, 1);
    struct snapshot *start = make_snapshot(thread);

    if (!node || !start || !tally)
        return NULL;
    *node = (struct node){.name = name,
                          .literal = name,
                          .parent = thread->current,
                          .tally = tally,
                          .start = start,
                          .depth = thread->current->depth + 1};
    for (size_t i = 0; i < thread->count; i++)
        RELAXED_STORE(tally->sums[i].status, PMUX_MEASURED);
    return node;
}

struct node *thread_scratch_node(struct thread *thread)
{
    if (!thread->scratch)
        thread->scratch =
            make_node(thread, "scratch", arena_alloc(&thread->memory, 1, tally_size(thread)));
    return thread->scratch;
}

static store_ref store_path(struct node *node)
{
    struct buffer path = {0};
    store_ref ref;

    if (node->parent->path)
        buffer_printf(&path, "%s/", node->parent->path);
    for (const char *at = node->name; *at; at++) {
        if (*at == '/' || *at == '\\')
            buffer_putc(&path, '\\');
        buffer_putc(&path, *at);
    }
    ref = path.failed ? 0 : process_store_text(buffer_text(&path), &node->path);
    buffer_free(&path);
    return ref;
}

static bool index_node(struct thread *thread, struct node *node)
{
    struct child_key key = {node->parent, node->name};
    int number;

    if (!ARRAY_RESERVE(thread->handles, thread->handles.count + 1) ||
        !ARRAY_RESERVE(thread->nodes, thread->nodes.count + 1) ||
        (number = map_add_text(&thread->names, node->name)) < 0)
        return false;
    thread->handles.items[number] = node->name;
    thread->handles.count = thread->names.entries.count;
    return map_add(&thread->children, &key, sizeof key) >= 0 && ARRAY_PUSH(thread->nodes, node);
}

int thread_add_node(struct thread *thread, const char *name, struct node **out,
                    struct pmux_error *error)
{
    const char *handle;
    struct tally_block *tally;
    struct node *node;

    if (thread->current->depth == DEPTH_LIMIT)
        return fail(error, -E2BIG,
                    "regions nest at most %d deep; deeper ones count toward the one around them",
                    DEPTH_LIMIT);
    if (thread->nodes.count == PATH_LIMIT)
        return fail(error, -E2BIG,
                    "a thread has at most %d paths of regions; further ones count toward the one "
                    "around them",
                    PATH_LIMIT);
    if (!(tally = store_reserve(&process.store, tally_size(thread))))
        return fail(error, -ENOSPC, "the memory for regions is full");
    if (!(handle = map_intern(&process.names, name)) ||
        !(node = make_node(thread, handle, tally)) || !(tally->path = store_path(node)) ||
        !index_node(thread, node))
        return fail_memory(error);
    if (literal_is_lasting(name))
        node->literal = name;
    node->name_ref = thread->wants_spans ? process_store_text(handle, NULL) : 0;
    tally->layout = process.layout;
    tally->pid = thread->pid;
    tally->tid = thread->tid;
    tally->count = (uint32_t)thread->count;
    RELAXED_STORE(((struct tally_span *)(tally->sums + tally->count))->first_ticks, ticks_now());
    store_publish(&process.store, &tally->block, BLOCK_TALLY);
    *out = node;
    return 0;
}
