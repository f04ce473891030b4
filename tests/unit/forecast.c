/* Forecasts of series whose course is known. tests/bench/forecast.sh has the full trial. */
#include "tests/support/truths.h"

/* Of values at 1, 2, 4 and so on. */
static struct forecast *of_values(enum key_kind kind, bool rate, const double *values,
                                  size_t count) {
    g_autofree struct datum *points = g_new(struct datum, count);
    for (size_t i = 0; i < count; i++)
        points[i] = (struct datum){{1 << i}, values[i], NAN};
    return forecast_create(&(struct law_fit_data){{kind}, rate, points, count});
}

#define OF(kind, rate, ...)                                                                        \
    of_values(kind, rate, (double[]){__VA_ARGS__}, G_N_ELEMENTS(((double[]){__VA_ARGS__})))

static struct estimate at(const struct forecast *forecast, double key) {
    g_assert_cmpint(forecast_judge(forecast, (double[LAW_KEYS]){key}), ==, FORECAST_SOUND);
    return forecast_at(forecast, (double[LAW_KEYS]){key});
}

static void assert_near(double value, double truth) {
    g_assert_cmpfloat_with_epsilon(value / truth, 1, 0.005);
}

static void the_last_points_set_the_trend(void) {
    g_autoptr(Forecast) amdahl = OF(KIND_STRONG, false, 500, 90, 17, 9, 5, 3);
    assert_near(at(amdahl, 128).median, 1.5);
    g_autoptr(Forecast) rate = OF(KIND_STRONG, true, 1 / 90.0, 1 / 9.0, 1 / 5.0, 1 / 3.0, 0.5);
    assert_near(at(rate, 64).median, 0.8);
    g_autoptr(Forecast) past_a_cache = OF(KIND_SIZE, false, 1, 2, 4, 24, 48, 96);
    assert_near(at(past_a_cache, 128).median, 384);
    g_autoptr(Forecast) superlinear = OF(KIND_STRONG, false, 100, 45, 20, 9);
    assert_near(at(superlinear, 16).median, 4.5);
    g_autoptr(Forecast) contended = OF(KIND_STRONG, false, 10, 3, 5, 6, 9);
    assert_near(at(contended, 64).median, 9 * 9 / 5.0);
}

static void the_interval_grows_from_each_point(void) {
    g_autoptr(Forecast) forecast = OF(KIND_STRONG, false, 65, 33, 17, 9, 5);
    const struct estimate measured = at(forecast, 4), between = at(forecast, 6),
                          twice = at(forecast, 32);
    assert_near(measured.median, 17);
    assert_near(measured.high / measured.low, 1.04);
    g_assert_true(between.median < 17 && between.median > 9);
    assert_near(twice.high / twice.low, 2.19);
    g_assert_cmpfloat(twice.high / twice.median, >, twice.median / twice.low);
    g_assert_cmpint(forecast_judge(forecast, (double[LAW_KEYS]){1024}), ==, FORECAST_TOO_WIDE);

    g_autoptr(Forecast) surprised = OF(KIND_STRONG, false, 65, 33, 17, 9, 8);
    g_assert_cmpfloat(at(surprised, 32).high / at(surprised, 32).low, >, 4);
}

/* This law turns upwards, and Amdahl's through the last points does not. */
static void a_close_law_leaves_room_for_the_trend(void) {
    g_autoptr(Forecast) usl = OF(KIND_STRONG, false, 100.1, 50.2, 25.4, 13.3, 7.85, 6.325);
    g_autoptr(Forecast) trend = OF(KIND_STRONG, false, 300, 50.2, 25.4, 13.3, 7.85, 6.325);
    assert_near(at(usl, 128).median, 100 / 128.0 + 12.8);
    g_assert_cmpfloat(at(trend, 128).median, <, 6.325);
    g_assert_cmpfloat(at(usl, 128).low, <, at(trend, 128).median);
}

static void bad_series_are_declined(void) {
    g_autoptr(Forecast) few = OF(KIND_STRONG, false, 4, 2, 1);
    g_assert_cmpint(few->verdict, ==, FORECAST_TOO_FEW);
    g_autoptr(Forecast) zero = OF(KIND_SIZE, true, 0, 1, 2, 3, 4);
    g_assert_cmpint(zero->verdict, ==, FORECAST_NOT_POSITIVE);
    g_autoptr(Forecast) wild = OF(KIND_SIZE, false, 1e-59, 1e59, 1e-59, 1e59, 1);
    g_assert_cmpint(forecast_judge(wild, (double[LAW_KEYS]){32}), ==, FORECAST_UNSTEADY);
}

static void noisy_laws_are_forecast(void) {
    for (const struct truth *truth = truths; truth->class == TRUTH_SEARCHED; truth++) {
        const struct trial trial = truth_try(truth, truth->kinds[1] ? 6 : 20, 6, 7);
        if (!(trial.error <= truth->most_error && trial.coverage >= 0.9 && trial.declined <= 0.1))
            g_test_fail_printf("%s: error %g, coverage %g, declined %g", truth->name, trial.error,
                               trial.coverage, trial.declined);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/forecast/trend", the_last_points_set_the_trend);
    g_test_add_func("/forecast/interval", the_interval_grows_from_each_point);
    g_test_add_func("/forecast/close-law", a_close_law_leaves_room_for_the_trend);
    g_test_add_func("/forecast/bad-series", bad_series_are_declined);
    g_test_add_func("/forecast/noise", noisy_laws_are_forecast);
    return g_test_run();
}
