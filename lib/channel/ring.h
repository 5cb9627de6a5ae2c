/* The shared memory: one ring of bytes, with any number of writers and one reader. Writers take
 * turns under a robust lock and move `head` last, so one that dies leaves no half message. The
 * reader never takes the lock, so nothing that the command does can block it. */
#ifndef LIB_CHANNEL_RING_H
#define LIB_CHANNEL_RING_H

#include "lib/channel/message.h"
#include "lib/channel/thread.h"

#include <stdbool.h>
#include <string.h>

enum { RING_SIZE = 8 << 20, RING_RANGE_SIZE = 1024, RING_DEVICE_LIMIT = 256 };

/* The launches of kernels on one device, by all processes, numbered from 1. */
struct ring_launches {
    _Atomic uint64_t device; /* 0 in an entry that is free */
    _Atomic uint64_t count;
    uint64_t first, last; /* in the capture window */
};

struct ring {
    pthread_mutex_t lock;
    _Atomic uint64_t lost;
    _Atomic int64_t owed;                 /* records that were announced and have not been sent */
    _Atomic uint64_t opens_ns, closes_ns; /* the capture window, by time */
    char range[RING_RANGE_SIZE];          /* or by the name of a range */
    bool is_by_number, numbers_launches;  /* or by the numbers of launches */
    struct ring_launches launches[RING_DEVICE_LIMIT];
    _Atomic uint32_t closed;
    _Atomic uint32_t bell;              /* the reader sleeps on it */
    _Alignas(64) _Atomic uint32_t head; /* bytes written and read; both wrap around */
    _Alignas(64) _Atomic uint32_t tail;
    _Alignas(64) unsigned char bytes[RING_SIZE];
};

/* The values, the name and the detail follow it. */
struct ring_header {
    struct message_numbers numbers;
    uint32_t name_length, detail_length;
};

/* In the command: the ring that it has joined, or NULL. */
struct ring *ring_joined(void);

static inline void ring_call_reader(struct ring *ring)
{
    atomic_fetch_add(&ring->bell, 1);
    word_wake(&ring->bell);
}

/* Finds or takes the device's entry. NULL if none is left. */
static inline struct ring_launches *ring_launches_of(struct ring *ring, uint64_t device)
{
    for (size_t i = 0; device && i < RING_DEVICE_LIMIT; i++) {
        uint64_t owner = ring->launches[i].device;

        if (!owner && atomic_compare_exchange_strong(&ring->launches[i].device, &owner, device))
            owner = device;
        if (owner == device)
            return &ring->launches[i];
    }
    return NULL;
}

/* How many of `length` bytes at `position` come before the ring's end. */
static inline size_t ring_before_end(uint32_t position, size_t length)
{
    size_t room = RING_SIZE - position % RING_SIZE;

    return length < room ? length : room;
}

#endif
