/* The formats. Each can tell whether a text is its own, and fills a sheet from it. A reader takes
 * the text, and says which column is the measure. */
#pragma once

#include "analysis/import/schema.h"

/* hyperfine's and Google Benchmark's. */
bool json_is(const char *text, const struct import_options *options);
bool json_read(struct sheet *sheet, char *text, GError **error);

/* Extra-P's text. */
bool extrap_is(const char *text, const struct import_options *options);
bool extrap_read(struct sheet *sheet, char *text, GError **error);

/* Shoal's timings.csv and drivers' output, which need no guess for their schema. */
bool timings_is(const char *text, const struct import_options *options);
bool timings_read(struct sheet *sheet, char *text, GError **error);
void timings_fill_schema(struct schema *schema);

/* Any other table, also a wide one or one in gnuplot's blocks. */
bool table_read(struct sheet *sheet, char *text, GError **error);

/* For all but Shoal's own files. It notes each guess for the user to check. */
void guess_schema(struct schema *schema);
