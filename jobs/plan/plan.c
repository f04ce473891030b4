/* The points that a sweep comes to on a machine, and those that it must drop. */
#include "jobs/plan/plan.h"

#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/expression/expression.h"
#include "common/model/derive.h"
#include "common/model/groups.h"
#include "common/number.h"
#include "common/reading/repetitions.h"
#include "common/statistics/sampling.h"
#include "common/sweep/values.h"
#include "common/wrap.h"
#include "jobs/plan/checks.h"
#include "jobs/plan/product.h"
#include "jobs/workloads/command_advice.h"
#include "jobs/workloads/workloads.h"

/* ---- An experiment's metrics ---- */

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

/* Gives `objective` its metric's spelling, and each extract the `from.NAME` that `from` means. */
static void spell_out_metrics(struct point *point) {
    const struct keys *keys = &point->keys;
    g_autofree char *metric = keys->objective ? g_ascii_strdown(keys->objective, -1) : NULL;
    if (metric && !g_str_has_prefix(keys->objective, "counter."))
        point_ask(point, KEY_NAME(objective), metric);
    for (struct key key = {0}; keys->from && keys_next_in(keys, FAMILY_EXTRACT, &key);) {
        g_autofree char *own = family_key(FAMILY_FROM, key.member);
        if (!keys_get(keys, own))
            point_ask(point, own, keys->from);
    }
}

/* Adds what `derive.`, `unit.`, `better.` and `objective` say to an experiment. */
static void declare_metrics(struct experiment *experiment, const struct keys *request) {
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

/* ---- An experiment's columns ---- */

static bool is_named_a_method(const struct keys *keys, const char *key) {
    g_auto(GStrv) names = g_strsplit(keys->methods ? keys->methods : "", ",", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *full = placeholders_key(keys, *name);
        if (strcmp(full, key) == 0)
            return true;
    }
    return false;
}

/* The sweep's own `methods` and `zip` have the last word on a problem key. */
static void settle_role(struct column *column, const struct keys *request) {
    if (column->role == ROLE_PROBLEM && is_named_a_method(request, column->name))
        column->role = ROLE_METHOD;
    column->grows |=
        column->role == ROLE_PROBLEM && keys_are_zipped(request, column->name) &&
        (keys_are_zipped(request, KEY_NAME(nodes)) || keys_are_zipped(request, KEY_NAME(cores)) ||
         keys_are_zipped(request, KEY_NAME(ranks)) || keys_are_zipped(request, KEY_NAME(gpus)) ||
         keys_are_zipped(request, KEY_NAME(threads)));
}

static void add_column(struct experiment *experiment, const char *key,
                       const struct option_spec *spec) {
    struct column *column = experiment_set_column(experiment, key, spec->role, spec->unit);
    column->grows = spec->grows;
    column->fallback = g_intern_string(spec->fallback);
    column->is_shorthand = spec->shorthand;
}

/* A param that a machine sets tells points apart only where it reaches their program. So a figure
 * that is only for formulas can be corrected without a launch. */
static enum role role_of_machines_param(const struct keys *keys, const char *key) {
    if (!command_depends_on(keys, key))
        return ROLE_MEASURING;
    g_auto(Keys) at_launch = keys_copy(keys);
    at_launch.build = NULL;
    for (struct key variable = {0}; keys_next_in(keys, FAMILY_ENV, &variable);)
        keys_set(&at_launch, variable.name, NULL);
    return command_depends_on(&at_launch, key) ? ROLE_PROBLEM : ROLE_METHOD;
}

/* A machine's variables say how to run there, so its points solve the same problems as others'. */
static void describe_machines_keys(struct experiment *experiment,
                                   const struct sweep_experiment *source, const struct keys *keys) {
    for (guint i = 0; i < source->entries->len; i++) {
        const struct ini_entry *entry = source->entries->pdata[i];
        if (entry->source == INI_MACHINE && family_member(FAMILY_ENV, entry->key))
            experiment_set_column(experiment, entry->key, ROLE_METHOD, NULL);
        if (entry->source == INI_MACHINE && family_member(FAMILY_PARAM, entry->key))
            experiment_set_column(experiment, entry->key, role_of_machines_param(keys, entry->key),
                                  NULL);
    }
}

/* Adds a column for each key and metric. `first` has only the keys that the sweep set. */
static void describe_experiment(struct experiment *experiment,
                                const struct sweep_experiment *source, const struct point *first) {
    const struct record *request = first->request;
    /* Few sweeps have these, and the others' tables are not to get empty columns for them. */
    static const char *const only_if_set[] = {
        KEY_NAME(build),   KEY_NAME(words),      KEY_NAME(files),    KEY_STDIN,
        KEY_NAME(prepare), KEY_NAME(stop_after), KEY_NAME(imported), NULL};
    const struct description *description = source->description;
    for (const struct option_spec *const *table = source->tables; *table; table++)
        for (const struct option_spec *spec = *table; spec->name; spec++)
            if (!option_is_family(spec) && !spec->yields &&
                !g_strv_contains(only_if_set, spec->name))
                add_column(experiment, spec->name, spec);
    experiment_set_column(experiment, KEY_NAME(parallel), ROLE_METHOD, NULL);
    for (size_t i = 0; i < record_size(request); i++)
        add_column(experiment, record_name_at(request, i),
                   options_find_key(source->tables, record_name_at(request, i)));
    for (const struct option_spec *spec = description_metrics(description); spec->name; spec++)
        if (spec->type != OPTION_TEXT)
            experiment_set_metric(experiment, metric_of_spec(spec));
    source->workload->declare(experiment, &first->keys);
    describe_machines_keys(experiment, source, &first->keys);
    for (guint i = 0; i < experiment->columns->len; i++)
        settle_role(experiment->columns->pdata[i], &first->keys);
    declare_metrics(experiment, &first->keys);
}

/* ---- A point that two experiments ask for ---- */

/* Whether leaving this key unset asks for something too, so that the other may not set it. */
static bool must_agree(const char *key, const struct point *other) {
    static const char *const always[] = {"extract.seconds",    "unit.seconds",
                                         KEY_NAME(objective),  KEY_NAME(require),
                                         KEY_NAME(stop_after), NULL};
    const bool says_how_to_read =
        family_member(FAMILY_REDUCE, key) || family_member(FAMILY_FROM, key);
    return g_strv_contains(always, key) ||
           (g_str_equal(key, KEY_NAME(warmup)) && repetitions_are_printed(&other->keys)) ||
           (says_how_to_read && point_defines(other, strchr(key, '.') + 1));
}

static bool is_added(const struct point *point, const char *key) {
    static const char *const keys[] = {KEY_NAME(profile), KEY_NAME(watch), KEY_NAME(keep),
                                       KEY_NAME(expect), NULL};
    return point_is_on_demand(point, key) || g_strv_contains(keys, key) ||
           family_member(FAMILY_DERIVE, key) || family_member(FAMILY_UNIT, key);
}

/* One name for a metric that is extracted in one and derived in the other. */
static bool is_defined_otherwise(const char *key, const struct point *other) {
    const char *metric = family_member(FAMILY_DERIVE, key);
    return metric && point_defines(other, metric);
}

/* A key of `point` that `other` cannot live with, or NULL. */
static const char *find_clash(const struct point *point, const struct point *other) {
    for (size_t i = 0; i < record_size(point->request); i++) {
        const char *key = record_name_at(point->request, i),
                   *theirs = record_get(other->request, key);
        if (!record_is(point->request, key, theirs) &&
            (must_agree(key, other) || is_defined_otherwise(key, other) ||
             (theirs && is_added(point, key))))
            return key;
    }
    return NULL;
}

/* It is launched once, so `kept` gets what `twin`, of the experiment `source`, asks for too. Fails
 * if no launch can serve both. */
static bool join_twin(const struct sweep_experiment *source, struct point *kept,
                      const struct point *twin, GError **error) {
    const char *clash = find_clash(twin, kept);
    if (clash || (clash = find_clash(kept, twin)))
        return bad_input(
            error,
            "%s: [%s] shares a point with [%s], but has another %s; give one of them a label",
            sweep_place(source, clash), twin->experiment->name, kept->experiment->name, clash);
    const uint64_t rounds = kept->keys.rounds;
    const uint64_t asked = twin->keys.rounds;
    if ((asked ? asked : SAMPLING_FEWEST + 1) > (rounds ? rounds : SAMPLING_FEWEST + 1))
        kept->keys.rounds = asked;
    kept->keys.estimate = fmax(kept->keys.estimate, twin->keys.estimate);
    for (size_t i = 0; i < record_size(twin->request); i++) {
        const char *key = record_name_at(twin->request, i);
        if (is_added(twin, key))
            point_ask(kept, key, record_value_at(twin->request, i));
    }
    return true;
}

/* ---- The points of an experiment ---- */

/* Stored folders depend on these ids. A key at its default is left out of them, so that a new key
 * changes none; a default must therefore never change. */
static void identify(struct point *point) {
    g_autoptr(GString) name = g_string_new(NULL);
    group_name_add_keys(name, point, &KEYS_OF_POINT);
    group_id(point->id, name);
    group_name_add_keys(g_string_truncate(name, 0), point, &KEYS_OF_PROBLEM);
    /* A command's problem grows out of our sight, where a driver tells by which keys. */
    if (point->keys.scaling == SCALING_WEAK && !workload_of(point)->has_harness)
        group_name_add(name, KEY_NAME(cores), number_count(point->keys.cores).text);
    group_id(point->problem, name);
}

/* The state of planning one experiment. */
struct planner {
    struct plan *plan;
    const struct sweep_experiment *source;
    const struct capacity *capacity;
    struct experiment *experiment;
    struct expression *exclude; /* or NULL */
    const char *estimate;       /* as the sweep gives it, or NULL */
    GHashTable *seen;           /* the ids of its points and the titles of its drops */
};

/* A NULL reason is `exclude`. */
static void drop_point(const struct planner *planner, struct point *point, const char *key,
                       const char *reason) {
    char *title = point_title(point);
    if (g_hash_table_add(planner->seen, title)) {
        const struct drop drop = {g_strdup(title), g_strdup(reason ? reason : "excluded"),
                                  sweep_place(planner->source, key)};
        g_array_append_val(planner->plan->drops, drop);
    }
    point_destroy(point);
}

/* The keys of one combination. NULL if it is for another machine, which has a planner of its own.
 */
static struct point *combination(const struct planner *planner, const struct product *product,
                                 size_t index) {
    const struct machine *machine = planner->source->target->machine;
    struct point *point = point_create(planner->experiment);
    product_fill(product, index, point);
    if (machine && point->keys.machine && g_ascii_strcasecmp(point->keys.machine, machine->name))
        g_clear_pointer(&point, point_destroy);
    else if (machine)
        point_ask(point, KEY_NAME(machine), machine->name);
    return point;
}

static bool is_judged_by_energy(const struct point *point) {
    const char *objective = point->keys.objective;
    return objective && metric_is_energy(objective) && !point_defines(point, objective);
}

static void complete_request(const struct planner *planner, struct point *point) {
    const struct keys *keys = &point->keys;
    if (!keys->workload || !strchr(keys->workload, '/'))
        point_ask(point, KEY_NAME(workload), description_workload(planner->source->description));
    spell_out_metrics(point);
    if (is_judged_by_energy(point) && !keys_get(keys, KEY_NAME(energy)) &&
        options_find_key(planner->source->tables, KEY_NAME(energy))->yields)
        point_ask(point, KEY_NAME(energy), "yes");
    point_ask(point, KEY_NAME(output), NULL);
    if (planner->estimate)
        point_ask(point, ESTIMATE_KEY, NULL);
}

static enum parallel complete_keys(const struct planner *planner, struct point *point) {
    struct keys *keys = &point->keys;
    if (!keys_has(keys, &keys->bind) && checks_binding_variable(keys))
        point_ask(point, KEY_NAME(bind), "none");
    keys_fill_defaults(keys, planner->source->tables);
    keys_unset(keys, &keys->output);
    keys->sweep_dir = g_intern_string(planner->source->sweep->folder);
    return planner->source->workload->complete(planner->source->description, keys);
}

/* Fails where arithmetic has no result for a point that is not excluded. */
static bool judge(const struct planner *planner, const struct point *point, bool *is_excluded,
                  GError **error) {
    g_autoptr(GError) of_formula = NULL, of_condition = NULL;
    g_autoptr(GArray) derived = derive_from_keys(&point->keys, &of_formula);
    const struct scope scope = {&point->keys, NULL, (struct named_number *)derived->data,
                                derived->len};
    *is_excluded = planner->exclude && expression_holds(planner->exclude, &scope, &of_condition);
    if (*is_excluded || !(of_formula || of_condition))
        return true;
    g_autofree char *title = point_title(point);
    g_autofree char *key = of_condition
                               ? g_strdup(KEY_NAME(exclude))
                               : g_strndup(of_formula->message, strcspn(of_formula->message, " "));
    return bad_input(error, "%s: %s, for the point %s", sweep_place(planner->source, key),
                     (of_condition ? of_condition : of_formula)->message, title);
}

static bool evaluate_estimate(const char *text, struct keys *keys, GError **error) {
    if (!number_parse_duration(text, &keys->estimate)) {
        g_autoptr(Expression) formula = expression_parse_formula(text, error);
        if (!formula)
            return false;
        g_autoptr(GArray) derived = derive_from_keys(keys, NULL);
        const struct scope scope = {keys, NULL, (struct named_number *)derived->data, derived->len};
        g_autoptr(GError) fault = NULL;
        if (!expression_value(formula, &scope, &keys->estimate, &fault)) {
            g_autofree char *values = expression_describe_values(formula, &scope);
            return bad_input(error, "%s", fault ? fault->message : values);
        }
    }
    return (keys->estimate > 0 && keys->estimate < 1e9) ||
           bad_input(error, "it comes to %s seconds", number_real(keys->estimate).text);
}

static bool set_estimate(const struct planner *planner, struct point *point, GError **error) {
    g_autoptr(GError) fault = NULL;
    if (!planner->estimate || evaluate_estimate(planner->estimate, &point->keys, &fault))
        return true;
    g_autofree char *title = point_title(point);
    return bad_input(error,
                     "%s: estimate gives no time for the point %s: %s. Write a duration such as "
                     "2h, or a formula of keys, in seconds, such as 7200 * 4 / nodes",
                     sweep_place(planner->source, ESTIMATE_KEY), title, fault->message);
}

static bool keep_point(const struct planner *planner, struct point *point, GError **error) {
    if (!set_estimate(planner, point, error)) {
        point_destroy(point);
        return false;
    }
    identify(point);
    const bool is_new_here = g_hash_table_add(planner->seen, g_strdup(point->id));
    struct point *twin = g_hash_table_lookup(planner->plan->results->by_id, point->id);
    if (!twin) {
        results_add_point(planner->plan->results, point);
        return true;
    }
    if (is_new_here)
        g_ptr_array_add(planner->experiment->points, twin);
    const bool joined = join_twin(planner->source, twin, point, error);
    point_destroy(point);
    return joined;
}

/* Takes the point. */
static bool settle_point(const struct planner *planner, struct point *point,
                         const struct resolution *resolution, GError **error) {
    g_autoptr(GError) lack = NULL;
    bool is_excluded = false;
    if (!judge(planner, point, &is_excluded, error)) {
        point_destroy(point);
        return false;
    }
    if (is_excluded)
        drop_point(planner, point, KEY_NAME(exclude), NULL);
    else if (resolution->refusal)
        drop_point(planner, point, "", resolution->refusal);
    else if (!capacity_holds(planner->capacity, &point->keys, resolution->memory, &lack))
        drop_point(planner, point, "size", lack->message);
    else
        return keep_point(planner, point, error);
    return true;
}

static bool settle_points(const struct planner *planner, GPtrArray *points, GError **error) {
    const struct workload *workload = planner->source->workload;
    g_autofree struct resolution *resolutions = g_new0(struct resolution, points->len + 1);
    bool fine = !workload->resolve || points->len == 0 ||
                workload->resolve(points, planner->capacity->is_here, resolutions, error);
    for (guint i = 0; i < points->len; i++) {
        fine = fine &&
               settle_point(planner, g_steal_pointer(&points->pdata[i]), &resolutions[i], error);
        g_free(resolutions[i].refusal);
    }
    return fine && checks_builds(planner->source, planner->plan->results->points, error);
}

static bool fit_gpus(const struct planner *planner, struct point *point, enum parallel parallel,
                     GError **error) {
    struct keys *keys = &point->keys;
    g_autofree char *text = ini_without_comment(sweep_entry(planner->source, KEY_NAME(gpus))->text);
    if (planner->capacity->gpus && g_ascii_strcasecmp(text, "max") == 0)
        point_ask(point, KEY_NAME(gpus),
                  number_count(capacity_gpus_for(planner->capacity, keys, parallel)).text);
    if (!capacity_fit_gpus(planner->capacity, keys, parallel, error))
        return false;
    if (keys->ranks_per_gpu > 1) /* which `ranks` may have implied */
        point_ask(point, KEY_NAME(ranks_per_gpu), number_count(keys->ranks_per_gpu).text);
    return true;
}

/* A pair has a rank on each node, unless the point says otherwise. */
static bool fit_hosts(const struct planner *planner, struct keys *keys, enum parallel parallel,
                      GError **error) {
    const struct capacity *whole = &planner->source->target->capacity;
    const uint64_t nodes = keys->hosts == HOSTS_PAIRS ? 2 : 1;
    if (whole->hides_hosts && whole->nodes > 1)
        return bad_input(error, "hosts works on several nodes only under SLURM");
    if (nodes > 1 && !(parallel & PARALLEL_RANKS))
        return bad_input(error, "a pair of hosts needs a program with ranks");
    if (whole->nodes < nodes)
        return bad_input(error, "it needs a pair of nodes, and %s gives one", whole->name);
    if (keys->nodes && keys->nodes != nodes)
        return bad_input(error, "hosts sets the nodes of a launch, so leave nodes out");
    if (nodes > 1 && !keys->cores && !keys->ranks && !keys->ranks_per_node && !keys->gpus)
        keys->ranks_per_node = 1;
    keys->nodes = nodes > 1 ? nodes : keys->nodes;
    return true;
}

static bool fit_point(const struct planner *planner, struct point *point, GError **error) {
    struct keys *keys = &point->keys;
    const enum parallel parallel = complete_keys(planner, point);
    if (point_has_hosts(point) && !fit_hosts(planner, keys, parallel, error))
        return false;
    if (planner->source->target->slurm.has_gpus && !fit_gpus(planner, point, parallel, error))
        return false;
    return capacity_fit(planner->capacity, keys, parallel, error) && checks_binding(keys, error);
}

static bool add_points(const struct planner *planner, const struct product *product,
                       GError **error) {
    g_autoptr(GPtrArray) fitting = g_ptr_array_new_with_free_func((GDestroyNotify)point_destroy);
    for (size_t i = 0; i < product_size(product); i++) {
        struct point *point = combination(planner, product, i);
        if (!point)
            continue;
        complete_request(planner, point);
        g_autoptr(GError) lack = NULL;
        bool is_excluded = false;
        if (fit_point(planner, point, &lack)) {
            g_ptr_array_add(fitting, point);
            continue;
        }
        judge(planner, point, &is_excluded, NULL);
        drop_point(planner, point, KEY_NAME(cores), is_excluded ? NULL : lack->message);
    }
    return settle_points(planner, fitting, error);
}

/* Describes the experiment by its first point, and checks its keys on that one. */
static bool start_experiment(struct planner *planner, const struct product *product,
                             GError **error) {
    struct point *first = NULL;
    for (size_t i = 0; !first; i++)
        first = combination(planner, product, i);
    if (options_find_key(planner->source->tables, ESTIMATE_KEY)->yields) /* not the driver's own */
        planner->estimate = g_intern_string(record_get(first->request, ESTIMATE_KEY));
    complete_request(planner, first);
    describe_experiment(planner->experiment, planner->source, first);
    complete_keys(planner, first);
    resources_assume_one(&first->keys);
    const bool passed = checks_pass(planner->source, planner->experiment, &first->keys, error);
    if (passed && first->keys.exclude)
        planner->exclude = expression_parse_condition(first->keys.exclude, NULL);
    point_destroy(first);
    return passed;
}

static bool plan_experiment(struct planner planner, const struct product *product, GError **error) {
    if (!start_experiment(&planner, product, error))
        return false;
    planner.seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const bool had_points = planner.experiment->points->len;
    const bool added = add_points(&planner, product, error);
    g_hash_table_unref(planner.seen);
    expression_destroy(planner.exclude);
    if (added && !had_points && planner.experiment->points->len)
        checks_tell_notices(planner.source, planner.experiment, planner.capacity);
    return added;
}

static const struct sweep_experiment *source_at(const struct targets *targets, guint index) {
    return &g_array_index(targets->experiments, struct sweep_experiment, index);
}

/* What one launch may use. With `hosts`, `max` stands for a node or a pair. */
static struct capacity capacity_of(const struct sweep_experiment *source) {
    struct capacity capacity = source->target->capacity;
    if (sweep_sets_shoals(source, KEY_NAME(hosts))) {
        g_autofree char *kind = g_ascii_strdown(sweep_entry(source, KEY_NAME(hosts))->text, -1),
                        *word = ini_without_comment(kind);
        capacity.nodes = MIN(capacity.nodes, strstr(word, "pairs") ? 2U : 1U);
        capacity.name = capacity.nodes > 1 ? "a pair of hosts" : "a host";
    }
    return capacity;
}

/* All lists are expanded first, so that a sweep past the limit is refused before any point is made.
 */
static GPtrArray *expand_all(const struct targets *targets, GError **error) {
    g_autoptr(GPtrArray) products = g_ptr_array_new_with_free_func((GDestroyNotify)product_destroy);
    size_t room = POINT_LIMIT;
    for (guint i = 0; i < targets->experiments->len; i++) {
        const struct sweep_experiment *source = source_at(targets, i);
        const struct capacity capacity = capacity_of(source);
        struct product *product = product_create(source, &capacity, room, error);
        if (!product)
            return NULL;
        room -= product_size(product);
        g_ptr_array_add(products, product);
    }
    return g_steal_pointer(&products);
}

/* A section is one experiment, whatever its machines. */
static bool plan_all(struct plan *plan, const struct targets *targets, const GPtrArray *products,
                     GError **error) {
    GPtrArray *experiments = plan->results->experiments;
    for (guint i = 0; i < products->len; i++) {
        const struct sweep_experiment *source = source_at(targets, i);
        if (i == 0 || source->section != source[-1].section)
            g_ptr_array_add(experiments,
                            experiment_create(source->section->name,
                                              description_workload(source->description),
                                              description_work_unit(source->description)));
        const struct capacity capacity = capacity_of(source);
        const struct planner planner = {plan, source, &capacity,
                                        .experiment = experiments->pdata[experiments->len - 1]};
        if (plan_experiment(planner, products->pdata[i], error))
            continue;
        if (source->target->machine && targets->all->len > 1)
            g_prefix_error(error, "For machine %s: ", source->target->machine->name);
        return false;
    }
    for (guint i = experiments->len; i-- > 0;)
        if (((const struct experiment *)experiments->pdata[i])->points->len == 0)
            g_ptr_array_remove_index(experiments, i);
    return true;
}

static void drop_clear(struct drop *drop) {
    g_free(drop->title);
    g_free(drop->reason);
}

struct plan *plan_create(const struct targets *targets, const char *folder, GError **error) {
    g_autoptr(GPtrArray) products = expand_all(targets, error);
    if (!products)
        return NULL;
    g_autoptr(Plan) plan = g_new(struct plan, 1);
    *plan = (struct plan){results_create(folder), g_array_new(false, false, sizeof(struct drop))};
    g_array_set_clear_func(plan->drops, (GDestroyNotify)drop_clear);
    if (!plan_all(plan, targets, products, error))
        return NULL;
    if (plan->results->points->len)
        return g_steal_pointer(&plan);
    const struct drop *first = &g_array_index(plan->drops, struct drop, 0);
    bad_input(error, "%s: no point is left to run; %s was dropped: %s", first->place, first->title,
              first->reason);
    return NULL;
}

void plan_destroy(struct plan *plan) {
    if (!plan)
        return;
    results_destroy(plan->results);
    g_array_unref(plan->drops);
    g_free(plan);
}

void plan_print_drops(const struct plan *plan, size_t most, FILE *out) {
    for (guint i = 0; i < plan->drops->len && i < most; i++) {
        const struct drop *drop = &g_array_index(plan->drops, struct drop, i);
        g_autofree char *text = g_strconcat(drop->title, ": ", drop->reason, NULL);
        wrap_print(out, "dropped  ", text, strlen("dropped    "), wrap_width_of(out));
    }
    if (plan->drops->len > most)
        fprintf(out, "dropped  %zu more, which `shoal plan` lists\n", plan->drops->len - most);
}
