/* How the computer player chooses its move, under each strategy. */
#include "kernels/game/engine/fill.h"

/* After this many moves for each cell of the board without a fruit, `fill` stops playing safe. */
enum { HUNGER_LIMIT = 2 };

const char *const game_strategy_names[STRATEGY_COUNT] = {"nearest", "fill"};

enum direction game_advice(const struct game *game, uint32_t player) {
    const struct game_snake *snake = &game->players[player].snake;
    const unsigned moves = game_free_moves(game, player);
    if (!moves)
        return snake->heading;
    const enum direction best =
        game->machinery.variant->search(game->pilot, game, snake_segment(snake, 0)->cell, moves);
    return best != DIRECTION_COUNT ? best : (enum direction)__builtin_ctz(moves);
}

/* A route from a file may have been written by hand, so each move of it is checked. */
static bool route_goes_on(const struct game *game) {
    const struct route *route = &game->route;
    return route->made < route->length && game_free_moves(game, 0) >> route->moves[route->made] & 1;
}

static enum direction fill(struct game *game, uint32_t index) {
    if (route_goes_on(game) || lanes_plan(game->lanes, game))
        return game->route.moves[game->route.made++];
    const bool starving = game->players[index].hunger >= HUNGER_LIMIT * game->size * game->size;
    return starving && game_free_moves(game, index) ? game_advice(game, index)
                                                    : scout_advice(game->scout, game, index);
}

enum direction game_computer_move(struct game *game, uint32_t player) {
    return game->players[player].strategy == STRATEGY_FILL ? fill(game, player)
                                                           : game_advice(game, player);
}
