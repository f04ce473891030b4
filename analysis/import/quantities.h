/* Reads the cells of the measure: times in any unit, or rates. */
#pragma once

#include "analysis/import/sheet.h"

/* Sets the measure's name and its numbers, which for a time are seconds. `mark` is the decimal one.
 */
bool quantities_read(struct sheet *sheet, char mark, GError **error);
