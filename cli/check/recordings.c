/* Records a command with each extension for that, and checks what the backend pushes. */
#include "cli/check/contract.h"
#include "cli/check/inspector.h"
#include "core/collect/launch.h"

#include <unistd.h>

enum { RUN = 3, SAMPLED_LIMIT = 4, STRAGGLER_US = 20000 };

/* Gives the command's output to nobody, since any that arrives is taken for the backend's. */
static const char *const quietly[] = {"sh", "-c", "exec \"$@\" >/dev/null 2>&1", "sh", NULL};
static const char *busy_command[] = {
    "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done; sleep 0.05"};

struct attempt {
    struct trial *trial;
    struct pmux_record_extension calls;
    struct pmux_record_request request;
    struct inspector *inspector; /* of the latest recording */
    struct pmux_error *detail;
};

/* What pmux would go on without is no breach, if it is explained. */
static int excuse(int rc, const char *call, struct pmux_error *detail)
{
    if (rc < 0 && detail->message[0])
        return CHECK_SKIPPED;
    return BREACH("`%s` fails without a negative errno and a message", call);
}

static int run_command(struct attempt *attempt, void *recording, struct launch *launch)
{
    struct collect_options options = {.kind = PMUX_TARGET_COMMAND, .command = launch->words};
    struct pmux_target target = {sizeof target, PMUX_TARGET_COMMAND, .flags = PMUX_TARGET_AT_EXEC};
    struct pmux_error *detail = attempt->detail;
    struct watch watch;
    int rc = watch_open(&watch, &options, detail);

    if (rc == 0 && launch->calls.wrap(&launch->calls, quietly) < 0)
        rc = fail_memory(detail);
    if (rc == 0)
        rc = launch_fork(launch, &watch, detail);
    target.pid = launch->child;
    if (rc == 0 && attempt->calls.attach &&
        (rc = attempt->calls.attach(recording, &target, detail)) != 0)
        rc = excuse(rc, "attach", detail);
    if (rc == 0 && (rc = launch_release(launch, detail)) == 0 &&
        (rc = watch_wait(&watch, launch->child, 0, detail)) > 0)
        rc = 0;
    watch_close(&watch);
    return rc;
}

static int end_recording(struct attempt *attempt, void *recording)
{
    struct inspector *inspector = attempt->inspector;
    struct pmux_error *detail = attempt->detail, cause = {""};
    int rc = attempt->calls.end(recording, &cause);
    const char *breach;

    inspector_end(inspector);
    usleep(STRAGGLER_US);
    if ((breach = inspector_breach(inspector)))
        return BREACH("it %s", breach);
    if (inspector->refusal && inspector->records)
        return rc == inspector->refusal ? 0 : BREACH("`end` does not return the sink's failure");
    return rc ? BREACH("`end` returns %d: %s", rc, cause.message) : 0;
}

/* Without a launch, the command never starts. The sink answers records with `refusal`. */
static int record(struct attempt *attempt, struct launch *launch, int refusal)
{
    struct pmux_error *detail = attempt->detail;
    void *recording;
    int rc, ended;

    if (!(attempt->inspector = ARENA_NEW(&attempt->trial->memory, struct inspector, 1)))
        return fail_memory(detail);
    inspector_open(attempt->inspector, RUN, refusal);
    attempt->request.sink = &attempt->inspector->sink;
    attempt->request.launch = launch ? &launch->calls : NULL;
    detail->message[0] = '\0';
    rc = attempt->calls.begin(attempt->trial->self, &attempt->request, &recording, detail);
    if (rc != 0)
        return refusal && rc == refusal ? 0 : excuse(rc, "begin", detail);
    if (launch)
        rc = run_command(attempt, recording, launch);
    ended = end_recording(attempt, recording);
    return ended < 0 ? ended : rc;
}

static int record_command(struct attempt *attempt, int refusal)
{
    struct strings command = attempt->trial->command;
    struct launch launch;
    int rc, status;

    if (!command.count)
        command = (struct strings){busy_command, COUNT_OF(busy_command), COUNT_OF(busy_command)};
    rc = launch_open(&launch, &command, attempt->detail);
    if (rc == 0)
        rc = record(attempt, &launch, refusal);
    status = launch_close(&launch);
    if (rc == 0 && status != 0 && !refusal)
        return fail(attempt->detail, CHECK_SKIPPED, "%s exited with status %d", command.items[0],
                    status);
    return rc;
}

static int check_recordings(struct attempt *attempt, bool must_sample)
{
    struct pmux_error *detail = attempt->detail;
    int rc = record(attempt, NULL, 0);

    if (rc < 0 || (rc = record_command(attempt, 0)) != 0)
        return rc;
    if (must_sample ? !attempt->inspector->samples : !attempt->inspector->records)
        return SKIP("it recorded nothing; after FILE.so, give -- and a command that it can record");
    return record_command(attempt, -ENOSPC) < 0 ? -EPROTO : CHECK_PASSED;
}

static int prepare(struct attempt *attempt, struct trial *trial, const char *extension,
                   struct pmux_error *detail)
{
    *attempt =
        (struct attempt){.trial = trial,
                         .request = {.size = sizeof attempt->request, .run = RUN, .pass_count = 1},
                         .detail = detail};
    if (!trial->is_open)
        return SKIP("the backend is not open");
    adopt_extension(&trial->calls, extension, &attempt->calls, sizeof attempt->calls);
    if (!attempt->calls.begin || !attempt->calls.end)
        return SKIP("it has no such extension");
    return trial->is_model ? SKIP("the hardware is only modelled") : 0;
}

int check_trace(struct trial *trial, struct pmux_error *detail)
{
    struct attempt attempt;
    int rc = prepare(&attempt, trial, PMUX_EXTENSION_TRACE, detail);

    return rc ? rc : check_recordings(&attempt, false);
}

int check_wait(struct trial *trial, struct pmux_error *detail)
{
    struct attempt attempt;
    int rc = prepare(&attempt, trial, PMUX_EXTENSION_WAIT, detail);

    attempt.request.flags = PMUX_RECORD_STACKS;
    return rc ? rc : check_recordings(&attempt, false);
}

static bool follows_a_program(const struct pmux_counter *given)
{
    struct pmux_counter counter;

    return adopt(&counter, sizeof counter, given) && !counter.unavailable &&
           (counter.scope == PMUX_SCOPE_THREAD || counter.scope == PMUX_SCOPE_CORE);
}

/* The event that pmux samples by default where there is one, and else the first that work. */
static size_t choose_events(struct trial *trial, struct listed events[SAMPLED_LIMIT])
{
    static const char *const usual[] = {"cycles", "cpu-clock"};
    struct pmux_error ignored;
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        FOR_EACH (device, trial->devices) {
            events->device = *device;
            if (trial->calls.describe(trial->self, *device, usual[i], &events->counter, &ignored) ==
                    0 &&
                follows_a_program(events->counter))
                return 1;
        }
    }
    FOR_EACH (listed, trial->listed)
        if (count < SAMPLED_LIMIT && follows_a_program(listed->counter))
            events[count++] = *listed;
    return count;
}

int check_sample(struct trial *trial, struct pmux_error *detail)
{
    struct listed events[SAMPLED_LIMIT];
    struct pmux_group groups[SAMPLED_LIMIT];
    const struct pmux_group *pointers[SAMPLED_LIMIT];
    struct attempt attempt;
    int rc = prepare(&attempt, trial, PMUX_EXTENSION_SAMPLE, detail);

    if (rc)
        return rc;
    attempt.request.group_count = (uint32_t)choose_events(trial, events);
    if (!attempt.request.group_count)
        return SKIP("no counter can be sampled here");
    for (size_t i = 0; i < attempt.request.group_count; i++) {
        groups[i] = (struct pmux_group){.size = sizeof *groups,
                                        .counter_count = 1,
                                        .device = events[i].device,
                                        .counters = &events[i].counter};
        pointers[i] = &groups[i];
    }
    attempt.request.groups = pointers;
    attempt.request.flags = PMUX_RECORD_STACKS;
    return check_recordings(&attempt, true);
}
