/* A run's copies of large inputs. */
#include "jobs/launch/copies.h"

#include "common/error.h"
#include "common/files.h"
#include "jobs/system/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct copy {
    char *original, *path;
    struct stat original_was, was; /* when it was made */
};

struct copies {
    struct locks *locks;
    char *of_all_runs, *folder;
    GHashTable *by_original;
};

static void copy_destroy(struct copy *copy) {
    g_free(copy->original);
    g_free(copy->path);
    g_free(copy);
}

/* What a killed run has left goes as soon as no run has a use for the folder. */
static void remove_all_if_unused(const struct copies *copies) {
    if (locks_try(copies->locks, LOCK_COPIES))
        files_remove_tree(copies->of_all_runs);
    locks_release(copies->locks, LOCK_COPIES);
}

struct copies *copies_create(const struct folder *folder, const char *run) {
    struct copies *copies = g_new(struct copies, 1);
    *copies = (struct copies){
        folder->locks, g_build_filename(folder->path, "copies", NULL),
        g_build_filename(folder->path, "copies", run, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)copy_destroy)};
    return copies;
}

void copies_destroy(struct copies *copies) {
    files_remove_tree(copies->folder);
    remove_all_if_unused(copies);
    g_free(copies->of_all_runs);
    g_free(copies->folder);
    g_hash_table_unref(copies->by_original);
    g_free(copies);
}

static bool is_same_time(struct timespec a, struct timespec b) {
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* Opening a file makes NFS ask its server, where stat may answer from a cache. */
static bool is_still(const char *path, const struct stat *was) {
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    struct stat is;
    const bool is_same = fstat(file, &is) == 0 && is.st_ino == was->st_ino &&
                         is.st_size == was->st_size && is_same_time(is.st_mtim, was->st_mtim) &&
                         is_same_time(is.st_ctim, was->st_ctim);
    close(file);
    return is_same;
}

static struct copy *find_or_create(struct copies *copies, const char *original) {
    struct copy *copy = g_hash_table_lookup(copies->by_original, original);
    if (copy)
        return copy;
    /* A program that follows the link may go by the file's name. */
    copy = g_new0(struct copy, 1);
    copy->original = g_strdup(original);
    copy->path = g_strdup_printf("%s/%u%s", copies->folder, g_hash_table_size(copies->by_original),
                                 strrchr(original, '/'));
    g_hash_table_insert(copies->by_original, copy->original, copy);
    return copy;
}

static bool renew(struct copy *copy, const struct input *input, GError **error) {
    copy->original_was = input->about;
    return copy_file(copy->original, copy->path, error) &&
           ((chmod(copy->path, (input->about.st_mode & 0777) | S_IRUSR | S_IWUSR) == 0 &&
             stat(copy->path, &copy->was) == 0) ||
            files_fail(error, "cannot write", copy->path));
}

bool copies_lend(struct copies *copies, const struct input *input, const char *link,
                 GError **error) {
    if (g_hash_table_size(copies->by_original) == 0) {
        remove_all_if_unused(copies);
        if (!locks_wait_shared(copies->locks, LOCK_COPIES, error))
            return false;
    }
    struct copy *copy = find_or_create(copies, input->path);
    if (!(is_still(copy->path, &copy->was) && is_still(copy->original, &copy->original_was)) &&
        !renew(copy, input, error))
        return false;
    return symlink(copy->path, link) == 0 || files_fail(error, "cannot write", link);
}

static gboolean has_path(G_GNUC_UNUSED gpointer original, gpointer copy, gpointer path) {
    return g_str_equal(((const struct copy *)copy)->path, path);
}

static bool detach_link(const struct copy *copy, const char *link) {
    return is_still(copy->path, &copy->was)
               ? unlink(link) == 0 && symlink(copy->original, link) == 0
               : rename(copy->path, link) == 0;
}

/* It looks everywhere, since the launch may have moved a link. */
void copies_detach(const struct copies *copies, const char *path) {
    if (g_hash_table_size(copies->by_original) == 0)
        return;
    g_autofree char *target = g_file_read_link(path, NULL);
    const struct copy *copy = target && files_below(target, copies->folder)
                                  ? g_hash_table_find(copies->by_original, has_path, target)
                                  : NULL;
    if (copy && !detach_link(copy, path))
        message("Cannot keep %s: %s", path, g_strerror(errno));
    g_autoptr(GPtrArray) inside = target ? NULL : files_list(path, "", NULL);
    for (guint i = 0; inside && i < inside->len; i++)
        copies_detach(copies, inside->pdata[i]);
}
