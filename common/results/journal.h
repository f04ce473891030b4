/* A journal: the launches of one run, a line each, in a file that only it appends to.
 * Each line starts with a hash of the rest, so a launch is there whole or not at all. */
#pragma once

#include "common/model/point.h"
#include "common/model/run.h"

/* The first line of a journal, and each further one. Both end with a newline. */
void journal_format_run(GString *out, const struct run *run);
void journal_format_launch(GString *out, const struct point *point, const struct launch *launch);

/* Reads all journals in a folder. Appends each launch, not yet judged, to its point in `by_id`, and
 * each run to `runs`; once, however many copies there are. A last line that was cut short is passed
 * over. Any other damage is said on stderr, and that launch counts as missing. */
bool journals_read(const char *folder, GHashTable *by_id, GPtrArray *runs, GError **error);

/* The launches in a file of such lines, which are not given to their points. One that is missing or
 * damaged has none. The second function takes out another version of a launch, if there is one. */
GHashTable *journal_read_apart(const char *path, GHashTable *by_id);
struct launch *journal_take_twin(GHashTable *apart, const struct point *point,
                                 const struct launch *launch);

/* The id of the point whose launch a line holds; NULL for any other line. */
char *journal_point_of(const char *line);
