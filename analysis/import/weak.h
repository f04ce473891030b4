/* Whether a file's problem grows with its processors. */
#pragma once

#include "analysis/import/sheet.h"

/* "weak" or "strong" for all rows, from a flag or from sizes that grow in step; else NULL. */
const char *weak_find(const struct sheet *sheet);

/* Suggests --weak where the file looks like it. `first_rows` has a guint for each point. */
void weak_doubt(const struct sheet *sheet, const GPtrArray *points, const GArray *first_rows);
