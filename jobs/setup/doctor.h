/* What this machine offers and lacks, and what to do about that. */
#pragma once

#include "common/options.h"

/* The keys that say what to try. */
const struct option_spec *doctor_keys(void);

/* Runs the checks with those keys' values, and prints each outcome as it comes. False if one fails
 * that Shoal cannot do without. */
bool doctor_examine(const struct record *values);
