/* The user's own program as a workload. */
#include "jobs/workloads/command.h"

#include "common/error.h"
#include "common/number.h"
#include "common/reading/extract.h"
#include "common/reading/pattern.h"
#include "common/reading/repetitions.h"
#include "jobs/workloads/command_advice.h"
#include "jobs/workloads/command_line.h"
#include "jobs/workloads/placeholders.h"
#include "jobs/workloads/printed.h"
#include "jobs/workloads/result_files.h"

#include <string.h>

static struct description *describe(G_GNUC_UNUSED const char *name,
                                    G_GNUC_UNUSED const char *folder,
                                    G_GNUC_UNUSED GError **error) {
    struct description *description = description_create(COMMAND_WORKLOAD, "your own program", "");
    description_add_options(description, command_keys);
    return description;
}

static void declare_extract(struct experiment *experiment, const char *key, const char *regex) {
    const char *name = family_member(FAMILY_EXTRACT, key);
    if (extract_is_metric(name) && !experiment_metric(experiment, name))
        experiment_set_metric(experiment, (struct metric){name, .charted = true});
    g_autoptr(Pattern) pattern = pattern_compile(key, regex, NULL);
    for (int group = 0; pattern && group < pattern->groups; group++) {
        const char *coordinate = pattern->coordinates->pdata[group];
        if (coordinate && !experiment_column(experiment, coordinate))
            experiment_set_column(experiment, coordinate, ROLE_MEASURING, NULL);
    }
}

static void declare(struct experiment *experiment, const struct keys *request) {
    for (struct key key = {0}; keys_next(request, &key);) {
        /* Of the user's own program we cannot know what an environment variable changes. */
        if (family_member(FAMILY_ENV, key.name))
            experiment_set_column(experiment, key.name, ROLE_PROBLEM, NULL);
        if (family_member(FAMILY_EXTRACT, key.name))
            declare_extract(experiment, key.name, key.text);
    }
}

static enum parallel complete(G_GNUC_UNUSED const struct description *description,
                              struct keys *keys) {
    keys_unset(keys, &keys->repeat);
    if (!repetitions_are_printed(keys))
        keys_unset(keys, &keys->warmup);
    return keys->parallel;
}

static bool check_names(const char *list, const struct keys *keys, GError **error) {
    g_auto(GStrv) names = g_strsplit(keys_get(keys, list), ",", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *key = placeholders_key(keys, *name);
        if (keys_get(keys, key))
            continue;
        g_autofree char *hint = placeholders_suggest(keys, *name);
        return bad_input(error, "%s names \"%s\", which this experiment does not set%s", list,
                         *name, hint);
    }
    return true;
}

static bool check_extract(const char *key, const struct keys *keys, GError **error) {
    g_autoptr(Pattern) pattern = pattern_compile(key, keys_get(keys, key), error);
    if (pattern && pattern->has_coordinates &&
        !extract_is_metric(family_member(FAMILY_EXTRACT, key)))
        return bad_input(error, "%s has several groups; write all but the value's as (?:...)", key);
    for (int group = 0; pattern && group < pattern->groups; group++) {
        const char *name = pattern->coordinates->pdata[group];
        g_autofree char *twin = name ? placeholders_key(keys, name) : NULL;
        if (name && keys_get(keys, twin))
            return bad_input(error, "the coordinate <%s> has the name of a key; choose another",
                             name);
    }
    return pattern;
}

static bool check_reduce(const char *name, const char *how, const struct keys *keys,
                         GError **error) {
    const char *regex = keys_member(keys, FAMILY_EXTRACT, name);
    if (g_str_equal(name, METRIC_WORK) && g_str_equal(how, "sum") && repetitions_are_printed(keys))
        return bad_input(error, "reduce.work = sum gives the work of a whole run, but with "
                                "reduce.seconds = each it is that of one step; leave it out");
    if (!g_str_equal(how, "each"))
        return true;
    if (!g_str_equal(name, METRIC_TIME))
        return bad_input(error, "reduce.%s = each: only seconds has repetitions; use median", name);
    g_autoptr(Pattern) pattern = regex ? pattern_compile("extract.seconds", regex, NULL) : NULL;
    return !pattern || !pattern->has_coordinates ||
           bad_input(error, "reduce.seconds = each takes no coordinates; write all groups of "
                            "extract.seconds but the time's as (?:...)");
}

static bool check_stop_after(const struct keys *keys, GError **error) {
    if (!repetitions_are_printed(keys) || !keys_member(keys, FAMILY_EXTRACT, METRIC_TIME))
        return bad_input(error, "stop_after counts the program's steps, so it needs "
                                "extract.seconds for a step's time, and reduce.seconds = each");
    return !keys->counters ||
           bad_input(error, "stop_after ends the ranks before they can give their counters; "
                            "collect those in an experiment with fewer steps and no stop_after");
}

/* A folder that a placeholder names may not be there yet. */
static bool check_workdir(const struct keys *keys, GError **error) {
    g_autofree char *folder = placeholders_workdir(keys, NULL);
    return strchr(keys->workdir, '{') || keys->build || g_file_test(folder, G_FILE_TEST_IS_DIR) ||
           bad_input(error, "workdir %s is no folder", folder);
}

static bool check(const char *key, const struct keys *keys, GError **error) {
    const char *value = keys_get(keys, key);
    if (!value)
        return !g_str_equal(key, KEY_NAME(command)) ||
               bad_input(error, "workload command needs a line such as command = ./solver {size}");
    if (g_str_equal(key, KEY_NAME(methods)) || g_str_equal(key, KEY_NAME(words)))
        return check_names(key, keys, error);
    if (g_str_equal(key, KEY_NAME(workdir)))
        return check_workdir(keys, error);
    if (g_str_equal(key, KEY_NAME(stop_after)))
        return check_stop_after(keys, error);
    if (family_member(FAMILY_REDUCE, key))
        return check_reduce(family_member(FAMILY_REDUCE, key), value, keys, error);
    if (g_str_equal(key, "unit.seconds"))
        return (number_unit_seconds(value) > 0 && keys_member(keys, FAMILY_EXTRACT, METRIC_TIME)) ||
               bad_input(error,
                         "unit.seconds says what extract.seconds finds: s, ms, us, ns, min or h");
    return !family_member(FAMILY_EXTRACT, key) || check_extract(key, keys, error);
}

static bool stage(const struct point *point, struct invocation *invocation, GError **error) {
    g_auto(GStrv) words =
        command_line_words(point->keys.command, &point->keys, invocation->places, error);
    for (char **word = words; word && *word; word++)
        g_ptr_array_add(invocation->words, g_strdup(*word));
    return words && result_files_note(&point->keys, invocation, error);
}

const struct workload command_workload = {
    .describe = describe,
    .declare = declare,
    .complete = complete,
    .check = check,
    .advise = command_advise,
    .stage = stage,
    .read = printed_read,
};
