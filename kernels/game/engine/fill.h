/* Delamain's `fill` strategy. Alone on an empty board of even side, it drives in lanes and always
 * fills the board. Anywhere else it keeps a way out for as long as it can. */
#pragma once

#include "kernels/game/engine/engine.h"

/* Room for the searches, so that no move allocates. NULL without memory. */
struct lanes *lanes_create(const struct game *game);
void lanes_destroy(struct lanes *lanes);
struct scout *scout_create(const struct game *game);
void scout_destroy(struct scout *scout);

/* Sets the game's route, to a fruit. False if the position does not suit lanes. */
bool lanes_plan(struct lanes *lanes, struct game *game);

/* A move after which the snake can still reach its tail, or else the one with the most room. */
enum direction scout_advice(struct scout *scout, const struct game *game, uint32_t player);

/* Counting the next move as 1, the first move that may enter the cell of this segment. A tail
 * that is about to move is still in the way. */
static inline uint32_t segment_free_from(const struct game_snake *snake, uint32_t index) {
    return snake->length - index + 1;
}
