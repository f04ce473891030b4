/* The snakes on one thread: the benchmark's rules against a model, and the check of the board. */
#include "kernels/mix.h"
#include "kernels/snakes/snakes.h"

#include <glib.h>
#include <string.h>

/* The benchmark's rules once more, on a body that is an array from the head. */
enum { MODEL_SIZE = 7, MODEL_SNAKES = 5 };

struct model_snake {
    int x[MODEL_SIZE], y[MODEL_SIZE], dx, dy;
    snakes_cell mark;
};

static void model_turn_round(struct model_snake *snake, int length) {
    const struct model_snake old = *snake;
    for (int segment = 0; segment < length; segment++) {
        snake->x[segment] = old.x[length - 1 - segment];
        snake->y[segment] = old.y[length - 1 - segment];
    }
    snake->dx = length == 1 ? -old.dx : snake->x[0] - snake->x[1];
    snake->dy = length == 1 ? -old.dy : snake->y[0] - snake->y[1];
}

static bool model_attempt(snakes_cell grid[MODEL_SIZE][MODEL_SIZE], struct model_snake *snake,
                          int length, uint64_t draw) {
    const int side = (int)((draw >> 32) * 3 >> 32) - 1;
    const int dx = side ? -side * snake->dy : snake->dx;
    const int dy = side ? side * snake->dx : snake->dy;
    const int x = (snake->x[0] + dx + MODEL_SIZE) % MODEL_SIZE;
    const int y = (snake->y[0] + dy + MODEL_SIZE) % MODEL_SIZE;
    if (grid[y][x] != SNAKES_EMPTY) {
        model_turn_round(snake, length);
        return false;
    }
    grid[y][x] = snake->mark;
    grid[snake->y[length - 1]][snake->x[length - 1]] = SNAKES_EMPTY;
    memmove(snake->x + 1, snake->x, (length - 1) * sizeof(int));
    memmove(snake->y + 1, snake->y, (length - 1) * sizeof(int));
    snake->x[0] = x, snake->y[0] = y, snake->dx = dx, snake->dy = dy;
    return true;
}

static void test_roaming_alone(gconstpointer data) {
    const struct snakes_variant *variant = data;
    for (int length = 1; length <= MODEL_SIZE; length++) {
        const struct snakes_rules rules = {MODEL_SIZE, MODEL_SNAKES, length, .steps = 500,
                                           .seed = 3};
        struct snakes_board *board = snakes_board_create(&rules, variant, 1);
        snakes_cell grid[MODEL_SIZE][MODEL_SIZE];
        memcpy(grid, board->cells, sizeof grid);
        struct model_snake snakes[MODEL_SNAKES] = {0};
        for (int x = 0, found = 0; x < MODEL_SIZE; x++) {
            if (grid[1][x] == SNAKES_EMPTY)
                continue;
            snakes[found] = (struct model_snake){.dy = -1, .mark = grid[1][x]};
            for (int segment = 0; segment < length; segment++)
                snakes[found].x[segment] = x, snakes[found].y[segment] = (1 + segment) % MODEL_SIZE;
            found++;
        }
        uint64_t moved = 0;
        for (uint64_t step = 0; step < rules.steps; step++) {
            for (struct model_snake *snake = snakes; snake < snakes + MODEL_SNAKES; snake++)
                moved += model_attempt(grid, snake, length,
                                       mix(mix(mix(rules.seed) ^ (snake->mark - 1)) + step));
        }
        const struct snakes_tally tally = variant->roam(board, 0, MODEL_SNAKES);
        g_assert_cmpuint(tally.moved, ==, moved);
        g_assert_cmpuint(tally.waited, ==, 0);
        g_assert_cmpmem(board->cells, sizeof grid, grid, sizeof grid);
        snakes_board_destroy(board);
    }
}

static void test_broken_boards(void) {
    const struct snakes_rules rules = {.size = 8, .snakes = 2, .length = 3, .seed = 1};
    struct snakes_board *board = snakes_board_create(&rules, snakes_variants[0], 1);
    struct snake *snake = board->snakes[1];
    g_assert_cmpstr(snakes_board_fault(board), ==, NULL);
    g_assert_cmpstr(snakes_board_fault(board), ==, NULL);

    board->cells[63] = 1;
    g_assert_cmpstr(snakes_board_fault(board), ==,
                    "the grid has a taken cell on which no snake lies");
    snakes_board_reset(board);
    board->cells[2 * rules.size + snake->body[0].x] = board->snakes[0]->id + 1;
    g_assert_cmpstr(snakes_board_fault(board), ==,
                    "a snake lies on a cell that the grid does not give it");
    snakes_board_reset(board);
    snake->body[0] = snake->body[2];
    g_assert_cmpstr(snakes_board_fault(board), ==,
                    "a snake lies on a cell that the grid does not give it");
    snakes_board_reset(board);
    snake->body[0].y += 2;
    g_assert_cmpstr(snakes_board_fault(board), ==, "a snake is in pieces");
    snakes_board_destroy(board);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (const struct snakes_variant *const *variant = snakes_variants; *variant; variant++) {
        g_autofree char *path = g_strdup_printf("/snakes/%s/roaming-alone", (*variant)->name);
        g_test_add_data_func(path, *variant, test_roaming_alone);
    }
    g_test_add_func("/snakes/broken-boards", test_broken_boards);
    return g_test_run();
}
