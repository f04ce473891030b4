/* A sheet as experiments and points. */
#pragma once

#include "analysis/import/sheet.h"

/* The sheet is clean. */
struct results *points_of_sheet(struct sheet *sheet, GError **error);
