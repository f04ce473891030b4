/* What a section varied, and its view through each metric. */
#pragma once

#include "analysis/study/entry.h"

/* Sets all of a section that follows from its points, but for its names and speed-ups. An
 * `objective` replaces its own; if the section lacks that metric, a note says so. */
void section_make_views(struct section *section, const char *objective, GPtrArray *notes);

/* The metric that is declared as the upper limit of this one, or NULL. */
const struct metric *section_bound_of(const struct section *section, const struct metric *metric);

/* That metric's value for the entry, if it is positive; else NaN. */
double entry_bound(const struct entry *entry);
