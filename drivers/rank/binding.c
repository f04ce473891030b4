/* Binds the threads of one rank, and reads back where they are. */
#include "drivers/rank/binding.h"

#include "common/error.h"

#include <errno.h>
#include <sched.h>

/* Well beyond any node, and well short of where OpenMP's libraries overrun their stack. */
enum { MOST_THREADS = 8192 };

struct affinity {
    hwloc_bitmap_t found; /* where the thread may run, as the operating system tells it */
    int error_number;
};

struct binding {
    hwloc_topology_t topology;
    bool simulated;
    bool binds, spreads, smt;
    hwloc_bitmap_t given;
    GArray *choice;
    uint32_t threads;
    struct affinity *affinities;
};

struct binding *binding_create(const struct record *values, hwloc_const_bitmap_t given,
                               GError **error) {
    if (record_count(values, "threads") > MOST_THREADS) {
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
        .binds = !record_is(values, "bind", "none"),
        .spreads = record_is(values, "bind", "spread"),
        .smt = record_flag(values, "smt"),
        .given = given ? hwloc_bitmap_dup(given) : hwloc_bitmap_alloc(),
        .threads = (uint32_t)record_count(values, "threads"),
    };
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

struct record *binding_introduce(const struct binding *binding, uint32_t rank) {
    g_autofree char *given = cpus_to_text(binding->given);
    struct record *introduction = record_create();
    record_set_count(introduction, "rank", rank);
    record_set(introduction, "host", g_get_host_name());
    record_set(introduction, "given", given);
    return introduction;
}

void binding_choose(struct binding *binding, const GPtrArray *peers, const struct record *own) {
    if (!binding->binds)
        return;
    guint sharers = 0;
    guint position = 0;
    for (guint i = 0; i < peers->len; i++) {
        const struct record *peer = peers->pdata[i];
        if (record_is(peer, "rank", record_get(own, "rank")))
            position = sharers++;
        else if (record_is(peer, "host", record_get(own, "host")) &&
                 record_is(peer, "given", record_get(own, "given")))
            sharers++;
    }
    binding->choice = cpus_choose(binding->topology, binding->given,
                                  (uint64_t)sharers * binding->threads, binding->spreads);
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

bool binding_report(const struct binding *binding, struct record *report, GError **error) {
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
    g_autofree char *sockets = cpus_to_text(packages);
    record_set(report, "cpus", cpus->str);
    record_set(report, "cores", cores->str);
    record_set(report, "sockets", sockets);
    record_set(report, "simulated", binding->simulated ? "yes" : "no");
    return true;
}
