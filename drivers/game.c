/* shoal-game: Delamain plays a batch of seeded games of snake. */
#include "drivers/harness/harness.h"
#include "kernels/game/batch.h"

struct trial {
    struct batch_plan plan;
    struct batch *batch;
    struct batch_result result;
};

static const struct option_spec options[] = {
    {"size", OPTION_COUNT, ROLE_PROBLEM, .fallback = "30", .min = GAME_MIN_SIZE,
     .max = GAME_MAX_SIZE, .unit = "cells a side", .help = "side of the board, with its boundary"},
    {"games", OPTION_COUNT, ROLE_PROBLEM, .fallback = "32", .min = 1, .max = 1e9, .unit = "games",
     .help = "games to play; weak scaling multiplies them", .grows = true},
    {"players", OPTION_COUNT, ROLE_PROBLEM, .fallback = "1", .min = 1, .max = GAME_MAX_PLAYERS,
     .help = "snakes in each game, all played by Delamain"},
    {"steps", OPTION_COUNT, ROLE_PROBLEM, .fallback = "100000", .min = 3, .max = 1e9,
     .unit = "ticks", .help = "a game that lasts this long is stopped"},
    {"seed", OPTION_COUNT, ROLE_PROBLEM, .fallback = "1", .help = "decides the fruit of all games"},
    {"schedule", OPTION_CHOICE, ROLE_METHOD, .fallback = "dynamic", .choices = "static|dynamic",
     .help = "each thread plays a fixed block of games, or takes the next when it is free"},
    {"mean_length", OPTION_REAL, ROLE_METRIC, .unit = "cells",
     .help = "mean length of a snake at the end of its game"},
    {"longest_game", OPTION_REAL, ROLE_METRIC, .unit = "mean games",
     .help = "moves of the longest game over those of the mean game"},
    {"busiest_thread", OPTION_REAL, ROLE_METRIC, .unit = "even shares",
     .help = "moves of the busiest thread over an even share"},
    {0},
};

static bool variant_at(size_t index, struct variant_info *info) {
    const struct game_variant *variant = game_variants[index];
    if (variant)
        *info = (struct variant_info){variant->name, variant->summary, PARALLEL_THREADS};
    return variant != NULL;
}

static bool resolve(struct record *values, uint64_t scale, double *memory, GError **error) {
    (void)error;
    record_set_count(values, "games", record_count(values, "games") * scale);
    const double size = record_real(values, "size"), cell_bytes = 24;
    *memory = record_real(values, "threads") * size * size * cell_bytes;
    return true;
}

static void destroy(struct trial *trial) {
    if (trial)
        batch_destroy(trial->batch);
    g_free(trial);
}

static struct trial *create(const struct record *values, GError **error) {
    struct trial *trial = g_new0(struct trial, 1);
    trial->plan = (struct batch_plan){
        .size = (uint32_t)record_count(values, "size"),
        .players = (uint32_t)record_count(values, "players"),
        .threads = (uint32_t)record_count(values, "threads"),
        .games = record_count(values, "games"),
        .steps = record_count(values, "steps"),
        .seed = record_count(values, "seed"),
        .dynamic = record_is(values, "schedule", "dynamic"),
        .machinery = {game_variant_named(record_get(values, "variant")),
                      queue_variant_named("heap"), .dummies = 0},
    };
    trial->batch = batch_create(&trial->plan);
    if (trial->batch)
        return trial;
    destroy(trial);
    failure(error, "out of memory for the boards");
    return NULL;
}

/* Every game lays out its own board, which is part of the work. */
static bool reset(struct trial *trial, GError **error) {
    (void)error;
    trial->result = (struct batch_result){0};
    return true;
}

static void run(struct trial *trial, struct probe *probe) {
    trial->result = batch_play(trial->batch, probe);
}

static bool finish(struct trial *trial, struct outcome *outcome, GError **error) {
    const struct batch_result *result = &trial->result;
    if (!result->complete)
        return failure(error, "out of memory in the middle of a game");
    outcome->work = result->moves;
    outcome->has_checksum = true;
    outcome->checksum = result->checksum;

    const double games = (double)trial->plan.games, moves = (double)result->moves;
    record_set_real(outcome->metrics, "mean_length",
                    (double)result->final_lengths / (games * trial->plan.players));
    record_set_real(outcome->metrics, "longest_game", (double)result->longest_game * games / moves);
    record_set_real(outcome->metrics, "busiest_thread",
                    (double)result->busiest_thread * trial->plan.threads / moves);
    return true;
}

int main(int argc, char **argv) {
    static const struct workload workload = {
        .name = "game",
        .summary = "Delamain, the computer player, plays seeded games of snake",
        .work_unit = "moves",
        .options = options,
        .default_variant = "bitbfs",
        .variant_at = variant_at,
        .resolve = resolve,
        .create = create,
        .destroy = destroy,
        .reset = reset,
        .run = run,
        .finish = finish,
    };
    return harness_main(&workload, argc, argv);
}
