/* timings.csv: a row per repetition, as drivers print it and results folders keep it. */
#pragma once

#include "common/model/point.h"

/* The header and all rows of these points. Their problem, method and resource keys and their
 * launches' notes and metrics follow the fixed columns. */
GString *timings_to_csv(const GPtrArray *points);

/* The columns that tell these points apart, as borrowed names: the fixed ones from `variant` to
 * `threads`, then the other keys. */
GPtrArray *timings_key_columns(const GPtrArray *points);

/* Replaces timings.csv in a folder. */
bool timings_write(const GPtrArray *points, const char *folder, GError **error);

/* Whether this is one of the columns that every such file starts with. */
bool timings_is_fixed_column(const char *name);
