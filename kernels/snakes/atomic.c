/* No mutex: a move takes its cell by compare-and-swap.
 *
 * That alone would keep snakes apart, but not the log true: a snake could find a cell taken, and
 * have its death logged after the move that left that cell. So a move marks both of its cells HELD
 * until it has its place in the log, and a death takes its place only if no event has come since it
 * looked. No thread waits while it holds a cell, so none can deadlock. */
#include "kernels/snakes/gate.h"
#include "kernels/snakes/move.h"

#include <stdlib.h>

enum { HELD = UINT16_MAX, SPINS_BEFORE_YIELD = 256 };

_Static_assert((int)SNAKES_MOST_SIZE < (int)HELD, "no snake's mark may read as HELD");

struct snakes_locks {
    struct gate gate;
};

static struct snakes_locks *create(uint32_t size) {
    (void)size;
    return calloc(1, sizeof(struct snakes_locks));
}

static void destroy(struct snakes_locks *locks) {
    free(locks);
}

/* What a cell holds once no move does. With more threads than cores, the holder may need this core
 * in order to finish. */
static inline snakes_cell look(const snakes_cell *cell, bool *waited) {
    for (uint64_t spins = 0;; spins++) {
        const snakes_cell seen = __atomic_load_n(cell, __ATOMIC_ACQUIRE);
        if (__builtin_expect(seen != HELD, true))
            return seen;
        *waited = true;
        if (spins >= SPINS_BEFORE_YIELD)
            sched_yield();
    }
}

/* Whether the cell is taken, and if so at the very place in the log that the death gets. */
static inline bool is_blocked(const snakes_cell *to, struct move move, bool *waited) {
    if (!move.log)
        return look(to, waited) != SNAKES_EMPTY;
    move.event->milliseconds = move.log->clock();
    for (;;) {
        uint64_t order = atomic_load(&move.log->events);
        if (look(to, waited) == SNAKES_EMPTY)
            return false;
        if (atomic_compare_exchange_strong(&move.log->events, &order, order + 1)) {
            move.event->order = order;
            return true;
        }
    }
}

static inline struct move_result attempt(const struct snakes_board *board, struct move move) {
    snakes_cell *to = cell_at(board, move.to);
    snakes_cell *tail = cell_at(board, move.tail);
    bool waited = false;
    for (;; waited = true) {
        if (is_blocked(to, move, &waited))
            return (struct move_result){.moved = false, .waited = waited};
        if (__sync_bool_compare_and_swap(to, SNAKES_EMPTY, HELD))
            break;
    }
    __atomic_store_n(tail, HELD, __ATOMIC_RELAXED); /* only its own snake writes a taken cell */
    move_stamp(move);
    __atomic_store_n(tail, SNAKES_EMPTY, __ATOMIC_RELEASE);
    __atomic_store_n(to, move.mark, __ATOMIC_RELEASE);
    return (struct move_result){.moved = true, .waited = waited};
}

static bool step(const struct snakes_board *board, struct snake *snake, struct snakes_log *log,
                 struct snakes_event *event) {
    gate_enter(&board->locks->gate);
    const bool moved = move_step(board, snake, log, event, attempt);
    gate_leave(&board->locks->gate);
    return moved;
}

static void freeze(struct snakes_locks *locks) {
    gate_close(&locks->gate);
}

static void thaw(struct snakes_locks *locks) {
    gate_open(&locks->gate);
}

static struct snakes_tally roam(const struct snakes_board *board, uint32_t first, uint32_t end) {
    return move_roam(board, first, end, attempt);
}

const struct snakes_variant snakes_atomic = {
    .name = "atomic",
    .summary = "no mutex: compare-and-swap on the cells themselves",
    .create = create,
    .destroy = destroy,
    .step = step,
    .freeze = freeze,
    .thaw = thaw,
    .roam = roam,
};
