/* Copies a file of any size. */
#include "jobs/system/copy.h"

#include "common/error.h"
#include "common/files.h"
#include "jobs/system/guard.h"

#include <gio/gio.h>
#include <unistd.h>

static void cancel_on_request(G_GNUC_UNUSED goffset done, G_GNUC_UNUSED goffset size,
                              gpointer cancellable) {
    if (guard_stop_is_asked())
        g_cancellable_cancel(cancellable);
}

bool copy_file(const char *source, const char *target, GError **error) {
    /* GIO's default would load a desktop's modules, and talk to its daemons. */
    g_autoptr(GFile) from = g_vfs_get_file_for_path(g_vfs_get_local(), source);
    g_autoptr(GFile) to = g_vfs_get_file_for_path(g_vfs_get_local(), target);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) cause = NULL;
    g_autofree char *folder = g_path_get_dirname(target);
    if (!files_make_folder(folder, error))
        return false;
    unlink(target);
    if (g_file_copy(from, to, G_FILE_COPY_ALL_METADATA, cancellable, cancel_on_request, cancellable,
                    &cause))
        return true;
    unlink(target);
    return unfinished(error, "cannot copy %s to %s: %s", source, folder, cause->message);
}
