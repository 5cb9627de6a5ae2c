/* Counts a busy process with each of a backend's first counters, and checks the readings. */
#include "cli/check/contract.h"

#include "core/plan.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SET_LIMIT = 32, COUNTING_US = 2000, POISON = 0xa5 };

/* As a later release's reading might be. */
struct wide_reading {
    struct pmux_reading reading;
    unsigned char more[24];
};

struct exercise {
    const struct pmux_backend *calls;
    struct pmux_counter counter;
    void *set;
    uint32_t count;
    struct wide_reading *now, *before; /* `now` has one to spare, which must stay as it is */
    struct pmux_error *detail;
};

static bool is_poisoned(const void *memory, size_t size)
{
    for (const unsigned char *byte = memory; size; size--)
        if (*byte++ != POISON)
            return false;
    return true;
}

static const char *find_flaw(const struct wide_reading *wide)
{
    const struct pmux_reading *reading = &wide->reading;

    if (!is_poisoned(wide->more, sizeof wide->more))
        return "ignores the stride";
    if (reading->status > PMUX_SUSPECT)
        return "leaves the status unset";
    if (reading->status != PMUX_MEASURED &&
        (!reading->reason || is_poisoned(&reading->reason, sizeof reading->reason)))
        return "gives no reason for a reading that is not measured";
    if (is_poisoned(&reading->enabled_ns, sizeof reading->enabled_ns) ||
        is_poisoned(&reading->running_ns, sizeof reading->running_ns) ||
        (reading->status && is_poisoned(&reading->value, sizeof reading->value)))
        return "leaves the value or the times unset";
    return reading->running_ns > reading->enabled_ns ? "has it running longer than enabled" : NULL;
}

static const char *find_change(const struct exercise *exercise, uint32_t index, bool is_stopped)
{
    const struct pmux_reading *now = &exercise->now[index].reading;
    const struct pmux_reading *before = &exercise->before[index].reading;

    if (exercise->counter.kind != PMUX_KIND_CUMULATIVE || !now->status || !before->status)
        return NULL;
    if (exercise->counter.type == PMUX_TYPE_F64 ? now->value.f64 < before->value.f64
                                                : now->value.u64 < before->value.u64)
        return "goes backwards, but must give the total since `create`";
    return is_stopped && now->value.u64 != before->value.u64 ? "goes on counting after `stop`"
                                                             : NULL;
}

static int read_later(struct exercise *exercise, bool is_stopped)
{
    size_t size = exercise->count * sizeof *exercise->now;
    struct pmux_error *detail = exercise->detail;
    const char *flaw = NULL;

    usleep(COUNTING_US);
    memset(exercise->now, POISON, size + sizeof *exercise->now);
    if (exercise->calls->read(exercise->set, &exercise->now->reading, sizeof *exercise->now,
                              detail) != 0)
        return BREACH("`read` of %s fails: %s", exercise->counter.name, detail->message);
    if (!is_poisoned(exercise->now + exercise->count, sizeof *exercise->now))
        flaw = "fills more readings than the counter has instances";
    for (uint32_t i = 0; i < exercise->count && !flaw; i++)
        if (!(flaw = find_flaw(&exercise->now[i])))
            flaw = find_change(exercise, i, is_stopped);
    memcpy(exercise->before, exercise->now, size);
    return flaw ? BREACH("`read` of %s %s", exercise->counter.name, flaw) : 0;
}

static int count_twice(struct exercise *exercise)
{
    struct pmux_error *detail = exercise->detail;
    int rc = 0;

    for (int round = 0; round < 2 && rc == 0; round++) {
        if (exercise->calls->start(exercise->set, detail) != 0)
            return BREACH("`start` of %s fails: %s", exercise->counter.name, detail->message);
        for (int reading = 0; reading < 2 && rc == 0; reading++)
            rc = read_later(exercise, false);
        if (rc == 0 && exercise->calls->stop(exercise->set, detail) != 0)
            return BREACH("`stop` of %s fails: %s", exercise->counter.name, detail->message);
        for (int reading = 0; reading < 2 && rc == 0; reading++)
            rc = read_later(exercise, reading > 0);
    }
    return rc;
}

static int check_set(struct trial *trial, const struct listed *listed, pid_t busy,
                     struct pmux_error *detail)
{
    struct pmux_group group = {sizeof group, 1, listed->device, &listed->counter};
    struct pmux_target target = {sizeof target, PMUX_TARGET_COMMAND, .pid = busy};
    struct exercise exercise = {.calls = &trial->calls, .detail = detail};
    int rc;

    adopt(&exercise.counter, sizeof exercise.counter, listed->counter);
    if (exercise.counter.unavailable || exercise.counter.scope == PMUX_SCOPE_DISPATCH)
        return CHECK_SKIPPED;
    if (exercise.counter.scope == PMUX_SCOPE_SOCKET)
        target =
            (struct pmux_target){sizeof target, PMUX_TARGET_CPU, PMUX_TARGET_ON_CPU, .pid = -1};
    exercise.count = counter_reading_count(&exercise.counter);
    exercise.now = ARENA_NEW(&trial->memory, struct wide_reading, exercise.count + 1);
    exercise.before = ARENA_NEW(&trial->memory, struct wide_reading, exercise.count);
    if (trial->memory.failed)
        return fail_memory(detail);
    detail->message[0] = '\0';
    if ((rc = trial->calls.create(trial->self, &group, &target, &exercise.set, detail)) != 0)
        return rc < 0 && detail->message[0]
                   ? CHECK_SKIPPED
                   : BREACH("`create` fails without a negative errno and a message");
    rc = count_twice(&exercise);
    trial->calls.destroy(exercise.set);
    return rc;
}

int check_sets(struct trial *trial, struct pmux_error *detail)
{
    unsigned counted = 0;
    int rc = 0;
    pid_t busy;

    if (!trial->is_open || trial->is_model)
        return SKIP(trial->is_open ? "the hardware is only modelled" : "the backend is not open");
    if (!backend_has_sets(&trial->calls))
        return SKIP("it only traces or samples");
    if ((busy = fork()) < 0)
        return fail_errno(detail, "cannot start a process to count");
    if (busy == 0)
        for (;;)
            prctl(PR_SET_PDEATHSIG, SIGKILL);
    FOR_EACH (listed, trial->listed)
        if (rc >= 0 && counted < SET_LIMIT && listed->counter)
            counted += (rc = check_set(trial, listed, busy, detail)) == CHECK_PASSED;
    kill(busy, SIGKILL);
    waitpid(busy, NULL, 0);
    return rc < 0 ? rc : counted ? CHECK_PASSED : SKIP("no counter can be counted in a set here");
}
