/* Which rows of a file are runs that went well. */
#pragma once

#include "analysis/import/sheet.h"

/* Each row's status, as bytes: the file's word, else ok. Fails on a word that is unknown, and on a
 * row that is ok but lacks the measure. */
guint8 *sheet_statuses(const struct sheet *sheet, GError **error);
