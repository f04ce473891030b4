/* Lays a plan over what a results folder holds, in memory. */
#include "jobs/store/merge.h"

#include <string.h>

static struct point *merge_point(struct results *stored, struct point *planned) {
    struct point *point = g_hash_table_lookup(stored->by_id, planned->id);
    if (!point) {
        point = point_create(NULL);
        memcpy(point->id, planned->id, sizeof point->id);
        results_add_point(stored, point);
    }
    memcpy(point->problem, planned->problem, sizeof point->problem);
    keys_clear(&point->keys);
    record_destroy(point->request);
    point->keys = planned->keys;
    planned->keys.own = NULL;
    point->request = g_steal_pointer(&planned->request);
    return point;
}

static struct experiment *find_or_add(struct results *stored, const struct experiment *planned) {
    for (guint i = 0; i < stored->experiments->len; i++) {
        struct experiment *experiment = stored->experiments->pdata[i];
        if (g_ascii_strcasecmp(experiment->name, planned->name) == 0 &&
            strcmp(experiment->workload, planned->workload) == 0)
            return experiment;
    }
    struct experiment *experiment = experiment_create(planned->name, planned->workload, NULL);
    g_ptr_array_add(stored->experiments, experiment);
    return experiment;
}

static void merge_experiment(struct results *stored, const struct experiment *planned) {
    struct experiment *experiment = find_or_add(stored, planned);
    for (guint i = 0; i < planned->columns->len; i++) {
        const struct column *given = planned->columns->pdata[i];
        struct column *column =
            experiment_set_column(experiment, given->name, given->role, given->unit);
        column->grows = given->grows;
    }
    for (guint i = 0; i < planned->metrics->len; i++)
        experiment_set_metric(experiment, g_array_index(planned->metrics, struct metric, i));
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < experiment->points->len; i++)
        g_hash_table_add(members, experiment->points->pdata[i]);
    for (guint i = 0; i < planned->points->len; i++) {
        const struct point *twin = planned->points->pdata[i];
        struct point *point = g_hash_table_lookup(stored->by_id, twin->id);
        if (g_hash_table_add(members, point))
            g_ptr_array_add(experiment->points, point);
    }
}

/* The sweep no longer has this section, but still has all its points. */
static bool was_renamed(const struct experiment *experiment, const struct results *plan,
                        const struct ini *sweep) {
    if (!sweep || ini_section(sweep, experiment->name))
        return false;
    for (guint i = 0; i < experiment->points->len; i++) {
        const struct point *point = experiment->points->pdata[i];
        if (!g_hash_table_contains(plan->by_id, point->id))
            return false;
    }
    return true;
}

GPtrArray *merge_plan(struct results *stored, struct results *plan, const struct ini *sweep) {
    GPtrArray *points = g_ptr_array_sized_new(plan->points->len);
    for (guint i = 0; i < plan->points->len; i++)
        g_ptr_array_add(points, merge_point(stored, plan->points->pdata[i]));
    for (guint i = 0; i < plan->experiments->len; i++)
        merge_experiment(stored, plan->experiments->pdata[i]);

    /* Backwards, so that each point is left with the first experiment that holds it. */
    for (guint i = stored->experiments->len; i-- > 0;) {
        struct experiment *experiment = stored->experiments->pdata[i];
        if (was_renamed(experiment, plan, sweep)) {
            g_ptr_array_remove_index(stored->experiments, i);
            continue;
        }
        for (guint j = 0; j < experiment->points->len; j++) {
            struct point *point = experiment->points->pdata[j];
            point->experiment = experiment;
        }
    }
    return points;
}
