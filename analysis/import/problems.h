/* What a results folder would have said of a file's points: which solve one problem, and how. */
#pragma once

#include "analysis/import/sheet.h"

/* Sets each point's `problem` and `parallel`, and turns keys of unknown kind into methods where
 * they seem to be. `first_rows` has a guint for each point. */
void problems_find(const struct sheet *sheet, const GPtrArray *all, const GArray *first_rows);

void set_digest(char id[POINT_ID_SIZE], const char *text);
