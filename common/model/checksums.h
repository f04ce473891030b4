/* Whether the points of each problem gave one answer. Nothing else compares checksums.
 *
 * A label of a source gives one answer, so its points stand or fall together. Those of a label that
 * disagrees with itself are mismatched, and say nothing about other labels. Where the other labels
 * disagree, the answer that most of them give holds; in a tie, none does. */
#pragma once

#include "common/model/point.h"

/* Equal texts agree, and so do numbers that differ by at most `tolerance` times the larger. That is
 * NaN where there is none. Between two points, take the looser (fmax) of their tolerances. */
bool checksums_agree(const char *a, const char *b, double tolerance);

/* That of the first launch that is ok and gave one, or NULL. */
const char *point_checksum(const struct point *point);

struct check {
    /* Its own, or that of the same problem in another label or source, where the program lies at
     * another path. Borrowed from a point. */
    const char *problem;
    bool is_mismatched;
    bool is_confirmed; /* another point gave its answer too */
};

/* A table from each point to its struct check. `sources` has an array of points for each source.
 * It changes no point. One whose own source has found it mismatched stays so, and has no say. */
GHashTable *checksums_verify(const GPtrArray *sources);

/* The same for the points of one source, which keep the result in `mismatch` and `problem`. */
void points_verify(GPtrArray *points);
/* For each of those that is mismatched, a sentence that says whose checksum differs from its own.
 */
GHashTable *points_explain_mismatches(const GPtrArray *points);
GHashTable *checksums_explain(const GPtrArray *sources); /* the same for several sources */

/* For a file that calls its points ok, but does not say within what tolerance. Each problem gets
 * the smallest under which that is true, so that no other source's answer passes unchecked. A point
 * that has a tolerance keeps it. */
void points_infer_tolerance(GPtrArray *points);

/* Whether two values of a key differ at most in where the program lies. */
bool key_is_relocated(const char *key, const char *here, const char *there);
