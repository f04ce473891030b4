/* Every snakes variant under contention. It uses no OpenMP, so ThreadSanitizer can judge it. */
#include "tests/support/replay.h"

#include <glib.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

enum { DEADLOCK_SECONDS = 300 };

static uint64_t real_clock(void) {
    return g_get_real_time() / 1000;
}

/* The clock is read in the middle of a move. Giving way there makes moves overlap, which on few
 * cores they would seldom do. */
static uint64_t yielding_clock(void) {
    sched_yield();
    return real_clock();
}

static void run_and_replay(const struct snakes_rules *rules, const struct snakes_variant *variant,
                           uint64_t print_ms, uint64_t (*clock)(void),
                           struct replay_counts *counts) {
    g_autofree char *text = replay_record(rules, variant, print_ms, clock);
    g_assert_cmpstr(replay_fault(rules, text, counts), ==, NULL);
}

static void test_crowds(gconstpointer variant) {
    static const struct snakes_rules crowds[] = {
        {.size = 3, .snakes = 3, .length = 1, .steps = 50},
        {.size = 3, .snakes = 3, .length = 3, .steps = 5},
        {.size = 5, .snakes = 2, .length = 2, .steps = 10},
        {.size = 10, .snakes = 10, .length = 2, .steps = 0},
        {.size = 11, .snakes = 11, .length = 2, .steps = 100},
        {.size = 64, .snakes = 64, .length = 1, .steps = 40},
        {.size = 64, .snakes = 64, .length = 48, .steps = 40},
        {.size = 101, .snakes = 101, .length = 3, .steps = 30},
    };
    struct replay_counts counts = {0};
    for (size_t crowd = 0; crowd < G_N_ELEMENTS(crowds); crowd++) {
        struct snakes_rules rules = crowds[crowd];
        for (rules.seed = 1; rules.seed <= (g_test_thorough() ? 200 : 4); rules.seed++)
            run_and_replay(&rules, variant, rules.seed % 2,
                           rules.seed % 4 ? yielding_clock : real_clock, &counts);
    }
    g_test_message("%" G_GUINT64_FORMAT " grids, %" G_GUINT64_FORMAT " moves", counts.grids,
                   counts.moves);
    g_assert_true(counts.moves > 0 && counts.blocked > 0 && counts.aged > 0);
}

static void test_thousand(gconstpointer variant) {
    const struct snakes_rules rules = {
        .size = 1000, .snakes = 1000, .length = 2, .steps = 20, .seed = 1};
    struct replay_counts counts = {0};
    run_and_replay(&rules, variant, 100, real_clock, &counts);
    g_assert_cmpuint(counts.blocked + counts.aged, ==, 1000);
}

struct attempt {
    size_t to, tail;
    bool moved;
};

struct stampede {
    struct snakes_board *board;
    struct snakes_log log;
    atomic_uint threads; /* started so far, from which each takes its number */
    atomic_bool over;
    _Atomic uint64_t moved;
    struct attempt *attempts; /* in the order of the log */
};

static void start_all(struct stampede *stampede, pthread_t *threads, size_t count,
                      void *(*run)(void *)) {
    for (size_t thread = 0; thread < count; thread++)
        g_assert_cmpint(pthread_create(&threads[thread], NULL, run, stampede), ==, 0);
}

static void join_all(const pthread_t *threads, size_t count) {
    for (size_t thread = 0; thread < count; thread++)
        pthread_join(threads[thread], NULL);
}

/* Gives the thread's number once all `count` are running. */
static uint32_t line_up(struct stampede *stampede, uint32_t count) {
    const uint32_t thread = stampede->threads++;
    while (stampede->threads < count)
        sched_yield();
    return thread;
}

static void *step_until_over(void *argument) {
    struct stampede *stampede = argument;
    const struct snakes_board *board = stampede->board;
    struct snake *snake = board->snakes[stampede->threads++];
    while (!stampede->over)
        board->variant->step(board, snake, &stampede->log, &(struct snakes_event){0});
    return NULL;
}

/* The snakes never pause and some are always in mid-move, so a printer that only waited for a gap
 * would wait for ever. */
static void test_printer_gets_its_turn(gconstpointer data) {
    const struct snakes_variant *variant = data;
    pthread_t threads[64];
    const struct snakes_rules rules = {
        .size = 64, .snakes = G_N_ELEMENTS(threads), .length = 2, .seed = 1};
    struct stampede stampede = {.board = snakes_board_create(&rules, variant, 1),
                                .log = {.clock = yielding_clock}};
    start_all(&stampede, threads, rules.snakes, step_until_over);

    uint64_t events = 0;
    for (int print = 0; print < 20; print++) {
        while (stampede.threads < rules.snakes || stampede.log.events < events + 10)
            sched_yield();
        variant->freeze(stampede.board->locks);
        events = stampede.log.events;
        variant->freeze(stampede.board->locks); /* the locks are re-entrant */
        variant->thaw(stampede.board->locks);
        size_t taken = 0;
        for (size_t cell = 0; cell < (size_t)rules.size * rules.size; cell++)
            taken += stampede.board->cells[cell] != SNAKES_EMPTY;
        sched_yield();
        g_assert_cmpuint(taken, ==, rules.snakes * rules.length);
        g_assert_cmpuint(stampede.log.events, ==, events);
        variant->thaw(stampede.board->locks);
    }
    stampede.over = true;
    join_all(threads, rules.snakes);
    g_assert_cmpstr(snakes_board_fault(stampede.board), ==, NULL);
    snakes_board_destroy(stampede.board);
}

static void *step_and_record(void *argument) {
    struct stampede *stampede = argument;
    const struct snakes_board *board = stampede->board;
    struct snake *snake = board->snakes[line_up(stampede, board->rules.snakes)];
    for (uint64_t step = 0; step < board->rules.steps; step++) {
        const struct snakes_place to = snake->next_place;
        const struct snakes_place tail = snake->body[snake->head];
        struct snakes_event event;
        const bool moved = board->variant->step(board, snake, &stampede->log, &event);
        stampede->attempts[event.order] = (struct attempt){
            to.y * board->rules.size + to.x, tail.y * board->rules.size + tail.x, moved};
    }
    return NULL;
}

/* Classic snakes die too soon to meet in a window of nanoseconds. These are one cell long, live on
 * when blocked, and fight over nine cells. */
static void test_brawl(gconstpointer variant) {
    pthread_t threads[3];
    const struct snakes_rules rules = {
        .size = 3, .snakes = G_N_ELEMENTS(threads), .length = 1, .steps = 100000, .seed = 1};
    g_autofree struct attempt *attempts = g_new0(struct attempt, rules.snakes * rules.steps);
    struct stampede stampede = {.board = snakes_board_create(&rules, variant, 1),
                                .log = {.clock = real_clock},
                                .attempts = attempts};
    start_all(&stampede, threads, rules.snakes, step_and_record);
    join_all(threads, rules.snakes);
    g_assert_cmpuint(stampede.log.events, ==, rules.snakes * rules.steps);

    bool taken[9] = {[3] = true, [4] = true, [5] = true};
    for (const struct attempt *attempt = attempts; attempt < attempts + stampede.log.events;
         attempt++) {
        g_assert_cmpint(attempt->moved, ==, !taken[attempt->to]);
        taken[attempt->to] = true;
        taken[attempt->tail] = !attempt->moved;
    }
    snakes_board_destroy(stampede.board);
}

static void *roam_share(void *argument) {
    struct stampede *stampede = argument;
    const struct snakes_board *board = stampede->board;
    const uint32_t thread = line_up(stampede, board->threads);
    stampede->moved +=
        board->variant->roam(board, snakes_share(board, thread), snakes_share(board, thread + 1))
            .moved;
    return NULL;
}

static void test_roaming_crowd(gconstpointer variant) {
    pthread_t threads[5];
    const struct snakes_rules rules = {
        .size = 12, .snakes = 12, .length = 5, .steps = 10000, .seed = 1};
    struct stampede stampede = {.board =
                                    snakes_board_create(&rules, variant, G_N_ELEMENTS(threads))};
    start_all(&stampede, threads, G_N_ELEMENTS(threads), roam_share);
    join_all(threads, G_N_ELEMENTS(threads));
    g_assert_cmpstr(snakes_board_fault(stampede.board), ==, NULL);
    g_assert_cmpuint(stampede.moved, >, 0);
    snakes_board_destroy(stampede.board);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    if (!g_test_thorough())
        alarm(DEADLOCK_SECONDS);
    static const struct {
        const char *name;
        GTestDataFunc run;
    } tests[] = {{"crowds", test_crowds},
                 {"thousand", test_thousand},
                 {"printer-gets-its-turn", test_printer_gets_its_turn},
                 {"roaming-crowd", test_roaming_crowd},
                 {"brawl", test_brawl}};
    for (const struct snakes_variant *const *variant = snakes_variants; *variant; variant++) {
        for (size_t test = 0; test < G_N_ELEMENTS(tests); test++) {
            g_autofree char *path =
                g_strdup_printf("/snakes/%s/%s", (*variant)->name, tests[test].name);
            g_test_add_data_func(path, *variant, tests[test].run);
        }
    }
    return g_test_run();
}
