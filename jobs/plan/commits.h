/* The value `commits(FROM..TO)`: a list of git's commits. */
#pragma once

#include <glib.h>

/* The FROM..TO in such a value, or NULL. */
char *commits_range(const char *text);

/* From FROM to TO along first parents, in the repository of `folder`. A name such as 1207-g3fa9c01
 * sorts by the count of commits before it, and git takes it for the commit. */
GPtrArray *commits_list(const char *range, const char *folder, GError **error);
