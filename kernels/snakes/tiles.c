/* A lock for each square tile of the grid. */
#include "kernels/snakes/gate.h"
#include "kernels/snakes/move.h"
#include "kernels/snakes/mutex.h"

#include <stdlib.h>

enum { TILE_SIDE = 8 };

struct snakes_locks {
    struct gate gate;
    size_t tiles_across;
    struct mutex tiles[];
};

static struct snakes_locks *create(uint32_t size) {
    const size_t across = (size + TILE_SIDE - 1) / TILE_SIDE;
    struct snakes_locks *locks = aligned_alloc(
        _Alignof(struct snakes_locks), sizeof *locks + across * across * sizeof(struct mutex));
    if (!locks)
        return NULL;
    *locks = (struct snakes_locks){.tiles_across = across};
    for (size_t tile = 0; tile < across * across; tile++)
        mutex_init(&locks->tiles[tile]);
    return locks;
}

static void destroy(struct snakes_locks *locks) {
    for (size_t tile = 0; locks && tile < locks->tiles_across * locks->tiles_across; tile++)
        mutex_destroy(&locks->tiles[tile]);
    free(locks);
}

static struct mutex *tile_at(struct snakes_locks *locks, struct snakes_place place) {
    return &locks->tiles[place.y / TILE_SIDE * locks->tiles_across + place.x / TILE_SIDE];
}

/* Every thread takes its two locks in the order of their addresses, so no ring of threads can wait
 * for each other. Often the two are one, which a re-entrant lock allows. */
static inline struct move_result attempt(const struct snakes_board *board, struct move move) {
    struct mutex *to = tile_at(board->locks, move.to);
    struct mutex *tail = tile_at(board->locks, move.tail);
    bool waited = mutex_lock(to < tail ? to : tail);
    waited |= mutex_lock(to < tail ? tail : to);
    const bool moved = move_under_lock(board, move);
    mutex_unlock(to);
    mutex_unlock(tail);
    return (struct move_result){.moved = moved, .waited = waited};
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

const struct snakes_variant snakes_tiles = {
    .name = "tiles",
    .summary = "a lock for each tile of 8 by 8 cells, taken in order",
    .cell_bytes = (double)sizeof(struct mutex) / (TILE_SIDE * TILE_SIDE),
    .create = create,
    .destroy = destroy,
    .step = step,
    .freeze = freeze,
    .thaw = thaw,
    .roam = roam,
};
