/* What a results folder holds, in memory. */
#include "common/results/contents.h"

struct results *results_create(const char *folder) {
    struct results *results = g_new(struct results, 1);
    *results = (struct results){
        .folder = g_strdup(folder),
        .experiments = g_ptr_array_new_with_free_func((GDestroyNotify)experiment_destroy),
        .points = g_ptr_array_new_with_free_func((GDestroyNotify)point_destroy),
        .by_id = g_hash_table_new(g_str_hash, g_str_equal),
        .runs = g_ptr_array_new_with_free_func(g_free),
    };
    return results;
}

void results_destroy(struct results *results) {
    if (!results)
        return;
    g_free(results->folder);
    g_hash_table_unref(results->by_id);
    g_ptr_array_unref(results->points);
    g_ptr_array_unref(results->experiments);
    g_ptr_array_unref(results->runs);
    g_free(results);
}

void results_add_point(struct results *results, struct point *point) {
    point->slot = results->points->len;
    g_ptr_array_add(results->points, point);
    g_hash_table_insert(results->by_id, point->id, point);
    if (point->experiment)
        g_ptr_array_add(point->experiment->points, point);
}

uint32_t results_next_round(const struct point *point) {
    for (guint i = point->launches->len; i-- > 0;) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch_is_sample(launch))
            return launch->round + 1;
    }
    return 1;
}
