/* Which points belong together under each set of keys. */
#include "common/model/groups.h"

#include "tests/support/points.h"

/* A letter for each point's group, in order: "aba" puts the first with the third. */
static void assert_groups(const GPtrArray *points, struct key_set set, const char *expected) {
    g_autoptr(Groups) groups = groups_of_points(points, &set);
    g_autoptr(GString) letters = g_string_new(NULL);
    for (guint i = 0; i < points->len; i++) {
        guint place = 0;
        g_assert_true(
            g_ptr_array_find(groups->all, groups_holding(groups, points->pdata[i]), &place));
        g_string_append_c(letters, (char)('a' + place));
    }
    g_assert_cmpstr(letters->str, ==, expected);
}

static void keys_count_by_their_role(void) {
    g_autoptr(Results) source = source_create("e");
    source_add(source, "size=1;variant=x;cores=1");
    source_add(source, "size=2;variant=x;cores=1");
    source_add(source, "size=1;variant=y;cores=1");
    source_add(source, "size=1;variant=x;cores=2");
    source_add(source, "cores=1;variant=x;size=1;rounds=9");
    assert_groups(source->points, KEYS_OF_POINT, "abcda");
    assert_groups(source->points, KEYS_OF_PROBLEM, "abaaa");
    assert_groups(source->points, keys_of_series("cores", NULL), "abcaa");
    assert_groups(source->points, keys_of_series("size", "variant"), "aaaba");
}

static void defaults_and_shorthands(void) {
    g_autoptr(Results) source = source_create("e");
    source_add(source, "size=1");
    source_add(source, "size=1;bind=compact");
    source_add(source, "size=1;bind=spread");
    source_add(source, "size=1;scaling=weak");
    assert_groups(source->points, KEYS_OF_POINT, "aabc");
    assert_groups(source->points, KEYS_OF_PROBLEM, "aaaa");
}

static void a_weak_series_shares_the_problem_as_asked(void) {
    g_autoptr(Results) source = source_create("e");
    source_add(source, "size=8;cores=1");
    keys_set(&source_add(source, "size=8;cores=4")->keys, "size", "16");
    assert_groups(source->points, KEYS_OF_PROBLEM, "ab");
    assert_groups(source->points, KEYS_OF_ASKED_PROBLEM, "aa");
    assert_groups(source->points, keys_of_series("cores", NULL), "aa");
}

static void a_serial_program_has_one_core_whatever_was_asked(void) {
    g_autoptr(Results) source = source_create("e");
    source_add(source, "size=1;cores=2")->keys.cores = 1;
    source_add(source, "size=2;cores=4")->keys.cores = 1;
    assert_groups(source->points, keys_of_series("size", NULL), "aa");
}

static void zipped_keys_change_along_a_series(void) {
    g_autoptr(Results) source = source_create("e");
    source_add(source, "size=1;steps=10;zip=size,steps");
    source_add(source, "size=2;steps=20;zip=size,steps");
    assert_groups(source->points, keys_of_series("size", NULL), "aa");
    assert_groups(source->points, keys_of_series("cores", NULL), "ab");
}

static void a_series_stays_in_its_experiment(void) {
    g_autoptr(Results) first = source_create("e"), second = source_create("f");
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    g_ptr_array_add(points, source_add(first, "size=1"));
    g_ptr_array_add(points, source_add(second, "size=1"));
    assert_groups(points, KEYS_OF_POINT, "aa");
    assert_groups(points, keys_of_series("cores", NULL), "ab");
}

static char *first_letter(const char *key, const char *value) {
    return g_str_equal(key, "size") ? NULL : g_strndup(value, 1);
}

static void values_may_be_simplified(void) {
    g_autoptr(Results) source = source_create("e");
    source_add(source, "command=ab;size=1");
    source_add(source, "command=ac");
    source_add(source, "command=bc");
    struct key_set set = KEYS_OF_PROBLEM;
    set.simplify = first_letter;
    assert_groups(source->points, set, "aab");
}

static void no_value_passes_for_other_keys(void) {
    g_autoptr(Results) source = source_create("e");
    source_add(source, "command=a;size=1");
    source_add(source, "command=a\nsize=1");
    assert_groups(source->points, KEYS_OF_POINT, "ab");
    g_autoptr(GString) unset = g_string_new(NULL), empty = g_string_new(NULL);
    group_name_add(unset, "label", NULL);
    group_name_add(empty, "label", "");
    g_assert_cmpstr(unset->str, !=, empty->str);
}

/* Folders store these ids. This one is from `printf 'cores=2\nsize=8\n' | md5sum`. */
static void ids_never_change(void) {
    g_autoptr(Results) source = source_create("e");
    g_autoptr(GString) name = g_string_new(NULL);
    char id[POINT_ID_SIZE];
    group_name_add_keys(name, source_add(source, "size=8;cores=2"), &KEYS_OF_POINT);
    group_id(id, name);
    g_assert_cmpstr(id, ==, "e51d6ff388a51f28");
}

static bool name_by_initial(GString *name, const void *item, const void *left_out) {
    g_string_append_c(name, *(const char *)item);
    return item != left_out;
}

static void any_items_keep_their_order(void) {
    static char words[][4] = {"bee", "ant", "bat", "cat"};
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_ptr_array_add(items, words[i]);
    g_autoptr(Groups) groups = groups_create(items, name_by_initial, words[3]);
    g_autoptr(GString) name = g_string_new("b");
    const GPtrArray *group = groups_named(groups, name);
    g_assert_cmpuint(groups->all->len, ==, 2);
    g_assert_true(group == groups->all->pdata[0]);
    g_assert_cmpuint(group->len, ==, 2);
    g_assert_cmpstr(group->pdata[0], ==, "bee");
    g_assert_cmpstr(group->pdata[1], ==, "bat");
    g_assert_null(groups_holding(groups, words[3]));
    g_assert_null(groups_named(groups, g_string_assign(name, "c")));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/groups/roles", keys_count_by_their_role);
    g_test_add_func("/groups/defaults", defaults_and_shorthands);
    g_test_add_func("/groups/weak", a_weak_series_shares_the_problem_as_asked);
    g_test_add_func("/groups/serial", a_serial_program_has_one_core_whatever_was_asked);
    g_test_add_func("/groups/zip", zipped_keys_change_along_a_series);
    g_test_add_func("/groups/experiments", a_series_stays_in_its_experiment);
    g_test_add_func("/groups/simplify", values_may_be_simplified);
    g_test_add_func("/groups/names", no_value_passes_for_other_keys);
    g_test_add_func("/groups/ids", ids_never_change);
    g_test_add_func("/groups/items", any_items_keep_their_order);
    return g_test_run();
}
