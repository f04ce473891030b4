/* Whether samples move with time, and how much less certain that makes their centre. */
#pragma once

#include <stddef.h>

/* How many times larger the variance of their centre is than that of as many independent samples.
 * They are in the order in which they were taken. Independent ones get 1, but for a share `risk`.
 */
double drift_inflation(const double *samples, size_t count, double risk);
