/* A number that a regex has found, with the unit that the program printed in or after the group. */
#pragma once

#include "common/reading/pattern.h"

struct quantity {
    double number;
    const char *unit; /* interned: what `number` is in, or NULL if the program named no unit */
};

/* `found` is the group's text. The number is converted to `unit`; if that is NULL, it stays in the
 * one that follows it. False if the group holds no number, or one in a unit that does not convert.
 */
bool quantity_read(const char *found, const GString *text, struct span match, struct span group,
                   const char *unit, struct quantity *quantity);
