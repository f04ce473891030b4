/* Scaling models and laws of growth, on times made from known ones. */
#include "analysis/study/limits.h"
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

static struct study *usl_study(double serial, double coherence, double noise, GRand *random) {
    double seconds[COUNTS];
    for (size_t i = 0; i < COUNTS; i++) {
        const double p = cores[i];
        seconds[i] =
            3 * (1 + serial * (p - 1) + coherence * p * (p - 1)) / p * exp(noise * normal(random));
    }
    return study_along("cores", cores, seconds, COUNTS);
}

static struct limits limits_of(double serial, double coherence, double noise, GRand *random) {
    g_autoptr(Study) study = usl_study(serial, coherence, noise, random);
    const struct fit *fit = series_fit(only_series(study), "cores");
    return fit_is_sound(fit) ? fit_limits(fit) : (struct limits){.law = LAW_OTHER};
}

static void exact_limits_are_found(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct limits limits = limits_of(0.05, 0, 0, random);
    g_assert_cmpint(limits.law, ==, LAW_AMDAHL);
    g_assert_cmpfloat_with_epsilon(limits.serial_fraction.median, 0.05, 1e-6);

    limits = limits_of(0.04, 0.0006, 0, random);
    g_assert_cmpint(limits.law, ==, LAW_USL);
    g_assert_cmpfloat_with_epsilon(limits.contention, 0.04, 1e-7);
    g_assert_cmpfloat_with_epsilon(limits.coherence, 0.0006, 1e-9);

    limits = limits_of(0, 0, 0, random);
    g_assert_cmpint(limits.law, ==, LAW_PERFECT);
    g_assert_cmpfloat(limits.serial_fraction.median, <, 1e-9);
    g_assert_cmpint(limits_of(8.22, 0, 0, random).law, ==, LAW_OTHER);
}

static struct estimate peak_of(double serial, double coherence, GRand *random) {
    g_autoptr(Study) study = usl_study(serial, coherence, 0.02, random);
    struct scaling_limits limits;
    return series_limits(only_series(study), &limits) ? limits.best_at : NO_ESTIMATE;
}

static void noise_seldom_makes_a_peak(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int invented = 0, found = 0;
    for (int trial = 0; trial < 100; trial++) {
        invented += isfinite(peak_of(0.05, 0, random).high) != 0;
        const struct estimate peak = peak_of(0.04, 0.0006, random);
        found += limit_is_stated(peak) && peak.low < 40 && 40 < peak.high;
    }
    g_assert_cmpint(invented, <=, 5);
    g_assert_cmpint(found, >=, 98);
}

/* With 2% noise, from size 1,000 on. */
static struct growth noisy_growth(struct factor law, double step, size_t count, GRand *random) {
    double sizes[16], seconds[16];
    for (size_t i = 0; i < count; i++) {
        sizes[i] = round(1000 * pow(step, (double)i));
        seconds[i] = 1e-9 * factor_value(law, sizes[i]) * exp(0.02 * normal(random));
    }
    return growth_fit(sizes, seconds, count);
}

static bool names(struct growth growth, struct factor law) {
    return growth.has_law && factor_compare(growth.law, law) == 0;
}

static void laws_are_told_apart(void) {
    static const struct factor laws[] = {{1, 0}, {1, 1}, {2, 0}, {2, 1}, {3, 0}, {1.5, 0}};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int named = 0;
    for (int trial = 0; trial < 600; trial++) {
        const struct factor law = laws[trial % G_N_ELEMENTS(laws)];
        const struct growth growth = noisy_growth(law, 2, 10, random);
        named += growth.has_law;
        g_assert_true(!growth.has_law || names(growth, law));
    }
    g_assert_cmpint(named, >=, 570);
}

static void no_law_lies_outside_its_interval(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    int covered = 0;
    for (int trial = 0; trial < 1000; trial++) {
        const double power = 0.5 + trial / 400.0;
        const struct growth growth = noisy_growth((struct factor){power, 0}, 2, 5, random);
        covered += growth.exponent.low <= power && power <= growth.exponent.high;
        if (!growth.has_law)
            continue;
        /* From 1,000 to 16,000, a logarithm adds a slope of 0.12. */
        const double own = growth.law.power + 0.12 * growth.law.logs;
        g_assert_cmpfloat(own, >, growth.exponent.low - 0.012);
        g_assert_cmpfloat(own, <, growth.exponent.high + 0.012);
    }
    g_assert_cmpint(covered, >=, 930);
}

static void doubtful_laws_are_not_claimed(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    int wrong = 0;
    for (int trial = 0; trial < 1000; trial++) {
        const struct growth growth = noisy_growth((struct factor){1, 0}, 1.1, 5, random);
        wrong += growth.has_law && !names(growth, (struct factor){1, 0});
    }
    g_assert_cmpint(wrong, <=, 50);
}

/* Microseconds of two queues on a busy machine, which took the core away from longer launches. */
static void a_jump_hides_no_law(void) {
    static const double sizes[] = {32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384},
                        heap[] = {19, 45, 113, 274, 590, 1200, 13600, 25900, 47600, 155000},
                        list[] = {33, 101, 456, 7070, 37900, 125000};
    const struct growth growth = growth_fit(sizes, heap, G_N_ELEMENTS(heap));
    g_assert_true(names(growth, (struct factor){1, 1}));
    g_assert_cmpfloat(growth.jump.after, ==, 2048);
    g_assert_true(names(growth_fit(sizes, list, G_N_ELEMENTS(list)), (struct factor){2, 0}));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fits/karp-flatt", karp_flatt_inverts_amdahl);
    g_test_add_func("/fits/noise", noise_seldom_makes_a_peak);
    g_test_add_func("/fits/limits", exact_limits_are_found);
    g_test_add_func("/fits/laws", laws_are_told_apart);
    g_test_add_func("/fits/exponent", no_law_lies_outside_its_interval);
    g_test_add_func("/fits/jump", a_jump_hides_no_law);
    g_test_add_func("/fits/doubtful-laws", doubtful_laws_are_not_claimed);
    return g_test_run();
}
