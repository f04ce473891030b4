/* Text broken between words. */
#include "common/wrap.h"

#include <glib.h>
#include <stdlib.h>

static void test_wrap(void) {
    static const char *const examples[][3] = {
        {"> ", "one two three four", "> one two\n  three\n  four\n"},
        {"", "äöü äöü äö ü", "äöü äöü äö\n  ü\n"},
        {"", "a /a/very/long/path b", "a /a/very/long/path\n  b\n"},
        {"", "a  b\n c d e f g", "a  b\n c d e f g\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        char *got = NULL;
        size_t length = 0;
        FILE *out = open_memstream(&got, &length);
        wrap_print(out, examples[i][0], examples[i][1], 2, 10);
        fclose(out);
        g_assert_cmpstr(got, ==, examples[i][2]);
        free(got);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/wrap/lines", test_wrap);
    return g_test_run();
}
