/* What can be wrong with an experiment's keys once each value is valid by itself. */
#include "jobs/plan/checks.h"

#include "common/error.h"
#include "common/expression/expression.h"
#include "common/model/derive.h"
#include "common/model/metric.h"
#include "common/number.h"
#include "common/text.h"
#include "common/unit.h"
#include "jobs/allocation/launcher.h"
#include "jobs/plan/idle.h"
#include "jobs/plan/targets.h"
#include "jobs/workloads/command_line.h"
#include "jobs/workloads/placeholders.h"

#include <math.h>
#include <string.h>

/* ---- The names in formulas, conditions and the settings of metrics ---- */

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
    const struct named_number number = {name, .value = 1};
    if (g_strcmp0(name, but) != 0)
        g_array_append_val(metrics, number);
}

static struct vocabulary vocabulary_of(const struct experiment *experiment, const struct keys *keys,
                                       const char *key) {
    const bool is_measured =
        !g_str_equal(key, KEY_NAME(exclude)) && !g_str_equal(key, KEY_NAME(baseline));
    struct vocabulary vocabulary = {keys_create(),
                                    g_str_equal(key, KEY_NAME(exclude))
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
    if (keys->hosts && g_str_equal(key, KEY_NAME(expect)))
        keys_set(&vocabulary.keys, HOST_COORDINATE, "1");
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
         (number_parse_real(mention->word, &number) || number_parse_count(mention->word, &count) ||
          number_parse_percent(mention->word, &number))))
        return true;
    g_autofree char *value = spec ? option_parse(spec, mention->word, error) : NULL;
    if (spec && !value)
        return false;
    return !mention->is_ordered ||
           bad_input(error, "%s is no number or name, and can only be compared with = or !=",
                     mention->word);
}

/* 95% is 0.95, and any efficiency that a program prints as a percentage would be above that. */
static bool check_percentage(const struct keys *keys, const struct mention *mention,
                             GError **error) {
    const char *regex = keys_member(keys, FAMILY_EXTRACT, mention->name);
    const char *unit = keys_member(keys, FAMILY_UNIT, mention->name);
    const bool is_in_percent =
        unit ? g_str_equal(unit, "%") : regex && (strstr(regex, ")%") || strstr(regex, ") %"));
    double share = 0;
    return !is_in_percent || !mention->word || !number_parse_percent(mention->word, &share) ||
           bad_input(error, "%s is a number of percent already, and %s means %s; leave out the %%",
                     mention->name, mention->word, number_real(share).text);
}

static bool check_expression(const struct sweep_experiment *source, const struct keys *keys,
                             const struct vocabulary *vocabulary, const char *key, const char *text,
                             GError **error) {
    const bool is_formula = family_member(FAMILY_DERIVE, key);
    const bool is_measured =
        is_formula || g_str_equal(key, KEY_NAME(require)) || g_str_equal(key, KEY_NAME(expect));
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
        const struct option_spec *spec =
            keys_hide(keys, name) ? NULL : options_find_key(source->tables, name);
        const bool is_known = scope_knows(&scope, mention->name) ||
                              (is_measured && g_str_has_prefix(name, "counter."));
        if (is_inherited && (!is_known || (spec && spec->type == OPTION_CHOICE)))
            continue;
        if (!is_known)
            return unknown(is_measured ? "name" : "key", mention->name,
                           is_measured ? key : "the condition", vocabulary, error);
        if (!check_word(spec, mention, error) || !check_percentage(keys, mention, error))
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

/* Checks a key that names metrics or other keys, and passes any other. */
static bool check_names(const struct sweep_experiment *source, const struct experiment *experiment,
                        const struct keys *keys, const char *key, GError **error) {
    static const char *const conditions[] = {KEY_NAME(exclude), KEY_NAME(baseline),
                                             KEY_NAME(require), NULL};
    static const enum family settings[] = {FAMILY_UNIT, FAMILY_BETTER, FAMILY_REDUCE, FAMILY_FROM};
    const char *value = keys_get(keys, key), *derived = family_member(FAMILY_DERIVE, key);
    const char *metric = g_str_equal(key, KEY_NAME(objective)) ? value : NULL;
    /* A setting among the defaults may be meant for another experiment's metric. */
    for (size_t i = 0; i < G_N_ELEMENTS(settings) && !metric; i++)
        if (!source->is_one_of_several || ini_get(source->section, key))
            metric = family_member(settings[i], key);
    const bool is_condition =
        g_strv_contains(conditions, key) ||
        (g_str_equal(key, KEY_NAME(expect)) && sweep_sets_shoals(source, key));
    if (!metric && !derived && !is_condition)
        return true;
    g_auto(Vocabulary) vocabulary = vocabulary_of(experiment, keys, key);
    if (!metric)
        return (!derived || check_derived_name(keys, derived, error)) &&
               check_expression(source, keys, &vocabulary, key, value, error);
    return experiment_metric(experiment, metric) ||
           (family_member(FAMILY_UNIT, key)
                ? scope_knows(&(struct scope){.keys = &vocabulary.keys}, metric)
                : metric != value && keys_member(keys, FAMILY_EXTRACT, metric)) ||
           unknown("metric", metric, key, &vocabulary, error);
}

/* ---- Faults ---- */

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
    static const char *const paths[] = {KEY_NAME(files), KEY_STDIN, KEY_NAME(watch), KEY_NAME(from),
                                        NULL};
    const bool is_template = family_member(FAMILY_TEMPLATE, key);
    const char *text = keys_get(keys, key);
    if (g_str_equal(key, KEY_NAME(command))) {
        g_auto(GStrv) words = command_line_words(text, keys, NULL, error);
        return words;
    }
    if (g_str_equal(key, KEY_NAME(prepare)) || g_str_equal(key, KEY_NAME(build))) {
        const struct places of_build = {.build_dir = (char *)""};
        g_autoptr(GPtrArray) steps = command_line_steps(
            text, keys, g_str_equal(key, KEY_NAME(build)) ? &of_build : NULL, error);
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

/* Shoal and its drivers measure in units of their own, which another name would not convert. */
static bool check_unit(const struct sweep_experiment *source, const struct keys *keys,
                       const char *name, GError **error) {
    const struct option_spec *own = options_find(description_metrics(source->description), name);
    own = own ? own : options_find(standard_metrics, name);
    const char *unit = keys_member(keys, FAMILY_UNIT, name);
    return !own || !own->unit || keys_member(keys, FAMILY_EXTRACT, name) ||
           keys_member(keys, FAMILY_DERIVE, name) ||
           !(fabs(unit_convert(1, own->unit, unit) - 1) > 0) ||
           bad_input(error,
                     "%s is measured in %s; for %s, derive another metric from it, and give that "
                     "the unit",
                     name, own->unit, unit);
}

/* All hosts run at once, and their names are a coordinate. */
static bool check_hosts(const struct experiment *experiment, const struct keys *keys,
                        GError **error) {
    if (keys->hosts == HOSTS_PAIRS && !(keys->parallel & PARALLEL_RANKS) && keys->command)
        return bad_input(error, "hosts = pairs needs a program with ranks; set parallel = mpi");
    if (keys_profiles(keys, 1))
        return bad_input(error, "hosts and profile do not go together; use two sections");
    if (experiment_column(experiment, HOST_COORDINATE) ||
        experiment_metric(experiment, HOST_COORDINATE) ||
        keys_member(keys, FAMILY_PARAM, HOST_COORDINATE))
        return bad_input(error,
                         "hosts gives the coordinate host; choose another name for your own");
    for (struct key key = {0}; keys_next_in(keys, FAMILY_FROM, &key);)
        if (!g_str_has_prefix(key.text, "/dev/std") &&
            !placeholders_name(key.text, "launch_dir", keys) &&
            !placeholders_name(keys->workdir ? keys->workdir : "", "launch_dir", keys) &&
            (keys->workdir || !placeholders_has_inputs(keys)))
            return bad_input(
                error, "with hosts, all launches would write %s at once; put it in {launch_dir}",
                key.text);
    return true;
}

static bool check_key(const struct sweep_experiment *source, const struct experiment *experiment,
                      const struct keys *keys, const char *key, GError **error) {
    if (source->workload->check && !source->workload->check(key, keys, error))
        return false;
    if (!keys_get(keys, key))
        return true;
    if (g_str_equal(key, KEY_NAME(hosts)) && sweep_sets_shoals(source, key))
        return check_hosts(experiment, keys, error);
    if (family_member(FAMILY_ENV, key))
        return check_variable(family_member(FAMILY_ENV, key), error);
    const char *unit_of = family_member(FAMILY_UNIT, key);
    const bool is_of_metric = unit_of && !experiment_column(experiment, unit_of) &&
                              !keys_member(keys, FAMILY_PARAM, unit_of);
    return check_names(source, experiment, keys, key, error) &&
           (!is_of_metric || check_unit(source, keys, unit_of, error));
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

static char *filled_line(const char *line, const struct point *point) {
    g_auto(GStrv) words = line ? command_line_words(line, &point->keys, NULL, NULL) : NULL;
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
        g_autofree char *line = filled_line(build, point),
                        *command = filled_line(point->keys.command, point);
        g_autofree char *folder = placeholders_workdir(&point->keys, NULL);
        g_autofree char *variables = placeholders_build_variables(&point->keys);
        /* What a job builds may suit only its own kind of node. */
        const char *machine =
            source->target->slurm.build == BUILD_IN_JOB ? point_machine(point) : NULL;
        char *how = g_strconcat(line, variables, "\n", modules ? modules : "", "\n", machine, NULL);
        char *what = g_strconcat(point->experiment->workload, "\n", folder, "\n", command, NULL);
        const char *known = g_hash_table_lookup(builds, what);
        const bool clashes = known && !g_str_equal(known, how);
        g_hash_table_insert(builds, what, how);
        if (clashes)
            return bad_input(
                error,
                "%s: points with different builds run the same command, so one build would "
                "overwrite the other; build into {build_dir}, and run from there",
                sweep_place(source, KEY_NAME(build)));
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
                     keys_get(keys, KEY_NAME(bind)), key);
}

/* ---- What is valid, but hardly what the sweep's author meant ---- */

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
            message("%s: there is no %s to watch in %s", sweep_place(source, KEY_NAME(watch)),
                    *pattern, keys->sweep_dir);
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
    g_autofree char *variables = placeholders_build_variables(first);
    for (guint i = 1; i < experiment->points->len; i++) {
        const struct point *point = experiment->points->pdata[i];
        g_autofree char *other = placeholders_fill_known(build, &point->keys, NULL);
        g_autofree char *others = placeholders_build_variables(&point->keys);
        if (g_str_equal(line, other) && g_str_equal(variables, others) &&
            g_strcmp0(point->keys.modules, first->modules) == 0)
            continue;
        message("%s: all builds run before any launch, so each must write files of its own; "
                "{build_dir} sees to that",
                sweep_place(source, KEY_NAME(build)));
        return;
    }
}

static void tell_of_key(const struct sweep_experiment *source, const struct experiment *experiment,
                        const struct capacity *capacity, const char *key) {
    const struct point *first = experiment->points->pdata[0];
    const char *value = keys_get(&first->keys, key);
    if (family_member(FAMILY_ENV, key) || g_str_equal(key, KEY_NAME(workdir)))
        tell_unfilled(source, &first->keys, key);
    if (family_member(FAMILY_DERIVE, key) || g_str_equal(key, KEY_NAME(require)))
        tell_hidden_metrics(source, first, key);
    if (g_str_equal(key, KEY_NAME(build)))
        tell_builds_in_place(source, experiment);
    if (g_str_equal(key, KEY_NAME(watch)) && !first->keys.build)
        tell_unwatched(source, &first->keys);
    if (!capacity->is_here && from_is_file(value) &&
        (g_str_equal(key, KEY_NAME(from)) ||
         (family_member(FAMILY_FROM, key) && g_strcmp0(first->keys.from, value) != 0)))
        tell_shared_file(source, experiment, key);
}

void checks_tell_notices(const struct sweep_experiment *source, const struct experiment *experiment,
                         const struct capacity *capacity) {
    const struct point *first = experiment->points->pdata[0];
    if (first->keys.imported) /* nothing will be launched */
        return;
    idle_tell_keys(source, experiment, capacity);
    for (struct key key = {0}; keys_next(&first->keys, &key);)
        tell_of_key(source, experiment, capacity, key.name);
    if (source->workload->advise)
        tell_advice(source, experiment);
}
