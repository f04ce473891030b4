/* The keys that belong to Shoal rather than to one workload. */
#pragma once

#include "common/options.h"

/* What every driver takes: label, cores, ranks, threads, nodes, ranks_per_node, bind, smt,
 * oversubscribe, scaling, repeat, warmup, counters, ceiling and output. */
extern const struct option_spec launch_keys[];

/* What a sweep tells a driver about the launch at hand: experiment, round and inspect. */
extern const struct option_spec round_keys[];

/* What only a sweep acts on: workload, zip, exclude, rounds, timeout and the like. */
extern const struct option_spec sweep_keys[];

/* The [slurm] section. */
extern const struct option_spec slurm_keys[];
