/* A run's copies of large inputs. */
#include "jobs/launch/copies.h"

#include "common/error.h"
#include "common/files.h"
#include "jobs/system/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define COPIES_FOLDER ".shoal-copies"

struct copy {
    char *original, *path;
    struct stat original_was; /* when the copy was made */
    struct stat was;          /* when it was last lent */
    bool is_good, is_lent;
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
        folder->locks, g_build_filename(folder->path, COPIES_FOLDER, NULL),
        g_build_filename(folder->path, COPIES_FOLDER, run, NULL),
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
    return copy->is_good =
               copy_file(copy->original, copy->path, error) &&
               (chmod(copy->path, (input->about.st_mode & 0777) | S_IRUSR | S_IWUSR) == 0 ||
                files_fail(error, "cannot write", copy->path));
}

/* A hard link leaves a program among its neighbours, where it looks for its libraries. But BeeGFS
 * has none between folders. */
static bool add_name(struct copy *copy, const char *name, GError **error) {
    if ((link(copy->path, name) != 0 && symlink(copy->path, name) != 0) ||
        stat(copy->path, &copy->was) != 0)
        return files_fail(error, "cannot write", name);
    return copy->is_lent = true;
}

bool copies_lend(struct copies *copies, const struct input *input, const char *link,
                 GError **error) {
    if (g_hash_table_size(copies->by_original) == 0) {
        remove_all_if_unused(copies);
        if (!locks_wait_shared(copies->locks, LOCK_COPIES, error))
            return false;
    }
    struct copy *copy = find_or_create(copies, input->path);
    return ((copy->is_good && is_still(copy->original, &copy->original_was)) ||
            renew(copy, input, error)) &&
           add_name(copy, link, error);
}

static gboolean is_lent_as(G_GNUC_UNUSED gpointer original, gpointer copy, gpointer file) {
    const struct copy *candidate = copy;
    const struct stat *about = file;
    return candidate->is_lent && candidate->was.st_ino == about->st_ino &&
           candidate->was.st_dev == about->st_dev;
}

static bool detach_link(const struct copy *copy, const char *link) {
    return copy->is_good ? unlink(link) == 0 && symlink(copy->original, link) == 0
                         : rename(copy->path, link) == 0;
}

/* It looks everywhere, since the launch may have moved a link. */
static void detach_all(const struct copies *copies, const char *path) {
    struct stat about;
    const struct copy *copy =
        stat(path, &about) == 0 ? g_hash_table_find(copies->by_original, is_lent_as, &about) : NULL;
    if (copy && !detach_link(copy, path))
        message("Cannot keep %s: %s", path, g_strerror(errno));
    g_autoptr(GPtrArray) inside =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : files_list(path, "", NULL);
    for (guint i = 0; inside && i < inside->len; i++)
        detach_all(copies, inside->pdata[i]);
}

void copies_take_back(struct copies *copies, const char *kept_folder) {
    g_autoptr(GList) all = g_hash_table_get_values(copies->by_original);
    for (const GList *each = all; each; each = each->next) {
        struct copy *copy = each->data;
        copy->is_good &= !copy->is_lent || is_still(copy->path, &copy->was);
    }
    if (all && kept_folder)
        detach_all(copies, kept_folder);
    for (const GList *each = all; each; each = each->next)
        ((struct copy *)each->data)->is_lent = false;
}
