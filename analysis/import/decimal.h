/* Settles a file's decimal mark. */
#pragma once

#include "analysis/import/sheet.h"

/* Sets `mark` to '.' or ',', or fails where the file leaves it in doubt. */
bool decimal_find(const struct sheet *sheet, char *mark, GError **error);

/* That of one column. */
char decimal_of(const struct field *field, char usual);
