/* The MD5 of files' contents. A file is read again only once it has been touched. */
#pragma once

#include <time.h>

#include "jobs/store/fingerprint_file.h"

struct digests;

/* `stored` has the digests of large files that earlier runs have read. */
struct digests *digests_create(const struct fingerprint_file *stored);
void digests_destroy(struct digests *digests);

/* Interned. NULL for what is not a file that we can read; its launch will say so. */
const char *digests_of(struct digests *digests, const char *path);

/* Moves the rows for the large files that it has read to `rows`, for later runs. */
void digests_take_rows(struct digests *digests, GString *rows);

/* The present, as the times of files have it: later than all that was written before this run. */
struct timespec digests_now(const struct digests *digests);

/* Whether a file was written, replaced or removed at that time or since. */
bool digests_is_touched(const char *path, struct timespec since);
