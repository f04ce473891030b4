/* Points and their states, for people and as CSV. */
#pragma once

#include <stdio.h>

#include "jobs/status/status.h"

/* These add to a row, and leave it open for more columns. `keys` is from timings_key_columns. */
void listing_add_header(GString *out, const GPtrArray *keys);
void listing_add_point(GString *out, const GPtrArray *keys, const struct point *point);

/* The points in one state, with their causes and logs; those with the same ones go together. */
void listing_print(const GArray *entries, enum state state, FILE *out);
