/* A law says how a cost depends on one key or two: a sum of a few terms with positive weights.
 * The search weighs each such sum by its evidence in a series of points. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { LAW_KEYS = 2, LAW_TERMS = 4 };

/* key^power log2(key)^logs. Both 0 is the constant. */
struct factor {
    double power;
    int logs;
};

/* A factor for each key. */
struct term {
    struct factor factors[LAW_KEYS];
};

struct law {
    size_t count;
    struct term terms[LAW_TERMS];
    double weights[LAW_TERMS];
};

double factor_value(struct factor factor, double key);
double term_value(const struct term *term, const double keys[LAW_KEYS]);
double law_value(const struct law *law, const double keys[LAW_KEYS]);

/* Negative, zero or positive, as `a` grows more slowly than `b`, as fast, or faster. */
int factor_compare(struct factor a, struct factor b);

/* Of a law in one key: the weight of the term that is `factor`, or 0. */
double law_weight(const struct law *law, struct factor factor);

/* "n² log n", "1/p" or "1". */
char *factor_text(struct factor factor, const char *name);

/* "9.5/cores + 0.5 + 0.02*log2(cores)", which `derive.` can read. */
char *law_text(const struct law *law, const char *const names[LAW_KEYS]);

/* The serial fraction for which Amdahl's law gives this speed-up over a run on `base_cores`, or NaN
 * if none does. */
double karp_flatt(double speedup, double cores, double base_cores);

/* What a key is to the cost. */
enum key_kind {
    KIND_NONE,   /* there is no such key */
    KIND_STRONG, /* workers that share a fixed problem */
    KIND_WEAK,   /* workers, with a problem that grows in step */
    KIND_SIZE,   /* any other number */
};

/* One point of a series. */
struct datum {
    double keys[LAW_KEYS];
    double value;
    double error; /* the standard error of the value, as a share of it; 0 or NaN if not known */
};

struct law_search;

/* The values are costs, and like the keys they are positive. `noise` is the relative error that
 * is typical of them. */
struct law_search *law_search_create(const enum key_kind kinds[LAW_KEYS],
                                     const struct datum *points, size_t count, double noise);
void law_search_destroy(struct law_search *search);

/* The logarithm of the chance of these points under all laws together. */
double law_search_evidence(const struct law_search *search);

/* The likeliest law, and the points' relative scatter about it. */
struct law law_search_best(const struct law_search *search);
double law_search_scatter(const struct law_search *search);

/* Laws that the points allow, each as often as it is likely. */
void law_search_draw(const struct law_search *search, GRand *random, struct law *laws,
                     size_t count);
