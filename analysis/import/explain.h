/* Tells the user what each column was taken for. */
#pragma once

#include "analysis/import/sheet.h"

/* `fields` have their roles. */
void explain_roles(const struct sheet *sheet, const GPtrArray *fields);

/* Names the first value of a key that looks like another. */
void explain_lookalikes(const struct sheet *sheet, const struct field *field);
