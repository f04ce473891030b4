/* Small positions of the snake game, and the laws that every position obeys. */
#include "tests/support/boards.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_DRAWN = 10 };

struct game_machinery board_machinery(void) {
    return (struct game_machinery){game_variants[0], queue_variant_named("heap"), 0};
}

struct game *board_from_rows(const struct game_variant *variant, const char *const *rows) {
    struct game_machinery machinery = board_machinery();
    machinery.variant = variant;
    const uint32_t size = strlen(rows[0]);
    struct game *game = game_create(size, &machinery);
    struct segment segments[GAME_MAX_PLAYERS][LONGEST_DRAWN] = {0};
    uint32_t lengths[GAME_MAX_PLAYERS] = {0};
    for (uint32_t cell = 0; rows[cell / size]; cell++) {
        static const char things[] = ".ALFSE#";
        const char symbol = rows[cell / size][cell % size];
        const uint32_t player = g_ascii_islower(symbol);
        if (player || g_ascii_isdigit(symbol)) {
            segments[player][symbol - (player ? 'a' : '0')].cell = cell;
            lengths[player]++;
        } else if (!game_is_boundary(size, cell)) {
            game_put(game, cell, strchr(things, symbol) - things);
        }
    }
    game->player_count = lengths[1] ? 2 : 1;
    for (uint32_t player = 0; player < game->player_count; player++) {
        game_lay_snake(game, player, segments[player], lengths[player]);
        struct game_snake *snake = &game->players[player].snake;
        snake->lives = 1;
        snake->speed = GAME_MAX_SPEED;
        snake->due = 1;
    }
    g_assert_true(game_schedule(game));
    return game;
}

void board_assert_sound(const struct game *game) {
    const uint32_t size = game->size;
    g_autofree uint8_t *holders = g_malloc0((size_t)size * size);
    for (uint32_t player = 0; player < game->player_count; player++) {
        const struct game_snake *snake = &game->players[player].snake;
        g_assert_cmpuint(snake->length, >=, GAME_START_LENGTH);
        g_assert_true(snake->speed >= 1 && snake->speed <= GAME_MAX_SPEED);
        g_assert_true(game->over || (snake->lives > 0 && snake->due > game->tick));
        for (uint32_t index = 0; index < snake->length; index++) {
            const struct segment *segment = snake_segment(snake, index);
            holders[segment->cell] += !segment->broken;
            if (index > 0) {
                const uint32_t step = abs(segment->cell - snake_segment(snake, index - 1)->cell);
                g_assert_true(step == 1 || step == size);
            }
        }
    }
    uint32_t counts[THING_COUNT] = {0};
    for (uint32_t cell = 0; cell < size * size; cell++) {
        counts[game->cells[cell]]++;
        g_assert_cmpuint(holders[cell], ==, game->cells[cell] == THING_SNAKE);
        g_assert_cmpint(game_is_boundary(size, cell), ==, game->cells[cell] == THING_BOUNDARY);
    }
    g_assert_cmpmem(counts, sizeof counts, game->counts, sizeof counts);
}
