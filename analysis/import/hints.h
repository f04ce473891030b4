/* What a CSV file seems to mean but does not say in Shoal's words. */
#pragma once

#include "analysis/import/sheet.h"

/* Whether its sizes grow with its processors as under weak scaling. If so, a note says it. */
bool sheet_looks_weak(const struct sheet *sheet, GPtrArray *notes);

/* Notes the --column flags that would give it speed-ups, a serial base or weak scaling. */
void sheet_suggest_columns(const struct sheet *sheet, GPtrArray *notes);
