/* timings.csv: a row per repetition, as drivers print it and results folders keep it. */
#pragma once

#include "common/results/results.h"

/* What a folder's file has beyond a driver's output, so that it can be read without the folder. */
#define TIMINGS_METRIC "metric." /* before a metric's name, if that is taken */
#define TIMINGS_COORDINATE "at." /* before a coordinate's */
#define TIMINGS_OWN "shoal."     /* before these: */
#define TIMINGS_POINT TIMINGS_OWN "point"
#define TIMINGS_LAUNCH TIMINGS_OWN "launch"
#define TIMINGS_RUN TIMINGS_OWN "run"
#define TIMINGS_PASS TIMINGS_OWN "pass"
#define TIMINGS_DECLARES TIMINGS_OWN "declares"

/* The header and all rows of these points, as a driver prints them. Their problem, method and
 * resource keys and their launches' notes and metrics follow the fixed columns. */
GString *timings_to_csv(const GPtrArray *points);

/* The columns that tell these points apart, as borrowed names: the fixed ones from `variant` to
 * `threads`, then the other keys. */
GPtrArray *timings_key_columns(const GPtrArray *points);

/* Replaces timings.csv in the results' folder. */
bool timings_save(const struct results *results, GError **error);

/* Whether this is one of the columns that every such file starts with. */
bool timings_is_fixed_column(const char *name);
