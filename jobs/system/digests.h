/* The MD5 of files' contents, as interned text. */
#pragma once

#include <time.h>

#include "common/record.h"

#define DIGEST_WHOLE UINT64_MAX

/* Of a file's first `length` bytes. NULL if it cannot be read, or if a stop is asked meanwhile. */
const char *digest_of_file(const char *path, uint64_t length);

/* Remembers digests by the state of their files: path, inode, size and time. */
struct digests {
    GHashTable *by_state;
    struct record *unsaved; /* state=digest, of large files, which the next run should not read */
    struct timespec created;
};

struct digests *digests_create(void);
void digests_destroy(struct digests *digests);

/* Takes a digest that was saved. */
void digests_restore(struct digests *digests, const char *state, const char *digest);

/* Reads a file again only once it has been touched. NULL for what is not a file that we can read.
 */
const char *digests_of(struct digests *digests, const char *path);

bool digests_is_before(struct timespec a, struct timespec b);

/* The present, as the times of files have it: later than all that was written before this run. */
struct timespec digests_now(const struct digests *digests);

/* Waits until that is later than the last change of a file too. */
void digests_wait_past(const char *path);

/* Whether a file was written, replaced or removed at that time or since. */
bool digests_is_touched(const char *path, struct timespec since);
