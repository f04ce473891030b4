/* Which of a file's columns count processors, and whether its problem grows with them. */
#pragma once

#include "analysis/import/sheet.h"

/* Gives Shoal's names to the columns that count processors, and the name `variant` to one that
 * tells a serial run from the others. */
void processors_name_columns(const struct sheet *sheet);

/* Whether it has both ranks and threads. */
bool processors_are_mixed(const struct sheet *sheet);

/* A row's processors, or NaN. */
double processors_at(const struct sheet *sheet, guint row);

/* "weak" or "strong" for all rows, from a flag or from sizes that grow in step; else NULL. */
const char *processors_find_scaling(const struct sheet *sheet);

/* Notes the flags that the file seems to want. `first_rows` has a guint for each point. */
void processors_doubt_scaling(const struct sheet *sheet, const GPtrArray *points,
                              const GArray *first_rows);
