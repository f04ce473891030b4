/* Reads a results folder, or a file that Shoal may not have written, into the model. */
#include "analysis/import/import.h"

#include "analysis/import/clean.h"
#include "analysis/import/formats.h"
#include "analysis/import/labels.h"
#include "analysis/import/points.h"
#include "common/text.h"

static const struct format {
    bool (*is)(const char *text); /* NULL takes anything */
    bool (*read)(struct sheet *sheet, char *text, GError **error);
} formats[] = {{json_is, json_read}, {extrap_is, extrap_read}, {NULL, table_read}};

struct results *import_text(const char *path, char *text, const struct import_options *options,
                            GPtrArray *notes, GError **error) {
    g_autoptr(Sheet) sheet = sheet_create(path, options, notes);
    const struct format *format = formats;
    while (format->is && !format->is(text))
        format++;
    if (!format->read(sheet, text, error))
        return NULL;
    labels_read_commands(sheet);
    return sheet_clean(sheet, error) ? points_of_sheet(sheet, error) : NULL;
}

struct results *import_path(const char *path, const struct import_options *options,
                            GPtrArray *notes, GError **error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return results_load(path, error);
    const bool is_piped = g_str_equal(path, "-");
    char *text =
        text_read_file(is_piped ? "/dev/stdin" : path, (uint64_t)sheet_most_bytes(), error);
    return text ? import_text(is_piped ? "stdin" : path, text, options, notes, error) : NULL;
}
