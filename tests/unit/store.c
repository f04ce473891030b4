/* CSV, journals, and the check of checksums. */
#include "common/csv.h"
#include "common/files.h"
#include "common/model/checksums.h"
#include "common/results/journal.h"
#include "common/results/results.h"

#include <string.h>

static void test_csv_round_trip(void) {
    static const char *const pieces[] = {"a", ",", "\"", "\n", "\r", "=",
                                         "'", "-", "1",  " ",  "ü",  "@"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 3000; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int length = g_rand_int_range(random, 0, 6); length > 0; length--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autoptr(GString) out = g_string_new(NULL);
        csv_add(out, text->str);
        csv_add_guarded(out, text->str);
        csv_end_row(out);
        g_autoptr(CsvReader) reader = csv_reader_create("f", out->str, out->len, ',');
        struct csv_row row;
        g_assert_true(csv_read(reader, &row, NULL));
        g_assert_cmpuint(row.count, ==, 2);
        g_assert_cmpstr(row.fields[0], ==, text->str);
        g_assert_cmpstr(csv_unguard(row.fields[1]), ==, text->str);
        g_assert_true(*row.fields[1] != '=' && *row.fields[1] != '@');
        g_assert_false(csv_read(reader, &row, NULL));
    }
}

static struct results *one_point(const char *folder) {
    struct results *results = results_create(folder);
    g_ptr_array_add(results->experiments, experiment_create("e", "w", ""));
    struct point *point = point_create(results->experiments->pdata[0]);
    g_strlcpy(point->id, "0123456789abcdef", sizeof point->id);
    results_add_point(results, point);
    return results;
}

static struct launch *add_launch(struct point *point, const char *checksum) {
    struct launch *launch = launch_create(point->launches->len + 1, STATUS_OK);
    const struct repetition repetitions[] = {{0.1, 7}, {1.0 / 3, 8}};
    launch->attempt = launch->round;
    launch->checksum = g_strdup(checksum);
    g_array_append_vals(launch->repetitions, repetitions, 2);
    point_add_launch(point, launch);
    return launch;
}

static guint launches_in(const char *folder, const char *text, size_t length) {
    g_autofree char *path = g_build_filename(folder, "journal.csv", NULL);
    g_assert_true(
        g_file_set_contents_full(path, text, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(Results) results = one_point(folder);
    g_assert_true(journals_read(folder, results->by_id, results->runs, NULL));
    const struct point *point = results->points->pdata[0];
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        g_assert_cmpstr(launch->checksum, ==, "a,\"b\"");
        g_assert_cmpstr(record_get(launch->notes, "note"), ==, "x=y");
        g_assert_cmpstr(launch->run, ==, "r");
        g_assert_cmpfloat(g_array_index(launch->repetitions, struct repetition, 1).seconds, ==,
                          1.0 / 3);
        g_assert_cmpfloat(g_array_index(launch->repetitions, struct repetition, 1).work, ==, 8);
    }
    return point->launches->len;
}

static void test_a_launch_is_whole_or_absent(void) {
    g_autofree char *folder = g_dir_make_tmp("shoal-XXXXXX", NULL);
    g_autoptr(Results) results = one_point(folder);
    g_autoptr(GString) journal = g_string_new(NULL);
    size_t first_end = 0;
    for (int i = 0; i < 2; i++) {
        struct launch *launch = add_launch(results->points->pdata[0], "a,\"b\"");
        record_set(launch->notes, "note", "x=y");
        launch->run = "r";
        first_end = journal->len;
        journal_format_launch(journal, results->points->pdata[0], launch);
    }
    for (size_t cut = 0; cut <= journal->len; cut++)
        g_assert_cmpuint(launches_in(folder, journal->str, cut), ==,
                         (cut >= first_end) + (cut == journal->len));
    *strstr(journal->str, "0.333") = '1';
    g_assert_cmpuint(launches_in(folder, journal->str, journal->len), ==, 1);
    files_remove_tree(folder);
}

static void test_checksums(void) {
    static const struct {
        const char *first, *second, *tolerance;
        bool same_problem, mismatch;
    } examples[] = {
        {"0x1", "0x1", NULL, true, false},     {"0x1", "0x2", NULL, true, true},
        {"0x1", "0x2", NULL, false, false},    {"1.0", "1.00", NULL, true, true},
        {"1.0", "1.00", "0", true, false},     {"1000", "1000.5", "0.001", true, false},
        {"1000", "1002", "0.001", true, true}, {"1", "one", "0.5", true, true},
        {"1", NULL, NULL, true, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(GPtrArray) points = g_ptr_array_new_with_free_func((GDestroyNotify)point_destroy);
        for (int j = 0; j < 2; j++) {
            struct point *point = point_create(NULL);
            point->problem[0] = j && !examples[i].same_problem ? 'b' : 'a';
            if (examples[i].tolerance)
                keys_set(&point->keys, "tolerance", examples[i].tolerance);
            add_launch(point, j ? examples[i].second : examples[i].first);
            g_ptr_array_add(points, point);
        }
        points_verify(points);
        for (guint j = 0; j < 2; j++)
            g_assert_cmpint(point_status(points->pdata[j]), ==,
                            examples[i].mismatch ? STATUS_MISMATCH : STATUS_OK);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/store/csv-round-trip", test_csv_round_trip);
    g_test_add_func("/store/a-launch-is-whole-or-absent", test_a_launch_is_whole_or_absent);
    g_test_add_func("/store/checksums", test_checksums);
    return g_test_run();
}
