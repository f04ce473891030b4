/* The keys of KERNEL, its data and its answer. shoal.h explains each call. */
#include <kernel.h>
#include <stdlib.h>

/* A row here is all that a key needs: parsing, --help and its column follow from it. */
static const struct shoal_key keys[] = {
    {"size", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "1M", .min = 1, .max = 1e12,
     .unit = "elements", .grows = true, .help = "the length of the vectors"},
    {"tolerance", SHOAL_REAL, SHOAL_MEASURING, .fallback = "1e-9",
     .help = "the share by which answers may differ, as rounding follows the order of a sum"},
    {0},
};

struct shoal_trial {
    const struct variant *variant;
    struct problem problem;
    uint64_t first; /* where this rank's share begins */
    double answer;
};

static struct variant *variants;

void variant_add(struct variant *variant) {
    struct variant **end = &variants;
    while (*end)
        end = &(*end)->next;
    *end = variant;
}

static bool variant_at(size_t index, struct shoal_variant *about) {
    const struct variant *variant = variants;
    for (; variant && index > 0; index--)
        variant = variant->next;
    if (variant)
        *about = variant->about;
    return variant != NULL;
}

/* Under weak scaling, `scale` is the number of cores, and the work must grow that many times. That
 * is so here, where `size` counts all elements. If yours is the side of a square grid, multiply it
 * by sqrt(scale) instead; or give the rows a key of their own, and multiply only that. */
static bool resolve(struct shoal_point *point, uint64_t scale, double *memory) {
    shoal_set_count(point, "size", shoal_count(point, "size") * scale);
    *memory = 2 * sizeof(double) * shoal_real(point, "size");
    return true;
}

static void destroy(struct shoal_trial *trial) {
    free(trial->problem.x);
    free(trial->problem.y);
    free(trial);
}

/* Not timed, and done once. */
static struct shoal_trial *create(struct shoal_point *point) {
    const uint64_t size = shoal_count(point, "size"), ranks = shoal_count(point, "ranks");
    const uint64_t first = size * shoal_rank(point) / ranks;
    const size_t count = size * (shoal_rank(point) + 1) / ranks - first;
    double *x = calloc(count + 1, sizeof *x), *y = calloc(count + 1, sizeof *y);
    struct shoal_trial *trial = malloc(sizeof *trial);
    if (!x || !y || !trial) {
        free(x), free(y), free(trial);
        shoal_fail(point, "no memory for %zu elements", count);
        return NULL;
    }
    *trial = (struct shoal_trial){.variant = variants, .problem = {count, x, y}, .first = first};
    while (!shoal_is(point, "variant", trial->variant->about.name))
        trial->variant = trial->variant->next;
    return trial;
}

/* Not timed. It writes the input before each repetition, because a kernel may change its data:
 * without this, a sort would be timed on data that is sorted already. Each thread is the first to
 * touch the part that it will use, which puts that part in near memory. */
static bool reset(struct shoal_trial *trial, struct shoal_point *point) {
    (void)point;
    const struct problem *problem = &trial->problem;
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < problem->count; i++) {
        problem->x[i] = 1 / (double)(1 + (trial->first + i) % 7);
        problem->y[i] = (double)(1 + (trial->first + i) % 5);
    }
    return true;
}

/* Timed, many times over. */
static void run(struct shoal_trial *trial, struct shoal_probe *probe) {
    trial->answer = trial->variant->run(&trial->problem, probe);
}

/* Not timed. Shoal marks a problem whose variants disagree on the checksum, so that should depend
 * on the whole result. `work` and `bytes` give the rates: change them with the kernel. */
static bool finish(struct shoal_trial *trial, struct shoal_point *point) {
    const uint64_t size = shoal_count(point, "size");
    shoal_set_real(point, "checksum", trial->answer);
    shoal_set_count(point, "work", 2 * size);
    shoal_set_count(point, "bytes", 2 * sizeof(double) * size);
    shoal_set_count(point, "working_set", 2 * sizeof(double) * size);
    return true;
}

int main(int argc, char **argv) {
    static const struct shoal_workload workload = {
        .name = "KERNEL",
        .summary = "the dot product of two vectors",
        .work_unit = "FLOP",
        .example = "variant=openmp threads=2 size=10M",
        .keys = keys,
        .default_variant = "serial",
        .variant_at = variant_at,
        .resolve = resolve,
        .create = create,
        .destroy = destroy,
        .reset = reset,
        .run = run,
        .finish = finish,
    };
    return shoal_main(&workload, argc, argv);
}
