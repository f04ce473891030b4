/* Breadth-first search from the head, with a queue of cells. */
#include "kernels/game/engine/lines.h"
#include "kernels/game/game.h"

/* A queued cell carries the first move of the path that found it. Moves enter in order of
 * preference and the queue keeps that order, so the first fruit to be seen names the answer. */
enum { MOVE_SHIFT = 16, CELL_MASK = (1 << MOVE_SHIFT) - 1 };

struct pilot {
    uint32_t *queue;
    uint8_t *cells; /* a copy of the board, on which a queued cell becomes a brick */
};

static void destroy(struct pilot *pilot) {
    if (!pilot)
        return;
    free(pilot->queue);
    free(pilot->cells);
    free(pilot);
}

static struct pilot *create(const struct game *game) {
    struct pilot *pilot = lines_allocate(sizeof *pilot);
    if (!pilot)
        return NULL;
    const size_t area = (size_t)game->size * game->size;
    pilot->queue = lines_allocate(area * sizeof *pilot->queue);
    pilot->cells = lines_allocate(area);
    if (pilot->queue && pilot->cells)
        return pilot;
    destroy(pilot);
    return NULL;
}

/* Queues a free cell, and returns whether it holds a fruit. Wavefronts are regular enough for these
 * branches to be predicted, which makes them faster than arithmetic in their place. */
static inline bool visit(uint32_t **end, uint32_t entry, uint8_t *cell) {
    if (thing_is_obstacle(*cell))
        return false;
    if (*cell != THING_NONE)
        return true;
    *cell = THING_BRICK;
    *(*end)++ = entry;
    return false;
}

static enum direction search(struct pilot *pilot, const struct game *game, uint32_t head,
                             unsigned moves) {
    const uint32_t size = game->size;
    uint8_t *cells = memcpy(pilot->cells, game->cells, (size_t)size * size);
    uint32_t *end = pilot->queue;
    for (enum direction move = 0; move < DIRECTION_COUNT; move++) {
        const uint32_t cell = game_neighbour(game, head, move);
        if (moves >> move & 1 && visit(&end, move << MOVE_SHIFT | cell, cells + cell))
            return move;
    }
    for (const uint32_t *next = pilot->queue; next < end; next++) {
        const uint32_t entry = *next;
        uint8_t *here = cells + (entry & CELL_MASK);
        if (visit(&end, entry + 1, here + 1) || visit(&end, entry + size, here + size) ||
            visit(&end, entry - 1, here - 1) || visit(&end, entry - size, here - size))
            return (enum direction)(entry >> MOVE_SHIFT);
    }
    return DIRECTION_COUNT;
}

const struct game_variant game_bfs = {
    .name = "bfs",
    .summary = "breadth-first search with a queue of cells",
    .create = create,
    .destroy = destroy,
    .search = search,
};
