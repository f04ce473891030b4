/* The values, lists and ranges of the sweep language. */
#include "common/expression/expression.h"
#include "common/number.h"
#include "common/sweep/values.h"

#include <string.h>

static const struct option_spec count = {"size", .type = OPTION_COUNT};
static const struct option_spec cores = {"cores", .type = OPTION_COUNT};
static const struct option_spec bounded = {"age", OPTION_COUNT, .min = 1, .max = 31,
                                           .choices = "auto"};
static const struct option_spec real = {"share", OPTION_REAL, .min = -1};
static const struct option_spec duration = {"timeout", .type = OPTION_DURATION};
static const struct option_spec flag = {"smt", .type = OPTION_FLAG};
static const struct option_spec choice = {"variant", OPTION_CHOICE, .choices = "serial|openmp|mpi"};
static const struct option_spec text = {"param.", .type = OPTION_TEXT};
static const struct option_spec single = {"rounds", OPTION_COUNT, .shape = SHAPE_SINGLE};
static const struct option_spec list = {"snapshots", OPTION_COUNT, .shape = SHAPE_LIST};
static const struct option_spec raw = {"command", OPTION_TEXT, .shape = SHAPE_RAW};
static const struct option_spec phrase = {"exclude", OPTION_TEXT, .shape = SHAPE_PHRASE};

/* The values joined by |, or the error. */
static char *expand(const struct option_spec *spec, const char *typed) {
    const uint64_t max = spec == &cores ? 96 : 0;
    const struct ini_entry entry = {(char *)spec->name, (char *)typed, (char *)"f.ini:3", 1};
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) values = values_expand(spec, &entry, max, &error);
    if (!values)
        return g_strdup(error->message);
    g_ptr_array_add(values, NULL);
    return g_strjoinv("|", (char **)values->pdata);
}

struct example {
    const struct option_spec *spec;
    const char *typed, *expected;
};

static void test_accepted(void) {
    static const struct example examples[] = {
        {&count, "1, 2,3 ,4,", "1|2|3|4"},
        {&count, "64,128,256", "64|128|256"},
        {&count, "1,128", "1|128"},
        {&count, "10,100", "10|100"},
        {&count, "1..4", "1|2|3|4"},
        {&count, "0..25 +10", "0|10|20"},
        {&count, "256..4096 x2", "256|512|1024|2048|4096"},
        {&count, "256 .. 1024X 2", "256|512|1024"},
        {&count, "1..1e3x10, 7", "1|10|100|1000|7"},
        {&count, "100..400 x1.5", "100|150|225|338"},
        {&count, "1e+3..1.5k+250", "1000|1250|1500"},
        {&count, "1e6, 64k, 64Ki, 1.5M, 2 G, 0xff", "1000000|64000|65536|1500000|2000000000|255"},
        {&count, "18446744073709551614..18446744073709551615",
         "18446744073709551614|18446744073709551615"},
        {&cores, "1..max x2", "1|2|4|8|16|32|64|96"},
        {&cores, "24..MAXx2", "24|48|96"},
        {&cores, "128..max", "128"},
        {&count, "8 ; eight, or 9", "8"},
        {&count, "8 # eight", "8"},
        {&count, "8; eight", "8"},
        {&count, "\"8\", '9'", "8|9"},
        {&bounded, "AUTO, 31", "auto|31"},
        {&real, "0.1..0.3 +0.1", "0.1|0.2|0.3"},
        {&real, "-0.3..0.1 +0.1", "-0.3|-0.2|-0.1|0|0.1"},
        {&real, "1e-3..1e-1 x10", "0.001|0.01|0.1"},
        {&real, "0.50, 2%, .5, 0.25,0.75", "0.5|0.02|0.5|0.25|0.75"},
        {&duration, "30s, 5m, 250 ms, 2h, 3", "30|300|0.25|7200|3"},
        {&flag, "Yes, off, TRUE", "yes|no|yes"},
        {&choice, "MPI, Serial", "mpi|serial"},
        {&choice, "all", "serial|openmp|mpi"},
        {&text, "gcc, \"a, b ; c\", ../lib, C#, it's ; why", "gcc|a, b ; c|../lib|C#|it's"},
        {&text, "1..3, \"1..3\", -O2 -g, 1e6", "1|2|3|1..3|-O2 -g|1e6"},
        {&list, "0, 10..30 +10", "0,10,20,30"},
        {&raw, "\"a\", b ; c # d", "\"a\", b ; c # d"},
        {&phrase, "label = \"a, b\" ; why", "label = \"a, b\""},
        {&phrase, "\"size > 3\"", "size > 3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *got = expand(examples[i].spec, examples[i].typed);
        g_assert_cmpstr(got, ==, examples[i].expected);
    }
}

static void test_refused(void) {
    static const struct example examples[] = {
        {&count, "1,000", "ambiguous"},
        {&count, "16,384", "ambiguous"},
        {&count, "2,500", "ambiguous"},
        {&count, "1,500, 2,500", "ambiguous"},
        {&count, "1.000", "ambiguous"},
        {&count, "1.000..4.000 x2", "no range"},
        {&count, "1 2 4", "put commas between"},
        {&count, "1 000", "ambiguous"},
        {&count, "64;128", "whole number"},
        {&count, "64; 128", "whole number"},
        {&count, "1,,2", "no value before it"},
        {&count, "8..1", "runs backwards"},
        {&count, "1...8", "no range"},
        {&count, "1..8 x1", "never gets anywhere"},
        {&count, "0..8 x2", "never gets anywhere"},
        {&count, "1..8 +0", "never gets anywhere"},
        {&count, "1..1e18", "limit of 100000"},
        {&count, "1..60000, 1..60000", "limit of 100000"},
        {&count, "1..max", "max is for processors"},
        {&count, "1.5", "whole number"},
        {&count, "-1", "whole number"},
        {&count, "18446744073709551616", "whole number"},
        {&count, "; nothing", "has no value"},
        {&bounded, "30..32", "age must be a whole number, 1 to 31 or auto, not \"32\""},
        {&real, "0,5", "decimals with a point"},
        {&real, "nan", "must be a number"},
        {&real, "1e999", "must be a number"},
        {&duration, "5 fortnights", "must be a duration"},
        {&choice, "opnemp", "did you mean \"openmp\"?"},
        {&choice, "serial mpi", "put commas between"},
        {&text, "\"open", "never closed"},
        {&text, "\"a\" b", "follows a closing quote"},
        {&text, "1,000", "ambiguous"},
        {&single, "1, 2", "takes one value"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *got = expand(examples[i].spec, examples[i].typed);
        if (!g_str_has_prefix(got, "f.ini:3: ") || !strstr(got, examples[i].expected))
            g_error("\"%s\" gave: %s", examples[i].typed, got);
    }
}

static void test_reals_read_back(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 10000; i++) {
        const double value = (g_rand_double(random) - 0.5) * 1e9 / g_rand_int(random);
        double back = 0;
        g_assert_true(number_parse_real(number_real(value).text, &back));
        g_assert_cmpfloat(back, ==, value);
    }
}

static void test_conditions(void) {
    static const struct {
        const char *text;
        bool holds;
    } examples[] = {
        {"variant = list and size > 1e5", true},
        {"Variant==LIST AND size>=200k", true},
        {"size < 30", false}, /* as text it would be */
        {"variant != list", false},
        {"variant = heap and size > 1 or size = 2e5", true},
        {"size = 2e5 or variant = heap and size < 1", true},
        {"size = 1 or variant = list and size < 1", false},
        {"param.CC = 'a b'", true},
        {"param.CC = 'A B'", false},
        {"halo != 3", false},
    };
    g_auto(Keys) values = keys_create();
    keys_set(&values, "variant", "list");
    keys_set(&values, "size", "200000");
    keys_set(&values, "param.CC", "a b");
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(Expression) condition = expression_parse_condition(examples[i].text, NULL);
        if (!condition || expression_holds(condition, &(struct scope){.keys = &values}, NULL) !=
                              examples[i].holds)
            g_error("wrong about: %s", examples[i].text);
    }
    static const char *const broken[] = {
        "", "size", "size >", "size > 1 and", "size > 1 size < 3", "= 3"};
    for (size_t i = 0; i < G_N_ELEMENTS(broken); i++)
        g_assert_null(expression_parse_condition(broken[i], NULL));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/values/accepted", test_accepted);
    g_test_add_func("/values/refused", test_refused);
    g_test_add_func("/values/reals-read-back", test_reals_read_back);
    g_test_add_func("/values/conditions", test_conditions);
    return g_test_run();
}
