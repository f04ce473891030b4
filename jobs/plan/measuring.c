/* The keys that declare metrics, and the names that formulas and conditions may use. */
#include "jobs/plan/measuring.h"

#include "common/error.h"
#include "common/expression/expression.h"
#include "common/model/derive.h"
#include "common/model/standard_metrics.h"
#include "common/number.h"
#include "common/text.h"
#include "jobs/workloads/placeholders.h"

#include <string.h>

/* Only a launch knows the names of hardware counters. */
static const struct metric *find_metric(struct experiment *experiment, const char *name) {
    if (options_find(standard_metrics, name) || g_str_has_prefix(name, "counter."))
        experiment_meet_metric(experiment, name);
    return experiment_metric(experiment, name);
}

/* `unit.seconds` tells what the program prints. What is stored is in seconds. */
static void declare_unit(struct experiment *experiment, const struct keys *request,
                         const char *name, const char *unit) {
    g_autofree char *key = placeholders_key(request, name);
    const struct metric *known = find_metric(experiment, name);
    const struct column *column = experiment_column(experiment, key);
    if (known && !g_str_equal(name, METRIC_TIME)) {
        struct metric metric = *known;
        metric.unit = unit;
        metric.better = better_of_unit(unit);
        experiment_set_metric(experiment, metric);
    }
    if (column && (!known || column->role == ROLE_MEASURING))
        experiment_set_column(experiment, key, column->role, unit);
}

static void declare_better(struct experiment *experiment, const char *name, const char *way) {
    const struct metric *known = find_metric(experiment, name);
    if (!known)
        return;
    struct metric metric = *known;
    if (way || metric.better == BETTER_UNJUDGED)
        better_from_name(way ? way : "lower", &metric.better);
    metric.charted = true;
    experiment_set_metric(experiment, metric);
}

void measuring_complete(struct point *point) {
    const struct keys *keys = &point->keys;
    g_autofree char *metric = keys->objective ? g_ascii_strdown(keys->objective, -1) : NULL;
    if (metric && !g_str_has_prefix(keys->objective, "counter."))
        point_ask(point, "objective", metric);
    for (struct key key = {0}; keys->from && keys_next_in(keys, FAMILY_EXTRACT, &key);) {
        g_autofree char *own = family_key(FAMILY_FROM, key.member);
        if (!keys_get(keys, own))
            point_ask(point, own, keys->from);
    }
}

void measuring_declare(struct experiment *experiment, const struct keys *request) {
    g_auto(Keys) keys = keys_copy(request);
    for (guint i = 0; i < experiment->columns->len; i++) {
        const struct column *column = experiment->columns->pdata[i];
        if (column->role == ROLE_RESOURCE)
            keys_set(&keys, column->name, "1");
    }
    /* What follows from keys alone is an input, and has no chart of its own. */
    g_autoptr(GArray) inputs = derive_from_keys(&keys, NULL);
    const struct scope of_inputs = {.metrics = (struct named_number *)inputs->data,
                                    .metric_count = inputs->len};
    for (struct key key = {0}; keys_next_in(request, FAMILY_DERIVE, &key);)
        if (!g_str_equal(key.member, METRIC_WORK))
            experiment_set_metric(
                experiment,
                (struct metric){key.member, .charted = !scope_knows(&of_inputs, key.member)});
    for (struct key key = {0}; keys_next_in(request, FAMILY_UNIT, &key);)
        declare_unit(experiment, request, key.member, key.text);
    for (struct key key = {0}; keys_next_in(request, FAMILY_BETTER, &key);)
        declare_better(experiment, key.member, key.text);
    if (request->objective)
        declare_better(experiment, request->objective, NULL);
}

/* The names that a key may use, each with a dummy value. */
struct vocabulary {
    struct keys keys;
    GArray *metrics; /* struct named_number */
};

static void vocabulary_clear(struct vocabulary *vocabulary) {
    keys_clear(&vocabulary->keys);
    g_array_unref(vocabulary->metrics);
}

typedef struct vocabulary Vocabulary;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Vocabulary, vocabulary_clear)

static void add_metric(GArray *metrics, const char *name, const char *but) {
    const struct named_number number = {name, 1};
    if (g_strcmp0(name, but) != 0)
        g_array_append_val(metrics, number);
}

static struct vocabulary vocabulary_of(const struct experiment *experiment, const struct keys *keys,
                                       const char *key) {
    const bool is_measured = !g_str_equal(key, "exclude") && !g_str_equal(key, "baseline");
    struct vocabulary vocabulary = {keys_create(),
                                    g_str_equal(key, "exclude")
                                        ? derive_from_keys(keys, NULL)
                                        : g_array_new(false, false, sizeof(struct named_number))};
    for (guint i = 0; i < experiment->columns->len; i++) {
        const struct column *column = experiment->columns->pdata[i];
        keys_set(&vocabulary.keys, column->name, "1");
    }
    const char *itself = family_member(FAMILY_DERIVE, key);
    for (guint i = 0; is_measured && i < experiment->metrics->len; i++)
        add_metric(vocabulary.metrics, g_array_index(experiment->metrics, struct metric, i).name,
                   itself);
    for (const struct option_spec *spec = standard_metrics; is_measured && spec->name; spec++)
        add_metric(vocabulary.metrics, spec->name, itself);
    return vocabulary;
}

static bool unknown(const char *what, const char *name, const char *key,
                    const struct vocabulary *vocabulary, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < vocabulary->metrics->len; i++)
        g_ptr_array_add(names,
                        (char *)g_array_index(vocabulary->metrics, struct named_number, i).name);
    for (struct key each = {0};
         !g_str_equal(what, "metric") && keys_next(&vocabulary->keys, &each);)
        g_ptr_array_add(names, (char *)each.name);
    g_ptr_array_add(names, NULL);
    g_autofree char *hint = text_suggest(name, (const char *const *)names->pdata);
    return bad_input(error, "unknown %s \"%s\" in %s%s", what, name, key, hint);
}

/* A misspelt word would make a condition false for ever, and nobody would know. */
static bool check_word(const struct option_spec *spec, const struct mention *mention,
                       GError **error) {
    double number = 0;
    uint64_t count = 0;
    if (!mention->word ||
        ((!spec || spec->type != OPTION_CHOICE) &&
         (number_parse_real(mention->word, &number) || number_parse_count(mention->word, &count))))
        return true;
    g_autofree char *value = spec ? option_parse(spec, mention->word, error) : NULL;
    if (spec && !value)
        return false;
    return !mention->is_ordered ||
           bad_input(error, "%s is no number or name, and can only be compared with = or !=",
                     mention->word);
}

static bool check_expression(const struct sweep_experiment *source,
                             const struct vocabulary *vocabulary, const char *key, const char *text,
                             GError **error) {
    const bool is_formula = family_member(FAMILY_DERIVE, key);
    const bool is_measured = is_formula || g_str_equal(key, "require");
    /* Defaults that experiments of several workloads inherit may name what this one lacks. */
    const bool is_inherited =
        !is_measured && source->has_other_workloads && !ini_get(source->section, key);
    g_autoptr(Expression) expression =
        (is_formula ? expression_parse_formula : expression_parse_condition)(text, error);
    const struct scope scope = {&vocabulary->keys, NULL,
                                (struct named_number *)vocabulary->metrics->data,
                                vocabulary->metrics->len};
    g_autoptr(GArray) mentions = expression ? expression_mentions(expression, &scope) : NULL;
    for (guint i = 0; mentions && i < mentions->len; i++) {
        const struct mention *mention = &g_array_index(mentions, struct mention, i);
        g_autofree char *name = ini_key(mention->name);
        const struct option_spec *spec = options_find_key(source->tables, name);
        const bool is_known = scope_knows(&scope, mention->name) ||
                              (is_measured && g_str_has_prefix(name, "counter."));
        if (is_inherited && (!is_known || (spec && spec->type == OPTION_CHOICE)))
            continue;
        if (!is_known)
            return unknown(is_measured ? "name" : "key", mention->name,
                           is_measured ? key : "the condition", vocabulary, error);
        if (!check_word(spec, mention, error))
            return false;
    }
    return expression;
}

static bool check_derived_name(const struct keys *keys, const char *name, GError **error) {
    if (keys_member(keys, FAMILY_EXTRACT, name))
        return bad_input(error, "%s is both extracted and derived; give one another name", name);
    return (!g_str_equal(name, METRIC_TIME) && !g_str_equal(name, "checksum")) ||
           bad_input(error,
                     "%s cannot be derived; derive another name, and make that the objective",
                     name);
}

bool measuring_check(const struct sweep_experiment *source, const struct experiment *experiment,
                     const struct keys *keys, const char *key, GError **error) {
    static const char *const conditions[] = {"exclude", "baseline", "require", NULL};
    static const enum family settings[] = {FAMILY_UNIT, FAMILY_BETTER, FAMILY_REDUCE, FAMILY_FROM};
    const char *value = keys_get(keys, key), *derived = family_member(FAMILY_DERIVE, key);
    const char *metric = g_str_equal(key, "objective") ? value : NULL;
    /* A setting among the defaults may be meant for another experiment's metric. */
    for (size_t i = 0; i < G_N_ELEMENTS(settings) && !metric; i++)
        if (!source->is_one_of_several || ini_get(source->section, key))
            metric = family_member(settings[i], key);
    if (!metric && !derived && !g_strv_contains(conditions, key))
        return true;
    g_auto(Vocabulary) vocabulary = vocabulary_of(experiment, keys, key);
    if (!metric)
        return (!derived || check_derived_name(keys, derived, error)) &&
               check_expression(source, &vocabulary, key, value, error);
    return experiment_metric(experiment, metric) ||
           (family_member(FAMILY_UNIT, key)
                ? scope_knows(&(struct scope){.keys = &vocabulary.keys}, metric)
                : metric != value && keys_member(keys, FAMILY_EXTRACT, metric)) ||
           unknown("metric", metric, key, &vocabulary, error);
}
