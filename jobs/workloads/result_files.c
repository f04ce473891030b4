/* The files that `from` names. */
#include "jobs/workloads/result_files.h"

#include "common/error.h"
#include "common/number.h"
#include "jobs/system/digests.h"
#include "jobs/workloads/placeholders.h"

#include <string.h>
#include <sys/stat.h>

enum { LARGEST = 1 << 30 };

struct file_state {
    struct stat about;
    const char *digest;
};

static int64_t changed_at(const struct stat *about) {
    return about->st_ctim.tv_sec * G_USEC_PER_SEC + about->st_ctim.tv_nsec / 1000;
}

/* A file's time moves in ticks, on some file systems of a second. A write in the same tick as the
 * last would not show. */
static void wait_for_next_tick(const struct stat *about) {
    const int64_t tick = about->st_ctim.tv_nsec ? G_USEC_PER_SEC / 80 : G_USEC_PER_SEC;
    const int64_t left = changed_at(about) + tick - g_get_real_time();
    if (left > 0)
        g_usleep((gulong)MIN(left, tick));
}

/* A pattern may match a folder too, or a pipe, which would make us wait for ever. */
static bool is_file(const char *path, struct stat *about) {
    return stat(path, about) == 0 && S_ISREG(about->st_mode);
}

static void note_file(GHashTable *states, const char *path) {
    if (g_hash_table_contains(states, path))
        return;
    struct file_state state = {0};
    if (!is_file(path, &state.about) ||
        !(state.digest = digest_of_file(path, MIN((uint64_t)state.about.st_size, LARGEST))))
        return;
    wait_for_next_tick(&state.about);
    g_hash_table_insert(states, g_strdup(path), g_memdup2(&state, sizeof state));
}

bool result_files_note(const struct keys *keys, struct invocation *invocation, GError **error) {
    invocation->earlier_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (struct key key = {0}; keys_next_in(keys, FAMILY_FROM, &key);) {
        g_autoptr(GPtrArray) paths =
            placeholders_glob(key.text, invocation->workdir, keys, invocation->places, error);
        if (!paths)
            return false;
        for (guint j = 0; j < paths->len; j++)
            note_file(invocation->earlier_files, paths->pdata[j]);
    }
    return true;
}

/* Says in `is_written` whether the launch has touched the file. */
static bool append_new_part(GString *text, const char *path, const struct file_state *earlier,
                            bool *is_written, GError **error) {
    struct stat about;
    if (!is_file(path, &about) || (earlier && changed_at(&about) == changed_at(&earlier->about)))
        return true;
    if (text->len + (size_t)about.st_size > LARGEST)
        return failure(error, "%s is larger than the limit of %s", path,
                       number_bytes(LARGEST).text);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return false;
    const size_t length = g_mapped_file_get_length(file);
    const size_t old = earlier ? (size_t)earlier->about.st_size : 0;
    const bool has_grown = earlier && old < length;
    const char *start = has_grown ? digest_of_file(path, old) : NULL;
    if (has_grown && !start)
        return failure(error, "cannot read %s", path);
    const size_t kept = has_grown && start == earlier->digest ? old : 0;
    if (length)
        g_string_append_len(text, g_mapped_file_get_contents(file) + kept, (gssize)(length - kept));
    g_string_append_c(text, '\n');
    return *is_written = true;
}

GString *result_files_read(const char *pattern, const struct keys *keys,
                           const struct invocation *invocation, GError **error) {
    g_autoptr(GPtrArray) paths =
        placeholders_glob(pattern, invocation->workdir, keys, invocation->places, error);
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_written = false;
    for (guint i = 0; paths && i < paths->len; i++)
        if (!append_new_part(text, paths->pdata[i],
                             g_hash_table_lookup(invocation->earlier_files, paths->pdata[i]),
                             &is_written, error))
            return NULL;
    if (paths && !is_written)
        failure(error, "from = %s: the launch did not write %s in %s", pattern,
                paths->len ? "to that file" : "such a file", invocation->workdir);
    return is_written ? g_steal_pointer(&text) : NULL;
}
