/* The device memory that the process holds. */
#include "lib/channel/writer.h"

#include "lib/gpu_records/allocations.h"
#include "lib/support/clock.h"

#include <pthread.h>

/* Held while a total is sent, so that totals arrive in their order. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct allocations table;

static void send_total(const struct device_total *total)
{
    uint64_t now_ns = clock_now_ns();

    channel_send(&(struct message){.is = {.kind = MESSAGE_MEMORY,
                                          .device = total->device,
                                          .begin_ns = now_ns,
                                          .end_ns = now_ns,
                                          .bytes = total->bytes}});
}

void channel_allocated(uint64_t address, uint64_t device, uint64_t bytes)
{
    const struct device_total *total;

    pthread_mutex_lock(&lock);
    if ((total = allocations_add(&table, address, device, bytes)))
        send_total(total);
    else
        channel_count_lost(1);
    pthread_mutex_unlock(&lock);
}

void channel_freed(uint64_t address)
{
    const struct device_total *total;

    pthread_mutex_lock(&lock);
    if ((total = allocations_remove(&table, address)))
        send_total(total);
    pthread_mutex_unlock(&lock);
}

void channel_freed_all(uint64_t device)
{
    pthread_mutex_lock(&lock);
    allocations_drop_device(&table, device);
    send_total(&(struct device_total){device, 0});
    pthread_mutex_unlock(&lock);
}
