/* What a point left in its output folder: a census, pictures and their legend. */
#include "analysis/charts/outputs.h"

#include "analysis/axes.h"
#include "common/csv.h"
#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

#include <math.h>

enum { LARGEST_FILE = 256 << 20, LARGEST_SIDE = 4096 };

static bool has_file(const char *folder, const char *prefix) {
    g_autoptr(GDir) dir = folder ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *file; dir && (file = g_dir_read_name(dir));)
        if (g_str_has_prefix(file, prefix))
            return true;
    return false;
}

GPtrArray *outputs_find(const struct section *section, const char *prefix) {
    g_autoptr(GHashTable) problems = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < section->timed->len; i++) {
        struct entry *entry = section->timed->pdata[i];
        if (!g_hash_table_contains(problems, entry->problem) && has_file(entry->output, prefix)) {
            g_hash_table_add(problems, entry->problem);
            g_ptr_array_add(found, entry);
        }
    }
    return found;
}

char *outputs_title(const struct entry *entry) {
    const struct section *section = entry->section;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (guint k = 0; k < section->keys->len; k++) {
        const struct key *key = section->keys->pdata[k];
        if (key->role == ROLE_PROBLEM && key->varies &&
            (key->requested || section_sweeps(section, key->name) || (section->weak && key->grows)))
            g_ptr_array_add(keys, key->name);
    }
    return entry_name(entry, keys);
}

static struct csv_reader *open_csv(const char *path, GError **error) {
    g_autofree char *text = text_read_file(path, LARGEST_FILE, error);
    return text ? csv_reader_create(path, text, strlen(text), ',') : NULL;
}

struct record *outputs_legend(const struct entry *entry) {
    g_autofree char *path = g_build_filename(entry->output, "legend.csv", NULL);
    g_autoptr(CsvReader) reader = open_csv(path, NULL);
    struct record *legend = record_create();
    for (struct csv_row row; reader && csv_read(reader, &row, NULL);)
        if (row.count == 2 && g_regex_match_simple("\\A#[0-9a-fA-F]{6}\\z", row.fields[1], 0, 0))
            record_set(legend, row.fields[0], row.fields[1]);
    return legend;
}

void census_destroy(struct census *census) {
    if (!census)
        return;
    g_strfreev(census->names);
    g_array_unref(census->numbers);
    g_free(census);
}

static bool read_census(struct census *census, const char *path, GError **error) {
    g_autoptr(CsvReader) reader = open_csv(path, error);
    struct csv_row row;
    if (!reader || !csv_read(reader, &row, error))
        return !*error && bad_input(error, "%s: it is empty", path);
    size_t columns = row.count;
    census->names = g_new0(char *, columns + 1);
    for (size_t i = 0; i < columns; i++)
        census->names[i] = g_strdup(row.fields[i]);
    while (csv_read(reader, &row, error))
        for (size_t i = 0; i < columns; i++) {
            double value = 0;
            if (row.count != columns || !number_parse_real(row.fields[i], &value) ||
                fabs(value) > 1e99)
                return bad_input(error, "%s:%zu: expected %zu numbers", path, row.line, columns);
            g_array_append_val(census->numbers, value);
        }
    return !*error && ((columns > 1 && census->numbers->len) ||
                       bad_input(error, "%s: it has no series", path));
}

struct census *outputs_census(const struct entry *entry) {
    g_autofree char *path = g_build_filename(entry->output, "census.csv", NULL);
    g_autoptr(GError) error = NULL;
    struct census *census = g_new0(struct census, 1);
    census->numbers = g_array_new(false, false, sizeof(double));
    if (read_census(census, path, &error))
        return census;
    message("%s; it is not drawn", error->message);
    census_destroy(census);
    return NULL;
}

static void picture_destroy(void *data) {
    struct picture *picture = data;
    g_bytes_unref(picture->pixels);
    g_free(picture);
}

/* Binary PPM with 255 levels and no comments. */
static struct picture *read_picture(const char *path) {
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &bytes, &length, NULL) || !g_str_has_prefix(bytes, "P6"))
        return NULL;
    char *at = bytes + 2;
    guint64 width = g_ascii_strtoull(at, &at, 10), height = g_ascii_strtoull(at, &at, 10);
    guint64 levels = g_ascii_strtoull(at, &at, 10);
    if (levels != 255 || MIN(width, height) < 1 || MAX(width, height) > LARGEST_SIDE ||
        length != (size_t)(at - bytes) + 1 + 3 * width * height)
        return NULL;
    struct picture *picture = g_new(struct picture, 1);
    *picture = (struct picture){.width = (guint)width,
                                .height = (guint)height,
                                .pixels = g_bytes_new(at + 1, 3 * width * height)};
    return picture;
}

static int by_step(const void *left, const void *right) {
    const struct picture *const *a = left, *const *b = right;
    return ((*a)->step > (*b)->step) - ((*a)->step < (*b)->step);
}

GPtrArray *outputs_pictures(const struct entry *entry) {
    GPtrArray *pictures = g_ptr_array_new_with_free_func(picture_destroy);
    g_autoptr(GDir) dir = g_dir_open(entry->output, 0, NULL);
    for (const char *file; dir && (file = g_dir_read_name(dir));) {
        if (!g_regex_match_simple("\\Asnapshot-[0-9]+\\.ppm\\z", file, 0, 0))
            continue;
        g_autofree char *path = g_build_filename(entry->output, file, NULL);
        struct picture *picture = read_picture(path);
        if (!picture) {
            message("%s: not a whole PPM picture; it is not drawn", path);
            continue;
        }
        picture->step = g_ascii_strtoull(strchr(file, '-') + 1, NULL, 10);
        g_ptr_array_add(pictures, picture);
    }
    g_ptr_array_sort(pictures, by_step);
    return pictures;
}
