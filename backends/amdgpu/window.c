/* Keeps rocprofv3 from recording outside the capture window, through the library in window/.
 *
 * A range opens the gate in every pass. Passes run at different speeds, so times do that only in
 * the first, and the later ones count the dispatches that bear the same numbers. */
#include "backends/amdgpu/amdgpu.h"

#include "backends/amdgpu/protocol.h"
#include "lib/channel/reader.h"
#include "lib/support/clock.h"

#include <string.h>

/* The run's clock starts after the backend's. */
static const uint64_t SLACK_NS = 100000000;

static void warn_of_cost(struct amdgpu *self, const char *why)
{
    self->window.is_gated = false;
    host_log(self->host, PMUX_LEVEL_WARNING,
             "rocprofv3 records the whole run, and --window only cuts the report: %s", why);
}

static int start_run(struct amdgpu *self, struct pmux_error *error)
{
    struct run_window *window = &self->window;
    int rc;

    *window = (struct run_window){.closes_ns = UINT64_MAX};
    if ((rc = channel_read_window(self->host, &window->asked, error)) < 0)
        return rc;
    window->opens_ns = clock_now_ns() + window->asked.begin_ns;
    window->is_gated = self->host->option(self->host, WINDOW_OPTION);
    if (strlen(or_empty(window->asked.range)) >= sizeof((struct gate *)0)->range)
        warn_of_cost(self, "the range's name is too long");
    return 0;
}

static void set_gate(const struct run_window *window, const struct pmux_record_request *request)
{
    struct gate *gate = window->gate.start;

    if (window->asked.range) {
        gate->mode = GATE_BY_RANGE;
        memcpy(gate->range, window->asked.range, strlen(window->asked.range));
        return;
    }
    gate->numbers_dispatches = request->pass_count > 1;
    gate->mode = request->pass == 0 ? GATE_BY_TIME : GATE_BY_NUMBER;
    gate->opens_ns = window->opens_ns;
    gate->closes_ns = UINT64_MAX;
    gate->first_dispatch = window->first_dispatch;
    gate->last_dispatch = window->last_dispatch;
    gate->first_process = request->pass == 0 ? UINT32_MAX : window->first_process;
}

int window_prepare(struct amdgpu *self, const struct pmux_record_request *request, bool counts,
                   struct pmux_error *error)
{
    struct run_window *window = &self->window;
    struct memory_offer offer = {"pmux-window", AMDGPU_GATE, sizeof(struct gate),
                                 .is_inherited = true};
    int rc = request->pass == 0 ? start_run(self, error) : 0;

    if (rc < 0 || !window->is_gated)
        return rc;
    if ((rc = tool_preload(self->host, request->launch, "amdgpu_window")) == -ENOMEM)
        return fail_memory(error);
    if (rc < 0) {
        warn_of_cost(self, "pmux's helper library is missing, or its path has a space or colon");
        return 0;
    }
    if (shared_memory_offer(&window->gate, &offer, request->launch) < 0)
        return fail_errno(error, "cannot share the window with the command");
    set_gate(window, request);
    ((struct gate *)window->gate.start)->writes_ranges = !counts;
    return 0;
}

void window_attach(struct amdgpu *self)
{
    struct run_window *window = &self->window;
    struct gate *gate = window->gate.start;

    if (gate && gate->mode == GATE_BY_TIME && window->asked.end_ns != UINT64_MAX)
        gate->closes_ns = window->closes_ns = clock_now_ns() + window->asked.end_ns + SLACK_NS;
}

bool window_settle(struct amdgpu *self, uint32_t pass, bool has_dispatches)
{
    struct run_window *window = &self->window;
    const struct gate *gate = window->gate.start;

    if (gate && pass == 0) {
        window->opened_ns = gate->opened_ns;
        window->first_process = gate->first_process == UINT32_MAX ? 0 : gate->first_process;
    }
    if (gate && pass == 0 && window->asked.range && !gate->has_met_range && !has_dispatches)
        host_log(self->host, PMUX_LEVEL_WARNING,
                 "--window: the command opened no ROCTx range or region '%s'", window->asked.range);
    if (gate && gate->has_lost_ranges && pass == 0)
        host_log(self->host, PMUX_LEVEL_WARNING,
                 "some ROCTx ranges were lost: too many were open, or they could not be written");
    if (!gate || gate->holds_tool || !has_dispatches)
        return true;
    if (pass == 0)
        warn_of_cost(self, "pmux could not pause this release of the tool");
    else
        host_log(self->host, PMUX_LEVEL_WARNING,
                 "pass %u is left out: pmux could not hold this rocprofv3's counting to the window",
                 pass);
    return pass == 0;
}

static void widen(uint64_t *first, uint64_t *last, uint64_t number)
{
    if (!*first || number < *first)
        *first = number;
    if (number > *last)
        *last = number;
}

void window_choose_dispatches(struct amdgpu *self)
{
    struct run_window *window = &self->window;
    struct capture *capture = &self->capture;

    if (!window->is_gated || window->asked.range)
        return;
    capture->is_limited = true;
    FOR_EACH (dispatch, capture->dispatches) {
        struct agent *agent = &capture->agents.items[dispatch->agent];

        if (dispatch->copy || capture_time(capture, dispatch->end_ns) < window->opens_ns ||
            capture_time(capture, dispatch->begin_ns) > window->closes_ns)
            continue;
        widen(&agent->first_dispatch, &agent->last_dispatch, dispatch->id);
        widen(&window->first_dispatch, &window->last_dispatch, dispatch->id);
    }
}
