/* Keeps what has been measured safe from the build that a resumed sweep runs again. A build that
 * holds the date never gives the same program twice, so the measured one could not be had back. */
#pragma once

#include "jobs/store/folder.h"

struct backup;

/* Copies the measured files that the builds of these points may replace. The points need not be
 * the folder's own. */
struct backup *backup_create(const struct folder *folder, const GPtrArray *points, GError **error);
void backup_destroy(struct backup *backup);

typedef struct backup Backup;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Backup, backup_destroy)

/* Adds a file or folder, if it is there, that goes back with the others but may change while they
 * do not. */
bool backup_add_companion(struct backup *backup, const char *path, GError **error);

typedef bool (*build_verdict)(const struct point *point, const char *results);

/* If a build has changed a measured file, puts all back, and fails with the ways out. After a build
 * that has failed, only the files go back, so that its points fail; the rest waits for the next. */
bool backup_restore(struct backup *backup, build_verdict has_failed, GError **error);
