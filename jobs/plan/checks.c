/* What can be wrong with an experiment's keys once each value is valid by itself. */
#include "jobs/plan/checks.h"

#include <string.h>

#include "common/error.h"
#include "common/expression/expression.h"
#include "common/number.h"
#include "common/text.h"
#include "jobs/workloads/command.h"

static bool unknown_in_condition(const struct experiment *experiment, const char *key,
                                 GError **error) {
    g_autofree const char **names = g_new0(const char *, experiment->columns->len + 1);
    g_autofree char *param = g_strconcat("param.", key, NULL);
    for (guint i = 0; i < experiment->columns->len; i++) {
        const struct column *column = experiment->columns->pdata[i];
        names[i] = column->name;
    }
    g_autofree char *hint = text_suggest(experiment_column(experiment, param) ? param : key, names);
    return bad_input(error, "unknown key \"%s\" in the condition%s", key, hint);
}

/* A misspelt key or value would make the condition false for ever, and nobody would know. */
static bool check_condition(const struct sweep_experiment *source,
                            const struct experiment *experiment, const char *text,
                            bool is_inherited, GError **error) {
    g_autoptr(Expression) condition = expression_parse_condition(text, error);
    g_autoptr(GArray) mentions =
        condition ? expression_mentions(condition, &(struct scope){0}) : NULL;
    for (guint i = 0; mentions && i < mentions->len; i++) {
        const struct mention *comparison = &g_array_index(mentions, struct mention, i);
        const struct column *column = experiment_column(experiment, comparison->name);
        const struct option_spec *spec = options_find_key(source->tables, comparison->name);
        if (is_inherited && (!column || (spec && spec->type == OPTION_CHOICE)))
            continue;
        if (!column || column->role == ROLE_METRIC)
            return unknown_in_condition(experiment, comparison->name, error);
        double number = 0;
        uint64_t count = 0;
        if (!spec || !comparison->word ||
            (spec->type != OPTION_CHOICE && (number_parse_real(comparison->word, &number) ||
                                             number_parse_count(comparison->word, &count))))
            continue;
        g_autofree char *value = option_parse(spec, comparison->word, error);
        if (!value)
            return false;
        if (comparison->is_ordered)
            return bad_input(error, "%s can only be compared with = or !=", comparison->word);
    }
    return condition;
}

static bool check_variable(const char *name, GError **error) {
    if (strcmp(name, "OMP_NUM_THREADS") == 0)
        return bad_input(
            error, "Shoal sets OMP_NUM_THREADS, and binds that many; write threads = ... instead");

    return (!g_ascii_isdigit(*name) &&
            !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")]) ||
           bad_input(error, "\"%s\" is no name for an environment variable", name);
}

static bool check_key(const struct sweep_experiment *source, const struct experiment *experiment,
                      const struct record *values, const char *key, GError **error) {
    /* Defaults that experiments of several workloads inherit may name what this one lacks. */
    if (strcmp(key, "exclude") == 0 || strcmp(key, "baseline") == 0)
        return check_condition(source, experiment, record_get(values, key),
                               source->has_other_workloads && !ini_get(source->section, key),
                               error);
    if (g_str_has_prefix(key, "env."))
        return check_variable(key + strlen("env."), error);
    return !command_is(experiment) || command_check(key, values, error);
}

bool checks_pass(const struct sweep_experiment *source, const struct experiment *experiment,
                 const struct record *values, GError **error) {
    if (command_is(experiment) && !record_get(values, "command"))
        return bad_input(error,
                         "%s: workload command needs a line such as command = ./solver {size}",
                         source->section->place);
    for (size_t i = 0; i < record_size(values); i++) {
        const char *key = record_name_at(values, i);
        if (!check_key(source, experiment, values, key, error)) {
            g_prefix_error(error, "%s: ", sweep_place(source, key));
            return false;
        }
    }
    return true;
}

const char *checks_binding_variable(const struct record *values) {
    static const char *const keys[] = {"env.OMP_PROC_BIND", "env.OMP_PLACES",
                                       "env.GOMP_CPU_AFFINITY", "env.KMP_AFFINITY"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (record_get(values, keys[i]))
            return keys[i];
    return NULL;
}

bool checks_binding(const struct record *values, GError **error) {
    const char *key = checks_binding_variable(values);
    return !key || record_is(values, "bind", "none") ||
           bad_input(error, "bind=%s would overrule %s; use one or the other",
                     record_get(values, "bind"), key);
}
