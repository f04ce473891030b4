/* An experiment's columns, and the identity that they give its points. */
#include "jobs/plan/columns.h"

#include <string.h>

#include "jobs/plan/measuring.h"
#include "jobs/workloads/placeholders.h"
#include "jobs/workloads/workloads.h"

static bool list_holds(const struct keys *keys, const char *list, const char *key) {
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *full = placeholders_key(keys, *name);
        if (strcmp(full, key) == 0)
            return true;
    }
    return false;
}

bool columns_is_zipped(const struct keys *request, const char *key) {
    return list_holds(request, request->zip, key);
}

/* The sweep's own `methods` and `zip` have the last word on a problem key. */
static void settle_role(struct column *column, const struct keys *request) {
    if (column->role == ROLE_PROBLEM && list_holds(request, request->methods, column->name))
        column->role = ROLE_METHOD;
    column->grows |= column->role == ROLE_PROBLEM && columns_is_zipped(request, column->name) &&
                     (columns_is_zipped(request, "nodes") || columns_is_zipped(request, "cores") ||
                      columns_is_zipped(request, "ranks") || columns_is_zipped(request, "threads"));
}

static void add_column(struct experiment *experiment, const char *key,
                       const struct option_spec *spec) {
    experiment_set_column(experiment, key, spec->role, spec->unit)->grows = spec->grows;
}

struct experiment *columns_make_experiment(const struct sweep_experiment *source,
                                           const struct point *first) {
    const struct record *request = first->request;
    /* Few sweeps have these, and the others' tables are not to get empty columns for them. */
    static const char *const only_if_set[] = {"build", "words", "files", "stdin", "prepare", NULL};
    const struct description *description = source->description;
    struct experiment *experiment =
        experiment_create(source->section->name, description_workload(description),
                          description_work_unit(description));
    for (const struct option_spec *const *table = source->tables; *table; table++)
        for (const struct option_spec *spec = *table; spec->name; spec++)
            if (!option_is_family(spec) && !g_strv_contains(only_if_set, spec->name))
                add_column(experiment, spec->name, spec);
    experiment_set_column(experiment, "parallel", ROLE_METHOD, NULL);
    for (size_t i = 0; i < record_size(request); i++)
        add_column(experiment, record_name_at(request, i),
                   options_find_key(source->tables, record_name_at(request, i)));
    for (const struct option_spec *spec = description_metrics(description); spec->name; spec++)
        if (spec->type != OPTION_TEXT)
            experiment_set_metric(experiment, metric_of_spec(spec));
    source->workload->declare(experiment, &first->keys);
    for (guint i = 0; i < experiment->columns->len; i++)
        settle_role(experiment->columns->pdata[i], &first->keys);
    measuring_declare(experiment, &first->keys);
    return experiment;
}

struct trait {
    const char *key, *fallback;
    bool of_problem;
};

static gint compare_traits(gconstpointer a, gconstpointer b) {
    const struct trait *left = a, *right = b;
    return strcmp(left->key, right->key);
}

GArray *columns_identity(const struct experiment *experiment,
                         const struct sweep_experiment *source) {
    GArray *identity = g_array_new(false, false, sizeof(struct trait));
    for (guint i = 0; i < experiment->columns->len; i++) {
        const struct column *column = experiment->columns->pdata[i];
        const struct option_spec *spec = options_find_key(source->tables, column->name);
        const struct trait trait = {column->name, spec ? spec->fallback : NULL,
                                    spec && column->role == ROLE_PROBLEM && !spec->shorthand};
        if (role_identifies(column->role))
            g_array_append_val(identity, trait);
    }
    g_array_sort(identity, compare_traits);
    return identity;
}

static void add_trait(GString *text, const char *key, const char *value) {
    g_string_append(text, key);
    g_string_append_c(text, '=');
    g_string_append(text, value);
    g_string_append_c(text, '\n');
}

static void set_id(char id[POINT_ID_SIZE], const GString *text) {
    g_autofree char *hash =
        g_compute_checksum_for_string(G_CHECKSUM_MD5, text->str, (gssize)text->len);
    g_strlcpy(id, hash, POINT_ID_SIZE);
}

/* Stored folders depend on these ids. A key at its default is left out of them, so that a new key
 * changes none; a default must therefore never change. */
void columns_identify(const GArray *identity, struct point *point) {
    g_autoptr(GString) whole = g_string_sized_new(256);
    g_autoptr(GString) problem = g_string_sized_new(256);
    for (guint i = 0; i < identity->len; i++) {
        const struct trait *trait = &g_array_index(identity, struct trait, i);
        const char *value = keys_get(&point->keys, trait->key);
        if (!value || g_strcmp0(value, trait->fallback) == 0)
            continue;
        add_trait(whole, trait->key, value);
        if (trait->of_problem)
            add_trait(problem, trait->key, value);
    }
    const struct workload *workload = workload_of(point);
    const char *hidden = workload->grows_with ? workload->grows_with(&point->keys) : NULL;
    if (hidden)
        add_trait(problem, hidden, keys_get(&point->keys, hidden));
    set_id(point->id, whole);
    set_id(point->problem, problem);
}
