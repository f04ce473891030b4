/* shoal-ocean: one launch of the ocean, under the harness. */
#include "common/number.h"
#include "drivers/harness/harness.h"
#include "drivers/ocean/keys.h"
#include "drivers/ocean/observe.h"

struct trial {
    struct record *values;
    struct ocean_params params;
    struct ocean *ocean;
    uint64_t steps;
    double setup_seconds;
};

static bool variant_at(size_t index, struct variant_info *info) {
    const struct ocean_variant *variant = ocean_variants[index];
    if (!variant)
        return false;
    *info = (struct variant_info){
        .name = variant->name,
        .summary = variant->summary,
        .parallel = (variant->threaded ? PARALLEL_THREADS : PARALLEL_SERIAL) |
                    (variant->network ? PARALLEL_RANKS : PARALLEL_SERIAL),
    };
    return true;
}

static bool supported(const struct record *values, GError **error) {
    struct ocean_params params;
    return ocean_keys_to_params(values, &params, error);
}

static void destroy(struct trial *trial) {
    if (!trial)
        return;
    ocean_destroy(trial->ocean);
    record_destroy(trial->values);
    g_free(trial);
}

static double memory_of(const struct trial *trial) {
    return ocean_memory(&trial->params, ocean_keys_ranks(trial->values));
}

static bool set_up(struct trial *trial, GError **error) {
    const struct record *values = trial->values;
    if (!ocean_keys_to_params(values, &trial->params, error))
        return false;
    trial->ocean = ocean_create(&trial->params);
    if (!trial->ocean)
        return failure(error, "out of memory for an ocean of %s",
                       number_bytes(memory_of(trial)).text);
    const bool writes =
        observing(values) && record_flag(values, "inspect") && ocean_rank(trial->ocean) == 0;
    return !writes || observe_prepare(values, error);
}

static struct trial *create(const struct record *values, GError **error) {
    struct trial *trial = g_new0(struct trial, 1);
    trial->values = record_copy(values);
    trial->steps = record_count(values, "steps");
    if (set_up(trial, error))
        return trial;
    destroy(trial);
    return NULL;
}

static double seconds_since(gint64 start) {
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static bool reset(struct trial *trial, GError **error G_GNUC_UNUSED) {
    const gint64 start = g_get_monotonic_time();
    ocean_reset(trial->ocean);
    trial->setup_seconds = seconds_since(start);
    return true;
}

static void run(struct trial *trial, struct probe *probe) {
    ocean_advance(trial->ocean, trial->steps, probe);
}

static bool finish(struct trial *trial, struct outcome *outcome, GError **error G_GNUC_UNUSED) {
    const struct ocean_params *params = &trial->params;
    const gint64 start = g_get_monotonic_time();
    const struct ocean_census census = ocean_count(trial->ocean, NULL);
    outcome->checksum = ocean_checksum(trial->ocean);
    outcome->has_checksum = true;
    outcome->work = params->model.width * params->model.height * trial->steps;
    outcome->bytes = ocean_traffic(params) * (double)trial->steps;
    outcome->working_set = memory_of(trial);

    struct record *metrics = outcome->metrics;
    record_set_count(metrics, "fish_count", census.fish);
    record_set_count(metrics, "shark_count", census.sharks);
    record_set(metrics, "isa_used", ocean_stencil_isa(params->stencil));
    record_set_count(metrics, "halo_used", ocean_halo(params, ocean_keys_ranks(trial->values)));
    record_set_real(metrics, "setup_seconds", trial->setup_seconds);
    record_set_real(metrics, "checksum_seconds", seconds_since(start));
    return true;
}

/* Stopping for pictures would cut rounds short, so the phases come from a run without. */
static bool inspect(struct trial *trial, struct probe *probe, GError **error) {
    bool written = true;
    if (observing(trial->values)) {
        written = observe(trial->ocean, &trial->params.model, trial->values, error);
        ocean_reset(trial->ocean);
    }
    run(trial, probe);
    ocean_count(trial->ocean, probe);
    return written;
}

static const struct workload ocean = {
    .name = "ocean",
    .summary = "fish and sharks on a cellular automaton",
    .work_unit = "cell updates",
    .options = ocean_keys,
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
};

int main(int argc, char **argv) {
    return harness_main(&ocean, argc, argv);
}
