/* Reads results folders and CSV files into a study. */
#include "analysis/import/import.h"

#include "common/error.h"
#include "common/text.h"

static const uint64_t LARGEST_CSV = UINT64_C(16) << 30;

static char *last_part(const char *path) {
    if (g_str_equal(path, "-"))
        return g_strdup("stdin");
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    char *name = g_path_get_basename(whole);
    if (g_str_has_suffix(name, ".csv"))
        name[strlen(name) - strlen(".csv")] = '\0';
    return name;
}

char *import_source_name(const char *const *paths, size_t index) {
    g_autofree char *name = last_part(paths[index]);
    for (size_t i = 0; paths[i]; i++) {
        g_autofree char *other = last_part(paths[i]);
        if (i != index && g_str_equal(name, other))
            return g_utf8_make_valid(paths[index], -1);
    }
    return g_utf8_make_valid(name, -1);
}

static bool import_path(struct study *study, const char *path, const char *source,
                        const struct import_options *options, GError **error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autoptr(Results) results = results_load(path, error);
        if (results)
            import_results(study, results, source);
        return results != NULL;
    }
    bool piped = g_str_equal(path, "-");
    char *text = text_read_file(piped ? "/dev/stdin" : path, LARGEST_CSV, error);
    return text && import_csv(study, piped ? "stdin" : path, text, source, options, error);
}

bool import_paths(struct study *study, const char *const *paths,
                  const struct import_options *options, GError **error) {
    for (size_t i = 0; paths[i]; i++) {
        for (size_t earlier = 0; earlier < i; earlier++)
            if (g_str_equal(paths[earlier], paths[i]))
                return bad_input(error, "%s is named twice", paths[i]);
        g_autofree char *source = paths[1] ? import_source_name(paths, i) : NULL;
        if (!import_path(study, paths[i], source, options, error))
            return false;
    }
    return true;
}
