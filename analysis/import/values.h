/* Turns a sheet's cells into values. */
#pragma once

#include "analysis/import/sheet.h"

/* Drops the columns that are to be ignored, settles the decimal mark, reads the numbers, and gives
 * all spellings of a value one code. */
bool sheet_read_values(struct sheet *sheet, GError **error);
