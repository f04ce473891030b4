/* A gate that any number of snakes pass together, and that the printer closes to be alone. Once it
 * is closed no further snake enters, so the printer cannot starve. */
#pragma once

#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>

/* The low half counts the snakes inside; the high half, how often the gate has been closed. */
struct gate {
    _Atomic uint64_t state;
};

static const uint64_t gate_closed = UINT64_C(1) << 32;

static inline void gate_enter(struct gate *gate) {
    for (;;) {
        uint64_t state = atomic_load(&gate->state);
        if (state >= gate_closed)
            sched_yield();
        else if (atomic_compare_exchange_weak(&gate->state, &state, state + 1))
            return;
    }
}

static inline void gate_leave(struct gate *gate) {
    atomic_fetch_sub(&gate->state, 1);
}

static inline void gate_close(struct gate *gate) {
    atomic_fetch_add(&gate->state, gate_closed);
    while (atomic_load(&gate->state) % gate_closed != 0)
        sched_yield();
}

static inline void gate_open(struct gate *gate) {
    atomic_fetch_sub(&gate->state, gate_closed);
}
