/* The files that `from` names. */
#include "jobs/workloads/result_files.h"

#include "common/error.h"
#include "common/number.h"
#include "common/order.h"
#include "common/text.h"
#include "jobs/workloads/placeholders.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST = 1 << 30, END_BYTES = 1 << 16 };

struct file_state {
    struct stat about;
    GBytes *ends;
    volatile char *page; /* see set_mark; NULL for an empty file */
    char mark;
};

/* A log that is written anew may start with all that it held before, and then no content tells it
 * from one that was appended to. So we change a byte in a private mapping of its last page. That
 * never reaches the file, and Linux drops it if the file is truncated. The mapping also keeps the
 * inode's number from going to a file that replaces this one. */
static void set_mark(struct file_state *state, const char *path) {
    const off_t last = state->about.st_size - 1;
    const int file = last < 0 ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE, file,
                      last - last % sysconf(_SC_PAGESIZE));
    close(file);
    if (page == MAP_FAILED)
        return;
    state->page = page;
    *state->page = state->mark = (char)~*state->page;
}

static void state_destroy(struct file_state *state) {
    if (state->page)
        munmap((void *)state->page, 1);
    g_bytes_unref(state->ends);
    g_free(state);
}

/* Adds as many of the bytes as the file still has. It is read and not mapped, since a program that
 * still runs may truncate it. */
static bool append_range(GString *text, const char *path, off_t start, off_t length) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    size_t filled = text->len;
    g_string_set_size(text, filled + (size_t)length);
    ssize_t got = 1;
    while (filled < text->len &&
           (got = pread(file, text->str + filled, text->len - filled, start)) > 0) {
        filled += (size_t)got;
        start += got;
    }
    g_string_truncate(text, filled);
    close(file);
    return got >= 0;
}

/* The start and the end of a file's first `size` bytes. They stand for all of those, so that a
 * launch costs the same however long the log has become. NULL if it cannot be read. */
static GBytes *ends_of(const char *path, off_t size) {
    const off_t each = MIN(size, END_BYTES);
    g_autoptr(GString) ends = g_string_new(NULL);
    return append_range(ends, path, 0, each) && append_range(ends, path, size - each, each)
               ? g_string_free_to_bytes(g_steal_pointer(&ends))
               : NULL;
}

/* Whether it is still the same file, is longer, and was never truncated. */
static bool has_grown(const struct file_state *earlier, const struct stat *now) {
    return earlier && now->st_ino == earlier->about.st_ino &&
           now->st_size > earlier->about.st_size &&
           (!earlier->page || *earlier->page == earlier->mark);
}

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

/* A pattern may match a folder too, or a pipe, which would make us wait for ever. NFS asks what
 * other nodes have written only when a file is opened. */
static bool is_file(const char *path, struct stat *about) {
    if (stat(path, about) != 0 || !S_ISREG(about->st_mode))
        return false;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        fstat(file, about);
        close(file);
    }
    return true;
}

static void note_file(GHashTable *states, const char *path) {
    if (g_hash_table_contains(states, path))
        return;
    struct file_state state = {0};
    if (!is_file(path, &state.about) || !(state.ends = ends_of(path, state.about.st_size)))
        return;
    set_mark(&state, path);
    wait_for_next_tick(&state.about);
    g_hash_table_insert(states, g_strdup(path), g_memdup2(&state, sizeof state));
}

static bool note_files(const char *from, const struct keys *keys,
                       const struct invocation *invocation, GError **error) {
    if (!from_is_file(from))
        return true;
    g_autoptr(GPtrArray) paths =
        placeholders_glob(from, invocation->workdir, keys, invocation->places, error);
    for (guint i = 0; paths && i < paths->len; i++)
        note_file(invocation->earlier_files, paths->pdata[i]);
    return paths;
}

bool result_files_note(const struct keys *keys, struct invocation *invocation, GError **error) {
    invocation->earlier_files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)state_destroy);
    bool fine = note_files(keys->from, keys, invocation, error);
    for (struct key key = {0}; fine && keys_next_in(keys, FAMILY_FROM, &key);)
        fine = note_files(key.text, keys, invocation, error);
    return fine;
}

/* Says in `is_written` whether the launch has touched the file. */
static bool append_new_part(GString *text, const char *path, const struct file_state *earlier,
                            bool is_running, bool *is_written, GError **error) {
    struct stat about;
    if (!is_file(path, &about) || (earlier && changed_at(&about) == changed_at(&earlier->about)))
        return true;
    g_autoptr(GBytes) ends =
        has_grown(earlier, &about) ? ends_of(path, earlier->about.st_size) : NULL;
    const off_t kept = ends && g_bytes_equal(ends, earlier->ends) ? earlier->about.st_size : 0;
    const size_t before = text->len;
    if (before + (size_t)(about.st_size - kept) > LARGEST)
        return failure(error, "%s is larger than the limit of %s", path,
                       number_bytes(LARGEST).text);
    if (!append_range(text, path, kept, about.st_size - kept))
        return failure(error, "cannot read %s: %s", path, g_strerror(errno));
    if (is_running)
        g_string_truncate(text, before + text_whole_lines(text->str + before, text->len - before));
    else
        g_string_append_c(text, '\n');
    return *is_written = true;
}

static bool is_in_number(char letter) {
    return g_ascii_isdigit(letter) || letter == '.';
}

/* The part of each path in which they differ, with the whole of a number at either end of that. */
static GPtrArray *differing_parts(const GPtrArray *paths) {
    const char *first = paths->pdata[0];
    size_t start = strlen(first), end = start;
    for (guint i = 1; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        size_t same = 0, length = strlen(path);
        while (same < start && path[same] == first[same])
            same++;
        start = same;
        for (same = 0;
             same < MIN(end, length) && path[length - 1 - same] == first[strlen(first) - 1 - same];)
            same++;
        end = same;
    }
    while (start && is_in_number(first[start - 1]))
        start--;
    while (end && g_ascii_isdigit(first[strlen(first) - end]))
        end--;
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < paths->len; i++) {
        const char *part = (const char *)paths->pdata[i] + start + (first[start] == '.');
        g_ptr_array_add(parts, g_strndup(part, strlen(part) - MIN(end, strlen(part))));
    }
    return parts;
}

/* out.9 comes before out.10, and t0.25.log before t0.5.log. */
static void put_in_order(GPtrArray *paths) {
    if (paths->len < 2)
        return;
    g_autoptr(GPtrArray) parts = differing_parts(paths);
    g_autoptr(GArray) order = natural_order(parts, texts_are_versions("", parts));
    g_autofree gpointer *unsorted = g_ptr_array_steal(paths, NULL);
    for (guint i = 0; i < order->len; i++)
        g_ptr_array_add(paths, unsorted[g_array_index(order, guint, i)]);
}

static GString *read_files(const char *pattern, const struct keys *keys,
                           const struct invocation *invocation, bool is_running, GError **error) {
    g_autoptr(GPtrArray) paths =
        placeholders_glob(pattern, invocation->workdir, keys, invocation->places, error);
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_written = false;
    if (paths)
        put_in_order(paths);
    for (guint i = 0; paths && i < paths->len; i++)
        if (!append_new_part(text, paths->pdata[i],
                             g_hash_table_lookup(invocation->earlier_files, paths->pdata[i]),
                             is_running, &is_written, error))
            return NULL;
    if (paths && !is_written)
        failure(error, "from = %s: the launch did not write %s in %s", pattern,
                paths->len ? "to that file" : "such a file", invocation->workdir);
    return is_written ? g_steal_pointer(&text) : NULL;
}

GString *result_files_read(const char *pattern, const struct keys *keys,
                           const struct invocation *invocation, GError **error) {
    return read_files(pattern, keys, invocation, false, error);
}

GString *result_files_peek(const char *pattern, const struct keys *keys,
                           const struct invocation *invocation) {
    GString *text = read_files(pattern, keys, invocation, true, NULL);
    return text ? text : g_string_new(NULL);
}
