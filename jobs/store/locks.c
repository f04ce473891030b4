/* Who is doing what in a results folder. */
#include "jobs/store/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"
#include "common/files.h"
#include "jobs/system/guard.h"

#define FILE_NAME "locks"

/* The file's regions, all below 2^31 for the sake of old NFS servers. */
enum { REGION = 1 << 28, HOSTS = REGION, CLAIMS = 2 * REGION, RUNNING = 3 * REGION };

struct locks {
    int file;
    char *path;
};

static bool set(const struct locks *locks, short type, off_t start, off_t length) {
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return fcntl(locks->file, F_OFD_SETLK, &range) == 0;
}

static bool is_held(const struct locks *locks, off_t byte) {
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return locks && fcntl(locks->file, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

/* BeeGFS has this in the settings of its client, whose file the mount names. */
static bool beegfs_locks_globally(const struct mntent *mount) {
    const char *option = hasmntopt(mount, "cfgFile");
    const char *value = option ? strchr(option, '=') : NULL;
    g_autofree char *path = value ? g_strndup(value + 1, strcspn(value + 1, ","))
                                  : g_strdup("/etc/beegfs/beegfs-client.conf");
    g_autofree char *settings = NULL;
    return g_file_get_contents(path, &settings, NULL, NULL) &&
           g_regex_match_simple("^\\h*tuneUseGlobalFileLocks\\h*=\\h*(true|yes|y|1)\\b", settings,
                                G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

const char *locks_why_local(const struct mntent *mount) {
    static const char *const options[] = {"localflock", "nolock", "local_lock=all",
                                          "local_lock=posix"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (hasmntopt(mount, options[i]))
            return options[i];
    return strcmp(mount->mnt_type, "beegfs") == 0 && !beegfs_locks_globally(mount)
               ? "BeeGFS and no tuneUseGlobalFileLocks"
               : NULL;
}

static const char *local_lock_option(const char *folder) {
    g_autofree char *path = realpath(folder, NULL);
    FILE *mounts = path ? setmntent("/proc/self/mounts", "re") : NULL;
    const char *found = NULL;
    size_t deepest = 0;
    for (const struct mntent *mount = NULL; mounts && (mount = getmntent(mounts));) {
        const size_t length = strcmp(mount->mnt_dir, "/") == 0 ? 0 : strlen(mount->mnt_dir);
        if (length < deepest || strncmp(path, mount->mnt_dir, length) != 0 ||
            (path[length] && path[length] != '/'))
            continue;
        deepest = length;
        found = locks_why_local(mount);
    }
    if (mounts)
        endmntent(mounts);
    return found;
}

static struct locks *open_file(const char *folder, int flags) {
    g_autofree char *path = g_build_filename(folder, FILE_NAME, NULL);
    const int file = open(path, flags | O_CLOEXEC, 0666);
    if (file < 0)
        return NULL;
    struct locks *locks = g_new(struct locks, 1);
    *locks = (struct locks){file, g_steal_pointer(&path)};
    return locks;
}

struct locks *locks_open(const char *folder, GError **error) {
    g_autoptr(Locks) locks = open_file(folder, O_RDWR | O_CREAT);
    if (!locks) {
        files_fail(error, "cannot write in", folder);
        return NULL;
    }
    if (!set(locks, F_RDLCK, REGION - 1, 1)) {
        bad_input(error, "cannot lock files in %s: %s; choose another file system with -o", folder,
                  g_strerror(errno));
        return NULL;
    }
    const char *option = local_lock_option(folder);
    if (option)
        message("%s is mounted with %s, so commands on two nodes cannot see each other's locks; "
                "run one at a time",
                folder, option);
    return g_steal_pointer(&locks);
}

struct locks *locks_open_to_look(const char *folder) {
    return open_file(folder, O_RDONLY);
}

void locks_close(struct locks *locks) {
    if (!locks)
        return;
    close(locks->file);
    g_free(locks->path);
    g_free(locks);
}

bool locks_are_in_place(const struct locks *locks) {
    return files_is_same(locks->file, locks->path);
}

static off_t byte_of(enum lock lock) {
    return lock == LOCK_HOST ? (off_t)HOSTS + g_str_hash(g_get_host_name()) % REGION : (off_t)lock;
}

bool locks_try(struct locks *locks, enum lock lock) {
    return set(locks, F_WRLCK, byte_of(lock), 1);
}

bool locks_try_shared(struct locks *locks, enum lock lock) {
    return set(locks, F_RDLCK, byte_of(lock), 1);
}

void locks_release(struct locks *locks, enum lock lock) {
    set(locks, F_UNLCK, byte_of(lock), 1);
}

static bool wait_for(const struct locks *locks, short type, enum lock lock, GError **error) {
    enum { QUIET_TRIES = 20 };
    for (uint64_t tries = 0; !set(locks, type, byte_of(lock), 1); tries++) {
        if (tries == QUIET_TRIES)
            message("Waiting for another command that is at work in this folder.");
        if (guard_pause(0.05))
            return unfinished(error, "Stopped while waiting for another command.");
    }
    return true;
}

bool locks_wait(struct locks *locks, enum lock lock, GError **error) {
    return wait_for(locks, F_WRLCK, lock, error);
}

bool locks_wait_shared(struct locks *locks, enum lock lock, GError **error) {
    return wait_for(locks, F_RDLCK, lock, error);
}

bool locks_claim(struct locks *locks, const struct point *point) {
    return set(locks, F_WRLCK, (off_t)CLAIMS + point->slot, 1);
}

void locks_release_claims(struct locks *locks) {
    set(locks, F_UNLCK, CLAIMS, REGION);
}

bool locks_is_claimed(const struct locks *locks, const struct point *point) {
    return is_held(locks, (off_t)CLAIMS + point->slot);
}

void locks_set_running(struct locks *locks, const struct point *point, bool is_running) {
    set(locks, is_running ? F_WRLCK : F_UNLCK, (off_t)RUNNING + point->slot, 1);
}

bool locks_is_running(const struct locks *locks, const struct point *point) {
    return is_held(locks, (off_t)RUNNING + point->slot);
}
