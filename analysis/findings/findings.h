/* What a study shows: ranked findings, each with its figures and its sentence.
 *
 * A rule looks at one section and states what an interval supports. It names a cause only if that
 * was measured. Its figures are the values that the tables show, and by them the report finds the
 * tables to cite. To add a rule, write its function and give it a row in RULES. Its tests are a
 * study of known truth, and one on which it must stay silent. */
#pragma once

#include "analysis/study/study.h"
#include "common/table/table.h"

/* The kind of finding and the function that finds it. The most telling come first. */
#define RULES(ROW)                                                                                 \
    ROW(FINDING_HOSTS, find_hosts)                                                                 \
    ROW(FINDING_MISSES, find_misses)                                                               \
    ROW(FINDING_FORECAST, find_forecasts)                                                          \
    ROW(FINDING_UNKNOWN_SCALING, find_unknown_scaling)                                             \
    ROW(FINDING_UNEVEN_WORK, find_uneven_work)                                                     \
    ROW(FINDING_IDLE_THREADS, find_idle_threads)                                                   \
    ROW(FINDING_LARGEST_LOSS, find_largest_loss)                                                   \
    ROW(FINDING_FUNCTION, find_losing_function)                                                    \
    ROW(FINDING_PROFILE_GAP, find_profile_gaps)                                                    \
    ROW(FINDING_BEST, find_best)                                                                   \
    ROW(FINDING_MACHINES, find_machines)                                                           \
    ROW(FINDING_OUTLIERS, find_outliers)                                                           \
    ROW(FINDING_ENERGY, find_energy)                                                               \
    ROW(FINDING_TIMER, find_growing_timer)                                                         \
    ROW(FINDING_SLOWDOWN, find_slowdowns)                                                          \
    ROW(FINDING_SUPERLINEAR, find_superlinear)                                                     \
    ROW(FINDING_BEHAVIOUR, find_behaviour)                                                         \
    ROW(FINDING_CROSSING, find_crossings)                                                          \
    ROW(FINDING_SCALING_LAW, find_scaling_laws)                                                    \
    ROW(FINDING_FALL, find_falls)                                                                  \
    ROW(FINDING_LIMITS, find_limits)                                                               \
    ROW(FINDING_GROWTH, find_growth)                                                               \
    ROW(FINDING_EFFICIENCY, find_efficiencies)                                                     \
    ROW(FINDING_OVERHEAD, find_overheads)                                                          \
    ROW(FINDING_BOUND, find_bounds)                                                                \
    ROW(FINDING_RANGE, find_ranges)

#define RULE_KIND(kind, find) kind,
enum finding_kind { FINDING_NO_DATA, RULES(RULE_KIND) FINDING_KINDS };

/* A number with its interval, or a name, that a finding states. The texts are interned. */
struct figure {
    const char *name; /* "gain", "serial_fraction" */
    const char *of;   /* the method, phase or curve, if the finding covers several; else NULL */
    struct cell cell;
};

struct finding {
    enum finding_kind kind;
    const struct section *section;

    /* The entry that it is about, or the last of a series; and what that is compared with. Either
     * may be NULL. */
    const struct entry *subject, *other;
    GPtrArray *entries; /* those two, and all others that it rests on */
    GArray *figures;    /* struct figure */
    char *text;         /* one sentence or a few, with no word of which section it is about */
    char *chart;        /* how the name of its chart begins; NULL if no chart shows it */

    char *doubts;        /* the caveats of its points that may undo it; usually "" */
    bool lacks_interval; /* the samples are too few */
    bool is_paired;      /* it states only paired ratios */

    bool is_minor; /* it never leads */
    bool leads;    /* it is among those that a reader should see first */
    int rank;      /* lower is more telling */
};

enum { MOST_LEADING_FINDINGS = 5 };

/* An array of struct finding: those that lead first, and each part by rank. */
GPtrArray *findings_of(const struct study *study);

/* A caveat is said once, in a note to which the findings that it bears on point. */
enum note { NOTE_DOUBTS, NOTE_FEW_SAMPLES, NOTE_SEPARATE_RUNS, NOTES };

bool finding_has_note(const struct finding *finding, enum note note);

/* What the note says below these findings; NULL if it is not needed. */
char *note_text(enum note note, const GPtrArray *findings, const struct study *study);

/* ---- For those who write rules ---- */

/* A rule states no more than this of a section; the tables have the rest. */
enum { MOST_FINDINGS_OF_RULE = 6 };

/* What a rule looks at, and the finding that it is writing. */
struct finder {
    const struct section *section;
    const struct view *view; /* of the objective; it has a measured entry */

    /* Rules that compare methods look at one problem: the largest that two entries solve. */
    GPtrArray *problem_keys, *method_keys;
    GPtrArray *rivals; /* the entries that solve it */
    const char *where; /* "At size=1024, the", or "The" */

    bool has_major; /* a finding of this section may lead */
    int count;      /* the findings of this rule so far */

    /* Only for findings.c. */
    enum finding_kind kind;
    GString *text;
    bool needs_capital;
    GArray *figures;
    GPtrArray *findings;
};

#define RULE_FUNCTION(kind, find) void find(struct finder *finder);
RULES(RULE_FUNCTION)

/* What a finding rests on, and where it can be seen. All may be left out. */
struct support {
    const struct entry *subject, *other;
    const GPtrArray *entries;  /* any further ones whose caveats bear on it */
    const char *chart, *along; /* a chart's subject, such as "speedup", and its x axis */
    bool lacks_interval, is_paired, is_minor;
};

/* A rule adds words and figures in any order, and then ends the finding. An empty cell is left out.
 */
void finding_say(struct finder *finder, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_figure(struct finder *finder, const char *name, struct cell cell);
void finding_figure_of(struct finder *finder, const char *of, const char *name, struct cell cell);
void finding_end(struct finder *finder, struct support support);

/* Opens with "For mpi, size=64, ". The only series has no name, and the next word gets a capital.
 */
void finding_say_series(struct finder *finder, const GPtrArray *series, const char *along);

/* Opens with "At 64 cores, ", or "At 4 cores (mpi, size=1024), ". */
void finding_say_place(struct finder *finder, const struct entry *entry);

/* How many times as good the first is as the second, which is of the same view. The intervals of
 * so many comparisons hold together; with too few samples there is none. */
struct estimate entry_gain(const struct entry *entry, const struct entry *other,
                           size_t comparisons);

/* Whether such a gain is beyond doubt; or, with no interval, large enough to mention. */
bool gain_is_clear(struct estimate gain);

/* "1.25× (1.20 to 1.31)", or "1.25×" with no interval; and likewise for a share. */
struct number_text gain_text(struct estimate gain);
struct number_text share_text(struct estimate share);

/* What follows a gain in a sentence, such as "as fast as". */
const char *gain_words(const struct view *view);

/* An entry's value with its unit. */
struct number_text value_text(const struct entry *entry);
struct cell value_cell(const struct entry *entry);

/* The subject of the charts of a view's values. */
const char *view_subject(const struct view *view);

/* Frees the text, and returns an interned copy. */
const char *interned(char *text);

/* By the finder's method keys but for one, which may be NULL. Interned, and never empty. */
const char *method_name(const struct finder *finder, const struct entry *entry, const char *but);

/* The best of the entries but for one, which may be NULL. */
const struct entry *entries_best(const GPtrArray *entries, const struct entry *but);
