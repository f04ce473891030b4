/* Folders, and the programs that lie beside this one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The sorted paths of a folder's entries that end in `suffix`; none if there is no such folder. */
GPtrArray *files_list(const char *folder, const char *suffix, GError **error);

/* Makes a folder and those above it. */
bool files_make_folder(const char *folder, GError **error);

/* Removes a folder and all in it, following no link. */
void files_remove_tree(const char *folder);

/* The path that a program of this name would have beside the running one. */
char *files_beside_program(const char *name);
