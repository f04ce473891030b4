/* Keys that do nothing. Each rule returns the reason, or NULL if it has nothing against the key. */
#include "jobs/plan/idle.h"

#include "common/error.h"
#include "common/expression/expression.h"
#include "common/number.h"
#include "jobs/plan/machines.h"
#include "jobs/workloads/command_advice.h"
#include "jobs/workloads/placeholders.h"

#include <string.h>

/* A key that the sweep sets, in an experiment that has points. */
struct setting {
    const struct sweep_experiment *source;
    const struct experiment *experiment;
    const struct keys *keys; /* of its first point */
    const struct ini_entry *entry;
};

static bool is(const struct setting *setting, const char *key) {
    return g_str_equal(setting->entry->key, key);
}

static const struct point *point_at(const struct setting *setting, guint index) {
    return setting->experiment->points->pdata[index];
}

static bool is_known_anywhere(const struct setting *setting, const char *name) {
    for (guint i = 0; i < setting->experiment->points->len; i++)
        if (scope_knows(&(struct scope){.keys = &point_at(setting, i)->keys}, name))
            return true;
    return false;
}

/* ---- Processors ---- */

static bool uses_count(const struct point *point, const char *key) {
    const enum parallel parallel = point->keys.parallel;
    if (strcmp(key, KEY_NAME(cores)) == 0)
        return parallel != PARALLEL_SERIAL;
    if (strcmp(key, KEY_NAME(threads)) == 0)
        return parallel == PARALLEL_HYBRID ||
               ((parallel == PARALLEL_THREADS || parallel == PARALLEL_POOL) &&
                !record_get(point->request, KEY_NAME(cores)));
    return parallel & PARALLEL_RANKS;
}

static char *idle_count(const struct setting *setting) {
    static const char *const counts[] = {KEY_NAME(cores), KEY_NAME(threads),        KEY_NAME(ranks),
                                         KEY_NAME(nodes), KEY_NAME(ranks_per_node), NULL};
    const char *key = setting->entry->key;
    if (!g_strv_contains(counts, key))
        return NULL;
    for (guint i = 0; i < setting->experiment->points->len; i++)
        if (uses_count(point_at(setting, i), key) ||
            g_strcmp0(keys_get(&point_at(setting, i)->keys, key), setting->entry->text) == 0)
            return NULL;
    return g_strdup(description_variants(setting->source->description)->name
                        ? "its variants and other counts leave no use for it"
                        : "its other counts or its value of parallel (serial unless set) leave no "
                          "use for it");
}

static char *idle_without_gpus(const struct setting *setting) {
    const bool is_for_gpus =
        is(setting, KEY_NAME(ranks_per_gpu)) || is(setting, KEY_NAME(gpu_bind));
    if (!is_for_gpus || !options_find_key(setting->source->tables, setting->entry->key)->yields)
        return NULL;
    if (!sweep_entry(setting->source, KEY_NAME(gpus)))
        return sweep_entry(setting->source, KEY_NAME(machine)) ? NULL : g_strdup("gpus is not set");
    return is_known_anywhere(setting, setting->entry->key) ? NULL : g_strdup("it has no ranks");
}

/* ---- The program ---- */

/* A workload takes out of a point the keys that it has no use for. */
static char *idle_dropped(const struct setting *setting) {
    const char *key = setting->entry->key;
    if (is(setting, KEY_NAME(output)))
        return g_strdup("it is for a driver run by hand; a sweep keeps pictures in its results "
                        "folder");
    const struct column *column = experiment_column(setting->experiment, key);
    if (!column || column->is_shorthand || !record_get(point_at(setting, 0)->request, key) ||
        is_known_anywhere(setting, key))
        return NULL;
    if (setting->keys->command && is(setting, KEY_NAME(warmup)))
        return g_strdup("a command runs once in each launch; with reduce.seconds = each, it would "
                        "drop the first steps");
    return g_strdup(setting->keys->command
                        ? "a command runs once in each launch; `rounds` repeats it"
                        : "none of its variants and methods uses it");
}

/* Of a key that varies, the workload says that its points are all the same. */
static char *idle_placeholder(const struct setting *setting) {
    const char *key = setting->entry->key;
    if (!setting->keys->command ||
        !(family_member(FAMILY_PARAM, key) || is(setting, "steps") || is(setting, "seed")) ||
        command_varies(setting->experiment, key) || command_uses(setting->keys, key) ||
        command_computes_with(setting->keys, key))
        return NULL;
    return g_strdup_printf("no command or template has {%s}", key_without_param(key));
}

static char *idle_words(const struct setting *setting) {
    const struct keys *keys = setting->keys;
    if (!is(setting, KEY_NAME(words)) || !keys->words)
        return NULL;
    g_autofree char *lines = g_strjoin(" ", "", keys->command, keys->build ? keys->build : "",
                                       keys->prepare ? keys->prepare : "", "", NULL);
    g_auto(GStrv) names = g_strsplit(keys->words, ",", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *plain = g_regex_escape_string(key_without_param(*name), -1);
        g_autofree char *alone =
            g_strdup_printf("(?i)\\s([\"']?)\\{(?:param\\.)?%s\\}\\1\\s", plain);
        if (!g_regex_match_simple(alone, lines, 0, 0))
            return g_strdup_printf("{%s} never stands alone as a word of a command", *name);
    }
    return NULL;
}

static char *idle_input(const struct setting *setting) {
    const struct keys *keys = setting->keys;
    const bool is_staged =
        is(setting, KEY_NAME(files)) || family_member(FAMILY_TEMPLATE, setting->entry->key);
    if ((is_staged || is(setting, KEY_STDIN)) && !keys->prepare &&
        !point_runs_users_program(point_at(setting, 0)))
        return g_strdup("this workload reads no input");
    if (is_staged && keys->workdir && !command_uses(keys, "launch_dir"))
        return g_strdup("it fills the launch's folder, but workdir is another, and nothing names "
                        "{launch_dir}");
    if (is(setting, KEY_NAME(keep)) && keys->keep == KEEP_YES && !placeholders_has_inputs(keys) &&
        !command_uses(keys, "launch_dir"))
        return g_strdup(keys->command ? "a launch has no folder; set workdir = {launch_dir}"
                                      : "a launch has no folder");
    return NULL;
}

/* Variables of run-time libraries cannot have been meant for a build. */
static void tell_unseen_by_build(const struct setting *setting) {
    const char *key = setting->entry->key, *name = family_member(FAMILY_ENV, key);
    const struct keys *keys = setting->keys;
    if (name && keys->build && !placeholders_name(keys->build, key, keys) &&
        !placeholders_build_sees(keys, name) &&
        !g_regex_match_simple("^(?:G?OMP|KMP|OMPI_MCA|I_MPI|MPICH|MPIR|MV2|UCX|FI|NCCL|MKL|"
                              "OPENBLAS|BLIS|MALLOC|GLIBC|LD|LC|SLURM)_|_VISIBLE_DEVICES$",
                              name, 0, 0))
        message("%s: %s is set for the launches, but not for the build; if that needs it, write "
                "build = env %s={%s} ...",
                setting->entry->place, key, name, key);
}

/* ---- Reading the output ---- */

static bool is_used_as_source(const struct setting *setting) {
    for (struct key key = {0}; keys_next_in(setting->keys, FAMILY_EXTRACT, &key);) {
        g_autofree char *own = family_key(FAMILY_FROM, key.member);
        if (!sweep_entry(setting->source, own))
            return true;
    }
    return false;
}

static char *idle_reading(const struct setting *setting) {
    const char *key = setting->entry->key;
    const char *reduced = family_member(FAMILY_REDUCE, key);
    const char *extract = is(setting, KEY_NAME(tolerance)) ? "checksum"
                          : reduced                        ? reduced
                                                           : family_member(FAMILY_FROM, key);
    if (!setting->keys->command)
        return is(setting, "unit.seconds") ? g_strdup("a driver measures in seconds") : NULL;
    if (extract && !keys_member(setting->keys, FAMILY_EXTRACT, extract))
        return g_strdup_printf("there is no extract.%s", extract);
    return is(setting, KEY_NAME(from)) && !is_used_as_source(setting)
               ? g_strdup("no extract. key reads it")
               : NULL;
}

static char *idle_metric(const struct setting *setting) {
    const char *key = setting->entry->key, *unit_of = family_member(FAMILY_UNIT, key);
    const char *name = unit_of ? unit_of : family_member(FAMILY_BETTER, key);
    if (!name)
        return NULL;
    g_autofree char *named = placeholders_key(setting->keys, name);
    const bool is_there = g_str_equal(name, METRIC_WORK) && setting->keys->command
                              ? point_defines(point_at(setting, 0), name)
                              : experiment_metric(setting->experiment, name) != NULL;
    return is_there || (unit_of && experiment_column(setting->experiment, named))
               ? NULL
               : g_strdup_printf("there is no metric %s", name);
}

/* ---- Which points run, and how often ---- */

/* A key that the sweep sets may be missing only because all points that have it are excluded. */
static char *idle_exclude(const struct setting *setting) {
    g_autoptr(Expression) condition = is(setting, KEY_NAME(exclude)) && setting->keys->exclude
                                          ? expression_parse_condition(setting->keys->exclude, NULL)
                                          : NULL;
    if (!condition)
        return NULL;
    g_autoptr(GArray) mentions =
        expression_mentions(condition, &(struct scope){.keys = setting->keys});
    for (guint i = 0; i < mentions->len; i++) {
        const struct mention *mention = &g_array_index(mentions, struct mention, i);
        g_autofree char *key = placeholders_key(setting->keys, mention->name);
        if (g_strcmp0(mention->word, "") == 0 || is_known_anywhere(setting, mention->name) ||
            sweep_entry(setting->source, key) || keys_member(setting->keys, FAMILY_DERIVE, key))
            continue;
        const struct column *column = experiment_column(setting->experiment, key);
        if (column && column->fallback)
            continue;
        const bool is_coordinate = column && !options_find_key(setting->source->tables, key);
        return g_strdup_printf(is_coordinate ? "it drops whole points, and %s is a coordinate; "
                                               "have the regex match only the rows that you want"
                                             : "no point has %s",
                               mention->name);
    }
    return NULL;
}

static bool has_growing_problem(const struct setting *setting) {
    for (guint i = 0; i < setting->source->entries->len; i++) {
        const char *key = ((const struct ini_entry *)setting->source->entries->pdata[i])->key;
        const struct column *column = experiment_column(setting->experiment, key);
        const char *text = record_get(point_at(setting, 0)->request, key);
        if (column && column->role == ROLE_PROBLEM && text && !g_str_equal(key, "seed") &&
            (number_parse_count(text, &(uint64_t){0}) || number_parse_real(text, &(double){0})) &&
            command_varies(setting->experiment, key))
            return true;
    }
    return false;
}

/* A key on the command line may well be meant to put one of the file's out of use. */
static char *idle_limit(const struct setting *setting) {
    const struct keys *keys = setting->keys;
    const struct ini_entry *rounds = sweep_entry(setting->source, KEY_NAME(rounds));
    if (is(setting, KEY_NAME(budget)) && keys->rounds && rounds &&
        rounds->source >= setting->entry->source)
        return g_strdup("rounds is not auto");
    if (is(setting, KEY_NAME(stop_above)) && setting->experiment->points->len > 1 &&
        !has_growing_problem(setting))
        return g_strdup("no key of the problem, such as size, takes several numbers");
    return is(setting, KEY_NAME(zip)) && keys->zip && !strchr(keys->zip, ',')
               ? g_strdup("it needs two keys to pair")
               : NULL;
}

/* ---- Telling ---- */

static char *why_idle(const struct setting *setting) {
    static char *(*const rules[])(const struct setting *) = {
        idle_count, idle_without_gpus, idle_dropped, idle_placeholder, idle_words,
        idle_input, idle_reading,      idle_metric,  idle_exclude,     idle_limit};
    char *reason = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(rules) && !reason; i++)
        reason = rules[i](setting);
    return reason;
}

/* Returns whether it has now been found idle in all experiments that got it from the same line. */
static bool note_idle(const struct sweep *sweep, const struct ini_entry *entry) {
    guint users = 0;
    for (guint i = 0; i < sweep->experiments->len; i++) {
        const struct ini_entry *other =
            sweep_entry(&g_array_index(sweep->experiments, struct sweep_experiment, i), entry->key);
        users += other && g_str_equal(other->place, entry->place);
    }
    g_autofree char *name = g_strconcat(entry->place, " ", entry->key, NULL);
    record_set_count(sweep->idle, name, record_count(sweep->idle, name) + 1);
    return record_count(sweep->idle, name) == users;
}

/* A file may serve both `run` and `submit`, but what is typed is meant for this command. */
static void tell_typed_slurm_keys(const struct sweep *sweep) {
    for (guint i = 0; i < sweep->ini->slurm->entries->len; i++) {
        const struct ini_entry *entry = sweep->ini->slurm->entries->pdata[i];
        if (entry->source == INI_TYPED && *entry->text && !g_str_equal(entry->key, "launcher"))
            message("%s: slurm.%s has no effect here, since it is for `shoal submit`", entry->place,
                    entry->key);
    }
}

void idle_tell_keys(const struct sweep_experiment *source, const struct experiment *experiment,
                    const struct capacity *capacity) {
    const struct point *first = experiment->points->pdata[0];
    for (guint i = 0; i < source->entries->len; i++) {
        const struct ini_entry *entry = source->entries->pdata[i];
        g_autofree char *text = ini_without_comment(entry->text);
        if (!*text || entry->source == INI_MACHINE) /* which serves many sweeps */
            continue;
        const struct setting setting = {source, experiment, &first->keys, entry};
        g_autofree char *reason = why_idle(&setting);
        if (reason && note_idle(source->sweep, entry))
            message("%s: %s has no effect in [%s], since %s", entry->place, entry->key,
                    experiment->name, reason);
        tell_unseen_by_build(&setting);
    }
    if (capacity->is_here && source->section == source->sweep->ini->experiments->pdata[0])
        tell_typed_slurm_keys(source->sweep);
}
