/* Which of a file's columns count processors. */
#pragma once

#include "analysis/import/sheet.h"

/* Gives Shoal's names to the columns that count processors, and the name `variant` to one that
 * tells a serial run from the others. */
void processors_name_columns(const struct sheet *sheet);

/* The processors are the product of these. Only ranks and threads make two. */
struct processors {
    const struct field *first, *second;
};

struct processors processors_of(const struct sheet *sheet);

/* NaN if no column counts them. */
double processors_at(struct processors processors, guint row);
