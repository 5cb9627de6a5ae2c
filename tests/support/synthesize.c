/* Writes profiles with known contents, through the store plugin's public interface. */
#include <dlfcn.h>
#include <math.h>
#include <pmux/plugin.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))

enum { READING_LIMIT = 512, START_NS = 1000000000 };

static const char usage[] =
    "usage: synthesize runs FILE SEED RUNS COUNTERS FACTOR   counter_0 is FACTOR times as large\n"
    "       synthesize ranks FOLDER COUNT                    FOLDER/rank.N.pmux\n"
    "       synthesize accelerator FILE DISPATCHES\n"
    "       synthesize samples FILE COUNT                    1,000 stacks, 24 frames deep\n"
    "       synthesize sprawl FILE COUNT                     stacks that seldom repeat, and waits\n"
    "       synthesize program FILE SOURCE NAME              a few functions, one called NAME\n"
    "       synthesize kernels FILE COUNT                    C++ kernels, crowded on the roofline\n"
    "       synthesize names FILE NAME...                    NAME wherever a profile has text\n";

static const struct pmux_store_extension *store;
static const struct pmux_sink *sink;
static struct pmux_error error;

static int check(int rc)
{
    if (rc < 0) {
        /* The store tells the cause of a failed call when it is closed. */
        if (!*error.message && sink)
            store->close(sink, 0, &error);
        fprintf(stderr, "synthesize: %s\n", *error.message ? error.message : strerror(-rc));
        exit(1);
    }
    return rc;
}

static void log_line(const struct pmux_host *host, uint32_t level, const char *text)
{
    (void)host, (void)level;
    fprintf(stderr, "%s\n", text);
}

static const struct pmux_host host = {sizeof host, PMUX_ABI_MAJOR, .log = log_line};

static void load_store(void)
{
    void *library = dlopen(PROFILE_PLUGIN, RTLD_NOW);
    const struct pmux_plugin *(*entry)(const struct pmux_host *);

    if (!library) {
        snprintf(error.message, sizeof error.message, "%s", dlerror());
        check(-1);
    }
    *(void **)&entry = dlsym(library, "pmux_plugin_entry");
    store = entry(&host)->extension(PMUX_EXTENSION_STORE);
}

static void add_counter(const char *device, const char *name, const char *unit, uint32_t scope)
{
    struct pmux_counter counter = {sizeof counter, .scope = scope, .name = name, .unit = unit};
    struct pmux_series series = {sizeof series, .device = device, .counter = &counter};

    check(sink->series(sink, &series));
}

/* The values of series `first` and those after it. */
static const struct pmux_reading *readings(uint32_t first, const uint64_t *values, uint32_t count)
{
    static struct pmux_reading result[READING_LIMIT];

    for (uint32_t i = 0; i < count; i++)
        result[i] = (struct pmux_reading){
            .value.u64 = values[i], .status = PMUX_MEASURED, .series = first + i};
    return result;
}

static void add_row(struct pmux_row row, const uint64_t *values, uint32_t count)
{
    row.size = sizeof row;
    row.readings = readings(0, values, count);
    row.reading_count = count;
    row.reading_stride = sizeof *row.readings;
    check(sink->row(sink, &row));
}

static void add_record(struct pmux_record record)
{
    record.size = sizeof record;
    record.pid = record.tid = 100;
    record.reading_stride = sizeof *record.readings;
    record.frame_stride = sizeof *record.frames;
    check(sink->record(sink, &record));
}

static void add_gpu(const char *name)
{
    struct pmux_device device = {sizeof device, PMUX_DEVICE_GPU, .name = name, .id = "model"};

    check(sink->device(sink, &device));
}

static double normal(void)
{
    return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

/* Each counter is a million, with 1% of noise. */
static void write_runs(long seed, uint32_t runs, uint32_t counters, double factor)
{
    uint64_t values[READING_LIMIT];
    char name[32];

    srand48(seed * 2654435761);
    for (uint32_t c = 0; c < counters; c++) {
        snprintf(name, sizeof name, "counter_%u", c);
        add_counter("", name, NULL, PMUX_SCOPE_THREAD);
    }
    for (uint32_t run = 0; run < runs; run++) {
        for (uint32_t c = 0; c < counters; c++)
            values[c] = (uint64_t)(1e6 * (c ? 1 : factor) * (1 + normal() / 100));
        add_row((struct pmux_row){.run = run, .duration_ns = 1000000}, values, counters);
    }
}

/* Rank r does 100 (r + 1) of work in 100 (r + 1)^2 of effort, half of it in the region `solve`. */
static void write_rank(uint64_t rank)
{
    uint64_t work = 100 * (rank + 1), effort = work * (rank + 1);
    char name[32];

    snprintf(name, sizeof name, "%llu", (unsigned long long)rank);
    check(sink->part(sink, name, "node"));
    add_counter("", "work", NULL, PMUX_SCOPE_THREAD);
    add_counter("", "effort", NULL, PMUX_SCOPE_THREAD);
    add_counter("", "calls", NULL, PMUX_SCOPE_THREAD);
    add_counter("", "total_ns", "ns", PMUX_SCOPE_THREAD);
    add_row((struct pmux_row){.duration_ns = 1000000}, (uint64_t[]){work, effort}, 2);
    add_row((struct pmux_row){.duration_ns = 500000, .region = "solve"},
            (uint64_t[]){work / 2, effort / 2, 1, 500000}, 4);
}

enum { STEP_NS = 100000, STEPS_PER_INTERVAL = 20 };

/* Dispatch n takes step n, after a copy if n is a multiple of 10. The kernels take turns. */
static void add_step(uint64_t step)
{
    static const struct {
        const char *name;
        uint64_t ns, flops, bytes;
    } kernels[] = {{"multiply", 60000, 480000000, 6000000},
                   {"stream", 30000, 6000000, 24000000},
                   {"gather", 10000, 100000, 1000000}};
    uint64_t begin_ns = START_NS + step * STEP_NS, kind = step % COUNT_OF(kernels);

    if (step % 10 == 0)
        add_record((struct pmux_record){.kind = PMUX_RECORD_COPY,
                                        .name = "host to device",
                                        .device = "gpu0",
                                        .bytes = 1 << 20,
                                        .begin_ns = begin_ns,
                                        .end_ns = begin_ns + 20000});
    add_record((struct pmux_record){
        .kind = PMUX_RECORD_DISPATCH,
        .name = kernels[kind].name,
        .device = "gpu0",
        .region = "step",
        .id = step,
        .grid = 4096,
        .begin_ns = begin_ns + 20000,
        .end_ns = begin_ns + 20000 + kernels[kind].ns + step * 7919 % 10007,
        .readings = readings(4, (uint64_t[]){kernels[kind].flops, kernels[kind].bytes}, 2),
        .reading_count = 2});
}

static void write_accelerator(uint64_t dispatches)
{
    uint64_t interval_ns = (uint64_t)STEP_NS * STEPS_PER_INTERVAL, total_ns = dispatches * STEP_NS;

    check(sink->fact(sink, "command", "./solver"));
    check(sink->fact(sink, "start_ns", "1000000000"));
    add_gpu("gpu0");
    add_counter("", "work", NULL, PMUX_SCOPE_THREAD);
    add_counter("", "effort", NULL, PMUX_SCOPE_THREAD);
    add_counter("", "calls", NULL, PMUX_SCOPE_THREAD);
    add_counter("", "total_ns", "ns", PMUX_SCOPE_THREAD);
    add_counter("gpu0", "operations", NULL, PMUX_SCOPE_DISPATCH);
    add_counter("gpu0", "traffic", "bytes", PMUX_SCOPE_DISPATCH);
    for (uint64_t step = 0; step < dispatches; step++) {
        uint64_t end_ns = (step + 1) * STEP_NS;

        add_step(step);
        if (end_ns % interval_ns)
            continue;
        add_record((struct pmux_record){.kind = PMUX_RECORD_SPAN,
                                        .name = "step",
                                        .begin_ns = START_NS + end_ns - interval_ns,
                                        .end_ns = START_NS + end_ns - 1000});
        add_row((struct pmux_row){.flags = PMUX_ROW_INTERVAL,
                                  .time_ns = end_ns,
                                  .duration_ns = interval_ns},
                (uint64_t[]){100 + step * 37 % 200, 1000}, 2);
    }
    add_row((struct pmux_row){.duration_ns = total_ns, .region = "step"},
            (uint64_t[]){100, 1000, dispatches / STEPS_PER_INTERVAL, total_ns}, 4);
}

/* Sample n has stack 7n modulo 1,000, whose digits name its three innermost functions. */
static void write_samples(uint64_t count)
{
    enum { DEPTH = 24, DIGITS = 3 };
    static char names[DEPTH][10][32];
    static const struct pmux_reading period = {
        .value.u64 = 250000, .status = PMUX_ESTIMATED, .reason = "sampled"};
    struct pmux_frame frames[DEPTH];

    for (unsigned depth = 0; depth < DEPTH; depth++) {
        for (unsigned digit = 0; digit < 10; digit++)
            snprintf(names[depth][digit], sizeof **names, "solver_level_%u_%u", depth, digit);
        frames[depth] = (struct pmux_frame){0x401000 + depth * 0x100, names[depth][0], "solver",
                                            "solver.c:12", .path = "/src/solver/solver.c"};
    }
    add_counter("", "cpu-clock", "ns", PMUX_SCOPE_THREAD);
    for (uint64_t n = 0; n < count; n++) {
        uint64_t now_ns = 86400ull * START_NS + n * period.value.u64, rest = n * 7;

        for (unsigned depth = 0; depth < DIGITS; depth++, rest /= 10) {
            frames[depth].address = 0x401000 + depth * 0x100 + rest % 10;
            frames[depth].function = names[depth][rest % 10];
        }
        add_record((struct pmux_record){.kind = PMUX_RECORD_SAMPLE,
                                        .flags = PMUX_STACK_WHOLE,
                                        .begin_ns = now_ns,
                                        .end_ns = now_ns,
                                        .readings = &period,
                                        .reading_count = 1,
                                        .frames = frames,
                                        .frame_count = DEPTH});
    }
}

static void add_samples(uint32_t series, uint64_t period, unsigned count,
                        const struct pmux_frame *frames, uint32_t depth)
{
    static uint64_t now_ns = START_NS;

    for (; count--; now_ns += 250000)
        add_record((struct pmux_record){.kind = PMUX_RECORD_SAMPLE,
                                        .flags = PMUX_STACK_WHOLE,
                                        .begin_ns = now_ns,
                                        .end_ns = now_ns,
                                        .readings = readings(series, &period, 1),
                                        .reading_count = 1,
                                        .frames = frames,
                                        .frame_count = depth});
}

static void add_wait(struct pmux_record wait, uint64_t length_ns, const struct pmux_frame *frames,
                     uint32_t depth)
{
    wait.kind = PMUX_RECORD_WAIT;
    wait.end_ns = wait.begin_ns + length_ns;
    wait.weight = length_ns;
    wait.frames = frames;
    wait.frame_count = depth;
    add_record(wait);
}

/* Random walks among 50,000 functions with long names. Each tenth ends in the function `hot`. */
static void write_sprawl(uint64_t count)
{
    enum { FUNCTIONS = 50000, DEPTH = 24, WAIT_EVERY = 20 };
    static struct {
        char name[96], source[32], path[48];
    } functions[FUNCTIONS];
    struct pmux_frame frames[DEPTH];

    for (unsigned i = 0; i < FUNCTIONS; i++) {
        sprintf(functions[i].name,
                "engine::planner::Operator<engine::storage::Column<%u>, std::less<void>>::run", i);
        sprintf(functions[i].source, "operator_%u.cc:%u", i / 50, 1 + i % 50 * 20);
        sprintf(functions[i].path, "/src/engine/planner/operator_%u.cc", i / 50);
    }
    add_counter("", "cpu-clock", "ns", PMUX_SCOPE_THREAD);
    for (uint64_t n = 0; n < count; n++) {
        for (unsigned depth = DEPTH, at = 0; depth--;) {
            frames[depth] = (struct pmux_frame){0x401000 + at * 0x100, functions[at].name, "engine",
                                                functions[at].source, .path = functions[at].path};
            at = (at * 31 + 7 + (unsigned)(-log(1 - drand48()) * 0.55) * 977) % FUNCTIONS;
        }
        if (n % 10 == 0)
            frames[0] = (struct pmux_frame){0x400000, "hot", .module = "engine"};
        add_samples(0, 250000, 1, frames, DEPTH);
        if (n % WAIT_EVERY == 1)
            add_wait((struct pmux_record){.name = "disk", .begin_ns = START_NS + n * 250000},
                     1000 + n % 99991, frames, DEPTH);
    }
}

#define STACK(...)                                                                                 \
    (struct pmux_frame[]){__VA_ARGS__}, COUNT_OF(((struct pmux_frame[]){__VA_ARGS__}))
#define AT(name, line, ...)                                                                        \
    {                                                                                              \
        .function = name, .module = "app", .source = "app.c:" #line, .path = source, __VA_ARGS__   \
    }

/* 200 ms on a CPU, 100 page faults, and 400 ms of waiting. */
static void write_program(const char *source, const char *name)
{
    const struct pmux_frame copy = {.function = "copy", .module = "libc.so.6"};
    const struct pmux_frame block = {.function = "block", .module = "libc.so.6"};

    check(sink->fact(sink, "command", "./app"));
    check(sink->fact(sink, "start_ns", "1000000000"));
    check(sink->fact(sink, "elapsed_ns", "600000000"));
    check(sink->fact(sink, "date", "2001-01-01T00:00:00Z"));
    add_counter("", "cpu-clock", "ns", PMUX_SCOPE_THREAD);
    add_counter("", "page-faults", NULL, PMUX_SCOPE_THREAD);
    add_record((struct pmux_record){.kind = PMUX_RECORD_NAME, .name = "runner"});
    add_samples(0, 1000000, 80, STACK(AT("sweep", 10), AT("solve", 20), AT("main", 30)));
    add_samples(0, 1000000, 40,
                STACK(AT("term", 3, .flags = PMUX_FRAME_INLINED), AT("sweep", 11), AT("solve", 20),
                      AT("main", 30)));
    add_samples(0, 1000000, 40, STACK(copy, AT("solve", 21), AT("main", 30)));
    add_samples(0, 1000000, 20, STACK(copy, AT("load", 25), AT("main", 31)));
    add_samples(0, 1000000, 20,
                STACK(AT(name, 40), AT("walk", 45), AT("walk", 46), AT("main", 32)));
    add_samples(1, 1, 100, STACK(copy, AT("load", 25), AT("main", 31)));
    add_wait((struct pmux_record){.name = "sleep", .begin_ns = 1200000000}, 300000000,
             STACK(block, AT("nap", 50), AT("main", 33)));
    add_wait(
        (struct pmux_record){.name = "socket", .begin_ns = 1500000000, .id = 5, .detail = name},
        100000000, STACK(block, AT("fetch", 55), AT("main", 34)));
    add_record((struct pmux_record){.kind = PMUX_RECORD_CALL,
                                    .name = "undrawn",
                                    .begin_ns = START_NS,
                                    .end_ns = START_NS + 1000});
    add_row((struct pmux_row){.duration_ns = 600000000}, (uint64_t[]){200000000, 100}, 2);
}

/* Kernel n is void demo::blend<n>(float*). Each is shorter than the one before, and each tenth does
 * no arithmetic. */
static void write_kernels(unsigned count)
{
    add_gpu("gpu0");
    add_counter("gpu0", "operations", NULL, PMUX_SCOPE_DISPATCH);
    add_counter("gpu0", "traffic", "bytes", PMUX_SCOPE_DISPATCH);
    for (unsigned n = 1; n <= count; n++) {
        uint64_t values[] = {n % 10 ? 100000000 + n * 2000000ull : 0, 20000000};
        char name[64];

        snprintf(name, sizeof name, "_ZN4demo5blendILi%uEEEvPf", n);
        add_record((struct pmux_record){.kind = PMUX_RECORD_DISPATCH,
                                        .name = name,
                                        .device = "gpu0",
                                        .id = n,
                                        .begin_ns = START_NS + n * STEP_NS,
                                        .end_ns = START_NS + n * STEP_NS + 90000 - n * 100,
                                        .readings = readings(0, values, 2),
                                        .reading_count = 2});
    }
}

static void write_names(char **names, uint32_t count)
{
    uint64_t values[READING_LIMIT] = {1, 1000};

    check(sink->fact(sink, "start_ns", "1000000000"));
    check(sink->fact(sink, "command", names[0]));
    check(sink->fact(sink, "host", names[count - 1]));
    add_gpu("gpu0");
    add_counter("", "calls", NULL, PMUX_SCOPE_THREAD);
    add_counter("", "total_ns", "ns", PMUX_SCOPE_THREAD);
    for (uint32_t i = 0; i < count; i++) {
        check(sink->note(sink, PMUX_LEVEL_WARNING, names[i]));
        add_counter("", names[i], names[i], PMUX_SCOPE_THREAD);
        values[2 + i] = 7;
    }
    check(sink->row(sink, &(struct pmux_row){sizeof(struct pmux_row), PMUX_ROW_INTERVAL,
                                             .time_ns = 1000000, .duration_ns = 1000000,
                                             .readings = readings(2, values + 2, count),
                                             .reading_count = count,
                                             .reading_stride = sizeof(struct pmux_reading)}));
    for (uint32_t i = 0; i < count; i++) {
        struct pmux_record record = {.kind = PMUX_RECORD_DISPATCH,
                                     .name = names[i],
                                     .device = "gpu0",
                                     .region = names[i],
                                     .id = i,
                                     .begin_ns = START_NS + i * 2000,
                                     .end_ns = START_NS + i * 2000 + 1000};

        add_record(record);
        record.kind = PMUX_RECORD_SPAN;
        add_record(record);
        add_row((struct pmux_row){.duration_ns = 1000, .region = names[i]}, values, 2 + count);
    }
}

static unsigned number(const char *text, unsigned limit)
{
    unsigned long value = strtoul(text, NULL, 10);

    return value < limit ? (unsigned)value : limit;
}

static void write_ranks(const char *folder, unsigned count)
{
    for (unsigned rank = 0; rank < count; rank++) {
        char path[4096];

        snprintf(path, sizeof path, "%s/rank.%u.pmux", folder, rank);
        check(store->open(&host, path, &sink, &error));
        write_rank(rank);
        check(store->close(sink, 1, &error));
    }
}

int main(int argc, char **argv)
{
    const char *scenario = argc < 4 || argc > READING_LIMIT ? "" : argv[1];

    if (!strstr(" ranks accelerator samples sprawl kernels names ", scenario) &&
        (strcmp(scenario, "program") != 0 || argc != 5) &&
        (strcmp(scenario, "runs") != 0 || argc != 7))
        scenario = "";
    if (!*scenario) {
        fputs(usage, stderr);
        return 2;
    }
    load_store();
    if (strcmp(scenario, "ranks") == 0) {
        write_ranks(argv[2], number(argv[3], UINT32_MAX));
        return 0;
    }
    check(store->open(&host, argv[2], &sink, &error));
    if (strcmp(scenario, "runs") == 0)
        write_runs(number(argv[3], UINT32_MAX), number(argv[4], UINT32_MAX),
                   number(argv[5], READING_LIMIT), strtod(argv[6], NULL));
    else if (strcmp(scenario, "accelerator") == 0)
        write_accelerator(number(argv[3], UINT32_MAX));
    else if (strcmp(scenario, "samples") == 0)
        write_samples(number(argv[3], UINT32_MAX));
    else if (strcmp(scenario, "sprawl") == 0)
        write_sprawl(number(argv[3], UINT32_MAX));
    else if (strcmp(scenario, "program") == 0)
        write_program(argv[3], argv[4]);
    else if (strcmp(scenario, "kernels") == 0)
        write_kernels(number(argv[3], 800));
    else
        write_names(argv + 3, (uint32_t)argc - 3);
    return check(store->close(sink, 1, &error));
}
