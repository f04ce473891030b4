/* shoal queue: game entities scheduled through a priority queue. */
#include "drivers/harness/shipped.h"
#include "drivers/rank/clock.h"
#include "kernels/queue/model/model.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

static const struct shoal_key keys[] = {
    {"size", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "1000", .max = 2e9, .unit = "entities",
     .help = "dummy entities beside the player"},
    {"steps", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "100", .min = 1, .max = 1e12,
     .unit = "player updates", .help = "ticks to simulate; the player is updated in each"},
    {"max_period", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "10", .min = 1, .max = UINT32_MAX,
     .unit = "ticks", .help = "each dummy is updated at a period drawn from 1 to this"},
    {"seed", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "1", .help = "decides the periods"},
    {0},
};

struct shoal_trial {
    const struct queue_variant *variant;
    struct queue_model model;
    uint64_t steps;
    struct queue *queue;
    struct queue_tally tally;
};

static bool variant_at(size_t index, struct shoal_variant *info) {
    const struct queue_variant *variant = queue_variants[index];
    if (variant)
        *info = (struct shoal_variant){variant->name, variant->summary, SHOAL_SERIAL};
    return variant != NULL;
}

/* The harness has checked the name. */
static const struct queue_variant *variant_of(const struct shoal_point *point) {
    const struct queue_variant *variant = queue_variant_named(point->keys->variant);
    g_assert(variant);
    return variant;
}

static bool resolve(struct shoal_point *point, uint64_t scale, double *memory) {
    (void)scale; /* any values go together, on one core */
    *memory = (double)((shoal_count(point, "size") + 1) * variant_of(point)->entry_bytes);
    return true;
}

static struct shoal_trial *create(struct shoal_point *point) {
    struct shoal_trial *trial = g_new(struct shoal_trial, 1);
    *trial = (struct shoal_trial){
        .variant = variant_of(point),
        .model = {.size = (uint32_t)shoal_count(point, "size"),
                  .max_period = (uint32_t)shoal_count(point, "max_period"),
                  .seed = shoal_count(point, "seed")},
        .steps = shoal_count(point, "steps"),
    };
    return trial;
}

static void destroy(struct shoal_trial *trial) {
    trial->variant->destroy(trial->queue);
    g_free(trial);
}

static bool reset(struct shoal_trial *trial, struct shoal_point *point) {
    trial->variant->destroy(trial->queue);
    trial->queue = queue_model_fill(&trial->model, trial->variant);
    trial->tally = (struct queue_tally){0};
    return trial->queue ||
           shoal_fail(point, "no memory for a queue of %" PRIu32 " entities", trial->model.size);
}

static void run(struct shoal_trial *trial, struct shoal_probe *probe) {
    shoal_thread_begins(probe, 0);
    trial->variant->advance(trial->queue, trial->steps, &trial->tally);
    shoal_thread_ends(probe, 0);
}

static bool finish(struct shoal_trial *trial, struct shoal_point *point) {
    shoal_set_count(point, "work", trial->tally.updates);
    shoal_set_count(point, "checksum", trial->tally.checksum);
    return true;
}

static const struct shoal_workload workload = {
    .name = "queue",
    .summary = "game entities scheduled through a priority queue",
    .work_unit = "updates",
    .example = "variant=heap size=1e5",
    .keys = keys,
    .default_variant = "wheel",
    .variant_at = variant_at,
    .resolve = resolve,
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .run = run,
    .finish = finish,
};

static bool print_stretches(struct shoal_trial *trial, struct shoal_point *point) {
    const uint64_t stretches = shoal_count(point, "stretches");
    double total = 0;
    for (uint64_t stretch = 1; stretch <= stretches && !ferror(stdout); stretch++) {
        const int64_t start = clock_nanoseconds();
        trial->variant->advance(trial->queue, stretch * trial->steps, &trial->tally);
        const double milliseconds = 1000 * clock_seconds(clock_nanoseconds() - start);
        total += milliseconds;
        printf("Time for %" PRIu64 " player updates: %.4f ms\n", trial->steps, milliseconds);
        fflush(stdout);
    }
    printf("Mean of %" PRIu64 ": %.4f ms\n", stretches, total / (double)stretches);
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           shoal_fail(point, "cannot write to standard output: %s", g_strerror(errno));
}

/* One simulation that goes on, timed stretch by stretch. */
static bool run_classic(struct shoal_point *point) {
    struct shoal_trial *trial = create(point);
    const bool fine = reset(trial, point) && print_stretches(trial, point);
    destroy(trial);
    return fine;
}

static const struct bare_form classic = {
    .summary = "Runs one simulation, and prints the time of each stretch of it.",
    .example = "list 1000",
    .positions = (const struct position[]){{"variant", "variant"}, {"size", "size"}, {0}},
    .workload_keys = (const char *const[]){"steps", "max_period", "seed", NULL},
    .own_keys =
        (const struct shoal_key[]){
            {"stretches", SHOAL_COUNT, SHOAL_MEASURING, .fallback = "5", .min = 1, .max = 1e6,
             .help = "how many stretches of `steps` player updates to time"},
            {0},
        },
    .run = run_classic,
};

int main(int argc, char **argv) {
    return bare_main(&workload, &classic, argc, argv);
}
