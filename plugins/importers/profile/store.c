/* The sink that writes a profile. A transaction is always open, and only whole calls are
 * committed: by a timer, so that a kill loses little, and by count, so that memory stays small. */
#include "lib/support/map.h"
#include "plugins/importers/profile/destination.h"
#include "plugins/importers/profile/profile.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { COMMIT_PERIOD_NS = 400000000, COMMIT_INSERTS = 50000, LOCK_WAIT_MS = 30000 };

extern const char profile_views[];

struct store {
    struct pmux_sink sink;
    const struct pmux_host *host;
    struct destination destination;

    pthread_t timer;
    pthread_cond_t wake;
    pthread_mutex_t lock; /* guards all that follows */
    bool timer_started, closing;

    sqlite3 *database;
    sqlite3_stmt *inserts[TABLE_COUNT], *insert_string, *update_profile;
    struct map strings;
    ARRAY_OF(uint64_t) string_sums;
    ARRAY_OF(bool) series_is_real;
    int64_t calls, part;
    uint64_t checksum;
    size_t pending; /* inserts since the last commit */
    bool has_counts, committed_counts;
    int failure;
    struct pmux_error error;
};

/* Keeps the first failure. Returns whether there has been none. */
static bool check(struct store *store, int code)
{
    if (code != SQLITE_OK && code != SQLITE_DONE && !store->failure)
        store->failure = fail_sqlite(&store->error, store->database, code, store->destination.name);
    return !store->failure;
}

static bool run_statement(struct store *store, sqlite3_stmt *statement)
{
    bool succeeded = check(store, sqlite3_step(statement));

    sqlite3_reset(statement);
    store->pending++;
    return succeeded;
}

static bool run_sql(struct store *store, const char *sql)
{
    return check(store, sqlite3_exec(store->database, sql, NULL, NULL, NULL));
}

/* A reader of the growing file holds commits up. That must not stall the measuring, so only the
 * last commit waits for it. */
static void commit(struct store *store, bool complete)
{
    int code;

    if (store->failure)
        return;
    sqlite3_bind_int(store->update_profile, 1, complete);
    sqlite3_bind_int64(store->update_profile, 2, store->calls);
    sqlite3_bind_int64(store->update_profile, 3, (int64_t)store->checksum);
    if (!run_statement(store, store->update_profile))
        return;
    code = sqlite3_exec(store->database, "COMMIT", NULL, NULL, NULL);
    store->pending = code == SQLITE_BUSY;
    if ((code == SQLITE_BUSY && !store->closing) || !check(store, code))
        return;
    store->committed_counts = store->has_counts;
    run_sql(store, "BEGIN");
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
        if (store->pending && !store->closing)
            commit(store, false);
    }
    pthread_mutex_unlock(&store->lock);
    return NULL;
}

static uint64_t add_string(struct store *store, const char *text)
{
    int index;

    if (!text)
        return 0;
    index = map_add_text(&store->strings, text);
    if (index >= 0 && (size_t)index >= store->string_sums.count) {
        if (!ARRAY_PUSH(store->string_sums, checksum_text(text)))
            return check(store, SQLITE_NOMEM);
        sqlite3_bind_int(store->insert_string, 1, index + 1);
        if (check(store, sqlite3_bind_text(store->insert_string, 2, text, -1, SQLITE_STATIC)))
            run_statement(store, store->insert_string);
    }
    if (!check(store, index < 0 ? SQLITE_NOMEM : SQLITE_OK))
        return 0;
    store->checksum = checksum_add(store->checksum, store->string_sums.items[index]);
    return (uint64_t)index + 1;
}

static uint64_t field_bits(struct store *store, const struct field *field, const void *item)
{
    const void *member = (const char *)item + field->offset;
    uint64_t bits;

    if (field->type == FIELD_U32)
        return *(const uint32_t *)member;
    if (field->type == FIELD_TEXT)
        return add_string(store, *(const char *const *)member);
    memcpy(&bits, member, sizeof bits);
    return bits;
}

static void insert(struct store *store, enum table_id id, int64_t second_key, const void *item,
                   bool value_is_real)
{
    const struct table *table = &profile_tables[id];
    sqlite3_stmt *statement = store->inserts[id];

    sqlite3_bind_int64(statement, 1, store->calls);
    sqlite3_bind_int64(statement, 2, second_key);
    for (size_t i = 0; i < table->field_count && !store->failure; i++) {
        const struct field *field = &table->fields[i];
        int place = (int)i + KEY_COUNT + 1;
        uint64_t bits = field_bits(store, field, item);
        double real;

        memcpy(&real, &bits, sizeof real);
        store->checksum = checksum_add(store->checksum, bits);
        /* SQLite has no NaN, so that is kept as its bits. */
        if ((field->type == FIELD_F64 || (field->type == FIELD_VALUE && value_is_real)) &&
            !isnan(real))
            sqlite3_bind_double(statement, place, real);
        else
            sqlite3_bind_int64(statement, place, (int64_t)bits);
    }
    if (!store->failure)
        run_statement(store, statement);
}

static void refuse(struct store *store, const char *what)
{
    if (!store->failure)
        store->failure =
            fail(&store->error, -EINVAL, "%s: cannot save %s", store->destination.name, what);
}

static void insert_readings(struct store *store, const struct pmux_reading *readings,
                            uint32_t count, uint32_t stride)
{
    if (count > PROFILE_ITEM_LIMIT)
        refuse(store, "more than 1,048,576 readings in one row");
    for (uint32_t i = 0; i < count && !store->failure; i++) {
        struct pmux_reading reading = *PMUX_AT(const struct pmux_reading, readings, stride, i);

        if (reading.status == PMUX_MEASURED)
            reading.reason = NULL;
        if (reading.series < store->series_is_real.count)
            insert(store, TABLE_READINGS, i, &reading, store->series_is_real.items[reading.series]);
        else
            refuse(store, "a reading of a series that was never declared");
    }
    store->has_counts = true;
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
    if (store->pending >= COMMIT_INSERTS)
        commit(store, false);
    if (store->failure)
        result = store->failure;
    pthread_mutex_unlock(&store->lock);
    return result;
}

static int save_call(const struct pmux_sink *sink, enum table_id id, const void *arguments)
{
    struct store *store = begin_call(sink);

    if (id == TABLE_PARTS)
        store->part = store->calls;
    insert(store, id, store->part, arguments, false);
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
        check(store, SQLITE_NOMEM);
    insert(store, TABLE_SERIES, store->part, &call, false);
    return end_call(store, (int)call.id);
}

static int save_row(const struct pmux_sink *sink, const struct pmux_row *given)
{
    struct store *store = begin_call(sink);
    struct pmux_row row = {0};

    ADOPT(row, given);
    insert(store, TABLE_ROWS, store->part, &row, false);
    insert_readings(store, row.readings, row.reading_count, row.reading_stride);
    return end_call(store, 0);
}

static int save_record(const struct pmux_sink *sink, const struct pmux_record *given)
{
    struct store *store = begin_call(sink);
    struct pmux_record record = {0};

    ADOPT(record, given);
    if (record.frame_count > PROFILE_ITEM_LIMIT)
        refuse(store, "more than 1,048,576 frames in one stack");
    insert(store, TABLE_RECORDS, store->part, &record, false);
    insert_readings(store, record.readings, record.reading_count, record.reading_stride);
    for (uint32_t i = 0; i < record.frame_count && !store->failure; i++)
        insert(store, TABLE_FRAMES, i,
               PMUX_AT(const struct pmux_frame, record.frames, record.frame_stride, i), false);
    return end_call(store, 0);
}

static bool prepare(struct store *store, const char *sql, sqlite3_stmt **statement)
{
    return check(store, sqlite3_prepare_v2(store->database, sql, -1, statement, NULL));
}

/* A rollback journal, unlike a write-ahead log, works on network file systems and leaves one whole
 * file between commits, as long as no page is spilled early. A killed process needs no fsync. */
static bool create_database(struct store *store)
{
    struct buffer sql = {0};

    if (!check(store, sqlite3_open_v2(store->destination.working, &store->database,
                                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)))
        return false;
    sqlite3_limit(store->database, SQLITE_LIMIT_LENGTH, PROFILE_TEXT_LIMIT);
    buffer_puts(&sql, "PRAGMA synchronous = OFF; PRAGMA cache_spill = OFF; BEGIN;");
    schema_add_create(&sql);
    buffer_puts(&sql, profile_views);
    buffer_puts(&sql, "COMMIT; BEGIN");
    if (!sql.failed && run_sql(store, buffer_text(&sql)) &&
        prepare(store, "INSERT INTO strings VALUES(?, ?)", &store->insert_string))
        prepare(store, "UPDATE profile SET complete = ?, calls = ?, checksum = ?",
                &store->update_profile);
    for (enum table_id id = 0; id < TABLE_COUNT && !store->failure; id++) {
        sql.length = 0;
        schema_add_insert(&sql, id);
        if (!sql.failed)
            prepare(store, buffer_text(&sql), &store->inserts[id]);
    }
    check(store, sql.failed ? SQLITE_NOMEM : SQLITE_OK);
    buffer_free(&sql);
    return !store->failure;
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
        store->failure =
            fail(&store->error, -code, "cannot start the profile's thread: %s", strerror(code));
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
        .wake = PTHREAD_COND_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    store->failure = destination_open(&store->destination, path, &store->error);
    if (!store->failure && create_database(store))
        start_timer(store);
    if (store->failure)
        return store_close(&store->sink, 0, error);
    *sink = &store->sink;
    return 0;
}

static void close_database(struct store *store)
{
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        sqlite3_finalize(store->inserts[id]);
    sqlite3_finalize(store->insert_string);
    sqlite3_finalize(store->update_profile);
    /* After a write error, it is the next read that restores the file from its journal. */
    if (store->failure && store->database)
        sqlite3_exec(store->database, "PRAGMA schema_version", NULL, NULL, NULL);
    sqlite3_close(store->database);
}

/* What a failed run counted is kept, under a name that replaces nothing. */
static void settle_unfinished(struct store *store)
{
    struct destination *destination = &store->destination;
    const char *kept = destination->earlier ? destination->working : destination->name;

    if (!store->committed_counts)
        destination_discard(destination);
    else if (store->failure)
        fail(&store->error, 0, "%s; what was saved until then is in %s", store->error.message,
             kept);
    else
        host_log(store->host, PMUX_LEVEL_WARNING, "what was counted before the failure is in %s",
                 kept);
}

int store_close(const struct pmux_sink *sink, int complete, struct pmux_error *error)
{
    struct store *store = sink->context;
    int rc;

    stop_timer(store);
    if (!store->failure)
        sqlite3_busy_timeout(store->database, LOCK_WAIT_MS);
    commit(store, complete);
    close_database(store);
    if (complete && !store->failure)
        store->failure = destination_publish(&store->destination, &store->error);
    if (!complete || store->failure)
        settle_unfinished(store);
    rc = store->failure;
    if (rc < 0)
        *error = store->error;
    arena_free(&store->destination.memory);
    map_free(&store->strings);
    free(store->string_sums.items);
    free(store->series_is_real.items);
    free(store);
    return rc;
}
