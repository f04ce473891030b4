/* Presents a driver that is written against harness.h or positional.h as one of shoal.h. */
#include "drivers/harness/handle.h"
#include "drivers/harness/positional.h"
#include "drivers/harness/probe.h"

struct shoal_trial {
    struct trial *trial;
    GError **trouble; /* the point's, for `inspect`, which is given none */
};

/* shoal.h hands `variant_at` and `resolve` no context in which this could travel. */
static const struct workload *driver;
static const struct positional_form *driver_form;

static const enum shoal_type types[] = {
    [OPTION_COUNT] = SHOAL_COUNT,       [OPTION_REAL] = SHOAL_REAL,
    [OPTION_DURATION] = SHOAL_DURATION, [OPTION_FLAG] = SHOAL_FLAG,
    [OPTION_CHOICE] = SHOAL_CHOICE,     [OPTION_TEXT] = SHOAL_TEXT,
};

static struct shoal_key *keys_of(const struct option_spec *options) {
    static const enum shoal_role roles[] = {[ROLE_PROBLEM] = SHOAL_PROBLEM,
                                            [ROLE_METHOD] = SHOAL_METHOD,
                                            [ROLE_RESOURCE] = SHOAL_METHOD,
                                            [ROLE_MEASURING] = SHOAL_MEASURING,
                                            [ROLE_OUTPUT] = SHOAL_OUTPUT};
    GArray *table = g_array_new(true, true, sizeof(struct shoal_key));
    for (const struct option_spec *spec = options; spec->name; spec++) {
        if (spec->role == ROLE_METRIC)
            continue;
        const struct shoal_key key = {
            .name = spec->name,
            .type = types[spec->type],
            .role = roles[spec->role],
            .fallback = spec->fallback,
            .min = spec->min,
            .max = spec->max,
            .choices = spec->choices,
            .unit = spec->unit,
            .grows = spec->grows,
            .shorthand = spec->shorthand,
            .list = spec->shape == SHAPE_LIST,
            .help = spec->help,
        };
        g_array_append_val(table, key);
    }
    return (struct shoal_key *)(void *)g_array_free(table, false);
}

static struct shoal_metric *metrics_of(const struct option_spec *options) {
    GArray *table = g_array_new(true, true, sizeof(struct shoal_metric));
    for (const struct option_spec *spec = options; spec->name; spec++) {
        const struct shoal_metric metric = {spec->name, types[spec->type], .unit = spec->unit,
                                            .charted = spec->charted, .help = spec->help};
        if (spec->role == ROLE_METRIC)
            g_array_append_val(table, metric);
    }
    return (struct shoal_metric *)(void *)g_array_free(table, false);
}

static bool variant_at(size_t index, struct shoal_variant *variant) {
    static const enum shoal_parallel kinds[] = {[PARALLEL_SERIAL] = SHOAL_SERIAL,
                                                [PARALLEL_THREADS] = SHOAL_THREADS,
                                                [PARALLEL_RANKS] = SHOAL_RANKS,
                                                [PARALLEL_HYBRID] = SHOAL_HYBRID};
    struct variant_info info = {0};
    if (!driver->variant_at(index, &info))
        return false;
    *variant = (struct shoal_variant){info.name, info.summary, kinds[info.parallel]};
    return true;
}

static bool resolve(struct shoal_point *point, uint64_t scale, double *memory) {
    return driver->resolve(point->values, scale, memory, point->trouble);
}

static bool supported(struct shoal_point *point) {
    return !driver->supported || driver->supported(point->values, point->trouble);
}

static struct shoal_trial *create(struct shoal_point *point) {
    const struct shoal_trial trial = {driver->create(point->values, point->trouble),
                                      point->trouble};
    return trial.trial ? g_memdup2(&trial, sizeof trial) : NULL;
}

static void destroy(struct shoal_trial *trial) {
    driver->destroy(trial->trial);
    g_free(trial);
}

static bool reset(struct shoal_trial *trial, struct shoal_point *point) {
    return driver->reset(trial->trial, point->trouble);
}

static void run(struct shoal_trial *trial, struct shoal_probe *probe) {
    driver->run(trial->trial, &probe->kernel);
}

static void inspect(struct shoal_trial *trial, struct shoal_probe *probe) {
    driver->inspect(trial->trial, &probe->kernel, trial->trouble);
}

static bool finish(struct shoal_trial *trial, struct shoal_point *point) {
    const bool was_inspected_badly = *point->trouble != NULL;
    struct outcome outcome = {.metrics = point->results};
    if (was_inspected_badly || !driver->finish(trial->trial, &outcome, point->trouble))
        return false;
    shoal_set_count(point, "work", outcome.work);
    if (outcome.has_checksum)
        shoal_set_count(point, "checksum", outcome.checksum);
    if (outcome.bytes > 0)
        shoal_set_real(point, "bytes", outcome.bytes);
    if (outcome.working_set > 0)
        shoal_set_real(point, "working_set", outcome.working_set);
    return true;
}

static const struct shoal_workload *adapt(const struct workload *workload) {
    static struct shoal_workload adapted;
    driver = workload;
    adapted = (struct shoal_workload){
        .name = workload->name,
        .summary = workload->summary,
        .work_unit = workload->work_unit,
        .keys = keys_of(workload->options),
        .metrics = metrics_of(workload->options),
        .default_variant = workload->default_variant,
        .variant_at = variant_at,
        .resolve = resolve,
        .supported = supported,
        .create = create,
        .destroy = destroy,
        .reset = reset,
        .run = run,
        .finish = finish,
        .inspect = workload->inspect ? inspect : NULL,
    };
    return &adapted;
}

int harness_main(const struct workload *workload, int argc, char **argv) {
    const int code = shoal_main(adapt(workload), argc, argv);
    const char *const *arguments = (const char *const *)argv;
    if (workload->usage &&
        (g_strv_contains(arguments, "--help") || g_strv_contains(arguments, "-h")))
        printf("\nAlso:\n%s\n", workload->usage);
    return code;
}

static bool run_form(struct shoal_point *point) {
    return driver_form->run(point->values, point->trouble);
}

int positional_main(const struct workload *workload, const struct positional_form *form, int argc,
                    char **argv) {
    driver_form = form;
    g_autofree struct shoal_key *own_keys = keys_of(form->own_keys);
    const struct bare_form bare = {.summary = workload->summary,
                                   .positions = form->positions,
                                   .workload_keys = form->workload_keys,
                                   .own_keys = own_keys,
                                   .run = run_form};
    return bare_main(adapt(workload), &bare, argc, argv);
}
