/* The MD5 of files' contents. */
#include "jobs/system/digests.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "jobs/system/guard.h"

enum { BLOCK = 1 << 20, LARGE = 32 << 20 };

const char *digest_of_file(const char *path, uint64_t length) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_autofree guchar *block = g_malloc(BLOCK);
    ssize_t got = 0;
    while ((got = read(file, block, MIN(length, BLOCK))) > 0 &&
           !(got == BLOCK && guard_stop_is_asked())) {
        g_checksum_update(sum, block, got);
        length -= (uint64_t)got;
    }
    close(file);
    return got == 0 ? g_intern_string(g_checksum_get_string(sum)) : NULL;
}

struct digests *digests_create(void) {
    struct digests *digests = g_new(struct digests, 1);
    digests->by_state = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    digests->unsaved = record_create();
    clock_gettime(CLOCK_REALTIME, &digests->created);
    return digests;
}

void digests_destroy(struct digests *digests) {
    g_hash_table_unref(digests->by_state);
    record_destroy(digests->unsaved);
    g_free(digests);
}

void digests_restore(struct digests *digests, const char *state, const char *digest) {
    g_hash_table_insert(digests->by_state, g_strdup(state), (gpointer)g_intern_string(digest));
    record_unset(digests->unsaved, state);
}

const char *digests_of(struct digests *digests, const char *path) {
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return NULL;
    g_autofree char *name = text_one_line(path);
    g_autofree char *state = g_strdup_printf("%s, inode %ju, %jd bytes, at %jd.%09ld", name,
                                             (uintmax_t)about.st_ino, (intmax_t)about.st_size,
                                             (intmax_t)about.st_ctim.tv_sec, about.st_ctim.tv_nsec);
    const char *digest = g_hash_table_lookup(digests->by_state, state);
    if (digest || !(digest = digest_of_file(path, DIGEST_WHOLE)))
        return digest;
    if (about.st_size >= LARGE)
        record_set(digests->unsaved, state, digest);
    g_hash_table_insert(digests->by_state, g_steal_pointer(&state), (gpointer)digest);
    return digest;
}

bool digests_is_before(struct timespec a, struct timespec b) {
    return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

/* Files get their times from a clock that lags by a few milliseconds. A time that is further ahead
 * comes from another machine's. */
static struct timespec wait_past(struct timespec time) {
    enum { LONGEST_WAIT_MS = 20 };
    struct timespec now = {0};
    while (clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 && !digests_is_before(time, now) &&
           (time.tv_sec - now.tv_sec) * 1000 + (time.tv_nsec - now.tv_nsec) / 1000000 <
               LONGEST_WAIT_MS)
        g_usleep(1000);
    return now;
}

struct timespec digests_now(const struct digests *digests) {
    return wait_past(digests->created);
}

void digests_wait_past(const char *path) {
    struct stat about;
    if (stat(path, &about) == 0)
        wait_past(about.st_ctim);
}

bool digests_is_touched(const char *path, struct timespec since) {
    struct stat file, link;
    return stat(path, &file) != 0 || lstat(path, &link) != 0 ||
           !digests_is_before(file.st_ctim, since) || !digests_is_before(link.st_ctim, since);
}
