/* Small positions of the snake game, drawn as text, and the laws that every position obeys. */
#pragma once

#include "kernels/game/game.h"

/* Rows with their boundary, ending with NULL; `#`, `.` and the fruits as in a map. The first snake
 * is `0`, `1`, `2`... from its head, and the second `a`, `b`, `c`... Rows that are left out below
 * are empty. Both snakes are human, with one life, and move on every tick from tick 1. */
struct game *board_from_rows(const struct game_variant *variant, const char *const *rows);

#define BOARD(...) board_from_rows(game_variants[0], (const char *const[]){__VA_ARGS__, NULL})

/* The first variant on a heap, with no dummies. */
struct game_machinery board_machinery(void);

/* Aborts unless cells, counts and snakes agree. */
void board_assert_sound(const struct game *game);
