/* The language of formulas and conditions. */
#include "common/expression/expression.h"
#include "common/number.h"

#include <math.h>
#include <string.h>

static const struct named_number metrics[] = {
    {"gflops", 13, NULL}, {"size", 7, NULL}, {"L3 misses", 4, NULL}, {"check", NAN, "PASSED"}};

static struct keys keys(void) {
    static const char *const pairs[][2] = {{"variant", "list"},
                                           {"size", "200000"},
                                           {"ranks", "8"},
                                           {"threads", "8"},
                                           {"halo", "auto"},
                                           {"param.CC", "a b"},
                                           {"param.cxx", "g++"},
                                           {"param.my-flag", "-O2"},
                                           {"label", "ranks"},
                                           {"param.block", "4"},
                                           {"seed", "18446744073709551615"}};
    struct keys record = keys_create();
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        keys_set(&record, pairs[i][0], pairs[i][1]);
    return record;
}

static void test_formulas(void) {
    static const char *const examples[][2] = {
        {"1 + 2 * 3 - 8 / 4 / 2", "6"},
        {"(1 + 2) * 3", "9"},
        {"-2^2", "-4"},
        {"abs(1 - ranks) + 50% * 3", "8.5"},
        {"check + 1", "check is \"PASSED\", which is no number"},
        {"2^3^2", "512"},
        {"2^-1 - -1", "1.5"},
        {"1e-3*1k+64Ki", "65537"},
        {"floor(cbrt(27)) + ceil(cbrt(3375)) + sqrt(16) + log2(ranks)", "25"},
        {"round(cbrt(size / ranks))", "29"},
        {"max(1, min(ranks, 5, block), 2)", "4"},
        {"metric.size + GFLOPS + 'L3 misses' + param.block", "28"},
        {"1 / (ranks - threads)", "division by zero"},
        {"sqrt(0 - 1)", "sqrt(-1) has no finite result"},
        {"10^400", "^ has no finite result"},
        {"halo + 1", "halo is \"auto\", which is no number"},
        {"missing + 1", ""},
        {"1 +", "expected a number or a name at the end"},
        {"1 2", "expected one of + - * / ^ at \"2\""},
        {"sqrt(1, 2)", "expected \")\" at \", 2)\""},
        {"(1 < 2) + 1", "a comparison is no number"},
    };
    g_auto(Keys) values = keys();
    const struct scope scope = {&values, NULL, metrics, G_N_ELEMENTS(metrics)};
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Expression) formula = expression_parse_formula(examples[i][0], &error);
        double value = 0;
        if (formula && expression_value(formula, &scope, &value, &error))
            g_assert_cmpfloat(value, ==, g_ascii_strtod(examples[i][1], NULL));
        else
            g_assert_cmpstr(error ? error->message : "", ==, examples[i][1]);
    }
}

static void test_conditions(void) {
    static const struct {
        const char *text;
        bool holds;
    } examples[] = {
        {"size / ranks > 2e4", true},
        {"size/ranks>3e4", false},
        {"ranks = threads and ranks < block*3 and ranks >= block * 2", true},
        {"(variant = heap or ranks = 8) and gflops > 12", true},
        {"(variant = heap or ranks = 8) and (gflops > 13)", false},
        {"(ranks + 2) * 2 = 20 and min(ranks, 3) = 3", true},
        {"param.cxx = g++ and param.my-flag = -O2 and cxx != clang++", true},
        {"label = ranks", true},
        {"halo = auto", true},
        {"modules = '' and label != \"\"", true},
        {"modules != '' or label = ''", false},
        {"halo > 2", false},
        {"check = PASSED and check != FAILED and check != passed", true},
        {"check = 1 or check < 1 or check > 1", false},
        {"abs(gflops / 13.5 - 1) < 5% and abs(gflops-14)/14>5%", true},
        {"abs(gflops / 14 - 1) < 5%", false},
        {"seed = 18446744073709551614", false},
        {"missing * 2 != 3", false},
        {"ranks = threads or 1 / (ranks - threads) > 0", true},
    };
    g_auto(Keys) values = keys();
    const struct scope scope = {&values, NULL, metrics, G_N_ELEMENTS(metrics)};
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Expression) condition = expression_parse_condition(examples[i].text, &error);
        if (!condition || expression_holds(condition, &scope, &error) != examples[i].holds || error)
            g_error("wrong about %s: %s", examples[i].text, error ? error->message : "");
    }
}

static void test_depth(void) {
    g_autofree char *brackets = g_strnfill(100000, '(');
    g_autoptr(GError) error = NULL;
    g_assert_null(expression_parse_condition(brackets, &error));
    g_assert_nonnull(strstr(error->message, "nested deeper"));

    g_autoptr(GString) chain = g_string_new("size = 0");
    for (int i = 1; i <= 200000; i++)
        g_string_append_printf(chain, " or size = %d", i);
    g_autoptr(Expression) condition = expression_parse_condition(chain->str, NULL);
    g_auto(Keys) values = keys();
    g_assert_true(expression_holds(condition, &(struct scope){.keys = &values}, NULL));
}

static void test_times(void) {
    static const struct {
        const char *text;
        double seconds;
    } examples[] = {{"250", 0.25},          {"22.5 µs", 22.5e-6}, {"3 Seconds", 3},
                    {"1h 2m 3s", 3723},     {"0m1.5s", 1.5},      {"1:02.5", 62.5},
                    {"2-01:00:00", 176400}, {"1s 2m", -1},        {"1:75", -1},
                    {"1m 30", -1},          {"5 apples", -1},     {"", -1}};
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        double seconds = 0;
        g_assert_cmpfloat(number_parse_time(examples[i].text, "ms", &seconds) ? seconds : -1, ==,
                          examples[i].seconds);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/expression/formulas", test_formulas);
    g_test_add_func("/expression/conditions", test_conditions);
    g_test_add_func("/expression/depth", test_depth);
    g_test_add_func("/number/times", test_times);
    return g_test_run();
}
