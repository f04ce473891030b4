/* The [slurm] section of a sweep. */
#pragma once

#include "common/options.h"
#include "common/sweep/ini.h"

extern const struct option_spec slurm_keys[];

/* The checked values, with `time` in seconds and `mem_bytes` beside `mem`. */
struct record *slurm_settings(const struct ini_section *section, GError **error);

/* Where a key is set, or else where the section starts. */
const char *slurm_settings_place(const struct ini_section *section, const char *key);
