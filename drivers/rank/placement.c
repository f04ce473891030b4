/* Checks that the workers of a launch had a core each, on the hosts that were asked for. */
#include "drivers/rank/placement.h"

#include "common/error.h"

#include <inttypes.h>

GPtrArray *placement_hosts(const GPtrArray *reports) {
    GPtrArray *hosts = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < reports->len; i++) {
        const char *name = record_get(reports->pdata[i], "host");
        GPtrArray *host = g_hash_table_lookup(by_name, name);
        if (!host) {
            host = g_ptr_array_new();
            g_hash_table_insert(by_name, g_strdup(name), host);
            g_ptr_array_add(hosts, host);
        }
        g_ptr_array_add(host, reports->pdata[i]);
    }
    return hosts;
}

hwloc_bitmap_t placement_cpus(const GPtrArray *host) {
    hwloc_bitmap_t all = hwloc_bitmap_alloc();
    for (guint i = 0; i < host->len; i++) {
        g_autofree char *list = g_strdup(record_get(host->pdata[i], "cpus"));
        g_autoptr(CpuSet) cpus = cpus_from_text(g_strdelimit(list, " ", ','));
        hwloc_bitmap_or(all, all, cpus);
    }
    return all;
}

struct worker {
    const struct record *report;
    uint32_t thread;
    hwloc_bitmap_t cores;
};

static void worker_destroy(gpointer pointer) {
    struct worker *worker = pointer;
    hwloc_bitmap_free(worker->cores);
    g_free(worker);
}

static GPtrArray *list_workers(const GPtrArray *host) {
    GPtrArray *workers = g_ptr_array_new_with_free_func(worker_destroy);
    for (guint i = 0; i < host->len; i++) {
        g_auto(GStrv) words = g_strsplit(record_get(host->pdata[i], "cores"), " ", -1);
        for (uint32_t thread = 0; words[thread]; thread++) {
            struct worker *worker = g_new(struct worker, 1);
            *worker = (struct worker){host->pdata[i], thread, cpus_from_text(words[thread])};
            g_ptr_array_add(workers, worker);
        }
    }
    return workers;
}

/* Workers that are not bound may overlap and still have a core each, so this is a bipartite
 * matching: give the worker a free core, or one whose holder can move. If that fails, the cores
 * that were `tried` are too few for it and their holders. */
static bool find_core(const struct worker *worker, const struct worker **holders,
                      hwloc_bitmap_t tried) {
    for (int displacing = 0; displacing <= 1; displacing++) {
        for (int core = -1; (core = hwloc_bitmap_next(worker->cores, core)) >= 0;) {
            if (hwloc_bitmap_isset(tried, (unsigned)core) || (holders[core] && !displacing))
                continue;
            hwloc_bitmap_set(tried, (unsigned)core);
            if (!holders[core] || find_core(holders[core], holders, tried)) {
                holders[core] = worker;
                return true;
            }
        }
    }
    return false;
}

static bool explain_sharing(const GPtrArray *workers, const struct worker *one,
                            const struct worker *other, GError **error) {
    g_autoptr(CpuSet) cores = hwloc_bitmap_dup(other->cores);
    hwloc_bitmap_or(cores, cores, one->cores);
    g_autofree char *list = cpus_to_text(cores);
    return failure(
        error,
        "workers share a core on %s: rank %s thread %u and rank %s thread %u, among %u workers "
        "there, have only %s %s, and rank %s was given CPUs %s. Use fewer workers, give the ranks "
        "more cores (mpirun --bind-to none, srun --cpus-per-task), count hardware threads with "
        "smt=yes, or accept it with oversubscribe=yes",
        record_get(one->report, "host"), record_get(one->report, "rank"), one->thread,
        record_get(other->report, "rank"), other->thread, workers->len,
        hwloc_bitmap_weight(cores) == 1 ? "the core of CPU" : "the cores of CPUs", list,
        record_get(other->report, "rank"), record_get(other->report, "given"));
}

static bool check_core_each(const GPtrArray *host, GError **error) {
    g_autoptr(GPtrArray) workers = list_workers(host);
    int last = 0;
    for (guint i = 0; i < workers->len; i++)
        last = MAX(last, hwloc_bitmap_last(((const struct worker *)workers->pdata[i])->cores));
    g_autofree const struct worker **holders = g_new0(const struct worker *, (size_t)last + 1);
    for (guint i = 0; i < workers->len; i++) {
        const struct worker *worker = workers->pdata[i];
        g_autoptr(CpuSet) tried = hwloc_bitmap_alloc();
        if (hwloc_bitmap_iszero(worker->cores))
            return failure(error, "rank %s thread %u was found on no known CPU",
                           record_get(worker->report, "rank"), worker->thread);
        if (!find_core(worker, holders, tried))
            return explain_sharing(workers, holders[hwloc_bitmap_first(tried)], worker, error);
    }
    return true;
}

static bool check_hosts(const GPtrArray *hosts, const struct record *values, GError **error) {
    const uint64_t nodes = record_count(values, "nodes");
    if (nodes != 0 && nodes != hosts->len)
        return failure(error, "nodes=%" PRIu64 " was asked for, but the ranks are on %u", nodes,
                       hosts->len);
    const uint64_t most = record_count(values, "ranks_per_node");
    for (guint i = 0; most != 0 && i < hosts->len; i++) {
        const GPtrArray *host = hosts->pdata[i];
        if (host->len > most)
            return failure(error, "ranks_per_node=%" PRIu64 " was asked for, but %s has %u", most,
                           record_get(host->pdata[0], "host"), host->len);
    }
    return true;
}

bool placement_verify(const GPtrArray *reports, const struct record *values, struct record *columns,
                      GError **error) {
    g_autoptr(GPtrArray) hosts = placement_hosts(reports);
    if (!check_hosts(hosts, values, error))
        return false;
    const bool may_share = record_flag(values, "oversubscribe");
    bool shared = false;
    for (guint i = 0; i < hosts->len && !shared; i++)
        shared = !check_core_each(hosts->pdata[i], may_share ? NULL : error);
    if (shared && !may_share)
        return false;

    g_autofree char *description = placement_describe(hosts);
    record_set(columns, "placement", description);
    record_set(columns, "oversubscribed", shared ? "yes" : "no");
    return true;
}
