/* The entries of a manifest, and how two manifests differ. */
#include "jobs/manifest/manifest.h"

#include <string.h>

#include "common/error.h"
#include "common/files.h"
#include "common/trace.h"

static const struct {
    const char *word;   /* in files */
    const char *phrase; /* in messages, before the entry's name */
} kinds[ENTRY_KIND_COUNT] = {
    [ENTRY_FOLDER] = {"folder", "folder of "},
    [ENTRY_CPU] = {"cpu", "kind of CPU"},
    [ENTRY_GPU] = {"gpu", "kind of GPU"},
    [ENTRY_PARTITION] = {"partition", "partition"},
    [ENTRY_CONSTRAINT] = {"constraint", "constraint"},
    [ENTRY_LAUNCHER] = {"launcher", "launcher"},
    [ENTRY_MPI] = {"mpi", "MPI's "},
    [ENTRY_PROGRAM] = {"program", "program "},
    [ENTRY_LIBRARY] = {"library", "library "},
    [ENTRY_PLUGIN] = {"plugin", "plug-in "},
    [ENTRY_INPUT] = {"input", "input "},
    [ENTRY_FILE_LIST] = {"file_list", "list of files under "},
    [ENTRY_EXTRACT] = {"extract", "extract."},
    [ENTRY_DERIVE] = {"derive", "derive."},
    [ENTRY_TRACE] = {"trace", "trace"},
    [ENTRY_WRITTEN] = {"written", "file "},
    [ENTRY_PREPARED] = {"prepared", "file "},
};

const char *entry_kind_word(enum entry_kind kind) {
    return kinds[kind].word;
}

enum entry_kind entry_kind_of_word(const char *word) {
    enum entry_kind kind = 0;
    while (kind < ENTRY_KIND_COUNT && !g_str_equal(kinds[kind].word, word))
        kind++;
    return kind;
}

static guint hash_entry(const struct manifest_entry *entry) {
    return g_str_hash(entry->name) + entry->kind;
}

static gboolean is_same_entry(const struct manifest_entry *a, const struct manifest_entry *b) {
    return a->kind == b->kind && g_str_equal(a->name, b->name);
}

struct manifest *manifest_create(void) {
    struct manifest *manifest = g_new(struct manifest, 1);
    manifest->entries = g_ptr_array_new_with_free_func(g_free);
    manifest->index = g_hash_table_new((GHashFunc)hash_entry, (GEqualFunc)is_same_entry);
    return manifest;
}

void manifest_destroy(struct manifest *manifest) {
    if (!manifest)
        return;
    g_hash_table_unref(manifest->index);
    g_ptr_array_unref(manifest->entries);
    g_free(manifest);
}

void manifest_set(struct manifest *manifest, struct manifest_entry entry) {
    entry.name = g_intern_string(entry.name);
    entry.value = g_intern_string(entry.value);
    entry.path = g_intern_string(entry.path);
    struct manifest_entry *place = g_hash_table_lookup(manifest->index, &entry);
    if (place) {
        *place = entry;
        return;
    }
    place = g_memdup2(&entry, sizeof entry);
    g_ptr_array_add(manifest->entries, place);
    g_hash_table_add(manifest->index, place);
}

void manifest_merge(struct manifest *manifest, const struct manifest *other) {
    for (guint i = 0; i < other->entries->len; i++)
        manifest_set(manifest, *(const struct manifest_entry *)other->entries->pdata[i]);
}

void manifest_remove(struct manifest *manifest, guint index) {
    g_hash_table_remove(manifest->index, manifest->entries->pdata[index]);
    g_ptr_array_remove_index(manifest->entries, index);
}

const struct manifest_entry *manifest_find(const struct manifest *manifest,
                                           const struct manifest_entry *like) {
    return manifest ? g_hash_table_lookup(manifest->index, like) : NULL;
}

bool manifest_has_value(const struct manifest *manifest, enum entry_kind kind, const char *value) {
    for (guint i = 0; i < manifest->entries->len; i++) {
        const struct manifest_entry *entry = manifest->entries->pdata[i];
        if (entry->kind == kind && entry->value == value)
            return true;
    }
    return false;
}

void manifest_hash(struct manifest *manifest, struct digests *digests) {
    for (guint i = manifest->entries->len; i-- > 0;) {
        struct manifest_entry *entry = manifest->entries->pdata[i];
        if (entry->path && !entry_kind_is_mark(entry->kind) &&
            !(entry->value = digests_of(digests, entry->path)))
            manifest_remove(manifest, i);
    }
}

void manifest_wait_for_clock(const struct manifest *manifest) {
    for (guint i = 0; i < manifest->entries->len; i++) {
        const char *path = ((const struct manifest_entry *)manifest->entries->pdata[i])->path;
        if (path && !trace_is_system(path))
            digests_wait_past(path);
    }
}

static int compare_entries(gconstpointer first, gconstpointer second) {
    const struct manifest_entry *a = *(void *const *)first, *b = *(void *const *)second;
    return a->kind == b->kind ? strcmp(a->name, b->name) : (int)a->kind - (int)b->kind;
}

bool manifest_may_be_built(const struct manifest_entry *file, const struct point *point,
                           const char *results) {
    g_autofree char *path = g_canonicalize_filename(file->path, NULL);
    g_autofree char *builds = g_build_filename(results, "builds", NULL);
    return files_below(path, builds) ||
           (files_below(path, point->keys.sweep_dir) && files_is_compiled(path));
}

const char *manifest_id(const struct manifest *manifest) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, manifest->entries, NULL, NULL);
    g_ptr_array_sort(sorted, compare_entries);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    for (guint i = 0; i < sorted->len; i++) {
        const struct manifest_entry *entry = sorted->pdata[i];
        const char *const fields[] = {kinds[entry->kind].word, entry->name, entry->value,
                                      entry->is_traced ? "traced" : ""};
        for (size_t f = 0; f < G_N_ELEMENTS(fields); f++)
            g_checksum_update(sum, (const guchar *)fields[f], (gssize)strlen(fields[f]) + 1);
    }
    g_autofree char *id = g_strndup(g_checksum_get_string(sum), 16);
    return g_intern_string(id);
}

char *manifest_describe(const struct manifest_entry *entry) {
    return g_strconcat(kinds[entry->kind].phrase, entry->name, NULL);
}

bool manifest_refuse(const struct manifest_entry *entry, const char *change, const char *detail,
                     const struct point *point, const char *results, GError **error) {
    const char *label = point->keys.label;
    return bad_input(error,
                     "The %s%s %s since the points in %s %s%s were measured%s.\nAdd label=NAME to "
                     "measure beside them, or --fresh to set them aside.",
                     kinds[entry->kind].phrase, entry->name, change, results,
                     label ? "with label " : "without a label", label ? label : "", detail);
}

bool manifest_list_is_within(const char *part, const char *whole) {
    g_auto(GStrv) names = g_strsplit(part, ",", -1), all = g_strsplit(whole, ",", -1);
    char **name = names;
    while (*name && g_strv_contains((const char *const *)all, *name))
        name++;
    return !*name;
}

/* Such as /lib and /usr/lib. */
static bool are_in_one_folder(const char *then, const char *now) {
    g_autofree char *first = g_path_get_dirname(then), *second = g_path_get_dirname(now);
    return g_str_equal(then + strlen(first), now + strlen(second)) && files_are_one(first, second);
}

static bool agree(enum entry_kind kind, const char *then, const char *now) {
    if (then == now || entry_kind_is_mark(kind))
        return true;
    if (kind == ENTRY_FOLDER) /* one that is gone was moved */
        return !g_file_test(then, G_FILE_TEST_IS_DIR) || files_are_one(then, now);
    if (kind == ENTRY_MPI)
        return are_in_one_folder(then, now);
    return kind == ENTRY_PARTITION &&
           (manifest_list_is_within(then, now) || manifest_list_is_within(now, then));
}

const struct manifest_entry *manifest_first_change(const struct manifest *then,
                                                   const struct manifest *now) {
    for (guint i = 0; i < now->entries->len; i++) {
        const struct manifest_entry *entry = now->entries->pdata[i];
        const struct manifest_entry *earlier = manifest_find(then, entry);
        if (earlier && !agree(entry->kind, earlier->value, entry->value))
            return entry;
    }
    return NULL;
}

bool manifest_check(const struct manifest *label, const struct manifest *now,
                    const struct point *point, const char *results, GError **error) {
    const struct manifest_entry *entry = manifest_first_change(label, now);
    if (!entry)
        return true;
    const char *then = manifest_find(label, entry)->value;
    if (entry->kind == ENTRY_FOLDER)
        return bad_input(
            error,
            "%s holds the results of a sweep in the folder %s, and this one, in %s, has "
            "the same name and command.\nGive it a results folder of its own with -o DIR, "
            "or add label=NAME to measure beside the other.",
            results, then, entry->value);
    const char *why = entry->kind == ENTRY_EXTRACT ? ", and their output was not kept" : "";
    g_autofree char *values =
        g_strdup_printf(" (it was %.300s, and is %.300s)%s", then, entry->value, why);
    return manifest_refuse(entry, "has changed", values, point, results, error);
}

static const enum entry_kind traced[] = {ENTRY_PROGRAM, ENTRY_PLUGIN, ENTRY_LIBRARY};

/* The first file of a kind whose content is nowhere in `others`, and that is the user's own. */
static const struct manifest_entry *only_in(const struct manifest *files,
                                            const struct manifest *others, enum entry_kind kind) {
    for (guint i = 0; i < files->entries->len; i++) {
        const struct manifest_entry *file = files->entries->pdata[i];
        bool is_shared = file->kind != kind || trace_is_system(file->name);
        for (size_t k = 0; !is_shared && k < G_N_ELEMENTS(traced); k++)
            is_shared = manifest_has_value(others, traced[k], file->value);
        if (!is_shared)
            return file;
    }
    return NULL;
}

/* A file of the same name in another folder, such as the system's own; or NULL. */
static const struct manifest_entry *namesake(const struct manifest_entry *file,
                                             const struct manifest *others) {
    g_autofree char *name = g_path_get_basename(file->name);
    for (guint i = 0; i < others->entries->len; i++) {
        const struct manifest_entry *other = others->entries->pdata[i];
        g_autofree char *other_name = g_path_get_basename(other->name);
        if (other->kind == file->kind && g_str_equal(name, other_name))
            return other;
    }
    return NULL;
}

/* A script may start a program only at times, to make its input for one, and that brings libraries
 * along. Plug-ins vary with a node's hardware. So a file that merely comes or goes counts only if
 * it is a library of the same programs. */
bool manifest_check_replacements(const struct manifest *before, const struct manifest *now,
                                 const struct point *point, const char *results, GError **error) {
    bool has_other_programs = false;
    for (size_t i = 0; i < G_N_ELEMENTS(traced); i++) {
        const struct manifest_entry *gone = only_in(before, now, traced[i]);
        const struct manifest_entry *come = only_in(now, before, traced[i]);
        const struct manifest_entry *successor = gone ? namesake(gone, now) : NULL;
        const struct manifest_entry *predecessor =
            come && !successor ? namesake(come, before) : NULL;
        if (successor || predecessor || (traced[i] == ENTRY_PROGRAM && gone && come)) {
            g_autofree char *change = g_strconcat("has taken the place of ",
                                                  (predecessor ? predecessor : gone)->name, NULL);
            return manifest_refuse(successor ? successor : come, change, "", point, results, error);
        }
        has_other_programs |= traced[i] == ENTRY_PROGRAM && (gone || come);
        if (traced[i] == ENTRY_LIBRARY && !has_other_programs && (gone || come))
            return manifest_refuse(come ? come : gone,
                                   come ? "has come into use" : "has gone out of use", "", point,
                                   results, error);
    }
    return true;
}
