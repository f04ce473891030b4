/* Reads results folders and foreign files into a study. */
#include "analysis/study/sources.h"

#include "common/error.h"

static char *last_part(const char *path) {
    if (g_str_equal(path, "-"))
        return g_strdup("stdin");
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    char *name = g_path_get_basename(whole);
    if (g_str_has_suffix(name, ".csv"))
        name[strlen(name) - strlen(".csv")] = '\0';
    return name;
}

char *source_name(const char *const *paths, size_t index) {
    g_autofree char *name = last_part(paths[index]);
    for (size_t i = 0; paths[i]; i++) {
        g_autofree char *other = last_part(paths[i]);
        if (i != index && g_str_equal(name, other))
            return g_utf8_make_valid(paths[index], -1);
    }
    return g_utf8_make_valid(name, -1);
}

bool study_read(struct study *study, const char *const *paths, const struct import_options *options,
                GError **error) {
    for (size_t i = 0; paths[i]; i++) {
        for (size_t earlier = 0; earlier < i; earlier++)
            if (g_str_equal(paths[earlier], paths[i]))
                return bad_input(error, "%s is named twice", paths[i]);
        g_autofree char *source = paths[1] ? source_name(paths, i) : NULL;
        struct results *results = import_path(paths[i], options, study->notes, error);
        if (!results)
            return false;
        study_add(study, results, source);
    }
    return true;
}
