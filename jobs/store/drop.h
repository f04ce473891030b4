/* Takes points out of a results folder, without destroying what was measured. */
#pragma once

#include "jobs/store/folder.h"

/* Moves the points whose ids are in the set, with their launches and their output, into a results
 * folder of their own below dropped/, and returns its path. Nobody else may be using the folder. */
char *drop_points(const struct folder *folder, GHashTable *ids, GError **error);
