/* Scaling models and laws of growth, on times made from known ones. */
#include "analysis/study/fits.h"
#include "common/statistics/law.h"
#include "tests/support/studies.h"

#include <math.h>

static const double cores[] = {1, 2, 4, 8, 16, 32, 64, 96};
enum { COUNTS = G_N_ELEMENTS(cores) };

static void karp_flatt_inverts_amdahl(void) {
    g_assert_cmpfloat_with_epsilon(karp_flatt(1 / (0.1 + 0.9 / 8), 8, 1), 0.1, 1e-12);
    g_assert_cmpfloat_with_epsilon(karp_flatt((0.1 + 0.9 / 4) / (0.1 + 0.9 / 32), 32, 4), 0.1,
                                   1e-12);
    g_assert_cmpfloat(karp_flatt(9, 8, 1), <, 0);
    g_assert_true(isnan(karp_flatt(1 / 1.9, 8, 2)));
}

static struct study *study_along(const char *key, const double *keys, const double *seconds,
                                 size_t count) {
    g_autoptr(GString) csv = g_string_new(key);
    g_string_append(csv, ",seconds\n");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(csv, "%.0f,%.9e\n", keys[i], seconds[i]);
    return study_of(csv->str);
}

static GPtrArray *only_series(const struct study *study) {
    return ((const struct section *)study->sections->pdata[0])->objective->measured;
}

static struct limits limits_of(double serial, double coherence, double noise, GRand *random) {
    double seconds[COUNTS];
    for (size_t i = 0; i < COUNTS; i++) {
        const double p = cores[i];
        seconds[i] =
            3 * (1 + serial * (p - 1) + coherence * p * (p - 1)) / p * exp(noise * normal(random));
    }
    g_autoptr(Study) study = study_along("cores", cores, seconds, COUNTS);
    const struct fit *fit = series_fit(only_series(study), "cores");
    return fit_is_sound(fit) ? fit_limits(fit) : (struct limits){.law = LAW_OTHER};
}

static void exact_limits_are_found(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct limits limits = limits_of(0.05, 0, 0, random);
    g_assert_cmpint(limits.law, ==, LAW_AMDAHL);
    g_assert_cmpfloat_with_epsilon(limits.serial_fraction.median, 0.05, 1e-6);
    g_assert_cmpfloat_with_epsilon(limits.most_speedup, 20, 1e-4);
    g_assert_cmpfloat_with_epsilon(limits.half_at.median, 21, 0.1);
    g_assert_false(limit_is_known(limits.best_at));

    limits = limits_of(0.04, 0.0006, 0, random);
    g_assert_cmpint(limits.law, ==, LAW_USL);
    g_assert_cmpfloat_with_epsilon(limits.best_at.median, 40, 0.2);
    g_assert_cmpfloat_with_epsilon(limits.contention, 0.04, 1e-7);
    g_assert_cmpfloat_with_epsilon(limits.coherence, 0.0006, 1e-9);

    limits = limits_of(0, 0, 0, random);
    g_assert_cmpint(limits.law, ==, LAW_PERFECT);
    g_assert_cmpfloat(limits.serial_fraction.median, <, 1e-9);
    g_assert_cmpint(limits_of(8.22, 0, 0, random).law, ==, LAW_OTHER);
}

static void noise_seldom_makes_a_peak(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int invented = 0, found = 0;
    for (int trial = 0; trial < 100; trial++) {
        invented += limit_is_known(limits_of(0.05, 0, 0.02, random).best_at);
        const struct estimate peak = limits_of(0.04, 0.0006, 0.02, random).best_at;
        found += limit_is_known(peak) && fabs(peak.median - 40) < 5;
    }
    g_assert_cmpint(invented, <=, 5);
    g_assert_cmpint(found, >=, 98);
}

static struct growth growth_of(struct factor law, double step, size_t count, GRand *random) {
    double sizes[16], seconds[16];
    for (size_t i = 0; i < count; i++) {
        sizes[i] = round(1000 * pow(step, (double)i));
        seconds[i] = 1e-9 * factor_value(law, sizes[i]) * exp(0.02 * normal(random));
    }
    g_autoptr(Study) study = study_along("size", sizes, seconds, count);
    return fit_growth(series_fit(only_series(study), "size"), only_series(study));
}

static void laws_are_told_apart(void) {
    static const struct factor laws[] = {{1, 0}, {1, 1}, {2, 0}, {3, 0}, {1.5, 0}};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int clear = 0;
    for (int trial = 0; trial < 100; trial++) {
        const struct factor law = laws[trial % G_N_ELEMENTS(laws)];
        const struct growth growth = growth_of(law, 2, 10, random);
        clear += growth.is_clear;
        g_assert_true(!growth.is_clear || factor_compare(growth.leading, law) == 0);
    }
    g_assert_cmpint(clear, >=, 90);
}

static void exponents_are_covered(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    int covered = 0;
    for (int trial = 0; trial < 500; trial++) {
        const struct estimate exponent = growth_of((struct factor){1.7, 0}, 2, 5, random).exponent;
        covered += exponent.low <= 1.7 && 1.7 <= exponent.high;
    }
    g_assert_cmpfloat_with_epsilon(covered / 500.0, 0.95, 0.03);
}

static void doubtful_laws_are_not_claimed(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    int ambiguous = 0, wrong = 0;
    for (int trial = 0; trial < 100; trial++) {
        const struct growth growth = growth_of((struct factor){1, 0}, 1.1, 5, random);
        ambiguous += !growth.is_clear;
        wrong += growth.is_clear && factor_compare(growth.leading, (struct factor){1, 0}) != 0;
    }
    g_assert_cmpint(ambiguous, >, 50);
    g_assert_cmpint(wrong, <=, 5);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fits/karp-flatt", karp_flatt_inverts_amdahl);
    g_test_add_func("/fits/noise", noise_seldom_makes_a_peak);
    g_test_add_func("/fits/limits", exact_limits_are_found);
    g_test_add_func("/fits/laws", laws_are_told_apart);
    g_test_add_func("/fits/exponent", exponents_are_covered);
    g_test_add_func("/fits/doubtful-laws", doubtful_laws_are_not_claimed);
    return g_test_run();
}
