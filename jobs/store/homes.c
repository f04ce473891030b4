/* The sweep's folder is recorded as seen from the current one, so that a copy of a whole study,
 * with its results, is at home too. */
#include "jobs/store/homes.h"

#include <string.h>
#include <sys/stat.h>

#include "common/error.h"
#include "common/files.h"
#include "common/model/checksums.h"
#include "jobs/workloads/placeholders.h"

static bool is_same_folder(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* NULL where no clash is to be feared. A sweep that is kept in the results is always theirs. */
static char *home_of(const struct folder *folder, const struct point *point) {
    const char *sweep = point->keys.sweep_dir;
    g_autofree char *parent = g_path_get_dirname(folder->path);
    if (!sweep || !point_runs_users_program(point) || files_below(sweep, folder->path) ||
        !is_same_folder(parent, "results"))
        return NULL;
    g_autofree char *here = g_get_current_dir();
    const char *relative = files_below(sweep, here);
    return g_strdup(relative ? relative : strcmp(sweep, here) == 0 ? "." : sweep);
}

static char *subject_of(const struct point *point) {
    const char *command = point->keys.command;
    return g_strconcat("folder of ", command ? command : point->experiment->workload, NULL);
}

void homes_note(const struct folder *folder, const struct point *point, struct record *rows) {
    g_autofree char *home = home_of(folder, point), *subject = subject_of(point);
    if (home)
        record_set(rows, subject, home);
}

bool homes_check(const struct fingerprint_file *file, const struct folder *folder,
                 const struct point *point, GError **error) {
    g_autofree char *subject = subject_of(point);
    const char *then = fingerprint_file_get(file, point->keys.label, subject);
    g_autofree char *now = then ? home_of(folder, point) : NULL;
    if (!now || strcmp(then, now) == 0 || !g_file_test(then, G_FILE_TEST_IS_DIR) ||
        is_same_folder(then, now))
        return true;
    return bad_input(
        error,
        "%s holds the results of a sweep in the folder %s, and this one, in %s, has the "
        "same name and command.\nGive it a results folder of its own with -o DIR, or "
        "add label=NAME to measure beside the other.",
        folder->path, then, now);
}
