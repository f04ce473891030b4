/* One point's rows of a file as its samples, statuses and notes. */
#pragma once

#include "analysis/import/sheet.h"

/* `rows` are in the file's order, and are reordered. */
void point_take_rows(struct point *point, const struct sheet *sheet, const guint8 *statuses,
                     guint *rows, guint count);
