/* shoal-game: Delamain plays a batch of seeded games of snake. */
#include "drivers/harness/shipped.h"
#include "kernels/game/engine/batch.h"

#define NEAREST_STEPS "100000"
#define MAX_STEPS 1e9

struct shoal_trial {
    struct batch_plan plan;
    struct batch *batch;
    struct batch_result result;
};

static const struct shoal_key keys[] = {
    {"size", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "30", .min = GAME_MIN_SIZE,
     .max = GAME_MAX_SIZE, .unit = "cells a side", .help = "side of the board, with its boundary"},
    {"games", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "32", .min = 1, .max = 1e9, .unit = "games",
     .help = "games to play; weak scaling multiplies them", .grows = true},
    {"players", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "1", .min = 1, .max = GAME_MAX_PLAYERS,
     .help = "snakes in each game, all played by Delamain"},
    {"strategy", SHOAL_CHOICE, SHOAL_PROBLEM, .fallback = "nearest", .choices = "nearest|fill",
     .help = "go for the nearest fruit, or try to fill the board"},
    {"steps", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = NEAREST_STEPS, .min = 3, .max = MAX_STEPS,
     .unit = "ticks at most", .late = true,
     .help = "a game that lasts this long is stopped; with fill, the default is 5 times size to "
             "the 4th"},
    {"seed", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "1", .help = "decides the fruit of all games"},
    {"schedule", SHOAL_CHOICE, SHOAL_METHOD, .fallback = "dynamic", .choices = "static|dynamic",
     .help = "each thread plays a fixed block of games, or takes the next when it is free"},
    {0},
};

static const struct shoal_metric metrics[] = {
    {"mean_length", SHOAL_REAL, .unit = "cells", .label = "final length",
     .help = "mean length of a snake at the end of its game"},
    {"longest_game", SHOAL_REAL, .label = "longest game over the mean",
     .help = "the longest game's moves, divided by the mean over the games"},
    {"busiest_thread", SHOAL_REAL, .label = "busiest thread over the mean",
     .help = "the busiest thread's moves, divided by the mean over the threads"},
    {"full_boards", SHOAL_COUNT, .unit = "games", .label = "boards filled",
     .help = "games in which the board was filled"},
    {0},
};

static bool variant_at(size_t index, struct shoal_variant *info) {
    const struct game_variant *variant = game_variants[index];
    if (variant)
        *info = (struct shoal_variant){variant->name, variant->summary, SHOAL_THREADS};
    return variant != NULL;
}

static bool resolve(struct shoal_point *point, uint64_t scale, double *memory) {
    shoal_set_count(point, "games", shoal_count(point, "games") * scale);
    const double size = shoal_real(point, "size"), cell_bytes = 96;
    /* Filling takes fewer moves than the area squared, and no move takes longer than the slowest.
     */
    const double to_fill = MIN(speed_period(1) * size * size * size * size, MAX_STEPS);
    if (!shoal_text(point, "steps") && shoal_is(point, "strategy", "fill"))
        shoal_set_count(point, "steps", (uint64_t)to_fill);
    else if (!shoal_text(point, "steps"))
        shoal_set_text(point, "steps", NEAREST_STEPS);
    *memory = (double)point->keys->threads * size * size * cell_bytes;
    return true;
}

static void destroy(struct shoal_trial *trial) {
    if (trial)
        batch_destroy(trial->batch);
    g_free(trial);
}

static struct shoal_trial *create(struct shoal_point *point) {
    struct shoal_trial *trial = g_new0(struct shoal_trial, 1);
    trial->plan = (struct batch_plan){
        .size = (uint32_t)shoal_count(point, "size"),
        .players = (uint32_t)shoal_count(point, "players"),
        .threads = (uint32_t)point->keys->threads,
        .games = shoal_count(point, "games"),
        .steps = shoal_count(point, "steps"),
        .seed = shoal_count(point, "seed"),
        .strategy = shoal_is(point, "strategy", "fill") ? STRATEGY_FILL : STRATEGY_NEAREST,
        .dynamic = shoal_is(point, "schedule", "dynamic"),
        .machinery = {game_variant_named(point->keys->variant), queue_variant_named("heap"),
                      .dummies = 0},
    };
    trial->batch = batch_create(&trial->plan);
    if (trial->batch)
        return trial;
    destroy(trial);
    shoal_fail(point, "out of memory for the boards");
    return NULL;
}

/* Every game lays out its own board, which is part of the work, so there is no `reset`. */
static void run(struct shoal_trial *trial, struct shoal_probe *probe) {
    trial->result = batch_play(trial->batch, &probe->kernel);
}

static bool finish(struct shoal_trial *trial, struct shoal_point *point) {
    const struct batch_result *result = &trial->result;
    if (!result->complete)
        return shoal_fail(point, "out of memory in the middle of a game");
    shoal_set_count(point, "work", result->moves);
    shoal_set_count(point, "checksum", result->checksum);
    shoal_set_count(point, "full_boards", result->full_boards);

    const double games = (double)trial->plan.games, moves = (double)result->moves;
    shoal_set_real(point, "mean_length",
                   (double)result->final_lengths / (games * trial->plan.players));
    shoal_set_real(point, "longest_game", (double)result->longest_game * games / moves);
    shoal_set_real(point, "busiest_thread",
                   (double)result->busiest_thread * trial->plan.threads / moves);
    return true;
}

int main(int argc, char **argv) {
    static const struct shoal_workload workload = {
        .name = "game",
        .summary = "Delamain, the computer player, plays seeded games of snake",
        .work_unit = "moves",
        .example = "games=100 threads=2",
        .keys = keys,
        .metrics = metrics,
        .default_variant = "bitbfs",
        .variant_at = variant_at,
        .resolve = resolve,
        .create = create,
        .destroy = destroy,
        .run = run,
        .finish = finish,
    };
    return shoal_main(&workload, argc, argv);
}
