/* timings.csv: a row per repetition, as drivers print it and results folders keep it. */
#pragma once

#include "common/results/results.h"

/* What a folder's file has beyond a driver's output, so that it can be read without the folder. */
#define TIMINGS_METRIC "metric." /* before a metric's name, if that is taken */
#define TIMINGS_COORDINATE "at." /* before a coordinate's */
#define TIMINGS_OWN "shoal."     /* before the columns from TIMINGS_POINT on */

/* The columns that have a meaning of their own. */
enum timings_column {
    TIMINGS_OTHER,
    /* The fixed columns, with which every file starts. */
    TIMINGS_EXPERIMENT,
    TIMINGS_WORKLOAD,
    TIMINGS_VARIANT,
    TIMINGS_LABEL,
    TIMINGS_SIZE,
    TIMINGS_STEPS,
    TIMINGS_NODES,
    TIMINGS_CORES,
    TIMINGS_RANKS,
    TIMINGS_THREADS,
    TIMINGS_ROUND,
    TIMINGS_REP,
    TIMINGS_SECONDS,
    TIMINGS_WORK,
    TIMINGS_CHECKSUM,
    TIMINGS_STATUS,
    /* Among the further keys, and the first of the notes that follow those. */
    TIMINGS_SCALING,
    TIMINGS_PARALLEL,
    TIMINGS_PLACEMENT,
    /* The last columns of a folder's file. */
    TIMINGS_POINT,
    TIMINGS_LAUNCH,
    TIMINGS_RUN,
    TIMINGS_PASS,
    TIMINGS_ELAPSED,
    TIMINGS_OTHER_WORK,
    TIMINGS_DECLARES,
    TIMINGS_COLUMNS
};

const char *timings_column_name(enum timings_column column);
enum timings_column timings_column_of(const char *name);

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
