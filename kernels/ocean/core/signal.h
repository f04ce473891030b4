/* A count that one thread raises and others wait on. */
#pragma once

#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Two lines, since processors fetch them in pairs. */
enum { CACHE_LINE_PAIR = 128, SPINS_BEFORE_YIELDING = 1000 };

struct signal {
    alignas(CACHE_LINE_PAIR) _Atomic uint64_t count;
};

/* Whoever sees the count also sees all that was written before it. */
static inline void signal_raise(struct signal *signal, uint64_t count) {
    atomic_store_explicit(&signal->count, count, memory_order_release);
}

static inline bool signal_reached(const struct signal *signal, uint64_t count) {
    return atomic_load_explicit(&signal->count, memory_order_acquire) >= count;
}

/* Spins for about a microsecond, then yields, in case the awaited thread needs this very core. */
static inline void signal_await(const struct signal *signal, uint64_t count) {
    for (uint64_t spins = 0; !signal_reached(signal, count); spins++)
        if (spins >= SPINS_BEFORE_YIELDING)
            sched_yield();
}
