/* Chooses CPUs for workers from hwloc's picture of the machine. */
#include "drivers/rank/cpus.h"

#include "common/error.h"

#include <errno.h>
#include <sys/stat.h>

char *cpus_to_text(hwloc_const_bitmap_t cpus) {
    const size_t size = (size_t)hwloc_bitmap_list_snprintf(NULL, 0, cpus) + 1;
    char *text = g_malloc0(size);
    hwloc_bitmap_list_snprintf(text, size, cpus);
    return text;
}

/* hwloc would take "0-" for endless, and allocate for a number of any size. */
static bool is_cpu_list(const char *text) {
    enum { MOST_DIGITS = 5 };
    for (;; text++) {
        const size_t digits = strspn(text, "0123456789");
        text += digits;
        if (digits == 0 || digits > MOST_DIGITS)
            return false;
        if (*text != ',' && *text != '-')
            return *text == '\0';
    }
}

hwloc_bitmap_t cpus_from_text(const char *text) {
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (text && is_cpu_list(text) && hwloc_bitmap_list_sscanf(cpus, text) != 0)
        hwloc_bitmap_zero(cpus);
    return cpus;
}

struct cpu_mask *cpus_to_mask(hwloc_const_bitmap_t cpus) {
    const size_t size = (size_t)(hwloc_bitmap_last(cpus) / CPU_SETSIZE + 1) * sizeof(cpu_set_t);
    struct cpu_mask *mask = g_malloc0(sizeof *mask + size);
    mask->size = size;
    for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;)
        CPU_SET_S((size_t)cpu, size, mask->set);
    return mask;
}

void cpus_confine(const struct cpu_mask *mask) {
    sched_setaffinity(0, mask->size, mask->set);
}

static bool is_only_thread(void) {
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
}

/* hwloc's plugins find GPUs and PCI devices, and take longer to load than all the rest. Only a
 * variable keeps them out, which other threads might be reading. */
static bool init_topology(hwloc_topology_t *topology) {
    const bool hides = is_only_thread() && !g_getenv("HWLOC_PLUGINS_PATH");
    if (hides)
        g_setenv("HWLOC_PLUGINS_PATH", "", true);
    const bool fine = hwloc_topology_init(topology) == 0;
    if (hides)
        g_unsetenv("HWLOC_PLUGINS_PATH");
    return fine;
}

hwloc_topology_t cpus_load_topology(GError **error) {
    hwloc_topology_t topology = NULL;
    if (init_topology(&topology)) {
        /* That one would visit every CPU, for details that Linux's own picture does without. */
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
        if (hwloc_topology_load(topology) == 0)
            return topology;
    }
    failure(error, "hwloc cannot read this machine's topology: %s", g_strerror(errno));
    g_clear_pointer(&topology, hwloc_topology_destroy);
    return NULL;
}

static hwloc_obj_t next_cpu(hwloc_topology_t topology, hwloc_const_bitmap_t cpus,
                            hwloc_obj_t previous) {
    return hwloc_get_next_obj_inside_cpuset_by_type(topology, cpus, HWLOC_OBJ_PU, previous);
}

/* Some virtual machines name no cores or packages; each CPU then stands for itself. */
static hwloc_obj_t owner_of(hwloc_topology_t topology, hwloc_obj_t cpu, hwloc_obj_type_t type) {
    hwloc_obj_t owner = hwloc_get_ancestor_obj_by_type(topology, type, cpu);
    return owner ? owner : cpu;
}

hwloc_bitmap_t cpus_owners(hwloc_topology_t topology, hwloc_const_bitmap_t cpus,
                           hwloc_obj_type_t type) {
    hwloc_bitmap_t owners = hwloc_bitmap_alloc();
    for (hwloc_obj_t cpu = NULL; (cpu = next_cpu(topology, cpus, cpu));) {
        hwloc_obj_t owner = owner_of(topology, cpu, type);
        hwloc_bitmap_set(owners, (unsigned)hwloc_bitmap_first(owner->complete_cpuset));
    }
    return owners;
}

/* Moves one CPU of each core from `left` to `layer`. */
static void take_layer(hwloc_topology_t topology, hwloc_bitmap_t left, hwloc_bitmap_t layer) {
    hwloc_obj_t last_core = NULL;
    for (hwloc_obj_t cpu = NULL; (cpu = next_cpu(topology, left, cpu));) {
        hwloc_obj_t core = owner_of(topology, cpu, HWLOC_OBJ_CORE);
        if (core != last_core)
            hwloc_bitmap_set(layer, cpu->os_index);
        last_core = core;
    }
    hwloc_bitmap_andnot(left, left, layer);
}

/* Takes the CPUs of the fastest kind out of `layer`, or all if hwloc has not ranked them. It lists
 * the slowest kind first. */
static GPtrArray *take_fastest(hwloc_topology_t topology, hwloc_bitmap_t layer) {
    g_autoptr(CpuSet) fastest = hwloc_bitmap_dup(layer), members = hwloc_bitmap_alloc();
    int rank = -1;
    for (unsigned kind = 0;
         hwloc_cpukinds_get_info(topology, kind, members, &rank, NULL, NULL, 0) == 0; kind++)
        if (rank >= 0 && hwloc_bitmap_intersects(members, layer))
            hwloc_bitmap_and(fastest, members, layer);
    hwloc_bitmap_andnot(layer, layer, fastest);
    GPtrArray *cpus = g_ptr_array_new();
    for (hwloc_obj_t cpu = NULL; (cpu = next_cpu(topology, fastest, cpu));)
        g_ptr_array_add(cpus, cpu);
    return cpus;
}

GArray *cpus_choose(hwloc_topology_t topology, hwloc_const_bitmap_t given, uint64_t workers,
                    bool spread) {
    g_autofree uint64_t *load =
        g_new0(uint64_t, (size_t)hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU));
    g_autoptr(CpuSet) left = hwloc_bitmap_alloc(), layer = hwloc_bitmap_alloc();
    while (workers > 0 && next_cpu(topology, given, NULL)) {
        if (hwloc_bitmap_iszero(layer)) {
            if (!next_cpu(topology, left, NULL))
                hwloc_bitmap_copy(left, given);
            take_layer(topology, left, layer);
        }
        g_autoptr(GPtrArray) alike = take_fastest(topology, layer);
        const uint64_t taken = MIN(workers, alike->len);
        for (uint64_t i = 0; i < taken; i++) {
            const struct hwloc_obj *cpu = alike->pdata[spread ? i * alike->len / taken : i];
            load[cpu->logical_index]++;
        }
        workers -= taken;
    }

    GArray *chosen = g_array_new(false, false, sizeof(unsigned));
    for (hwloc_obj_t cpu = NULL; (cpu = next_cpu(topology, given, cpu));)
        for (uint64_t i = 0; i < load[cpu->logical_index]; i++)
            g_array_append_val(chosen, cpu->os_index);
    return chosen;
}

/* A kind's number depends on the CPUs that a process may see, so its features name it. */
char *cpus_kind(hwloc_topology_t topology, hwloc_const_bitmap_t cpus) {
    const int kind = hwloc_cpukinds_get_by_cpuset(topology, cpus, 0);
    if (kind < 0)
        return errno == EXDEV ? g_strdup(CPUS_MIXED) : NULL;
    unsigned count = 0;
    struct hwloc_info_s *features = NULL;
    hwloc_cpukinds_get_info(topology, (unsigned)kind, NULL, NULL, &count, &features, 0);
    GString *name = g_string_new(NULL);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(name, "%s ", features[i].value);
    if (count == 0)
        g_string_printf(name, "%d", kind);
    return g_string_free(name, false);
}
