/* Turns a sheet's cells into values. */
#pragma once

#include "analysis/import/sheet.h"

/* Settles the decimal mark, reads the numbers, and gives all spellings of a value one code. */
bool sheet_clean(struct sheet *sheet, GError **error);
