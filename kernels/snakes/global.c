/* One lock for the whole grid. */
#include "kernels/snakes/move.h"
#include "kernels/snakes/mutex.h"

#include <sched.h>
#include <stdlib.h>

struct snakes_locks {
    struct mutex grid;
    atomic_bool printer_waits; /* a mutex is not fair, so snakes stand back for the printer */
};

static struct snakes_locks *create(uint32_t size) {
    (void)size;
    struct snakes_locks *locks = aligned_alloc(_Alignof(struct snakes_locks), sizeof *locks);
    if (!locks)
        return NULL;
    mutex_init(&locks->grid);
    atomic_init(&locks->printer_waits, false);
    return locks;
}

static void destroy(struct snakes_locks *locks) {
    if (locks)
        mutex_destroy(&locks->grid);
    free(locks);
}

static inline struct move_result attempt(const struct snakes_board *board, struct move move) {
    const bool waited = mutex_lock(&board->locks->grid);
    const bool moved = move_under_lock(board, move);
    mutex_unlock(&board->locks->grid);
    return (struct move_result){.moved = moved, .waited = waited};
}

static bool step(const struct snakes_board *board, struct snake *snake, struct snakes_log *log,
                 struct snakes_event *event) {
    while (atomic_load(&board->locks->printer_waits))
        sched_yield();
    return move_step(board, snake, log, event, attempt);
}

static void freeze(struct snakes_locks *locks) {
    atomic_store(&locks->printer_waits, true);
    mutex_lock(&locks->grid);
    atomic_store(&locks->printer_waits, false);
}

static void thaw(struct snakes_locks *locks) {
    mutex_unlock(&locks->grid);
}

static struct snakes_tally roam(const struct snakes_board *board, uint32_t first, uint32_t end) {
    return move_roam(board, first, end, attempt);
}

const struct snakes_variant snakes_global = {
    .name = "global",
    .summary = "one lock for the whole grid",
    .create = create,
    .destroy = destroy,
    .step = step,
    .freeze = freeze,
    .thaw = thaw,
    .roam = roam,
};
