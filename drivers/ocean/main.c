/* shoal-ocean: one launch of the ocean, under the harness. */
#include "common/number.h"
#include "drivers/harness/probe.h"
#include "drivers/harness/shoal.h"
#include "drivers/ocean/keys.h"
#include "drivers/ocean/observe.h"

static const struct shoal_metric metrics[] = {
    {"fish_count", SHOAL_COUNT, .label = "fish at the end", .help = "fish in the last generation"},
    {"shark_count", SHOAL_COUNT, .label = "sharks at the end",
     .help = "sharks in the last generation"},
    {"isa_used", SHOAL_TEXT, .label = "ISA used", .help = "the ISA that ran"},
    {"halo_used", SHOAL_COUNT, .unit = "rows", .label = "halo used", .help = "the halo that ran"},
    {"setup_seconds", SHOAL_REAL, .unit = "s", .label = "set-up time",
     .help = "the time to draw generation 0, outside the timed part"},
    {"checksum_seconds", SHOAL_REAL, .unit = "s", .label = "checksum time",
     .help = "the time to count and checksum the last generation, likewise"},
    {"rank_columns", SHOAL_COUNT, .label = "columns of ranks",
     .help = "the columns that the ranks stood in; 1 for strips"},
    {0},
};

struct shoal_trial {
    struct ocean_params params;
    struct ocean *ocean;
    uint32_t ranks;
    uint64_t steps;
    double setup_seconds;
};

static bool variant_at(size_t index, struct shoal_variant *info) {
    const struct ocean_variant *variant = ocean_variants[index];
    if (!variant)
        return false;
    *info = (struct shoal_variant){
        .name = variant->name,
        .summary = variant->summary,
        .parallel = (variant->threaded ? SHOAL_THREADS : SHOAL_SERIAL) |
                    (variant->network ? SHOAL_RANKS : SHOAL_SERIAL),
    };
    return true;
}

static bool supported(struct shoal_point *point) {
    struct ocean_params params;
    return ocean_keys_to_params(point, &params);
}

static void destroy(struct shoal_trial *trial) {
    if (!trial)
        return;
    ocean_destroy(trial->ocean);
    g_free(trial);
}

static double memory_of(const struct shoal_trial *trial) {
    return ocean_memory(&trial->params, trial->ranks);
}

static bool set_up(struct shoal_trial *trial, struct shoal_point *point) {
    if (!ocean_keys_to_params(point, &trial->params))
        return false;
    trial->ocean = ocean_create(&trial->params);
    if (!trial->ocean)
        return shoal_fail(point, "out of memory for an ocean of %s",
                          number_bytes(memory_of(trial)).text);
    const bool writes =
        observing(point) && shoal_is(point, "inspect", "yes") && ocean_rank(trial->ocean) == 0;
    return !writes || observe_prepare(point);
}

static struct shoal_trial *create(struct shoal_point *point) {
    struct shoal_trial *trial = g_new0(struct shoal_trial, 1);
    trial->ranks = ocean_keys_ranks(point);
    trial->steps = shoal_count(point, "steps");
    if (set_up(trial, point))
        return trial;
    destroy(trial);
    return NULL;
}

static double seconds_since(gint64 start) {
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static bool reset(struct shoal_trial *trial, struct shoal_point *point G_GNUC_UNUSED) {
    const gint64 start = g_get_monotonic_time();
    ocean_reset(trial->ocean);
    trial->setup_seconds = seconds_since(start);
    return true;
}

static void run(struct shoal_trial *trial, struct shoal_probe *probe) {
    ocean_advance(trial->ocean, trial->steps, &probe->kernel);
}

static bool finish(struct shoal_trial *trial, struct shoal_point *point) {
    const struct ocean_params *params = &trial->params;
    const gint64 start = g_get_monotonic_time();
    const struct ocean_census census = ocean_count(trial->ocean, NULL);
    shoal_set_count(point, "checksum", ocean_checksum(trial->ocean));
    shoal_set_count(point, "work", params->model.width * params->model.height * trial->steps);
    shoal_set_real(point, "bytes", ocean_traffic(params) * (double)trial->steps);
    shoal_set_real(point, "working_set", memory_of(trial));

    shoal_set_count(point, "fish_count", census.fish);
    shoal_set_count(point, "shark_count", census.sharks);
    shoal_set_text(point, "isa_used", ocean_stencil_isa(params->stencil));
    const struct ocean_plan plan = ocean_plan(params, trial->ranks);
    shoal_set_count(point, "halo_used", plan.halo);
    shoal_set_count(point, "rank_columns", plan.columns);
    shoal_set_real(point, "setup_seconds", trial->setup_seconds);
    shoal_set_real(point, "checksum_seconds", seconds_since(start));
    return true;
}

static void inspect(struct shoal_trial *trial, struct shoal_probe *probe) {
    run(trial, probe);
    ocean_count(trial->ocean, &probe->kernel);
}

static bool write_files(struct shoal_trial *trial, struct shoal_point *point) {
    return !observing(point) || observe(trial->ocean, &trial->params.model, point);
}

static const struct shoal_workload ocean = {
    .name = "ocean",
    .summary = "fish and sharks on a cellular automaton",
    .work_unit = "cell updates",
    .example = "variant=openmp threads=2 size=2048",
    .keys = ocean_keys,
    .metrics = metrics,
    .default_variant = "serial",
    .variant_at = variant_at,
    .resolve = ocean_keys_resolve,
    .supported = supported,
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .run = run,
    .finish = finish,
    .inspect = inspect,
    .observe = write_files,
};

int main(int argc, char **argv) {
    return shoal_main(&ocean, argc, argv);
}
