/* Whether the points of each problem gave one answer. */
#pragma once

#include "common/model/point.h"

/* Sets `mismatch`. Checksums are compared as numbers where a point has a `tolerance`, else as text.
 *
 * The points of a label stand or fall together. Those of a label that disagrees with itself are
 * mismatched, and say nothing about other labels. Where the other labels disagree, the answer that
 * most of them give holds; in a tie, none does.
 *
 * Problems of different labels that differ only in where their program lies become one problem. */
void points_verify(GPtrArray *points);

/* For each point that is mismatched, a sentence that says whose checksum differs from its own. */
GHashTable *points_explain_mismatches(const GPtrArray *points);
