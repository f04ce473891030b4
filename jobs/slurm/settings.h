/* The [slurm] section of a sweep. */
#pragma once

#include "common/options.h"
#include "common/sweep/ini.h"

enum build_place { BUILD_HERE, BUILD_IN_JOB };

/* What is not set is 0 or NULL. Texts are interned. */
struct slurm_settings {
    const struct ini_section *section;
    bool has_gpus; /* the points of its jobs do, by the key `gpus` */

    /* The keys, whose help says what each means. A flag in `options` outranks the key of its name.
     */
    const char *partition, *account, *qos, *constraint, *mem, *time, *launcher, *options;
    uint64_t max_nodes, cores_per_node, gpus_per_node, max_jobs;
    bool exclusive;
    enum build_place build;

    double seconds; /* `time`, rounded up to minutes */

    /* The other flags in `options` that bear on a plan. One without a value is "". */
    const char *clusters, *reservation, *dependency, *nodelist, *exclude, *gres, *core_spec, *hint;
    const char *mem_per_cpu, *mem_per_gpu, *exclusive_flag, *oversubscribe_flag;
    uint64_t mincpus, ntasks, ntasks_per_node, cpus_per_task, threads_per_core;
    const char *gpus_flag, *gpu_type;
    bool options_ask_for_gpus;        /* by the node */
    const char *options_without_gpus; /* for the jobs that measure nothing */
};

extern const struct option_spec slurm_keys[];

/* The row of a field: SLURM_KEY(time). */
#define SLURM_KEY(member) slurm_key_at(offsetof(struct slurm_settings, member))
const struct option_spec *slurm_key_at(size_t offset);

bool slurm_settings_read(const struct ini_section *section, bool has_gpus,
                         struct slurm_settings *settings, GError **error);

/* Fills in what is not set from variables such as SBATCH_ACCOUNT, which sbatch itself would let
 * outrank the script. */
void slurm_settings_add_environment(struct slurm_settings *settings);

/* Where a key is set, or else where the section starts. */
const char *slurm_settings_place(const struct slurm_settings *settings,
                                 const struct option_spec *key);

/* The bytes in an amount of memory that slurm_settings_read has taken; 0 for NULL. */
double slurm_memory_bytes(const char *amount);
