/* No mutex: a move holds the cells that it depends on by compare-and-swap.
 *
 * Just swapping the head into an empty cell would keep snakes apart, but not the log true: a snake
 * could find a cell taken, and have its death logged after the move that left that cell. So a cell
 * is held from the look at it until the event has its place in the log.
 *
 * This cannot deadlock. A thread waits with a cell in hand only if that cell was empty, and then
 * for its own tail; whoever holds that tail found it taken, and so waits for nothing. */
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

/* With more threads than cores, the holder may need this core in order to finish. */
static void await_release(const snakes_cell *cell) {
    for (uint64_t spins = 0; __atomic_load_n(cell, __ATOMIC_RELAXED) == HELD; spins++) {
        if (spins >= SPINS_BEFORE_YIELD)
            sched_yield();
    }
}

/* Returns what the cell held, of which `guess` is the likeliest. */
// NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes to the cell
static inline snakes_cell hold(snakes_cell *cell, snakes_cell guess, bool *waited) {
    snakes_cell seen = guess;
    while (
        !__atomic_compare_exchange_n(cell, &seen, HELD, true, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
        if (seen == HELD) {
            *waited = true;
            await_release(cell);
            seen = guess;
        }
    }
    return seen;
}

// NOLINTNEXTLINE(readability-non-const-parameter): as above
static inline void release(snakes_cell *cell, snakes_cell value) {
    __atomic_store_n(cell, value, __ATOMIC_RELEASE);
}

static inline struct move_result attempt(const struct snakes_board *board, struct move move) {
    snakes_cell *to = cell_at(board, move.to);
    snakes_cell *tail = cell_at(board, move.tail);
    bool waited = false;
    const snakes_cell occupant = hold(to, SNAKES_EMPTY, &waited);
    if (occupant != SNAKES_EMPTY) {
        move_stamp(move);
        release(to, occupant);
        return (struct move_result){.moved = false, .waited = waited};
    }
    hold(tail, move.mark, &waited);
    move_stamp(move);
    release(to, move.mark);
    release(tail, SNAKES_EMPTY);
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
