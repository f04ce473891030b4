/* What this process may use of the machine that it runs on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Bytes that can be allocated now: free memory, within the limits of cgroup and address space. */
double machine_memory(void);

/* For how many CPUs our cgroups give us time, such as 1.5; infinite if they set no limit. Linux
 * pauses workers that use more, though the CPU set shows no sign of it. */
double machine_cpu_quota(void);

/* The physical cores and hardware threads in our CPU set, as far as that quota keeps them busy. */
struct machine_cpus {
    uint32_t cores, threads;
    bool has_slow_cores; /* beside faster ones */
};

/* Loads the topology. */
struct machine_cpus machine_cpus(void);

/* The kind of CPU: "AMD EPYC 7763 64-Core Processor". */
char *machine_cpu(void);

/* The whole machine: "2 packages, 8 NUMA nodes, 128 cores, 256 hardware threads, L1 32 KiB, ...".
 */
char *machine_topology(void);

/* How a launch's `placement` ends if the workers of one host were on fast and slow cores. */
#define PLACEMENT_MIXED_CORES " (mixed cores)"
