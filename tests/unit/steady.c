/* The rule of `stop_after = steady`, on simulated steps. `--verbose` prints the figures. */
#include "common/statistics/steady.h"
#include "common/statistics/sampling.h"
#include "tests/support/studies.h"

#include <math.h>

static const double PRECISION = 0.02;

/* Steps of about 1 s. */
struct series {
    const char *name;
    double noise, memory; /* the deviation of a first-order autoregression, and its correlation */
    bool has_heavy_tail;
    size_t period; /* every so many steps, one takes `extra` longer */
    double extra;
    double wave;    /* the height of a sine, 50 steps long */
    double slope;   /* for each step */
    double warming; /* the steps in which an excess of 30% falls to 1/e */
    double jump;    /* from step 40 on */
    double longest; /* the most that the median trial may need */
};

static void simulate(const struct series *series, GRand *random, double *steps, size_t count) {
    double state = normal(random);
    for (size_t i = 0; i < count; i++) {
        state = series->memory * state + sqrt(1 - pow(series->memory, 2)) * normal(random);
        const double noise = series->has_heavy_tail ? state / normal(random) : state;
        const double at = (double)i;
        steps[i] = fmax(0, 1 + series->noise * noise + series->slope * at +
                               series->wave * sin(at * 2 * G_PI / 50) +
                               (series->warming ? 0.3 * exp(-at / series->warming) : 0) +
                               (i >= 40 ? series->jump : 0) +
                               (series->period && i % series->period == 0 ? series->extra : 0));
    }
}

enum { TRIALS = 100, STEPS = 3000 };

/* The median of a long run. */
static double truth_of(const struct series *series, GRand *random) {
    enum { LONG_RUN = 50000 };
    g_autofree double *steps = g_new(double, LONG_RUN);
    simulate(series, random, steps, LONG_RUN);
    return sampling_median(steps, LONG_RUN);
}

static void a_level_is_found_early_and_rightly(void) {
    static const struct series cases[] = {
        {"no noise", .longest = STEADY_FEWEST},
        {"1% noise", 0.01, .longest = 220},
        {"5% noise", 0.05, .longest = 800},
        {"2% noise, correlation 0.5", 0.02, 0.5, .longest = 450},
        {"2% noise, correlation 0.9", 0.02, 0.9, .longest = 1400},
        {"1% noise, correlation 0.99", 0.01, 0.99, .longest = 1900},
        {"heavy tails", 0.02, .has_heavy_tail = true, .longest = 400},
        {"every 3rd step takes twice as long", 0.01, .period = 3, .extra = 1, .longest = 260},
        {"every 10th takes 3 times as long", 0.01, .period = 10, .extra = 2, .longest = 220},
        {"every 100th takes 50 times as long", 0.01, .period = 100, .extra = 49, .longest = 220},
        {"a wave of 10%", 0.01, .wave = 0.1, .longest = 1000},
        {"a short warm-up", 0.01, .warming = 20, .longest = 1400},
        {"a jump of 10% at step 40", 0.01, .jump = 0.1, .longest = 550},
    };
    for (const struct series *series = cases; series < cases + G_N_ELEMENTS(cases); series++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        const double truth = truth_of(series, random);
        double steps[STEPS], lengths[TRIALS];
        int stopped = 0, right = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            simulate(series, random, steps, STEPS);
            const size_t length = steady_length(steps, STEPS, PRECISION, &(size_t){0});
            lengths[trial] = (double)(length ? length : STEPS);
            stopped += length > 0;
            right += fabs(sampling_median(steps, length) / truth - 1) <= PRECISION;
        }
        const double typical = sampling_median(lengths, TRIALS);
        g_test_message("%s: %d of %d stop, typically after %.0f steps; %d are within the precision",
                       series->name, stopped, TRIALS, typical, right);
        g_assert_cmpfloat(typical, <=, series->longest);
        g_assert_cmpfloat(right, >=, 0.95 * stopped);
    }
}

static int count_stops(const struct series *series) {
    enum { WATCHED = 1000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double steps[WATCHED];
    int stopped = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        simulate(series, random, steps, WATCHED);
        stopped += steady_length(steps, WATCHED, PRECISION, &(size_t){0}) > 0;
    }
    g_test_message("%s: %d of %d stop", series->name, stopped, TRIALS);
    return stopped;
}

static void a_trend_is_never_steady(void) {
    static const struct series cases[] = {
        {"0.1% more each step, 5% noise", 0.05, .slope = 1e-3},
        {"0.05% less each step, 2% noise", 0.02, .slope = -5e-4},
        {"0.02% more each step, 1% noise", 0.01, .slope = 2e-4},
        {"0.001% more each step, no noise", .slope = 1e-5},
        {"0.1% more each step, correlation 0.9", 0.02, 0.9, .slope = 1e-3},
        {"0.1% more each step, and a period", 0.01, .period = 10, .extra = 2, .slope = 1e-3},
        {"a slow warm-up", 0.02, .warming = 300},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpint(count_stops(&cases[i]), ==, 0);
    g_assert_cmpint(
        count_stops(&(struct series){"the precision in 200 steps", 0.01, .slope = PRECISION / 200}),
        <=, TRIALS / 50);
}

static void two_equal_humps_have_no_steady_median(void) {
    g_assert_cmpint(
        count_stops(&(struct series){"every other step is slow", 0.01, .period = 2, .extra = 1}),
        ==, 0);
}

static void the_answer_does_not_depend_on_how_the_steps_arrive(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double steps[STEPS];
    simulate(&(struct series){.noise = 0.05}, random, steps, STEPS);
    size_t tried = 0, count = 0;
    while (count < STEPS && !steady_length(steps, count, PRECISION, &tried))
        count++;
    g_assert_cmpuint(count, >, STEADY_FEWEST);
    g_assert_cmpuint(count, ==, steady_length(steps, STEPS, PRECISION, &(size_t){0}));
}

static void short_steps_are_watched_for_a_tenth_of_a_second(void) {
    double steps[STEPS] = {0};
    g_assert_cmpuint(steady_length(steps, STEPS, PRECISION, &(size_t){0}), ==, 0);
    for (size_t i = 0; i < STEPS; i++)
        steps[i] = 1e-4;
    const size_t length = steady_length(steps, STEPS, PRECISION, &(size_t){0});
    g_assert_true(length >= 1000 && length <= 1200);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/steady/level", a_level_is_found_early_and_rightly);
    g_test_add_func("/steady/trend", a_trend_is_never_steady);
    g_test_add_func("/steady/humps", two_equal_humps_have_no_steady_median);
    g_test_add_func("/steady/arrival", the_answer_does_not_depend_on_how_the_steps_arrive);
    g_test_add_func("/steady/short", short_steps_are_watched_for_a_tenth_of_a_second);
    return g_test_run();
}
