/* What is valid in an experiment but hardly what its author meant. */
#include "jobs/plan/notices.h"

#include <string.h>
#include <unistd.h>

#include "common/error.h"
#include "jobs/launch/launcher.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/command.h"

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
                    command_is(experiment) ? "value of parallel" : "variants");
    }
}

/* No error, since it may be built before a job starts, and the other points can run anyway. */
static void tell_missing_programs(const struct sweep_experiment *source,
                                  const struct experiment *experiment) {
    enum { TOLD = 3 };
    g_auto(GStrv) environment = launcher_environment();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0, told = 0; i < experiment->points->len && told < TOLD; i++) {
        const struct point *point = experiment->points->pdata[i];
        const char *folder = record_get(point->values, COMMAND_FOLDER);
        g_auto(GStrv) words = command_words(point->values, NULL, NULL);
        if (!words || !g_hash_table_add(seen, g_strconcat(folder, "\n", words[0], NULL)))
            continue;
        g_autofree char *path =
            spawn_find_program(words[0], (const char *const *)environment, folder);
        if (path && access(path, X_OK) == 0)
            continue;
        told++;
        message("%s: there is no program %s to run in %s", sweep_place(source, "command"), words[0],
                folder);
    }
}

void notices_tell(const struct sweep_experiment *source, const struct experiment *experiment) {
    if (sweep_entry(source, "output"))
        message(
            "%s: output is for a driver run by hand; a sweep keeps pictures in its results folder",
            sweep_place(source, "output"));
    tell_idle_counts(source, experiment);
    if (command_is(experiment) && !sweep_entry(source, "modules") &&
        !sweep_entry(source, "env.PATH"))
        tell_missing_programs(source, experiment);
}
