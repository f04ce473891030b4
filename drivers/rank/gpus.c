/* The GPUs of a launch. */
#include "drivers/rank/gpus.h"

#include "common/error.h"
#include "common/model/launch.h"

#include <inttypes.h>

/* A rank's readings. The first four list the GPUs that it sees. */
#define ENTRIES "gpu_entries"
#define IDENTITIES "gpu_identities"
#define MODELS "gpu_models"
#define NEAR_CPUS "gpu_near_cpus"
#define POOL "gpu_pool"

/* ---- Which are this rank's ---- */

/* Those that a rank of this node sees. Where the pool is too small ranks share, and the check
 * tells of it. */
static GPtrArray *seen_by(const struct gpu_choice *choice, uint32_t local_rank) {
    const GArray *pool = choice->pool->gpus;
    const uint64_t count = MIN(choice->on_node, pool->len);
    GPtrArray *seen = g_ptr_array_new();
    for (uint64_t i = 0; i < count; i++)
        if (choice->sees_all || i == local_rank / choice->ranks_per_gpu % count)
            g_ptr_array_add(seen, &g_array_index(pool, struct gpu, i));
    return seen;
}

static void add_item(GString *list, const char *item) {
    if (item)
        g_string_append_printf(list, "%s%s", list->len > 0 ? "," : "", item);
}

#define LIST_OF(choice, local_rank, member)                                                        \
    list_of(choice, local_rank, offsetof(struct gpu, member))

/* One text of each of them, parted by commas and interned. */
static const char *list_of(const struct gpu_choice *choice, uint32_t local_rank, size_t member) {
    g_autoptr(GPtrArray) seen = seen_by(choice, local_rank);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < seen->len; i++)
        add_item(list, G_STRUCT_MEMBER(const char *, seen->pdata[i], member));
    return g_intern_string(list->str);
}

struct gpu_choice *gpus_choose(const struct keys *keys, const struct origin *origin,
                               bool has_ranks) {
    if (!keys->gpus)
        return NULL;
    const uint64_t each = MAX(keys->ranks_per_gpu, 1);
    const struct gpu_choice choice = {.pool = gpu_pool_create(),
                                      .on_node = has_ranks ? (origin->local_size + each - 1) / each
                                                           : keys->gpus,
                                      .ranks_per_gpu = each,
                                      .sees_all = !has_ranks || keys->gpu_bind == GPU_BIND_NONE,
                                      .origin = *origin};
    gpu_pool_show(choice.pool, LIST_OF(&choice, origin->local_rank, entry));
    return g_memdup2(&choice, sizeof choice);
}

void gpus_destroy(struct gpu_choice *choice) {
    if (choice)
        gpu_pool_destroy(choice->pool);
    g_free(choice);
}

void gpus_report(const struct gpu_choice *choice, const struct keys *keys,
                 struct record *readings) {
    const uint32_t own = choice->origin.local_rank;
    record_set(readings, ENTRIES, LIST_OF(choice, own, entry));
    record_set(readings, IDENTITIES, LIST_OF(choice, own, identity));
    record_set(readings, MODELS, LIST_OF(choice, own, model));
    if (keys->gpu_bind == GPU_BIND_CLOSEST)
        record_set(readings, NEAR_CPUS, LIST_OF(choice, own, near_cpus));
    g_autofree char *pool =
        choice->on_node == 0
            ? g_strdup_printf("%s does not say which ranks share a node", choice->origin.launcher)
        : choice->pool->source
            ? g_strdup_printf("it inherited %s", choice->pool->source)
            : g_strdup_printf("the machine shows it %u", choice->pool->gpus->len);
    record_set(readings, POOL, pool);
}

/* ---- The cores near them ---- */

/* The ranks of this node whose GPUs lie with the same CPUs. */
struct neighbours {
    const char *near_cpus;
    uint64_t lacking; /* workers that have no core yet */
    hwloc_bitmap_t reach, taken;
};

static void neighbours_clear(struct neighbours *group) {
    hwloc_bitmap_free(group->reach);
    hwloc_bitmap_free(group->taken);
}

static struct neighbours *neighbours_of(GArray *groups, const char *near_cpus) {
    guint i = 0;
    while (i < groups->len && g_array_index(groups, struct neighbours, i).near_cpus != near_cpus)
        i++;
    if (i == groups->len) {
        const struct neighbours group = {near_cpus, 0, cpus_from_text(near_cpus),
                                         hwloc_bitmap_alloc()};
        g_array_append_val(groups, group);
    }
    return &g_array_index(groups, struct neighbours, i);
}

/* Moves as many free cores within its reach to the group as it lacks. */
static void take_cores(hwloc_topology_t topology, const struct keys *keys, hwloc_bitmap_t free,
                       struct neighbours *group) {
    const hwloc_obj_type_t unit = keys->smt ? HWLOC_OBJ_PU : HWLOC_OBJ_CORE;
    g_autoptr(CpuSet) offered = hwloc_bitmap_alloc();
    hwloc_bitmap_and(offered, free, group->reach);
    g_autoptr(CpuSet) cores = cpus_owners(topology, offered, unit);
    g_autoptr(GArray) chosen =
        cpus_choose(topology, offered, MIN(group->lacking, (uint64_t)hwloc_bitmap_weight(cores)),
                    keys->bind == BIND_SPREAD);
    for (guint i = 0; i < chosen->len; i++) {
        hwloc_obj_t cpu =
            hwloc_get_pu_obj_by_os_index(topology, g_array_index(chosen, unsigned, i));
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, unit, cpu);
        hwloc_bitmap_or(group->taken, group->taken, cpu->cpuset);
        hwloc_bitmap_andnot(free, free, (core ? core : cpu)->cpuset);
    }
    group->lacking -= chosen->len;
}

/* To the next larger part of the machine, such as from a NUMA node to its package. */
static void widen(hwloc_topology_t topology, hwloc_bitmap_t reach) {
    hwloc_obj_t part = hwloc_get_obj_covering_cpuset(topology, reach);
    while (part && hwloc_bitmap_isequal(part->cpuset, reach))
        part = part->parent;
    hwloc_bitmap_copy(reach, (part ? part : hwloc_get_root_obj(topology))->cpuset);
}

/* All groups take the cores nearest to them before any looks further. Each rank works this out for
 * the whole node, and gets the same answer if all were given the same CPUs. If its own would not
 * hold all the node's workers, then the launcher has bound it or cores must be shared; and if its
 * pool lacks the others' GPUs, it cannot tell what they take. Then it keeps what it has. */
void gpus_draw_near(const struct gpu_choice *choice, const struct keys *keys,
                    struct binding *binding) {
    const char *own = LIST_OF(choice, choice->origin.local_rank, near_cpus);
    if (keys->gpu_bind == GPU_BIND_NONE || keys->bind == BIND_NONE || !*own ||
        choice->pool->gpus->len < choice->on_node)
        return;
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(struct neighbours));
    g_array_set_clear_func(groups, (GDestroyNotify)neighbours_clear);
    for (uint32_t rank = 0; rank < choice->origin.local_size; rank++)
        neighbours_of(groups, LIST_OF(choice, rank, near_cpus))->lacking += keys->threads;

    hwloc_topology_t topology = binding_topology(binding);
    g_autoptr(CpuSet) free = hwloc_bitmap_dup(binding_given(binding));
    uint64_t lacking = 0;
    for (int level = 0; level <= hwloc_topology_get_depth(topology); level++) {
        lacking = 0;
        for (guint i = 0; i < groups->len; i++) {
            struct neighbours *group = &g_array_index(groups, struct neighbours, i);
            take_cores(topology, keys, free, group);
            widen(topology, group->reach);
            lacking += group->lacking;
        }
    }
    if (lacking == 0)
        hwloc_bitmap_copy(binding_given(binding), neighbours_of(groups, own)->taken);
}

/* ---- Whether they are as planned ---- */

/* Adds the host's GPUs to `count`. A rank that sees several counts as a part of a rank for each. */
static bool check_host(const GPtrArray *host, uint64_t ranks_per_gpu, uint64_t *count,
                       GError **error) {
    g_autoptr(Record) users = record_create();
    for (guint i = 0; i < host->len; i++) {
        const struct rank_report *report = rank_report_at(host, i);
        const char *list = record_get(report->readings, IDENTITIES);
        const char *pool = record_get(report->readings, POOL);
        if (!list || !*list)
            return failure(error, "rank %" PRIu64 " on %s has no GPU: %s", report->rank,
                           report->host, pool ? pool : "it was started without the key gpus");
        g_auto(GStrv) gpus = g_strsplit(list, ",", -1);
        for (char **gpu = gpus; *gpu; gpu++) {
            record_set_count(users, *gpu, record_count(users, *gpu) + 1);
            if (record_count(users, *gpu) > ranks_per_gpu * g_strv_length(gpus))
                return failure(error,
                               "rank %" PRIu64 " would share GPU %s on %s with more ranks than "
                               "ranks_per_gpu=%" PRIu64 " allows: there are %u ranks, and %s. Use "
                               "fewer ranks on a node, or raise ranks_per_gpu",
                               report->rank, *gpu, report->host, ranks_per_gpu, host->len, pool);
        }
    }
    *count += record_size(users);
    return true;
}

static bool is_far(const struct rank_report *report) {
    g_autoptr(CpuSet) near = cpus_from_text(record_get(report->readings, NEAR_CPUS));
    g_autofree char *list = g_strdelimit(g_strdup(report->cpus), " ", ',');
    g_autoptr(CpuSet) cpus = cpus_from_text(list);
    return !hwloc_bitmap_iszero(near) && !hwloc_bitmap_isincluded(cpus, near);
}

#define PLACEMENT "gpu_placement"
#define FAULT "gpus.fault"
#define COUNT "gpus.count"
#define RANKS "gpus.ranks"
#define FAR "gpus.far"

void gpus_sum_up(const GPtrArray *node, const struct keys *keys, struct sums *sums) {
    g_autoptr(GError) fault = NULL;
    uint64_t count = 0;
    if (!keys->gpus || !check_host(node, MAX(keys->ranks_per_gpu, 1), &count, &fault)) {
        sums_note(sums, FAULT, fault ? fault->message : NULL);
        return;
    }
    sums_add(sums, COUNT, (double)count);
    sums_add(sums, RANKS, node->len);
    sums_note(sums, POOL, rank_reports_find(node, POOL));
    placement_add_layout(node, ENTRIES, PLACEMENT, sums);
    for (guint i = 0; i < node->len; i++) {
        const char *list = record_get(rank_report_at(node, i)->readings, MODELS);
        g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
        for (char **name = names; *name; name++)
            sums_list(sums, MODELS, *name);
        sums_raise(sums, FAR, is_far(rank_report_at(node, i)));
    }
}

static bool check_count(const struct sums *sums, const struct keys *keys, GError **error) {
    const double ranks = sums_number(sums, RANKS), count = sums_number(sums, COUNT);
    if (ranks != (double)keys->ranks || count == (double)keys->gpus)
        return true;
    if (ranks == 1)
        return failure(error, "gpus=%" PRIu64 " was asked for, but the one rank has %.0f: %s",
                       keys->gpus, count, sums_text(sums, POOL));
    return failure(error,
                   "gpus=%" PRIu64 " was asked for, but the %.0f ranks are on %.0f; each GPU needs "
                   "ranks_per_gpu=%" PRIu64 " of them, on one node",
                   keys->gpus, ranks, count, MAX(keys->ranks_per_gpu, 1));
}

bool gpus_conclude(const struct sums *sums, const struct keys *keys, struct record *columns,
                   GError **error) {
    if (!keys->gpus)
        return true;
    if (sums_text(sums, FAULT))
        return failure(error, "%s", sums_text(sums, FAULT));
    if (!check_count(sums, keys, error))
        return false;
    g_autoptr(GString) placement = sums_describe_layouts(sums, PLACEMENT),
                       models = g_string_new(NULL);
    g_string_append(placement, sums_number(sums, FAR) > 0 ? " (far cores)" : "");
    record_set(columns, PLACEMENT, placement->str);
    g_autoptr(GPtrArray) names = sums_items(sums, MODELS);
    for (guint i = 0; i < names->len; i++)
        add_item(models, names->pdata[i]);
    if (models->len > 0)
        record_set(columns, GPU_MODEL_NOTE, models->str);
    return true;
}
