/* Which points got faster or slower between two studies. */
#pragma once

#include "analysis/study/study.h"
#include "common/error.h"
#include "common/statistics/ratio.h"
#include "common/table/gate.h"

/* Of one metric of a point, in one row of its table if it has one. */
struct change {
    const struct entry *old, *new; /* the points */
    const struct metric *metric;
    const struct measurement *before, *after;
    struct estimate ratio; /* new over old; NaN unless the old median is positive */
    enum verdict verdict;  /* `slower` is worse, whichever way that is */
    bool is_paired;
    bool regression;   /* only of an objective */
    bool is_undecided; /* a regression is neither shown nor ruled out */
};

/* A point that could not be compared, or not wholly. */
struct gap {
    const struct entry *entry;
    const char *what; /* interned */
    bool is_fault;    /* --strict objects to it */
};

struct changes {
    GArray *pairs;    /* struct change, for the objective wherever both have it */
    GArray *others;   /* the same for the other metrics that are charted and judged */
    GArray *gaps;     /* struct gap */
    GPtrArray *notes; /* sentences on what was not compared */
    size_t verdicts[VERDICTS], regressions; /* of `pairs` */
    size_t untested;                        /* pairs with too few samples for an interval */
    size_t paired;                          /* those that were compared round by round */
    size_t exact;                           /* those that were tested against one old value */
    size_t undecided; /* pairs that may yet be regressions, and points that lack an old value */
    size_t faults;    /* points that are gone, or whose new side failed or has another checksum */
};

/* The points of a study that meet a condition, which may be NULL. */
struct study_side {
    const struct study *study;
    const char *condition;
};

struct comparison {
    struct study_side old, new; /* their studies have been analysed, and outlive the result */
    double threshold;
    bool is_strict; /* faults are a result, even if they leave nothing to compare */
};

/* The new side's objectives count. Fails if no point has its objective on both sides, or if the
 * units differ. */
struct changes *changes_find(const struct comparison *comparison, GError **error);
void changes_destroy(struct changes *changes);

typedef struct changes Changes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_destroy)

/* Prints a row for each change on stdout, and what they come to on stderr. */
enum exit_code changes_print(const struct changes *changes, const struct comparison *comparison,
                             enum gate_format format);

/* The new value as people see it: the old median times the ratio. Between paired sides, that leaves
 * out the drift which the new median has in it. */
double change_adjusted(const struct change *change);

/* "slower: from 1.00 s to 1.25 s, a ratio of 1.250", and its interval in brackets. */
char *change_text(const struct change *change);

/* The same table row by row, for changes that have no entries. */
struct table *change_table_create(void);
void change_table_add(struct table *table, const struct change *change, const char *experiment,
                      const char *point, bool shows_metric);
