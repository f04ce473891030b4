/* Each rule of the snake game, on a small board. */
#include <glib.h>

#include "cli/play/files.h"
#include "tests/support/boards.h"

#define TOP "########"

static uint32_t at(const struct game *game, uint32_t x, uint32_t y) {
    return y * game->size + x;
}

static struct game_snake *snake_of(struct game *game, uint32_t player) {
    return &game->players[player].snake;
}

static uint32_t head_of(struct game *game, uint32_t player) {
    return snake_segment(snake_of(game, player), 0)->cell;
}

static void play(struct game *game, uint32_t ticks) {
    g_assert_true(game_run(game, game->tick + ticks));
    board_assert_sound(game);
}

static struct game *new_game(uint32_t size, uint32_t players, uint64_t seed) {
    const struct game_machinery machinery = board_machinery();
    struct game *game = game_create(size, &machinery);
    g_assert_true(game_restart(game, players, seed));
    return game;
}

static void test_start(void) {
    g_autoptr(Game) game = new_game(30, 2, 1);
    board_assert_sound(game);
    g_assert_cmpuint(head_of(game, 0), ==, at(game, 3, 1));
    g_assert_cmpuint(head_of(game, 1), ==, at(game, 26, 28));
    g_assert_cmpuint(game_fruit_count(game), ==, 2);
    for (uint32_t player = 0; player < 2; player++) {
        const struct game_snake *snake = snake_of(game, player);
        g_assert_cmpuint(snake->heading, ==, player ? DIRECTION_LEFT : DIRECTION_RIGHT);
        g_assert_true(snake->length == 3 && snake->lives == 1 && snake->speed == 3);
        g_assert_cmpuint(snake_score(snake), ==, 0);
    }
}

static void test_speed_sets_the_period(void) {
    for (uint32_t speed = 1; speed <= 5; speed++) {
        g_autoptr(Game) game = BOARD(TOP, "#210...#", "#A.....#");
        snake_of(game, 0)->speed = speed;
        play(game, 6 - speed);
        g_assert_cmpuint(head_of(game, 0), ==, at(game, 4, 1));
        play(game, 1);
        g_assert_cmpuint(head_of(game, 0), ==, at(game, 5, 1));
    }
}

static void test_turns(void) {
    g_autoptr(Game) game = BOARD(TOP, "#.210.A#");
    g_assert_false(game_turn(game, 0, DIRECTION_LEFT));
    g_assert_false(game_turn(game, 0, DIRECTION_RIGHT));
    g_assert_true(game_turn(game, 0, DIRECTION_DOWN));
    g_assert_false(game_turn(game, 0, DIRECTION_UP));
    g_assert_true(game_turn(game, 0, DIRECTION_LEFT));
    g_assert_true(game_turn(game, 0, DIRECTION_DOWN));
    g_assert_false(game_turn(game, 0, DIRECTION_RIGHT));
    const uint32_t path[] = {at(game, 4, 2), at(game, 3, 2), at(game, 3, 3), at(game, 3, 4)};
    for (size_t move = 0; move < G_N_ELEMENTS(path); move++) {
        play(game, 1);
        g_assert_cmpuint(head_of(game, 0), ==, path[move]);
    }
}

static void test_fruit(void) {
    static const struct {
        enum thing fruit;
        uint32_t speed_before, length, lives, speed;
    } cases[] = {
        {THING_APPLE, 3, 4, 1, 3},    {THING_LIFE, 3, 3, 2, 3},   {THING_FASTER, 3, 3, 1, 4},
        {THING_FASTER, 5, 3, 1, 5},   {THING_SLOWER, 3, 3, 1, 2}, {THING_SLOWER, 1, 3, 1, 1},
        {THING_EXCHANGE, 3, 3, 1, 3},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(Game) game = BOARD(TOP, "#210...#", "#A.....#");
        game_put(game, at(game, 4, 1), cases[index].fruit);
        struct game_snake *snake = snake_of(game, 0);
        snake->speed = cases[index].speed_before;
        play(game, 1);
        g_assert_cmpuint(snake->length, ==, cases[index].length);
        g_assert_cmpuint(snake->lives, ==, cases[index].lives);
        g_assert_cmpuint(snake->speed, ==, cases[index].speed);
        g_assert_cmpuint(snake->due, ==, 1 + 6 - cases[index].speed);
        g_assert_cmpuint(game_fruit_count(game), ==, 2);
    }
}

static void test_shares_of_fruit(void) {
    static const double shares[2][THING_BRICK] = {{0, .65, .10, .15, .10, 0},
                                                  {0, .55, .10, .15, .10, .10}};
    enum { GAMES = 20000 };
    for (uint32_t players = 1; players <= 2; players++) {
        g_autoptr(Game) game = new_game(8, players, 0);
        double seen[THING_BRICK] = {0}, places[64] = {0};
        for (uint64_t seed = 0; seed < GAMES; seed++) {
            g_assert_true(game_restart(game, players, seed));
            for (uint32_t cell = 0; cell < 64; cell++)
                if (thing_is_fruit(game->cells[cell])) {
                    seen[game->cells[cell]] += 1.0 / GAMES / players;
                    places[cell] += 1.0 / GAMES / players;
                }
        }
        for (enum thing fruit = THING_APPLE; fruit < THING_BRICK; fruit++)
            g_assert_cmpfloat_with_epsilon(seen[fruit], shares[players - 1][fruit], 0.01);
        g_assert_true((seen[THING_EXCHANGE] > 0) == (players == 2));
        for (uint32_t cell = 0; cell < 64; cell++)
            if (game->cells[cell] < THING_BRICK)
                g_assert_cmpfloat_with_epsilon(places[cell], 1.0 / (36 - 3 * players), 0.005);
    }
}

static void test_exchange(void) {
    g_autoptr(Game) game = BOARD(TOP, "#210E..#", "#......#", "#..abcd#");
    snake_of(game, 1)->lives = 7;
    snake_of(game, 1)->speed = 1;
    play(game, 1);
    g_assert_cmpuint(head_of(game, 0), ==, at(game, 2, 3));
    g_assert_cmpuint(head_of(game, 1), ==, at(game, 4, 1));
    g_assert_true(snake_of(game, 0)->length == 4 && snake_of(game, 0)->lives == 7);

    /* Each snake keeps its own pace, and obeys its new player. */
    g_assert_true(game_turn(game, 1, DIRECTION_DOWN));
    game_put(game, at(game, 4, 2), THING_NONE);
    play(game, 1);
    g_assert_cmpuint(head_of(game, 0), ==, at(game, 2, 3));
    g_assert_cmpuint(head_of(game, 1), ==, at(game, 4, 2));
}

static void test_two_exchanges_cancel(void) {
    g_autoptr(Game) game = BOARD(TOP, "#210E..#", "#..Eabc#");
    play(game, 1);
    g_assert_cmpuint(head_of(game, 0), ==, at(game, 4, 1));
}

static void test_boundary_takes_every_life(void) {
    g_autoptr(Game) game = BOARD(TOP, "#...210#");
    snake_of(game, 0)->lives = 5;
    play(game, 10);
    g_assert_true(game->over && game->tick == 1 && snake_of(game, 0)->lives == 0);
    g_assert_cmpuint(head_of(game, 0), ==, at(game, 7, 1));
}

static void test_bricks(void) {
    g_autoptr(Game) game = BOARD(TOP, "#210#.A#");
    play(game, 1);
    g_assert_true(game->over && game->cells[at(game, 4, 1)] == THING_BRICK);

    g_autoptr(Game) spare = BOARD(TOP, "#210#..#", "#A.....#");
    snake_of(spare, 0)->lives = 2;
    play(spare, 3);
    game_turn(spare, 0, DIRECTION_DOWN);
    play(spare, 1);
    g_assert_true(!spare->over && snake_of(spare, 0)->lives == 1);
    g_assert_cmpuint(spare->cells[at(spare, 4, 1)], ==, THING_NONE);
}

static void test_own_tail_is_a_body(void) {
    g_autoptr(Game) game = BOARD(TOP, "#23....#", "#10....#");
    game_turn(game, 0, DIRECTION_UP);
    play(game, 1);
    g_assert_true(game->over);
}

static void test_breaking_through_a_snake(void) {
    g_autoptr(Game) game = BOARD(TOP, "#...d.A#", "#210c.A#", "#...b..#", "#...a..#");
    snake_of(game, 0)->lives = 2;
    play(game, 1);
    g_assert_true(!game->over && snake_of(game, 0)->lives == 1 && snake_of(game, 1)->lives == 1);
    g_assert_cmpuint(snake_of(game, 1)->length, ==, 4);
    g_assert_true(snake_segment(snake_of(game, 1), 3)->broken);

    /* The broken segment leaves with the tail, and the cell stays the other snake's. */
    play(game, 1);
    g_assert_cmpuint(game->cells[at(game, 4, 2)], ==, THING_SNAKE);
    g_assert_cmpuint(game->counts[THING_SNAKE], ==, 7);
}

static void test_head_on(void) {
    static const struct {
        const char *row;
        uint32_t lives[2], left[2];
    } cases[] = {
        {"#210.abc.#", {1, 1}, {0, 0}}, {"#210abc..#", {1, 1}, {0, 0}},
        {"#210.abc.#", {2, 1}, {1, 0}}, {"#210.abc.#", {1, 2}, {0, 1}},
        {"#210Labc.#", {1, 1}, {0, 0}}, {"#210Aabc.#", {2, 3}, {1, 2}},
        {"#210#abc.#", {2, 2}, {1, 1}}, {"#210abc..#", {2, 2}, {1, 1}},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(Game) game = BOARD("##########", cases[index].row);
        for (uint32_t player = 0; player < 2; player++)
            snake_of(game, player)->lives = cases[index].lives[player];
        play(game, 1);
        for (uint32_t player = 0; player < 2; player++) {
            g_assert_cmpuint(snake_of(game, player)->lives, ==, cases[index].left[player]);
            g_assert_cmpuint(snake_of(game, player)->length, ==, 3);
        }
        g_assert_cmpint(game->over, ==, !cases[index].left[0] || !cases[index].left[1]);
        g_assert_true(game->over || game_fruit_count(game) == 2);
    }
}

static void test_first_death_ends_the_game(void) {
    g_autoptr(Game) game = BOARD(TOP, "#...210#", "#.abc..#");
    play(game, 10);
    g_assert_true(game->over && snake_of(game, 0)->lives == 0 && snake_of(game, 1)->lives == 1);
}

static void test_full_board(void) {
    g_autoptr(Game) won = BOARD(TOP, "#210A###", TOP, TOP, TOP, TOP, TOP);
    play(won, 10);
    g_assert_true(won->over && won->filled && won->tick == 1 && snake_of(won, 0)->lives == 1);

    /* A fruit that does not make the snake grow leaves a cell free. */
    g_autoptr(Game) open = BOARD(TOP, "#210L###", TOP, TOP, TOP, TOP, TOP);
    play(open, 1);
    g_assert_false(open->over || open->filled);

    g_autoptr(Game) game = BOARD(TOP, "#210A###", TOP, TOP, TOP, TOP, TOP);
    game->plays_on = true;
    snake_of(game, 0)->lives = 2;
    play(game, 1);
    g_assert_cmpuint(game_fruit_count(game), ==, 0);
    play(game, 1);
    g_assert_true(thing_is_fruit(game->cells[at(game, 1, 1)]));
}

static void test_editing(void) {
    g_autoptr(Game) game = new_game(10, 1, 1);
    g_assert_cmpint(game_edit(game, at(game, 0, 4), THING_NONE), ==, EDIT_ON_BOUNDARY);
    g_assert_cmpint(game_edit(game, at(game, 2, 1), THING_NONE), ==, EDIT_ON_SNAKE);
    g_assert_cmpint(game_edit(game, at(game, 8, 8), THING_BRICK), ==, EDIT_ON_START);
    for (uint32_t cell = 0; cell < 100; cell++)
        game_edit(game, cell, THING_NONE);
    g_assert_cmpint(game_edit(game, at(game, 4, 1), THING_BRICK), ==, EDIT_DONE);
    snake_of(game, 0)->lives = 2;
    play(game, 3);
    g_assert_true(game->counts[THING_BRICK] == 0 && game_fruit_count(game) == 1);

    g_assert_cmpint(game_edit(game, at(game, 5, 5), THING_LIFE), ==, EDIT_DONE);
    g_assert_true(game_restart(game, 2, 1));
    board_assert_sound(game);
    g_assert_cmpuint(game->cells[at(game, 4, 1)], ==, THING_BRICK);
    g_assert_cmpuint(game->cells[at(game, 5, 5)], ==, THING_LIFE);
    g_assert_cmpuint(game_fruit_count(game), ==, 3);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/rules/start", test_start);
    g_test_add_func("/rules/speed-sets-the-period", test_speed_sets_the_period);
    g_test_add_func("/rules/turns", test_turns);
    g_test_add_func("/rules/fruit", test_fruit);
    g_test_add_func("/rules/shares-of-fruit", test_shares_of_fruit);
    g_test_add_func("/rules/exchange", test_exchange);
    g_test_add_func("/rules/two-exchanges-cancel", test_two_exchanges_cancel);
    g_test_add_func("/rules/boundary-takes-every-life", test_boundary_takes_every_life);
    g_test_add_func("/rules/bricks", test_bricks);
    g_test_add_func("/rules/own-tail-is-a-body", test_own_tail_is_a_body);
    g_test_add_func("/rules/breaking-through-a-snake", test_breaking_through_a_snake);
    g_test_add_func("/rules/head-on", test_head_on);
    g_test_add_func("/rules/first-death-ends-the-game", test_first_death_ends_the_game);
    g_test_add_func("/rules/full-board", test_full_board);
    g_test_add_func("/rules/editing", test_editing);
    return g_test_run();
}
