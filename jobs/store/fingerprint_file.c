/* The file only grows while jobs use it, so each of them reads every row once. */
#include "jobs/store/fingerprint_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/files.h"
#include "common/text.h"

#define FILE_NAME "pins.csv"

struct fingerprint_file {
    const struct folder *folder;
    char *path;
    off_t length; /* of the whole rows that were read */
    size_t lines;
    GHashTable *values; /* "label\nsubject" -> value */
    GString *unwritten;
};

static char *row_name(const char *label, const char *subject) {
    return g_strconcat(label ? label : "", "\n", subject, NULL);
}

static bool take_rows(struct fingerprint_file *file, const char *text, size_t length,
                      GError **error) {
    g_autoptr(CsvReader) reader = csv_reader_create(file->path, text, length, ',');
    struct csv_row row = {0};
    while (csv_read(reader, &row, NULL)) {
        if (row.count != 3)
            return bad_input(error, "%s:%zu: expected label, subject and value", file->path,
                             file->lines + row.line);
        g_hash_table_insert(file->values, row_name(row.fields[0], row.fields[1]),
                            g_strdup(row.fields[2]));
    }
    file->length += (off_t)length;
    for (size_t i = 0; i < length; i++)
        file->lines += text[i] == '\n';
    return true;
}

/* A last row without its newline is still being written, or was cut short. */
static bool read_new_rows(struct fingerprint_file *file, GError **error) {
    const int input = open(file->path, O_RDONLY | O_CLOEXEC);
    if (input < 0)
        return errno == ENOENT || files_fail(error, "cannot read", file->path);
    g_autoptr(GString) text = g_string_new(NULL);
    char block[1 << 14];
    ssize_t got = 0;
    while ((got = pread(input, block, sizeof block, file->length + (off_t)text->len)) > 0)
        g_string_append_len(text, block, got);
    const bool was_read = got == 0 || files_fail(error, "cannot read", file->path);
    close(input);
    const char *end = memrchr(text->str, '\n', text->len);
    return was_read && (!end || take_rows(file, text->str, (size_t)(end + 1 - text->str), error));
}

struct fingerprint_file *fingerprint_file_open(const struct folder *folder, GError **error) {
    struct fingerprint_file *file = g_new(struct fingerprint_file, 1);
    *file = (struct fingerprint_file){
        .folder = folder,
        .path = g_build_filename(folder->path, FILE_NAME, NULL),
        .values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .unwritten = g_string_new(NULL)};
    if (!read_new_rows(file, error))
        g_clear_pointer(&file, fingerprint_file_close);
    return file;
}

void fingerprint_file_close(struct fingerprint_file *file) {
    if (!file)
        return;
    if (file->unwritten->len && fingerprint_file_lock(file, NULL)) {
        fingerprint_file_write(file, NULL);
        fingerprint_file_unlock(file);
    }
    g_string_free(file->unwritten, true);
    g_free(file->path);
    g_hash_table_unref(file->values);
    g_free(file);
}

bool fingerprint_file_is_empty(const struct fingerprint_file *file) {
    return file->length == 0;
}

const char *fingerprint_file_get(const struct fingerprint_file *file, const char *label,
                                 const char *subject) {
    g_autofree char *name = row_name(label, subject);
    return g_hash_table_lookup(file->values, name);
}

bool fingerprint_file_lock(struct fingerprint_file *file, GError **error) {
    if (!folder_check(file->folder, error) ||
        !locks_wait(file->folder->locks, LOCK_CATALOGUE, error))
        return false;
    if (read_new_rows(file, error))
        return true;
    fingerprint_file_unlock(file);
    return false;
}

void fingerprint_file_unlock(struct fingerprint_file *file) {
    locks_release(file->folder->locks, LOCK_CATALOGUE);
}

void fingerprint_file_add(struct fingerprint_file *file, const char *label, const char *subject,
                          const char *value) {
    if (g_strcmp0(fingerprint_file_get(file, label, subject), value) == 0)
        return;
    csv_add(file->unwritten, label);
    csv_add(file->unwritten, subject);
    csv_add(file->unwritten, value);
    csv_end_row(file->unwritten);
}

bool fingerprint_file_write(struct fingerprint_file *file, GError **error) {
    g_autoptr(GString) rows = file->unwritten;
    file->unwritten = g_string_new(NULL);
    const int output = open(file->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (output < 0)
        return files_fail(error, "cannot write", file->path);
    const bool is_whole = lseek(output, 0, SEEK_END) <= file->length;
    const bool written =
        (is_whole || ftruncate(output, file->length) == 0) && files_append(output, rows);
    return close(output) == 0 && written ? take_rows(file, rows->str, rows->len, error)
                                         : files_fail(error, "cannot write", file->path);
}

bool fingerprint_file_copy(const char *from, const char *to, const GPtrArray *points,
                           GError **error) {
    g_autofree char *source = g_build_filename(from, FILE_NAME, NULL);
    g_autofree char *target = g_build_filename(to, FILE_NAME, NULL);
    g_autofree char *text = NULL;
    if (!g_file_test(source, G_FILE_TEST_EXISTS))
        return true;
    if (!g_file_get_contents(source, &text, NULL, error))
        return false;
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        const char *label = point->keys.label;
        g_hash_table_add(labels, (gpointer)(label ? label : ""));
        g_hash_table_add(ids, point->id);
    }
    g_autoptr(GString) kept = g_string_new(NULL);
    g_autoptr(CsvReader) reader = csv_reader_create(source, text, strlen(text), ',');
    for (struct csv_row row; csv_read(reader, &row, NULL) && row.count == 3;) {
        const char *owner = g_strrstr(row.fields[1], OF_POINT);
        if (!g_hash_table_contains(labels, row.fields[0]) ||
            (owner && !g_hash_table_contains(ids, owner + strlen(OF_POINT))))
            continue;
        for (size_t i = 0; i < row.count; i++)
            csv_add(kept, row.fields[i]);
        csv_end_row(kept);
    }
    return text_write_file(target, kept->str, kept->len, error);
}
