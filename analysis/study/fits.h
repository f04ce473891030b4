/* The laws of series, which charts, tables, findings and forecasts have in common. */
#pragma once

#include "analysis/study/entry.h"
#include "common/statistics/forecast.h"

/* A metric's forecast from a series, along one key or two. */
struct fit {
    const struct entry *first, *last;
    const struct metric *metric;
    const char *along[LAW_KEYS]; /* the second may be NULL */
    struct forecast *forecast;
};

/* Made once, and kept by the section. */
const struct fit *series_fit_metric(const GPtrArray *series, const struct metric *metric,
                                    const char *first, const char *second);

/* Of the series' own metric, along one key. */
const struct fit *series_fit(const GPtrArray *series, const char *name);

static inline bool fit_is_sound(const struct fit *fit) {
    return fit->forecast->verdict == FORECAST_SOUND;
}

/* The series along a key, which may be NULL, that have two numbers or more of it.
 * Under strong scaling, those along the processors each solve one problem. */
GPtrArray *view_series_along(const struct view *view, const char *name);

/* The swept key or coordinate that is the problem's size, or NULL. */
const char *view_size_key(const struct view *view);

/* A table in which a section keeps its fits. */
GHashTable *fits_create(void);
