/* What can be wrong with an experiment's keys once each value is valid by itself. */
#include "jobs/plan/checks.h"

#include <string.h>

#include "common/error.h"
#include "jobs/plan/measuring.h"
#include "jobs/workloads/command_line.h"
#include "jobs/workloads/placeholders.h"

static bool check_variable(const char *name, GError **error) {
    if (strcmp(name, "OMP_NUM_THREADS") == 0)
        return bad_input(
            error, "Shoal sets OMP_NUM_THREADS, and binds that many; write threads = ... instead");

    return (!g_ascii_isdigit(*name) &&
            !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")]) ||
           bad_input(error, "\"%s\" is no name for an environment variable", name);
}

static bool check_template_name(const char *name, GError **error) {
    g_autofree char *inside = g_canonicalize_filename(name, "/launch");
    return (*name != '/' && g_str_has_prefix(inside, "/launch/") &&
            !g_str_has_prefix(name, "..")) ||
           bad_input(error, "\"%s\" is no name within the launch's folder", name);
}

/* Whether its placeholders can be filled. A template that a build writes is not there yet. */
static bool check_filling(const char *key, const struct keys *keys, GError **error) {
    static const char *const commands[] = {"command", "prepare", "build", NULL};
    static const char *const paths[] = {"files", "stdin", "watch", "from", NULL};
    const bool is_template = family_member(FAMILY_TEMPLATE, key);
    const char *text = keys_get(keys, key);
    if (g_strv_contains(commands, key)) {
        const struct places of_build = {.build_dir = (char *)""};
        g_autoptr(GPtrArray) steps =
            command_line_steps(key, keys, g_str_equal(key, "build") ? &of_build : NULL, error);
        return steps;
    }
    if (is_template && !check_template_name(family_member(FAMILY_TEMPLATE, key), error))
        return false;
    if (!is_template && !g_strv_contains(paths, key) && !family_member(FAMILY_FROM, key))
        return true;
    g_autofree char *filled = is_template && !placeholders_name(text, "build_dir", keys)
                                  ? placeholders_fill_template(key, keys, NULL, error)
                                  : placeholders_fill(text, keys, NULL, error);
    return filled;
}

static bool check_key(const struct sweep_experiment *source, const struct experiment *experiment,
                      const struct keys *keys, const char *key, GError **error) {
    if (source->workload->check && !source->workload->check(key, keys, error))
        return false;
    if (!keys_get(keys, key))
        return true;
    if (family_member(FAMILY_ENV, key))
        return check_variable(family_member(FAMILY_ENV, key), error);
    return measuring_check(source, experiment, keys, key, error);
}

/* Formulas come first, since a placeholder may stand for one. */
bool checks_pass(const struct sweep_experiment *source, const struct experiment *experiment,
                 const struct keys *keys, GError **error) {
    for (int turn = 0; turn < 2; turn++) {
        for (guint i = 0; i < experiment->columns->len; i++) {
            const struct column *column = experiment->columns->pdata[i];
            const char *key = column->name;
            if (turn == 0 ? !check_key(source, experiment, keys, key, error)
                          : keys_get(keys, key) && !check_filling(key, keys, error)) {
                g_prefix_error(error, "%s: ", sweep_place(source, key));
                return false;
            }
        }
    }
    return true;
}

static char *filled_line(const char *key, const struct point *point, const struct places *places) {
    g_auto(GStrv) words =
        keys_get(&point->keys, key) ? command_line_words(key, &point->keys, places, NULL) : NULL;
    return words ? g_strjoinv("\n", words) : g_strdup("");
}

/* All builds run before any launch. Two that differ, yet whose points start the same file, would
 * both be timed as whichever was built last. */
bool checks_builds(const struct sweep_experiment *source, const GPtrArray *points, GError **error) {
    g_autoptr(GHashTable) builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        const char *build = point->keys.build, *modules = point->keys.modules;
        if (!build || placeholders_name(build, "build_dir", &point->keys))
            continue;
        g_autofree char *line = filled_line("build", point, NULL),
                        *command = filled_line("command", point, NULL);
        g_autofree char *folder = placeholders_workdir(&point->keys, NULL);
        char *how = g_strconcat(line, "\n", modules, NULL);
        char *what = g_strconcat(point->experiment->workload, "\n", folder, "\n", command, NULL);
        const char *known = g_hash_table_lookup(builds, what);
        const bool clashes = known && !g_str_equal(known, how);
        g_hash_table_insert(builds, what, how);
        if (clashes)
            return bad_input(
                error,
                "%s: points with different builds run the same command, so one build would "
                "overwrite the other; build into {build_dir}, and run from there",
                sweep_place(source, "build"));
    }
    return true;
}

const char *checks_binding_variable(const struct keys *keys) {
    static const char *const variables[] = {"env.OMP_PROC_BIND", "env.OMP_PLACES",
                                            "env.GOMP_CPU_AFFINITY", "env.KMP_AFFINITY"};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (keys_get(keys, variables[i]))
            return variables[i];
    return NULL;
}

bool checks_binding(const struct keys *keys, GError **error) {
    const char *key = checks_binding_variable(keys);
    return !key || keys->bind == BIND_NONE ||
           bad_input(error, "bind=%s would overrule %s; use one or the other",
                     keys_get(keys, "bind"), key);
}
