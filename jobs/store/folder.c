/* A results folder that is open for writing. */
#include "jobs/store/folder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "common/files.h"
#include "common/results/catalogue.h"
#include "common/text.h"
#include "jobs/store/merge.h"

static bool check_unused(const char *path, GError **error) {
    static const char *const ours[] = {"timings.csv", "summary.csv", "report.html", "report.md",
                                       "charts",      "jobs",        "logs",        "output"};
    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++) {
        g_autofree char *entry = g_build_filename(path, ours[i], NULL);
        if (g_file_test(entry, G_FILE_TEST_EXISTS) && !results_exist(path))
            return bad_input(error,
                             "%s is no results folder, yet holds %s, which Shoal would "
                             "overwrite; choose another with -o",
                             path, ours[i]);
    }
    return true;
}

struct folder *folder_open(const char *path, GError **error) {
    if (!(results_exist(path) ? results_check_format(path, error)
                              : check_unused(path, error) && files_make_folder(path, error)))
        return NULL;
    g_autoptr(Folder) folder = g_new0(struct folder, 1);
    folder->path = realpath(path, NULL);
    if (!(folder->locks = locks_open(folder->path ? folder->path : path, error)))
        return NULL;
    if (!locks_try_shared(folder->locks, LOCK_IN_USE)) {
        unfinished(error, "another command is setting %s aside; try again", path);
        return NULL;
    }
    /* An older format is a part of ours, so all that its folder needs is the new mark. */
    return results_mark(path, error) ? g_steal_pointer(&folder) : NULL;
}

void folder_close(struct folder *folder) {
    if (!folder)
        return;
    results_destroy(folder->results);
    locks_close(folder->locks);
    free(folder->path);
    g_free(folder);
}

bool folder_check(const struct folder *folder, GError **error) {
    return locks_are_in_place(folder->locks) ||
           unfinished(error,
                      "%s was deleted, moved or replaced during the run, so nothing more can be "
                      "stored there. The same command measures what is missing.",
                      folder->path);
}

bool folder_load(struct folder *folder, GError **error) {
    results_destroy(folder->results);
    return (folder->results = results_load(folder->path, error));
}

GPtrArray *folder_add_plan(struct folder *folder, struct results *plan, const struct ini *sweep,
                           GError **error) {
    if (!locks_wait(folder->locks, LOCK_CATALOGUE, error))
        return NULL;
    results_destroy(folder->results);
    folder->results = results_create(folder->path);
    g_autoptr(GPtrArray) points =
        catalogue_read(folder->results, error) ? merge_plan(folder->results, plan, sweep) : NULL;
    const bool written = points && catalogue_write(folder->results, error);
    locks_release(folder->locks, LOCK_CATALOGUE);
    return written && results_read_launches(folder->results, error) ? g_steal_pointer(&points)
                                                                    : NULL;
}

/* Named by its content, so that running a sweep again adds no file. */
char *folder_keep_sweep(const struct folder *folder, const struct ini *sweep, GError **error) {
    g_autofree char *text = ini_to_text(sweep);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    g_autofree char *name = g_strdup_printf("sweeps/%.8s.ini", hash);
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
                   (files_make_folder(parent, error) &&
                    text_write_file(path, text, strlen(text), error))
               ? g_steal_pointer(&name)
               : NULL;
}

bool folder_set_aside(const char *path, GError **error) {
    if (!results_exist(path))
        return true;
    g_autoptr(Locks) locks = locks_open(path, error);
    if (!locks)
        return false;
    if (!locks_try(locks, LOCK_IN_USE))
        return bad_input(error, "%s is in use by another command or job; end that before --fresh",
                         path);
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *here = realpath(".", NULL);
    if (here && g_str_has_prefix(here, real) && (!here[strlen(real)] || here[strlen(real)] == '/'))
        return bad_input(error, "--fresh would move the current folder; run from outside %s", real);

    g_autofree char *aside = NULL;
    for (unsigned number = 1; !aside || g_file_test(aside, G_FILE_TEST_EXISTS); number++) {
        g_free(aside);
        aside = g_strdup_printf("%s.old-%u", real, number);
    }
    if (rename(real, aside) != 0)
        return bad_input(error, "cannot set %s aside as %s: %s", path, aside, g_strerror(errno));
    message("The old results are now in %s.", aside);
    return files_make_folder(real, error);
}
