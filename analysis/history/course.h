/* One point's values over many runs: their levels, and whether the present one is a regression. */
#pragma once

#include "analysis/study/entry.h"

/* A stretch of a course between two steps. */
struct level {
    guint first, end; /* among its entries */
    double value;     /* the median of their medians */
};

struct course {
    char *title;
    GPtrArray *entries; /* struct entry of the objective: one for each run that measured it */
    GArray *levels;     /* struct level */
    struct level best, present; /* two of those levels, or where it creeps, two shorter stretches */
    bool has_regressed;         /* the present is worse than the best by more than the threshold */
    bool is_in_doubt;           /* or else the last run is, but that may yet be a bad night */
};

static inline const struct level *course_level(const struct course *course, guint index) {
    return &g_array_index(course->levels, struct level, index);
}

static inline const struct entry *course_entry(const struct course *course, guint index) {
    return course->entries->pdata[index];
}

/* By what share of the first value the second is worse; below 0 if it is better. */
double course_loss(const struct course *course, double before, double after);

/* Fills in all that follows from its entries. */
void course_judge(struct course *course, double threshold);
