/* The new folder is whole before the old one loses anything, so an interruption loses nothing. */
#include "jobs/store/drop.h"

#include <stdio.h>
#include <string.h>

#include "common/files.h"
#include "common/reading/evidence.h"
#include "common/results/journal.h"
#include "common/results/results.h"
#include "common/text.h"
#include "jobs/store/bindings.h"
#include "jobs/system/copy.h"

/* One of the two parts into which a folder is split. */
struct part {
    const char *from, *to;
    GHashTable *ids;
    bool is_dropped;
};

static bool holds(const struct part *part, const char *id) {
    return g_hash_table_contains(part->ids, id) == part->is_dropped;
}

static void keep_members(const struct part *part, GPtrArray *points) {
    guint kept = 0;
    for (guint i = 0; i < points->len; i++)
        if (holds(part, ((const struct point *)points->pdata[i])->id))
            points->pdata[kept++] = points->pdata[i];
    g_ptr_array_set_size(points, (gint)kept);
}

/* The catalogue, and the manifests of the points in it. */
static bool write_points(const struct part *part, GError **error) {
    g_autoptr(Results) whole = results_create(part->from);
    if (!catalogue_read(whole, error))
        return false;
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    g_autoptr(GPtrArray) experiments = g_ptr_array_new();
    g_ptr_array_extend(points, whole->points, NULL, NULL);
    keep_members(part, points);
    for (guint i = 0; i < whole->experiments->len; i++) {
        struct experiment *experiment = whole->experiments->pdata[i];
        keep_members(part, experiment->points);
        if (experiment->points->len)
            g_ptr_array_add(experiments, experiment);
    }
    g_autofree char *folder = g_strdup(part->to);
    const struct results kept = {.folder = folder, .experiments = experiments, .points = points};
    return catalogue_write(&kept, error) && bindings_copy(part->from, part->to, points, error);
}

/* Both parts get all of a run's evidence, since its launches name their places in the file. */
static bool move_evidence(const struct part *part, const char *journal, bool has_launches,
                          GError **error) {
    const char *file = strrchr(journal, '/') + 1;
    g_autofree char *run = g_strndup(file, strlen(file) - strlen(".csv")),
                    *name = evidence_path(run);
    g_autofree char *source = g_build_filename(part->from, name, NULL);
    g_autofree char *target = g_build_filename(part->to, name, NULL);
    if (!part->is_dropped && !has_launches)
        remove(source);
    return !part->is_dropped || !has_launches || !files_exist(source) ||
           copy_file(source, target, error);
}

static bool write_journal(const struct part *part, const char *path, GError **error) {
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    g_autoptr(GString) kept = g_string_new(NULL);
    size_t launches = 0;
    for (const char *line = text, *end = NULL;
         (end = memchr(line, '\n', length - (size_t)(line - text))); line = end + 1) {
        g_autofree char *id = journal_point_of(line);
        if (!id || holds(part, id))
            g_string_append_len(kept, line, end + 1 - line);
        launches += id && holds(part, id);
    }
    g_autofree char *copy = g_strconcat(part->to, path + strlen(part->from), NULL);
    if (!move_evidence(part, path, launches, error))
        return false;
    if (launches == 0)
        return part->is_dropped || remove(copy) == 0 || files_fail(error, "cannot remove", copy);
    return (!part->is_dropped && kept->len == length) ||
           text_write_file(copy, kept->str, kept->len, error);
}

static bool write_journals(const struct part *part, GError **error) {
    g_autofree char *from = g_build_filename(part->from, RESULTS_JOURNALS, NULL);
    g_autofree char *to = g_build_filename(part->to, RESULTS_JOURNALS, NULL);
    g_autoptr(GPtrArray) paths = files_list(from, ".csv", error);
    if (!paths || !files_make_folder(to, error))
        return false;
    for (guint i = 0; i < paths->len; i++)
        if (!write_journal(part, paths->pdata[i], error))
            return false;
    return true;
}

static bool move_outputs(const struct part *part, GError **error) {
    g_autofree char *from = g_build_filename(part->from, "output", NULL);
    g_autofree char *to = g_build_filename(part->to, "output", NULL);
    g_autoptr(GPtrArray) paths = files_list(from, "", error);
    for (guint i = 0; paths && i < paths->len; i++) {
        const char *id = strrchr(paths->pdata[i], '/') + 1;
        g_autofree char *moved = g_build_filename(to, id, NULL);
        if (holds(part, id) &&
            (g_mkdir_with_parents(to, 0777) != 0 || rename(paths->pdata[i], moved) != 0))
            return files_fail(error, "cannot move", paths->pdata[i]);
    }
    return paths;
}

char *drop_points(const struct folder *folder, GHashTable *ids, GError **error) {
    g_autofree char *aside = NULL;
    for (unsigned number = 1; !aside || g_file_test(aside, G_FILE_TEST_EXISTS); number++) {
        g_free(aside);
        aside = g_strdup_printf("%s/dropped/%u", folder->path, number);
    }
    const struct part dropped = {folder->path, aside, ids, true};
    const struct part rest = {folder->path, folder->path, ids, false};
    return write_journals(&dropped, error) && write_points(&dropped, error) &&
                   results_mark(aside, error) && results_mark(folder->path, error) &&
                   write_journals(&rest, error) && write_points(&rest, error) &&
                   move_outputs(&dropped, error)
               ? g_steal_pointer(&aside)
               : NULL;
}
