/* What a point left in its output folder: time series, pictures and their legend. Damage is said on
 * stderr, and the file is left out. */
#pragma once

#include "analysis/study/entry.h"

/* The first measured point of each problem that has a file whose name ends with `suffix`. */
GPtrArray *outputs_find(const struct section *section, const char *suffix);

/* Each NAME.csv that any of its points left, but for the legend, is a time series. Sorted. */
GPtrArray *outputs_series_files(const struct section *section);

/* Whether it was run for what its points compute, so that their times are beside the point: it is
 * a lone point with pictures, or it has time series from one launch of each seed. */
bool section_is_for_outputs(const struct section *section);

/* The keys by which its problems differ, which are all that outputs depend on; and an entry's
 * choices of them. */
GPtrArray *outputs_keys(const struct section *section);
char *outputs_title(const struct entry *entry);

/* From name to "#rrggbb". Empty if there is none. */
struct record *outputs_legend(const struct entry *entry);

struct time_series {
    GStrv names;     /* of the columns: the x axis, then the curves */
    GArray *numbers; /* double, row by row */
};

struct time_series *outputs_series(const struct entry *entry, const char *file);
void time_series_destroy(struct time_series *series);

struct picture {
    guint64 step;
    guint width, height;
    GBytes *pixels; /* red, green and blue, from the top left */
};

/* Each NAME-STEP.ppm, as an array of struct picture, in the order of their steps. */
GPtrArray *outputs_pictures(const struct entry *entry);
