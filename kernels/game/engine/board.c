/* Making, laying out and editing a game's board. */
#include <stdlib.h>
#include <string.h>

#include "kernels/game/engine/fill.h"
#include "kernels/game/engine/lines.h"
#include "kernels/mix.h"

const struct game_variant *game_variant_named(const char *name) {
    const struct game_variant *const *variant = game_variants;
    while (*variant && strcmp((*variant)->name, name) != 0)
        variant++;
    return *variant;
}

static bool allocate(struct game *game) {
    const uint32_t area = game->size * game->size;
    uint32_t capacity = 1;
    while (capacity <= area)
        capacity *= 2;
    for (uint32_t player = 0; player < GAME_MAX_PLAYERS; player++) {
        struct game_snake *snake = &game->players[player].snake;
        snake->ring_mask = capacity - 1;
        snake->ring = lines_allocate(capacity * sizeof *snake->ring);
        if (!snake->ring)
            return false;
    }
    game->cells = lines_allocate(area);
    game->map = lines_allocate(area);
    game->pilot = game->machinery.variant->create(game);
    game->route.moves = lines_allocate(area);
    game->lanes = lanes_create(game);
    game->scout = scout_create(game);
    return game->cells && game->map && game->pilot && game->route.moves && game->lanes &&
           game->scout;
}

struct game *game_create(uint32_t size, const struct game_machinery *machinery) {
    struct game *game = lines_allocate(sizeof *game);
    if (!game)
        return NULL;
    *game = (struct game){
        .size = size,
        .counts[THING_NONE] = size * size,
        .offsets = {1, (int32_t)size, -1, -(int32_t)size},
        .machinery = *machinery,
    };
    if (!allocate(game)) {
        game_destroy(game);
        return NULL;
    }
    for (uint32_t cell = 0; cell < size * size; cell++)
        if (game_is_boundary(size, cell)) {
            game->map[cell] = THING_BOUNDARY;
            game_put(game, cell, THING_BOUNDARY);
        }
    return game;
}

void game_destroy(struct game *game) {
    if (!game)
        return;
    if (game->queue)
        game->machinery.queue->destroy(game->queue);
    game->machinery.variant->destroy(game->pilot);
    for (uint32_t player = 0; player < GAME_MAX_PLAYERS; player++)
        free(game->players[player].snake.ring);
    lanes_destroy(game->lanes);
    scout_destroy(game->scout);
    free(game->route.moves);
    free(game->cells);
    free(game->map);
    free(game);
}

void game_clear(struct game *game) {
    game->player_count = 0;
    game->route.made = game->route.length = 0;
    for (uint32_t cell = 0; cell < game->size * game->size; cell++)
        if (game->cells[cell] != game->map[cell])
            game_put(game, cell, game->map[cell]);
}

/* The first snake lies along the top row from the left corner; the second is its half turn. */
uint32_t game_start_cell(uint32_t size, uint32_t player, uint32_t index) {
    const uint32_t cell = size + GAME_START_LENGTH - index;
    return player == 0 ? cell : size * size - 1 - cell;
}

bool game_is_start_cell(uint32_t size, uint32_t cell) {
    for (uint32_t player = 0; player < GAME_MAX_PLAYERS; player++)
        for (uint32_t index = 0; index < GAME_START_LENGTH; index++)
            if (cell == game_start_cell(size, player, index))
                return true;
    return false;
}

void game_lay_snake(struct game *game, uint32_t player, const struct segment *segments,
                    uint32_t length) {
    struct game_snake *snake = &game->players[player].snake;
    snake->length = length;
    for (uint32_t index = 0; index < length; index++) {
        *snake_segment(snake, index) = segments[index];
        if (!segments[index].broken)
            game_put(game, segments[index].cell, THING_SNAKE);
    }
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++)
        if (game_neighbour(game, segments[1].cell, direction) == segments[0].cell)
            snake->heading = direction;
}

enum edit_result game_edit(struct game *game, uint32_t cell, enum thing thing) {
    if (game->cells[cell] == THING_BOUNDARY)
        return EDIT_ON_BOUNDARY;
    if (game->cells[cell] == THING_SNAKE)
        return EDIT_ON_SNAKE;
    /* A random fruit may lie on a start cell, and may be taken away. */
    if (thing != THING_NONE && game_is_start_cell(game->size, cell))
        return EDIT_ON_START;
    game->map[cell] = (uint8_t)thing;
    game_put(game, cell, thing);
    game->route.made = game->route.length = 0;
    return EDIT_DONE;
}

static uint64_t add_player(uint64_t sum, const struct game *game, const struct player *player) {
    const struct game_snake *snake = &player->snake;
    sum = mix(mix(mix(sum ^ snake->lives) ^ snake->speed) ^ (snake->due - game->tick));
    sum = mix(sum ^ player->computer);
    if (player->strategy == STRATEGY_FILL)
        sum = mix(sum ^ player->hunger);
    for (uint32_t turn = 0; turn < player->turn_count; turn++)
        sum = mix(sum ^ player->turns[turn]);
    for (uint32_t index = 0; index < snake->length; index++) {
        const struct segment *segment = snake_segment(snake, index);
        sum = mix(sum ^ (2u * segment->cell + segment->broken));
    }
    return sum;
}

uint64_t game_checksum(const struct game *game) {
    uint64_t sum = mix(mix(game->tick) ^ game->random);
    for (uint32_t cell = 0; cell < game->size * game->size; cell++)
        if (game->cells[cell] != THING_NONE)
            sum += mix(256 * cell + game->cells[cell]);
    for (uint32_t player = 0; player < game->player_count; player++)
        sum = add_player(sum, game, &game->players[player]);
    for (uint32_t move = game->route.made; move < game->route.length; move++)
        sum = mix(sum ^ game->route.moves[move]);
    return sum;
}
