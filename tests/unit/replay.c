/* That the replay catches what it is there for: variants without locks, and altered output. */
#include "tests/support/replay.h"
#include "kernels/snakes/move.h"

#include <glib.h>
#include <sched.h>
#include <string.h>

/* These variants have no locks. Their threads wait for each other at the worst moment, so that what
 * could go wrong does so in every run. */
struct snakes_locks {
    atomic_uint looks, prints;
};

static struct snakes_locks *create(uint32_t size) {
    (void)size;
    return g_new0(struct snakes_locks, 1);
}

static void destroy(struct snakes_locks *locks) {
    g_free(locks);
}

static void freeze(struct snakes_locks *locks) {
    (void)locks;
}

static void thaw(struct snakes_locks *locks) {
    locks->prints++;
}

static void await(const atomic_uint *counter, unsigned value) {
    while (*counter < value)
        sched_yield();
}

static void write_move(const struct snakes_board *board, struct move move) {
    *cell_at(board, move.to) = move.mark;
    *cell_at(board, move.tail) = SNAKES_EMPTY;
}

/* All snakes look before any of them moves. */
static struct move_result attempt_together(const struct snakes_board *board, struct move move) {
    const bool empty = *cell_at(board, move.to) == SNAKES_EMPTY;
    board->locks->looks++;
    await(&board->locks->looks, board->rules.snakes);
    move_stamp(move);
    if (empty)
        write_move(board, move);
    return (struct move_result){.moved = empty};
}

/* The printer looks in the middle of each move. */
static struct move_result attempt_torn(const struct snakes_board *board, struct move move) {
    move_stamp(move);
    *cell_at(board, move.to) = move.mark;
    await(&board->locks->prints, board->locks->prints + 2);
    write_move(board, move);
    return (struct move_result){.moved = true};
}

/* Bare compare-and-swap keeps snakes apart, but here every death is logged after every move. */
static struct move_result attempt_bare(const struct snakes_board *board, struct move move) {
    const bool moved =
        __sync_bool_compare_and_swap(cell_at(board, move.to), SNAKES_EMPTY, move.mark);
    board->locks->looks++;
    await(&board->locks->looks, board->rules.snakes);
    if (moved) {
        move_stamp(move);
        *cell_at(board, move.tail) = SNAKES_EMPTY;
    }
    board->locks->looks++;
    await(&board->locks->looks, 2 * board->rules.snakes);
    if (!moved)
        move_stamp(move);
    return (struct move_result){.moved = moved};
}

static bool step_together(const struct snakes_board *board, struct snake *snake,
                          struct snakes_log *log, struct snakes_event *event) {
    return move_step(board, snake, log, event, attempt_together);
}

static bool step_torn(const struct snakes_board *board, struct snake *snake, struct snakes_log *log,
                      struct snakes_event *event) {
    return move_step(board, snake, log, event, attempt_torn);
}

static bool step_bare(const struct snakes_board *board, struct snake *snake, struct snakes_log *log,
                      struct snakes_event *event) {
    return move_step(board, snake, log, event, attempt_bare);
}

static uint64_t stopped_clock(void) {
    return 1;
}

static char *fault_of(const struct snakes_rules *rules, const struct snakes_variant *variant) {
    g_autofree char *text = replay_record(rules, variant, 1, stopped_clock);
    return replay_fault(rules, text, &(struct replay_counts){0});
}

static void test_missing_locks(void) {
    static const struct {
        __typeof__(step_torn) *step;
        struct snakes_rules rules;
        const char *fault;
    } cases[] = {
        {step_together,
         {.size = 96, .snakes = 64, .length = 2, .steps = 1, .seed = 1},
         "*moves to a cell that is taken"},
        {step_torn,
         {.size = 5, .snakes = 1, .length = 2, .steps = 3, .seed = 1},
         "grid * is no state of the replay"},
        {step_bare,
         {.size = 64, .snakes = 64, .length = 1, .steps = 1, .seed = 1},
         "*dies on a cell that is free"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        const struct snakes_variant unlocked = {.create = create,
                                                .destroy = destroy,
                                                .step = cases[index].step,
                                                .freeze = freeze,
                                                .thaw = thaw};
        g_autofree char *fault = fault_of(&cases[index].rules, &unlocked);
        g_test_message("%s", fault ? fault : "no fault");
        g_assert_true(fault && g_pattern_match_simple(cases[index].fault, fault));
        g_assert_cmpstr(fault_of(&cases[index].rules, snakes_variant_named("global")), ==, NULL);
    }
}

static void test_altered_output(void) {
    static const struct snakes_rules rules = {
        .size = 3, .snakes = 2, .length = 2, .steps = 1, .seed = 1};
    static const char legal[] = "* * *\n1 * 0\n1 * 0\n\n"
                                "1 * *\n1 * 0\n* * 0\n\n"
                                "Snake 0 died at : (2,1) at 5\n"
                                "Snake 1 moved from: (0,1) to (0,0) at 5\n"
                                "Snake 1 died at : (0,0) at 6\n";
    static const struct {
        const char *old, *new, *fault;
    } cases[] = {
        {"* * *\n1", "1 * *\n1", "grid 1 is no state of the replay"},
        {"\n\nSnake", "\n\n* * *\n1 * 0\n1 * 0\n\nSnake", "grid 3 is no state of the replay"},
        {"1 * *\n1 * 0\n* * 0\n\n", "", "the last grid is not the final state"},
        {"* * 0\n", "* * 0 \n", "grid 2 is malformed"},
        {"* * 0\n", "* * 2\n", "grid 2 is malformed"},
        {"at : (0,0) at 6\n", "at: (0,0)", "the log is malformed at \"Snake 1 died at: (0,0)\""},
        {"(2,1)", "(2,2)", "snake 0 does not start in row 1 of a column of its own"},
        {"(2,1)", "(1,1)", "event 1: snake 0 dies on a cell that is free"},
        {"to (0,0)", "to (1,1)", "event 2: snake 1 does not go the way that it drew"},
        {": (0,0)", ": (0,1)", "event 3: snake 1 is not where its head is"},
        {"died at : (0,0)", "moved from: (0,0) to (1,0)", "event 3: snake 1 makes a move too many"},
        {"at 6", "at 4", "event 3: snake 1 goes back in time"},
        {"1 died", "0 died", "event 3: snake 0 acts after its death"},
        {"Snake 1 died at : (0,0) at 6\n", "", "snake 1 never dies"},
    };
    g_assert_cmpstr(replay_fault(&rules, legal, &(struct replay_counts){0}), ==, NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(GString) text = g_string_new(legal);
        g_assert_cmpuint(g_string_replace(text, cases[index].old, cases[index].new, 1), ==, 1);
        g_autofree char *fault = replay_fault(&rules, text->str, &(struct replay_counts){0});
        g_assert_cmpstr(fault, ==, cases[index].fault);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/replay/missing-locks", test_missing_locks);
    g_test_add_func("/replay/altered-output", test_altered_output);
    return g_test_run();
}
