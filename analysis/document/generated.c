/* A folder of generated files that users may edit: charts/ and tables/. */
#include "analysis/document/generated.h"

#include "common/error.h"
#include "common/files.h"
#include "common/text.h"

#include <errno.h>
#include <glib/gstdio.h>

struct generated {
    const struct generated_kind *kind;
    char *folder;
    GHashTable *current; /* the names put */
};

static bool refuse(const char *path, GError **error) {
    return bad_input(error,
                     "%s is not as Shoal writes it, so Shoal will not replace it; move it away, or "
                     "choose another folder with -o",
                     path);
}

bool generated_check_file(const char *folder, const char *name, const char *signature,
                          GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    /* A power cut can leave a new file empty. */
    g_autofree char *or_empty = g_strconcat("\\z|", signature, NULL);
    return !files_exist(path) || files_start_with(path, or_empty) || refuse(path, error);
}

struct generated *generated_open(const char *parent, const struct generated_kind *kind,
                                 GError **error) {
    g_autoptr(Generated) files = g_new(struct generated, 1);
    *files = (struct generated){kind, g_build_filename(parent, kind->folder, NULL),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return files_make_folder(files->folder, error) ? g_steal_pointer(&files) : NULL;
}

void generated_destroy(struct generated *files) {
    if (!files)
        return;
    g_hash_table_unref(files->current);
    g_free(files->folder);
    g_free(files);
}

const char *generated_folder(const struct generated *files) {
    return files->folder;
}

char *generated_path(const struct generated *files, const char *name, const char *extension) {
    return g_strconcat(files->folder, G_DIR_SEPARATOR_S, name, extension, NULL);
}

static char *stamp_start(const struct generated *files, const char *name) {
    return g_strdup_printf("%s Written by Shoal as %s%s, checksum ", files->kind->comment, name,
                           files->kind->extension);
}

static char *stamped(const struct generated *files, const char *name, const char *text) {
    g_autofree char *start = stamp_start(files, name);
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strdup_printf("%s%s%.16s%s\n", text, start, sum,
                           files->kind->comment_end ? files->kind->comment_end : "");
}

enum authorship { UNSTAMPED, EDITED, UNTOUCHED };

static enum authorship authorship(const struct generated *files, const char *name,
                                  const char *text) {
    g_autofree char *start = stamp_start(files, name);
    const char *stamp = g_strrstr(text, start);
    if (!stamp)
        return UNSTAMPED;
    g_autofree char *body = g_strndup(text, (size_t)(stamp - text));
    g_autofree char *expected = stamped(files, name, body);
    return g_str_equal(expected, text) ? UNTOUCHED : EDITED;
}

/* Moves a file and its companions to edited/, or to edited/2/ and so on if that has the name. */
static bool set_aside(const struct generated *files, const char *name, GError **error) {
    g_autofree char *path = generated_path(files, name, files->kind->extension);
    g_autofree char *folder = g_build_filename(files->folder, "edited", NULL);
    g_autofree char *target = g_strconcat(folder, "/", name, files->kind->extension, NULL);
    for (unsigned copy = 2; g_file_test(target, G_FILE_TEST_EXISTS); copy++) {
        g_free(folder);
        g_free(target);
        folder = g_strdup_printf("%s/edited/%u", files->folder, copy);
        target = g_strconcat(folder, "/", name, files->kind->extension, NULL);
    }
    if (!files_make_folder(folder, error))
        return false;
    if (g_rename(path, target) != 0)
        return bad_input(error, "%s: cannot move it to %s: %s", path, folder, g_strerror(errno));
    for (const char *const *extension = files->kind->companions; *extension; extension++) {
        g_autofree char *from = generated_path(files, name, *extension);
        g_autofree char *to = g_strconcat(folder, "/", name, *extension, NULL);
        g_rename(from, to);
    }
    message("%s was edited; that version is now %s", path, target);
    return true;
}

/* `text` is what the file holds now, or NULL. */
static bool clear(const struct generated *files, const char *name, const char *text,
                  GError **error) {
    if (text && authorship(files, name, text) != UNTOUCHED)
        return set_aside(files, name, error);
    for (const char *const *extension = files->kind->companions; *extension; extension++) {
        g_autofree char *path = generated_path(files, name, *extension);
        g_remove(path);
    }
    g_autofree char *path = generated_path(files, name, files->kind->extension);
    g_remove(path);
    return true;
}

static char *read_or_null(const struct generated *files, const char *name) {
    g_autofree char *path = generated_path(files, name, files->kind->extension);
    char *text = NULL;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static bool has_file(const struct generated *files, const char *name, const char *extension) {
    g_autofree char *path = generated_path(files, name, extension);
    return files_exist(path);
}

bool generated_check(const char *parent, const struct generated_kind *kind, const char *name,
                     GError **error) {
    g_autofree char *folder = g_build_filename(parent, kind->folder, NULL);
    const struct generated files = {.kind = kind, .folder = folder};
    if (files_exist(folder) && !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return refuse(folder, error);
    g_autofree char *text = read_or_null(&files, name);
    if ((text && (!*text || authorship(&files, name, text) != UNSTAMPED)) ||
        (kind->telltale && has_file(&files, name, kind->telltale)))
        return true;
    const char *taken = has_file(&files, name, kind->extension) ? kind->extension : NULL;
    for (const char *const *extension = kind->companions; !taken && *extension; extension++)
        taken = has_file(&files, name, *extension) ? *extension : NULL;
    g_autofree char *path = taken ? generated_path(&files, name, taken) : NULL;
    return !path || refuse(path, error);
}

bool generated_are_all_ours(const char *parent, const struct generated_kind *kind) {
    g_autofree char *folder = g_build_filename(parent, kind->folder, NULL);
    g_autoptr(GPtrArray) paths = files_list(folder, kind->extension, NULL);
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        name[strlen(name) - strlen(kind->extension)] = '\0';
        if (!generated_check(parent, kind, name, NULL))
            return false;
    }
    return paths;
}

bool generated_put(struct generated *files, const char *name, const char *text, GError **error) {
    g_autofree char *path = generated_path(files, name, files->kind->extension);
    g_autofree char *old = read_or_null(files, name), *new = stamped(files, name, text);
    g_hash_table_add(files->current, g_strdup(name));
    return g_strcmp0(old, new) == 0 ||
           (clear(files, name, old, error) && text_write_file(path, new, strlen(new), error));
}

bool generated_remove(const struct generated *files, const char *name, GError **error) {
    g_autofree char *text = read_or_null(files, name);
    return !text || authorship(files, name, text) == UNSTAMPED || clear(files, name, text, error);
}

bool generated_sweep(struct generated *files, GError **error) {
    g_autoptr(GDir) dir = g_dir_open(files->folder, 0, error);
    if (!dir)
        return false;
    for (const char *file; (file = g_dir_read_name(dir));) {
        if (!g_str_has_suffix(file, files->kind->extension))
            continue;
        g_autofree char *name = g_strndup(file, strlen(file) - strlen(files->kind->extension));
        if (!g_hash_table_contains(files->current, name) && !generated_remove(files, name, error))
            return false;
    }
    return true;
}
