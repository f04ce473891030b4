/* What is valid in an experiment but hardly what its author meant. */
#include "jobs/plan/notices.h"

#include <string.h>

#include "common/error.h"
#include "common/model/derive.h"
#include "jobs/allocation/launcher.h"
#include "jobs/workloads/placeholders.h"

static bool uses_count(const struct point *point, const char *key) {
    const enum parallel parallel = point->keys.parallel;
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
            is_used = uses_count(point, keys[i]) ||
                      g_strcmp0(keys_get(&point->keys, keys[i]), entry->text) == 0;
        }
        if (!is_used)
            message("%s: %s has no effect in [%s], given its %s and other counts", entry->place,
                    keys[i], experiment->name,
                    description_variants(source->description)->name
                        ? "variants"
                        : "value of parallel (serial, unless set to openmp, mpi or hybrid)");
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
static void tell_unfilled(const struct sweep_experiment *source, const struct keys *keys,
                          const char *key) {
    g_autoptr(GError) fault = NULL;
    g_free(placeholders_fill(keys_get(keys, key), keys, NULL, &fault));
    if (fault)
        message("%s: it stays as text, since %s", sweep_place(source, key), fault->message);
}

/* A metric may have the name of a key, even of one that only has a default, and the key wins. */
static void tell_hidden_metrics(const struct sweep_experiment *source, const struct point *point,
                                const char *key) {
    const char *text = keys_get(&point->keys, key);
    const bool is_formula = family_member(FAMILY_DERIVE, key);
    g_autoptr(Expression) expression =
        (is_formula ? expression_parse_formula : expression_parse_condition)(text, NULL);
    const struct scope keys = {.keys = &point->keys};
    g_autoptr(GArray) mentions = expression ? expression_mentions(expression, &keys) : NULL;
    for (guint i = 0; mentions && i < mentions->len; i++) {
        const char *name = g_array_index(mentions, struct mention, i).name;
        g_autofree char *in_full = g_strconcat("metric.", name, NULL);
        if (scope_knows(&keys, name) && point_defines(point, name) &&
            experiment_metric(point->experiment, name) && !strstr(text, in_full))
            message("%s: in %s, %s is the key; for the metric of that name, write %s",
                    sweep_place(source, key), key, name, in_full);
    }
}

/* Jobs run side by side, and one could read what another has just written. */
static void tell_shared_file(const struct sweep_experiment *source,
                             const struct experiment *experiment, const char *key) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < experiment->points->len; i++) {
        const struct point *point = experiment->points->pdata[i];
        g_autoptr(Places) places = places_create(point, "/", 0);
        g_autofree char *folder = placeholders_workdir(&point->keys, places);
        const char *name = keys_get(&point->keys, key);
        char *path = name ? placeholders_path(name, folder, &point->keys, places, NULL) : NULL;
        if (path && !g_hash_table_add(seen, path)) {
            message("%s: several points read %s, so jobs that run at once may read each other's "
                    "results; set workdir = {launch_dir}",
                    sweep_place(source, key), name);
            return;
        }
    }
}

/* A mistyped name would leave the file unwatched. What a build writes is not there yet. */
static void tell_unwatched(const struct sweep_experiment *source, const struct keys *keys) {
    g_auto(GStrv) patterns = g_strsplit(keys->watch, ",", -1);
    for (char **pattern = patterns; *pattern; pattern++) {
        g_autoptr(GPtrArray) paths = placeholders_glob(*pattern, keys->sweep_dir, keys, NULL, NULL);
        if (paths && paths->len == 0)
            message("%s: there is no %s to watch in %s", sweep_place(source, "watch"), *pattern,
                    keys->sweep_dir);
    }
}

/* Behind a script, nothing shows that one build has overwritten another's program. */
static void tell_builds_in_place(const struct sweep_experiment *source,
                                 const struct experiment *experiment) {
    const struct keys *first = &((const struct point *)experiment->points->pdata[0])->keys;
    const char *build = first->build;
    if (placeholders_name(build, "build_dir", first))
        return;
    g_autofree char *line = placeholders_fill_known(build, first, NULL);
    for (guint i = 1; i < experiment->points->len; i++) {
        const struct point *point = experiment->points->pdata[i];
        g_autofree char *other = placeholders_fill_known(build, &point->keys, NULL);
        if (g_str_equal(line, other) && g_strcmp0(point->keys.modules, first->modules) == 0)
            continue;
        message("%s: all builds run before any launch, so each must write files of its own; "
                "{build_dir} sees to that",
                sweep_place(source, "build"));
        return;
    }
}

static void tell_of_key(const struct sweep_experiment *source, const struct experiment *experiment,
                        const struct capacity *capacity, const char *key) {
    const struct point *first = experiment->points->pdata[0];
    const char *value = keys_get(&first->keys, key);
    if (family_member(FAMILY_ENV, key) || g_str_equal(key, "workdir"))
        tell_unfilled(source, &first->keys, key);
    if (family_member(FAMILY_DERIVE, key) || g_str_equal(key, "require"))
        tell_hidden_metrics(source, first, key);
    if (g_str_equal(key, "build"))
        tell_builds_in_place(source, experiment);
    if (g_str_equal(key, "watch") && !first->keys.build)
        tell_unwatched(source, &first->keys);
    if (!capacity->is_here &&
        (g_str_equal(key, "from") ||
         (family_member(FAMILY_FROM, key) && g_strcmp0(first->keys.from, value) != 0)))
        tell_shared_file(source, experiment, key);
}

void notices_tell(const struct sweep_experiment *source, const struct experiment *experiment,
                  const struct capacity *capacity) {
    if (sweep_entry(source, "output"))
        message(
            "%s: output is for a driver run by hand; a sweep keeps pictures in its results folder",
            sweep_place(source, "output"));
    tell_idle_counts(source, experiment);
    const struct point *first = experiment->points->pdata[0];
    for (struct key key = {0}; keys_next(&first->keys, &key);)
        tell_of_key(source, experiment, capacity, key.name);
    if (source->workload->advise)
        tell_advice(source, experiment);
}
