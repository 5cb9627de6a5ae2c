/* The backend through its ABI, on the calling thread, as regions use it. */
#include "core/loader.h"
#include "core/machine.h"
#include "lib/support/clock.h"
#include "tests/support/run.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST = 8, MS = 1000000 };

static void ignore_log(const struct pmux_host *unused, uint32_t level, const char *message)
{
    (void)unused, (void)level, (void)message;
}

static const struct pmux_host host = {.size = sizeof host,
                                      .abi_major = PMUX_ABI_MAJOR,
                                      .log = ignore_log,
                                      .read_file = machine_read_file,
                                      .open_file = machine_open_file,
                                      .list_directory = machine_list_directory};
static struct pmux_backend backend;
static struct pmux_error error;
static void *self, *set;
static const struct pmux_counter *counters[MOST];
static struct pmux_reading before[MOST], after[MOST];
static volatile long watched[MOST];

#define assert_ok(call) cr_assert_eq(call, 0, "%s", error.message)

static void open_backend(void)
{
    struct pmux_open_request request = {.size = sizeof request, .target_kind = PMUX_TARGET_THREAD};

    assert_ok(
        loader_open_backend(&host, BUILD_DIR "/lib/pmux/backends/linux.so", &backend, &error));
    assert_ok(backend.open(&host, &request, &self, &error));
}

static void close_backend(void)
{
    if (set)
        backend.destroy(set);
    backend.close(self);
}

TestSuite(sets, .init = open_backend, .fini = close_backend);

static struct pmux_group describe(size_t device, const char *const *names)
{
    struct pmux_group group = {sizeof group, 0, backend.device(self, device), counters};

    for (; *names; names++)
        assert_ok(
            backend.describe(self, group.device, *names, &counters[group.counter_count++], &error));
    return group;
}

static void take(struct pmux_reading *readings)
{
    int rc = backend.read(set, readings, sizeof *readings, &error);

    if (rc < 0)
        cr_assert_fail("%s", error.message);
}

static void count(size_t device, const char *const *names)
{
    struct pmux_target target = {.size = sizeof target, .kind = PMUX_TARGET_THREAD};
    struct pmux_group group = describe(device, names);

    assert_ok(backend.create(self, &group, &target, &set, &error));
    assert_ok(backend.start(set, &error));
    take(after);
    take(before);
}

#define COUNT(device, ...) count(device, (const char *const[]){__VA_ARGS__, NULL})

static double gained(size_t index)
{
    cr_assert_eq(after[index].status, PMUX_MEASURED, "%s", after[index].reason);
    return (double)(after[index].value.u64 - before[index].value.u64);
}

static __attribute__((no_sanitize("address"))) void *touch(void *pages)
{
    size_t size = (size_t)pages * (size_t)getpagesize();
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += (size_t)getpagesize())
        ((volatile char *)memory)[at] = 1;
    return NULL;
}

static void check_exact_faults(void)
{
    COUNT(0, "task-clock", "page-faults", "context-switches");
    touch((void *)1);
    take(before);
    touch((void *)1000);
    take(after);
    assert_near(gained(1), 1000, 0);
    for (int i = 0; i < 20; i++)
        usleep(1000);
    take(after);
    cr_assert_geq(gained(2), 15);
}

Test(sets, faults_are_exact)
{
    check_exact_faults();
}

Test(sets, faults_are_exact_without_privilege)
{
    cr_assert(geteuid() != 0 || seteuid(65534) == 0);
    check_exact_faults();
    cr_assert(seteuid(getuid()) == 0);
}

Test(sets, other_threads_do_not_count)
{
    pthread_t other;

    COUNT(0, "page-faults");
    pthread_create(&other, NULL, touch, (void *)3000);
    pthread_join(other, NULL);
    take(after);
    cr_assert_lt(gained(0), 500);
}

Test(sets, a_threads_times_add_up_to_the_elapsed_time)
{
    uint64_t outer_ns = clock_now_ns(), inner_ns;
    double sum;

    COUNT(0, "user_time", "system_time", "runqueue_time", "blocked_time", "peak_rss");
    inner_ns = clock_now_ns();
    for (clock_t end = clock() + CLOCKS_PER_SEC / 25; clock() < end;)
        continue;
    usleep(60000);
    inner_ns = clock_now_ns() - inner_ns;
    take(after);
    outer_ns = clock_now_ns() - outer_ns;
    sum = gained(0) + gained(1) + gained(2) + gained(3);
    cr_assert(sum >= 0.98 * inner_ns && sum <= 1.02 * outer_ns, "%g of %lu", sum, inner_ns);
    cr_assert_geq(gained(0) + gained(1), 30 * MS);
    cr_assert_geq(gained(2) + gained(3), 50 * MS);
    cr_assert_gt(gained(3), 0);
    cr_assert_eq(after[4].status, PMUX_UNAVAILABLE);
}

/* A sleep whose timer has run out before it begins does not block. */
static void block_once(void)
{
    struct rusage first, last;

    getrusage(RUSAGE_THREAD, &first);
    do
        usleep(10000);
    while (getrusage(RUSAGE_THREAD, &last) == 0 && last.ru_nvcsw == first.ru_nvcsw);
}

Test(sets, a_stopped_set_keeps_its_counts)
{
    COUNT(0, "page-faults", "blocked_time", "voluntary_switches");
    touch((void *)400);
    block_once();
    assert_ok(backend.stop(set, &error));
    take(before);
    cr_assert(before[0].value.u64 >= 400 && before[1].value.u64 > 0 && before[2].value.u64 > 0);
    touch((void *)400);
    block_once();
    take(after);
    assert_near(gained(0) + gained(1) + gained(2), 0, 0);
    assert_ok(backend.start(set, &error));
    touch((void *)100);
    take(after);
    assert_near(gained(0), 110, 10);
    assert_near(gained(2), 0, 0);
}

Test(sets, a_forked_child_can_destroy_its_copy)
{
    pid_t child;

    COUNT(1, text("mem:%p/8:w:u", (void *)watched));
    if ((child = fork()) == 0) {
        watched[0] = 1;
        backend.destroy(set);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    for (int i = 0; i < 25; i++)
        watched[0] = i;
    take(after);
    assert_near(gained(0), 25, 0);
}

Test(sets, four_breakpoints_fit_and_five_do_not)
{
    const struct pmux_fit_extension *fit = backend.extension(PMUX_EXTENSION_FIT);
    const char *names[6] = {0};
    struct pmux_group group;

    for (int i = 0; i < 5; i++)
        names[i] = text("mem:%p/8:w:u", (void *)&watched[i]);
    group = describe(1, names);
    cr_assert_not(fit->fits(self, &group));
    group.counter_count = 4;
    cr_assert(fit->fits(self, &group));
}

Test(sets, spellings_of_one_event_share_an_encoding)
{
    describe(0, (const char *const[]){"cs", "Context_Switches", "page faults", "faults:u", NULL});
    cr_assert_str_eq(counters[0]->encoding, counters[1]->encoding);
    cr_assert_str_neq(counters[1]->encoding, counters[2]->encoding);
    cr_assert_str_eq(counters[2]->encoding, counters[3]->encoding);
    cr_assert_str_eq(counters[3]->modifiers, "u");
}

Test(sets, bad_breakpoints_name_their_fault)
{
    static const char *const cases[][2] = {
        {"mem:main", "not an address"}, {"mem:0x10/9", "length"}, {"mem:0x10:wx", "access"}};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_assert_eq(backend.describe(self, backend.device(self, 1), cases[i][0], counters, &error),
                     -EINVAL);
        assert_contains(error.message, cases[i][1]);
    }
}
