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

/* Adds a file, if it is there, that goes back with the others but may change while they do not. */
bool backup_add_companion(struct backup *backup, const char *path, GError **error);

/* If a measured file is no longer what it was, puts all back, and fails with the ways out. */
bool backup_restore(struct backup *backup, GError **error);
