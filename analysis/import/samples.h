/* One point's rows of a file as its samples, statuses and notes. */
#pragma once

#include "analysis/import/sheet.h"

/* Each row's status, as bytes: the file's word, else ok. Fails on a word that is unknown, and on a
 * row that is ok but lacks the measure. */
guint8 *sheet_statuses(const struct sheet *sheet, GError **error);

/* `rows` are in the file's order, and are reordered. */
void point_take_rows(struct point *point, const struct sheet *sheet, const guint8 *statuses,
                     guint *rows, guint count);
