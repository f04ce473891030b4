/* The measure: the column by which a file's points are judged. It is a time, or else a rate. */
#pragma once

#include "analysis/import/sheet.h"

/* The places among the headings (struct heading) of those that hold the measure, as guint. Several
 * make a wide table, and none leave it in doubt. `cells` is the first row, and may be NULL. */
GArray *measure_choose(const GArray *headings, const GPtrArray *cells);

/* Takes the first of the sheet's fields that has the highest claim. */
void measure_take_best(struct sheet *sheet);

/* Fails with the flags that would name the measure of a sheet that has none. */
bool measure_ask(const struct sheet *sheet, size_t line, GError **error);

/* Whether Google Benchmark would give this name to a mean, a spread or a fit of other rows. */
bool measure_is_aggregate(const char *name);

/* Notes how many such rows were passed over, or fails if there were no others. */
bool measure_tell_aggregates(const struct sheet *sheet, size_t count, GError **error);

bool measure_is_time(const struct sheet *sheet);

/* Sets the measure's numbers, which for a time are seconds. `mark` is the decimal one. A column
 * that gives their units leaves the sheet. */
bool measure_read(struct sheet *sheet, char mark, GError **error);
