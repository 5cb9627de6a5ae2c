/* The sink that writes a profile. Only whole calls are committed: by a timer, so that a kill loses
 * little, and by count, so that memory stays small. */
#include "lib/support/stride.h"
#include "plugins/importers/profile/destination.h"
#include "plugins/importers/profile/profile.h"
#include "plugins/importers/profile/stacks.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum { COMMIT_PERIOD_NS = 400000000, COMMIT_INSERTS = 20000 };

struct store {
    struct pmux_sink sink;
    const struct pmux_host *host;
    struct destination destination;

    pthread_t timer;
    pthread_cond_t wake;
    pthread_mutex_t lock; /* guards all that follows */
    bool timer_started, closing;

    struct writer writer;
    struct stacks stacks;
    ARRAY_OF(bool) series_is_real;
    int64_t calls, part;
    bool has_counts, committed_counts;
};

static void commit(struct store *store, bool complete)
{
    if (writer_commit(&store->writer, store->calls, store->closing, complete))
        store->committed_counts = store->has_counts;
}

static void *commit_regularly(void *argument)
{
    struct store *store = argument;

    pthread_mutex_lock(&store->lock);
    while (!store->closing) {
        struct timespec next;

        clock_gettime(CLOCK_MONOTONIC, &next);
        next.tv_nsec += COMMIT_PERIOD_NS;
        next.tv_sec += next.tv_nsec / 1000000000;
        next.tv_nsec %= 1000000000;
        pthread_cond_clockwait(&store->wake, &store->lock, CLOCK_MONOTONIC, &next);
        if (store->writer.pending && !store->closing)
            commit(store, false);
    }
    pthread_mutex_unlock(&store->lock);
    return NULL;
}

static void refuse(struct store *store, const char *what)
{
    if (!store->writer.failure)
        store->writer.failure = fail(&store->writer.error, -EINVAL, "%s: cannot save %s",
                                     store->destination.name, what);
}

/* Returns whether its value is a real number. */
static bool copy_reading(struct store *store, struct pmux_reading *reading,
                         const struct pmux_reading *readings, uint32_t stride, uint32_t index)
{
    stride_copy(reading, sizeof *reading, readings, stride, index);
    if (reading->status == PMUX_MEASURED)
        reading->reason = NULL;
    if (reading->series < store->series_is_real.count)
        return store->series_is_real.items[reading->series];
    refuse(store, "a reading of a series that was never declared");
    return false;
}

static void insert_readings(struct store *store, const struct pmux_reading *readings,
                            uint32_t stride, uint32_t first, uint32_t count)
{
    if (count > PROFILE_ITEM_LIMIT)
        refuse(store, "more than 1,048,576 readings in one row");
    for (uint32_t i = first; i < count && !store->writer.failure; i++) {
        struct pmux_reading reading;
        bool is_real = copy_reading(store, &reading, readings, stride, i);

        writer_insert(&store->writer, TABLE_READINGS, store->calls, i, &reading, is_real);
    }
    store->has_counts = true;
}

static void insert_call(struct store *store, enum table_id id, const void *call, bool value_is_real)
{
    writer_insert(&store->writer, id, store->calls, store->part, call, value_is_real);
}

static struct store *begin_call(const struct pmux_sink *sink)
{
    struct store *store = sink->context;

    pthread_mutex_lock(&store->lock);
    store->calls++;
    return store;
}

static int end_call(struct store *store, int result)
{
    if (store->writer.pending >= COMMIT_INSERTS)
        commit(store, false);
    if (store->writer.failure)
        result = store->writer.failure;
    pthread_mutex_unlock(&store->lock);
    return result;
}

static int save_call(const struct pmux_sink *sink, enum table_id id, const void *arguments)
{
    struct store *store = begin_call(sink);

    if (id == TABLE_PARTS)
        store->part = store->calls;
    insert_call(store, id, arguments, false);
    return end_call(store, 0);
}

/* The caller's struct may be shorter or longer than ours. */
#define ADOPT(ours, theirs)                                                                        \
    memcpy(&(ours), theirs, (theirs)->size < sizeof(ours) ? (theirs)->size : sizeof(ours))

static int save_part(const struct pmux_sink *sink, const char *rank, const char *host)
{
    return save_call(sink, TABLE_PARTS, &(struct plain_call){.first = rank, .second = host});
}

static int save_fact(const struct pmux_sink *sink, const char *key, const char *value)
{
    return save_call(sink, TABLE_FACTS, &(struct plain_call){.first = key, .second = value});
}

static int save_note(const struct pmux_sink *sink, uint32_t level, const char *text)
{
    return save_call(sink, TABLE_NOTES, &(struct plain_call){.first = text, .level = level});
}

static int save_device(const struct pmux_sink *sink, const struct pmux_device *given)
{
    struct pmux_device device = {0};

    ADOPT(device, given);
    return save_call(sink, TABLE_DEVICES, &device);
}

static int save_constant(const struct pmux_sink *sink, const char *device, const char *name,
                         double value)
{
    return save_call(sink, TABLE_CONSTANTS,
                     &(struct plain_call){.first = device, .second = name, .value = value});
}

static int save_definitions(const struct pmux_sink *sink, const char *name, const char *text)
{
    return save_call(sink, TABLE_DEFINITIONS, &(struct plain_call){.first = name, .second = text});
}

static int save_series(const struct pmux_sink *sink, const struct pmux_series *series)
{
    struct store *store = begin_call(sink);
    struct series_call call = {.id = (uint32_t)store->series_is_real.count};

    ADOPT(call.series, series);
    ADOPT(call.counter, series->counter);
    if (!ARRAY_PUSH(store->series_is_real, call.counter.type == PMUX_TYPE_F64))
        writer_fail_memory(&store->writer);
    insert_call(store, TABLE_SERIES, &call, false);
    return end_call(store, (int)call.id);
}

static int save_row(const struct pmux_sink *sink, const struct pmux_row *given)
{
    struct store *store = begin_call(sink);
    struct pmux_row row = {0};

    ADOPT(row, given);
    insert_call(store, TABLE_ROWS, &row, false);
    insert_readings(store, row.readings, row.reading_stride, 0, row.reading_count);
    return end_call(store, 0);
}

static int save_record(const struct pmux_sink *sink, const struct pmux_record *given)
{
    struct store *store = begin_call(sink);
    struct record_call call = {0};
    const struct pmux_record *record = &call.record;
    bool is_real = false;

    ADOPT(call.record, given);
    if (record->frame_count > PROFILE_ITEM_LIMIT)
        refuse(store, "more than 1,048,576 frames in one stack");
    if (store->stacks.entry_count > UINT32_MAX - PROFILE_ITEM_LIMIT)
        refuse(store, "more than 4 billion distinct stacks");
    call.stack = stacks_add(&store->stacks, &store->writer, record);
    if (has_period(record))
        is_real = copy_reading(store, &call.period, record->readings, record->reading_stride, 0);
    insert_call(store, TABLE_RECORDS, &call, is_real);
    insert_readings(store, record->readings, record->reading_stride, has_period(record),
                    record->reading_count);
    return end_call(store, 0);
}

static void start_timer(struct store *store)
{
    sigset_t all, before;
    int code;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    code = pthread_create(&store->timer, NULL, commit_regularly, store);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    store->timer_started = code == 0;
    if (code)
        store->writer.failure = fail(&store->writer.error, -code,
                                     "cannot start the profile's thread: %s", strerror(code));
}

static void stop_timer(struct store *store)
{
    pthread_mutex_lock(&store->lock);
    store->closing = true;
    pthread_cond_signal(&store->wake);
    pthread_mutex_unlock(&store->lock);
    if (store->timer_started)
        pthread_join(store->timer, NULL);
}

int store_open(const struct pmux_host *host, const char *path, const struct pmux_sink **sink,
               struct pmux_error *error)
{
    struct store *store = malloc(sizeof *store);

    if (!store)
        return fail_memory(error);
    *store = (struct store){
        .sink = {sizeof store->sink, store, save_part, save_fact, save_note, save_device,
                 save_constant, save_definitions, save_series, save_row, save_record},
        .host = host,
        .destination.lock = -1,
        .wake = PTHREAD_COND_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    store->writer.failure = destination_open(&store->destination, path, &store->writer.error);
    if (!store->writer.failure)
        writer_open(&store->writer, store->destination.working, store->destination.name);
    if (!store->writer.failure)
        start_timer(store);
    if (store->writer.failure)
        return store_close(&store->sink, 0, error);
    *sink = &store->sink;
    return 0;
}

/* What a failed run counted is kept, under a name that replaces nothing. */
static void settle_unfinished(struct store *store)
{
    struct destination *destination = &store->destination;
    const char *kept = destination->earlier ? destination->working : destination->name;

    if (!store->committed_counts || destination_is_gone(destination))
        destination_discard(destination);
    else if (store->writer.failure)
        fail(&store->writer.error, 0, "%s; what was saved until then is in %s",
             store->writer.error.message, kept);
    else
        host_log(store->host, PMUX_LEVEL_WARNING, "what was counted before the failure is in %s",
                 kept);
}

int store_close(const struct pmux_sink *sink, int complete, struct pmux_error *error)
{
    struct store *store = sink->context;
    int rc;

    stop_timer(store);
    commit(store, complete);
    writer_close(&store->writer);
    if (complete && !store->writer.failure)
        store->writer.failure = destination_publish(&store->destination, &store->writer.error);
    if (!complete || store->writer.failure)
        settle_unfinished(store);
    rc = store->writer.failure;
    if (rc < 0)
        *error = store->writer.error;
    destination_close(&store->destination);
    stacks_free(&store->stacks);
    free(store->series_is_real.items);
    free(store);
    return rc;
}
