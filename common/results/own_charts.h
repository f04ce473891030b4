/* The [chart NAME] sections of a sweep: their keys, their checks, and the copy that a results
 * folder keeps of them. */
#pragma once

#include "common/expression/expression.h"
#include "common/results/results.h"
#include "common/statistics/law.h"
#include "common/sweep/ini.h"

enum { MOST_GUIDES = 4 };

/* The texts are interned, and NULL if they are not set. Lists are parted by commas. */
struct own_chart {
    const char *name;
    const char *y, *x, *lines, *where;
    const char *title, *xlabel, *ylabel;
    const char *log, *guides;
    bool stack;

    /* What those texts say. */
    struct expression *condition; /* NULL picks all points */
    bool log_x, log_y;
    struct factor laws[MOST_GUIDES];
    guint law_count;
};

extern const struct option_spec chart_keys[];

/* An array of struct own_chart, or NULL and the mistake. With `sources`, an array of struct results
 * that may be only planned, the names of keys and metrics are checked too. */
GPtrArray *own_charts_read(const struct ini *sweep, const GPtrArray *sources, GError **error);

/* Replaces those that the folder has of the sweep of this name. */
bool own_charts_save(const char *folder, const char *name, const struct ini *sweep, GError **error);

/* Those of all sweeps that were run into the sources. Where two have one name, the later counts. A
 * copy that cannot be read only gives a note. */
GPtrArray *own_charts_load(const GPtrArray *sources, GPtrArray *notes);
