/* The search among sums of terms: the evidence for each, and laws drawn by that evidence. */
#pragma once

#include "common/forecast/terms.h"

/* One point of a series. */
struct measurement {
    double keys[LAW_KEYS];
    double value;
    double error; /* the standard error of the value, as a share of it; 0 or NaN if not known */
};

struct search;

/* The values are costs, and like the keys they are positive. `noise` is the relative error that
 * is typical of them. */
struct search *search_create(const enum key_kind kinds[LAW_KEYS], const struct measurement *points,
                             size_t count, double noise);
void search_destroy(struct search *search);

/* The logarithm of the chance of these points under all laws together. */
double search_evidence(const struct search *search);

/* The likeliest law, and the points' relative scatter about it. */
struct law search_best(const struct search *search);
double search_scatter(const struct search *search);

/* Laws that the points allow, each as often as it is likely. */
void search_draw(const struct search *search, GRand *random, struct law *laws, size_t count);
