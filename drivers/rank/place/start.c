/* Binds one rank of a user's program, and starts it. */
#include "drivers/rank/place/start.h"

#include "common/error.h"
#include "common/files.h"
#include "drivers/rank/binding.h"
#include "drivers/rank/ceiling.h"
#include "drivers/rank/counters.h"
#include "drivers/rank/neighbours.h"
#include "drivers/rank/origin.h"
#include "drivers/rank/perfctr.h"
#include "drivers/rank/place/child.h"
#include "drivers/rank/place/reports.h"
#include "drivers/rank/placement.h"

#include <inttypes.h>

struct rank {
    const struct record *values;
    const char *folder;
    struct origin origin;
    struct binding *binding;
    struct record *report;
};

static bool check_origin(const struct origin *origin, uint64_t ranks, GError **error) {
    if (!origin->launcher && ranks > 1)
        return failure(error,
                       "ranks=%" PRIu64 ", but no launcher that Shoal knows (srun, Open MPI's or "
                       "MPICH's) started this process",
                       ranks);
    if (origin->size != ranks)
        return failure(error, "ranks=%" PRIu64 ", but %s started %u", ranks, origin->launcher,
                       origin->size);
    return origin->local_rank < origin->local_size ||
           failure(error, "%s does not say which ranks share a node", origin->launcher);
}

static bool publish(const struct rank *rank, GError **error) {
    return reports_write(rank->folder, rank->origin.local_rank, rank->report, error);
}

/* Only its neighbours can tell a rank whether the CPUs that it was given are its own. */
static bool choose_cpus(const struct rank *rank, GError **error) {
    g_autoptr(GPtrArray) peers = NULL;
    if (rank->origin.local_size == 1 || record_is(rank->values, "bind", "none")) {
        peers = g_ptr_array_new();
        g_ptr_array_add(peers, rank->report);
    } else if (publish(rank, error)) {
        peers = reports_await(rank->folder, rank->origin.local_size, "given", error);
    }
    if (peers)
        binding_choose(rank->binding, peers, rank->report);
    return peers != NULL;
}

static void tell_openmp(const struct rank *rank) {
    g_setenv("OMP_NUM_THREADS", record_get(rank->values, "threads"), true);
    g_setenv("OMP_DYNAMIC", "false", true);
    const GArray *choice = binding_choice(rank->binding);
    if (!choice || binding_is_simulated(rank->binding))
        return;
    g_autoptr(GString) places = g_string_new(NULL);
    for (guint i = 0; i < choice->len; i++)
        g_string_append_printf(places, "%s{%u}", i > 0 ? "," : "",
                               g_array_index(choice, unsigned, i));
    g_setenv("OMP_PLACES", places->str, true);
    g_setenv("OMP_PROC_BIND", "close", true);
    g_unsetenv("GOMP_CPU_AFFINITY"); /* these two would overrule the places */
    g_unsetenv("KMP_AFFINITY");
}

static bool check_thread_limit(const struct record *values, GError **error) {
    const char *limit = g_getenv("OMP_THREAD_LIMIT");
    const uint64_t most = limit ? g_ascii_strtoull(limit, NULL, 10) : 0;
    return most == 0 || most >= record_count(values, "threads") ||
           failure(error, "OMP_THREAD_LIMIT=%s leaves fewer threads than the %s asked for", limit,
                   record_get(values, "threads"));
}

/* The reports of this node's ranks. A program that cannot pass is better not started. */
static GPtrArray *take_place(const struct rank *rank, GError **error) {
    if (!choose_cpus(rank, error))
        return NULL;
    binding_bind_process(rank->binding);
    if (!binding_report(rank->binding, rank->report, error) || !publish(rank, error))
        return NULL;
    g_autoptr(GPtrArray) peers =
        reports_await(rank->folder, rank->origin.local_size, "cpus", error);
    g_autoptr(Record) rules = record_create();
    g_autoptr(Record) columns = record_create();
    record_set(rules, "oversubscribe", record_get(rank->values, "oversubscribe"));
    return peers && placement_verify(peers, rules, columns, error) ? g_steal_pointer(&peers) : NULL;
}

static bool run_watched(const struct rank *rank, char **command, int *status, GError **error) {
    struct load *load = neighbours_watch(rank->binding);
    const bool ran = child_run(command, rank->report, status, error);
    neighbours_report(load, rank->binding, record_count(rank->values, "threads"), rank->report);
    return ran;
}

static bool await_counting(const struct rank *rank, GError **error) {
    g_autoptr(GPtrArray) first = reports_await(rank->folder, 1, "counting", error);
    return first != NULL;
}

/* One likwid-perfctr serves the whole node, as two would fight over a socket's counters. */
static bool run_counted(const struct rank *rank, const GPtrArray *peers, char **command,
                        int *status, GError **error) {
    g_autoptr(CpuSet) cpus = placement_cpus(peers);
    g_autoptr(GError) trouble = NULL;
    struct perfctr *perfctr = counters_check_request(rank->values, &trouble)
                                  ? perfctr_start(record_get(rank->values, "counters"), cpus,
                                                  PERFCTR_THROUGHOUT, &trouble)
                                  : NULL;
    record_set(rank->report, "counting", "yes");
    const bool ran = publish(rank, error) && run_watched(rank, command, status, error);
    if (!perfctr || !perfctr_finish(perfctr, rank->report, &trouble))
        record_set(rank->report, "counters_note", trouble->message);
    return ran;
}

static bool run(const struct rank *rank, const GPtrArray *peers, char **command, int *status,
                GError **error) {
    const struct record *values = rank->values;
    const bool is_first = rank->origin.local_rank == 0, counts = record_get(values, "counters");
    if (!command) {
        const double share = (double)peers->len / rank->origin.size;
        if (is_first)
            ceiling_measure_node(peers, record_count(values, "threads"),
                                 record_real(values, "working_set") * share, rank->report);
        return true;
    }
    tell_openmp(rank);
    if (counts && is_first)
        return run_counted(rank, peers, command, status, error);
    return (!counts || await_counting(rank, error)) && run_watched(rank, command, status, error);
}

bool start_program(const struct record *values, char **command, int *status, GError **error) {
    struct rank rank = {
        .values = values,
        .folder = record_get(values, "record"),
        .origin = origin_from_environment(),
    };
    if (!check_origin(&rank.origin, record_count(values, "ranks"), error) ||
        !check_thread_limit(values, error) || !files_make_folder(rank.folder, error))
        return false;
    if (reports_exist(rank.folder, rank.origin.local_rank))
        return failure(error, "%s holds this rank's record already: each launch needs a new folder",
                       rank.folder);
    g_autoptr(Binding) binding = binding_create(values, NULL, error);
    if (!binding)
        return false;
    g_autoptr(Record) report = binding_introduce(binding, rank.origin.rank);
    rank.binding = binding;
    rank.report = report;
    g_autoptr(GPtrArray) peers = take_place(&rank, error);
    return peers && run(&rank, peers, command, status, error) && publish(&rank, error);
}
