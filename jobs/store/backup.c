/* The copies are named by their digests, and those of companions by their files. So the copies that
 * a killed run leaves behind serve the next. */
#include "jobs/store/backup.h"

#include "common/files.h"
#include "jobs/store/manifests.h"
#include "jobs/system/copy.h"

#include <unistd.h>

struct saved_file {
    struct manifest_entry entry; /* whose value is the name of its copy */
    const struct point *point;   /* that measured it; NULL for a companion */
};

struct backup {
    const struct folder *folder;
    char *copies;
    GArray *files;     /* struct saved_file */
    GHashTable *paths; /* of those, interned */
};

static char *copy_of(const struct backup *backup, const struct manifest_entry *entry) {
    return g_build_filename(backup->copies, entry->value, NULL);
}

static bool is_unchanged(const struct manifest_entry *entry) {
    return digest_of_file(entry->path, DIGEST_WHOLE) == entry->value;
}

/* A file that has changed already, and has no copy, is for the check of the manifests to find. */
static bool save(struct backup *backup, struct saved_file file, GError **error) {
    g_autofree char *copy = copy_of(backup, &file.entry);
    const bool has_copy = digest_of_file(copy, DIGEST_WHOLE) == file.entry.value;
    if (!g_hash_table_add(backup->paths, (gpointer)file.entry.path) ||
        !(has_copy || is_unchanged(&file.entry)))
        return true;
    g_array_append_val(backup->files, file);
    return has_copy || copy_file(file.entry.path, copy, error);
}

static bool save_point(struct backup *backup, const struct manifests *manifests,
                       const struct point *point, GError **error) {
    g_autoptr(Manifest) measured = manifests_measured_files(manifests, point);
    for (guint i = 0; i < measured->entries->len; i++) {
        const struct manifest_entry *entry = measured->entries->pdata[i];
        if (!g_hash_table_contains(backup->paths, entry->path) &&
            manifest_may_be_built(entry, point, backup->folder->path) &&
            !save(backup, (struct saved_file){*entry, point}, error))
            return false;
    }
    return true;
}

struct backup *backup_create(const struct folder *folder, const GPtrArray *points, GError **error) {
    g_autoptr(Backup) backup = g_new(struct backup, 1);
    *backup = (struct backup){folder, g_build_filename(folder->path, "builds", "measured", NULL),
                              g_array_new(false, false, sizeof(struct saved_file)),
                              g_hash_table_new(NULL, NULL)};
    g_autoptr(Manifests) manifests = manifests_open(folder, NULL, error);
    for (guint i = 0; manifests && i < points->len; i++)
        if (!save_point(backup, manifests, points->pdata[i], error))
            return NULL;
    return manifests ? g_steal_pointer(&backup) : NULL;
}

void backup_destroy(struct backup *backup) {
    if (!backup)
        return;
    g_free(backup->copies);
    g_array_unref(backup->files);
    g_hash_table_unref(backup->paths);
    g_free(backup);
}

bool backup_add_companion(struct backup *backup, const char *path, GError **error) {
    g_autofree char *name = g_path_get_basename(path);
    const struct saved_file file = {
        .entry = {.value = g_intern_string(name), .path = g_intern_string(path)}};
    g_autofree char *copy = copy_of(backup, &file.entry);
    if (!backup->files->len || access(path, F_OK) != 0)
        return true;
    g_array_append_val(backup->files, file);
    return access(copy, F_OK) == 0 || copy_file(path, copy, error);
}

bool backup_restore(struct backup *backup, GError **error) {
    const struct saved_file *files = (const struct saved_file *)backup->files->data;
    const struct saved_file *changed = NULL;
    for (guint i = 0; !changed && i < backup->files->len; i++)
        changed = files[i].point && !is_unchanged(&files[i].entry) ? &files[i] : NULL;
    for (guint i = 0; changed && i < backup->files->len; i++) {
        g_autofree char *copy = copy_of(backup, &files[i].entry);
        if (!is_unchanged(&files[i].entry) && !copy_file(copy, files[i].entry.path, error))
            return false;
    }
    files_remove_tree(backup->copies);
    return !changed ||
           manifest_refuse(&changed->entry, "has changed in its build",
                           ". The measured one is back in place, and --no-build goes on with it",
                           changed->point, backup->folder->path, error);
}
