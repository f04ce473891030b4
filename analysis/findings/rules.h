/* For those who write rules. A rule is a function that looks at one section and states what an
 * interval supports, and a row in the table of findings.c. It names a cause only if that was
 * measured. Its tests are a study of known truth, and one on which it must stay silent. */
#pragma once

#include "analysis/findings/finding.h"

/* One rule states no more than this of a section; the tables have the rest. */
enum { MOST_STATEMENTS = 6 };

struct inquiry {
    const struct section *section;
    const struct view *view; /* of the objective; it has a measured entry */

    /* Rules that compare methods look at one problem: the largest that two entries solve. */
    GPtrArray *problem_keys, *method_keys;
    GPtrArray *rivals;
    char *where; /* "At size=1024, the", or "The" */

    const struct rule *rule;
    GPtrArray *findings;
};

/* What a statement rests on, and where it can be seen. */
struct grounds {
    const GPtrArray *entries;    /* their caveats qualify the statement; as do those of */
    const struct entry *pair[2]; /* these, of which each may be NULL */
    const char *chart, *along;   /* a chart's subject, "speedup", and its x axis; may be NULL */
    bool unsure;                 /* the samples are too few for an interval */
    bool paired;                 /* it states only paired ratios, which drift leaves alone */
    bool minor;                  /* it never leads */
};

void state(struct inquiry *inquiry, struct grounds grounds, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* How many times as good the first is as the second, which is of the same view. The intervals of
 * so many comparisons hold together; with too few samples there is none. */
struct estimate entry_gain(const struct entry *entry, const struct entry *other,
                           size_t comparisons);

/* Whether such a gain is beyond doubt; or, with no interval, large enough to mention. */
bool gain_is_clear(struct estimate gain);

/* "1.25× (1.20 to 1.31)", or "1.25×" with no interval; and likewise for a share. */
struct number_text gain_text(struct estimate gain);
struct number_text share_text(struct estimate share);

/* An entry's median with its unit. */
struct number_text value_text(const struct entry *entry);

/* The subject of the charts of a view's values. */
const char *view_subject(const struct view *view);

/* By the inquiry's method keys but for one, which may be NULL. Never empty. */
char *method_name(const struct inquiry *inquiry, const struct entry *entry, const char *but);
char *series_name(const GPtrArray *series, const char *along);

/* The best of the entries but for one, which may be NULL; or the worst. */
const struct entry *entries_best(const GPtrArray *entries, const struct entry *but);
const struct entry *entries_worst(const GPtrArray *entries);

/* The rules, by file. */
void find_best(struct inquiry *inquiry); /* ranking.c */
void find_crossings(struct inquiry *inquiry);
void find_ranges(struct inquiry *inquiry);
void find_slowdowns(struct inquiry *inquiry); /* scaling.c */
void find_efficiencies(struct inquiry *inquiry);
void find_scaling_laws(struct inquiry *inquiry);
void find_growth(struct inquiry *inquiry); /* laws.c */
void find_forecasts(struct inquiry *inquiry);
void find_overheads(struct inquiry *inquiry); /* causes.c */
void find_bounds(struct inquiry *inquiry);
void find_shared_cores(struct inquiry *inquiry);
void find_neighbours(struct inquiry *inquiry);
void find_largest_loss(struct inquiry *inquiry); /* profile.c */
void find_profile_gaps(struct inquiry *inquiry);
void find_idle_threads(struct inquiry *inquiry);
void find_behaviour(struct inquiry *inquiry); /* behaviour.c */
