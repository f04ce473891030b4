/* manifests.csv has three sorts of row:
 *
 *     ID,KIND,NAME,VALUE,[traced]   an entry of the manifest with that id
 *     ID,point,POINT,LABEL,MACHINE      a launch of that point was ok, and had that manifest.
 *                                   Without a POINT, the manifest holds the marks of any other
 * launch ,digest,STATE,DIGEST,         of a large file, so that no later run need read it
 *
 * The file only grows while jobs use it, so each of them reads every row once. */
#include "jobs/store/bindings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/files.h"
#include "common/text.h"

#define MANIFESTS_FILE "manifests.csv"
#define POINT_ROW "point"
#define DIGEST_ROW "digest"
enum { ROW_ID, ROW_KIND, ROW_NAME, ROW_VALUE, ROW_LAST, ROW_FIELDS };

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

struct bindings {
    const struct folder *folder;
    struct row_file file;
    GHashTable *by_id;
    /* From a label to the entries that all its machines share, and to a table with all that it is
     * bound to on each machine. */
    GHashTable *shared, *by_label;
    struct manifest *of_all_labels;
    GHashTable *by_point; /* a point's id -> the manifest of its last good launch, borrowed */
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

static GHashTable *table_of_texts(GDestroyNotify destroy_value) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_value);
}

/* What the label is bound to on this machine, or with "" on none. */
static struct manifest *label_on(struct bindings *bindings, const char *label,
                                 const char *machine) {
    GHashTable *machines = g_hash_table_lookup(bindings->by_label, label);
    if (!machines)
        g_hash_table_insert(bindings->by_label, g_strdup(label),
                            machines = table_of_texts((GDestroyNotify)manifest_destroy));
    if (!g_hash_table_contains(machines, machine))
        manifest_merge(find_or_create(machines, machine), find_or_create(bindings->shared, label));
    return g_hash_table_lookup(machines, machine);
}

/* Each machine has its own nodes, programs and libraries, but all solve one problem. */
static bool is_shared(enum entry_kind kind) {
    return kind == ENTRY_INPUT || kind == ENTRY_FILE_LIST || kind == ENTRY_DERIVE ||
           kind == ENTRY_FOLDER || entry_kind_is_mark(kind);
}

static void bind_label(struct bindings *bindings, const char *label, const char *machine,
                       const struct manifest *manifest) {
    manifest_merge(label_on(bindings, label, machine), manifest);
    g_autoptr(GList) all = g_hash_table_get_values(g_hash_table_lookup(bindings->by_label, label));
    all = g_list_prepend(all, find_or_create(bindings->shared, label));
    for (guint i = 0; i < manifest->entries->len; i++) {
        const struct manifest_entry *entry = manifest->entries->pdata[i];
        for (const GList *each = all; each && is_shared(entry->kind); each = each->next)
            manifest_set(each->data, *entry);
    }
}

static bool take_row(void *data, const struct csv_row *row) {
    struct bindings *bindings = data;
    const char *word = row->fields[ROW_KIND], *name = row->fields[ROW_NAME];
    const char *value = row->fields[ROW_VALUE];
    if (g_str_equal(word, DIGEST_ROW)) {
        digests_restore(bindings->digests, name, value);
        return true;
    }
    struct manifest *manifest = find_or_create(bindings->by_id, row->fields[ROW_ID]);
    if (g_str_equal(word, POINT_ROW)) {
        g_hash_table_insert(bindings->by_point, g_strdup(name), manifest);
        bind_label(bindings, value, row->fields[ROW_LAST], manifest);
        manifest_merge(bindings->of_all_labels, manifest);
        return true;
    }
    const struct manifest_entry entry = {entry_kind_of_word(word), name, value,
                                         .is_traced = *row->fields[ROW_LAST]};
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
    struct bindings *bindings = data;
    const char *subject = row->fields[PIN_SUBJECT], *value = row->fields[PIN_VALUE];
    struct manifest *label = label_on(bindings, row->fields[PIN_LABEL], "");
    const struct manifest_entry entry = entry_of_pin(subject, value);
    if (entry.name) {
        manifest_set(label, entry);
    } else if (g_str_has_prefix(subject, content)) {
        digests_restore(bindings->digests, subject + strlen(content), value);
    } else if (g_str_has_prefix(subject, started)) {
        struct manifest *manifest = manifest_of_pinned_list(value, label);
        g_hash_table_insert(bindings->by_id, g_strdup(subject), manifest);
        g_hash_table_insert(bindings->by_point, g_strdup(subject + strlen(started)), manifest);
    } else {
        return false;
    }
    return true;
}

struct bindings *bindings_open(const struct folder *folder, struct digests *digests,
                               GError **error) {
    g_autoptr(Bindings) bindings = g_new(struct bindings, 1);
    *bindings = (struct bindings){
        .folder = folder,
        .file = {g_build_filename(folder->path, MANIFESTS_FILE, NULL), .fields = ROW_FIELDS},
        .by_id = table_of_texts((GDestroyNotify)manifest_destroy),
        .shared = table_of_texts((GDestroyNotify)manifest_destroy),
        .by_label = table_of_texts((GDestroyNotify)g_hash_table_unref),
        .of_all_labels = manifest_create(),
        .by_point = table_of_texts(NULL),
        .digests = digests};
    g_autofree char *pins = g_build_filename(folder->path, PINS_FILE, NULL);
    return read_rows(&(struct row_file){pins, .fields = PIN_FIELDS}, take_pin, bindings, error) &&
                   read_rows(&bindings->file, take_row, bindings, error)
               ? g_steal_pointer(&bindings)
               : NULL;
}

void bindings_close(struct bindings *bindings) {
    if (!bindings)
        return;
    g_free(bindings->file.path);
    g_hash_table_unref(bindings->by_id);
    g_hash_table_unref(bindings->shared);
    g_hash_table_unref(bindings->by_label);
    manifest_destroy(bindings->of_all_labels);
    g_hash_table_unref(bindings->by_point);
    g_free(bindings);
}

static const char *label_of(const struct point *point) {
    return point->keys.label ? point->keys.label : "";
}

static const char *machine_of(const struct point *point) {
    return point_machine(point) ? point_machine(point) : "";
}

bool bindings_exist(const struct bindings *bindings) {
    return g_hash_table_size(bindings->by_label);
}

const struct manifest *bindings_of_label(const struct bindings *bindings,
                                         const struct point *point) {
    GHashTable *machines = g_hash_table_lookup(bindings->by_label, label_of(point));
    const struct manifest *own = machines ? g_hash_table_lookup(machines, machine_of(point)) : NULL;
    return own ? own : g_hash_table_lookup(bindings->shared, label_of(point));
}

const struct manifest *bindings_of_point(const struct bindings *bindings,
                                         const struct point *point) {
    return g_hash_table_lookup(bindings->by_point, point->id);
}

const struct manifest *bindings_find(const struct bindings *bindings, const char *id) {
    return g_hash_table_lookup(bindings->by_id, id);
}

const struct manifest *bindings_of_all_labels(const struct bindings *bindings) {
    return bindings->of_all_labels;
}

void bindings_assume(struct bindings *bindings, const struct point *point,
                     struct manifest_entry entry) {
    struct manifest *label = label_on(bindings, label_of(point), machine_of(point));
    if (!manifest_find(label, &entry))
        manifest_set(label, entry);
}

bool bindings_refresh(struct bindings *bindings, GError **error) {
    return read_rows(&bindings->file, take_row, bindings, error);
}

/* Recording */

static void add_row(GString *rows, const char *id, const char *kind, const char *name,
                    const char *value, const char *last) {
    csv_add(rows, id);
    csv_add(rows, kind);
    csv_add(rows, name);
    csv_add(rows, value);
    csv_add(rows, last);
    csv_end_row(rows);
}

/* The rows that the file lacks. */
static GString *new_rows(const struct bindings *bindings, const char *id,
                         const struct manifest *manifest, const struct point *point,
                         enum binding binding) {
    GString *rows = g_string_new(NULL);
    const struct record *digests = bindings->digests->unsaved;
    for (size_t i = 0; i < record_size(digests); i++)
        add_row(rows, NULL, DIGEST_ROW, record_name_at(digests, i), record_value_at(digests, i),
                NULL);

    const struct manifest *stored = g_hash_table_lookup(bindings->by_id, id);
    const struct manifest *label = bindings_of_label(bindings, point);
    bool is_bound =
        stored && (binding != BIND_POINT || stored == bindings_of_point(bindings, point));
    for (guint i = 0; i < manifest->entries->len; i++) {
        const struct manifest_entry *entry = manifest->entries->pdata[i];
        const struct manifest_entry *bound = manifest_find(label, entry);
        is_bound = is_bound && bound && bound->value == entry->value; /* a folder may move */
        if (!manifest_find(stored, entry))
            add_row(rows, id, entry_kind_word(entry->kind), entry->name, entry->value,
                    entry->is_traced ? "traced" : NULL);
    }
    if (binding != BIND_NOTHING && !is_bound)
        add_row(rows, id, POINT_ROW, binding == BIND_POINT ? point->id : NULL, point->keys.label,
                point_machine(point));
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
const char *bindings_store(struct bindings *bindings, const struct manifest *manifest,
                           const struct point *point, enum binding binding, GError **error) {
    const struct folder *folder = bindings->folder;
    const char *id = manifest_id(manifest);
    g_autoptr(GString) rows = new_rows(bindings, id, manifest, point, binding);
    if (!rows->len)
        return id;
    if (!folder_check(folder, error) || !locks_wait(folder->locks, LOCK_CATALOGUE, error))
        return NULL;
    const bool stored =
        bindings_refresh(bindings, error) &&
        (binding == BIND_NOTHING || manifest_check(bindings_of_label(bindings, point), manifest,
                                                   point, folder->path, error)) &&
        (bindings->file.length || results_mark(folder->path, error)) &&
        append_rows(&bindings->file, rows, error) && bindings_refresh(bindings, error);
    locks_release(folder->locks, LOCK_CATALOGUE);
    return stored ? id : NULL;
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

bool bindings_copy(const char *from, const char *to, const GPtrArray *points, GError **error) {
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
