/* The law of a series, which charts, tables and findings have in common. */
#pragma once

#include "analysis/study/entry.h"
#include "common/number.h"
#include "common/statistics/forecast.h"
#include "common/statistics/growth.h"

/* The law of a series' own metric along one key. */
struct fit {
    const struct entry *first, *last;
    const struct metric *metric;
    const char *along;
    struct law_fit *laws;
};

/* Made once, and kept by the section. */
const struct fit *series_fit(const GPtrArray *series, const char *name);

static inline bool fit_is_sound(const struct fit *fit) {
    return fit->laws->verdict == FIT_SOUND;
}

/* A forecast along one key or two; `second` may be NULL. */
struct forecast *series_forecast(const GPtrArray *series, const struct metric *metric,
                                 const char *first, const char *second);

/* The series along a key, which may be NULL, that have two numbers or more of it.
 * Under strong scaling, those along the processors each solve one problem. */
GPtrArray *view_series_along(const struct view *view, const char *name);

/* A table in which a section keeps its fits. */
GHashTable *fits_create(void);

/* ---- A fit in words ---- */

/* The likeliest law, as arithmetic on the keys; NULL if there is none. */
char *fit_law_text(const struct fit *fit);

/* "the law changes between size=4 and size=8"; NULL if it does not. */
char *fit_knee_text(const struct fit *fit);

/* What speaks against the nearest law of a fit that has draws, but is not sound. */
char *fit_objection(const struct fit *fit);

/* A key's value, with every digit of a whole one. */
struct number_text key_value_text(double value);

/* ---- The well-known laws of strong scaling ---- */

enum scaling_law { LAW_PERFECT, LAW_AMDAHL, LAW_USL, LAW_OTHER };

struct limits {
    enum scaling_law law; /* the likeliest */
    struct estimate serial_fraction;

    /* Of the USL: time(p) = time(1) (1 + contention (p - 1) + coherence p (p - 1)) / p. */
    double contention, coherence;
};

/* Of a sound fit along the processors of a strong section. */
struct limits fit_limits(const struct fit *fit);

/* ---- How a metric grows with size ---- */

/* Sentences, tables and guides all take a series' law from here. */
struct growth series_growth(const GPtrArray *series, const char *key);

/* The exponent of its declared work, or NaN. */
double series_work_power(const GPtrArray *series, const char *key);

/* While fixed costs dominate, a time grows more slowly than its work. That cannot go on, so such a
 * series has no law. */
bool series_trails_work(const GPtrArray *series, const char *key, const struct growth *growth);

/* "n = size", or "n" if that is the key's name. */
const char *size_as_n(const char *key);

/* "about n log n", or "no clear law". */
char *growth_text(const struct growth *growth);

/* What its exponent leaves out, such as "a fixed 20.0 ms"; often "". */
char *growth_exceptions(const struct growth *growth, const struct view *view, const char *key);
