/* Which points got faster or slower between two studies. */
#pragma once

#include "analysis/statistics/ratio.h"
#include "analysis/study.h"

struct change {
    const struct entry *old, *new;
    struct estimate ratio; /* new time over old */
    enum verdict verdict;
    bool regression;
};

struct changes {
    GArray *pairs;    /* struct change, for the points that have a time in both */
    GPtrArray *notes; /* sentences on what was not compared */
    size_t verdicts[VERDICTS], regressions;
    size_t untested; /* pairs with too few samples for an interval */
};

/* Both studies must have been analysed, and must outlive the result. Fails if no point has a time
 * in both. */
struct changes *changes_find(const struct study *old, const struct study *new, double threshold,
                             GError **error);
void changes_destroy(struct changes *changes);

typedef struct changes Changes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_destroy)

char *changes_to_text(const struct changes *changes);
char *changes_to_csv(const struct changes *changes);
