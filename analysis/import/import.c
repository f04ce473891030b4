/* Reads a results folder, or a file that Shoal may not have written, into the model. */
#include "analysis/import/import.h"

#include "common/text.h"

static const uint64_t LARGEST_FILE = UINT64_C(16) << 30;

struct results *import_path(const char *path, const struct import_options *options,
                            GPtrArray *notes, GError **error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return results_load(path, error);
    const bool is_piped = g_str_equal(path, "-");
    char *text = text_read_file(is_piped ? "/dev/stdin" : path, LARGEST_FILE, error);
    return text ? import_text(is_piped ? "stdin" : path, text, options, notes, error) : NULL;
}
