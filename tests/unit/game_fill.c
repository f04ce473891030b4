/* Delamain's `fill` strategy: it wins on an empty board, and lasts on any other. */
#include <glib.h>
#include <string.h>

#include "cli/play/files.h"
#include "kernels/game/engine/batch.h"
#include "kernels/mix.h"
#include "tests/support/boards.h"

#define TOP "########"

enum { LONG_ENOUGH = 10000000 };

static struct game *start(uint32_t size, uint32_t players, uint32_t brick_percent, uint64_t seed,
                          enum strategy strategy) {
    const struct game_machinery machinery = board_machinery();
    struct game *game = game_create(size, &machinery);
    for (uint32_t cell = 0; cell < size * size; cell++)
        if (mix(mix(seed) + cell) % 100 < brick_percent)
            game_edit(game, cell, THING_BRICK);
    game->players[0].computer = game->players[1].computer = true;
    game->players[0].strategy = strategy;
    g_assert_true(game_restart(game, players, seed));
    return game;
}

/* Spare lives could hide a crash, so every move is looked at. */
static void fill_without_a_crash(struct game *game) {
    while (!game->over) {
        g_assert_true(game_run(game, game->players[0].snake.due));
        g_assert_false(thing_is_obstacle(game->players[0].met));
        g_assert_cmpuint(game->tick, <, LONG_ENOUGH);
    }
    board_assert_sound(game);
    g_assert_true(game->filled);
    g_assert_cmpuint(game->players[0].snake.length, ==, (game->size - 2) * (game->size - 2));
}

static void test_fills_every_even_board(void) {
    for (uint32_t size = GAME_MIN_SIZE; size <= 20; size += 2)
        for (uint64_t seed = 0; seed < 2000000 / (size * size * size * size); seed++) {
            g_autoptr(Game) game = start(size, 1, 0, seed, STRATEGY_FILL);
            fill_without_a_crash(game);
        }
}

static void test_fills_among_many_fruits(void) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        g_autoptr(Game) game = start(12, 1, 0, seed, STRATEGY_FILL);
        for (uint32_t fruit = 0; fruit < seed; fruit++)
            game_edit(game, mix(seed << 8 | fruit) % 144, THING_APPLE + fruit % THING_EXCHANGE);
        fill_without_a_crash(game);
    }
}

static void test_moves_on_the_usual_board(void) {
    const struct batch_plan plan = {GAME_USUAL_SIZE,
                                    .players = 1,
                                    .threads = 1,
                                    .games = 4,
                                    .steps = LONG_ENOUGH,
                                    .seed = 1,
                                    .strategy = STRATEGY_FILL,
                                    .machinery = board_machinery()};
    struct batch *batch = batch_create(&plan);
    const struct batch_result result = batch_play(batch, NULL);
    batch_destroy(batch);
    g_assert_cmpuint(result.full_boards, ==, plan.games);
    g_assert_cmpuint(result.moves, <=, 60000 * plan.games);
}

static uint64_t moves_made(uint32_t size, uint32_t brick_percent, enum strategy strategy) {
    uint64_t moves = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        g_autoptr(Game) game = start(size, 1, brick_percent, seed, strategy);
        g_assert_true(game_run(game, 100000));
        board_assert_sound(game);
        moves += game->players[0].moves;
    }
    return moves;
}

static void test_outlives_nearest_alone(void) {
    g_assert_cmpuint(moves_made(13, 0, STRATEGY_FILL), >, 3 * moves_made(13, 0, STRATEGY_NEAREST));
    g_assert_cmpuint(moves_made(14, 5, STRATEGY_FILL), >, 3 * moves_made(14, 5, STRATEGY_NEAREST));
}

static void test_outlives_nearest_in_a_duel(void) {
    uint32_t deaths[GAME_MAX_PLAYERS] = {0};
    for (uint64_t seed = 0; seed < 100; seed++) {
        g_autoptr(Game) game = start(14, 2, 0, seed, STRATEGY_FILL);
        g_assert_true(game_run(game, LONG_ENOUGH));
        for (uint32_t player = 0; player < GAME_MAX_PLAYERS; player++)
            deaths[player] += game->players[player].snake.lives == 0;
    }
    g_assert_cmpuint(2 * deaths[0], <, deaths[1]);
}

static void test_choices_off_the_lanes(void) {
    static const struct {
        const char *rows[8];
        enum direction choice;
    } cases[] = {
        /* Not into a dead end, even for a fruit. */
        {{TOP, "#210A#.#", "#...#..#"}, DIRECTION_DOWN},
        /* Not to a cell that the other snake may take. */
        {{TOP, "#210Aab#", "#.....c#"}, DIRECTION_DOWN},
        /* A brick costs one life, and the boundary all. */
        {{TOP, "#...210#", "#A....##"}, DIRECTION_DOWN},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(Game) game = board_from_rows(game_variants[0], cases[index].rows);
        game->players[0].strategy = STRATEGY_FILL;
        g_assert_cmpint(game_computer_move(game, 0), ==, cases[index].choice);
    }
}

static struct game *reread(const char *text, GError **error) {
    const struct game_machinery machinery = board_machinery();
    return game_from_text("file", text, &machinery, error);
}

static void test_saved_games_go_on_alike(void) {
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(Game) kept = start(8 + seed % 3, 1 + seed / 9, 0, seed, STRATEGY_FILL);
        while (!kept->over) {
            g_autofree char *text = game_to_text(kept);
            g_autoptr(Game) loaded = reread(text, NULL);
            g_assert_nonnull(loaded);
            const uint64_t until = kept->tick + 23;
            g_assert_true(game_run(kept, until) && game_run(loaded, until));
            g_assert_cmphex(game_checksum(loaded), ==, game_checksum(kept));
        }
    }
}

static void test_routes_written_by_hand(void) {
    g_autoptr(Game) game = start(8, 1, 0, 1, STRATEGY_FILL);
    g_autofree char *text = game_to_text(game);
    *strstr(text, "route") = '\0';

    g_autofree char *fatal = g_strconcat(text, "route up up\nend\n", NULL);
    g_autoptr(Game) loaded = reread(fatal, NULL);
    fill_without_a_crash(loaded);

    g_autoptr(GError) error = NULL;
    g_autofree char *wrong = g_strconcat(text, "route right north\nend\n", NULL);
    g_assert_null(reread(wrong, &error));
    g_assert_nonnull(strstr(error->message, "\"north\" is none of"));

    g_autoptr(GString) endless = g_string_append(g_string_new(text), "route");
    for (int move = 0; move <= 64; move++)
        g_string_append(endless, " down");
    g_string_append(endless, "\nend\n");
    g_clear_error(&error);
    g_assert_null(reread(endless->str, &error));
    g_assert_nonnull(strstr(error->message, "at most 64 moves"));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fill/fills-every-even-board", test_fills_every_even_board);
    g_test_add_func("/fill/fills-among-many-fruits", test_fills_among_many_fruits);
    g_test_add_func("/fill/moves-on-the-usual-board", test_moves_on_the_usual_board);
    g_test_add_func("/fill/outlives-nearest-alone", test_outlives_nearest_alone);
    g_test_add_func("/fill/outlives-nearest-in-a-duel", test_outlives_nearest_in_a_duel);
    g_test_add_func("/fill/choices-off-the-lanes", test_choices_off_the_lanes);
    g_test_add_func("/fill/saved-games-go-on-alike", test_saved_games_go_on_alike);
    g_test_add_func("/fill/routes-written-by-hand", test_routes_written_by_hand);
    return g_test_run();
}
