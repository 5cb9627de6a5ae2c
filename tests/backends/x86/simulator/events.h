/* The simulated kernel's open events, by descriptor.
 *
 * Time is made up, so that counts are exact. A group that follows another process or a CPU gains a
 * second with each read; CPU N, and the uncore through it, runs at N + 1 times the machine's rates.
 * A thread's own groups gain what it passes to simulated_work, or a second if one event is read
 * alone. A fifth of every count is in the kernel.
 *
 * SIMULATED_MACHINE names the machine, and SIMULATED_FLAGS may hold:
 *   watchdog      the NMI watchdog has a counter
 *   unprivileged  as at perf_event_paranoid 2
 *   host-only     an event needs exclude_guest
 *   held=N        other programs have pinned events on N general counters
 *   later         but only after pmux has tried them on its own thread
 *   slots-held    other programs have one on the slots counter
 *   dead          every count is 0
 *   only-basic    a filter lets only cycles, instructions and Intel's branch events count
 *   no-memory     a filter keeps Intel's memory-bound slots and load misses at 0
 */
#ifndef TESTS_BACKENDS_X86_SIMULATOR_EVENTS_H
#define TESTS_BACKENDS_X86_SIMULATOR_EVENTS_H

#include "tests/backends/x86/simulator/rules.h"

#include <sys/types.h>

/* What event_open returns to have the real kernel open attempt->attr, which it may have changed. */
enum { ASK_THE_KERNEL = -10000 };

int event_open(struct attempt *attempt, int leader);
bool event_exists(int descriptor);
void event_close(int descriptor);
void event_enable(int descriptor, bool enable);
ssize_t event_read(int descriptor, void *buffer, size_t size);

/* Fills in the page that mmap gives. Its index makes rdpmc ask for `descriptor`. */
void event_describe(int descriptor, struct perf_event_mmap_page *page);
uint64_t event_rdpmc(int descriptor);

void simulated_work(uint64_t ns);

#endif
