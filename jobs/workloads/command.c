/* The user's own program as a workload. */
#include "jobs/workloads/command.h"

#include "common/error.h"
#include "common/model/derive.h"
#include "common/number.h"
#include "common/text.h"
#include "jobs/workloads/command_advice.h"
#include "jobs/workloads/command_line.h"
#include "jobs/workloads/extract.h"
#include "jobs/workloads/ingredients.h"
#include "jobs/workloads/pattern.h"
#include "jobs/workloads/placeholders.h"
#include "jobs/workloads/result_files.h"

#include <string.h>

static const struct option_spec keys[] = {
    {"command", OPTION_TEXT, ROLE_PROBLEM, SHAPE_RAW,
     .help = "the program and its arguments, with {key} placeholders; no shell runs it"},
    {"parallel", OPTION_CHOICE, ROLE_METHOD, .fallback = "serial",
     .choices = "serial|openmp|mpi|hybrid", .help = "what the program uses"},
    {"variant", OPTION_TEXT, ROLE_METHOD, .help = "a free name for a way to the same answer"},
    {"size", OPTION_COUNT, ROLE_PROBLEM, .help = "the size of the problem"},
    {"steps", OPTION_COUNT, ROLE_PROBLEM, .help = "its length"},
    {"seed", OPTION_COUNT, ROLE_PROBLEM, .help = "its random seed"},
    {"param.", OPTION_TEXT, ROLE_PROBLEM, .help = "a key of your own, {NAME} in the command"},
    {"methods", OPTION_TEXT, ROLE_MEASURING, SHAPE_LIST,
     .help = "those of the param and env keys and workdir that must not change the answer"},
    {"words", OPTION_TEXT, ROLE_METHOD, SHAPE_LIST,
     .help = "the params that become several words where their placeholder stands alone"},
    {"extract.", OPTION_TEXT, ROLE_MEASURING, SHAPE_RAW,
     .help = "a regex whose group gives seconds, checksum, work, ranks or a metric; further, named "
             "groups are coordinates"},
    {"reduce.", OPTION_CHOICE, ROLE_MEASURING, SHAPE_SINGLE,
     .choices = "last|first|min|max|sum|mean|median",
     .help = "what to make of several matches at one coordinate; the last unless set"},
    {"from", OPTION_TEXT, ROLE_MEASURING, SHAPE_PHRASE,
     .help = "the file or pattern that all extracts read in place of the output"},
    {"from.", OPTION_TEXT, ROLE_MEASURING, SHAPE_PHRASE, .help = "the same for one extract"},
    {"package", OPTION_TEXT, ROLE_MEASURING, SHAPE_PHRASE,
     .help = "the package to name if a program is missing"},
    {"tolerance", OPTION_REAL, ROLE_MEASURING, SHAPE_SINGLE,
     .help = "compare checksums as numbers, within this share of the largest"},
    {"workdir", OPTION_TEXT, ROLE_PROBLEM,
     .help = "where the command runs; the sweep file's folder, or with files or a template the "
             "launch's"},
    {0},
};

static struct description *describe(G_GNUC_UNUSED const char *name,
                                    G_GNUC_UNUSED const char *folder,
                                    G_GNUC_UNUSED GError **error) {
    struct description *description = description_create(COMMAND_WORKLOAD, "your own program", "");
    description_add_options(description, keys);
    return description;
}

static void declare_extract(struct experiment *experiment, const char *key, const char *regex) {
    const char *name = extract_name(key);
    if (extract_is_metric(name) && !experiment_metric(experiment, name))
        experiment_set_metric(experiment, (struct metric){name, .charted = true});
    g_autoptr(Pattern) pattern = pattern_compile(key, regex, NULL);
    for (int group = 0; pattern && group < pattern->groups; group++) {
        const char *coordinate = pattern->coordinates->pdata[group];
        if (coordinate && !experiment_column(experiment, coordinate))
            experiment_set_column(experiment, coordinate, ROLE_MEASURING, NULL);
    }
}

static void declare(struct experiment *experiment, const struct record *request) {
    for (size_t i = 0; i < record_size(request); i++) {
        const char *key = record_name_at(request, i);
        /* Of the user's own program we cannot know what an environment variable changes. */
        if (g_str_has_prefix(key, "env."))
            experiment_set_column(experiment, key, ROLE_PROBLEM, NULL);
        if (extract_name(key))
            declare_extract(experiment, key, record_value_at(request, i));
    }
}

static enum parallel complete(G_GNUC_UNUSED const struct description *description,
                              struct record *values) {
    record_unset(values, "repeat");
    record_unset(values, "warmup");
    return resources_parallel(values);
}

static bool check_names(const char *list, const struct record *values, GError **error) {
    g_auto(GStrv) names = g_strsplit(record_get(values, list), ",", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *key = placeholders_key(values, *name);
        if (record_get(values, key))
            continue;
        g_autofree const char **known = g_new0(const char *, record_size(values) + 1);
        for (size_t i = 0; i < record_size(values); i++) {
            known[i] = record_name_at(values, i);
            known[i] += g_str_has_prefix(known[i], "param.") ? strlen("param.") : 0;
        }
        g_autofree char *hint = text_suggest(*name, known);
        return bad_input(error, "%s names \"%s\", which this experiment does not set%s", list,
                         *name, hint);
    }
    return true;
}

static bool check_extract(const char *key, const struct record *values, GError **error) {
    g_autoptr(Pattern) pattern = pattern_compile(key, record_get(values, key), error);
    if (pattern && pattern->has_coordinates && !extract_is_metric(extract_name(key)))
        return bad_input(error, "%s has several groups; write all but the value's as (?:...)", key);
    for (int group = 0; pattern && group < pattern->groups; group++) {
        const char *name = pattern->coordinates->pdata[group];
        g_autofree char *twin = name ? placeholders_key(values, name) : NULL;
        if (name && record_get(values, twin))
            return bad_input(error, "the coordinate <%s> has the name of a key; choose another",
                             name);
    }
    return pattern;
}

/* A folder that a placeholder names may not be there yet. */
static bool check_workdir(const struct record *values, GError **error) {
    g_autofree char *folder = placeholders_workdir(values, NULL);
    return strchr(record_get(values, "workdir"), '{') || record_get(values, "build") ||
           g_file_test(folder, G_FILE_TEST_IS_DIR) ||
           bad_input(error, "workdir %s is no folder", folder);
}

static bool check(const char *key, const struct record *values, GError **error) {
    const char *value = record_get(values, key);
    if (!value)
        return !g_str_equal(key, "command") ||
               bad_input(error, "workload command needs a line such as command = ./solver {size}");
    if (g_str_equal(key, "methods") || g_str_equal(key, "words"))
        return check_names(key, values, error);
    if (g_str_equal(key, "workdir"))
        return check_workdir(values, error);
    if (g_str_equal(key, "unit.seconds"))
        return (number_unit_seconds(value) > 0 && record_get(values, "extract.seconds")) ||
               bad_input(error,
                         "unit.seconds says what extract.seconds finds: s, ms, us, ns, min or h");
    return !extract_name(key) || check_extract(key, values, error);
}

static const char *grows_with(const struct record *values) {
    return record_is(values, "scaling", "weak") ? "cores" : NULL;
}

/* How the time and the answer are read must not change. Other metrics are measured anew instead. */
static void list_reading(GArray *ingredients, const struct record *values, const char *name,
                         const char *fallback) {
    static const char *const families[] = {"unit.", "reduce.", "from."};
    const char *regex = extract_setting(values, "extract.", name);
    g_autoptr(GString) text = g_string_new(regex ? regex : fallback);
    for (size_t i = 0; regex && i < G_N_ELEMENTS(families); i++)
        if (extract_setting(values, families[i], name))
            g_string_append_printf(text, " with %s%s = %s", families[i], name,
                                   extract_setting(values, families[i], name));
    g_autofree char *subject =
        g_strconcat("extract.", name, " of ", record_get(values, "command"), NULL);
    ingredients_add_text(ingredients, subject, text->len ? text->str : NULL);
}

static void list_ingredients(const struct point *point, const struct record *places,
                             const char *const *environment, GArray *ingredients) {
    const struct record *values = point->values;
    ingredients_add_programs(ingredients, "command", values, places, environment);
    ingredients_add_programs(ingredients, "prepare", values, places, environment);
    list_reading(ingredients, values, METRIC_TIME, "wall time");
    list_reading(ingredients, values, "checksum", NULL);

    /* What is derived from keys alone may be an argument, and is no part of the point's id. */
    g_autoptr(GArray) numbers = derive_from_keys(values, NULL);
    for (guint i = 0; i < numbers->len; i++) {
        const struct named_number *number = &g_array_index(numbers, struct named_number, i);
        g_autofree char *subject =
            g_strconcat(DERIVE_PREFIX, number->name, " of point ", point->id, NULL);
        if (command_uses(values, number->name))
            ingredients_add_text(ingredients, subject, number_real(number->value).text);
    }
}

static bool stage(const struct point *point, struct invocation *invocation, GError **error) {
    g_auto(GStrv) words = command_line_words("command", point->values, invocation->places, error);
    for (char **word = words; word && *word; word++)
        g_ptr_array_add(invocation->words, g_strdup(*word));
    return words && result_files_note(point->values, invocation, error);
}

const struct workload command_workload = {
    .describe = describe,
    .declare = declare,
    .complete = complete,
    .check = check,
    .grows_with = grows_with,
    .advise = command_advise,
    .list_ingredients = list_ingredients,
    .stage = stage,
    .read = extract_launch,
};
