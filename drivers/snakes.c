/* shoal snakes: threads that move snakes about one grid. */
#include "drivers/harness/shipped.h"
#include "kernels/snakes/classic/classic.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

static const struct shoal_key keys[] = {
    {"size", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "256", .min = SNAKES_LEAST_SIZE,
     .max = SNAKES_MOST_SIZE, .unit = "cells a side", .grows = true,
     .help = "the side of the square grid"},
    {"snakes", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "16", .min = 1, .max = SNAKES_MOST_SIZE,
     .grows = true, .help = "how many snakes; at most size"},
    {"length", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "4", .min = 1, .max = SNAKES_MOST_SIZE,
     .unit = "cells", .help = "of each snake, with its head; at most size"},
    {"steps", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "10000", .max = 1e12, .unit = "moves",
     .help = "the moves that each snake attempts"},
    {"seed", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "1",
     .help = "decides the starting columns and the turns"},
    {0},
};

static const struct shoal_metric metrics[] = {
    {"moved_share", SHOAL_REAL, .label = "attempts that moved", .charted = true,
     .help = "share of attempts that moved"},
    {"waited_share", SHOAL_REAL, SHOAL_LOWER, .label = "attempts that waited", .charted = true,
     .help = "share of attempts that waited for a lock"},
    {0},
};

struct shoal_trial {
    struct snakes_board *board;
    struct snakes_tally tally;
};

static bool variant_at(size_t index, struct shoal_variant *info) {
    const struct snakes_variant *variant = snakes_variants[index];
    if (variant)
        *info = (struct shoal_variant){variant->name, variant->summary, SHOAL_THREADS};
    return variant != NULL;
}

static const struct snakes_variant *variant_of(const struct shoal_point *point) {
    return snakes_variant_named(point->keys->variant);
}

static struct snakes_rules rules_of(const struct shoal_point *point) {
    return (struct snakes_rules){.size = (uint32_t)shoal_count(point, "size"),
                                 .snakes = (uint32_t)shoal_count(point, "snakes"),
                                 .length = (uint32_t)shoal_count(point, "length"),
                                 .steps = shoal_count(point, "steps"),
                                 .seed = shoal_count(point, "seed")};
}

/* Weak scaling multiplies the snakes and the grid's area, so that the crowding stays the same. */
static bool resolve(struct shoal_point *point, uint64_t scale, double *memory) {
    const uint64_t size = (uint64_t)llround(shoal_real(point, "size") * sqrt((double)scale));
    const uint64_t snakes = shoal_count(point, "snakes") * scale;
    const uint64_t length = shoal_count(point, "length");
    const uint64_t threads = point->keys->threads;
    if (size > SNAKES_MOST_SIZE)
        return shoal_refuse(point, "weak scaling makes the size %" PRIu64 ", and the limit is %d",
                            size, SNAKES_MOST_SIZE);
    if (snakes > size)
        return shoal_refuse(point,
                            "%" PRIu64 " snakes do not fit a grid of size %" PRIu64
                            ": each starts in a column of its own%s",
                            snakes, size,
                            scale > 1 ? ", and weak scaling multiplies the snakes by the cores but "
                                        "the size only by their square root"
                                      : "");
    if (length > size)
        return shoal_refuse(point,
                            "a snake of length %" PRIu64 " does not fit a grid of size %" PRIu64
                            ": it starts upright in one column",
                            length, size);
    if (threads > snakes)
        return shoal_refuse(point,
                            "%" PRIu64 " threads need as many snakes, but snakes is %" PRIu64,
                            threads, snakes);
    shoal_set_count(point, "size", size);
    shoal_set_count(point, "snakes", snakes);
    const struct snakes_rules rules = rules_of(point);
    *memory = snakes_board_bytes(&rules, variant_of(point));
    return true;
}

static struct shoal_trial *create(struct shoal_point *point) {
    const struct snakes_rules rules = rules_of(point);
    const uint32_t threads = (uint32_t)MAX(point->keys->threads, 1);
    struct snakes_board *board = snakes_board_create(&rules, variant_of(point), threads);
    if (!board) {
        shoal_fail(point, "no memory for a grid of size %" PRIu32, rules.size);
        return NULL;
    }
    struct shoal_trial *trial = g_new(struct shoal_trial, 1);
    *trial = (struct shoal_trial){.board = board};
    return trial;
}

static void destroy(struct shoal_trial *trial) {
    snakes_board_destroy(trial->board);
    g_free(trial);
}

static bool reset(struct shoal_trial *trial, struct shoal_point *point) {
    (void)point;
    snakes_board_reset(trial->board);
    return true;
}

static void run(struct shoal_trial *trial, struct shoal_probe *probe) {
    trial->tally = snakes_benchmark(trial->board, &probe->kernel);
}

static bool finish(struct shoal_trial *trial, struct shoal_point *point) {
    const char *fault = snakes_board_fault(trial->board);
    if (fault)
        return shoal_fail(point, "variant %s broke the board: %s", trial->board->variant->name,
                          fault);
    const uint64_t work = trial->board->rules.snakes * trial->board->rules.steps;
    shoal_set_count(point, "work", work);
    const double attempts = (double)MAX(work, 1);
    shoal_set_real(point, "moved_share", (double)trial->tally.moved / attempts);
    shoal_set_real(point, "waited_share", (double)trial->tally.waited / attempts);
    return true;
}

static const struct shoal_workload workload = {
    .name = "snakes",
    .summary = "threads that move snakes about one grid",
    .work_unit = "moves attempted",
    .example = "variant=atomic threads=2",
    .keys = keys,
    .metrics = metrics,
    .default_variant = "global",
    .variant_at = variant_at,
    .resolve = resolve,
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .run = run,
    .finish = finish,
};

static uint64_t epoch_milliseconds(void) {
    return (uint64_t)g_get_real_time() / 1000;
}

static bool run_classic(struct shoal_point *point) {
    struct shoal_trial *trial = create(point);
    if (!trial)
        return false;
    const struct snakes_pace pace = {.move_ms = shoal_count(point, "move_ms"),
                                     .print_ms = shoal_count(point, "print_ms"),
                                     .clock = epoch_milliseconds};
    const int cause = snakes_classic(trial->board, &pace, stdout);
    destroy(trial);
    if (ferror(stdout))
        return shoal_fail(point, "cannot write to standard output: %s", g_strerror(cause));
    if (cause == EAGAIN)
        return shoal_fail(point, "cannot start %s threads here (see `ulimit -u` and `ulimit -v`)",
                          shoal_text(point, "snakes"));
    return cause == 0 || shoal_fail(point, "the simulation stopped: %s", g_strerror(cause));
}

static const struct bare_form classic = {
    .summary = "Shows nSnakes snakes, a thread each, on a grid of gSize by gSize cells.\n"
               "Each is snakeSize cells long and tries nSteps moves.",
    .example = "10 3 4 20",
    .positions = (const struct position[]){{"gSize", "size"},
                                           {"nSnakes", "snakes"},
                                           {"snakeSize", "length"},
                                           {"nSteps", "steps"},
                                           {0}},
    .workload_keys = (const char *const[]){"variant", "seed", NULL},
    .own_keys =
        (const struct shoal_key[]){
            {"move_ms", SHOAL_COUNT, SHOAL_OUTPUT, .fallback = "100", .max = 86400000,
             .help = "milliseconds that a snake sleeps before each move"},
            {"print_ms", SHOAL_COUNT, SHOAL_OUTPUT, .fallback = "300", .max = 86400000,
             .help = "milliseconds that the printer sleeps before each grid"},
            {0},
        },
    .is_show = true,
    .run = run_classic,
};

int main(int argc, char **argv) {
    return bare_main(&workload, &classic, argc, argv);
}
