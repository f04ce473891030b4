/* Finds the kind of a workload. */
#include "jobs/workloads/workloads.h"

#include "common/error.h"
#include "common/text.h"
#include "jobs/workloads/command.h"
#include "jobs/workloads/driver.h"

const struct workload *workload_named(const char *name) {
    return g_str_equal(name, COMMAND_WORKLOAD) ? &command_workload : &driver_workload;
}

const struct workload *workload_of(const struct point *point) {
    const char *path = point->keys.driver_path;
    return workload_named(path ? path : point->experiment->workload);
}

GPtrArray *workloads_describe_all(void) {
    GPtrArray *all = driver_describe_installed();
    g_ptr_array_add(all, command_workload.describe(COMMAND_WORKLOAD, NULL, NULL));
    return all;
}

struct description *workload_describe(const char *name, const char *folder, GError **error) {
    g_autoptr(GError) cause = NULL;
    struct description *description = workload_named(name)->describe(name, folder, &cause);
    if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
    } else if (!description) {
        g_autoptr(GPtrArray) all = workloads_describe_all();
        g_autofree const char **names = g_new0(const char *, all->len + 1);
        for (guint i = 0; i < all->len; i++)
            names[i] = description_workload(all->pdata[i]);
        g_autofree char *hint = text_suggest(name, names);
        bad_input(error, "unknown workload \"%s\"%s", name, hint);
    }
    return description;
}

bool workloads_have_key(const char *key) {
    g_autoptr(GPtrArray) all = workloads_describe_all();
    for (guint i = 0; i < all->len; i++)
        if (options_find(description_keys(all->pdata[i]), key))
            return true;
    return false;
}
