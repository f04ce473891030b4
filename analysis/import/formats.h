/* A reader for each format. It takes the text, fills a sheet, and says which column is the measure.
 */
#pragma once

#include "analysis/import/sheet.h"

/* hyperfine's and Google Benchmark's. */
bool json_is(const char *text);
bool json_read(struct sheet *sheet, char *text, GError **error);

/* Extra-P's text. */
bool extrap_is(const char *text);
bool extrap_read(struct sheet *sheet, char *text, GError **error);

/* All else: CSV, Markdown, columns parted by spaces, gnuplot's blocks. */
bool table_read(struct sheet *sheet, char *text, GError **error);
