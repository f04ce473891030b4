/* The MD5 of files' contents. A file is read again only once it has been touched. */
#pragma once

#include <time.h>

#include "jobs/store/fingerprint_file.h"

struct digests;

/* `stored` keeps the digests of large files from one run to the next. */
struct digests *digests_create(struct fingerprint_file *stored);
void digests_destroy(struct digests *digests);

/* Interned. NULL for what is not a file that we can read; its launch will say so. */
const char *digests_of(struct digests *digests, const char *path);

/* The present, as the times of files have it: later than all that was written before this run. */
struct timespec digests_now(const struct digests *digests);

/* Whether a file was written, replaced or removed at that time or since. */
bool digests_is_touched(const char *path, struct timespec since);
