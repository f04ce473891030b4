/* What is valid in an experiment but hardly what its author meant. */
#include "jobs/plan/notices.h"

#include <string.h>

#include "common/error.h"
#include "jobs/launch/launcher.h"
#include "jobs/workloads/placeholders.h"

static bool uses_count(const struct point *point, const char *key) {
    const enum parallel parallel = resources_parallel(point->values);
    if (strcmp(key, "cores") == 0)
        return parallel != PARALLEL_SERIAL;
    if (strcmp(key, "threads") == 0)
        return parallel == PARALLEL_HYBRID ||
               (parallel == PARALLEL_THREADS && !record_get(point->request, "cores"));
    return parallel & PARALLEL_RANKS;
}

/* Defaults are left alone, since they may be meant for other experiments. */
static void tell_idle_counts(const struct sweep_experiment *source,
                             const struct experiment *experiment) {
    static const char *const keys[] = {"cores", "threads", "ranks", "nodes", "ranks_per_node"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const struct ini_entry *entry = sweep_entry(source, keys[i]);
        bool is_used = !entry || !*entry->text ||
                       (source->is_one_of_several && !ini_get(source->section, keys[i]));
        for (guint j = 0; j < experiment->points->len && !is_used; j++) {
            const struct point *point = experiment->points->pdata[j];
            is_used = uses_count(point, keys[i]) || record_is(point->values, keys[i], entry->text);
        }
        if (!is_used)
            message("%s: %s has no effect in [%s], given its %s and other counts", entry->place,
                    keys[i], experiment->name,
                    description_variants(source->description)->name ? "variants"
                                                                    : "value of parallel");
    }
}

static void tell_advice(const struct sweep_experiment *source,
                        const struct experiment *experiment) {
    g_auto(GStrv) environment = launcher_environment();
    g_autoptr(GArray) advice = g_array_new(false, false, sizeof(struct advice));
    source->workload->advise(experiment, (const char *const *)environment, advice);
    for (guint i = 0; i < advice->len; i++) {
        const struct advice *one = &g_array_index(advice, struct advice, i);
        message("%s: %s", sweep_place(source, one->key), one->text);
        g_free(one->text);
    }
}

/* An environment variable may hold braces of its own, so these are no error. */
static void tell_unfilled(const struct sweep_experiment *source, const struct record *values) {
    for (size_t i = 0; i < record_size(values); i++) {
        const char *key = record_name_at(values, i);
        g_autoptr(GError) fault = NULL;
        if (g_str_has_prefix(key, "env.") || g_str_equal(key, "workdir"))
            g_free(placeholders_fill(record_value_at(values, i), values, NULL, &fault));
        if (fault)
            message("%s: it stays as text, since %s", sweep_place(source, key), fault->message);
    }
}

void notices_tell(const struct sweep_experiment *source, const struct experiment *experiment) {
    if (sweep_entry(source, "output"))
        message(
            "%s: output is for a driver run by hand; a sweep keeps pictures in its results folder",
            sweep_place(source, "output"));
    tell_idle_counts(source, experiment);
    const struct point *first = experiment->points->pdata[0];
    tell_unfilled(source, first->values);
    if (source->workload->advise)
        tell_advice(source, experiment);
}
