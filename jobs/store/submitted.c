/* A submission's .files has a row for each file: its path and its digest. The times of that and of
 * .started come from the file system's clock, as those of the user's files do. */
#include "jobs/store/submitted.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/files.h"
#include "common/text.h"
#include "common/trace.h"
#include "jobs/slurm/submission.h"

struct submitted {
    const char *results;
    struct run request;
    struct record *digests; /* by path; NULL after a dry run */
    struct timespec made, started;
};

/* A login node need not have the system of the nodes that will run the point. */
static bool is_users(const struct manifest_entry *entry) {
    return entry->path && !entry_kind_is_mark(entry->kind) && !trace_is_system(entry->path);
}

bool submitted_write(const char *results, const char *submission, const GPtrArray *points,
                     struct digests *digests, GError **error) {
    g_autoptr(GString) rows = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < points->len; i++) {
        g_autoptr(Manifest) files = manifest_of_keys(points->pdata[i], results, NULL);
        for (guint j = 0; j < files->entries->len; j++) {
            const struct manifest_entry *file = files->entries->pdata[j];
            if (!is_users(file) || !g_hash_table_add(seen, (gpointer)file->path))
                continue;
            csv_add(rows, file->path);
            csv_add(rows, digests_of(digests, file->path));
            csv_end_row(rows);
        }
    }
    g_autofree char *path = submission_file(results, submission, ".files");
    return text_write_file(path, rows->str, rows->len, error);
}

static bool read_digests(struct submitted *submitted, const char *path, GError **error) {
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    submitted->digests = record_create();
    g_autoptr(CsvReader) reader = csv_reader_create(path, text, length, ',');
    for (struct csv_row row; csv_read(reader, &row, NULL);)
        if (row.count == 2)
            record_set(submitted->digests, row.fields[0], row.fields[1]);
    return true;
}

struct submitted *submitted_read(const char *results, const char *task, bool starts,
                                 GError **error) {
    g_autoptr(Submitted) submitted = g_new(struct submitted, 1);
    *submitted = (struct submitted){results, .started.tv_sec = G_MAXLONG};
    g_autofree char *files = submission_file(results, task, ".files");
    g_autofree char *started = submission_file(results, task, ".started");
    struct stat about;
    if (!submission_read_request(results, task, &submitted->request, error))
        return NULL;
    if (stat(files, &about) != 0)
        return g_steal_pointer(&submitted);
    submitted->made = about.st_mtim;
    const int first = starts ? open(started, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
    if (first >= 0)
        close(first);
    if (stat(started, &about) == 0)
        submitted->started = about.st_mtim;
    return read_digests(submitted, files, error) ? g_steal_pointer(&submitted) : NULL;
}

void submitted_destroy(struct submitted *submitted) {
    if (!submitted)
        return;
    g_clear_pointer(&submitted->digests, record_destroy);
    g_free(submitted);
}

const struct run *submitted_request(const struct submitted *submitted) {
    return &submitted->request;
}

/* A folder on the way to a file may have been renamed, or a link to one replaced. A folder that
 * merely got or lost a file has a new time of modification too. */
static bool was_moved(const struct submitted *submitted, const char *path, const char *top) {
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat about;
    if (!files_below(folder, top) || lstat(folder, &about) != 0)
        return false;
    return ((S_ISLNK(about.st_mode) || digests_is_before(about.st_mtim, submitted->made)) &&
            !digests_is_before(about.st_ctim, submitted->made) &&
            digests_is_before(about.st_ctim, submitted->started)) ||
           was_moved(submitted, folder, top);
}

static bool has_changed(const struct submitted *submitted, const struct manifest_entry *file,
                        const struct point *point) {
    const bool is_built_later = point->keys.build && submitted->request.build_setting;
    if (is_built_later && manifest_may_be_built(file, point, submitted->results))
        return false;
    const char *digest = record_get(submitted->digests, file->path);
    const bool is_recent = digests_is_touched(file->path, submitted->started);
    if (!digest)
        return !is_recent && (digests_is_touched(file->path, submitted->made) ||
                              was_moved(submitted, file->path, point->keys.sweep_dir));
    const bool may_be_own = is_recent && (point->keys.prepare || is_built_later);
    return !may_be_own && !g_str_equal(digest, file->value);
}

const struct manifest_entry *submitted_first_change(const struct submitted *submitted,
                                                    const struct manifest *files,
                                                    const struct manifest *label,
                                                    const struct point *point) {
    for (guint i = 0; submitted->digests && i < files->entries->len; i++) {
        const struct manifest_entry *file = files->entries->pdata[i];
        if (is_users(file) && !manifest_find(label, file) && has_changed(submitted, file, point))
            return file;
    }
    return NULL;
}

bool submitted_check(const struct submitted *submitted, const struct manifest *files,
                     const struct manifest *label, const struct point *point, GError **error) {
    const struct manifest_entry *file = submitted_first_change(submitted, files, label, point);
    g_autofree char *subject = file ? manifest_describe(file) : NULL;
    return !file ||
           bad_input(error,
                     "The %s has changed since this job was submitted.\nSubmit the sweep again to "
                     "measure what is there now. To queue several versions, give each a label and "
                     "a `build` into {build_dir}.",
                     subject);
}
