/* Reads a results folder, or a file that Shoal may not have written, into the model. */
#pragma once

#include "analysis/import/flags.h"
#include "common/results/results.h"

/* "-" is standard input. Sentences on how a file was read are added to `notes`, which owns them.
 *
 * From a file, `folder` is its path and there are no runs. A point's samples are in its
 * measurements; its launches hold only statuses, the checksum and notes. It may lack any key, and
 * any metric, even the time. */
struct results *import_path(const char *path, const struct import_options *options,
                            GPtrArray *notes, GError **error);

/* The same for a file's text, which is UTF-8 and is taken. */
struct results *import_text(const char *path, char *text, const struct import_options *options,
                            GPtrArray *notes, GError **error);
