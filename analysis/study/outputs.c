/* What a point left in its output folder: time series, pictures and their legend. */
#include "analysis/study/outputs.h"

#include "analysis/study/axes.h"
#include "common/csv.h"
#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

#include <math.h>

enum { LARGEST_FILE = 256 << 20, LARGEST_SIDE = 4096 };

#define LEGEND_FILE "legend.csv"

static char *output_path(const struct entry *entry, const char *file) {
    g_autofree char *folder = results_output_folder(entry->results, entry->point);
    return g_build_filename(folder, file, NULL);
}

/* The names of those that end so. */
static GPtrArray *files_of(const struct entry *entry, const char *suffix) {
    g_autofree char *folder = output_path(entry, NULL);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    for (const char *file; dir && (file = g_dir_read_name(dir));)
        if (g_str_has_suffix(file, suffix) && g_utf8_validate(file, -1, NULL))
            g_ptr_array_add(files, g_strdup(file));
    return files;
}

static bool has_file(const struct entry *entry, const char *suffix) {
    g_autoptr(GPtrArray) files = files_of(entry, suffix);
    return files->len;
}

GPtrArray *outputs_series_files(const struct section *section) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < section->points->measured->len; i++) {
        g_autoptr(GPtrArray) files = files_of(section->points->measured->pdata[i], ".csv");
        for (guint f = 0; f < files->len; f++)
            if (!g_str_equal(files->pdata[f], LEGEND_FILE) &&
                !g_ptr_array_find_with_equal_func(names, files->pdata[f], g_str_equal, NULL))
                g_ptr_array_add(names, g_strdup(files->pdata[f]));
    }
    g_ptr_array_sort(names, text_compare);
    return names;
}

GPtrArray *outputs_find(const struct section *section, const char *suffix) {
    g_autoptr(GHashTable) problems = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < section->points->measured->len; i++) {
        struct entry *entry = section->points->measured->pdata[i];
        if (!g_hash_table_contains(problems, entry_problem(entry)) && has_file(entry, suffix)) {
            g_hash_table_add(problems, (char *)entry_problem(entry));
            g_ptr_array_add(found, entry);
        }
    }
    return found;
}

bool section_is_for_outputs(const struct section *section) {
    const struct view *view = section->points;
    if (view->entries->len == 1)
        return view->measured->len && has_file(entries_first(view->measured), ".ppm");
    bool is_so = view_sweeps(view, SEED_KEY) && !view_sweeps(view, section->processors);
    for (guint i = 0; is_so && i < view->measured->len; i++) {
        const struct entry *entry = view->measured->pdata[i];
        is_so = entry->point->keys.rounds == 1 && has_file(entry, ".csv");
    }
    return is_so;
}

GPtrArray *outputs_keys(const struct section *section) {
    GPtrArray *keys = g_ptr_array_new();
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        if (key->role == ROLE_PROBLEM && section_varies(section, key) &&
            (section_requests(section, key) || view_sweeps(section->points, key->name) ||
             (section->weak && key->grows)))
            g_ptr_array_add(keys, key->name);
    }
    return keys;
}

char *outputs_title(const struct entry *entry) {
    g_autoptr(GPtrArray) keys = outputs_keys(entry->section);
    return entry_name(entry, keys);
}

static struct csv_reader *open_csv(const char *path, GError **error) {
    g_autofree char *text = text_read_file(path, LARGEST_FILE, error);
    return text ? csv_reader_create(path, text, strlen(text), ',') : NULL;
}

struct record *outputs_legend(const struct entry *entry) {
    g_autofree char *path = output_path(entry, LEGEND_FILE);
    g_autoptr(CsvReader) reader = open_csv(path, NULL);
    struct record *legend = record_create();
    for (struct csv_row row; reader && csv_read(reader, &row, NULL);)
        if (row.count == 2 && g_regex_match_simple("\\A#[0-9a-fA-F]{6}\\z", row.fields[1], 0, 0))
            record_set(legend, row.fields[0], row.fields[1]);
    return legend;
}

void time_series_destroy(struct time_series *series) {
    if (!series)
        return;
    g_strfreev(series->names);
    g_array_unref(series->numbers);
    g_free(series);
}

static bool read_series(struct time_series *series, const char *path, GError **error) {
    g_autoptr(CsvReader) reader = open_csv(path, error);
    struct csv_row row;
    if (!reader || !csv_read(reader, &row, error))
        return !*error && bad_input(error, "%s: it is empty", path);
    size_t columns = row.count;
    series->names = g_new0(char *, columns + 1);
    for (size_t i = 0; i < columns; i++)
        series->names[i] = g_strdup(row.fields[i]);
    while (csv_read(reader, &row, error))
        for (size_t i = 0; i < columns; i++) {
            double value = 0;
            if (row.count != columns || !number_parse_real(row.fields[i], &value) ||
                fabs(value) > 1e99)
                return bad_input(error, "%s:%zu: expected %zu numbers", path, row.line, columns);
            g_array_append_val(series->numbers, value);
        }
    return !*error && ((columns > 1 && series->numbers->len) ||
                       bad_input(error, "%s: it has no series", path));
}

struct time_series *outputs_series(const struct entry *entry, const char *file) {
    g_autofree char *path = output_path(entry, file);
    g_autoptr(GError) error = NULL;
    struct time_series *series = g_new0(struct time_series, 1);
    series->numbers = g_array_new(false, false, sizeof(double));
    if (read_series(series, path, &error))
        return series;
    message("%s; it is not drawn", error->message);
    time_series_destroy(series);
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
    g_autoptr(GPtrArray) files = files_of(entry, ".ppm");
    g_ptr_array_sort(files, text_compare);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        if (!g_regex_match_simple("-[0-9]+\\.ppm\\z", file, 0, 0))
            continue;
        g_autofree char *path = output_path(entry, file);
        struct picture *picture = read_picture(path);
        if (!picture) {
            message("%s: not a whole PPM picture; it is not drawn", path);
            continue;
        }
        picture->step = g_ascii_strtoull(strrchr(file, '-') + 1, NULL, 10);
        g_ptr_array_add(pictures, picture);
    }
    g_ptr_array_sort(pictures, by_step);
    return pictures;
}
