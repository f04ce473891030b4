/* Where the workers of a launch run. */
#include "drivers/rank/placement.h"

#include "common/error.h"
#include "common/machine.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A rank's readings, which it has only on machines with such things. */
#define CORE_KIND "core_kind"
#define CPU_QUOTA "cpu_quota"

/* ---- Binding the threads of one rank ---- */

/* Well beyond any node, and well short of where OpenMP's libraries overrun their stack. */
enum { MOST_THREADS = 8192 };

struct affinity {
    hwloc_bitmap_t found; /* where the thread may run, as the operating system tells it */
    int error_number;
};

struct binding {
    hwloc_topology_t topology;
    bool simulated;
    double quota;
    enum bind bind;
    bool smt;
    hwloc_bitmap_t given;
    GArray *choice;
    uint32_t threads;
    struct affinity *affinities;
};

struct binding *binding_create(const struct keys *keys, hwloc_const_bitmap_t given,
                               GError **error) {
    if (keys->threads > MOST_THREADS) {
        bad_input(error, "a rank may have at most %d threads", MOST_THREADS);
        return NULL;
    }
    hwloc_topology_t topology = cpus_load_topology(error);
    if (!topology)
        return NULL;
    g_autoptr(Binding) binding = g_new(struct binding, 1);
    *binding = (struct binding){
        .topology = topology,
        .simulated = !hwloc_topology_is_thissystem(topology),
        .bind = keys->bind,
        .smt = keys->smt,
        .given = given ? hwloc_bitmap_dup(given) : hwloc_bitmap_alloc(),
        .threads = (uint32_t)keys->threads,
    };
    binding->quota = binding->simulated ? INFINITY : machine_cpu_quota();
    binding->affinities = g_new0(struct affinity, binding->threads);
    for (uint32_t thread = 0; thread < binding->threads; thread++)
        binding->affinities[thread].found = hwloc_bitmap_alloc();

    if (!given)
        hwloc_get_cpubind(topology, binding->given, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_and(binding->given, binding->given, hwloc_topology_get_topology_cpuset(topology));
    if (hwloc_bitmap_iszero(binding->given)) {
        failure(error, "hwloc knows none of the CPUs that this process was given");
        return NULL;
    }
    return g_steal_pointer(&binding);
}

void binding_destroy(struct binding *binding) {
    if (!binding)
        return;
    for (uint32_t thread = 0; thread < binding->threads; thread++)
        hwloc_bitmap_free(binding->affinities[thread].found);
    g_free(binding->affinities);
    g_clear_pointer(&binding->choice, g_array_unref);
    hwloc_bitmap_free(binding->given);
    hwloc_topology_destroy(binding->topology);
    g_free(binding);
}

bool binding_is_simulated(const struct binding *binding) {
    return binding->simulated;
}

hwloc_topology_t binding_topology(const struct binding *binding) {
    return binding->topology;
}

hwloc_bitmap_t binding_given(struct binding *binding) {
    return binding->given;
}

static const char *interned(hwloc_const_bitmap_t cpus) {
    g_autofree char *text = cpus_to_text(cpus);
    return g_intern_string(text);
}

struct rank_report *binding_introduce(const struct binding *binding, uint32_t rank) {
    struct rank_report *report = rank_report_create(rank);
    report->given = interned(binding->given);
    return report;
}

void binding_choose(struct binding *binding, const GPtrArray *peers,
                    const struct rank_report *own) {
    if (binding->bind == BIND_NONE)
        return;
    guint sharers = 0;
    guint position = 0;
    for (guint i = 0; i < peers->len; i++) {
        const struct rank_report *peer = peers->pdata[i];
        if (peer->rank == own->rank)
            position = sharers++;
        else if (g_str_equal(peer->host, own->host) && g_str_equal(peer->given, own->given))
            sharers++;
    }
    binding->choice =
        cpus_choose(binding->topology, binding->given, (uint64_t)sharers * binding->threads,
                    binding->bind == BIND_SPREAD);
    g_array_remove_range(binding->choice, 0, position * binding->threads);
    g_array_set_size(binding->choice, binding->threads);
}

const GArray *binding_choice(const struct binding *binding) {
    return binding->choice;
}

static void read_back(const struct binding *binding, struct affinity *affinity) {
    if (hwloc_get_cpubind(binding->topology, affinity->found, HWLOC_CPUBIND_THREAD) != 0)
        affinity->error_number = errno;
}

/* Binds the calling thread, if there is a choice to apply, and notes where it then is. */
static void bind_to(const struct binding *binding, hwloc_const_bitmap_t wanted,
                    struct affinity *affinity) {
    if (binding->simulated) {
        hwloc_bitmap_copy(affinity->found, binding->choice ? wanted : binding->given);
        return;
    }
    if (binding->choice && hwloc_set_cpubind(binding->topology, wanted, HWLOC_CPUBIND_THREAD) != 0)
        affinity->error_number = errno;
    read_back(binding, affinity);
}

void binding_bind_thread(struct binding *binding, uint32_t thread) {
    g_autoptr(CpuSet) wanted = hwloc_bitmap_alloc();
    if (binding->choice)
        hwloc_bitmap_set(wanted, g_array_index(binding->choice, unsigned, thread));
    bind_to(binding, wanted, &binding->affinities[thread]);
}

void binding_watch_thread(struct binding *binding, uint32_t thread) {
    struct affinity *affinity = &binding->affinities[thread];
    const int cpu = sched_getcpu();
    if (!binding->simulated && cpu >= 0 && !hwloc_bitmap_isset(affinity->found, (unsigned)cpu))
        read_back(binding, affinity);
}

void binding_bind_process(struct binding *binding) {
    g_autoptr(CpuSet) wanted = hwloc_bitmap_alloc();
    for (guint i = 0; binding->choice && i < binding->choice->len; i++)
        hwloc_bitmap_set(wanted, g_array_index(binding->choice, unsigned, i));
    bind_to(binding, wanted, &binding->affinities[0]);

    g_autoptr(CpuSet) found = hwloc_bitmap_dup(binding->affinities[0].found);
    const bool as_wanted = binding->choice && hwloc_bitmap_isequal(found, wanted);
    for (uint32_t thread = 0; thread < binding->threads; thread++) {
        hwloc_bitmap_t own = binding->affinities[thread].found;
        if (as_wanted)
            hwloc_bitmap_only(own, g_array_index(binding->choice, unsigned, thread));
        else
            hwloc_bitmap_copy(own, found);
    }
}

hwloc_bitmap_t binding_cpus(const struct binding *binding) {
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    for (uint32_t thread = 0; thread < binding->threads; thread++)
        hwloc_bitmap_or(cpus, cpus, binding->affinities[thread].found);
    return cpus;
}

static void add_word(GString *words, hwloc_const_bitmap_t cpus) {
    g_autofree char *text = cpus_to_text(cpus);
    g_string_append_printf(words, "%s%s", words->len > 0 ? " " : "", text);
}

bool binding_report(const struct binding *binding, struct rank_report *report, GError **error) {
    g_autoptr(GString) cpus = g_string_new(NULL);
    g_autoptr(GString) cores = g_string_new(NULL);
    for (uint32_t thread = 0; thread < binding->threads; thread++) {
        const struct affinity *affinity = &binding->affinities[thread];
        if (affinity->error_number != 0)
            return failure(error, "cannot bind thread %u: %s; bind=none runs without binding",
                           thread, g_strerror(affinity->error_number));
        g_autoptr(CpuSet) owners = cpus_owners(binding->topology, affinity->found,
                                               binding->smt ? HWLOC_OBJ_PU : HWLOC_OBJ_CORE);
        add_word(cpus, affinity->found);
        add_word(cores, owners);
    }
    g_autoptr(CpuSet) all = binding_cpus(binding);
    g_autoptr(CpuSet) packages = cpus_owners(binding->topology, all, HWLOC_OBJ_PACKAGE);
    report->state = RANK_BOUND;
    report->cpus = g_intern_string(cpus->str);
    report->cores = g_intern_string(cores->str);
    report->sockets = interned(packages);
    report->is_simulated = binding->simulated;
    g_autofree char *kind = cpus_kind(binding->topology, all);
    if (kind)
        record_set(report->readings, CORE_KIND, kind);
    if (isfinite(binding->quota))
        record_set_real(report->readings, CPU_QUOTA, binding->quota);
    return true;
}

/* ---- One line that stays short for thousands of workers ---- */

/* The CPU that a word names, or -1 if it names several. */
static long single_cpu(const char *word) {
    char *end = NULL;
    const long cpu = word ? strtol(word, &end, 10) : -1;
    return word && end != word && *end == '\0' ? cpu : -1;
}

/* Writes as many of the words as make one repeat or one even range, and returns their number. */
static size_t add_range(GString *out, char *const *words) {
    const long first = single_cpu(words[0]);
    size_t count = 1;
    while (words[count] && g_str_equal(words[count], words[0]))
        count++;
    g_string_append_printf(out, first < 0 ? "{%s}" : "%s", words[0]);
    if (count > 1)
        g_string_append_printf(out, "*%zu", count);
    const long stride = single_cpu(words[1]) - first;
    if (count > 1 || first < 0 || stride <= 0)
        return count;

    while (single_cpu(words[count]) == first + (long)count * stride)
        count++;
    if (stride > 1 && count < 3)
        return 1;
    g_string_append_printf(out, "-%s", words[count - 1]);
    if (stride > 1)
        g_string_append_printf(out, ":%ld", stride);
    return count;
}

void placement_add_layout(const GPtrArray *node, const char *reading, const char *name,
                          struct sums *sums) {
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < node->len; i++) {
        const struct rank_report *report = rank_report_at(node, i);
        g_string_append_printf(all, "%s%s", i > 0 ? " " : "",
                               reading ? record_get(report->readings, reading) : report->cpus);
    }
    g_auto(GStrv) words = g_strsplit(all->str, " ", -1);
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; words[i];) {
        g_string_append(out, i > 0 ? "," : "");
        i += add_range(out, words + i);
    }
    sums_add_layout(sums, name, rank_report_at(node, 0)->host, out->str);
}

static bool mixes_cores(const GPtrArray *host) {
    const char *first = rank_reports_find(host, CORE_KIND);
    for (guint i = 0; first && i < host->len; i++)
        if (!record_is(rank_report_at(host, i)->readings, CORE_KIND, first))
            return true;
    return g_strcmp0(first, CPUS_MIXED) == 0;
}

/* ---- Whether each had a core, on the hosts that were asked for ---- */

hwloc_bitmap_t placement_cpus(const GPtrArray *host) {
    hwloc_bitmap_t all = hwloc_bitmap_alloc();
    for (guint i = 0; i < host->len; i++) {
        g_autofree char *list = g_strdup(rank_report_at(host, i)->cpus);
        g_autoptr(CpuSet) cpus = cpus_from_text(g_strdelimit(list, " ", ','));
        hwloc_bitmap_or(all, all, cpus);
    }
    return all;
}

struct placed_thread {
    const struct rank_report *report;
    uint32_t thread;
    hwloc_bitmap_t cores;
};

static void worker_destroy(gpointer pointer) {
    struct placed_thread *worker = pointer;
    hwloc_bitmap_free(worker->cores);
    g_free(worker);
}

static GPtrArray *list_workers(const GPtrArray *host) {
    GPtrArray *workers = g_ptr_array_new_with_free_func(worker_destroy);
    for (guint i = 0; i < host->len; i++) {
        g_auto(GStrv) words = g_strsplit(rank_report_at(host, i)->cores, " ", -1);
        for (uint32_t thread = 0; words[thread]; thread++) {
            struct placed_thread *worker = g_new(struct placed_thread, 1);
            *worker = (struct placed_thread){host->pdata[i], thread, cpus_from_text(words[thread])};
            g_ptr_array_add(workers, worker);
        }
    }
    return workers;
}

/* Workers that are not bound may overlap and still have a core each, so this is a bipartite
 * matching: give the worker a free core, or one whose holder can move. If that fails, the cores
 * that were `tried` are too few for it and their holders. */
static bool find_core(const struct placed_thread *worker, const struct placed_thread **holders,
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

static bool explain_sharing(const GPtrArray *workers, const struct placed_thread *one,
                            const struct placed_thread *other, GError **error) {
    g_autoptr(CpuSet) cores = hwloc_bitmap_dup(other->cores);
    hwloc_bitmap_or(cores, cores, one->cores);
    g_autofree char *list = cpus_to_text(cores);
    return failure(
        error,
        "workers share a core on %s: rank %" PRIu64 " thread %u and rank %" PRIu64
        " thread %u, among %u workers "
        "there, have only %s %s, and rank %" PRIu64
        " was given CPUs %s. Use fewer workers, give the ranks "
        "more cores (mpirun --bind-to none, srun --cpus-per-task), count hardware threads with "
        "smt=yes, or accept it with oversubscribe=yes",
        one->report->host, one->report->rank, one->thread, other->report->rank, other->thread,
        workers->len, hwloc_bitmap_weight(cores) == 1 ? "the core of CPU" : "the cores of CPUs",
        list, other->report->rank, other->report->given);
}

static bool check_core_each(const GPtrArray *host, GError **error) {
    g_autoptr(GPtrArray) workers = list_workers(host);
    int last = 0;
    for (guint i = 0; i < workers->len; i++)
        last =
            MAX(last, hwloc_bitmap_last(((const struct placed_thread *)workers->pdata[i])->cores));
    g_autofree const struct placed_thread **holders =
        g_new0(const struct placed_thread *, (size_t)last + 1);
    for (guint i = 0; i < workers->len; i++) {
        const struct placed_thread *worker = workers->pdata[i];
        g_autoptr(CpuSet) tried = hwloc_bitmap_alloc();
        if (hwloc_bitmap_iszero(worker->cores))
            return failure(error, "rank %" PRIu64 " thread %u was found on no known CPU",
                           worker->report->rank, worker->thread);
        if (!find_core(worker, holders, tried))
            return explain_sharing(workers, holders[hwloc_bitmap_first(tried)], worker, error);
    }
    const double quota = rank_reports_maximum(host, CPU_QUOTA);
    return isnan(quota) || workers->len <= fmax(quota, 1) ||
           failure(error,
                   "%s has %u workers, but a cgroup limits them to the time of %g CPU%s. Use fewer "
                   "workers, raise that quota, or accept it with oversubscribe=yes",
                   rank_report_at(host, 0)->host, workers->len, quota, quota == 1 ? "" : "s");
}

#define PLACEMENT "placement"
#define SIMULATED "placement.simulated"
#define MIXED "placement.mixed"
#define CROWDED "placement.crowded"
#define SHARING "placement.sharing"

void placement_sum_up(const GPtrArray *node, const struct keys *keys, struct sums *sums) {
    const struct rank_report *first = rank_report_at(node, 0);
    g_autoptr(GError) crowded = NULL, sharing = NULL;
    if (keys->ranks_per_node != 0 && node->len > keys->ranks_per_node)
        failure(&crowded, "ranks_per_node=%" PRIu64 " was asked for, but %s has %u",
                keys->ranks_per_node, first->host, node->len);
    check_core_each(node, &sharing);
    sums_add(sums, SUM_OF_NODES, 1);
    sums_note(sums, CROWDED, crowded ? crowded->message : NULL);
    sums_note(sums, SHARING, sharing ? sharing->message : NULL);
    sums_raise(sums, SIMULATED, first->is_simulated);
    sums_raise(sums, MIXED, mixes_cores(node));
    placement_add_layout(node, NULL, PLACEMENT, sums);
}

bool placement_conclude(const struct sums *sums, const struct keys *keys, struct record *columns,
                        GError **error) {
    const double nodes = sums_number(sums, SUM_OF_NODES);
    if (keys->nodes != 0 && (double)keys->nodes != nodes)
        return failure(error, "nodes=%" PRIu64 " was asked for, but the ranks are on %.0f",
                       keys->nodes, nodes);
    const char *crowded = sums_text(sums, CROWDED), *sharing = sums_text(sums, SHARING);
    if (crowded || (sharing && !keys->oversubscribe))
        return failure(error, "%s", crowded ? crowded : sharing);

    g_autoptr(GString) description = sums_describe_layouts(sums, PLACEMENT);
    g_string_append(description, sums_number(sums, SIMULATED) > 0 ? " (simulated)" : "");
    g_string_append(description, sums_number(sums, MIXED) > 0 ? PLACEMENT_MIXED_CORES : "");
    record_set(columns, PLACEMENT, description->str);
    record_set(columns, OVERSUBSCRIBED, sharing ? "yes" : "no");
    return true;
}
