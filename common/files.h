/* Folders, and the programs that lie beside this one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The sorted paths of a folder's entries that end in `suffix`; none if there is no such folder. */
GPtrArray *files_list(const char *folder, const char *suffix, GError **error);

/* Fails with "WHAT PATH: the cause in errno". A full disk leaves the work unfinished; all else is
 * bad input. */
bool files_fail(GError **error, const char *what, const char *path);

/* Whether the path still leads to this open file. */
bool files_is_same(int file, const char *path);

/* Whether two paths lead to one file or folder. */
bool files_are_one(const char *first, const char *second);

/* The rest of a path that lies in a folder; else NULL. It looks at the texts alone. */
const char *files_below(const char *path, const char *folder);

/* Whether it is a program or a library in machine code. */
bool files_is_compiled(const char *path);

/* Whether the name is taken, even if only by a link that leads nowhere. */
bool files_exist(const char *path);

/* Whether it is a plain file whose start matches a regular expression. */
bool files_start_with(const char *path, const char *pattern);

/* Writes all of the text. Leaves the cause of a failure in errno. */
bool files_append(int file, const GString *text);

/* Makes a folder and those above it. */
bool files_make_folder(const char *folder, GError **error);

/* Removes a folder and all in it, following no link. */
void files_remove_tree(const char *folder);

/* The path that a program of this name would have beside the running one. */
char *files_beside_program(const char *name);
