/* The comparison of two studies: its false alarms, its power, and how it pairs points. */
#include "analysis/compare/compare.h"
#include "common/error.h"
#include "tests/support/studies.h"

#include <math.h>

enum { POINTS = 24 };

struct noise {
    int rounds;
    double spread; /* of a launch */
    double stray;  /* the share of launches that something slows by up to a half */
    double drift;  /* of a whole sweep */
    double least_power;
};

/* The first point takes `factor` times as long. */
static struct study *sweep(const struct noise *noise, double factor, GRand *random) {
    g_autoptr(GString) csv = g_string_new("size,seconds\n");
    double drift = noise->drift * normal(random);
    for (int point = 1; point <= POINTS; point++)
        for (int round = 0; round < noise->rounds; round++) {
            double stray = g_rand_double(random) < noise->stray ? g_rand_double(random) / 2 : 0;
            g_string_append_printf(csv, "%d,%.6e\n", point,
                                   (point == 1 ? factor : point) * (1 + stray) *
                                       exp(drift + noise->spread * normal(random)));
        }
    return study_of(csv->str);
}

static double failing_share(const struct noise *noise, double factor, double threshold) {
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    int trials = g_test_slow() ? 2000 : 100, failures = 0;
    for (int trial = 0; trial < trials; trial++) {
        g_autoptr(Study) old = sweep(noise, 1, random), new = sweep(noise, factor, random);
        g_autoptr(Changes) changes = changes_find(&(struct comparison){.old = {.study = old},
                                                                       .new = {.study = new},
                                                                       .threshold = threshold},
                                                  NULL);
        failures += factor > 1 ? g_array_index(changes->pairs, struct change, 0).regression
                               : changes->regressions > 0;
    }
    return (double)failures / trials;
}

/* `-m slow` runs more trials. */
static void equal_sweeps_pass_and_slow_ones_fail(void) {
    static const struct noise noises[] = {
        {6, 0.02, 0, 0.01, 0.95}, {12, 0.03, 0.05, 0.01, 0.9}, {30, 0.05, 0.1, 0.01, 0.9}};
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++) {
        struct noise steady = noises[i];
        steady.drift = 0;
        double alarms = failing_share(&noises[i], 1, 0.05), strict = failing_share(&steady, 1, 0);
        double caught = failing_share(&noises[i], 1.2, 0.05);
        g_test_message("%d rounds: false alarms %.1f%%, with no threshold %.1f%%, caught %.1f%%",
                       noises[i].rounds, 100 * alarms, 100 * strict, 100 * caught);
        g_assert_cmpfloat(alarms, <=, 0.05);
        g_assert_cmpfloat(strict, <=, 0.05);
        g_assert_cmpfloat(caught, >=, noises[i].least_power);
    }
}

static void verdicts_follow_the_interval(void) {
    static const struct {
        struct estimate ratio;
        enum verdict verdict;
        bool regression;
    } cases[] = {
        {{1.2, 1.1, 1.3}, VERDICT_SLOWER, true},
        {{1.06, 1.03, 1.09}, VERDICT_SLOWER, false},
        {{0.8, 0.7, 0.9}, VERDICT_FASTER, false},
        {{1.01, 1.005, 1.04}, VERDICT_SAME, false},
        {{1.2, 0.9, 1.5}, VERDICT_INCONCLUSIVE, false},
        {{9, NAN, NAN}, VERDICT_INCONCLUSIVE, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_cmpint(ratio_verdict(cases[i].ratio, RATIO_NEGLIGIBLE, 0.05), ==,
                        cases[i].verdict);
        g_assert_cmpint(ratio_is_regression(cases[i].ratio, 0.05), ==, cases[i].regression);
    }
}

/* Three samples are not trimmed, so this is Welch's interval: logarithms with a deviation of 0.1
 * on each side give 4 degrees of freedom, and the t for a two-sided 2.5% is 3.4954. */
static void the_interval_is_welchs(void) {
    g_autoptr(GArray) before = g_array_new(false, false, sizeof(struct sample));
    g_autoptr(GArray) after = g_array_copy(before);
    for (int i = -1; i <= 1; i++) {
        g_array_append_vals(before, &(struct sample){.value = exp(0.1 * i)}, 1);
        g_array_append_vals(after, &(struct sample){.value = 2 * exp(0.1 * i)}, 1);
    }
    const struct measurement old = {.samples = before}, new = {.samples = after};
    const struct estimate ratio = ratio_of(&old, &new, 1).value;
    g_assert_cmpfloat(ratio.median, ==, 2);
    g_assert_cmpfloat_with_epsilon(log(ratio.high / 2), 3.4954 * 0.1 * sqrt(2.0 / 3), 1e-5);
    g_assert_cmpfloat(ratio_of(&old, &new, 20).value.high, >, ratio.high);
}

/* The t for a two-sided 2.5% at 2 degrees of freedom is 6.2053. */
static void one_old_value_is_exact(void) {
    g_autoptr(GArray) before = g_array_new(false, false, sizeof(struct sample));
    g_autoptr(GArray) after = g_array_copy(before);
    g_array_append_vals(before, &(struct sample){.value = 1}, 1);
    for (int i = -1; i <= 1; i++)
        g_array_append_vals(after, &(struct sample){.value = 2 * exp(0.1 * i)}, 1);
    const struct measurement one = {.samples = before}, three = {.samples = after};
    g_assert_cmpfloat_with_epsilon(log(ratio_to_reference(&one, &three, 1).value.high / 2),
                                   6.2053 * 0.1 / sqrt(3), 1e-5);
    g_assert_true(isnan(ratio_to_reference(&three, &one, 1).value.high));
    g_assert_true(isnan(ratio_of(&one, &three, 1).value.high));
}

static void points_pair_by_their_keys(void) {
    g_autoptr(Study) old = study_of("experiment,label,size,seconds,status,checksum\n"
                                    "x,v1,1,1,ok,a\nx,v1,2,2,ok,b\nx,v1,3,3,ok,c\n");
    g_autoptr(Study) new = study_of("size,label,experiment,seconds,status,checksum\n"
                                    "4,v2,y,4,ok,d\n3,v2,y,,failed,\n2,v2,y,3,ok,e\n");
    g_autoptr(Changes) changes = changes_find(
        &(struct comparison){.old = {.study = old}, .new = {.study = new}, .threshold = 0.05},
        NULL);
    g_assert_cmpuint(changes->pairs->len, ==, 1);
    g_assert_cmpfloat(g_array_index(changes->pairs, struct change, 0).ratio.median, ==, 1.5);
    static const char *const notes[] = {
        "Comparing label=v1 with label=v2.",
        "Only in the old results (1 point): x: size=1.",
        "Only in the new results (1 point): y: size=4.",
        "Not compared, for want of a time on one side (1 point): y: size=3 (failed).",
        "The checksum changed (1 point): y: size=2.",
        "Without an interval, which takes three samples (1 point): y: size=2."};
    g_assert_cmpuint(changes->notes->len, ==, G_N_ELEMENTS(notes));
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
        g_assert_cmpstr(changes->notes->pdata[i], ==, notes[i]);
}

static void what_cannot_be_paired_is_refused(void) {
    g_autoptr(Study) old = study_of("size,seconds\n1,1\n2,2\n");
    static const char *const others[] = {"size,seconds\n3,1\n4,2\n",
                                         "size,variant,seconds\n1,a,1\n1,b,2\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_autoptr(Study) new = study_of(others[i]);
        g_autoptr(GError) error = NULL;
        g_assert_null(changes_find(
            &(struct comparison){.old = {.study = old}, .new = {.study = new}, .threshold = 0.05},
            &error));
        g_assert_error(error, SHOAL_ERROR, EXIT_BAD_INPUT);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/compare/rates", equal_sweeps_pass_and_slow_ones_fail);
    g_test_add_func("/compare/verdicts", verdicts_follow_the_interval);
    g_test_add_func("/compare/interval", the_interval_is_welchs);
    g_test_add_func("/compare/reference", one_old_value_is_exact);
    g_test_add_func("/compare/pairs", points_pair_by_their_keys);
    g_test_add_func("/compare/refused", what_cannot_be_paired_is_refused);
    return g_test_run();
}
