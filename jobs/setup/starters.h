/* What a user starts from: a copy of a shipped sweep, or a folder for a kernel of their own. */
#pragma once

#include <glib.h>
#include <stdbool.h>

char **starter_sweep_names(void);

/* Writes NAME.ini, and beside it the inputs that it names. With `from` NULL it copies the shipped
 * sweep of that name, or else ocean-strong. Neither function overwrites a file. */
bool starter_write_sweep(const char *name, const char *from, GError **error);
bool starter_write_kernel(const char *folder, GError **error);
