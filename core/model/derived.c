#include "core/model/derived.h"

#include "lib/support/name.h"

const struct derivation derivations[DERIVED_COUNT] = {
    {"duration_time", "ns", "Elapsed time", KIND_ELAPSED},
    {"dispatches", NULL, "Kernels that ran on any accelerator", PMUX_KIND_CUMULATIVE},
    {"dispatch_ns", "ns", "The durations of those kernels, added up", PMUX_KIND_CUMULATIVE},
    {"copies", NULL, "Copies to, from and on accelerators", PMUX_KIND_CUMULATIVE},
    {"copy_bytes", "bytes", "What those copies moved", PMUX_KIND_CUMULATIVE},
    {"accelerator_compute_ns", "ns", "Time in which some kernel ran", PMUX_KIND_GAUGE},
    {"accelerator_copy_ns", "ns", "Time in which only copies ran", PMUX_KIND_GAUGE},
    {"accelerator_idle_ns", "ns", "Time in which no kernel or copy ran", PMUX_KIND_GAUGE},
    {"idle_host_work_ns", "ns", "Idle time in which the host had launched nothing",
     PMUX_KIND_GAUGE},
    {"idle_launch_ns", "ns", "Idle time in which work was being launched", PMUX_KIND_GAUGE},
    {"idle_sync_ns", "ns", "Idle time in and right after synchronizing calls", PMUX_KIND_GAUGE},
    {"idle_allocation_ns", "ns", "Idle time in calls that allocate or free", PMUX_KIND_GAUGE},
    {"idle_stall_ns", "ns", "Idle time in which launched work was long overdue", PMUX_KIND_GAUGE},
    {"accelerator_computation_ns", "ns", "Time in which a kernel computed", PMUX_KIND_GAUGE},
    {"accelerator_communication_ns", "ns", "Time in which a kernel communicated", PMUX_KIND_GAUGE},
    {"accelerator_overlap_ns", "ns", "Time in which kernels did both", PMUX_KIND_GAUGE},
    {"accelerator_window_ns", "ns", "The part of the run that its records cover", KIND_ELAPSED},
    {"accelerator_memory_peak", "bytes", "The most that a process had on one accelerator",
     PMUX_KIND_PEAK},
    {"samples", NULL, "Samples of any event", PMUX_KIND_CUMULATIVE},
    {"whole_stacks", NULL, "Samples whose stack reaches the thread's entry", PMUX_KIND_CUMULATIVE},
    {"inclusive_share", "%", "Its share together with all that it calls", PMUX_KIND_GAUGE},
    {"inclusive_ns", "ns", "The time of all kernels launched within it", PMUX_KIND_CUMULATIVE},
    {"own_copy_ns", "ns", "The time of the copies that it launched", PMUX_KIND_CUMULATIVE},
    {"critical_ns", "ns", "The elapsed time that was lost to its waits", PMUX_KIND_CUMULATIVE},
    {"calls", NULL, "How often it ran", PMUX_KIND_CUMULATIVE},
    {"total_ns", "ns", "The time of all its calls", PMUX_KIND_CUMULATIVE},
    {"share", "%", "Its part of all kernels' or waits' time, or of the first sampled event",
     PMUX_KIND_GAUGE},
    {"mean_ns", "ns", "The mean time of a call", PMUX_KIND_GAUGE},
    {"min_ns", "ns", "The shortest call", PMUX_KIND_GAUGE},
    {"max_ns", "ns", "The longest call", PMUX_KIND_GAUGE},
    {"stddev_ns", "ns", "The standard deviation of the calls", PMUX_KIND_GAUGE},
};

bool is_derived_name(const char *name)
{
    for (enum derived which = 0; which <= DERIVED_TOTAL_NS; which++)
        if ((which < DERIVED_SAMPLES || which >= DERIVED_CALLS) &&
            name_equal(derivations[which].name, name))
            return true;
    return false;
}
