/* Tells the threads of a command what they have waited for, which their regions cannot see.
 *
 * The watcher of `pmux stat` writes to the board, and each thread with regions reads its own slot,
 * when it finds at an edge that it has been blocked. The thread knows how long that was, and takes
 * only the reasons from here. Neither side waits for the other, or trusts it. */
#ifndef BACKENDS_LINUX_ELAPSED_BOARD_H
#define BACKENDS_LINUX_ELAPSED_BOARD_H

#include "backends/linux/account/switches.h"
#include "backends/linux/elapsed/site.h"

#include <pmux/backend.h>

enum { BOARD_REASONS = WAIT_OTHER + 1 };

struct board;
struct board_slot;

/* The watcher's side makes it. NULL for a thread that has no watcher. */
struct board *board_find(const struct pmux_host *host);

/* ---- The watcher. Each accepts a NULL board. ---- */

/* The thread is in a wait that began at `begin_ns`. One shorter than `period_ns` can go unseen. */
void board_see(struct board *board, int tid, const struct site *site, uint64_t begin_ns,
               uint64_t period_ns);
void board_apply(struct board *board, const struct change *change);
/* The thread's records are whole up to `now_ns`, and it is still blocked. */
void board_extend(struct board *board, int tid, uint64_t now_ns);
bool board_is_read(const struct board *board);

/* ---- A thread ---- */

/* NULL if there is no room. The watcher frees it when the thread exits. */
struct board_slot *board_join(struct board *board, int tid, uint64_t now_ns);

/* Divides the `blocked_ns` of the thread's `wait_count` waits since the last call. Adds the part
 * that was seen to ns[] and returns it; the rest is taken to be in the same proportions. */
int64_t board_divide(struct board_slot *slot, int64_t blocked_ns, int64_t wait_count,
                     uint64_t now_ns, int64_t ns[BOARD_REASONS]);

#endif
