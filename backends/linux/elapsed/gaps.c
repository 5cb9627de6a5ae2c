#include "backends/linux/elapsed/gaps.h"

#include <stdlib.h>

enum {
    WORK_NS = MILLISECOND,          /* a timer thread that finds nothing to do runs for less */
    WORKER_NS = 3 * WORK_NS,        /* so much work makes a thread one that matters */
    HANDOVER_NS = 20 * MILLISECOND, /* the most that a woken thread is taken to need to start */
    LATE_LIMIT_NS = 200 * MILLISECOND,
    EXIT_NS = 200 * MILLISECOND, /* from the end of a thread to that of its program */
    BRIEF_LIFE_NS = 50 * MILLISECOND,
    UNSETTLED_LIMIT = 2048,
    CLASS_REACH = 4, /* how many classes of length away a wait can still be an example */
    LENGTH_BITS = 56
};

/* What strengthens a claim, from the least to the most. Between equals the longer wait wins. */
enum merit {
    ENDED = 1,      /* it was not cut off by the program's end */
    EVENT = 2,      /* something outside ended it, and not a timer */
    MATTERS = 4,    /* its thread is a process's first, or has worked, or has served events */
    WORK = 8,       /* it ended a gap, and its thread then worked */
    NOT_CHILD = 16, /* a parent's wait says least of all */
    CAUSE = 32,     /* it was not a wait for another of the program's threads */
    HANDOVER = 64   /* it was, but the gap lay between that thread's call and this one's start */
};

void gaps_add(struct gaps *gaps, int64_t length_ns)
{
    if (!gaps->is_open && !ARRAY_PUSH(gaps->unsettled, (struct gap){0})) {
        gaps->has_failed = true;
        return;
    }
    gaps->is_open = true;
    gaps->unsettled.items[gaps->unsettled.count - 1].length_ns += length_ns;
}

void gaps_close(struct gaps *gaps)
{
    gaps->is_open = false;
}

static uint64_t next_gap(const struct gaps *gaps)
{
    return gaps->settled_count + gaps->unsettled.count;
}

/* ---- Waits ---- */

static struct wait *add_wait(struct gaps *gaps, struct waiter *waiter, struct site *site)
{
    struct wait *wait = malloc(sizeof *wait);

    if (!wait || !ARRAY_PUSH(gaps->waits, wait)) {
        gaps->has_failed = true;
        free(wait);
        return NULL;
    }
    *wait = (struct wait){.task = waiter->task,
                          .site = site_hold(site),
                          .begin_ns = waiter->stay.begin_ns,
                          .waiter = waiter};
    return wait;
}

static int64_t length_of(const struct stay *stay)
{
    return (int64_t)(stay->end_ns - stay->begin_ns);
}

/* A wait that nobody saw is taken to be like the thread's last of about its length. */
static int class_of(const struct stay *stay)
{
    int size = 0;

    for (int64_t limit_ns = MILLISECOND / 2;
         length_of(stay) > limit_ns && size < LENGTH_CLASS_COUNT - 1; limit_ns *= 2)
        size++;
    return size;
}

static void set_example(struct waiter *waiter, struct site *site)
{
    int size = class_of(&waiter->stay);
    struct wait *unseen = waiter->classes[size].unseen;

    if (unseen && !unseen->site)
        unseen->site = site_hold(site);
    waiter->classes[size].unseen = NULL;
    site_release(waiter->classes[size].example);
    waiter->classes[size].example = site_hold(site);
}

/* Joins the sight to the stay that it fell in. One from before the stay was of a wait too short
 * for the records to have been up to date. */
static void take_sight(struct gaps *gaps, struct waiter *waiter)
{
    struct stay *stay = &waiter->stay;
    struct site *sight = waiter->sight;

    if (!sight || stay->seen || sight->seen_ns > stay->end_ns)
        return;
    if (sight->seen_ns < stay->begin_ns) {
        site_release(waiter->classes[0].example);
        waiter->classes[0].example = site_hold(sight);
    } else if ((stay->seen = add_wait(gaps, waiter, sight))) {
        stay->seen->is_seen = true;
    }
    site_release(sight);
    waiter->sight = NULL;
}

/* The wait that stands for the stay. */
static struct wait *wait_of(struct gaps *gaps, struct waiter *waiter)
{
    int size = class_of(&waiter->stay);

    if (waiter->stay.seen)
        return waiter->stay.seen;
    if (!waiter->classes[size].unseen)
        waiter->classes[size].unseen = add_wait(gaps, waiter, waiter->classes[size].example);
    return waiter->classes[size].unseen;
}

enum wait_reason wait_reason(const struct wait *wait)
{
    if (!wait->site)
        return WAIT_OTHER;
    if (wait->site->has_timed_out && wait->site->blocker.is_sleep_if_due)
        return WAIT_SLEEP;
    return wait->site->blocker.reason;
}

static bool is_internal(const struct wait *wait)
{
    return wait->site && wait->site->blocker.is_internal && wait_reason(wait) != WAIT_SLEEP;
}

static bool is_event(const struct wait *wait)
{
    return wait->site && !wait->site->has_timed_out && !is_internal(wait) &&
           wait_reason(wait) != WAIT_SLEEP;
}

/* ---- Claims ---- */

static bool matters(const struct waiter *waiter)
{
    return waiter->task.tid == waiter->task.pid || waiter->work_ns >= WORKER_NS ||
           waiter->event_count > 1;
}

static uint64_t strength_of(const struct waiter *waiter, const struct wait *wait, unsigned merits)
{
    if (matters(waiter))
        merits |= MATTERS;
    if (wait_reason(wait) != WAIT_CHILD)
        merits |= NOT_CHILD;
    if (!is_internal(wait))
        merits |= CAUSE;
    return (uint64_t)merits << LENGTH_BITS | ((uint64_t)length_of(&waiter->stay) + 1);
}

static void claim(struct gaps *gaps, uint64_t first, uint64_t end, struct wait *wait,
                  uint64_t strength)
{
    for (uint64_t i = first > gaps->settled_count ? first : gaps->settled_count; i < end; i++) {
        struct gap *gap = &gaps->unsettled.items[i - gaps->settled_count];

        if (strength > gap->strength) {
            gap->strength = strength;
            gap->owner = wait;
        }
    }
}

static int64_t last_gap_ns(const struct gaps *gaps, const struct stay *stay)
{
    if (!stay->ends_gap || stay->end_gap <= gaps->settled_count)
        return 0;
    return gaps->unsettled.items[stay->end_gap - 1 - gaps->settled_count].length_ns;
}

static void claim_stay(struct gaps *gaps, const struct waiter *waiter, struct wait *wait,
                       bool has_ended)
{
    const struct stay *stay = &waiter->stay;
    unsigned merits = has_ended ? ENDED : 0;

    if (has_ended && stay->ends_gap && is_event(wait))
        merits |= EVENT;
    if (stay->ends_gap && waiter->ran_ns >= WORK_NS)
        merits |= WORK;
    claim(gaps, stay->first_gap, stay->end_gap, wait, strength_of(waiter, wait, merits));
    if (has_ended && stay->ends_gap && is_internal(wait) && last_gap_ns(gaps, stay) < HANDOVER_NS)
        claim(gaps, stay->end_gap - 1, stay->end_gap, wait, strength_of(waiter, wait, HANDOVER));
}

static bool is_most_of_life(const struct waiter *waiter)
{
    return length_of(&waiter->stay) / 4 > (int64_t)(waiter->stay.begin_ns - waiter->born_ns);
}

/* The claim of a stay that is over. It is made once it is known what the thread did next. */
static void conclude(struct gaps *gaps, struct waiter *waiter, bool has_ended)
{
    const struct stay *stay = &waiter->stay;
    struct wait *wait;

    waiter->has_claim_due = false;
    if ((!stay->seen && !gaps->report && stay->first_gap == stay->end_gap) ||
        !(wait = wait_of(gaps, waiter)))
        return;
    wait->count += 1 + stay->repeats;
    wait->total_ns += length_of(stay);
    wait->is_over = true;
    if (!stay->seen)
        gaps->missed_ns += gaps->report ? length_of(stay) : last_gap_ns(gaps, stay);
    wait->is_idle = !has_ended && wait->count == 1 && is_most_of_life(waiter);
    if (has_ended && stay->ends_gap && is_event(wait))
        waiter->event_count += waiter->event_count < 2;
    claim_stay(gaps, waiter, wait, has_ended);
}

/* Brings the stay up to now. */
static void extend(struct gaps *gaps, struct waiter *waiter, uint64_t now_ns)
{
    struct stay *stay = &waiter->stay;

    stay->end_ns = now_ns > stay->begin_ns ? now_ns : stay->begin_ns;
    stay->end_gap = next_gap(gaps);
    take_sight(gaps, waiter);
}

/* ---- Threads ---- */

struct waiter *waiter_join(struct gaps *gaps, struct task task, uint64_t now_ns)
{
    struct waiter *waiter = malloc(sizeof *waiter);

    if (!waiter || !ARRAY_PUSH(gaps->waiters, waiter)) {
        free(waiter);
        return NULL;
    }
    *waiter = (struct waiter){.task = task, .born_ns = now_ns};
    return waiter;
}

void waiter_sleep(struct gaps *gaps, struct waiter *waiter, uint64_t now_ns)
{
    if (waiter->is_waiting)
        return;
    if (waiter->ran_ns >= WORK_NS)
        waiter->work_ns += waiter->ran_ns;
    if (waiter->has_claim_due)
        conclude(gaps, waiter, true);
    waiter->stay = (struct stay){.begin_ns = now_ns, .first_gap = next_gap(gaps) - gaps->is_open};
    waiter->is_waiting = true;
}

void waiter_wake(struct gaps *gaps, struct waiter *waiter, uint64_t now_ns)
{
    struct stay *stay = &waiter->stay;

    if (!waiter->is_waiting)
        return;
    extend(gaps, waiter, now_ns);
    stay->ends_gap = gaps->is_open;
    if (stay->seen) {
        struct site *site = stay->seen->site;

        site->has_timed_out =
            (site->timeout_ns && (uint64_t)length_of(stay) + gaps->blur_ns >= site->timeout_ns) ||
            (site->deadline_ns && now_ns >= site->deadline_ns);
        set_example(waiter, site);
    }
    waiter->wake_count++;
    waiter->gap_wake_count += stay->end_gap > stay->first_gap;
    waiter->ran_ns = 0;
    waiter->is_waiting = false;
    waiter->has_claim_due = true;
}

/* A thread that is killed, or told to stop, wakes just to exit. It does so at another's call, so
 * in no gap, unless that other has left already or was what it waited for. Once the first has left,
 * an exit may take long: the last one frees the memory, and a hypervisor can hold any up. */
static bool woke_to_exit(const struct waiter *waiter, bool has_first_left)
{
    const struct wait *seen = waiter->stay.seen;

    return seen && waiter->task.tid != waiter->task.pid &&
           waiter->ran_ns < (has_first_left ? EXIT_NS : WORK_NS) &&
           wait_reason(seen) != WAIT_CHILD && !seen->site->has_timed_out &&
           (!waiter->stay.ends_gap || has_first_left || is_internal(seen));
}

/* A brief thread may never be seen to wait, but is like the others that come and go. */
static void share_examples(struct gaps *gaps, struct waiter *waiter)
{
    for (int size = 0; size < LENGTH_CLASS_COUNT; size++) {
        struct site **shared = &gaps->brief_examples[size], *own = waiter->classes[size].example;

        if (own) {
            site_release(*shared);
            *shared = site_hold(own);
        }
    }
    waiter->was_brief = true;
}

void waiter_leave(struct gaps *gaps, struct waiter *waiter, uint64_t now_ns, bool has_first_left)
{
    waiter_wake(gaps, waiter, now_ns);
    if (waiter->has_claim_due)
        conclude(gaps, waiter, !woke_to_exit(waiter, has_first_left));
    if (now_ns - waiter->born_ns < BRIEF_LIFE_NS)
        share_examples(gaps, waiter);
    gaps->exits[gaps->exit_count++ % EXIT_COUNT] = (struct exit){waiter->task, now_ns};
}

/* The last exit within the stay that can have ended it, or 0. */
static uint64_t awaited_exit_ns(const struct gaps *gaps, const struct waiter *waiter, bool is_join)
{
    uint64_t last_ns = 0;

    for (const struct exit *exit = gaps->exits; exit < gaps->exits + EXIT_COUNT; exit++)
        if ((is_join ? exit->task.pid == waiter->task.pid : exit->task.pid == exit->task.tid) &&
            exit->time_ns >= waiter->stay.begin_ns && exit->time_ns > last_ns)
            last_ns = exit->time_ns;
    return last_ns;
}

struct lateness waiter_lateness(const struct gaps *gaps, const struct waiter *waiter)
{
    const struct stay *stay = &waiter->stay;
    const struct site *site = stay->seen ? stay->seen->site : NULL;
    uint64_t due_ns = 0;

    if (site && site->has_timed_out)
        due_ns = site->timeout_ns ? stay->begin_ns + site->timeout_ns : site->deadline_ns;
    else if (site && site->blocker.reason == WAIT_CHILD)
        due_ns = awaited_exit_ns(gaps, waiter, site->blocker.is_join);
    if (due_ns < stay->begin_ns || !due_ns)
        return (struct lateness){length_of(stay), false};
    /* A process has its memory to free after its exit is recorded. */
    return (struct lateness){greater((int64_t)(stay->end_ns - due_ns) - TIMER_SLACK_NS, 0),
                             site->has_timed_out || site->blocker.is_join};
}

bool waiter_is_unseen(const struct waiter *waiter)
{
    return waiter->is_waiting && !waiter->stay.seen &&
           !(waiter->sight && waiter->sight->seen_ns >= waiter->stay.begin_ns);
}

void waiter_see(struct waiter *waiter, struct site *site)
{
    site_release(waiter->sight);
    waiter->sight = site;
}

void waiter_was_late(struct waiter *waiter, int64_t late_ns)
{
    waiter->late_ns += share_of(late_ns, waiter->gap_wake_count, waiter->wake_count);
    waiter->wake_count = waiter->gap_wake_count = 0;
}

static void free_waiter(struct waiter *waiter)
{
    for (int size = 0; size < LENGTH_CLASS_COUNT; size++)
        site_release(waiter->classes[size].example);
    site_release(waiter->sight);
    free(waiter);
}

/* ---- Settling ---- */

bool gaps_are_many(const struct gaps *gaps)
{
    return gaps->unsettled.count > UNSETTLED_LIMIT;
}

/* A wait that goes on is given the benefit of the doubt: its timer may yet run out, and what it
 * waits for may yet come, if its thread is one that matters. */
static void claim_so_far(struct gaps *gaps, struct waiter *waiter, uint64_t now_ns, bool is_last)
{
    const struct stay *stay = &waiter->stay;
    struct wait *wait;

    extend(gaps, waiter, now_ns);
    if (stay->seen)
        stay->seen->site->has_timed_out =
            stay->seen->site->timeout_ns || stay->seen->site->deadline_ns;
    if (is_last) {
        waiter->is_waiting = false;
        conclude(gaps, waiter, false);
    } else if (gaps->unsettled.count && (wait = wait_of(gaps, waiter))) {
        claim(gaps, stay->first_gap, stay->end_gap, wait,
              strength_of(waiter, wait, matters(waiter) && is_event(wait) ? EVENT : 0));
    }
}

static void charge(struct blame *blame, struct wait *wait)
{
    struct waiter *waiter = wait->waiter;
    int64_t late_ns = share_of(wait->unsettled_ns, lesser(waiter->late_ns, waiter->unsettled_ns),
                               waiter->unsettled_ns);
    int64_t blamed_ns = wait->unsettled_ns - late_ns;

    blame->late_ns += late_ns;
    blame->ns[wait_reason(wait)] += blamed_ns;
    if (!wait->site)
        blame->unknown_ns += blamed_ns;
    else if (!wait->is_seen)
        blame->inferred_ns[wait_reason(wait)] += blamed_ns;
    wait->weight_ns += blamed_ns;
    wait->unsettled_ns = 0;
}

/* Unseen waits that still have no example take that of the nearest longer or shorter ones. */
static void close_unseen(const struct gaps *gaps, struct waiter *waiter)
{
    for (int size = 0; size < LENGTH_CLASS_COUNT; size++) {
        struct wait *unseen = waiter->classes[size].unseen;

        for (int step = 1; unseen && !unseen->site && step <= CLASS_REACH; step++) {
            if (size + step < LENGTH_CLASS_COUNT)
                unseen->site = site_hold(waiter->classes[size + step].example);
            if (!unseen->site && size >= step)
                unseen->site = site_hold(waiter->classes[size - step].example);
        }
        if (unseen && !unseen->site && waiter->was_brief)
            unseen->site = site_hold(gaps->brief_examples[size]);
        waiter->classes[size].unseen = NULL;
    }
}

static bool ended_lately(const struct wait *wait, uint64_t now_ns)
{
    return wait->begin_ns + (uint64_t)wait->total_ns + EXIT_NS > now_ns;
}

/* What comes from outside, or a sleep, may well have ended by itself, unless the run did too. */
static bool stays_idle(const struct wait *wait, uint64_t now_ns)
{
    return wait->is_idle && wait->weight_ns < wait->total_ns / 2 &&
           (is_internal(wait) || ended_lately(wait, now_ns));
}

static void settle_waits(struct gaps *gaps, struct blame *blame, uint64_t now_ns, bool is_last)
{
    size_t kept = 0;

    FOR_EACH (entry, gaps->waits) {
        struct wait *wait = *entry;

        if (wait->waiter)
            charge(blame, wait);
        if (wait->is_seen && !wait->is_over) {
            gaps->waits.items[kept++] = wait;
            continue;
        }
        if (wait->waiter && wait->waiter->stay.seen == wait)
            wait->waiter->stay.seen = NULL;
        wait->waiter = NULL;
        wait->is_idle = stays_idle(wait, now_ns);
        /* The run may be ending just now, which a later call will tell. */
        if (wait->is_idle && !is_internal(wait) && !is_last) {
            gaps->waits.items[kept++] = wait;
            continue;
        }
        if (gaps->report && wait->count)
            gaps->report(gaps->context, wait);
        site_release(wait->site);
        free(wait);
    }
    gaps->waits.count = kept;
}

static void settle_waiters(struct gaps *gaps, struct blame *blame)
{
    size_t kept = 0;

    FOR_EACH (entry, gaps->waiters) {
        struct waiter *waiter = *entry;

        if (waiter->is_gone && waiter->unsettled_ns && waiter->gap_wake_count) {
            blame->unchecked.count += waiter->gap_wake_count;
            blame->unchecked.total_ns += waiter->unsettled_ns;
        }
        /* The scheduler can tell of lateness after the gaps are settled, so later ones pay. */
        waiter->late_ns = lesser(greater(waiter->late_ns - waiter->unsettled_ns, 0), LATE_LIMIT_NS);
        waiter->unsettled_ns = 0;
        if (waiter->is_gone)
            free_waiter(waiter);
        else
            gaps->waiters.items[kept++] = waiter;
    }
    gaps->waiters.count = kept;
}

/* Then it is too early to say whether it was idle. */
static bool may_be_exiting(const struct waiter *waiter, uint64_t now_ns)
{
    return !waiter->is_gone && woke_to_exit(waiter, true) && is_most_of_life(waiter) &&
           waiter->stay.end_ns + EXIT_NS > now_ns;
}

struct blame gaps_settle(struct gaps *gaps, uint64_t now_ns, bool is_last)
{
    struct blame blame = {0};

    FOR_EACH (entry, gaps->waiters) {
        if ((*entry)->is_waiting)
            claim_so_far(gaps, *entry, now_ns, is_last);
        else if ((*entry)->has_claim_due && !is_last && may_be_exiting(*entry, now_ns))
            claim_stay(gaps, *entry, (*entry)->stay.seen, true);
        else if ((*entry)->has_claim_due)
            conclude(gaps, *entry, true);
        close_unseen(gaps, *entry);
    }
    FOR_EACH (gap, gaps->unsettled) {
        if (gap->owner) {
            gap->owner->unsettled_ns += gap->length_ns;
            gap->owner->waiter->unsettled_ns += gap->length_ns;
        } else {
            blame.ns[WAIT_OTHER] += gap->length_ns;
            blame.unknown_ns += gap->length_ns;
        }
    }
    gaps->settled_count += gaps->unsettled.count;
    gaps->unsettled.count = 0;
    gaps->is_open = false;
    settle_waits(gaps, &blame, now_ns, is_last);
    settle_waiters(gaps, &blame);
    return blame;
}

void gaps_free(struct gaps *gaps)
{
    FOR_EACH (wait, gaps->waits) {
        site_release((*wait)->site);
        free(*wait);
    }
    FOR_EACH (waiter, gaps->waiters)
        free_waiter(*waiter);
    for (int size = 0; size < LENGTH_CLASS_COUNT; size++)
        site_release(gaps->brief_examples[size]);
    free(gaps->waits.items);
    free(gaps->waiters.items);
    free(gaps->unsettled.items);
}
