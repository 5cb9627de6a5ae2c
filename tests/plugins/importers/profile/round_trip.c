/* Records go into the store plugin, and must come out of its importer as they were. */
#include "lib/support/array.h"
#include "tests/support/run.h"

#include <dlfcn.h>
#include <pmux/plugin.h>

enum { WHOLE_SERIES, REAL_SERIES };

static const struct pmux_host host = {.size = sizeof host, .abi_major = PMUX_ABI_MAJOR};
static const struct pmux_plugin *plugin;
static const struct pmux_store_extension *store;
static const struct pmux_sink *saving;
static struct pmux_error error;

/* Makes record number `index`, both to save it and to compare it. */
static struct pmux_record (*make)(size_t index);
static size_t records_seen;
static int series_seen;

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Criterion's own assertions are too slow for a million frames. */
#define REQUIRE(condition)                                                                         \
    if (!(condition))                                                                              \
    cr_assert_fail("record %zu: %s", records_seen, #condition)

static void compare_frames(const struct pmux_frame *got, const struct pmux_frame *wanted)
{
    REQUIRE(got->address == wanted->address && got->flags == wanted->flags);
    REQUIRE(is_same_text(got->function, wanted->function));
    REQUIRE(is_same_text(got->module, wanted->module));
    REQUIRE(is_same_text(got->source, wanted->source) && is_same_text(got->path, wanted->path));
}

static int on_record(const struct pmux_sink *sink, const struct pmux_record *got)
{
    struct pmux_record wanted = make(records_seen);

    (void)sink;
    REQUIRE(got->kind == wanted.kind && got->flags == wanted.flags && got->tid == wanted.tid);
    REQUIRE(got->id == wanted.id && got->weight == wanted.weight && got->end_ns == wanted.end_ns);
    REQUIRE(is_same_text(got->name, wanted.name) && is_same_text(got->detail, wanted.detail));
    REQUIRE(got->frame_count == wanted.frame_count && got->reading_count == wanted.reading_count);
    for (uint32_t i = 0; i < got->frame_count; i++)
        compare_frames(&got->frames[i], &wanted.frames[i]);
    for (uint32_t i = 0; i < got->reading_count; i++) {
        REQUIRE(
            !memcmp(&got->readings[i], &wanted.readings[i], offsetof(struct pmux_reading, reason)));
        REQUIRE(is_same_text(got->readings[i].reason, wanted.readings[i].reason));
    }
    records_seen++;
    return 0;
}

static int on_series(const struct pmux_sink *sink, const struct pmux_series *series)
{
    (void)sink, (void)series;
    return series_seen++;
}

static void open_store(void)
{
    void *library = dlopen(BUILD_DIR "/lib/pmux/importers/profile.so", RTLD_NOW);
    const struct pmux_plugin *(*entry)(const struct pmux_host *);

    cr_assert(library, "%s", dlerror());
    *(void **)&entry = dlsym(library, "pmux_plugin_entry");
    plugin = entry(&host);
    store = plugin->extension(PMUX_EXTENSION_STORE);
    cr_assert_eq(store->open(&host, text("%s/a.pmux", scratch()), &saving, &error), 0);
    for (uint32_t type = PMUX_TYPE_U64; type <= PMUX_TYPE_F64; type++) {
        struct pmux_counter counter = {sizeof counter, type, .name = type ? "real" : "whole"};
        struct pmux_series series = {sizeof series, .counter = &counter};

        cr_assert_eq(saving->series(saving, &series), (int)type);
    }
}

static void replay(size_t count)
{
    const struct pmux_import_extension *importer = plugin->extension(PMUX_EXTENSION_IMPORT);
    struct pmux_sink sink = {sizeof sink, .series = on_series, .record = on_record};

    cr_assert_eq(store->close(saving, 1, &error), 0, "%s", error.message);
    cr_assert_eq(importer->read(&host, text("%s/a.pmux", scratch()), &sink, &error), 0, "%s",
                 error.message);
    cr_assert_eq(records_seen, count);
}

static void save(struct pmux_record record, uint32_t frame_stride)
{
    record.size = sizeof record;
    record.reading_stride = sizeof *record.readings;
    record.frame_stride = frame_stride;
    REQUIRE(saving->record(saving, &record) == 0);
}

static void round_trip(struct pmux_record (*maker)(size_t index), size_t count)
{
    make = maker;
    open_store();
    for (size_t i = 0; i < count; i++)
        save(make(i), sizeof(struct pmux_frame));
    replay(count);
}

static struct pmux_record each_kind(size_t index)
{
    static const struct pmux_frame frames[] = {
        {UINT64_MAX, "inner", "app", "a.c:1", "/src/a.c", .flags = PMUX_FRAME_INLINED},
        {UINT64_MAX, "outer", "app", "a.c:9", .path = "/src/a.c"},
        {0}};
    static const struct pmux_reading readings[] = {
        {{.u64 = UINT64_MAX}, 10, 5, PMUX_ESTIMATED, WHOLE_SERIES, "sampled"},
        {{.f64 = -0.25}, .status = PMUX_MEASURED, .series = REAL_SERIES},
        {.reason = "not counted"}};
    static const struct pmux_record records[] = {
        {.kind = PMUX_RECORD_SAMPLE,
         .flags = PMUX_STACK_WHOLE,
         .frames = frames,
         .frame_count = 3,
         .readings = readings,
         .reading_count = 3},
        {.kind = PMUX_RECORD_SAMPLE,
         .flags = PMUX_STACK_CUT,
         .frames = frames,
         .frame_count = 2,
         .readings = readings + 1,
         .reading_count = 1},
        {.kind = PMUX_RECORD_SAMPLE},
        {.kind = PMUX_RECORD_NAME, .tid = 7, .name = "worker"},
        {.kind = PMUX_RECORD_WAIT,
         .flags = PMUX_WAIT_IDLE,
         .name = "disk",
         .detail = "/data",
         .id = 3,
         .weight = 9,
         .end_ns = 11,
         .frames = frames + 1,
         .frame_count = 2},
        {.kind = PMUX_RECORD_DISPATCH, .readings = readings, .reading_count = 2},
        {.kind = 999, .detail = ""}};

    return records[index % COUNT_OF(records)];
}

Test(profile, gives_back_each_kind_of_record)
{
    round_trip(each_kind, 14);
}

/* A source may use one buffer for every name, and JIT code one address for many functions. */
static struct pmux_record in_one_buffer(size_t index)
{
    static char name[] = "f0", path[] = "p0";
    static struct pmux_frame frame = {0x1000, name, .path = path};

    name[1] = (char)('0' + index % 2);
    path[1] = (char)('0' + index / 2 % 2);
    frame.flags = index / 4 % 2;
    frame.module = index / 8 % 2 ? "" : NULL;
    return (struct pmux_record){.kind = PMUX_RECORD_SAMPLE, .frames = &frame, .frame_count = 1};
}

Test(profile, tells_frames_apart_by_each_member)
{
    round_trip(in_one_buffer, 32);
}

static struct pmux_record ever_new(size_t index)
{
    static struct pmux_frame frames[300];

    for (size_t depth = 0; depth < COUNT_OF(frames); depth++)
        frames[depth] = (struct pmux_frame){.address = depth == 290 ? index % 700 : depth};
    return (struct pmux_record){
        .kind = PMUX_RECORD_SAMPLE, .frames = frames, .frame_count = COUNT_OF(frames)};
}

Test(profile, keeps_more_stacks_than_it_remembers)
{
    round_trip(ever_new, 720);
}

static struct pmux_record without_paths(size_t index)
{
    static const struct pmux_frame frames[] = {{.address = 1, .function = "inner"},
                                               {.address = 2, .function = "outer"}};

    (void)index;
    return (struct pmux_record){.kind = PMUX_RECORD_SAMPLE, .frames = frames, .frame_count = 2};
}

Test(profile, takes_the_frames_of_the_first_release)
{
    static const struct {
        uint64_t address;
        const char *function, *module, *source;
    } frames[] = {{.address = 1, .function = "inner"}, {.address = 2, .function = "outer"}};
    struct pmux_record record = without_paths(0);

    make = without_paths;
    open_store();
    record.frames = (const void *)frames;
    save(record, sizeof *frames);
    replay(1);
}
