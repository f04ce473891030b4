/* shoal snakes: threads that move snakes about one grid. */
#include "drivers/harness/positional.h"
#include "kernels/snakes/classic.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

static const struct option_spec options[] = {
    {"size", OPTION_COUNT, ROLE_PROBLEM, .fallback = "256", .min = SNAKES_LEAST_SIZE,
     .max = SNAKES_MOST_SIZE, .unit = "cells a side", .grows = true,
     .help = "the side of the square grid"},
    {"snakes", OPTION_COUNT, ROLE_PROBLEM, .fallback = "16", .min = 1, .max = SNAKES_MOST_SIZE,
     .grows = true, .help = "how many snakes; at most size"},
    {"length", OPTION_COUNT, ROLE_PROBLEM, .fallback = "4", .min = 1, .max = SNAKES_MOST_SIZE,
     .unit = "cells", .help = "of each snake, with its head; at most size"},
    {"steps", OPTION_COUNT, ROLE_PROBLEM, .fallback = "10000", .max = 1e12, .unit = "moves",
     .help = "the moves that each snake attempts"},
    {"seed", OPTION_COUNT, ROLE_PROBLEM, .fallback = "1",
     .help = "decides the starting columns and the turns"},
    {"moved_share", OPTION_REAL, ROLE_METRIC, .charted = true,
     .help = "share of attempts that moved"},
    {"waited_share", OPTION_REAL, ROLE_METRIC, .charted = true,
     .help = "share of attempts that waited for a lock"},
    {0},
};

struct trial {
    struct snakes_board *board;
    struct snakes_tally tally;
};

static bool variant_at(size_t index, struct variant_info *info) {
    const struct snakes_variant *variant = snakes_variants[index];
    if (variant)
        *info = (struct variant_info){variant->name, variant->summary, PARALLEL_THREADS};
    return variant != NULL;
}

static const struct snakes_variant *variant_of(const struct record *values) {
    return snakes_variant_named(record_get(values, "variant"));
}

static struct snakes_rules rules_of(const struct record *values) {
    return (struct snakes_rules){.size = (uint32_t)record_count(values, "size"),
                                 .snakes = (uint32_t)record_count(values, "snakes"),
                                 .length = (uint32_t)record_count(values, "length"),
                                 .steps = record_count(values, "steps"),
                                 .seed = record_count(values, "seed")};
}

/* Weak scaling multiplies the snakes and the grid's area, so that the crowding stays the same. */
static bool resolve(struct record *values, uint64_t scale, double *memory, GError **error) {
    const uint64_t size = (uint64_t)llround(record_real(values, "size") * sqrt((double)scale));
    const uint64_t snakes = record_count(values, "snakes") * scale;
    const uint64_t length = record_count(values, "length");
    const uint64_t threads = record_count(values, "threads");
    if (size > SNAKES_MOST_SIZE)
        return bad_input(error, "weak scaling makes the size %" PRIu64 ", and the limit is %d",
                         size, SNAKES_MOST_SIZE);
    if (snakes > size)
        return bad_input(error,
                         "%" PRIu64 " snakes do not fit a grid of size %" PRIu64
                         ": each starts in a column of its own%s",
                         snakes, size,
                         scale > 1 ? ", and weak scaling multiplies the snakes by the cores but "
                                     "the size only by their square root"
                                   : "");
    if (length > size)
        return bad_input(error,
                         "a snake of length %" PRIu64 " does not fit a grid of size %" PRIu64
                         ": it starts upright in one column",
                         length, size);
    if (threads > snakes)
        return bad_input(error, "%" PRIu64 " threads need as many snakes, but snakes is %" PRIu64,
                         threads, snakes);
    record_set_count(values, "size", size);
    record_set_count(values, "snakes", snakes);
    const struct snakes_rules rules = rules_of(values);
    *memory = snakes_board_bytes(&rules, variant_of(values));
    return true;
}

static struct trial *create(const struct record *values, GError **error) {
    const struct snakes_rules rules = rules_of(values);
    const uint32_t threads = (uint32_t)MAX(record_count(values, "threads"), 1);
    struct snakes_board *board = snakes_board_create(&rules, variant_of(values), threads);
    if (!board) {
        failure(error, "no memory for a grid of size %" PRIu32, rules.size);
        return NULL;
    }
    struct trial *trial = g_new(struct trial, 1);
    *trial = (struct trial){.board = board};
    return trial;
}

static void destroy(struct trial *trial) {
    snakes_board_destroy(trial->board);
    g_free(trial);
}

static bool reset(struct trial *trial, GError **error) {
    (void)error;
    snakes_board_reset(trial->board);
    return true;
}

static void run(struct trial *trial, struct probe *probe) {
    trial->tally = snakes_benchmark(trial->board, probe);
}

static bool finish(struct trial *trial, struct outcome *outcome, GError **error) {
    const char *fault = snakes_board_fault(trial->board);
    if (fault)
        return failure(error, "variant %s broke the board: %s", trial->board->variant->name, fault);
    outcome->work = trial->board->rules.snakes * trial->board->rules.steps;
    const double attempts = (double)MAX(outcome->work, 1);
    record_set_real(outcome->metrics, "moved_share", (double)trial->tally.moved / attempts);
    record_set_real(outcome->metrics, "waited_share", (double)trial->tally.waited / attempts);
    return true;
}

static const struct workload workload = {
    .name = "snakes",
    .summary = "threads that move snakes about one grid",
    .work_unit = "moves attempted",
    .options = options,
    .default_variant = "global",
    .variant_at = variant_at,
    .resolve = resolve,
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .run = run,
    .finish = finish,
    .usage = "       shoal snakes gSize nSnakes snakeSize nSteps [key=value ...]",
};

static uint64_t epoch_milliseconds(void) {
    return (uint64_t)g_get_real_time() / 1000;
}

static bool run_classic(const struct record *values, GError **error) {
    struct trial *trial = create(values, error);
    if (!trial)
        return false;
    const struct snakes_pace pace = {.move_ms = record_count(values, "move_ms"),
                                     .print_ms = record_count(values, "print_ms"),
                                     .clock = epoch_milliseconds};
    const int cause = snakes_classic(trial->board, &pace, stdout);
    destroy(trial);
    if (ferror(stdout))
        return failure(error, "cannot write to standard output: %s", g_strerror(cause));
    if (cause == EAGAIN)
        return failure(error, "cannot start %s threads here (see `ulimit -u` and `ulimit -v`)",
                       record_get(values, "snakes"));
    return cause == 0 || failure(error, "the simulation stopped: %s", g_strerror(cause));
}

static const struct positional_form classic = {
    .positions = (const struct position[]){{"gSize", "size"},
                                           {"nSnakes", "snakes"},
                                           {"snakeSize", "length"},
                                           {"nSteps", "steps"},
                                           {0}},
    .workload_keys = (const char *const[]){"variant", "seed", NULL},
    .own_keys =
        (const struct option_spec[]){
            {"move_ms", OPTION_COUNT, ROLE_OUTPUT, .fallback = "100", .max = 86400000,
             .help = "milliseconds that a snake sleeps before each move"},
            {"print_ms", OPTION_COUNT, ROLE_OUTPUT, .fallback = "300", .max = 86400000,
             .help = "milliseconds that the printer sleeps before each grid"},
            {0},
        },
    .run = run_classic,
};

int main(int argc, char **argv) {
    return positional_main(&workload, &classic, argc, argv);
}
