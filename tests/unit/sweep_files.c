/* Sweep files as people type them, and as nobody should. */
#include "tests/support/sweep_properties.h"

#include <string.h>

static const char clean[] = "[defaults]\nsteps = 5\n\n[größe]\nsize = 1, 2\nenv.Path = a:b\n";

static void assert_reads_as_clean(const char *bytes, size_t length) {
    g_autoptr(GError) error = NULL;
    g_autofree char *text = text_decode("f.ini", bytes, length, &error);
    g_assert_no_error(error);
    g_autoptr(Ini) ini = ini_parse("f.ini", text, &error);
    g_assert_no_error(error);
    g_autofree char *kept = ini_to_text(ini);
    g_assert_cmpstr(kept, ==, clean);
}

static void test_ways_of_typing(void) {
    static const char *const files[] = {
        "[defaults]\r\nsteps = 5\r\n[größe]\r\nsize = 1, 2\r\nenv.Path = a:b\r\n",
        "[defaults]\rsteps = 5\r[größe]\rsize = 1, 2\renv.Path = a:b",
        "\xEF\xBB\xBFsteps=5\n[ größe ] ; why\n  # no\n\tSIZE: 1, 2\nENV.Path\u00A0=\u00A0a:b",
        "[größe]\nsize = 1, 2\nenv.Path = a:b\n[Defaults]\nsteps = 5\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_reads_as_clean(files[i], strlen(files[i]));
}

static void test_encodings(void) {
    static const char *const encodings[] = {"UTF-16", "UTF-16LE", "UTF-16BE", "WINDOWS-1252"};
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        gsize length = 0;
        g_autofree char *bytes = g_convert(clean, -1, encodings[i], "UTF-8", NULL, &length, NULL);
        assert_reads_as_clean(bytes, length);
    }
}

static void test_errors_name_their_line(void) {
    static const char *const examples[][2] = {
        {"[a]\nsize = 1\r\n\r\nSize = 2",
         "f.ini:4: size is given twice, first at f.ini:2; keep one"},
        {"[a]\n[A]", "f.ini:2: [A] is given twice, first at f.ini:1; join or rename them"},
        {"[a\nsize = 1", "f.ini:1: a section's name stands alone in brackets: [name]"},
        {"[a] size = 1", "f.ini:1: a section's name stands alone in brackets: [name]"},
        {"[]", "f.ini:1: the section has no name"},
        {"[Shoal.x]", "f.ini:1: names that start with \"shoal.\" are reserved"},
        {"size = 1,\n  2, 3", "f.ini:2: expected key = value or [section], not \"2, 3\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(ini_parse("f.ini", examples[i][0], &error));
        g_assert_cmpstr(error->message, ==, examples[i][1]);
    }
}

static void test_mutations(void) {
    static const char *const pieces[] = {"..", " x2", "+", ",", "\"", "'",   ";",   " #",
                                         "\n", "[",   "]", "=", ":",  "max", "1e9", "0",
                                         "-",  ".",   "ö", "k", " ",  " or "};
    g_autofree char *seed = NULL;
    g_assert_true(g_file_get_contents("tests/fuzz/sweep/lists.ini", &seed, NULL, NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int accepted = 0;
    enum { TRIES = 600 };
    for (int i = 0; i < TRIES; i++) {
        g_autoptr(GString) text = g_string_new(seed);
        for (int edits = g_rand_int_range(random, 1, 6); edits > 0; edits--) {
            const gssize place = g_rand_int_range(random, 0, (gint32)text->len - 2);
            g_string_erase(text, place, g_rand_int_range(random, 0, 3));
            g_string_insert(text, place, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        }
        accepted += check_sweep_bytes(text->str, text->len);
    }
    g_assert_cmpint(accepted, >, TRIES / 4);
    g_assert_cmpint(accepted, <, TRIES);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sweep-files/ways-of-typing", test_ways_of_typing);
    g_test_add_func("/sweep-files/encodings", test_encodings);
    g_test_add_func("/sweep-files/errors-name-their-line", test_errors_name_their_line);
    g_test_add_func("/sweep-files/mutations", test_mutations);
    return g_test_run();
}
