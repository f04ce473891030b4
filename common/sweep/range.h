/* Ranges: 1..8, 0..100 +10, 256..4096 x2, 1..max x2. */
#pragma once

#include "common/options.h"

/* Whether an item is meant as a range. In a key of text, that takes a number before the dots. */
bool range_is_meant(const struct option_spec *spec, const char *item);

/* Adds the range's canonical values, and fails before there are more than `limit` in all. */
bool range_expand(const struct option_spec *spec, const char *item, uint64_t max, size_t limit,
                  GPtrArray *values, GError **error);
