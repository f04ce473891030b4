/* The search for laws, on points made from known ones. tests/bench/forecast.sh has the full trial.
 */
#include "tests/support/truths.h"

#include <math.h>

enum { STEPS = 7 };

/* Of values at 1, 2, 4 and so on. */
static struct law_fit *of_values(enum key_kind kind, bool rate, const double *values,
                                 size_t count) {
    struct datum points[STEPS] = {0};
    for (size_t i = 0; i < count; i++)
        points[i] = (struct datum){{1 << i}, values[i], 0.003};
    return law_fit_create(&(struct law_fit_data){{kind}, rate, points, count});
}

#define OF(kind, rate, ...)                                                                        \
    of_values(kind, rate, (double[]){__VA_ARGS__}, G_N_ELEMENTS(((double[]){__VA_ARGS__})))

static void assert_forecast(const struct law_fit *forecast, double key, double truth) {
    g_assert_cmpint(forecast->verdict, ==, FIT_SOUND);
    const struct estimate estimate = law_fit_at(forecast, (double[LAW_KEYS]){key});
    g_assert_cmpfloat_with_epsilon(estimate.median / truth, 1, 0.005);
    g_assert_true(estimate.low < truth && truth < estimate.high);
}

static void assert_law(const struct law_fit *forecast, const char *expected) {
    g_autofree char *text = law_text(&forecast->best, (const char *[]){"p", "n"});
    g_assert_cmpstr(text, ==, expected);
}

static void exact_laws_are_named(void) {
    g_autoptr(LawFit) amdahl = OF(KIND_STRONG, false, 65, 33, 17, 9, 5, 3, 2);
    assert_law(amdahl, "64/p + 1");
    assert_forecast(amdahl, 256, 1.25);
    g_assert_cmpfloat(amdahl->held_back.point.keys[0], ==, 64);
    g_assert_cmpfloat_with_epsilon(amdahl->held_back.expected.median, 2, 0.01);

    g_autoptr(LawFit) tree = OF(KIND_WEAK, false, 10, 11, 12, 13, 14, 15);
    assert_law(tree, "10 + 1*log2(p)");
    assert_forecast(tree, 1024, 20);
    g_assert_cmpint(law_fit_judge(tree, (double[LAW_KEYS]){1e30}), ==, FIT_TOO_WIDE);

    g_autoptr(LawFit) rate = OF(KIND_STRONG, true, 1 / 17.0, 1 / 9.0, 1 / 5.0, 1 / 3.0, 0.5);
    assert_forecast(rate, 64, 0.8);
    g_assert_cmpfloat(rate->held_back.point.value, ==, 0.5);
}

static void a_knee_is_named_or_declined(void) {
    g_autoptr(LawFit) early = OF(KIND_SIZE, false, 1, 2, 4, 24, 48, 96, 192);
    g_assert_true(early->knee.before == 4 && early->knee.after == 8);
    assert_forecast(early, 256, 768);
    g_assert_cmpint(law_fit_judge(early, (double[LAW_KEYS]){3}), ==, FIT_BEFORE_KNEE);

    g_autoptr(LawFit) late = OF(KIND_SIZE, false, 1, 2, 4, 8, 16, 96, 192);
    g_assert_cmpint(late->verdict, ==, FIT_LATE_KNEE);
    g_assert_cmpfloat(late->knee.after, ==, 32);
}

static void bad_series_are_declined(void) {
    g_autoptr(LawFit) few = OF(KIND_STRONG, false, 4, 2, 1);
    g_assert_cmpint(few->verdict, ==, FIT_TOO_FEW);
    g_autoptr(LawFit) zero = OF(KIND_SIZE, true, 0, 1, 2, 3, 4);
    g_assert_cmpint(zero->verdict, ==, FIT_NOT_POSITIVE);
    g_autoptr(LawFit) jagged = OF(KIND_STRONG, false, 1, 5, 0.3, 4, 0.2, 3, 0.4);
    g_assert_cmpint(jagged->verdict, !=, FIT_SOUND);
    g_autoptr(LawFit) superlinear = OF(KIND_STRONG, false, 256, 64, 16, 4, 1);
    g_assert_cmpint(superlinear->verdict, !=, FIT_SOUND);
    g_autoptr(LawFit) wild = OF(KIND_SIZE, false, 1e-59, 1e59, 1e-59, 1e59, 1);
    g_assert_cmpint(wild->verdict, !=, FIT_SOUND);
}

/* Sizes reach the target already, so the doubt lies with the cores. */
static void the_next_point_is_where_the_doubt_is(void) {
    struct datum points[16];
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++) {
        const double p = 1 << (i % 4), n = 100 << (i / 4);
        points[i] = (struct datum){{p, n}, n / p + 0.01 * n, 0.01};
    }
    g_autoptr(LawFit) forecast = law_fit_create(
        &(struct law_fit_data){{KIND_STRONG, KIND_SIZE}, false, points, G_N_ELEMENTS(points)});
    assert_law(forecast, "1*n/p + 0.01*n");
    double next[LAW_KEYS];
    const double left = law_fit_next_point(forecast, (double[]){128, 800}, next);
    g_assert_true(next[0] == 16 && next[1] <= 800);
    g_assert_true(left > 0.2 && left < 0.9);
}

static void terms_read_as_usual(void) {
    static const struct {
        struct factor factor;
        const char *text;
    } cases[] = {{{0, 0}, "1"},       {{0, 1}, "log n"}, {{1, 1}, "n log n"},   {{2, 0}, "n²"},
                 {{1.5, 0}, "n^1.5"}, {{-1, 0}, "1/n"},  {{-1, 1}, "log n / n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = factor_text(cases[i].factor, "n");
        g_assert_cmpstr(text, ==, cases[i].text);
    }
}

static void noisy_laws_are_forecast(void) {
    double covered = 0, made = 0;
    for (const struct truth *truth = truths; truth->name; truth++) {
        const struct trial trial = truth_try(truth, truth->kinds[1] ? 6 : 20, 6, 7);
        g_test_message("%s", truth->name);
        if (truth->class == TRUTH_SEARCHED) {
            g_assert_cmpfloat(trial.error, <=, truth->most_error);
            g_assert_cmpfloat(trial.coverage, >=, 0.9);
            g_assert_cmpfloat(trial.declined + trial.knees, <=, 0.1);
        } else if (trial.declined < 1) {
            covered += trial.coverage * (1 - trial.declined);
            made += 1 - trial.declined;
        }
        if (truth->class == TRUTH_KNEE)
            g_assert_cmpfloat(trial.knees, >=, 0.6);
    }
    g_assert_cmpfloat(covered / made, >=, 0.9);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/forecast/exact", exact_laws_are_named);
    g_test_add_func("/forecast/knees", a_knee_is_named_or_declined);
    g_test_add_func("/forecast/bad-series", bad_series_are_declined);
    g_test_add_func("/forecast/next-point", the_next_point_is_where_the_doubt_is);
    g_test_add_func("/forecast/text", terms_read_as_usual);
    g_test_add_func("/forecast/noise", noisy_laws_are_forecast);
    return g_test_run();
}
