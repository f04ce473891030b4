/* The order in which people expect values: 0.25 before 0.5, run9 before run10, and version 1.9
 * before 1.10. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether the values of a key are versions, although some may look like decimals. The key's name
 * may say so, or a value such as 1.2.3, or a 1.10 beside a 1.9. */
bool texts_are_versions(const char *key, const GPtrArray *texts);

/* Negative if the first comes earlier. A release candidate comes before its release. */
int version_compare(const char *one, const char *other);

/* Whether two names are the same up to a number, as run9 and run10 are. */
bool names_are_numbered_alike(const char *one, const char *other);

/* The places of the texts, as guint, in their natural order: NULL, then numbers, then names. Names
 * that are numbered alike go by their numbers. Apart from that, names keep their order. */
GArray *natural_order(const GPtrArray *texts, bool are_versions);
