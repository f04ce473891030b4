/* Scaling models and laws of growth, on times made from known ones. */
#include "analysis/statistics/growth.h"
#include "analysis/statistics/scaling.h"
#include "tests/support/studies.h"

#include <math.h>

static const double cores[] = {1, 2, 4, 8, 16, 32, 64, 96};
enum { COUNTS = G_N_ELEMENTS(cores) };

static struct scaling_fit fit_of(double serial, double coherence, double noise, GRand *random) {
    double seconds[COUNTS];
    for (size_t i = 0; i < COUNTS; i++) {
        double p = cores[i];
        seconds[i] = 3 * (1 + serial * (p - 1) + coherence * p * (p - 1)) / p *
                     (random ? exp(noise * normal(random)) : 1);
    }
    struct scaling_fit fit;
    g_assert_true(scaling_fit(cores, seconds, COUNTS, &fit));
    return fit;
}

static void karp_flatt_inverts_amdahl(void) {
    g_assert_cmpfloat_with_epsilon(karp_flatt(1 / (0.1 + 0.9 / 8), 8, 1), 0.1, 1e-12);
    g_assert_cmpfloat_with_epsilon(karp_flatt((0.1 + 0.9 / 4) / (0.1 + 0.9 / 32), 32, 4), 0.1,
                                   1e-12);
    g_assert_cmpfloat(karp_flatt(9, 8, 1), <, 0);
}

static void exact_models_are_recovered(void) {
    struct scaling_fit fit = fit_of(0.05, 0, 0, NULL);
    g_assert_false(fit.retrograde || fit.poor);
    g_assert_cmpfloat_with_epsilon(fit.amdahl.seconds, 3, 1e-9);
    g_assert_cmpfloat_with_epsilon(fit.amdahl.serial, 0.05, 1e-9);
    g_assert_cmpfloat_with_epsilon(scaling_half_efficiency(&fit.amdahl, fit.amdahl.seconds), 21,
                                   1e-6);

    fit = fit_of(0.04, 0.0006, 0, NULL);
    g_assert_true(fit.retrograde && !fit.poor);
    g_assert_cmpfloat_with_epsilon(fit.usl.serial, 0.04, 1e-9);
    g_assert_cmpfloat_with_epsilon(fit.usl.coherence, 0.0006, 1e-9);
    g_assert_cmpfloat_with_epsilon(scaling_peak(&fit.usl), 40, 1e-6);
    double half = scaling_half_efficiency(&fit.usl, fit.usl.seconds);
    g_assert_cmpfloat_with_epsilon(3 / scaling_seconds(&fit.usl, half) / half, 0.5, 1e-9);

    fit = fit_of(0, 0, 0, NULL);
    g_assert_false(fit.retrograde || fit.poor);
    g_assert_cmpfloat(fit.amdahl.serial, <, 1e-9);
}

static void noise_seldom_makes_a_peak(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int invented = 0;
    for (int trial = 0; trial < 400; trial++) {
        invented += fit_of(0.05, 0, 0.02, random).retrograde;
        struct scaling_fit fit = fit_of(0.04, 0.0006, 0.02, random);
        g_assert_true(fit.retrograde);
        g_assert_cmpfloat_with_epsilon(scaling_peak(&fit.usl), 40, 5);
    }
    g_assert_cmpint(invented, <=, 20);
}

static void bad_series_get_no_model(void) {
    struct scaling_fit fit;
    g_assert_false(scaling_fit(cores, (double[]){8, 4, 2, 1}, 4, &fit));
    g_assert_true(scaling_fit(cores, (double[]){64, 16, 4, 1, 0.25}, 5, &fit));
    g_assert_true(fit.poor);
    g_assert_true(scaling_fit(cores, (double[]){1, 5, 0.3, 4, 0.2}, 5, &fit));
    g_assert_true(fit.poor);
}

static struct growth growth_of(double power, double logarithms, double step, size_t count,
                               GRand *random) {
    double sizes[16], seconds[16];
    for (size_t i = 0; i < count; i++) {
        sizes[i] = 1000 * pow(step, (double)i);
        seconds[i] = 1e-9 * pow(sizes[i], power) * pow(log(sizes[i]), logarithms) *
                     exp(0.02 * normal(random));
    }
    return growth_fit(sizes, seconds, count);
}

static void laws_are_told_apart(void) {
    static const struct {
        const char *name;
        double power, logarithms;
    } laws[] = {{"n", 1, 0}, {"n log n", 1, 1}, {"n²", 2, 0}, {"n³", 3, 0}};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int trial = 0; trial < 400; trial++) {
        size_t i = trial % G_N_ELEMENTS(laws);
        struct growth growth = growth_of(laws[i].power, laws[i].logarithms, 2, 10, random);
        g_assert_cmpint(growth.verdict, ==, GROWTH_CLEAR);
        g_assert_cmpstr(growth.law, ==, laws[i].name);
    }
}

static void exponents_are_covered(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    int covered = 0;
    for (int trial = 0; trial < 4000; trial++) {
        struct estimate exponent = growth_of(1.7, 0, 2, 5, random).exponent;
        covered += exponent.low <= 1.7 && 1.7 <= exponent.high;
    }
    g_assert_cmpfloat_with_epsilon(covered / 4000.0, 0.95, 0.012);
}

static void doubtful_laws_are_not_claimed(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_assert_cmpint(growth_of(2, 0, 2, 3, random).verdict, ==, GROWTH_TOO_FEW);
    g_assert_cmpint(growth_of(1.5, 0, 2, 8, random).verdict, ==, GROWTH_POOR);
    g_assert_cmpint(growth_of(0, 0, 2, 8, random).verdict, ==, GROWTH_POOR);
    int ambiguous = 0, wrong = 0;
    for (int trial = 0; trial < 400; trial++) {
        struct growth growth = growth_of(1, 0, 1.1, 5, random);
        ambiguous += growth.verdict == GROWTH_AMBIGUOUS;
        wrong += growth.verdict == GROWTH_CLEAR && !g_str_equal(growth.law, "n");
    }
    g_assert_cmpint(ambiguous, >, 200);
    g_assert_cmpint(wrong, <=, 20);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fits/karp-flatt", karp_flatt_inverts_amdahl);
    g_test_add_func("/fits/exact", exact_models_are_recovered);
    g_test_add_func("/fits/noise", noise_seldom_makes_a_peak);
    g_test_add_func("/fits/bad-series", bad_series_get_no_model);
    g_test_add_func("/fits/laws", laws_are_told_apart);
    g_test_add_func("/fits/exponent", exponents_are_covered);
    g_test_add_func("/fits/doubtful-laws", doubtful_laws_are_not_claimed);
    return g_test_run();
}
