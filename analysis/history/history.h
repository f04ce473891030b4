/* The course of each point over many runs, and the steps in it. */
#pragma once

#include "analysis/study/study.h"

/* A stretch of a course between two steps. */
struct level {
    guint first, end; /* among its entries */
    double value;     /* the median of their medians */
};

struct course {
    char *title;
    GPtrArray *entries; /* struct entry of the objective: one for each run that measured it */
    GArray *levels;     /* struct level */
    guint best;         /* the best level */
    bool has_regressed; /* its last level is worse than that by more than the threshold */
};

struct history {
    GPtrArray *names;   /* of the runs, in order. A run is one label of one source. */
    GHashTable *run_of; /* struct point -> the index of its run */
    GPtrArray *courses;
    GPtrArray *notes;
    size_t steps, regressions;
    size_t judged; /* the courses that are long enough to show a step */
};

/* `sources` are the paths that the study was read from. Fails if they differ in a unit. */
struct history *history_find(const struct study *study, const char *const *sources,
                             double threshold, GError **error);
void history_destroy(struct history *history);

typedef struct history History;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_destroy)

static inline const struct level *course_level(const struct course *course, guint index) {
    return &g_array_index(course->levels, struct level, index);
}

static inline const struct entry *course_entry(const struct course *course, guint index) {
    return course->entries->pdata[index];
}

static inline guint history_run(const struct history *history, const struct entry *entry) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(history->run_of, entry->point));
}

/* The run with which a level begins. */
static inline const char *level_name(const struct history *history, const struct course *course,
                                     const struct level *level) {
    return history->names->pdata[history_run(history, course_entry(course, level->first))];
}

/* By what share of the first value the second is worse; below 0 if it is better. */
double course_loss(const struct course *course, double before, double after);
