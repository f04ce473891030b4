/* What this process may use of the machine that it runs on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Bytes that can be allocated now: free memory, within the limits of cgroup and address space. */
double machine_memory(void);

/* The physical cores in our CPU set, or with `smt` its hardware threads. Loads the topology. */
uint32_t machine_cores(bool smt);

/* The kind of CPU: "AMD EPYC 7763 64-Core Processor". */
char *machine_cpu(void);

/* The whole machine: "2 packages, 8 NUMA nodes, 128 cores, 256 hardware threads, L1 32 KiB, ...".
 */
char *machine_topology(void);
