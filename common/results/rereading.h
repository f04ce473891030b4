/* Reads stored launches again, from their evidence, where a rule has been edited since. Journals
 * never change. What comes of it is saved in readings.csv, only so that it is done once. */
#pragma once

#include "common/model/point.h"

/* Brings the launches of a folder's points up to date, before they are judged. `by_id` holds those
 * points. If anything had to be read, `unsaved` gets a new text for readings.csv. Fails if a regex
 * takes too long. */
bool rereading_run(const char *folder, const GPtrArray *points, GHashTable *by_id,
                   GString **unsaved, GError **error);

bool rereading_save(const char *folder, const GString *unsaved, GError **error);
