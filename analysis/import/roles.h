/* Tells a file's keys from its measurements. */
#pragma once

#include "analysis/import/sheet.h"

/* `declared` has the experiments that the file declares, and `notes` the names of its notes.
 * Returns each row's point, numbered in the order in which the points first appear, and their
 * number in `points`. */
guint *sheet_assign_roles(struct sheet *sheet, const struct results *declared,
                          const struct record *notes, guint *points);
