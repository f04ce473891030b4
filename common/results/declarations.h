/* The column `shoal.declares` of timings.csv: what the other columns are, and what else a report
 * needs to know of a point. A cell is a list of items such as `key:size:problem:cells:grows`,
 * parted by spaces. Their fields are escaped as in a URL, so a cell needs no quotes. */
#pragma once

#include "common/results/results.h"

/* The cell for each point's first and last row: a table from point to GString. `columns` is the set
 * of keys that have a column, and `notes` lists the columns that are notes. */
GHashTable *declarations_write(const struct results *results, GHashTable *columns,
                               const GPtrArray *notes);

/* A reader first gives all cells to this, which adds their experiments to the results, and sets
 * the names of the notes in `notes`. Items that are not known are passed over. */
void declarations_read_experiments(const GPtrArray *cells, struct results *results,
                                   struct record *notes);

/* Then, once the results hold the points with their samples, a cell or NULL for each of them.
 * Returns how many have no declaration. */
guint declarations_read_points(const GPtrArray *cells, struct results *results);
