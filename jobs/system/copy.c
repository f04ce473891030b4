/* Copies files of any size, and folders. */
#include "jobs/system/copy.h"

#include "common/error.h"
#include "common/files.h"
#include "jobs/system/guard.h"

#include <gio/gio.h>
#include <sys/stat.h>
#include <unistd.h>

static void cancel_on_request(G_GNUC_UNUSED goffset done, G_GNUC_UNUSED goffset size,
                              gpointer cancellable) {
    if (guard_stop_is_asked())
        g_cancellable_cancel(cancellable);
}

static bool copy(const char *source, const char *target, GFileCopyFlags flags, GError **error) {
    /* GIO's default would load a desktop's modules, and talk to its daemons. */
    g_autoptr(GFile) from = g_vfs_get_file_for_path(g_vfs_get_local(), source);
    g_autoptr(GFile) to = g_vfs_get_file_for_path(g_vfs_get_local(), target);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) cause = NULL;
    g_autofree char *folder = g_path_get_dirname(target);
    if (!files_make_folder(folder, error))
        return false;
    unlink(target);
    if (g_file_copy(from, to, G_FILE_COPY_ALL_METADATA | flags, cancellable, cancel_on_request,
                    cancellable, &cause))
        return true;
    unlink(target);
    return unfinished(error, "cannot copy %s to %s: %s", source, folder, cause->message);
}

bool copy_file(const char *source, const char *target, GError **error) {
    return copy(source, target, G_FILE_COPY_NONE, error);
}

bool copy_tree(const char *source, const char *target, GError **error) {
    struct stat about;
    if (lstat(source, &about) != 0)
        return files_fail(error, "cannot read", source);
    if (S_ISREG(about.st_mode) || S_ISLNK(about.st_mode))
        return copy(source, target, G_FILE_COPY_NOFOLLOW_SYMLINKS, error);
    if (!S_ISDIR(about.st_mode))
        return true;
    g_autoptr(GPtrArray) inside =
        files_make_folder(target, error) ? files_list(source, "", error) : NULL;
    for (guint i = 0; inside && i < inside->len; i++) {
        g_autofree char *path = g_strconcat(target, strrchr(inside->pdata[i], '/'), NULL);
        if (!copy_tree(inside->pdata[i], path, error))
            return false;
    }
    return inside;
}
