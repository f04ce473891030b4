/* Breadth-first search from the head, with a queue of cells. */
#include "kernels/game/engine/lines.h"
#include "kernels/game/game.h"

/* A queued cell carries the first move of the path that found it. Moves enter in order of
 * preference and the queue keeps that order, so the first fruit to come out names the answer. */
enum { MOVE_SHIFT = 16, CELL_MASK = (1 << MOVE_SHIFT) - 1 };

struct pilot {
    uint32_t *queue;
    uint8_t *unseen; /* 1 for a free cell that is not yet queued */
};

static void destroy(struct pilot *pilot) {
    if (!pilot)
        return;
    free(pilot->queue);
    free(pilot->unseen);
    free(pilot);
}

static struct pilot *create(const struct game *game) {
    struct pilot *pilot = lines_allocate(sizeof *pilot);
    if (!pilot)
        return NULL;
    const size_t area = (size_t)game->size * game->size;
    pilot->queue = lines_allocate(area * sizeof *pilot->queue);
    pilot->unseen = lines_allocate(area);
    if (pilot->queue && pilot->unseen)
        return pilot;
    destroy(pilot);
    return NULL;
}

/* Always writes, and keeps the entry only if its cell is new: a branch here would often be
 * mispredicted. */
static inline uint32_t *visit(uint32_t *end, uint32_t entry, uint8_t *unseen) {
    *end = entry;
    end += *unseen;
    *unseen = 0;
    return end;
}

static enum direction search(struct pilot *pilot, const struct game *game, uint32_t head,
                             unsigned moves) {
    const uint8_t *restrict cells = game->cells;
    uint8_t *restrict unseen = pilot->unseen;
    const uint32_t size = game->size;
    for (uint32_t cell = 0; cell < size * size; cell++)
        unseen[cell] = !thing_is_obstacle(cells[cell]);

    uint32_t *end = pilot->queue;
    for (enum direction move = 0; move < DIRECTION_COUNT; move++)
        if (moves >> move & 1) {
            const uint32_t cell = game_neighbour(game, head, move);
            end = visit(end, move << MOVE_SHIFT | cell, unseen + cell);
        }

    for (const uint32_t *next = pilot->queue; next < end; next++) {
        const uint32_t entry = *next, cell = entry & CELL_MASK;
        if (cells[cell] != THING_NONE)
            return (enum direction)(entry >> MOVE_SHIFT);
        uint8_t *here = unseen + cell;
        end = visit(end, entry + 1, here + 1);
        end = visit(end, entry + size, here + size);
        end = visit(end, entry - 1, here - 1);
        end = visit(end, entry - size, here - size);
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
