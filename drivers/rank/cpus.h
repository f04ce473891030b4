/* Sets of CPUs, numbered as the operating system does, and the topology that they lie in. */
#pragma once

#include <glib.h>
#include <hwloc.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct hwloc_bitmap_s CpuSet;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CpuSet, hwloc_bitmap_free)

typedef struct hwloc_topology Topology;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Topology, hwloc_topology_destroy)

/* To and from "0-3,8". Text that is missing or no such list gives the empty set. */
char *cpus_to_text(hwloc_const_bitmap_t cpus);
hwloc_bitmap_t cpus_from_text(const char *text);

/* A set as the C library takes it, of any size. Freed with g_free. */
struct cpu_mask {
    size_t size;
    cpu_set_t set[];
};

struct cpu_mask *cpus_to_mask(hwloc_const_bitmap_t cpus);

/* Confines the calling thread; safe between fork and exec. */
void cpus_confine(const struct cpu_mask *mask);

hwloc_topology_t cpus_load_topology(GError **error);

/* The objects of a type that hold these CPUs, each named by its first CPU: unlike hwloc's indexes,
 * that name is the same for processes that may see different parts of the machine. */
hwloc_bitmap_t cpus_owners(hwloc_topology_t topology, hwloc_const_bitmap_t cpus,
                           hwloc_obj_type_t type);

/* A CPU of `given` for each worker, as an array of unsigned, with neighbours near each other. No
 * core gets a second worker until all have one, and no CPU either. Fast cores go first. */
GArray *cpus_choose(hwloc_topology_t topology, hwloc_const_bitmap_t given, uint64_t workers,
                    bool spread);

#define CPUS_MIXED "mixed"

/* A name for the kind of core that these CPUs have; CPUS_MIXED for several, NULL if unknown. */
char *cpus_kind(hwloc_topology_t topology, hwloc_const_bitmap_t cpus);
