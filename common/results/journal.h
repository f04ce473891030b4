/* A journal: the launches of one command or job, a line each, in a file that only it appends to.
 * Each line starts with a hash of the rest, so a launch is there whole or not at all. */
#pragma once

#include "common/results/results.h"

/* The first line of a journal, and each further one. Both end with a newline. */
void journal_format_run(GString *out, const struct record *run);
void journal_format_launch(GString *out, const struct point *point, const struct launch *launch);

/* Adds a journal's run and launches to the results. A last line that was cut short is passed over;
 * any other damage is said on stderr, and that launch counts as missing. */
bool journal_read(struct results *results, const char *path, GError **error);
