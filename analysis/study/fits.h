/* The law of a series, which charts, tables, findings and forecasts have in common. */
#pragma once

#include "analysis/study/entry.h"
#include "common/number.h"
#include "common/statistics/forecast.h"
#include "common/statistics/growth.h"

/* A metric's forecast from a series, along one key or two. */
struct fit {
    const struct entry *first, *last;
    const struct metric *metric;
    const char *along[LAW_KEYS]; /* the second may be NULL */
    struct law_fit *laws;
};

/* Made once, and kept by the section. */
const struct fit *series_fit_metric(const GPtrArray *series, const struct metric *metric,
                                    const char *first, const char *second);

/* Of the series' own metric, along one key. */
const struct fit *series_fit(const GPtrArray *series, const char *name);

static inline bool fit_is_sound(const struct fit *fit) {
    return fit->laws->verdict == FIT_SOUND;
}

/* Along one key or two; `second` may be NULL. */
struct forecast *series_forecast(const GPtrArray *series, const struct metric *metric,
                                 const char *first, const char *second);

/* The series along a key, which may be NULL, that have two numbers or more of it.
 * Under strong scaling, those along the processors each solve one problem. */
GPtrArray *view_series_along(const struct view *view, const char *name);

/* A table in which a section keeps its fits. */
GHashTable *fits_create(void);

/* ---- A fit in words ---- */

/* "cores=256, size=1000000" */
char *fit_place_text(const struct fit *fit, const double keys[LAW_KEYS]);

/* The likeliest law, as arithmetic on the keys; NULL if there is none. */
char *fit_law_text(const struct fit *fit);

/* "the law changes between size=4 and size=8"; NULL if it does not. */
char *fit_knee_text(const struct fit *fit);

/* What a fit without the largest point made of that point; NULL if there was no check. */
char *fit_check_text(const struct fit *fit);

/* Why there is no forecast, for any verdict but the sound one. It names the nearest law and what
 * speaks against that. */
char *fit_objection(const struct fit *fit, enum law_verdict verdict);

/* A key's value, with every digit of a whole one. */
struct number_text key_value_text(double value);

/* ---- What a law of strong scaling says about the use of more cores ---- */

enum scaling_law { LAW_PERFECT, LAW_AMDAHL, LAW_USL, LAW_OTHER };

/* Core counts are infinite where the law never gets there. */
struct limits {
    enum scaling_law law; /* the likeliest */
    struct estimate serial_fraction;

    /* Of the USL: time(p) = time(1) (1 + contention (p - 1) + coherence p (p - 1)) / p. */
    double contention, coherence;

    double most_speedup;     /* by Amdahl's law, against the series' base */
    struct estimate best_at; /* more cores make it worse */
    struct estimate half_at; /* efficiency is down to a half; 0 if it is where the law begins */
};

/* Of a sound fit along the processors of a strong section. */
struct limits fit_limits(const struct fit *fit);

/* Whether the interval of such a count is narrow enough for the count to be stated. */
static inline bool limit_is_known(struct estimate cores) {
    return cores.low > 0 && cores.high < 4 * cores.low;
}

/* ---- How a metric grows with size ---- */

/* Sentences, tables and guides all take a series' law from here. */
struct growth series_growth(const GPtrArray *series, const char *key);

/* The exponent of its declared work, or NaN. */
double series_work_power(const GPtrArray *series, const char *key);

/* While fixed costs dominate, a time grows more slowly than its work. That cannot go on, so such a
 * series has no law. */
bool series_trails_work(const GPtrArray *series, const char *key, const struct growth *growth);

/* "about n log n", or "no clear law". */
char *growth_text(const struct growth *growth);

/* What its exponent leaves out, such as "a fixed 20.0 ms"; often "". */
char *growth_exceptions(const struct growth *growth, const struct view *view, const char *key);
