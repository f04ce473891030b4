/* What a point left in its output folder: a census, pictures and their legend. Damage is said on
 * stderr, and the file is left out. */
#pragma once

#include "analysis/study.h"

/* The first timed entry of each problem that has a file whose name starts with `prefix`. */
GPtrArray *outputs_find(const struct section *section, const char *prefix);

/* The entry's choices of problem, which are all that its outputs depend on. */
char *outputs_title(const struct entry *entry);

/* From name to "#rrggbb". Empty if there is none. */
struct record *outputs_legend(const struct entry *entry);

struct census {
    GStrv names;     /* of the columns: the x axis, then the series */
    GArray *numbers; /* double, row by row */
};

struct census *outputs_census(const struct entry *entry);
void census_destroy(struct census *census);

struct picture {
    guint64 step;
    guint width, height;
    GBytes *pixels; /* red, green and blue, from the top left */
};

/* An array of struct picture, in the order of their steps. */
GPtrArray *outputs_pictures(const struct entry *entry);
