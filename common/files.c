/* Folders, and the programs that lie beside this one. */
#include "common/files.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

#include "common/error.h"

static gint compare_paths(gconstpointer a, gconstpointer b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *files_list(const char *folder, const char *suffix, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &cause);
    if (cause && !g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOENT)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, suffix))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return g_steal_pointer(&paths);
}

bool files_make_folder(const char *folder, GError **error) {
    return g_mkdir_with_parents(folder, 0777) == 0 ||
           bad_input(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *about,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *walk) {
    remove(path);
    return 0;
}

void files_remove_tree(const char *folder) {
    enum { OPEN_FOLDERS = 16 };
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

char *files_beside_program(const char *name) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    return g_build_filename(folder, name, NULL);
}
