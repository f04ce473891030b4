/* The course of each point over many runs, and the steps in it. */
#pragma once

#include "analysis/history/course.h"
#include "analysis/study/study.h"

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

static inline guint history_run(const struct history *history, const struct entry *entry) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(history->run_of, entry->point));
}

/* The run with which a level begins. */
static inline const char *level_name(const struct history *history, const struct course *course,
                                     const struct level *level) {
    return history->names->pdata[history_run(history, course_entry(course, level->first))];
}
