/* shoal queue: game entities scheduled through a priority queue. */
#include "kernels/queue/queue.h"
#include "drivers/harness/clock.h"
#include "drivers/harness/positional.h"

#include <errno.h>
#include <inttypes.h>

static const struct option_spec options[] = {
    {"size", OPTION_COUNT, ROLE_PROBLEM, .fallback = "1000", .max = 2e9, .unit = "entities",
     .help = "dummy entities beside the player"},
    {"steps", OPTION_COUNT, ROLE_PROBLEM, .fallback = "100", .min = 1, .max = 1e12,
     .unit = "player updates", .help = "ticks to simulate; the player is updated in each"},
    {"max_period", OPTION_COUNT, ROLE_PROBLEM, .fallback = "10", .min = 1, .max = UINT32_MAX,
     .unit = "ticks", .help = "each dummy is updated at a period drawn from 1 to this"},
    {"seed", OPTION_COUNT, ROLE_PROBLEM, .fallback = "1", .help = "decides the periods"},
    {0},
};

struct trial {
    const struct queue_variant *variant;
    struct queue_model model;
    uint64_t steps;
    struct queue *queue;
    struct queue_tally tally;
};

static bool variant_at(size_t index, struct variant_info *info) {
    const struct queue_variant *variant = queue_variants[index];
    if (variant)
        *info = (struct variant_info){variant->name, variant->summary, PARALLEL_SERIAL};
    return variant != NULL;
}

static bool resolve(struct record *values, uint64_t scale, double *memory, GError **error) {
    (void)scale, (void)error; /* any values go together, on one core */
    const struct queue_variant *variant = queue_variant_named(record_get(values, "variant"));
    *memory = (double)((record_count(values, "size") + 1) * variant->entry_bytes);
    return true;
}

static struct trial *create(const struct record *values, GError **error) {
    (void)error;
    struct trial *trial = g_new(struct trial, 1);
    *trial = (struct trial){
        .variant = queue_variant_named(record_get(values, "variant")),
        .model = {.size = (uint32_t)record_count(values, "size"),
                  .max_period = (uint32_t)record_count(values, "max_period"),
                  .seed = record_count(values, "seed")},
        .steps = record_count(values, "steps"),
    };
    return trial;
}

static void destroy(struct trial *trial) {
    trial->variant->destroy(trial->queue);
    g_free(trial);
}

static bool reset(struct trial *trial, GError **error) {
    trial->variant->destroy(trial->queue);
    trial->queue = queue_model_fill(&trial->model, trial->variant);
    trial->tally = (struct queue_tally){0};
    return trial->queue ||
           failure(error, "no memory for a queue of %" PRIu32 " entities", trial->model.size);
}

static void run(struct trial *trial, struct probe *probe) {
    probe_thread_begins(probe, 0);
    trial->variant->advance(trial->queue, trial->steps, &trial->tally);
    probe_thread_ends(probe, 0);
}

static bool finish(struct trial *trial, struct outcome *outcome, GError **error) {
    (void)error;
    outcome->work = trial->tally.updates;
    outcome->has_checksum = true;
    outcome->checksum = trial->tally.checksum;
    return true;
}

static const struct workload workload = {
    .name = "queue",
    .summary = "game entities scheduled through a priority queue",
    .work_unit = "updates",
    .options = options,
    .default_variant = "wheel",
    .variant_at = variant_at,
    .resolve = resolve,
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .run = run,
    .finish = finish,
    .usage = "       shoal queue variant size [key=value ...]",
};

static bool print_stretches(struct trial *trial, uint64_t stretches, GError **error) {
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
           failure(error, "cannot write to standard output: %s", g_strerror(errno));
}

/* One simulation that goes on, timed stretch by stretch. */
static bool run_classic(const struct record *values, GError **error) {
    struct trial *trial = create(values, error);
    const bool fine =
        reset(trial, error) && print_stretches(trial, record_count(values, "stretches"), error);
    destroy(trial);
    return fine;
}

static const struct positional_form classic = {
    .positions = (const struct position[]){{"variant", "variant"}, {"size", "size"}, {0}},
    .workload_keys = (const char *const[]){"steps", "max_period", "seed", NULL},
    .own_keys =
        (const struct option_spec[]){
            {"stretches", OPTION_COUNT, ROLE_MEASURING, .fallback = "5", .min = 1, .max = 1e6,
             .help = "how many stretches of `steps` player updates to time"},
            {0},
        },
    .run = run_classic,
};

int main(int argc, char **argv) {
    return positional_main(&workload, &classic, argc, argv);
}
