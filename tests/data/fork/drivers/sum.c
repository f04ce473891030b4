/* shoal sum: adds up random numbers. */
#include "kernels/sum/sum.h"
#include "drivers/harness/harness.h"

static const struct option_spec options[] = {
    {"size", OPTION_COUNT, ROLE_PROBLEM, .fallback = "1000000", .min = 1, .max = 1e12,
     .unit = "numbers", .grows = true, .help = "how many numbers to add up"},
    {"seed", OPTION_COUNT, ROLE_PROBLEM, .fallback = "1", .help = "decides the numbers"},
    {0},
};

struct trial {
    const struct sum_variant *variant;
    uint64_t size, seed, sum;
};

static bool variant_at(size_t index, struct variant_info *info) {
    const struct sum_variant *variant = sum_variants[index];
    if (variant)
        *info = (struct variant_info){variant->name, variant->summary, PARALLEL_THREADS};
    return variant != NULL;
}

static bool resolve(struct record *values, uint64_t scale, double *memory, GError **error) {
    (void)error;
    record_set_count(values, "size", record_count(values, "size") * scale);
    *memory = 0;
    return true;
}

static struct trial *create(const struct record *values, GError **error) {
    (void)error;
    const struct sum_variant *const *variant = sum_variants;
    while (!record_is(values, "variant", (*variant)->name))
        variant++;
    struct trial *trial = g_new(struct trial, 1);
    *trial = (struct trial){.variant = *variant,
                            .size = record_count(values, "size"),
                            .seed = record_count(values, "seed")};
    return trial;
}

static void destroy(struct trial *trial) {
    g_free(trial);
}

static bool reset(struct trial *trial, GError **error) {
    (void)error;
    trial->sum = 0;
    return true;
}

static void run(struct trial *trial, struct probe *probe) {
    trial->sum = trial->variant->run(trial->size, trial->seed, probe);
}

static bool finish(struct trial *trial, struct outcome *outcome, GError **error) {
    (void)error;
    outcome->work = trial->size;
    outcome->has_checksum = true;
    outcome->checksum = trial->sum;
    return true;
}

int main(int argc, char **argv) {
    static const struct workload workload = {
        .name = "sum",
        .summary = "the sum of random numbers",
        .work_unit = "numbers",
        .options = options,
        .default_variant = "openmp",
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
