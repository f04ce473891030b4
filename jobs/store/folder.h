/* A results folder that is open for writing. */
#pragma once

#include "common/results/results.h"
#include "common/sweep/ini.h"
#include "jobs/store/locks.h"

struct folder {
    char *path; /* absolute */
    struct locks *locks;
    struct results *results; /* NULL until folder_add_plan or folder_load */
};

/* Makes the folder if need be. Refuses one where Shoal would overwrite what it did not write. One
 * of an older format is left as it is: call results_mark before writing what an older Shoal could
 * not read. */
struct folder *folder_open(const char *path, GError **error);
void folder_close(struct folder *folder);

typedef struct folder Folder;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_close)

/* Fails if the folder was deleted, moved or replaced since it was opened. */
bool folder_check(const struct folder *folder, GError **error);

bool folder_load(struct folder *folder, GError **error);

/* Stores a plan's points beside those that are there, and returns them as stored, with their
 * launches. The sweep, if given, tells which experiments were renamed. */
GPtrArray *folder_add_plan(struct folder *folder, const struct results *plan,
                           const struct ini *sweep, GError **error);

/* What a folder would then hold, with nothing written, and in `points` the plan's share of that. */
struct results *folder_preview(const char *path, bool is_fresh, const struct results *plan,
                               const struct ini *sweep, GPtrArray **points, GError **error);

/* Keeps the sweep as it is run, and returns its path within the folder, interned. */
const char *folder_keep_sweep(const struct folder *folder, const char *text, GError **error);

/* Between the name of a folder that was set aside and its number. */
#define SET_ASIDE_MARK ".old-"

/* Renames a results folder, if there is one, to make way for a fresh one. */
bool folder_set_aside(const char *path, GError **error);
