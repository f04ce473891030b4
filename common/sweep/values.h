/* The lists and ranges that a key's text stands for. */
#pragma once

#include "common/options.h"
#include "common/sweep/ini.h"

enum { POINT_LIMIT = 100000 };

/* The canonical values of an entry, as strings: one, unless the key is sweepable. None if the text
 * is empty and came from the command line, which is how a file's key is taken back. `max` is what
 * the word max stands for, or 0 where it means nothing. Errors name the entry's place. */
GPtrArray *values_expand(const struct option_spec *spec, const struct ini_entry *entry,
                         uint64_t max, GError **error);
