/* Shares seeded games among threads, each of which plays on one board of its own. */
#include "kernels/game/engine/batch.h"

#include <omp.h>
#include <stdlib.h>

#include "kernels/mix.h"

struct batch {
    struct batch_plan plan;
    struct game *boards[];
};

static struct game *create_board(const struct batch_plan *plan) {
    struct game *game = game_create(plan->size, &plan->machinery);
    if (!game)
        return NULL;
    for (uint32_t player = 0; player < plan->players; player++) {
        game->players[player].computer = true;
        game->players[player].strategy = plan->strategy;
    }
    /* Now and then `nearest` fills a tiny board, and stored checksums cover its moves after that.
     */
    game->plays_on = plan->strategy == STRATEGY_NEAREST;
    return game;
}

struct batch *batch_create(const struct batch_plan *plan) {
    struct batch *batch = calloc(1, sizeof *batch + plan->threads * sizeof(struct game *));
    if (!batch)
        return NULL;
    batch->plan = *plan;

    bool made = true;
#pragma omp parallel for num_threads(plan->threads) schedule(static, 1) reduction(&& : made)
    for (uint32_t thread = 0; thread < plan->threads; thread++) {
        struct game *game = batch->boards[thread] = create_board(plan);
        made = made && game;
    }
    if (made)
        return batch;
    batch_destroy(batch);
    return NULL;
}

void batch_destroy(struct batch *batch) {
    if (!batch)
        return;
    for (uint32_t thread = 0; thread < batch->plan.threads; thread++)
        game_destroy(batch->boards[thread]);
    free(batch);
}

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static void play_game(const struct batch_plan *plan, struct game *game, uint64_t number,
                      struct batch_result *result) {
    if (!game_restart(game, plan->players, mix(plan->seed) + number) ||
        !game_run(game, plan->steps)) {
        result->complete = false;
        return;
    }
    uint64_t moves = 0;
    for (uint32_t player = 0; player < plan->players; player++) {
        moves += game->players[player].moves;
        result->final_lengths += game->players[player].snake.length;
    }
    result->moves += moves;
    result->full_boards += game->filled;
    result->longest_game = larger(result->longest_game, moves);
    result->checksum += mix(game->trail ^ game_checksum(game));
}

static void add_thread(struct batch_result *total, const struct batch_result *own) {
    total->complete &= own->complete;
    total->moves += own->moves;
    total->checksum += own->checksum;
    total->full_boards += own->full_boards;
    total->final_lengths += own->final_lengths;
    total->longest_game = larger(total->longest_game, own->longest_game);
    total->busiest_thread = larger(total->busiest_thread, own->moves);
}

struct batch_result batch_play(struct batch *batch, struct probe *probe) {
    const struct batch_plan *plan = &batch->plan;
    struct batch_result total = {.complete = true};
    omp_set_schedule(plan->dynamic ? omp_sched_dynamic : omp_sched_static, 0);
#pragma omp parallel num_threads(plan->threads)
    {
        const uint32_t thread = (uint32_t)omp_get_thread_num();
        struct batch_result own = {.complete = true};
        probe_thread_begins(probe, thread);
#pragma omp for schedule(runtime) nowait
        for (uint64_t number = 0; number < plan->games; number++)
            play_game(plan, batch->boards[thread], number, &own);

        probe_phase(probe, thread, PHASE_WAIT);
#pragma omp critical
        add_thread(&total, &own);
#pragma omp barrier
        probe_thread_ends(probe, thread);
    }
    return total;
}
