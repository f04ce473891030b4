/* The search for the law of a series, on points made from known ones. */
#include "common/statistics/law_fit.h"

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

static void assert_law(const struct law_fit *laws, const char *expected) {
    g_autofree char *text = law_text(&laws->best, (const char *[]){"p", "n"});
    g_assert_cmpstr(text, ==, expected);
}

static void exact_laws_are_named(void) {
    g_autoptr(LawFit) amdahl = OF(KIND_STRONG, false, 65, 33, 17, 9, 5, 3, 2);
    assert_law(amdahl, "64/p + 1");

    g_autoptr(LawFit) tree = OF(KIND_WEAK, false, 10, 11, 12, 13, 14, 15);
    assert_law(tree, "10 + 1*log2(p)");

    g_autoptr(LawFit) rate = OF(KIND_STRONG, true, 1 / 17.0, 1 / 9.0, 1 / 5.0, 1 / 3.0, 0.5);
    assert_law(rate, "16/p + 1");
}

static void a_knee_is_named_or_declined(void) {
    g_autoptr(LawFit) early = OF(KIND_SIZE, false, 1, 2, 4, 24, 48, 96, 192);
    g_assert_true(early->knee.before == 4 && early->knee.after == 8);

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

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/law-fit/exact", exact_laws_are_named);
    g_test_add_func("/law-fit/knees", a_knee_is_named_or_declined);
    g_test_add_func("/law-fit/bad-series", bad_series_are_declined);
    g_test_add_func("/law-fit/text", terms_read_as_usual);
    return g_test_run();
}
