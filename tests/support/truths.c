/* Known laws with random weights, and how well they are forecast from noisy points. */
#include "tests/support/truths.h"

#include "tests/support/studies.h"

#include <math.h>

/* Cores begin at 1 and sizes here. In one key they end at 64 times that. */
static const double FIRST_SIZE = 1000;

static const double NOISE = 0.02;

/* As likely in one decade as in another. */
static double between(double low, double high, double die) {
    return low * pow(high / low, die);
}

#define LAW(name, formula)                                                                         \
    static double name(const double keys[LAW_KEYS], const double dice[3]) {                        \
        G_GNUC_UNUSED const double p = keys[0], n = keys[keys[1] > 0], m = n / FIRST_SIZE;         \
        return between(0.01, 100, dice[2]) * (formula);                                            \
    }
#define A(low, high) between(low, high, dice[0])
#define B(low, high) between(low, high, dice[1])

LAW(n_log_n, log2(n) * n)
LAW(n2_log_n, log2(n) * n * n)
LAW(constant_and_n, A(0.5, 10) + m)
LAW(constant_and_n2, A(1, 300) + m * m)
LAW(constant_and_n3, A(1, 3000) + m * m * m)
LAW(amdahl, A(0.01, 0.2) + (1 - A(0.01, 0.2)) / p)
LAW(usl, (1 + A(0.01, 0.1) * (p - 1) + B(1e-4, 1e-3) * p * (p - 1)) / p)
LAW(halo_2d, 1 / p + A(0.05, 0.5) / sqrt(p))
LAW(halo_3d, 1 / p + A(0.1, 1) / cbrt(p * p))
LAW(reduction, 1 / p + A(0.002, 0.03) * log2(p))
LAW(weak_tree, 1 + A(0.02, 0.3) * log2(p))
LAW(weak_linear, 1 + A(0.005, 0.1) * p)
LAW(two_amdahl, (A(0.02, 0.2) + 1 / p) * m)
LAW(two_halo, m *m / p + A(0.3, 3) * m / sqrt(p))
LAW(two_sort, log2(n) * m / p + A(0.3, 3) * log2(p))
LAW(throughput, p / (1 + A(0.01, 0.2) * (p - 1)))
LAW(weak_throughput, p / (1 + A(0.02, 0.3) * log2(p)))
LAW(bandwidth, m / (A(1, 20) + m))

LAW(any_power, pow(n, A(1.1, 2.9)))
LAW(constant_and_power, B(1, 10) + pow(m, A(1.1, 2.9)))
LAW(slow_gain, pow(p, -A(0.55, 0.95)))
LAW(four_terms, 1 / p + A(0.05, 0.3) / sqrt(p) + 0.005 + B(0.001, 0.005) * log2(p))
LAW(saturation, 1 / (1 - exp(-p / A(8, 40))))

LAW(cache, (m > A(2, 15) ? B(1.5, 4) : 1) * m)
LAW(late_cache, (m > A(17, 60) ? B(1.5, 4) : 1) * m)
LAW(soft_cache, (1 + B(1, 3) * fmax(0, 1 - A(1.5, 8) / m)) * m)
LAW(memory_limit, 1 / fmin(p, A(3, 14)))
LAW(late_limit, 1 / fmin(p, A(18, 45)))

const struct truth truths[] = {
    {"n log n", TRUTH_SEARCHED, {KIND_SIZE}, n_log_n, 0.05, false},
    {"n^2 log n", TRUTH_SEARCHED, {KIND_SIZE}, n2_log_n, 0.05, false},
    {"constant + n", TRUTH_SEARCHED, {KIND_SIZE}, constant_and_n, 0.05, false},
    {"constant + n^2", TRUTH_SEARCHED, {KIND_SIZE}, constant_and_n2, 0.05, false},
    {"constant + n^3", TRUTH_SEARCHED, {KIND_SIZE}, constant_and_n3, 0.05, false},
    {"Amdahl", TRUTH_SEARCHED, {KIND_STRONG}, amdahl, 0.05, false},
    {"USL", TRUTH_SEARCHED, {KIND_STRONG}, usl, 0.15, false},
    {"halo in 2-D", TRUTH_SEARCHED, {KIND_STRONG}, halo_2d, 0.05, false},
    {"halo in 3-D", TRUTH_SEARCHED, {KIND_STRONG}, halo_3d, 0.05, false},
    {"1/p + log p", TRUTH_SEARCHED, {KIND_STRONG}, reduction, 0.05, false},
    {"weak 1 + log p", TRUTH_SEARCHED, {KIND_WEAK}, weak_tree, 0.05, false},
    {"weak 1 + p", TRUTH_SEARCHED, {KIND_WEAK}, weak_linear, 0.05, false},
    {"n/p + n", TRUTH_SEARCHED, {KIND_STRONG, KIND_SIZE}, two_amdahl, 0.05, false},
    {"n^2/p + n/sqrt p", TRUTH_SEARCHED, {KIND_STRONG, KIND_SIZE}, two_halo, 0.05, false},
    {"n log n/p + log p", TRUTH_SEARCHED, {KIND_STRONG, KIND_SIZE}, two_sort, 0.05, false},
    {"rate by Amdahl", TRUTH_SEARCHED, {KIND_STRONG}, throughput, 0.05, true},
    {"weak rate", TRUTH_SEARCHED, {KIND_WEAK}, weak_throughput, 0.05, true},
    {"bandwidth by size", TRUTH_SEARCHED, {KIND_SIZE}, bandwidth, 0.05, true},
    {"n^1.1 to n^2.9", TRUTH_OUTSIDE, {KIND_SIZE}, any_power, 0, false},
    {"constant + such a power", TRUTH_OUTSIDE, {KIND_SIZE}, constant_and_power, 0, false},
    {"p^-0.55 to p^-0.95", TRUTH_OUTSIDE, {KIND_STRONG}, slow_gain, 0, false},
    {"four terms", TRUTH_OUTSIDE, {KIND_STRONG}, four_terms, 0, false},
    {"exponential saturation", TRUTH_OUTSIDE, {KIND_STRONG}, saturation, 0, false},
    {"cache step", TRUTH_KNEE, {KIND_SIZE}, cache, 0, false},
    {"late cache step", TRUTH_KNEE, {KIND_SIZE}, late_cache, 0, false},
    {"gradual cache misses", TRUTH_KNEE, {KIND_SIZE}, soft_cache, 0, false},
    {"bandwidth limit", TRUTH_KNEE, {KIND_STRONG}, memory_limit, 0, false},
    {"late bandwidth limit", TRUTH_KNEE, {KIND_STRONG}, late_limit, 0, false},
    {0},
};

static double key_at(enum key_kind kind, size_t doublings) {
    return kind == KIND_NONE ? 0 : ldexp(kind == KIND_SIZE ? FIRST_SIZE : 1, (int)doublings);
}

static void measure(struct datum *point, double value, size_t launches, GRand *random) {
    g_autofree double *samples = g_new(double, launches);
    for (size_t i = 0; i < launches; i++)
        samples[i] = value * exp(NOISE * normal(random));
    const struct estimate estimate = sampling_estimate(samples, launches);
    point->value = estimate.median;
    point->error = law_fit_error(estimate);
}

struct trial truth_try(const struct truth *truth, size_t trials, size_t launches, guint32 seed) {
    const bool two = truth->kinds[1] != KIND_NONE;
    const size_t steps = two ? 5 : 7, count = two ? steps * steps : steps;
    const double target[] = {key_at(truth->kinds[0], steps + 1),
                             key_at(truth->kinds[1], steps + 1)};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree double *errors = g_new(double, trials);
    size_t made = 0, covered = 0;
    for (size_t trial = 0; trial < trials; trial++) {
        double dice[3];
        for (size_t d = 0; d < G_N_ELEMENTS(dice); d++)
            dice[d] = g_rand_double(random);
        struct datum points[25] = {0};
        for (size_t i = 0; i < count; i++) {
            points[i].keys[0] = key_at(truth->kinds[0], i % steps);
            points[i].keys[1] = key_at(truth->kinds[1], i / steps);
            measure(&points[i], truth->value(points[i].keys, dice), launches, random);
        }
        g_autoptr(Forecast) forecast = forecast_create(
            &(struct law_fit_data){{truth->kinds[0], truth->kinds[1]}, truth->rate, points, count});
        if (forecast_judge(forecast, target) != FORECAST_SOUND)
            continue;
        const struct estimate guess = forecast_at(forecast, target);
        const double value = truth->value(target, dice);
        covered += guess.low <= value && value <= guess.high;
        errors[made++] = fabs(guess.median / value - 1);
    }
    return (struct trial){.declined = 1 - (double)made / (double)trials,
                          .error = sampling_median(errors, made),
                          .coverage = (double)covered / (double)made};
}
