/* The search among sums of terms: the evidence for each, and laws drawn by that evidence. */
#pragma once

#include "common/forecast/terms.h"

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
