/* The [slurm] section of a sweep. */
#pragma once

#include "common/keys.h"
#include "common/sweep/ini.h"

extern const struct option_spec slurm_keys[];

enum { SLURM_DEFAULT_TIME = 3600 }; /* seconds */

/* The checked values, with `time` in seconds and `mem_bytes` beside `mem`. What `options` holds is
 * there too, as in flags.h, and outranks the key of its name. */
struct record *slurm_settings(const struct ini_section *section, GError **error);

/* Fills in what is not set from SBATCH_ACCOUNT and its kin, which sbatch itself would let outrank
 * the script. */
void slurm_settings_add_environment(struct record *settings);

/* Where a key is set, or else where the section starts. */
const char *slurm_settings_place(const struct ini_section *section, const char *key);
