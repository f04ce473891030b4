/* manifests.csv has three sorts of row:
 *
 *     ID,KIND,NAME,VALUE,[traced]   an entry of the manifest with that id
 *     ID,point,POINT,LABEL,         a launch of that point was ok, and had that manifest
 *     ,digest,STATE,DIGEST,         of a large file, so that no later run need read it
 *
 * The file only grows while jobs use it, so each of them reads every row once. */
#include "jobs/store/manifests.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/files.h"
#include "common/text.h"
#include "common/trace.h"
#include "jobs/manifest/compilers.h"

#define MANIFESTS_FILE "manifests.csv"
#define POINT_ROW "point"
#define DIGEST_ROW "digest"
enum { ROW_ID, ROW_KIND, ROW_NAME, ROW_VALUE, ROW_TRACED, ROW_FIELDS };

/* What folders of formats 1 and 2 have instead. It is read, and never added to. A subject that
 * concerns one point alone ends in OF_POINT and the point's id. */
#define PINS_FILE "pins.csv"
#define OF_POINT " of point "
enum { PIN_LABEL, PIN_SUBJECT, PIN_VALUE, PIN_FIELDS };

/* A file of rows, and how far it has been read. */
struct row_file {
    char *path;
    size_t fields, lines;
    off_t length;
};

struct manifests {
    const struct folder *folder;
    const char *cpu; /* NULL on a login node */
    struct row_file file;
    GHashTable *by_id;
    GHashTable *by_label; /* all entries of the manifests that the label is bound to */
    GHashTable *by_point; /* a point's id -> the manifest of its last good launch, borrowed */
    GHashTable *traced;   /* the points of which this run knows what they start */
    GHashTable *compilers;
    struct digests *digests;
};

/* Reading */

/* Gives `take` each new row, and fails at one that it does not know. A last row without its newline
 * is still being written, or was cut short. */
static bool read_rows(struct row_file *file, bool (*take)(void *data, const struct csv_row *row),
                      void *data, GError **error) {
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
    if (!was_read || !end)
        return was_read;

    const size_t length = (size_t)(end + 1 - text->str);
    g_autoptr(CsvReader) reader = csv_reader_create(file->path, text->str, length, ',');
    g_autoptr(GError) damage = NULL;
    for (struct csv_row row; csv_read(reader, &row, &damage);)
        if (row.count != file->fields || !take(data, &row))
            return bad_input(error, "%s:%zu: this line is damaged, or from a newer Shoal",
                             file->path, file->lines + row.line);
    if (damage)
        return bad_input(error, "%s", damage->message);
    file->length += (off_t)length;
    for (size_t i = 0; i < length; i++)
        file->lines += text->str[i] == '\n';
    return true;
}

static struct manifest *find_or_create(GHashTable *table, const char *key) {
    struct manifest *manifest = g_hash_table_lookup(table, key);
    if (!manifest)
        g_hash_table_insert(table, g_strdup(key), manifest = manifest_create());
    return manifest;
}

static bool take_row(void *data, const struct csv_row *row) {
    struct manifests *manifests = data;
    const char *word = row->fields[ROW_KIND], *name = row->fields[ROW_NAME];
    const char *value = row->fields[ROW_VALUE];
    if (g_str_equal(word, DIGEST_ROW)) {
        digests_restore(manifests->digests, name, value);
        return true;
    }
    struct manifest *manifest = find_or_create(manifests->by_id, row->fields[ROW_ID]);
    if (g_str_equal(word, POINT_ROW)) {
        g_hash_table_insert(manifests->by_point, g_strdup(name), manifest);
        manifest_merge(find_or_create(manifests->by_label, value), manifest);
        return true;
    }
    const struct manifest_entry entry = {entry_kind_of_word(word), name, value,
                                         .is_traced = *row->fields[ROW_TRACED]};
    if (entry.kind != ENTRY_KIND_COUNT)
        manifest_set(manifest, entry);
    return entry.kind != ENTRY_KIND_COUNT;
}

/* Its name is NULL if the subject is none of these. */
static struct manifest_entry entry_of_pin(const char *subject, const char *value) {
    static const char *const starts[] = {
        [ENTRY_FOLDER] = "folder of ",
        [ENTRY_CPU] = "kind of CPU",
        [ENTRY_PROGRAM] = "program ",
        [ENTRY_LIBRARY] = "library ",
        [ENTRY_PLUGIN] = "plug-in ",
        [ENTRY_INPUT] = "input ",
        [ENTRY_FILE_LIST] = "list of files under ",
        [ENTRY_EXTRACT] = "extract.",
        [ENTRY_DERIVE] = "derive.",
    };
    for (enum entry_kind kind = 0; kind < G_N_ELEMENTS(starts); kind++)
        if (starts[kind] && g_str_has_prefix(subject, starts[kind]))
            return (struct manifest_entry){kind, subject + strlen(starts[kind]), .value = value};
    return (struct manifest_entry){0};
}

/* What a point started is a list of subjects, whose own rows come earlier. */
static struct manifest *manifest_of_pinned_list(const char *list, const struct manifest *label) {
    struct manifest *manifest = manifest_create();
    g_auto(GStrv) subjects = g_strsplit(list, "\t", -1);
    for (char **subject = subjects; *subject; subject++) {
        struct manifest_entry entry = entry_of_pin(*subject, NULL);
        const struct manifest_entry *pinned = entry.name ? manifest_find(label, &entry) : NULL;
        if (pinned)
            manifest_set(manifest, (struct manifest_entry){pinned->kind, pinned->name,
                                                           pinned->value, .is_traced = true});
    }
    manifest_set(manifest, TRACE_ENTRY);
    return manifest;
}

static bool take_pin(void *data, const struct csv_row *row) {
    static const char content[] = "content of ", started[] = "files started" OF_POINT;
    struct manifests *manifests = data;
    const char *subject = row->fields[PIN_SUBJECT], *value = row->fields[PIN_VALUE];
    struct manifest *label = find_or_create(manifests->by_label, row->fields[PIN_LABEL]);
    const struct manifest_entry entry = entry_of_pin(subject, value);
    if (entry.name) {
        manifest_set(label, entry);
    } else if (g_str_has_prefix(subject, content)) {
        digests_restore(manifests->digests, subject + strlen(content), value);
    } else if (g_str_has_prefix(subject, started)) {
        struct manifest *manifest = manifest_of_pinned_list(value, label);
        g_hash_table_insert(manifests->by_id, g_strdup(subject), manifest);
        g_hash_table_insert(manifests->by_point, g_strdup(subject + strlen(started)), manifest);
    } else {
        return false;
    }
    return true;
}

static GHashTable *table_of_texts(GDestroyNotify destroy_value) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_value);
}

struct manifests *manifests_open(const struct folder *folder, const char *cpu, GError **error) {
    g_autoptr(Manifests) manifests = g_new(struct manifests, 1);
    *manifests = (struct manifests){
        .folder = folder,
        .cpu = g_intern_string(cpu),
        .file = {g_build_filename(folder->path, MANIFESTS_FILE, NULL), .fields = ROW_FIELDS},
        .by_id = table_of_texts((GDestroyNotify)manifest_destroy),
        .by_label = table_of_texts((GDestroyNotify)manifest_destroy),
        .by_point = table_of_texts(NULL),
        .traced = g_hash_table_new(NULL, NULL),
        .compilers = compilers_create(),
        .digests = digests_create()};
    g_autofree char *pins = g_build_filename(folder->path, PINS_FILE, NULL);
    return read_rows(&(struct row_file){pins, .fields = PIN_FIELDS}, take_pin, manifests, error) &&
                   read_rows(&manifests->file, take_row, manifests, error)
               ? g_steal_pointer(&manifests)
               : NULL;
}

void manifests_close(struct manifests *manifests) {
    if (!manifests)
        return;
    g_free(manifests->file.path);
    g_hash_table_unref(manifests->by_id);
    g_hash_table_unref(manifests->by_label);
    g_hash_table_unref(manifests->by_point);
    g_hash_table_unref(manifests->traced);
    g_hash_table_unref(manifests->compilers);
    digests_destroy(manifests->digests);
    g_free(manifests);
}

/* Checking */

static const char *label_of(const struct point *point) {
    return point->keys.label ? point->keys.label : "";
}

static bool check(const struct manifests *manifests, const struct point *point,
                  const struct manifest *now, GError **error) {
    return manifest_check(g_hash_table_lookup(manifests->by_label, label_of(point)), now, point,
                          manifests->folder->path, error);
}

/* What the point started when it was last traced; nothing if it never was. */
static struct manifest *last_trace(const struct manifests *manifests, const struct point *point) {
    return manifest_traced_part(g_hash_table_lookup(manifests->by_point, point->id), point,
                                manifests->folder->path);
}

/* A login node need not have the system of the nodes that will run the point. */
static void hash_traced(struct manifests *manifests, struct manifest *files) {
    for (guint i = files->entries->len; !manifests->cpu && i-- > 0;) {
        const struct manifest_entry *file = files->entries->pdata[i];
        if (file->path && trace_is_system(file->path))
            manifest_remove(files, i);
    }
    manifest_hash(files, manifests->digests);
}

/* Those files can be checked with no launch. */
static bool check_last_trace(struct manifests *manifests, const struct point *point,
                             GError **error) {
    g_autoptr(Manifest) files = last_trace(manifests, point);
    hash_traced(manifests, files);
    return check(manifests, point, files, error);
}

void inspection_destroy(struct inspection *inspection) {
    if (!inspection)
        return;
    manifest_destroy(inspection->manifest);
    if (inspection->trace)
        g_string_free(inspection->trace, true);
    g_free(inspection);
}

/* What the point's keys and this machine say now. */
static struct manifest *declared_now(struct manifests *manifests, const struct point *point,
                                     const char *const *environment) {
    struct manifest *manifest = manifest_of_keys(point, manifests->folder->path, environment);
    if (manifests->cpu)
        manifest_set(manifest, (struct manifest_entry){ENTRY_CPU, "", .value = manifests->cpu});
    manifest_hash(manifest, manifests->digests);
    return manifest;
}

struct inspection *manifests_inspect(struct manifests *manifests, const struct point *point,
                                     const char *const *environment, GError **error) {
    g_autoptr(Manifest) manifest = declared_now(manifests, point, environment);
    if (!check(manifests, point, manifest, error) || !check_last_trace(manifests, point, error))
        return NULL;
    const bool needs_trace =
        point_runs_users_program(point) && !g_hash_table_contains(manifests->traced, point);
    const struct inspection inspection = {point, g_steal_pointer(&manifest),
                                          digests_now(manifests->digests),
                                          needs_trace ? g_string_new(NULL) : NULL};
    return g_memdup2(&inspection, sizeof inspection);
}

/* Whether only a job can tell which files its words stand for. */
static bool is_hidden(const struct point *point) {
    return point->keys.modules || keys_member(&point->keys, FAMILY_ENV, "PATH");
}

bool manifests_check(struct manifests *manifests, const GPtrArray *points, GError **error) {
    for (guint i = 0; g_hash_table_size(manifests->by_label) && i < points->len; i++) {
        const struct point *point = points->pdata[i];
        g_autoptr(Inspection) inspection =
            is_hidden(point) ? NULL : manifests_inspect(manifests, point, NULL, error);
        if (is_hidden(point) ? !check_last_trace(manifests, point, error) : !inspection)
            return false;
    }
    return true;
}

struct manifest *manifests_measured_files(const struct manifests *manifests,
                                          const struct point *point) {
    const struct manifest *label = g_hash_table_lookup(manifests->by_label, label_of(point));
    if (!label)
        return manifest_create();
    struct manifest *files = last_trace(manifests, point);
    g_autoptr(Manifest) declared = manifest_of_keys(point, manifests->folder->path, NULL);
    manifest_merge(files, declared);
    for (guint i = files->entries->len; i-- > 0;) {
        struct manifest_entry *file = files->entries->pdata[i];
        const struct manifest_entry *bound = manifest_find(label, file);
        if (file->path && bound)
            file->value = bound->value;
        else
            manifest_remove(files, i);
    }
    return files;
}

/* Recording */

static void add_row(GString *rows, const char *id, const char *kind, const char *name,
                    const char *value, bool is_traced) {
    csv_add(rows, id);
    csv_add(rows, kind);
    csv_add(rows, name);
    csv_add(rows, value);
    csv_add(rows, is_traced ? "traced" : NULL);
    csv_end_row(rows);
}

/* The rows that the file lacks. `point` is NULL unless the manifest is to bind its label. */
static GString *new_rows(const struct manifests *manifests, const char *id,
                         const struct manifest *manifest, const struct point *point) {
    GString *rows = g_string_new(NULL);
    const struct record *digests = manifests->digests->unsaved;
    for (size_t i = 0; i < record_size(digests); i++)
        add_row(rows, NULL, DIGEST_ROW, record_name_at(digests, i), record_value_at(digests, i),
                false);

    const struct manifest *stored = g_hash_table_lookup(manifests->by_id, id);
    const struct manifest *label =
        point ? g_hash_table_lookup(manifests->by_label, label_of(point)) : NULL;
    bool is_bound =
        point && stored && stored == g_hash_table_lookup(manifests->by_point, point->id);
    for (guint i = 0; i < manifest->entries->len; i++) {
        const struct manifest_entry *entry = manifest->entries->pdata[i];
        const struct manifest_entry *bound = manifest_find(label, entry);
        is_bound = is_bound && bound && bound->value == entry->value; /* a folder may move */
        if (!manifest_find(stored, entry))
            add_row(rows, id, entry_kind_word(entry->kind), entry->name, entry->value,
                    entry->is_traced);
    }
    if (point && !is_bound)
        add_row(rows, id, POINT_ROW, point->id, point->keys.label, false);
    return rows;
}

/* In place of a last row that was cut short. */
static bool append_rows(const struct row_file *file, const GString *rows, GError **error) {
    const int output = open(file->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (output < 0)
        return files_fail(error, "cannot write", file->path);
    const bool is_whole = lseek(output, 0, SEEK_END) <= file->length;
    const bool written =
        (is_whole || ftruncate(output, file->length) == 0) && files_append(output, rows);
    return (close(output) == 0 && written) || files_fail(error, "cannot write", file->path);
}

/* Another job may have bound the label to something else since we looked. Rows that it has added
 * too do no harm. */
static bool store(struct manifests *manifests, const char *id, const struct manifest *manifest,
                  const struct point *point, GError **error) {
    const struct folder *folder = manifests->folder;
    g_autoptr(GString) rows = new_rows(manifests, id, manifest, point);
    if (!rows->len)
        return true;
    if (!folder_check(folder, error) || !locks_wait(folder->locks, LOCK_CATALOGUE, error))
        return false;
    const bool stored = read_rows(&manifests->file, take_row, manifests, error) &&
                        (!point || check(manifests, point, manifest, error)) &&
                        (manifests->file.length || results_mark(folder->path, error)) &&
                        append_rows(&manifests->file, rows, error) &&
                        read_rows(&manifests->file, take_row, manifests, error);
    locks_release(folder->locks, LOCK_CATALOGUE);
    return stored;
}

/* What `prepare` has just written, a program or an input, was inspected as an earlier launch left
 * it. */
static void forget_prepared(struct inspection *inspection) {
    for (guint i = inspection->manifest->entries->len; i-- > 0;) {
        const struct manifest_entry *entry = inspection->manifest->entries->pdata[i];
        if (entry->path && digests_is_touched(entry->path, inspection->start))
            manifest_remove(inspection->manifest, i);
    }
}

/* Takes out of a trace's files what the launch wrote itself, and returns whether there was any: the
 * next launch may find it in place. A program that was known beforehand needs no second entry,
 * unless `prepare` may have compiled it after it was inspected. */
static bool sift_trace(struct manifest *files, const struct manifest *before,
                       const struct inspection *inspection) {
    bool has_written = false;
    for (guint i = files->entries->len; i-- > 0;) {
        const struct manifest_entry *file = files->entries->pdata[i];
        const bool is_written = file->path && !manifest_find(before, file) &&
                                digests_is_touched(file->path, inspection->start);
        const bool is_known = file->path && !inspection->point->keys.prepare &&
                              manifest_has_value(inspection->manifest, ENTRY_PROGRAM, file->value);
        has_written |= is_written;
        if (is_written || is_known)
            manifest_remove(files, i);
    }
    return has_written;
}

/* What a launch that is ok has started. A trace that is empty has seen nothing. */
static struct manifest *read_trace(struct manifests *manifests, const struct inspection *inspection,
                                   struct launch *launch, GError **error) {
    const struct point *point = inspection->point;
    const char *results = manifests->folder->path;
    g_autoptr(Manifest) before = last_trace(manifests, point);
    g_autoptr(Manifest) files = manifest_of_trace(inspection->trace, point, results);
    manifest_hash(files, manifests->digests);
    compilers_note(manifests->compilers, point, inspection->manifest, files, launch);
    if (!sift_trace(files, before, inspection))
        g_hash_table_add(manifests->traced, (gpointer)point);
    if (!inspection->trace->len)
        return g_steal_pointer(&before);
    return !before->entries->len ||
                   manifest_check_replacements(before, files, point, results, error)
               ? g_steal_pointer(&files)
               : NULL;
}

bool manifests_record(struct manifests *manifests, struct inspection *inspection,
                      struct launch *launch, GError **error) {
    const struct point *point = inspection->point;
    /* A rejected launch binds nothing, but needs its whole manifest in case it comes to count. */
    const bool is_ok = launch->status == STATUS_OK, ran_well = is_ok || launch->was_rejected;
    if (ran_well && !check_last_trace(manifests, point, error))
        return false;
    g_autoptr(Manifest) started = ran_well && inspection->trace && launch->kind == LAUNCH_ROUND
                                      ? read_trace(manifests, inspection, launch, error)
                                      : last_trace(manifests, point);
    if (!started)
        return false;
    if (point->keys.prepare)
        forget_prepared(inspection);
    manifest_merge(inspection->manifest, started);
    launch->manifest = manifest_id(inspection->manifest);
    return store(manifests, launch->manifest, inspection->manifest, is_ok ? point : NULL, error);
}

/* Whether the label, and the point's files as they are now, agree with a stored manifest. */
static bool is_current(struct manifests *manifests, const struct point *point,
                       const struct manifest *stored) {
    const char *results = manifests->folder->path;
    g_autoptr(Manifest) now = manifest_traced_part(stored, point, results);
    hash_traced(manifests, now);
    g_autoptr(Manifest) declared = is_hidden(point) ? NULL : declared_now(manifests, point, NULL);
    if (declared)
        manifest_merge(now, declared);
    return check(manifests, point, stored, NULL) &&
           manifest_check(stored, now, point, results, NULL);
}

bool manifests_accept(struct manifests *manifests, struct point *planned,
                      const struct point *stored, GError **error) {
    const struct launch *last = point_last_launch(stored);
    const struct manifest *manifest =
        last && last->may_count && last->manifest && !point_has_demands(stored)
            ? g_hash_table_lookup(manifests->by_id, last->manifest)
            : NULL;
    if (!manifest || !is_current(manifests, planned, manifest))
        return true;
    point_accept(planned, last->attempt);
    return store(manifests, last->manifest, manifest, planned, error);
}

/* Copying */

struct row_filter {
    GHashTable *labels, *points;
    GString *kept;
};

static void keep_row(const struct row_filter *filter, const struct csv_row *row) {
    for (size_t i = 0; i < row->count; i++)
        csv_add(filter->kept, row->fields[i]);
    csv_end_row(filter->kept);
}

/* All manifests stay, since one binds no label by itself. */
static bool filter_row(void *data, const struct csv_row *row) {
    const struct row_filter *filter = data;
    if (!g_str_equal(row->fields[ROW_KIND], POINT_ROW) ||
        g_hash_table_contains(filter->points, row->fields[ROW_NAME]))
        keep_row(filter, row);
    return true;
}

static bool filter_pin(void *data, const struct csv_row *row) {
    const struct row_filter *filter = data;
    const char *owner = g_strrstr(row->fields[PIN_SUBJECT], OF_POINT);
    if (g_hash_table_contains(filter->labels, row->fields[PIN_LABEL]) &&
        (!owner || g_hash_table_contains(filter->points, owner + strlen(OF_POINT))))
        keep_row(filter, row);
    return true;
}

bool manifests_copy(const char *from, const char *to, const GPtrArray *points, GError **error) {
    static const struct {
        const char *name;
        size_t fields;
        bool (*filter)(void *data, const struct csv_row *row);
    } files[] = {{MANIFESTS_FILE, ROW_FIELDS, filter_row}, {PINS_FILE, PIN_FIELDS, filter_pin}};
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        g_hash_table_add(labels, (gpointer)label_of(point));
        g_hash_table_add(ids, point->id);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *source = g_build_filename(from, files[i].name, NULL);
        g_autofree char *target = g_build_filename(to, files[i].name, NULL);
        g_autoptr(GString) kept = g_string_new(NULL);
        struct row_file file = {source, .fields = files[i].fields};
        if (!read_rows(&file, files[i].filter, &(struct row_filter){labels, ids, kept}, error) ||
            (file.length && !text_write_file(target, kept->str, kept->len, error)))
            return false;
    }
    return true;
}
