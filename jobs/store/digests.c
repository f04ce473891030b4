/* The MD5 of files' contents. */
#include "jobs/store/digests.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "jobs/system/guard.h"

enum { BLOCK = 1 << 20, LARGE = 32 << 20 };

struct digests {
    struct fingerprint_file *stored;
    GHashTable *known; /* a file's path, inode, size and time -> its digest */
    struct timespec created;
};

static bool is_before(struct timespec a, struct timespec b) {
    return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

/* Files get their times from a clock that lags by a few milliseconds. */
struct timespec digests_now(const struct digests *digests) {
    struct timespec now;
    for (int tries = 0; clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 &&
                        !is_before(digests->created, now) && tries < 20;
         tries++)
        g_usleep(1000);
    return now;
}

bool digests_is_touched(const char *path, struct timespec since) {
    struct stat file, link;
    return stat(path, &file) != 0 || lstat(path, &link) != 0 || !is_before(file.st_ctim, since) ||
           !is_before(link.st_ctim, since);
}

struct digests *digests_create(struct fingerprint_file *stored) {
    struct digests *digests = g_new(struct digests, 1);
    *digests =
        (struct digests){stored, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), {0}};
    clock_gettime(CLOCK_REALTIME, &digests->created);
    return digests;
}

void digests_destroy(struct digests *digests) {
    if (!digests)
        return;
    g_hash_table_unref(digests->known);
    g_free(digests);
}

static const char *read_digest(const char *path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_autofree guchar *block = g_malloc(BLOCK);
    ssize_t got = 0;
    while ((got = read(file, block, BLOCK)) > 0 && !(got == BLOCK && guard_stop_is_asked()))
        g_checksum_update(sum, block, got);
    close(file);
    return got == 0 ? g_intern_string(g_checksum_get_string(sum)) : NULL;
}

const char *digests_of(struct digests *digests, const char *path) {
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return NULL;
    g_autofree char *state = g_strdup_printf("content of %s, inode %ju, %jd bytes, at %jd.%09ld",
                                             path, (uintmax_t)about.st_ino, (intmax_t)about.st_size,
                                             (intmax_t)about.st_ctim.tv_sec, about.st_ctim.tv_nsec);
    const char *digest = g_hash_table_lookup(digests->known, state);
    if (digest)
        return digest;
    g_autofree char *subject = text_one_line(state);
    digest = g_intern_string(fingerprint_file_get(digests->stored, NULL, subject));
    if (!digest && (digest = read_digest(path)) && about.st_size >= LARGE)
        fingerprint_file_add(digests->stored, NULL, subject, digest);
    if (digest)
        g_hash_table_insert(digests->known, g_steal_pointer(&state), (gpointer)digest);
    return digest;
}
