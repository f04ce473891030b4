/* Models of strong scaling: Karp-Flatt, Amdahl and Gunther's Universal Scalability Law. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The serial fraction for which Amdahl's law gives this speed-up over a run on `base_cores`. */
double karp_flatt(double speedup, double cores, double base_cores);

enum { SCALING_FEWEST_COUNTS = 5 };

/* time(p) = seconds (1 + serial (p - 1) + coherence p (p - 1)) / p. Amdahl's has no coherence. */
struct scaling_model {
    double seconds, serial, coherence;
    double misfit; /* the root mean square of the relative residuals */
};

struct scaling_fit {
    struct scaling_model amdahl, usl;
    bool retrograde; /* the coherence is significant, so that time has a minimum */
    bool poor;       /* the model in force does not describe the times */
};

/* Least squares on relative errors, with no negative terms. False with too few core counts, all
 * of which must differ. */
bool scaling_fit(const double *cores, const double *seconds, size_t count, struct scaling_fit *fit);

/* The Universal Scalability Law if the times call for it, else Amdahl's. */
const struct scaling_model *scaling_best(const struct scaling_fit *fit);

double scaling_seconds(const struct scaling_model *model, double cores);

/* The core count with the least time. It may be infinite. */
double scaling_peak(const struct scaling_model *model);

/* The core count at which efficiency is down to a half, against a base whose time times its cores
 * is `base_cost`. It may be infinite, and is NaN if one core is already less efficient. */
double scaling_half_efficiency(const struct scaling_model *model, double base_cost);
