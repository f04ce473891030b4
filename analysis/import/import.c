/* Reads a results folder, or a file, into the model. A file goes through these steps:
 *
 *   text -> sheet of cells -> sheet of values -> schema -> points
 *
 * Its format gives the first and says where the schema comes from. The others are the same for all.
 */
#include "analysis/import/import.h"

#include "analysis/import/formats.h"
#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

static const struct file_format {
    bool (*is)(const char *text, const struct import_options *options); /* NULL takes anything */
    bool (*read)(struct sheet *sheet, char *text, GError **error);
    void (*fill_schema)(struct schema *schema);
} formats[] = {
    {json_is, json_read, guess_schema}, {extrap_is, extrap_read, guess_schema},
    {imb_is, imb_read, guess_schema},   {timings_is, timings_read, timings_fill_schema},
    {NULL, table_read, guess_schema},
};

static void count_nodes(struct results *results, uint64_t cores_per_node, GPtrArray *notes) {
    bool is_used = false;
    for (guint i = 0; i < results->points->len; i++) {
        struct point *point = results->points->pdata[i];
        const uint64_t cores = MAX(point->keys.cores, MAX(point->keys.ranks, point->keys.threads));
        if (point->keys.nodes || !cores)
            continue;
        keys_set(&point->keys, KEY_NAME(nodes),
                 number_count((cores - 1) / cores_per_node + 1).text);
        experiment_set_column(point->experiment, KEY_NAME(nodes), ROLE_RESOURCE, NULL);
        is_used = true;
    }
    if (!is_used)
        text_note(notes,
                  "%s: --cores-per-node has no effect, since no point has cores but no nodes.",
                  results->folder);
}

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
    struct results *results = points_build(&schema, error);
    if (results && options->cores_per_node)
        count_nodes(results, options->cores_per_node, notes);
    return results;
}

struct results *import_path(const char *path, const struct import_options *options,
                            GPtrArray *notes, GError **error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        if (options->is_weak || options->is_strong || options->cores_per_node || options->columns ||
            options->keys || options->metrics || options->ignored || options->decimal)
            text_note(
                notes, "%s: the flags for reading a file have no effect on a results folder.%s",
                path,
                options->is_weak ? " In place of --weak, set scaling = weak in its sweep." : "");
        return results_load(path, error);
    }
    const bool is_piped = g_str_equal(path, "-");
    char *text =
        text_read_file(is_piped ? "/dev/stdin" : path, (uint64_t)sheet_most_bytes(), error);
    return text ? import_text(is_piped ? "stdin" : path, text, options, notes, error) : NULL;
}

/* ---- The flags ---- */

static gboolean take_flag(const char *flag, const char *value, void *data, GError **error) {
    struct import_options *options = data;
    if (!g_utf8_validate(value, -1, NULL))
        return bad_input(error, "%s: the value is not UTF-8", flag);
    if (g_str_has_suffix(flag, "decimal")) {
        options->decimal = has_match("^(comma|,)$", value) ? ',' : '.';
        return has_match("^(point|comma|[.,])$", value) ||
               bad_input(error, "%s %s: write point or comma", flag, value);
    }
    if (g_str_has_suffix(flag, "node"))
        return (number_parse_count(value, &options->cores_per_node) && options->cores_per_node) ||
               bad_input(error, "%s: expected a whole number, such as 128, not \"%s\"", flag,
                         value);
    char ***list = g_str_has_suffix(flag, "column")   ? &options->columns
                   : g_str_has_suffix(flag, "key")    ? &options->keys
                   : g_str_has_suffix(flag, "metric") ? &options->metrics
                                                      : &options->ignored;
    if (list == &options->columns && !has_match("^[^=]+=.", value))
        return bad_input(error, "%s %s: write Shoal's name, then the file's, as in seconds=time",
                         flag, value);
    guint count = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = g_strdup(value);
    (*list)[count + 1] = NULL;
    return true;
}

static gboolean take_scaling(const char *flag, G_GNUC_UNUSED const char *value, void *data,
                             GError **error) {
    struct import_options *options = data;
    *(g_str_has_suffix(flag, "weak") ? &options->is_weak : &options->is_strong) = true;
    return !(options->is_weak && options->is_strong) ||
           bad_input(error, "give --weak or --strong, not both");
}

void import_add_flags(GOptionContext *context, struct import_options *options) {
    /* As file names, the values are taken as they are in any locale. */
    enum { RAW = G_OPTION_FLAG_FILENAME };
    const GOptionEntry flags[] = {
        {"column", 0, RAW, G_OPTION_ARG_CALLBACK, take_flag,
         "Read a column under another name: seconds=time", "NAME=HEADING"},
        {"key", 0, RAW, G_OPTION_ARG_CALLBACK, take_flag, "This column tells points apart",
         "HEADING"},
        {"metric", 0, RAW, G_OPTION_ARG_CALLBACK, take_flag, "This column was measured", "HEADING"},
        {"ignore", 0, RAW, G_OPTION_ARG_CALLBACK, take_flag, "Pass over this column", "HEADING"},
        {"decimal", 0, RAW, G_OPTION_ARG_CALLBACK, take_flag,
         "The decimal mark, where a file leaves it in doubt", "point|comma"},
        {"cores-per-node", 0, RAW, G_OPTION_ARG_CALLBACK, take_flag,
         "Count nodes, where a file has only cores", "N"},
        {"weak", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, take_scaling,
         "In this file, the problem grows with the processors", NULL},
        {"strong", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, take_scaling,
         "In this file, it does not", NULL},
        {0},
    };
    GOptionGroup *group = g_option_group_new("csv", "", "", options, NULL);
    g_option_group_add_entries(group, flags);
    g_option_context_set_main_group(context, group);
}

void import_options_clear(struct import_options *options) {
    g_strfreev(options->columns);
    g_strfreev(options->keys);
    g_strfreev(options->metrics);
    g_strfreev(options->ignored);
}
