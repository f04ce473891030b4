/* The copies are named by their digests, and those of companions by their files. So the copies that
 * a killed run leaves behind serve the next. */
#include "jobs/store/backup.h"

#include "common/files.h"
#include "jobs/store/manifests.h"
#include "jobs/system/copy.h"

#include <stdio.h>
#include <unistd.h>

struct saved_file {
    struct manifest_entry entry; /* whose value is the name of its copy */
    const struct point *point;   /* that measured it */
};

struct backup {
    const struct folder *folder;
    char *copies;
    GArray *files;         /* struct saved_file */
    GHashTable *paths;     /* of those, interned */
    GPtrArray *companions; /* their paths */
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
            (manifest_may_be_built(entry, point, backup->folder->path) ||
             (entry->kind == ENTRY_INPUT && entry->is_traced)) &&
            !save(backup, (struct saved_file){*entry, point}, error))
            return false;
    }
    return true;
}

struct backup *backup_create(const struct folder *folder, const GPtrArray *points, GError **error) {
    g_autoptr(Backup) backup = g_new(struct backup, 1);
    *backup = (struct backup){folder, g_build_filename(folder->path, "builds", "measured", NULL),
                              g_array_new(false, false, sizeof(struct saved_file)),
                              g_hash_table_new(NULL, NULL), g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(Manifests) manifests = manifests_open(folder, NULL, NULL, error);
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
    g_ptr_array_unref(backup->companions);
    g_free(backup);
}

static char *copy_of_companion(const struct backup *backup, const char *path) {
    return g_strconcat(backup->copies, strrchr(path, '/'), NULL);
}

static bool replace(const char *source, const char *target, GError **error) {
    files_remove_tree(target);
    return rename(source, target) == 0 || files_fail(error, "cannot write", target);
}

/* A copy gets its name only once it is whole. */
bool backup_add_companion(struct backup *backup, const char *path, GError **error) {
    g_autofree char *copy = copy_of_companion(backup, path);
    g_autofree char *draft = g_strconcat(copy, ".new", NULL);
    const bool has_copy = access(copy, F_OK) == 0;
    if (!backup->files->len || !(has_copy || access(path, F_OK) == 0))
        return true;
    g_ptr_array_add(backup->companions, g_strdup(path));
    files_remove_tree(draft);
    return has_copy || (copy_tree(path, draft, error) && replace(draft, copy, error));
}

static bool put_companions_back(const struct backup *backup, GError **error) {
    for (guint i = 0; i < backup->companions->len; i++) {
        g_autofree char *copy = copy_of_companion(backup, backup->companions->pdata[i]);
        if (!replace(copy, backup->companions->pdata[i], error))
            return false;
    }
    return true;
}

static bool put_files_back(const struct backup *backup, GError **error) {
    for (guint i = 0; i < backup->files->len; i++) {
        const struct manifest_entry *entry =
            &g_array_index(backup->files, struct saved_file, i).entry;
        g_autofree char *copy = copy_of(backup, entry);
        if (!is_unchanged(entry) && !copy_file(copy, entry->path, error))
            return false;
    }
    return true;
}

/* Those of other builds stay. */
static void remove_copies(const struct backup *backup) {
    for (guint i = 0; i < backup->companions->len; i++) {
        g_autofree char *copy = copy_of_companion(backup, backup->companions->pdata[i]);
        files_remove_tree(copy);
    }
    for (guint i = 0; i < backup->files->len; i++) {
        g_autofree char *copy =
            copy_of(backup, &g_array_index(backup->files, struct saved_file, i).entry);
        unlink(copy);
    }
    rmdir(backup->copies);
}

bool backup_restore(struct backup *backup, build_verdict has_failed, GError **error) {
    const struct saved_file *changed = NULL;
    bool any_failed = false;
    for (guint i = 0; !changed && i < backup->files->len; i++) {
        const struct saved_file *file = &g_array_index(backup->files, struct saved_file, i);
        if (has_failed(file->point, backup->folder->path))
            any_failed = true;
        else if (!is_unchanged(&file->entry))
            changed = file;
    }
    if ((changed && !put_companions_back(backup, error)) ||
        ((changed || any_failed) && !put_files_back(backup, error)))
        return false;
    if (changed || !any_failed)
        remove_copies(backup);
    return !changed ||
           manifest_refuse(&changed->entry, "has changed in its build",
                           ". The measured one is back in place, and --no-build goes on with it",
                           changed->point, backup->folder->path, error);
}
