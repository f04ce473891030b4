/* Reads a results folder, or a file, into the model. A file goes through these steps:
 *
 *   text -> sheet of cells -> sheet of values -> schema -> points
 *
 * Its format gives the first and says where the schema comes from. The others are the same for all.
 */
#include "analysis/import/import.h"

#include "analysis/import/formats.h"
#include "analysis/import/values.h"
#include "common/text.h"

static const struct file_format {
    bool (*is)(const char *text, const struct import_options *options); /* NULL takes anything */
    bool (*read)(struct sheet *sheet, char *text, GError **error);
    void (*fill_schema)(struct schema *schema);
} formats[] = {
    {json_is, json_read, guess_schema},
    {extrap_is, extrap_read, guess_schema},
    {timings_is, timings_read, timings_fill_schema},
    {NULL, table_read, guess_schema},
};

struct results *import_text(const char *path, char *text, const struct import_options *options,
                            GPtrArray *notes, GError **error) {
    const struct file_format *format = formats;
    while (format->is && !format->is(text, options))
        format++;
    g_autoptr(Sheet) sheet = sheet_create(path, options, notes);
    g_auto(Schema) schema = {0};
    if (!format->read(sheet, text, error) || !sheet_read_values(sheet, error) ||
        !schema_start(&schema, sheet, error))
        return NULL;
    format->fill_schema(&schema);
    return points_build(&schema, error);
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
