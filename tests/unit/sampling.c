/* The median's interval, and its coverage with the stopping rule in force. */
#include "common/statistics/sampling.h"
#include "tests/support/studies.h"

#include <math.h>

/* The ranks are those of the published tables for the sign test. */
static void intervals_have_the_exact_ranks(void) {
    static const struct {
        size_t count, rank;
    } cases[] = {{6, 1},  {8, 1},  {9, 2},   {11, 2},   {12, 3},
                 {17, 5}, {20, 6}, {30, 10}, {100, 40}, {1000, 469}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        size_t count = cases[c].count;
        g_autofree double *samples = g_new(double, count);
        for (size_t i = 0; i < count; i++)
            samples[i] = (double)(count - i);
        struct estimate estimate = sampling_estimate(samples, count);
        g_assert_cmpfloat(estimate.median, ==, (count + 1) / 2.0);
        g_assert_cmpfloat(estimate.low, ==, cases[c].rank);
        g_assert_cmpfloat(estimate.high, ==, count + 1 - cases[c].rank);
    }
}

static void five_samples_have_no_interval(void) {
    struct estimate estimate = sampling_estimate((double[]){5, 1, 900, 2, 3}, 5);
    g_assert_cmpfloat(estimate.median, ==, 3);
    g_assert_true(isnan(estimate.low) && isnan(estimate.high));
    g_assert_false(sampling_is_precise(estimate, 1));
    g_assert_true(isnan(sampling_estimate(NULL, 0).median));
}

static void the_rule_stops_for_rounds_precision_or_budget(void) {
    double steady[] = {1, 1, 1, 1, 1, 1.01}, noisy[] = {1, 1, 1, 1, 1, 1.03};
    const struct stopping_rule fixed = {3, 0.02, .budget = 10}, automatic = {0, 0.02, .budget = 10};
    g_assert_false(sampling_is_enough(&fixed, steady, 2, 99));
    g_assert_true(sampling_is_enough(&fixed, noisy, 3, 0));
    g_assert_false(sampling_is_enough(&automatic, steady, 5, 99));
    g_assert_true(sampling_is_enough(&automatic, steady, 6, 0));
    g_assert_false(sampling_is_enough(&automatic, noisy, 6, 9.9));
    g_assert_true(sampling_is_enough(&automatic, noisy, 6, 10));
}

/* Each has its median at 0. */
static double skewed(GRand *random) {
    return 1.5 * (-log(1 - g_rand_double(random)) - G_LN2);
}

static double flat(GRand *random) {
    return g_rand_double_range(random, -1.7, 1.7);
}

static double two_humps(GRand *random) {
    return (g_rand_boolean(random) ? 1 : -1) * fabs(1 + 0.4 * normal(random));
}

/* With the defaults: a precision of 2%, and a budget that lasts for 100 launches. */
static double coverage(double (*noise)(GRand *), double spread, int trials) {
    const struct stopping_rule rule = {0, 0.02, .budget = 100};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int covered = 0;
    for (int trial = 0; trial < trials; trial++) {
        double samples[100];
        size_t count = 0;
        do
            samples[count++] = 1 + spread * noise(random);
        while (!sampling_is_enough(&rule, samples, count, (double)count));
        struct estimate estimate = sampling_estimate(samples, count);
        covered += estimate.low <= 1 && 1 <= estimate.high;
    }
    return (double)covered / trials;
}

/* The spreads are those at which stopping early does the most harm. A rule that stops at the first
 * narrow interval covers 91% to 93% here, and 81% with two humps. `-m slow` runs more trials. */
static void intervals_cover_under_the_rule(void) {
    static const struct {
        const char *name;
        double (*noise)(GRand *);
        double claim;
    } shapes[] = {{"normal", normal, 0.95},
                  {"skewed", skewed, 0.95},
                  {"flat", flat, 0.95},
                  {"two humps", two_humps, 0.91}};
    static const double spreads[] = {0.025, 0.01, 0.02, 0.04, 0.06};
    int trials = g_test_slow() ? 20000 : 2000;
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        for (size_t s = 0; s < (g_test_slow() ? G_N_ELEMENTS(spreads) : 1); s++) {
            double claim = shapes[i].claim, found = coverage(shapes[i].noise, spreads[s], trials);
            g_test_message("%s, spread %g: %.1f%%", shapes[i].name, spreads[s], 100 * found);
            g_assert_cmpfloat(found, >, claim - 3 * sqrt(claim * (1 - claim) / trials));
        }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sampling/ranks", intervals_have_the_exact_ranks);
    g_test_add_func("/sampling/five", five_samples_have_no_interval);
    g_test_add_func("/sampling/rule", the_rule_stops_for_rounds_precision_or_budget);
    g_test_add_func("/sampling/coverage", intervals_cover_under_the_rule);
    return g_test_run();
}
