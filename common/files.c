/* Folders, and the programs that lie beside this one. */
#include "common/files.h"

#include <elf.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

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

bool files_fail(GError **error, const char *what, const char *path) {
    const int cause = errno;
    const bool is_full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    return (is_full ? unfinished : bad_input)(error, "%s %s: %s", what, path, g_strerror(cause));
}

bool files_is_same(int file, const char *path) {
    struct stat opened, named;
    return fstat(file, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

bool files_are_one(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

const char *files_below(const char *path, const char *folder) {
    const size_t length = folder ? strlen(folder) : 0;
    return length > 1 && strncmp(path, folder, length) == 0 && path[length] == '/'
               ? path + length + 1
               : NULL;
}

bool files_is_compiled(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return file && g_mapped_file_get_length(file) >= SELFMAG &&
           memcmp(g_mapped_file_get_contents(file), ELFMAG, SELFMAG) == 0;
}

bool files_exist(const char *path) {
    struct stat about;
    return lstat(path, &about) == 0;
}

bool files_start_with(const char *path, const char *pattern) {
    enum { MOST_READ = 1 << 18 };
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    g_autofree char *start = g_malloc(MOST_READ + 1);
    start[fread(start, 1, MOST_READ, file)] = '\0';
    fclose(file);
    return g_regex_match_simple(pattern, start, G_REGEX_RAW | G_REGEX_ANCHORED, 0);
}

bool files_append(int file, const GString *text) {
    for (size_t done = 0; done < text->len;) {
        const ssize_t written = write(file, text->str + done, text->len - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

bool files_make_folder(const char *folder, GError **error) {
    return g_mkdir_with_parents(folder, 0777) == 0 ||
           files_fail(error, "cannot make the folder", folder);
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
