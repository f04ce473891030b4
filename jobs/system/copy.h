/* Copies files of any size, and folders. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* With its mode and its time, in place of what `target` was, and into a folder that it makes if
 * need be. A request to stop (guard.h) ends it. */
bool copy_file(const char *source, const char *target, GError **error);

/* The same for a file, or a folder with all in it. Links stay links; pipes and sockets are left
 * out. */
bool copy_tree(const char *source, const char *target, GError **error);
