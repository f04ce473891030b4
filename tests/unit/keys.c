/* Typed keys: each row's field, and the way from text to a field and back. */
#include "common/keys.h"

#include <math.h>

static const struct option_spec *const tables[] = {launch_keys, round_keys, sweep_keys,
                                                   command_keys, NULL};

static void assert_round_trip(const char *name, const char *text) {
    g_auto(Keys) keys = keys_create();
    g_assert_null(keys_get(&keys, name));
    keys_set(&keys, name, text);
    g_assert_cmpstr(keys_get(&keys, name), ==, text);
    g_assert_cmpuint(record_size(keys.own), ==, 0);
    g_autoptr(Record) all = keys_to_record(&keys);
    g_assert_cmpuint(record_size(all), ==, 1); /* so no two rows share a field */
    keys_set(&keys, name, NULL);
    g_assert_false(keys_next(&keys, &(struct key){0}));
}

/* This fails for a row whose field has the wrong type. */
static void test_every_row(void) {
    static const char *const samples[] = {
        [OPTION_COUNT] = "12",    [OPTION_REAL] = "0.25", [OPTION_DURATION] = "0.5",
        [OPTION_FLAG] = "yes|no", [OPTION_CHOICE] = "",   [OPTION_TEXT] = "any text"};
    for (const struct option_spec *const *table = tables; *table; table++) {
        for (const struct option_spec *spec = *table; spec->name; spec++) {
            g_autofree char *all = g_strjoin("|", samples[spec->type], spec->choices, NULL);
            g_auto(GStrv) texts = g_strsplit(all, "|", -1);
            for (char **text = texts; spec->field.type != FIELD_NONE && *text; text++)
                if (**text)
                    assert_round_trip(spec->name, *text);
        }
    }
}

static void test_enums(void) {
    g_auto(Keys) keys = keys_create();
    keys_fill_defaults(&keys, tables);
    g_assert_true(keys.bind == BIND_COMPACT && keys.scaling == SCALING_STRONG);
    g_assert_true(keys.inspect == INSPECT_YES && keys.parallel == PARALLEL_SERIAL);
    g_assert_true(keys.keep == KEEP_UNSET && keys.search == SEARCH_UNSET);
    g_assert_true(keys.rounds == 0 && keys.warmup == 1 && isnan(keys.timeout));
    static const char *const others[][2] = {{"bind", "none"},      {"scaling", "weak"},
                                            {"inspect", "phases"}, {"parallel", "mpi"},
                                            {"keep", "no"},        {"search", "best"}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        keys_set(&keys, others[i][0], others[i][1]);
    g_assert_true(keys.bind == BIND_NONE && keys.scaling == SCALING_WEAK);
    g_assert_true(keys.inspect == INSPECT_PHASES && keys.parallel == PARALLEL_RANKS);
    g_assert_true(keys.keep == KEEP_NO && keys.search == SEARCH_BEST);
}

static void test_assigned_fields(void) {
    g_auto(Keys) keys = keys_create();
    keys.threads = 4;
    g_assert_cmpstr(keys_get(&keys, "threads"), ==, "4");
    g_assert_false(keys_has(&keys, &keys.parallel));
    keys_mark(&keys, &keys.parallel);
    g_assert_cmpstr(keys_get(&keys, "parallel"), ==, "serial");
    keys_unset(&keys, &keys.threads);
    g_assert_null(keys_get(&keys, "threads"));
}

static void test_foreign_values(void) {
    static const char *const foreign[][2] = {{"precision", "double"},
                                             {"cores", "1.5"},
                                             {"bind", "socket"},
                                             {"rounds", "0"},
                                             {"smt", "2"}};
    g_auto(Keys) keys = keys_create();
    keys_fill_defaults(&keys, tables);
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++) {
        keys_set(&keys, foreign[i][0], foreign[i][1]);
        g_assert_cmpstr(keys_get(&keys, foreign[i][0]), ==, foreign[i][1]);
    }
    g_assert_true(isnan(keys.precision) && keys.cores == 0 && !keys.smt);
    keys_set(&keys, "cores", "2");
    g_assert_cmpuint(keys.cores, ==, 2);
    g_assert_null(record_get(keys.own, "cores"));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/keys/every-row", test_every_row);
    g_test_add_func("/keys/enums", test_enums);
    g_test_add_func("/keys/assigned-fields", test_assigned_fields);
    g_test_add_func("/keys/foreign-values", test_foreign_values);
    return g_test_run();
}
