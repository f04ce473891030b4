/* Delamain's choices, in every variant, and whole games that pin the rules. */
#include <glib.h>
#include <inttypes.h>

#include "cli/play/files.h"
#include "kernels/game/engine/batch.h"
#include "tests/support/boards.h"

#define TOP "########"

static void test_choices(const void *variant) {
    static const struct {
        const char *rows[8];
        enum direction choice;
    } cases[] = {
        /* Among shortest paths: right, down, left, up. */
        {{TOP, "#......#", "#210...#", "#......#", "#....A.#"}, DIRECTION_RIGHT},
        {{TOP, "#...2..#", "#...1..#", "#...0..#", "#.A....#"}, DIRECTION_DOWN},
        {{TOP, "#.A....#", "#......#", "#...012#"}, DIRECTION_LEFT},
        {{TOP, "#...A..#", "#......#", "#...012#"}, DIRECTION_UP},
        /* The nearest of any kind, by path and not as the crow flies. */
        {{TOP, "#..S...#", "#210.A.#"}, DIRECTION_UP},
        {{TOP, "#...#..#", "#210#A.#", "#...#..#", "#...#..#", "#L.....#"}, DIRECTION_DOWN},
        {{TOP, "#......#", "#210aA.#", "#...b..#", "#...c..#"}, DIRECTION_UP},
        /* With no path, the first free move; with none, straight on. */
        {{TOP, "#A#....#", "##.....#", "#...210#"}, DIRECTION_DOWN},
        {{TOP, "#..#...#", "#.#0#.A#", "#..1...#", "#..2...#"}, DIRECTION_UP},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(Game) game = board_from_rows(variant, cases[index].rows);
        g_assert_cmpint(game_advice(game, 0), ==, cases[index].choice);
    }
}

/* The rule, with no queue and no bits: relax the distances to fruit until none changes. */
static enum direction plain_choice(const struct game *game, const struct game_snake *snake) {
    const uint32_t area = game->size * game->size, far = area;
    g_autofree uint32_t *distance = g_new0(uint32_t, area);
    for (uint32_t cell = 0; cell < area; cell++)
        distance[cell] = thing_is_fruit(game->cells[cell]) ? 0 : far;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t cell = 0; cell < area; cell++)
            for (enum direction way = 0; way < 4 && !thing_is_obstacle(game->cells[cell]); way++)
                if (distance[game_neighbour(game, cell, way)] + 1 < distance[cell]) {
                    distance[cell] = distance[game_neighbour(game, cell, way)] + 1;
                    changed = true;
                }
    }
    enum direction choice = snake->heading;
    uint32_t shortest = far + 1;
    for (enum direction way = 0; way < 4; way++) {
        const uint32_t cell = game_neighbour(game, snake_segment(snake, 0)->cell, way);
        if (way != direction_opposite(snake->heading) && !thing_is_obstacle(game->cells[cell]) &&
            distance[cell] < shortest) {
            choice = way;
            shortest = distance[cell];
        }
    }
    return choice;
}

static void restart_among_bricks(struct game *game, GRand *random) {
    game_clear(game);
    const double bricks = g_rand_double_range(random, 0, 0.3);
    for (uint32_t cell = 0; cell < game->size * game->size; cell++)
        game_edit(game, cell, g_rand_double(random) < bricks ? THING_BRICK : THING_NONE);
    g_assert_true(game_restart(game, 2, g_rand_int(random)));
    game->players[0].snake.lives = game->players[1].snake.lives = 20;
}

/* Sizes lie on both sides of each change in how bitbfs lays out the board. */
static void test_against_plain_rule(const void *variant) {
    static const uint32_t sizes[] = {8, 9, 16, 17, 30, 31, 32, 33, 34, 48, 49, 64, 65, 97, 256};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    struct game_machinery machinery = board_machinery();
    machinery.variant = variant;
    for (size_t index = 0; index < G_N_ELEMENTS(sizes); index++) {
        const uint32_t size = sizes[index];
        g_autoptr(Game) game = game_create(size, &machinery);
        game->players[0].computer = game->players[1].computer = true;
        for (uint32_t look = 0; look < 1 + 60000 / (size * size); look++) {
            if (game->over || look % 64 == 0)
                restart_among_bricks(game, random);
            for (uint32_t player = 0; player < 2; player++)
                g_assert_cmpint(game_advice(game, player), ==,
                                plain_choice(game, &game->players[player].snake));
            g_assert_true(game_run(game, game->tick + g_rand_int_range(random, 1, 2 * size)));
            board_assert_sound(game);
        }
    }
}

/* Saved games resume under these rules, so no later version may change a line of this file. */
static void check_recorded_games(const struct game_machinery *machinery, uint32_t largest) {
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents("tests/data/game/recorded.csv", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), >, 10);
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ",", -1);
        uint64_t numbers[4];
        for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++)
            numbers[index] = g_ascii_strtoull(fields[index], NULL, 10);
        const uint64_t size = numbers[0], players = numbers[1], seed = numbers[2];
        if (size > largest)
            continue;
        g_autoptr(Game) game = game_create(size, machinery);
        game->players[0].computer = game->players[1].computer = true;
        g_assert_true(game_restart(game, players, seed) && game_run(game, numbers[3]));
        g_autofree char *played =
            g_strdup_printf("%s,%s,%s,%s,%" PRIu64 ",%u,0x%016" PRIx64 ",0x%016" PRIx64, fields[0],
                            fields[1], fields[2], fields[3], game->tick,
                            game->players[0].snake.length, game->trail, game_checksum(game));
        g_assert_cmpstr(played, ==, *line);
    }
}

static void test_recorded_games(const void *variant) {
    struct game_machinery machinery = board_machinery();
    machinery.variant = variant;
    check_recorded_games(&machinery, GAME_MAX_SIZE);
}

static void test_queue_and_dummies_change_nothing(void) {
    struct game_machinery machinery = board_machinery();
    for (const struct queue_variant *const *queue = queue_variants; *queue; queue++)
        for (machinery.dummies = 0; machinery.dummies <= 40; machinery.dummies += 40) {
            machinery.queue = *queue;
            check_recorded_games(&machinery, 16);
        }
}

static struct batch_result play_batch(const struct batch_plan *plan) {
    struct batch *batch = batch_create(plan);
    const struct batch_result first = batch_play(batch, NULL), again = batch_play(batch, NULL);
    batch_destroy(batch);
    g_assert_true(first.complete && first.checksum == again.checksum);
    return first;
}

static void test_any_split_of_a_batch(const void *variant) {
    struct batch_plan plan = {.size = 12,
                              .players = 2,
                              .threads = 1,
                              .games = 11,
                              .steps = 2000,
                              .machinery = board_machinery()};
    const struct batch_result alone = play_batch(&plan);
    plan.machinery.variant = variant;
    for (uint32_t threads = 1; threads <= 16; threads *= 4)
        for (int dynamic = 0; dynamic < 2; dynamic++) {
            plan.threads = threads;
            plan.dynamic = dynamic;
            const struct batch_result shared = play_batch(&plan);
            g_assert_cmphex(shared.checksum, ==, alone.checksum);
            g_assert_cmpuint(shared.moves, ==, alone.moves);
            g_assert_cmpuint(shared.busiest_thread, >=, alone.longest_game);
        }
    plan.seed++;
    const struct batch_result reseeded = play_batch(&plan);
    g_assert_cmphex(reseeded.checksum, !=, alone.checksum);
}

static void add_for_each_variant(const char *name, GTestDataFunc test) {
    for (const struct game_variant *const *variant = game_variants; *variant; variant++) {
        g_autofree char *path = g_strdup_printf("/delamain/%s/%s", (*variant)->name, name);
        g_test_add_data_func(path, *variant, test);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    add_for_each_variant("choices", test_choices);
    add_for_each_variant("against-plain-rule", test_against_plain_rule);
    add_for_each_variant("recorded-games", test_recorded_games);
    add_for_each_variant("any-split-of-a-batch", test_any_split_of_a_batch);
    g_test_add_func("/delamain/queue-and-dummies-change-nothing",
                    test_queue_and_dummies_change_nothing);
    return g_test_run();
}
