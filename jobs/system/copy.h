/* Copies a file of any size. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* With its mode and its time, in place of what `target` was, and into a folder that it makes if
 * need be. A request to stop (guard.h) ends it. */
bool copy_file(const char *source, const char *target, GError **error);
