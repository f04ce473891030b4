/* Models of strong scaling: Karp-Flatt, Amdahl and Gunther's Universal Scalability Law. */
#pragma once

#include <stddef.h>

/* The serial fraction for which Amdahl's law gives this speed-up over a run on `base_cores`, or NaN
 * if none does. */
double karp_flatt(double speedup, double cores, double base_cores);

/* time(p) = time(1) (1 + serial (p - 1) + coherence p (p - 1)) / p. Amdahl's has no coherence. */
struct scaling_model {
    double serial, coherence;
    double misfit; /* the root mean square of the relative residuals */
};

struct scaling_fit {
    struct scaling_model amdahl, usl;
};

/* Least squares on relative errors, with no negative terms and no serial fraction above 1. It takes
 * four core counts, all of which differ; a law that cannot be fitted is all NaN. */
struct scaling_fit scaling_fit(const double *cores, const double *seconds, size_t count);
