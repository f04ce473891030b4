/* A journal: the launches of one run, a line each, in a file that only it appends to.
 * Each line starts with a hash of the rest, so a launch is there whole or not at all. */
#pragma once

#include "common/results/contents.h"

/* The first line of a journal, and each further one. Both end with a newline. */
void journal_format_run(GString *out, const struct run *run);
void journal_format_launch(GString *out, const struct point *point, const struct launch *launch);

/* Adds the runs and launches of all journals in a folder to the results, each once, however many
 * copies there are. A last line that was cut short is passed over; any other damage is said on
 * stderr, and that launch counts as missing. */
bool journals_read(struct results *results, const char *folder, GError **error);

/* The id of the point whose launch a line holds; NULL for any other line. */
char *journal_point_of(const char *line);
