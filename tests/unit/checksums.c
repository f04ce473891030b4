/* Whether the points of a problem gave one answer, within a source and between several. */
#include "common/model/checksums.h"

#include "common/model/groups.h"
#include "tests/support/points.h"

#include <math.h>

/* "KEYS -> CHECKSUM ..." gives a point a launch for each checksum; "-" is one that gave none. */
static void add_point(struct results *source, const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, " -> ", 2);
    g_auto(GStrv) checksums = g_strsplit(parts[1], " ", -1);
    struct point *point = source_add(source, parts[0]);
    g_autoptr(GString) name = g_string_new(NULL);
    group_name_add_keys(name, point, &KEYS_OF_PROBLEM);
    group_id(point->problem, name);
    for (char **checksum = checksums; *checksum; checksum++) {
        struct launch *launch = launch_create(point->rounds + 1, STATUS_OK);
        launch->checksum = g_str_equal(*checksum, "-") ? NULL : g_strdup(*checksum);
        point_add_launch(point, launch);
    }
}

/* A bar parts the sources, and a comma their points. */
static GPtrArray *sources_of(const char *text) {
    GPtrArray *sources = g_ptr_array_new_with_free_func((GDestroyNotify)results_destroy);
    g_auto(GStrv) texts = g_strsplit(text, " | ", -1);
    for (char **each = texts; *each; each++) {
        struct results *source = source_create("e");
        g_auto(GStrv) points = g_strsplit(*each, ", ", -1);
        for (char **point = points; *point; point++)
            add_point(source, *point);
        g_ptr_array_add(sources, source);
    }
    return sources;
}

static GPtrArray *points_of(const GPtrArray *sources, guint source) {
    return ((const struct results *)sources->pdata[source])->points;
}

/* A letter for each point: mismatched, confirmed, or "." for neither. */
static void assert_checks_of(const GPtrArray *sources, const char *expected) {
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint s = 0; s < sources->len; s++)
        g_ptr_array_add(all, points_of(sources, s));
    g_autoptr(GHashTable) checks = checksums_verify(all);
    g_autoptr(GString) letters = g_string_new(NULL);
    for (guint s = 0; s < sources->len; s++)
        for (guint i = 0; i < points_of(sources, s)->len; i++) {
            const struct check *check =
                g_hash_table_lookup(checks, points_of(sources, s)->pdata[i]);
            g_assert_false(check->is_mismatched && check->is_confirmed);
            g_string_append(letters, check->is_mismatched ? "m" : check->is_confirmed ? "c" : ".");
        }
    g_assert_cmpstr(letters->str, ==, expected);
}

static void assert_checks(const char *text, const char *expected) {
    g_autoptr(GPtrArray) sources = sources_of(text);
    g_test_message("%s", text);
    assert_checks_of(sources, expected);
}

static void two_answers(void) {
    g_assert_true(checksums_agree("0xab", "0xab", NAN));
    g_assert_false(checksums_agree("1.5", "1.50", NAN));
    g_assert_true(checksums_agree("1.5", "1.50", 0));
    g_assert_true(checksums_agree("-99", "-100", 0.011));
    g_assert_false(checksums_agree("-99", "-100", 0.009));
    g_assert_false(checksums_agree("one", "1", 2));
    g_assert_false(checksums_agree("18446744073709551615", "18446744073709551614", NAN));
}

static void the_majority_of_sources_is_right(void) {
    assert_checks("size=1 -> a | size=1 -> a", "cc");
    assert_checks("size=1 -> a | size=2 -> b", "..");
    assert_checks("size=1 -> a | size=1 -> -", "..");
    assert_checks("size=1 -> a | size=1 -> b", "mm");
    assert_checks("size=1 -> b | size=1 -> a | size=1 -> a", "mcc");
}

static void a_label_of_a_source_has_one_vote(void) {
    assert_checks("cores=1 -> a, cores=2 -> a | cores=1 -> b", "mmm");
    assert_checks("label=x -> a, label=y -> a | label=x -> b", "ccm");
}

static void one_that_disagrees_with_itself_has_no_vote(void) {
    assert_checks("size=1 -> a b | size=1 -> c", "m.");
    assert_checks("cores=1 -> a, cores=2 -> b | cores=1 -> b", "mm.");
    g_autoptr(GPtrArray) sources = sources_of("size=1 -> a | size=1 -> b");
    ((struct point *)points_of(sources, 0)->pdata[0])->mismatch = true;
    assert_checks_of(sources, "m.");
}

static void the_loosest_tolerance_holds_for_the_whole_range(void) {
    assert_checks("tolerance=0.1 -> 100 | tolerance=0.001 -> 105", "cc");
    assert_checks("tolerance=0.1 -> 1.5 | size=1 -> 999.5", "..");
    assert_checks("tolerance=0.1 -> 1.5 | cores=2 -> 999.5", "mm");
    assert_checks("tolerance=0.1 -> 100 92 108", "m");
}

static void a_program_may_lie_at_another_path(void) {
    assert_checks("command=/a/solve 1 -> x | command=/b/solve 1 -> x", "cc");
    assert_checks("command=/a/solve 1 -> x | command=/b/solve 1 -> y", "mm");
    assert_checks("command=/a/solve 1 -> x | command=/b/solve 2 -> y", "..");
    assert_checks("command=/a/solve -> x, command=/b/solve -> y | command=/c/solve -> z", "...");
}

static void foreign_points_go_by_the_keys_that_they_have(void) {
    g_autoptr(GPtrArray) sources =
        sources_of("command=/a/sort -> x | command=/b/sum -> y | command=/c/sum -> y");
    for (guint s = 0; s < sources->len; s++)
        record_unset(((struct point *)points_of(sources, s)->pdata[0])->request, "command");
    assert_checks_of(sources, ".cc");
}

static void assert_inferred(const char *text, const char *expected) {
    g_autoptr(GPtrArray) sources = sources_of(text);
    for (guint s = 0; s < sources->len; s++)
        points_infer_tolerance(points_of(sources, s));
    g_test_message("%s", text);
    assert_checks_of(sources, expected);
}

static void an_inferred_tolerance_is_the_smallest(void) {
    assert_inferred("cores=1 -> 1.5 1.6, cores=2 -> 1.7", "cc");
    assert_inferred("size=1 -> 1.5 1.7 | size=1 -> 1.6", "cc");
    assert_inferred("size=1 -> 1.5 1.7 | size=1 -> 1.71", "mm");
    assert_inferred("size=1 -> 1.5 | size=1 -> 999.5", "mm");
    assert_inferred("size=1 -> 1 9, size=2 -> 1 | size=2 -> 2", ".mm");
    assert_inferred("size=1 -> a b", "m");
    assert_inferred("tolerance=0.01 -> 1.5 1.7", "m");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/checksums/agree", two_answers);
    g_test_add_func("/checksums/majority", the_majority_of_sources_is_right);
    g_test_add_func("/checksums/labels", a_label_of_a_source_has_one_vote);
    g_test_add_func("/checksums/no-vote", one_that_disagrees_with_itself_has_no_vote);
    g_test_add_func("/checksums/tolerance", the_loosest_tolerance_holds_for_the_whole_range);
    g_test_add_func("/checksums/paths", a_program_may_lie_at_another_path);
    g_test_add_func("/checksums/foreign", foreign_points_go_by_the_keys_that_they_have);
    g_test_add_func("/checksums/inferred", an_inferred_tolerance_is_the_smallest);
    return g_test_run();
}
